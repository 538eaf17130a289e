"""The bar under the video, with the timecode, the speed and the playback buttons."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFocusEvent, QFontDatabase, QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QToolBar,
    QToolButton,
    QWidget,
)

from ...core.utils import LidwatchError
from ..session import SPEEDS, Session
from ..widgets import Commands, load_symbol, make_label

BUTTONS = [
    "previous_event",
    "previous_frame",
    "play",
    "next_frame",
    "next_event",
    None,
    "mark_in",
    "mark_out",
]
"""Command ids, where None is a separator."""
ROOMY_WIDTH = 530


class GoToField(QLineEdit):
    """A field for a frame or time, which keeps plain keys from the window's shortcuts."""

    left = Signal()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            plain = not event.modifiers() & Qt.KeyboardModifier.ControlModifier
            if event.type() == QEvent.Type.ShortcutOverride and plain:
                event.accept()
                return True
            if event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Escape:
                self.left.emit()
                return True
        return super().event(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.left.emit()


class TransportBar(QToolBar):
    """Shows the playhead's position and speed, and holds the buttons that move it."""

    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._play = commands["play"]
        self._focused_before: QWidget | None = None
        self.timecode, self.frame = make_label(), make_label(role="dim")
        digits = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        widest_frame = f"frame {len(session.times)}"
        for readout, scale, widest in (
            (self.timecode, 1.3, "00:00:00.000"),
            (self.frame, 1, widest_frame),
        ):
            digits.setPointSizeF(scale * self.font().pointSizeF())
            readout.setFont(digits)
            readout.setContentsMargins(6, 0, 6, 0)
            readout.setToolTip(commands["go_to"].toolTip())
            # With a fixed size, a new text does not lay the window out again.
            readout.setText(widest)
            readout.setFixedSize(readout.sizeHint())
        self.time_switch = _make_button("", "clock_time", commands)
        self.unconfirmed = _make_button("unconfirmed", "clock", commands)
        self.unconfirmed.setObjectName("caution")
        self.addWidget(self.timecode)
        self.addWidget(self.time_switch)
        self._unconfirmed_item = self.addWidget(self.unconfirmed)
        self._frame_item = self.addWidget(self.frame)

        self.go_to_field = GoToField(placeholderText="time or frame")
        self.go_to_field.setAccessibleName("Frame or time to go to")
        self.go_to_field.setMaximumWidth(180)
        self.go_to_field.returnPressed.connect(self._go_to_typed)
        self.go_to_field.left.connect(self._hide_go_to_field)
        self.go_to_field.hide()
        self.speed = self._make_speed_button(commands)
        middle = QWidget()
        middle.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        row = QHBoxLayout(middle)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.go_to_field, 1)
        row.addStretch()
        row.addWidget(self.speed)
        self.addWidget(middle)
        commands.fill_toolbar(self, BUTTONS)

        session.player.shown.connect(self._show_frame)
        session.time_display_changed.connect(self._show_time_kind)
        session.settled.connect(self._show_time_kind)
        session.player.rate_changed.connect(self._show_rate)
        self._show_time_kind()
        self._show_rate()

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("go_to", self.show_go_to_field)
        commands.bind("last_edit", self.go_to_last_edit)

    def show_go_to_field(self) -> None:
        """Show the field for typing a frame or a time."""
        if self.go_to_field.isHidden():
            self._focused_before = QApplication.focusWidget()
            self.speed.hide()
            self.go_to_field.clear()
            self.go_to_field.show()
            self._fit_frame_number()
        self.go_to_field.setFocus()

    def go_to_last_edit(self) -> None:
        if interval := self._session.review.last_edit:
            self._session.player.seek(interval[0])
        else:
            self._session.message.emit("Nothing has been edited yet")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.childAt(event.position().toPoint()) in (self.timecode, self.frame):
            self.show_go_to_field()
        else:
            super().mousePressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_frame_number()
        super().resizeEvent(event)

    def _fit_frame_number(self) -> None:
        """Show the frame's number, unless the buttons or the field need its room."""
        self._frame_item.setVisible(self.go_to_field.isHidden() and self.width() >= ROOMY_WIDTH)

    def _make_speed_button(self, commands: Commands) -> QToolButton:
        button = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setAccessibleName("Speed")
        button.setToolTip("Speed and direction  (< and >)")
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setStyleSheet("::menu-indicator { image: none }")
        menu, player = QMenu(button), self._session.player
        for speed in SPEEDS:
            menu.addAction(_format_rate(speed), lambda speed=speed: player.set_speed(speed))
        menu.addSeparator()
        menu.addActions([commands["reverse"], commands["loop"]])
        button.setMenu(menu)
        return button

    def _go_to_typed(self) -> None:
        try:
            frame = self._session.parse_position(self.go_to_field.text())
        except LidwatchError as error:
            self._session.message.emit(str(error))
            self.go_to_field.selectAll()
        else:
            self._session.message.emit("")
            self._session.player.seek(frame)
            self._hide_go_to_field()

    def _hide_go_to_field(self) -> None:
        before, self._focused_before = self._focused_before, None
        if before and self.go_to_field.hasFocus():
            before.setFocus()
        self.go_to_field.hide()
        self.speed.show()
        self._fit_frame_number()

    def _show_time_kind(self) -> None:
        session = self._session
        self.time_switch.setText("clock" if session.shows_clock else "elapsed")
        unconfirmed = session.shows_clock and not session.review.state.clock_confirmed
        self._unconfirmed_item.setVisible(unconfirmed)
        self._show_frame()

    def _show_frame(self) -> None:
        frame = self._session.player.frame
        self.timecode.setText(self._session.format_time(self._session.times.starts.item(frame), 3))
        self.frame.setText(f"frame {frame}")

    def _show_rate(self) -> None:
        player = self._session.player
        self._play.setIcon(load_symbol("pause" if player.rate else "play"))
        self.speed.setText(
            ("loop " if player.looped else "") + _format_rate(player.rate or player.speed)
        )


def _make_button(text: str, id: str, commands: Commands) -> QToolButton:
    """Return a button for a command, with a text of its own."""
    button = QToolButton()
    button.setText(text)
    button.setToolTip(commands[id].toolTip())
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.clicked.connect(lambda: commands[id].trigger())
    return button


def _format_rate(rate: float) -> str:
    return f"{rate:g}\N{MULTIPLICATION SIGN}".replace("-", "\N{MINUS SIGN}")
