"""The lane classes: curves of signals, marks, and bands of states and events.

Each draws only the pixel columns in view, so its cost does not grow with the recording.
"""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import NamedTuple, Self

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from ...core.events import Events
from ...core.review import ReviewState
from ...core.signals import SignalLaneSpec, SignalSpec
from ...core.signals.imaging import Envelope, PixelColumns
from ..widgets import ACCENT, BACKGROUND, CORRECTED, DIM, NO_VALUE, SECOND_ACCENT, TEXT
from .bands import BandImage, describe_state, render_state_band

Values = NDArray[np.floating]
TimeToPixel = Callable[[float], float]
DOTS_FROM_PIXELS = 7
"""Each frame gets a dot once frames are this many pixels apart."""
PADDING = 0.1
"""The room above and below a lane's scale, as a share of it."""
MIN_PADDING_PIXELS = 5
"""Half a label's height, so that the labels of two neighbouring lanes never touch."""
SCALE_SAMPLES = 2000
"""About this many values, spread over the recording, decide a lane's scale."""
PART_COLOURS = TEXT.darker(125), ACCENT, SECOND_ACCENT, CORRECTED
MARK_WIDTH = 3
"""The least width of a mark, in pixels."""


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
        self.menu_text = ""
        """The text of the command that shows or hides it. Without one, it is always shown."""
        self.shown_at_first = True
        self.has_curves = False
        """If not, it paints everything itself, and is left out of pyqtgraph's scene."""

    def optional(self, menu_text: str, *, shown: bool) -> Self:
        """Let the user show or hide this lane, and return it."""
        self.menu_text, self.shown_at_first = menu_text[:1].upper() + menu_text[1:], shown
        return self

    def rescale(self, review: ReviewState) -> None:
        """Choose ticks that span the whole recording. This precedes `draw` after each change."""

    def draw(self, review: ReviewState, columns: PixelColumns) -> None:
        """Update the lane's items for the columns in view."""
        raise NotImplementedError

    def describe_frame(self, review: ReviewState, frame: int) -> str:
        """Return the lane's value in one frame, as text."""
        raise NotImplementedError

    def paint_under(self, painter: QPainter, review: ReviewState, x_of: TimeToPixel) -> None:
        """Paint what lies behind the lane's items, in the view's pixels."""

    def paint_over(self, painter: QPainter, review: ReviewState, x_of: TimeToPixel) -> None:
        """Paint what lies in front of the lane's items, in the view's pixels."""

    def y_of(self, value: float) -> float:
        """Convert a value on the lane's scale to a pixel position in the view."""
        rect, (low, high) = self.geometry(), self.viewRange()[1]
        return rect.bottom() - rect.height() * (value - low) / (high - low)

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
        self.has_curves = True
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
            top = choose_limit(np.abs(sample).ravel(), self._spec.axis_limits)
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
            drawn = np.arange(max(frames.start - 1, 0), min(frames.stop + 1, len(times)))
            drawn = drawn[~review.signals.is_unlit[drawn]]  # A strobed camera's dark frames.
            x, y = (times.starts[drawn] + times.ends[drawn]) / 2, envelope.values[drawn]
            known = np.isfinite(y)
            joined = known & np.append(known[1:], False) & ~times.hole_after[drawn]
            curve.setData(x, y, connect=joined, antialias=True)
            if count * DOTS_FROM_PIXELS <= self.width():
                self._dots.addPoints(x[known], y[known])

    def describe_frame(self, review: ReviewState, frame: int) -> str:
        values = np.atleast_1d(review.signals[self._name][frame]).tolist()
        return "  ".join(
            f"{part} {format_value(self._spec.value_format, value)}".strip()
            for part, value in zip(self._parts, values, strict=True)
        )


