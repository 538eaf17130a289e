"""The whole drive's curves: PERCLOS, ORS, trained models' predictions and the trend of blinks."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...core.review import ORS_COLUMN, ReviewState
from ...core.signals import IndexArray, Seconds
from ...core.signals.imaging import PixelColumns
from ...core.sleepiness import BLINK_TREND_WINDOW_S, BlinkTrend, ors
from ..viewer import COMPUTING, ESTIMATE_TITLE, explain_model_error
from ..widgets import ACCENT, NO_VALUE, with_alpha
from .lanes import Lane, TimeToPixel, Values, choose_limit, format_value
from .markers import draw_ratings, measure_text

CURVE_COLOUR = ACCENT.lighter(125)
BAND_COLOURS = QColor("#e0b341"), QColor("#f2682a")
"""For the lower and the higher of a lane's bands."""
SAMPLE_S = 10
"""A column that spans more time than this shows the highest of several values, so no peak hides."""
PERCLOS_BANDS = {60: (7.5, 15), 180: (12,)}
ORS_BANDS = 2, 3
MIN_RANGE = 0.25
"""A narrower range of the ORS estimate would only blur its curve."""


class MetricSpec(NamedTuple):
    """How to plot a metric that is computed over a trailing window."""

    key: str
    title: str
    weight: int
    compute: Callable[[ReviewState, IndexArray], Values]
    """Returns the metric at each of the given frames, with NaN where there is none."""
    axis_limits: Sequence[float]
    """The upper limits that the axis may have, rising. The lowest that fits the data is used."""
    value_format: str
    empty_text: str = "too little usable time for a value"
    menu_text: str = ""


_get_blink_trend = lru_cache(maxsize=1)(BlinkTrend)


def _find_windows(review: ReviewState, frames: IndexArray) -> tuple[Seconds, Seconds]:
    end_s = review.times.ends[frames]
    return np.maximum(end_s - BLINK_TREND_WINDOW_S, 0), end_s


def _compute_blink_rate(review: ReviewState, frames: IndexArray) -> Values:
    windows = _find_windows(review, frames)
    return _get_blink_trend(review.events).per_minute(*windows, review.usable_between(*windows))


def _compute_blink_duration(review: ReviewState, frames: IndexArray) -> Values:
    return _get_blink_trend(review.events).mean_ms(*_find_windows(review, frames))


PERCLOS = MetricSpec(
    "perclos", "PERCLOS, %", 12, ReviewState.perclos, (20, 30, 40, 60, 100), "{:.1f}%"
)
ORS = MetricSpec(ORS_COLUMN, ESTIMATE_TITLE, 12, ReviewState.estimated_ors, (4,), "{:.1f}")
BLINK_METRICS = (
    MetricSpec(
        key="rate",
        title="Blinks/min",
        menu_text="blink rate",
        weight=8,
        compute=_compute_blink_rate,
        axis_limits=(20, 40, 60, 100, 200),
        value_format="{:.0f} a minute",
    ),
    MetricSpec(
        key="duration",
        title="Blink, ms",
        menu_text="blink duration",
        weight=8,
        compute=_compute_blink_duration,
        axis_limits=(200, 400, 600, 1000, 2000, 4000),
        value_format="mean {:.0f} ms",
        empty_text="no blink in the previous minute",
    ),
)


