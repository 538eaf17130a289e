"""Which lanes there are, from the top."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...core.agreement.comparison import Comparison
from ...core.review.predicting.chosen import ORS_COLUMN
from ...core.review.review import Review
from ...core.sleepiness.blink_trend import WINDOW_S, BlinkTrend
from .bands import gesture_band, labels_band, model_band
from .kinds import BandLane, FigureLane, Lane, SignalLane, StateLane, Values
from .predicted import PredictionLane
from .words import gesture_at, label_at, model_at

EAR_TOPS = [step * 10.0**power for power in range(-3, 4) for step in (1, 2, 4, 5, 6, 8)]
"""An eye tracker's table may give the lids in any unit."""
DEGREE_TOPS = 20, 40, 60, 90
SHOWN_AT_FIRST = ["gestures", "perclos", "ors"]
"""Of the lanes that can be hidden."""
ALWAYS_SHOWN = {"ear", "state", "model", "second"}
HIDDEN_WHEN_BLIND = {"model", "perclos", "ors"}

Frames = NDArray[np.intp]


def default_lanes() -> list[Lane]:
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
        BandLane("model", "Model alone", 3, model_band, model_at, follows_edits=False),
        BandLane("gestures", "Yawns, nods", 4, gesture_band, gesture_at),
        SignalLane("head", "Head, °", 8, signal("head_pose"), DEGREE_TOPS, "{:.0f}°",
                   parts=("pitch", "yaw", "roll"), signed=True),
        SignalLane("gaze", "Gaze, °", 7, signal("gaze"), DEGREE_TOPS, "{:.0f}°",
                   parts=("right", "up"), signed=True),
        SignalLane("mouth", "Mouth", 6, signal("mouth"), (0.5, 1, 2), "{:.2f}"),
        FigureLane("rate", "Blinks/min", 6, blink_rate, (20, 40, 60, 100, 200), "{:.0f} a minute"),
        FigureLane("duration", "Blink, ms", 6, blink_ms, (200, 400, 600, 1000, 2000, 4000),
                   "mean {:.0f} ms", lacking="no blink in the minute before"),
        FigureLane("perclos", "PERCLOS, %", 9, Review.perclos, (10, 20, 40, 60, 100), "{:.1f}%"),
        PredictionLane(ORS_COLUMN),
    ]
    # fmt: on


def second_lane(comparison: Comparison) -> Lane:
    labels = comparison.second, comparison.covered
    return BandLane(
        "second",
        "Second reviewer",
        5,
        lambda _, columns: labels_band(*labels, columns),
        lambda _, frame: label_at(*labels, frame),
        follows_edits=False,
    )


def _last_minute(review: Review, frames: Frames) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    end_s = review.times.ends[frames]
    return np.maximum(end_s - WINDOW_S, 0), end_s