class CurveLane(Lane):
    """A curve of the values that `reduce` returns for the pixel columns in view.

    That is one value for each column, or its lowest and highest, with NaN where there is none.
    """

    def __init__(
        self,
        key: str,
        title: str,
        weight: int = 6,
        *,
        reduce: Callable[[ReviewState, PixelColumns], Values],
        limits: tuple[float, float],
        describe: Callable[[ReviewState, int], str],
        unit: str = "",
        follows_edits: bool = False,
    ) -> None:
        super().__init__(key, title, weight)
        self.follows_edits = follows_edits
        self._reduce, self._describe = reduce, describe
        self.legend = [(unit, DIM)] if unit else []
        self.curve = self._add_curve(PART_COLOURS[0])
        low, high = limits
        self._set_scale(low, high if high > low else low + 1)

    def draw(self, review: ReviewState, columns: PixelColumns) -> None:
        values = self._reduce(review, columns).ravel()
        x = columns.centres.repeat(len(values) // len(columns))
        self.curve.setData(x, values, connect="finite", antialias=False)

    def describe_frame(self, review: ReviewState, frame: int) -> str:
        return self._describe(review, frame)


class Mark(NamedTuple):
    """An interval in a `MarkerLane`, or a moment if it ends as it starts."""

    start_s: float
    end_s: float
    colour: QColor
    text: str


class MarkerLane(Lane):
    """A bar for each mark, which is never too narrow to see, with its text where that fits."""

    def __init__(
        self,
        key: str,
        title: str,
        weight: int = 3,
        *,
        marks: Callable[[ReviewState], Sequence[Mark]],
        follows_edits: bool = True,
    ) -> None:
        super().__init__(key, title, weight)
        self.follows_edits = follows_edits
        self._find_marks = marks
        self._marks: Sequence[Mark] = ()
        self._reach_s = 0.0

    def draw(self, review: ReviewState, columns: PixelColumns) -> None:
        start_s, end_s = columns.edges[[0, -1]].tolist()
        self._reach_s = max(MARK_WIDTH * (end_s - start_s) / self.width(), review.times.interval)
        self._marks = _select_marks(self._find_marks(review), start_s, end_s)

    def describe_frame(self, review: ReviewState, frame: int) -> str:
        time_s = review.times.starts.item(frame)
        near = _select_marks(self._marks, time_s - self._reach_s, time_s + self._reach_s)
        return " · ".join(dict.fromkeys(mark.text for mark in near))

    def paint_over(self, painter: QPainter, review: ReviewState, x_of: TimeToPixel) -> None:
        rect = self.geometry()
        painter.setPen(BACKGROUND)
        for mark in self._marks:
            left = max(x_of(mark.start_s) - 1, rect.left())
            width = max(min(x_of(mark.end_s), rect.right()) - left, MARK_WIDTH)
            bar = QRectF(left, rect.top(), width, rect.height()) & rect
            painter.fillRect(bar, mark.colour)
            if width > MARK_WIDTH and painter.fontMetrics().horizontalAdvance(mark.text) < width:
                painter.drawText(bar.adjusted(0, -4, 0, 4), Qt.AlignmentFlag.AlignCenter, mark.text)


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
        self._band = QImage()

    def draw(self, review: ReviewState, columns: PixelColumns) -> None:
        self._band = pg.functions.ndarray_to_qimage(
            self._render(review, columns), QImage.Format.Format_RGBA8888
        )

    def paint_over(self, painter: QPainter, review: ReviewState, x_of: TimeToPixel) -> None:
        painter.drawImage(self.geometry(), self._band)

    def describe_frame(self, review: ReviewState, frame: int) -> str:
        return self._describe(review, frame)


class StateLane(BandLane):
    """The corrected eye states, under a bar for each event."""

    def __init__(self) -> None:
        super().__init__("state", "Eye state", 8, self._render_states, describe_state)
        self.events: Events | None = None
        """Those that were drawn last."""
        self.keeps_events = False
        """Whether to draw those again, and not have the review list its own."""

    def _render_states(self, review: ReviewState, columns: PixelColumns) -> BandImage:
        if self.events is None or not self.keeps_events:
            self.events = review.events
        return render_state_band(review, columns, self.events)


def format_value(value_format: str, value: float) -> str:
    """Format a lane's value, or return a dash for NaN."""
    return NO_VALUE if np.isnan(value) else value_format.format(value)


def choose_limit(values: Values, limits: Sequence[float]) -> float:
    """Return the lowest of the limits that holds the values, or else the highest."""
    highest = np.fmax.reduce(values, initial=0)
    return next((limit for limit in limits if highest <= limit * (1 + PADDING / 2)), limits[-1])


def _select_marks(marks: Sequence[Mark], start_s: float, end_s: float) -> list[Mark]:
    return [mark for mark in marks if mark.end_s >= start_s and mark.start_s <= end_s]
