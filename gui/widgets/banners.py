"""Says that a key was not taken, where an analyst who is watching the video cannot miss it."""

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from .theme import BACKGROUND, FAILURE

TOAST_MS = 5000
"""It outlasts the next few keys, which may fall one row earlier than the analyst thinks."""


class Toast(QLabel):
    """It lies over the window, so that no panel moves and it stays when the next drive opens."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window, wordWrap=True, alignment=Qt.AlignmentFlag.AlignCenter)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setStyleSheet(
            f"background: {FAILURE.name()}; color: {BACKGROUND.name()}; font-weight: bold; padding: 6px"
        )
        self._timer = QTimer(self, singleShot=True, interval=TOAST_MS)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def flash(self, text: str, over: QWidget) -> None:
        self.setText(text)
        self.move(over.mapTo(self.window(), QPoint()))
        self.resize(over.width(), self.heightForWidth(over.width()))
        self.raise_()
        self.show()
        self._timer.start()
        QApplication.beep()