class MetricLane(Lane):
    """A metric over a trailing window, with shaded bands above the levels that matter."""

    def __init__(self, spec: MetricSpec) -> None:
        super().__init__(spec.key, spec.title, spec.weight)
        self._spec = spec
        self.curve = self._add_curve(CURVE_COLOUR)
        self.bands: dict[float, str] = {}
        """The label of each band, by the value at which it begins."""
        self.labels: list[QRectF] = []
        """Where text was last drawn in the lane."""

    def draw(self, review: ReviewState, columns: PixelColumns) -> None:
        column_s = columns.edges[1] - columns.edges[0]
        shares = np.linspace(0, 1, math.ceil(column_s / SAMPLE_S), endpoint=False)
        sizes = np.diff(columns.first, append=columns.stop)
        frames = columns.first[:, None] + (sizes[:, None] * shares).astype(np.intp)
        values = self._compute(review, frames.ravel()).reshape(frames.shape)
        blank = columns.empty | ~review.signals.is_measured[columns.first]
        values = np.where(blank, np.nan, np.fmax.reduce(values, axis=1))
        self.curve.setData(columns.centres, values, connect="finite", antialias=True)
        self._fit_values(review, values)
        empty = np.isnan(values).all() and not blank.all()
        self.placeholder = self._spec.empty_text if empty else ""

    def describe_frame(self, review: ReviewState, frame: int) -> str:
        if not review.signals.is_measured[frame]:
            return NO_VALUE
        value = self._compute(review, np.array([frame])).item()
        return format_value(self._spec.value_format, value)

    def paint_under(self, painter: QPainter, review: ReviewState, x_of: TimeToPixel) -> None:
        rect = self.geometry()
        top, self.labels = rect.top(), []
        for (level, label), colour in zip(
            reversed(self.bands.items()), reversed(BAND_COLOURS), strict=False
        ):
            y = round(self.y_of(level)) + 0.5
            painter.fillRect(
                QRectF(rect.left(), top, rect.width(), y - top), with_alpha(colour, 26)
            )
            painter.setPen(QPen(with_alpha(colour, 110), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(rect.left(), y, rect.right(), y))
            if y - top >= painter.fontMetrics().ascent():
                painter.setPen(with_alpha(colour, 200))
                painter.drawText(start := QPointF(rect.left() + 4, y - 2), label)
                self.labels.append(measure_text(painter, start, label))
            top = y

    def _compute(self, review: ReviewState, frames: IndexArray) -> Values:
        return self._spec.compute(review, frames)

    def _fit_values(self, review: ReviewState, values: Values) -> None:
        self._set_scale(0, choose_limit(values, self._spec.axis_limits))


class PerclosLane(MetricLane):
    """PERCLOS, with the bands that are published for the length of its window."""

    def __init__(self) -> None:
        super().__init__(PERCLOS)

    def rescale(self, review: ReviewState) -> None:
        levels = PERCLOS_BANDS.get(round(review.definitions.perclos_window_s), ())
        self.bands = {level: f"{level:g}%" for level in levels}


class PredictionLane(MetricLane):
    """The predictions of the model that fills `column`, or the ORS estimate if none does.

    It draws the values that are ready, and never waits for the rest.
    """

    def __init__(self, column: str) -> None:
        super().__init__(ORS._replace(key=column))

    def rescale(self, review: ReviewState) -> None:
        prediction = review.prediction(self.key)
        self.title = prediction.target.name if prediction else ESTIMATE_TITLE
        name = prediction and prediction.ref.short_name
        self.legend = [(name, CURVE_COLOUR)] if name else []

    def draw(self, review: ReviewState, columns: PixelColumns) -> None:
        super().draw(review, columns)
        if self.placeholder and (prediction := review.prediction(self.key)):
            if prediction.error:
                self.placeholder = explain_model_error(prediction).replace("\n", " ")
            elif prediction.pending(review.times.ends[columns.first]).any():
                self.placeholder = COMPUTING

    def describe_frame(self, review: ReviewState, frame: int) -> str:
        if not (prediction := review.prediction(self.key)):
            return super().describe_frame(review, frame)
        value = prediction.cached_at(review.times.ends[frame]).item()
        text = NO_VALUE if np.isnan(value) else prediction.target.format_value(value)
        return f"{text} by {prediction.ref.name}"

    def _compute(self, review: ReviewState, frames: IndexArray) -> Values:
        if prediction := review.prediction(self.key):
            return prediction.cached_at(review.times.ends[frames])
        return super()._compute(review, frames)

    def _fit_values(self, review: ReviewState, values: Values) -> None:
        if prediction := review.prediction(self.key):
            self._set_scale(prediction.target.low, prediction.target.high)
        else:
            super()._fit_values(review, values)


class OrsLane(PredictionLane):
    """ORS, with its higher levels as bands and the ratings on top."""

    def __init__(self) -> None:
        super().__init__(ORS_COLUMN)
        # A value is named after the nearest level, as in the readout.
        self.bands = {level - 0.5: ors.LEVELS[level] for level in ORS_BANDS}
        self.range_curves = [self._add_curve(with_alpha(CURVE_COLOUR, 70)) for _ in range(2)]
        """The ends of the estimate's range, where too little is usable to tell its level."""

    def draw(self, review: ReviewState, columns: PixelColumns) -> None:
        super().draw(review, columns)
        ends = np.full((2, len(columns.first)), np.nan)
        if not review.ors_prediction:
            likely = review.estimated_ors_range(columns.first)
            shown = ~columns.empty & review.signals.is_measured[columns.first]
            ends = np.where(shown & (likely[1] - likely[0] >= MIN_RANGE), likely, ends)
        for curve, values in zip(self.range_curves, ends, strict=True):
            curve.setData(columns.centres, values, connect="finite")

    def describe_frame(self, review: ReviewState, frame: int) -> str:
        time_s = review.times.starts[frame]
        rated = (each for each in review.ratings if each.start_s <= time_s < each.end_s)
        ratings = (f"rated {each.scale} {each.value:g}" for each in rated)
        return " · ".join([super().describe_frame(review, frame), *ratings])

    def paint_over(self, painter: QPainter, review: ReviewState, x_of: TimeToPixel) -> None:
        if self.placeholder:
            self.labels = []
        self.labels += draw_ratings(painter, review, self, x_of, self.labels)
