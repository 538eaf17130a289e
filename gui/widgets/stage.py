"""Let one widget cover a whole page for a while."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget


class Stage(QStackedWidget):
    """Shows its first widget, unless another covers it. A covered widget is not painted."""

    changed = Signal()

    @property
    def covered(self) -> bool:
        return self.currentIndex() > 0

    def cover(self, widget: QWidget) -> None:
        """Show a widget in place of the page, and give it the keyboard."""
        if self.indexOf(widget) < 0:
            self.addWidget(widget)
        self.setCurrentWidget(widget)
        widget.setFocus()
        self.changed.emit()

    def uncover(self) -> None:
        """Go back to the page."""
        if self.covered:
            self.setCurrentIndex(0)
            self.changed.emit()
