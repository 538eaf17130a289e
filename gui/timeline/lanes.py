"""The kinds of lane. Each draws only the columns in view, however long the recording is.

The lanes of trained models, and that of ORS, which is a model's or the estimate's.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics
from PySide6.QtWidgets import QApplication

from ...core.review.review import Review
from ...core.signals.imaging.pixel_columns import Envelope, PixelColumns
from ..viewer.readouts import COMPUTING, ESTIMATE_TITLE, explain_model_error
from ..widgets.text import NO_VALUE
from ..widgets.theme import ACCENT, GESTURE, TEXT
from .bands import BandImage, describe_state, render_state_band

Values = NDArray[np.floating]
DOTS_FROM_PIXELS = 7
MARGIN = 0.1
SAMPLES = 2000
PART_COLOURS = TEXT.darker(125), ACCENT, GESTURE


class Lane(pg.ViewBox):
    """A plot with a title. The timeline sets its time range and takes its mouse."""

    follows_edits = True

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
        """Why nothing is drawn."""

    def rescale(self, review: Review) -> None:
        """Called when the review has changed, before `draw`."""

    def draw(self, review: Review, columns: PixelColumns) -> None:
        raise NotImplementedError

    def describe_frame(self, review: Review, frame: int) -> str:
        """The lane's value in one frame."""
        raise NotImplementedError

    def _scale(self, bottom: float, top: float) -> None:
        self.ticks = np.linspace(bottom, top, 3).tolist()
        self.setYRange(bottom, top, padding=MARGIN)

    def _curve(self, colour: QColor) -> pg.PlotCurveItem:
        curve = pg.PlotCurveItem(pen=pg.mkPen(colour), connect="finite")
        self.addItem(curve, ignoreBounds=True)
        return curve


class SignalLane(Lane):
    """Values per frame: the frames themselves if there is room, else each column's extremes."""

    follows_edits = False

    def __init__(
        self,
        key: str,
        title: str,
        weight: int,
        values: Callable[[Review], Values],
        tops: Sequence[float],
        form: str,
        parts: Sequence[str] = ("",),
        signed: bool = False,
    ) -> None:
        """`parts` names the columns of `values`, if it has several."""
        super().__init__(key, title, weight)
        self._values, self._tops, self._form = values, tops, form
        self._parts, self._signed = parts, signed
        self._source: Values | None = None
        self._envelopes: list[Envelope] = []
        self.legend = [pair for pair in zip(parts, PART_COLOURS, strict=False) if pair[0]]
        self.curves = [self._curve(colour) for colour in PART_COLOURS[: len(parts)]]
        self._dots = pg.ScatterPlotItem(pen=None, brush=TEXT, size=4)
        self.addItem(self._dots, ignoreBounds=True)

    def rescale(self, review: Review) -> None:
        values = self._values(review)
        if values is not self._source:
            self._source = values
            self._envelopes = [Envelope(part) for part in values.reshape(len(values), -1).T]
            top = _top_for(np.abs(_sample(values)).ravel(), self._tops)
            self._scale(-top if self._signed else 0, top)

    def draw(self, review: Review, columns: PixelColumns) -> None:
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

    def describe_frame(self, review: Review, frame: int) -> str:
        values = np.atleast_1d(self._values(review)[frame]).tolist()
        pairs = zip(self._parts, values, strict=True)
        return "  ".join(f"{part} {_figure(self._form, value)}".strip() for part, value in pairs)


class MetricLane(Lane):
    """A figure over a trailing window, which changes slowly enough to be read once a column."""

    def __init__(
        self,
        key: str,
        title: str,
        weight: int,
        figure: Callable[[Review, NDArray[np.intp]], Values],
        tops: Sequence[float],
        form: str,
        lacking: str = "too little usable time for a figure",
    ) -> None:
        super().__init__(key, title, weight)
        self._figure, self._tops, self._form, self._lacking = figure, tops, form, lacking
        self.curve = self._curve(ACCENT.lighter(118))

    def rescale(self, review: Review) -> None:
        top = self._tops[0]
        if len(self._tops) > 1:
            frames = np.linspace(0, len(review.times) - 1, SAMPLES).astype(np.intp)
            top = _top_for(self._figure(review, frames), self._tops)
        self._scale(0, top)

    def draw(self, review: Review, columns: PixelColumns) -> None:
        blank = columns.empty | (columns.first >= review.signals.analysed)
        values = np.where(blank, np.nan, self._figure(review, columns.first))
        self.curve.setData(columns.centres, values, connect="finite", antialias=True)
        self.remark = self._lacking if np.isnan(values).all() and not blank.all() else ""

    def describe_frame(self, review: Review, frame: int) -> str:
        if frame >= review.signals.analysed:
            return NO_VALUE
        return _figure(self._form, float(self._figure(review, np.array([frame]))[0]))


