"""List the timeline's optional lanes, without importing the plotting library.

The lanes of signals and of events come from the core's tables, so a new one needs no edit here.
Only the lanes of metrics are defined in this module.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...core.eyes import EVENT_LANES
from ...core.review import ORS_COLUMN, ReviewState
from ...core.signals import PLOTTED_SIGNALS, IndexArray, Seconds
from ...core.sleepiness import BLINK_TREND_WINDOW_S, BlinkTrend

Values = NDArray[np.floating]


class MetricLaneSpec(NamedTuple):
    """How to plot a metric that is computed over a trailing window."""

    key: str
    title: str
    menu_text: str
    weight: int
    """The lane's share of the timeline's height."""
    compute: Callable[[ReviewState, IndexArray], Values]
    """Returns the metric at each of the given frames, with NaN where there is none."""
    axis_limits: Sequence[float]
    """The upper limits that the axis may have, rising. The lowest that fits the data is used."""
    value_format: str
    empty_text: str = "too little usable time for a value"
    shown_at_first: bool = False


class LaneToggle(NamedTuple):
    """A lane that the user can show or hide, by the command `lane_{key}`."""

    key: str
    text: str
    shown_at_first: bool


_get_blink_trend = lru_cache(maxsize=1)(BlinkTrend)


def _find_windows(review: ReviewState, frames: IndexArray) -> tuple[Seconds, Seconds]:
    end_s = review.times.ends[frames]
    return np.maximum(end_s - BLINK_TREND_WINDOW_S, 0), end_s


def _compute_blink_rate(review: ReviewState, frames: IndexArray) -> Values:
    windows = _find_windows(review, frames)
    return _get_blink_trend(review.events).per_minute(*windows, review.usable_between(*windows))


def _compute_blink_duration(review: ReviewState, frames: IndexArray) -> Values:
    return _get_blink_trend(review.events).mean_ms(*_find_windows(review, frames))


METRIC_LANES = (
    MetricLaneSpec(
        key="rate",
        title="Blinks/min",
        menu_text="blink rate",
        weight=6,
        compute=_compute_blink_rate,
        axis_limits=(20, 40, 60, 100, 200),
        value_format="{:.0f} a minute",
    ),
    MetricLaneSpec(
        key="duration",
        title="Blink, ms",
        menu_text="blink duration",
        weight=6,
        compute=_compute_blink_duration,
        axis_limits=(200, 400, 600, 1000, 2000, 4000),
        value_format="mean {:.0f} ms",
        empty_text="no blink in the previous minute",
    ),
    MetricLaneSpec(
        key="perclos",
        title="PERCLOS, %",
        menu_text="PERCLOS",
        weight=9,
        compute=ReviewState.perclos,
        axis_limits=(10, 20, 40, 60, 100),
        value_format="{:.1f}%",
        shown_at_first=True,
    ),
)
ORS_LANE = MetricLaneSpec(
    key=ORS_COLUMN,
    title="ORS estimate",
    menu_text="ORS and ratings",
    weight=7,
    compute=ReviewState.ors,
    axis_limits=(4,),
    value_format="{:.1f}",
    shown_at_first=True,
)
LANE_TOGGLES = [
    *(
        LaneToggle(spec.lane.key, spec.lane.menu_text, shown_at_first=False)
        for spec in PLOTTED_SIGNALS
        if spec.lane and not spec.lane.always_shown
    ),
    *(
        LaneToggle(lane.key, lane.menu_text, lane.shown_at_first)
        for lane in (*EVENT_LANES, *METRIC_LANES, ORS_LANE)
    ),
]
"""Every lane that can be hidden. The others are always shown."""
