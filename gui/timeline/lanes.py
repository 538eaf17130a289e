"""The lane classes: curves of signals, metrics and predictions, and bands of states and events.

Each draws only the pixel columns in view, so its cost does not grow with the recording.
"""

from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics
from PySide6.QtWidgets import QApplication

from ...core.review import ReviewState
from ...core.signals import IndexArray, SignalLaneSpec, SignalSpec
from ...core.signals.imaging import Envelope, PixelColumns
from ..viewer import COMPUTING, explain_model_error
from ..widgets import ACCENT, CORRECTED, NO_VALUE, SECOND_ACCENT, TEXT
from .bands import BandImage
from .lane_table import ORS_LANE, MetricLaneSpec, Values

DOTS_FROM_PIXELS = 7
"""Each frame gets a dot once frames are this many pixels apart."""
PADDING = 0.1
"""The room above and below a lane's scale, as a share of it."""
MIN_PADDING_PIXELS = 5
"""Half a label's height, so that the labels of two neighbouring lanes never touch."""
SCALE_SAMPLES = 2000
"""About this many values, spread over the recording, decide a lane's scale."""
PART_COLOURS = TEXT.darker(125), ACCENT, SECOND_ACCENT, CORRECTED
METRIC_COLOUR = ACCENT.lighter(118)


class Lane(pg.ViewBox):
    """One titled plot of the timeline, which sets its time range and handles the mouse for it."""

    follows_edits = True
    """Whether an edit can change it. If not, it is not redrawn after one."""

    def __init__(self, key: str, title: str, weight: int) -> None:
        super().__init__(enableMouse=False, enableMenu=False, defaultPadding=0)
        self.disableAutoRange()
        self.key = key
        self.title = title
        self.weight = weight
        """Its share of the timeline's height."""
        self.ticks: Sequence[float] = ()
        self.legend: Sequence[tuple[str, QColor]] = ()
        self.placeholder = ""
        """The reason that nothing is drawn, if there is one."""

    def rescale(self, review: ReviewState) -> None:
        """Choose ticks that span the whole recording. This precedes `draw` after each change."""

    def draw(self, review: ReviewState, columns: PixelColumns) -> None:
        """Update the lane's items for the columns in view."""
        raise NotImplementedError

    def describe_frame(self, review: ReviewState, frame: int) -> str:
        """Return the lane's value in one frame, as text."""
        raise NotImplementedError

    def fit_scale(self) -> None:
        """Set the range of values from the ticks and the lane's present height."""
        inner_height = max(self.height() - 2 * MIN_PADDING_PIXELS, 1)
        padding = max(PADDING, MIN_PADDING_PIXELS / inner_height)
        self.setYRange(self.ticks[0], self.ticks[-1], padding=padding)

    def _set_scale(self, bottom: float, top: float) -> None:
        self.ticks = np.linspace(bottom, top, 3).tolist()

    def _add_curve(self, colour: QColor) -> pg.PlotCurveItem:
        curve = pg.PlotCurveItem(pen=pg.mkPen(colour), connect="finite")
        self.addItem(curve, ignoreBounds=True)
        return curve


