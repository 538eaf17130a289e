from .lane_set import make_second_reviewer_lane
from .lane_table import LANE_TOGGLES
from .overview import Overview
from .view import TimelineView

__all__ = ["LANE_TOGGLES", "Overview", "TimelineView", "make_second_reviewer_lane"]
