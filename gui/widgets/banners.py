"""Messages that appear inside the window, and never take the keyboard."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QShortcut
from PySide6.QtWidgets import QApplication, QFrame, QHBoxLayout, QLabel, QPushButton, QWidget

from .text import make_label
from .theme import BACKGROUND, FAILURE

TOAST_MS = 5000
"""Long enough to outlast the next few keys, which may act on a row that the user did not expect."""


class Banner(QFrame):
    """A line of text with buttons, which is hidden while it has no message."""

    def __init__(self, style: str, button: str, pressed: Callable[[], object]) -> None:
        """`style` is an object name in theme.qss: "notice", "prompt" or "failure"."""
        super().__init__()
        self.setObjectName(style)
        self.message = make_label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 4, 6, 4)
        self._row.addWidget(self.message, stretch=1)
        self.button = self.add_button(button, pressed)
        self.hide()

    def add_button(self, text: str, pressed: Callable[[], object]) -> QPushButton:
        """Add a button left of the others."""
        button = QPushButton(text)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(lambda: pressed())
        self._row.insertWidget(1, button)
        return button

    def set_message(self, text: str) -> None:
        """Show the banner with this text, or hide it if the text is empty."""
        self.message.setText(text)
        self.setVisible(bool(text))


class Toast(QLabel):
    """A brief warning with a beep, for a user who is watching the video.

    It lies over the window, so that no panel moves and it stays when the next drive opens.
    """

    def __init__(self, window: QWidget) -> None:
        super().__init__(window, wordWrap=True, alignment=Qt.AlignmentFlag.AlignCenter)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        colours = f"background: {FAILURE.name()}; color: {BACKGROUND.name()}"
        self.setStyleSheet(f"{colours}; font-weight: bold; padding: 6px")
        self._timer = QTimer(self, singleShot=True, interval=TOAST_MS)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def flash(self, text: str, over: QWidget) -> None:
        """Show the text along the top of a widget for a few seconds."""
        self.setText(text)
        self.move(over.mapTo(self.window(), QPoint()))
        self.resize(over.width(), self.heightForWidth(over.width()))
        self.raise_()
        self.show()
        self._timer.start()
        QApplication.beep()


class DisabledShortcut(QShortcut):
    """Catches a command's keys while it is disabled, so that `answer` can tell the user why."""

    def __init__(self, command: QAction, host: QWidget, answer: Callable[[], object]) -> None:
        super().__init__(host)
        self.setKeys(command.shortcuts())
        self.activated.connect(answer)
        command.enabledChanged.connect(self._follow_command)
        self._follow_command(command.isEnabled())

    def _follow_command(self, enabled: bool) -> None:
        self.setEnabled(not enabled)