class SignalLane(Lane):
    """A per-frame signal, with a curve for each of its parts.

    Where several frames share a pixel column, their minimum and maximum are drawn.
    """

    follows_edits = False

    def __init__(self, signal: SignalSpec, spec: SignalLaneSpec) -> None:
        super().__init__(spec.key, spec.title, spec.weight)
        self._name, self._spec, self._parts = signal.name, spec, signal.parts or ("",)
        self._source: Values | None = None
        self._envelopes: list[Envelope] = []
        colours = list(zip(self._parts, cycle(PART_COLOURS)))
        self.legend = colours if signal.parts else ()
        self.curves = [self._add_curve(colour) for _, colour in colours]
        self._dots = pg.ScatterPlotItem(pen=None, brush=TEXT, size=4)
        self.addItem(self._dots, ignoreBounds=True)

    def rescale(self, review: ReviewState) -> None:
        values = review.signals[self._name]
        if values is not self._source:
            self._source = values
            self._envelopes = [Envelope(part) for part in values.reshape(len(values), -1).T]
            sample = values[:: max(len(values) // SCALE_SAMPLES, 1)]
            top = _choose_limit(np.abs(sample).ravel(), self._spec.axis_limits)
            self._set_scale(-top if self._spec.signed else 0, top)

    def draw(self, review: ReviewState, columns: PixelColumns) -> None:
        frames, times = columns.frames, review.times
        count = frames.stop - frames.start
        self._dots.clear()
        for curve, envelope in zip(self.curves, self._envelopes, strict=True):
            if count > len(columns):
                x, y = columns.centres.repeat(2), envelope.across(columns).ravel()
                curve.setData(x, y, connect="finite", antialias=False)
                continue
            # One frame more at each end carries the line to the edges.
            drawn = slice(max(frames.start - 1, 0), frames.stop + 1)
            x, y = (times.starts[drawn] + times.ends[drawn]) / 2, envelope.values[drawn]
            known = np.isfinite(y)
            joined = known & np.append(known[1:], False) & ~times.hole_after[drawn]
            curve.setData(x, y, connect=joined, antialias=True)
            if count * DOTS_FROM_PIXELS <= len(columns):
                self._dots.addPoints(x[known], y[known])

    def describe_frame(self, review: ReviewState, frame: int) -> str:
        values = np.atleast_1d(review.signals[self._name][frame]).tolist()
        return "  ".join(
            f"{part} {_format_value(self._spec.value_format, value)}".strip()
            for part, value in zip(self._parts, values, strict=True)
        )


class MetricLane(Lane):
    """A metric over a trailing window. It changes slowly, so it is computed once per column."""

    def __init__(self, spec: MetricLaneSpec) -> None:
        super().__init__(spec.key, spec.title, spec.weight)
        self._spec = spec
        self.curve = self._add_curve(METRIC_COLOUR)

    def rescale(self, review: ReviewState) -> None:
        limits = self._spec.axis_limits
        top = limits[0]
        if len(limits) > 1:
            frames = np.linspace(0, len(review.times) - 1, SCALE_SAMPLES).astype(np.intp)
            top = _choose_limit(self._compute(review, frames), limits)
        self._set_scale(0, top)

    def draw(self, review: ReviewState, columns: PixelColumns) -> None:
        blank = columns.empty | (columns.first >= review.signals.analysed)
        values = np.where(blank, np.nan, self._compute(review, columns.first))
        self.curve.setData(columns.centres, values, connect="finite", antialias=True)
        empty = np.isnan(values).all() and not blank.all()
        self.placeholder = self._spec.empty_text if empty else ""

    def describe_frame(self, review: ReviewState, frame: int) -> str:
        if frame >= review.signals.analysed:
            return NO_VALUE
        value = self._compute(review, np.array([frame])).item()
        return _format_value(self._spec.value_format, value)

    def _compute(self, review: ReviewState, frames: IndexArray) -> Values:
        return self._spec.compute(review, frames)


class PredictionLane(MetricLane):
    """The predictions of the model that fills `column`, or the ORS estimate if none does.

    It draws the values that are ready, and never waits for the rest.
    """

    def __init__(self, column: str) -> None:
        super().__init__(ORS_LANE._replace(key=column))

    def rescale(self, review: ReviewState) -> None:
        if prediction := review.prediction(self.key):
            self.title = _elide_title(prediction.target.name)
            name = prediction.ref.short_name
            self.legend = [(_elide_title(name), METRIC_COLOUR)] if name else []
            self._set_scale(prediction.target.low, prediction.target.high)
        else:
            self.title, self.legend = ORS_LANE.title, []
            super().rescale(review)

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


class BandLane(Lane):
    """A lane that shows the image that `render` returns, and the text that `describe` returns."""

    def __init__(
        self,
        key: str,
        title: str,
        weight: int,
        render: Callable[[ReviewState, PixelColumns], BandImage],
        describe: Callable[[ReviewState, int], str],
        *,
        follows_edits: bool = True,
    ) -> None:
        super().__init__(key, title, weight)
        self.follows_edits = follows_edits
        self._render, self._describe = render, describe
        self._band = pg.ImageItem(axisOrder="row-major")
        self.addItem(self._band, ignoreBounds=True)
        self.invertY()
        self.setYRange(0, 1, padding=0)

    def draw(self, review: ReviewState, columns: PixelColumns) -> None:
        self._band.setImage(self._render(review, columns), autoLevels=False)
        self._band.setRect(QRectF(columns.edges[0], 0, np.ptp(columns.edges), 1))

    def describe_frame(self, review: ReviewState, frame: int) -> str:
        return self._describe(review, frame)


def _format_value(value_format: str, value: float) -> str:
    return NO_VALUE if np.isnan(value) else value_format.format(value)


def _choose_limit(values: Values, limits: Sequence[float]) -> float:
    """Return the lowest of the limits that holds the values, or else the highest."""
    highest = np.fmax.reduce(values, initial=0)
    return next((limit for limit in limits if highest <= limit * (1 + PADDING / 2)), limits[-1])


def _elide_title(text: str) -> str:
    metrics = QFontMetrics(QApplication.font())
    width = metrics.horizontalAdvance(ORS_LANE.title)
    return metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
