"""A picture of the last page, which stays on screen while the next one is built."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

MODIFIER_KEYS = Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Meta


class StillPage(QWidget):
    """Stands in for a page that is being closed, so that the window does not flash."""

    key_ignored = Signal()
    """A key was pressed that only the next page could have answered."""

    def __init__(self, page: QWidget) -> None:
        super().__init__(page.parentWidget())
        self._picture = page.grab()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (event.isAutoRepeat() or event.key() in MODIFIER_KEYS):
            self.key_ignored.emit()
