"""Which lanes there are, from the top.

Which lanes are shown: the fixed ones, those switched on, and one for each chosen model.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from ...core.review.agreement.comparison import ReviewerComparison
from ...core.review.blind import is_blind
from ...core.review.predictors import ORS_COLUMN
from ...core.review.review import Review
from ...core.sleepiness.blink_features import BLINK_TREND_WINDOW_S, BlinkTrend
from ..session.session import Session
from ..widgets.preferences import read_preference, write_preference
from .bands import (
    describe_events,
    describe_label,
    describe_model_state,
    render_event_band,
    render_label_band,
    render_model_band,
)
from .lanes import BandLane, Lane, MetricLane, PredictionLane, SignalLane, StateLane, Values
from .plots import LanePlots

EAR_TOPS = [step * 10.0**power for power in range(-3, 4) for step in (1, 2, 4, 5, 6, 8)]
"""An eye tracker's table may give the lids in any unit."""
DEGREE_TOPS = 20, 40, 60, 90
SHOWN_AT_FIRST = ["gestures", "perclos", "ors"]
"""Of the lanes that can be hidden."""
ALWAYS_SHOWN = {"ear", "state", "model", "second"}
HIDDEN_WHEN_BLIND = {"model", "perclos", "ors"}

Frames = NDArray[np.intp]


def make_lanes() -> list[Lane]:
    trend = lru_cache(maxsize=1)(BlinkTrend)

    def blink_rate(review: Review, frames: Frames) -> Values:
        window = _last_minute(review, frames)
        return trend(review.events).per_minute(*window, review.usable_between(*window))

    def blink_ms(review: Review, frames: Frames) -> Values:
        return trend(review.events).mean_ms(*_last_minute(review, frames))

    def signal(name: str) -> Callable[[Review], Values]:
        return lambda review: getattr(review.signals, name)

    # fmt: off
    return [
        SignalLane("ear", "EAR", 9, signal("ear"), EAR_TOPS, "{:.3f}"),
        SignalLane("eyes", "EAR by eye", 8, signal("ear_per_eye"), EAR_TOPS, "{:.3f}",
                   parts=("right", "left")),
        StateLane("state", "Eye state", 8),
        BandLane("model", "Model alone", 3, render_model_band, describe_model_state, follows_edits=False),
        BandLane("gestures", "Yawns, nods", 4, render_event_band, describe_events),
        SignalLane("head", "Head, °", 8, signal("head_pose"), DEGREE_TOPS, "{:.0f}°",
                   parts=("pitch", "yaw", "roll"), signed=True),
        SignalLane("gaze", "Gaze, °", 7, signal("gaze"), DEGREE_TOPS, "{:.0f}°",
                   parts=("right", "up"), signed=True),
        SignalLane("mouth", "Mouth", 6, signal("mouth"), (0.5, 1, 2), "{:.2f}"),
        MetricLane("rate", "Blinks/min", 6, blink_rate, (20, 40, 60, 100, 200), "{:.0f} a minute"),
        MetricLane("duration", "Blink, ms", 6, blink_ms, (200, 400, 600, 1000, 2000, 4000),
                   "mean {:.0f} ms", lacking="no blink in the minute before"),
        MetricLane("perclos", "PERCLOS, %", 9, Review.perclos, (10, 20, 40, 60, 100), "{:.1f}%"),
        PredictionLane(ORS_COLUMN),
    ]
    # fmt: on


def make_second_reviewer_lane(comparison: ReviewerComparison) -> Lane:
    labels = comparison.second, comparison.covered
    return BandLane(
        "second",
        "Second reviewer",
        5,
        lambda _, columns: render_label_band(*labels, columns),
        lambda _, frame: describe_label(*labels, frame),
        follows_edits=False,
    )


def _last_minute(review: Review, frames: Frames) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    end_s = review.times.ends[frames]
    return np.maximum(end_s - BLINK_TREND_WINDOW_S, 0), end_s


LANES_KEY = "timeline/lanes"


class LaneSet(QObject):
    changed = Signal()
    opened = Signal(Lane)

    def __init__(self, session: Session, plots: LanePlots, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._plots = session, plots
        self._switched_on = {str(key) for key in read_preference(LANES_KEY, SHOWN_AT_FIRST)}
        self._barred = HIDDEN_WHEN_BLIND if is_blind(session.review) else set()
        self._model_lanes: dict[str, Lane] = {}
        """By column, for every model that has been chosen since the review was opened."""
        self._model_columns: set[str] = set()
        """Of the models that are chosen now."""
        self.follow_predictors()
        self._show()

    def is_shown(self, key: str) -> bool:
        return key in self._switched_on - self._barred

    def toggle(self, key: str) -> None:
        if key in self._barred:
            self._session.message.emit("That lane is hidden while labelling blind")
            return
        self._switched_on ^= {key}
        write_preference(LANES_KEY, sorted(self._switched_on))
        self._show()
        for lane in self._plots.lanes:
            if lane.key == key:
                self.opened.emit(lane)

    def add(self, lane: Lane, below: Lane) -> None:
        self._plots.add_lane(lane, below)
        self._show()
        self.opened.emit(lane)

    def follow_predictors(self) -> None:
        """A model of another target than ORS has a lane for as long as it is chosen."""
        columns = {each.ref.column for each in self._session.review.other_predictions}
        if columns == self._model_columns:
            return
        for column in sorted(columns - self._model_lanes.keys()):
            self._model_lanes[column] = PredictionLane(column)
            self._plots.add_lane(self._model_lanes[column])
        added, self._model_columns = columns - self._model_columns, columns
        self._show()
        for column in added:
            self.opened.emit(self._model_lanes[column])

    def _show(self) -> None:
        wanted = ALWAYS_SHOWN | self._switched_on | self._model_columns
        self._plots.show_lanes(wanted - self._barred)
        self.changed.emit()
