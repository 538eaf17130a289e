"""The buttons under the rows: the verdicts on what is highlighted, and the step after the last."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ....core.review import ReviewState
from ....core.review.queue import QueueItems
from ....core.signals import IndexArray
from ...widgets import Commands, SingleClickButton, load_symbol, make_label
from .verdicts import name_verdicts


class VerdictButtons(QWidget):
    """Confirm and Reject, each named for what it would say of the highlighted items."""

    def __init__(self, commands: Commands, show_menu: Callable[[QPoint], object]) -> None:
        super().__init__()
        self._commands = commands
        self.confirm = make_push_button("", commands["confirm"].trigger, SingleClickButton)
        self.reject = make_push_button("", commands["reject"].trigger, SingleClickButton)
        self.more = make_push_button(
            "More", lambda: show_menu(self.more.mapToGlobal(self.more.rect().bottomLeft()))
        )
        self.confirm.setIcon(load_symbol("tick"))
        self.reject.setIcon(load_symbol("cross"))
        self.more.setToolTip("Reject with a reason, and other verdicts")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        row.addWidget(self.confirm, stretch=1)
        row.addWidget(self.reject, stretch=1)
        row.addWidget(self.more)

    def show_targets(self, items: QueueItems, targets: IndexArray, enabled: bool) -> None:
        enabled = enabled and len(targets) > 0
        count = f" {len(targets):,}" if len(targets) > 1 else ""
        confirm, reject = name_verdicts(items, targets)
        for button, id, name in (self.confirm, "confirm", confirm), (self.reject, "reject", reject):
            counted = count if name == id.capitalize() else ""
            # One that does not apply stays, or a click meant for it would land on the other.
            text = f"{name}{counted}  ({self._commands.key_of(id)})"
            button.setText(text if name else id.capitalize())
            button.setEnabled(enabled and bool(name))
        self.more.setEnabled(enabled)


class NextStep(QFrame):
    """Says that the queue is finished, and offers the report, the clips and the next drive."""

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.setObjectName("prompt")
        self._commands = commands
        self.message = make_label(wrap=True)
        texts = {
            "choose_driver": "Choose the driver",
            "export_report": "Report…",
            "export_clips": "Clips…",
            "next_drive": "Next drive",
            "open": "Open another…",
        }
        self.buttons = {
            id: make_push_button(text, commands[id].trigger) for id, text in texts.items()
        }
        row = QHBoxLayout()
        row.setSpacing(4)
        for id, button in self.buttons.items():
            button.setToolTip(commands[id].toolTip())
            row.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 8, 8, 8)
        layout.addWidget(self.message)
        layout.addLayout(row)
        self._has_clips = self._driver_guessed = False
        commands["next_drive"].enabledChanged.connect(self._choose_buttons)
        self.hide()

    def offer(self, state: ReviewState, had_rows: bool) -> None:
        done = "Every finding is reviewed" if had_rows else "Nothing needs a verdict"
        counts = state.microsleep_counts
        text = (
            f"{done}: {counts._replace(possible=counts.possible or None)},"
            f" with the eyes seen {state.usable_share:.0%} of the time."
        )
        # An all-clear must not rest on a guess: the face that was read may be a passenger's.
        faces = state.signals.footage.face_count
        guessed = faces > 1 and not state.signals.provenance.get("driver")
        doubt = f"Check the driver first: one of {faces} faces was read. " if guessed else ""
        self.message.setText(doubt + text)
        self._driver_guessed = guessed
        self._has_clips = state.has_video and counts.microsleeps > 0
        self._choose_buttons()
        self.show()

    def _choose_buttons(self) -> None:
        has_next = self._commands["next_drive"].isEnabled()
        settled = not self._driver_guessed
        self.buttons["choose_driver"].setVisible(not settled)
        self.buttons["export_clips"].setVisible(self._has_clips and settled)
        self.buttons["next_drive"].setVisible(has_next)
        self.buttons["open"].setVisible(not has_next and settled)


def make_push_button(
    text: str, pressed: Callable[[], object], kind: type[QPushButton] = QPushButton
) -> QPushButton:
    """Return a button that leaves the keyboard where it is."""
    button = kind(text)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.clicked.connect(lambda: pressed())
    return button
