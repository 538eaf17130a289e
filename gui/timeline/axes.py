"""The timeline's axes: one time axis above the lanes, and a value axis left of each plot."""

import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFont, QFontMetrics

from ...core.utils import format_timecode
from ...core.video.positions import DAY_S
from ..widgets import DIM, FAINT, RAISED

STEPS_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
MIN_TICK_SPACING = 80
"""Pixels between two ticks of the time axis."""
RIGHT_MARGIN = 8
"""Pixels right of the lanes."""
MIN_LINES_FOR_MIDDLE_TICK = 2.6
"""The height, in lines of text, below which a lane labels only its lowest and highest value."""
BEHIND_LANES = -1000


class _GridAxis(pg.AxisItem):
    """An axis without a line of its own, whose ticks run across the lanes as a grid."""

    def __init__(self, side: str, font: QFont, text: QColor, grid_alpha: int) -> None:
        super().__init__(side, pg.mkPen(None), pg.mkPen(text), pg.mkPen(RAISED))
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font, tickAlpha=grid_alpha, autoExpandTextSpace=False)
        self.setZValue(BEHIND_LANES)


class TimeAxis(_GridAxis):
    """The ruler: ticks at round times, labelled as elapsed time or as clock time."""

    def __init__(self, font: QFont) -> None:
        super().__init__("top", font, DIM, 130)
        self.setStyle(tickTextOffset=5)
        self._area = QRectF()
        self._shows_clock = False
        self._placed: object = None

    def place(self, area: QRectF, start_s: float, end_s: float, clock_s: float | None) -> None:
        """Put the axis above `area`, which shows the time from `start_s` to `end_s`.

        `clock_s` is the time of day of frame 0, or None for elapsed time.
        """
        if (placed := (area, start_s, end_s, clock_s)) == self._placed:
            return
        self._placed, self._shows_clock = placed, clock_s is not None
        if area != self._area:
            self._area = area
            self.setHeight(round(area.top()))
            self.setStyle(tickLength=-round(area.height()))
            self.setGeometry(QRectF(area.left(), 0, area.width(), area.top()))
        self.setRange(start_s + (clock_s or 0), end_s + (clock_s or 0))

    def boundingRect(self) -> QRectF:
        # A label is drawn only if it fits in here, and those at the ends overhang the lanes.
        return super().boundingRect().adjusted(-MIN_TICK_SPACING, 0, RIGHT_MARGIN, 0)

    def tickSpacing(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, float]]:
        least_s = (maxVal - minVal) * MIN_TICK_SPACING / max(size, 1)
        hours_s = 3600 * math.ceil(least_s / 3600)
        return [(next((step for step in STEPS_S if step >= least_s), hours_s), 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        decimals = max(-math.floor(math.log10(spacing)), 0)
        if not self._shows_clock:
            return [format_timecode(time_s, decimals, short=True) for time_s in values]
        labels = [format_timecode(round(time_s, decimals) % DAY_S, decimals) for time_s in values]
        return [label.removesuffix(":00") for label in labels] if spacing >= 60 else labels


class ValueAxis(_GridAxis):
    """The scale of one lane. It is laid out again only when that scale or the lane changes."""

    def __init__(self, font: QFont) -> None:
        super().__init__("left", font, FAINT.lighter(125), 170)
        self._min_height = MIN_LINES_FOR_MIDDLE_TICK * QFontMetrics(font).height()
        self._placed: object = None

    def place(self, rect: QRectF, limits: Sequence[float], ticks: Sequence[float]) -> None:
        """Put the axis left of `rect`, which shows values within `limits`."""
        if (placed := (rect, tuple(limits), tuple(ticks))) == self._placed:
            return
        self._placed = placed
        shown = ticks if rect.height() >= self._min_height else ticks[::2]
        self.setTicks([[(tick, f"{tick:.4g}") for tick in shown]])
        self.setRange(*limits)
        self.setWidth(round(rect.left()))
        self.setStyle(tickLength=1 - round(rect.width()))
        self.setGeometry(QRectF(0, rect.top(), rect.left(), rect.height()))
