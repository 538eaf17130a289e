"""The lanes. Each draws only the columns in view, however long the recording is."""

from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from ...core.review.review import Review
from ..theme import ACCENT, TEXT
from .bands import Picture, gesture_band, state_band
from .columns import Columns

Values = NDArray[np.floating]
DOTS_FROM_PIXELS = 7
MARGIN = 0.1


class Lane(pg.ViewBox):
    """A plot with a title. The timeline sets its time range and takes its mouse."""

    def __init__(self, title: str, weight: int) -> None:
        super().__init__(enableMouse=False, enableMenu=False, defaultPadding=0)
        self.disableAutoRange()
        self.title = title
        self.weight = weight
        """Its share of the timeline's height."""
        self.ticks: Sequence[float] = ()
        self.remark = ""
        """Why nothing is drawn."""

    def rescale(self, review: Review) -> None:
        """Called when the review has changed, before `draw`."""

    def draw(self, review: Review, columns: Columns) -> None:
        raise NotImplementedError

    def _scale(self, top: float, ticks: int) -> None:
        self.ticks = np.linspace(0, top, ticks).tolist()
        self.setYRange(0, top, padding=MARGIN)

    def _curve(self, colour: QColor) -> pg.PlotCurveItem:
        curve = pg.PlotCurveItem(pen=pg.mkPen(colour), connect="finite")
        self.addItem(curve, ignoreBounds=True)
        return curve


class SignalLane(Lane):
    """A value per frame: the frames themselves if there is room, else each column's extremes."""

    def __init__(
        self, title: str, weight: int, values: Callable[[Review], Values], tops: Sequence[float]
    ) -> None:
        super().__init__(title, weight)
        self._values, self._tops = values, tops
        self.curve = self._curve(TEXT.darker(125))
        self._dots = pg.ScatterPlotItem(pen=None, brush=TEXT, size=4)
        self.addItem(self._dots, ignoreBounds=True)

    def rescale(self, review: Review) -> None:
        self._scale(_top_for(_sample(self._values(review)), self._tops), 3)

    def draw(self, review: Review, columns: Columns) -> None:
        values, frames, times = self._values(review), columns.frames, review.times
        count = frames.stop - frames.start
        self._dots.clear()
        if count > len(columns):
            extremes = columns.lowest_and_highest(values).ravel()
            self.curve.setData(
                columns.centres.repeat(2), extremes, connect="finite", antialias=False
            )
            return
        # One frame more at each end carries the line to the edges.
        frames = slice(max(frames.start - 1, 0), frames.stop + 1)
        x, y = (times.starts[frames] + times.ends[frames]) / 2, values[frames]
        known = np.isfinite(y)
        joined = known & np.append(known[1:], False) & ~times.hole_after[frames]
        self.curve.setData(x, y, connect=joined, antialias=True)
        if count * DOTS_FROM_PIXELS <= len(columns):
            self._dots.setData(x[known], y[known])


class FigureLane(Lane):
    """A figure over a trailing window, which changes slowly enough to be read once a column."""

    def __init__(
        self,
        title: str,
        weight: int,
        figure: Callable[[Review, NDArray[np.intp]], Values],
        tops: Sequence[float],
    ) -> None:
        super().__init__(title, weight)
        self._figure, self._tops = figure, tops
        self.curve = self._curve(ACCENT.lighter(118))

    def rescale(self, review: Review) -> None:
        frames = _sample(np.arange(len(review.times)))
        self._scale(_top_for(self._figure(review, frames), self._tops), 3)

    def draw(self, review: Review, columns: Columns) -> None:
        blank = columns.empty | (columns.first >= review.signals.analysed)
        values = np.where(blank, np.nan, self._figure(review, columns.first))
        self.curve.setData(columns.centres, values, connect="finite", antialias=True)
        lacking = np.isnan(values).all() and not blank.all()
        self.remark = "too little usable time for a figure" if lacking else ""


class BandLane(Lane):
    """A small picture with one pixel across for each column."""

    def __init__(
        self, title: str, weight: int, picture: Callable[[Review, Columns], Picture]
    ) -> None:
        super().__init__(title, weight)
        self._picture = picture
        self._band = pg.ImageItem(axisOrder="row-major")
        self.addItem(self._band, ignoreBounds=True)
        self.invertY()
        self.setYRange(0, 1, padding=0)

    def draw(self, review: Review, columns: Columns) -> None:
        self._band.setImage(self._picture(review, columns), autoLevels=False)
        self._band.setRect(QRectF(columns.edges[0], 0, np.ptp(columns.edges), 1))


class StateLane(BandLane):
    """The events, the eye states, and which frames the reviewer has set."""

    def __init__(self, title: str, weight: int) -> None:
        super().__init__(title, weight, state_band)


def default_lanes() -> list[Lane]:
    return [
        SignalLane("EAR", 5, lambda review: review.signals.ear, tops=(0.4, 0.5, 0.6, 0.8, 1)),
        StateLane("Eye state", 4),
        BandLane("Yawns\nNods", 3, gesture_band),
        FigureLane("PERCLOS, %", 3, lambda r, at: r.perclos(at), tops=(10, 20, 40, 60, 100)),
        FigureLane("ORS estimate", 3, lambda r, at: r.ors(at), tops=(4,)),
    ]


def _sample(values: NDArray, count: int = 4000) -> NDArray:
    return values[:: max(len(values) // count, 1)]


def _top_for(values: Values, tops: Sequence[float]) -> float:
    """The lowest round top that holds the whole recording, so that panning never rescales."""
    highest = np.fmax.reduce(values, initial=0)
    return next((top for top in tops if highest <= top * (1 + MARGIN / 2)), tops[-1])
