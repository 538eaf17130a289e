"""Eye state, EAR, PERCLOS, ORS and any other prediction of the frame on screen."""

import html
import math

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ..docks import Scrolled
from ..session import Session
from ..theme import DIM, STATE_COLOURS, TEXT
from .readings import Reading, readings_of

COLUMNS = 2
ALWAYS_SHOWN = 4
CELL_LINES = 5
ROW_GAP = 6
FIGURE_SCALE = 1.7


class Readouts(QWidget):
    """Painted as one widget: labels would lay the window out again on every frame."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows = 0
        self.setAccessibleName("Readouts")
        session.player.shown.connect(self.update)
        session.predicted.connect(self.update)
        session.changed.connect(self._follow_review)
        self._follow_review()

    def readings(self) -> dict[str, Reading]:
        return readings_of(self._session.review, self._session.player.frame)

    def _follow_review(self) -> None:
        rows = math.ceil((ALWAYS_SHOWN + len(self._session.review.other_predictions)) / COLUMNS)
        if rows != self._rows:
            self._rows = rows
            self.updateGeometry()
        models = (each.model for each in self._session.review.predictions)
        verdicts = (f"{model.chosen.name}: {model.verdict}" for model in models if model.verdict)
        # Qt reads a tooltip as markup.
        self.setToolTip("".join(f"<p>{html.escape(verdict)}</p>" for verdict in verdicts))
        self.update()

    def minimumSizeHint(self) -> QSize:
        width = COLUMNS * self.fontMetrics().horizontalAdvance("3: repeated microsleeps")
        return QSize(width, self.height_of(self._rows))

    def height_of(self, rows: int) -> int:
        return rows * (CELL_LINES * self.fontMetrics().height() + ROW_GAP) - ROW_GAP

    def paintEvent(self, event: QPaintEvent) -> None:
        line, width = self.fontMetrics().height(), (self.width() + 6) / COLUMNS
        large = QFont(self.font())
        large.setPointSizeF(FIGURE_SCALE * large.pointSizeF())
        with QPainter(self) as painter:
            for index, (name, reading) in enumerate(self.readings().items()):
                row, column = divmod(index, COLUMNS)
                x, y = column * width, row * (CELL_LINES * line + ROW_GAP)
                painter.setFont(self.font())
                painter.setPen(DIM)
                room = int(width) - 6
                title = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, room)
                painter.drawText(QRectF(x, y, width, line), title)
                painter.drawText(QRectF(x, y + 2.7 * line, width, 2.3 * line), reading.note)
                painter.setFont(large)
                painter.setPen(TEXT if reading.state is None else STATE_COLOURS[reading.state])
                figure = QRectF(x, y + line, width, FIGURE_SCALE * line)
                painter.drawText(figure, Qt.AlignmentFlag.AlignVCenter, reading.figure)


class ScrolledReadouts(Scrolled):
    """Those of further models scroll where there is no room for them."""

    def __init__(self, readouts: Readouts) -> None:
        super().__init__(readouts, readouts.height_of(ALWAYS_SHOWN // COLUMNS))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def sizeHint(self) -> QSize:
        return self._panel.minimumSizeHint()
