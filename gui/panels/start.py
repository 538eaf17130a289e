"""What the window shows while no review is open."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ..bars import Commands
from ..dialogs.choosers import Chosen, choose_folder
from ..text import label
from ..theme import app_icon

INVITATION = "Open a video of a driver. You can watch it while Lidwatch finds the eye closures."
NO_PLACE = "The review needs a folder that can be written. The recording can stay where it is."


class StartPage(QWidget):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self._place_chosen: Chosen | None = None
        icon = label()
        icon.setPixmap(app_icon().pixmap(96))
        self.hint, self.failure = label(role="dim", wrap=True), label(role="failure", wrap=True)
        self.failure.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

        self.elsewhere = QPushButton("Keep the review somewhere else…")
        self.elsewhere.clicked.connect(self._choose_place)
        self.buttons = {name: QPushButton(commands[name].text()) for name in ("open", "demo")}
        for name, button in self.buttons.items():
            button.setToolTip(commands[name].toolTip())
            button.clicked.connect(commands[name].trigger)
        row = QHBoxLayout()
        row.setSpacing(10)
        row.addStretch()
        for button in (self.elsewhere, *self.buttons.values()):
            row.addWidget(button)
        row.addStretch()

        layout = QVBoxLayout(self)
        layout.setSpacing(14)
        layout.setContentsMargins(60, 20, 60, 20)
        layout.addStretch(4)
        for widget in (icon, label("Lidwatch", "title"), self.failure, self.hint):
            widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(widget)
        layout.addLayout(row)
        layout.addStretch(5)

    def show_choices(self, failure: str = "") -> None:
        self._show(INVITATION, failure, choices=True)

    def show_waiting(self, text: str) -> None:
        self._show(text, "", choices=False)

    def show_no_place(self, failure: str, place_chosen: Chosen) -> None:
        self._show(NO_PLACE, failure, choices=True)
        self._place_chosen = place_chosen
        self.elsewhere.show()
        self.elsewhere.setFocus()

    def _show(self, hint: str, failure: str, *, choices: bool) -> None:
        self.hint.setText(hint)
        self.failure.setText(failure)
        self.failure.setVisible(bool(failure))
        self.elsewhere.hide()
        for button in self.buttons.values():
            button.setVisible(choices)

    def _choose_place(self) -> None:
        if self._place_chosen:
            choose_folder(self, "Keep the review in", self._place_chosen)