class BandLane(Lane):
    """A small picture with one pixel across for each column."""

    def __init__(
        self,
        key: str,
        title: str,
        weight: int,
        picture: Callable[[Review, PixelColumns], BandImage],
        words: Callable[[Review, int], str],
        follows_edits: bool = True,
    ) -> None:
        super().__init__(key, title, weight)
        self.follows_edits = follows_edits
        self._picture, self._words = picture, words
        self._band = pg.ImageItem(axisOrder="row-major")
        self.addItem(self._band, ignoreBounds=True)
        self.invertY()
        self.setYRange(0, 1, padding=0)

    def draw(self, review: Review, columns: PixelColumns) -> None:
        self._band.setImage(self._picture(review, columns), autoLevels=False)
        self._band.setRect(QRectF(columns.edges[0], 0, np.ptp(columns.edges), 1))

    def describe_frame(self, review: Review, frame: int) -> str:
        return self._words(review, frame)


class StateLane(BandLane):
    """The events, the eye states, and which frames the reviewer has set."""

    def __init__(self, key: str, title: str, weight: int) -> None:
        super().__init__(key, title, weight, render_state_band, describe_state)


def _figure(form: str, value: float) -> str:
    return NO_VALUE if np.isnan(value) else form.format(value)


def _sample(values: NDArray) -> NDArray:
    return values[:: max(len(values) // SAMPLES, 1)]


def _top_for(values: Values, tops: Sequence[float]) -> float:
    """The lowest round top that holds the whole recording, so that panning never rescales."""
    highest = np.fmax.reduce(values, initial=0)
    return next((top for top in tops if highest <= top * (1 + MARGIN / 2)), tops[-1])


class PredictionLane(MetricLane):
    """Its key is the model's column. It draws what is ready, and never waits for the rest."""

    def __init__(self, column: str) -> None:
        super().__init__(column, ESTIMATE_TITLE, 7, self._figures, (4,), "{:.1f}")

    def rescale(self, review: Review) -> None:
        if prediction := review.prediction(self.key):
            self.title = _fitted(prediction.target.name)
            name = prediction.ref.short_name
            self.legend = [(_fitted(name), ACCENT.lighter(118))] if name else []
            self._scale(prediction.target.low, prediction.target.high)
        else:
            self.title, self.legend = ESTIMATE_TITLE, []
            super().rescale(review)

    def draw(self, review: Review, columns: PixelColumns) -> None:
        super().draw(review, columns)
        if self.remark and (prediction := review.prediction(self.key)):
            if prediction.error:
                self.remark = explain_model_error(prediction).replace("\n", " ")
            elif prediction.pending(review.times.ends[columns.first]).any():
                self.remark = COMPUTING

    def describe_frame(self, review: Review, frame: int) -> str:
        if not (prediction := review.prediction(self.key)):
            return super().describe_frame(review, frame)
        figure = prediction.cached_at(review.times.ends[frame]).item()
        words = NO_VALUE if np.isnan(figure) else prediction.target.format_value(figure)
        return f"{words} by {prediction.ref.name}"

    def _figures(self, review: Review, frames: NDArray[np.intp]) -> Values:
        prediction = review.prediction(self.key)
        return prediction.cached_at(review.times.ends[frames]) if prediction else review.ors(frames)


def _fitted(text: str) -> str:
    metrics = QFontMetrics(QApplication.font())
    return metrics.elidedText(
        text, Qt.TextElideMode.ElideRight, metrics.horizontalAdvance(ESTIMATE_TITLE)
    )
