from .lane_set import make_second_reviewer_lane
from .lane_view import LaneView
from .lanes import BandLane, CurveLane, Lane, Mark, MarkerLane
from .overview import Overview
from .view import TimelineView

__all__ = [
    "BandLane",
    "CurveLane",
    "Lane",
    "LaneView",
    "Mark",
    "MarkerLane",
    "Overview",
    "TimelineView",
    "make_second_reviewer_lane",
]
