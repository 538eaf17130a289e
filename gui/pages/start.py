"""What the window shows while no review is open."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ..widgets.commands import Commands
from ..widgets.file_choosers import VIDEO_FILTER, PathCallback, choose_file, choose_folder
from ..widgets.text import make_label
from ..widgets.theme import load_app_icon
from .recent import RecentList

INVITATION = (
    "Open a video of a driver or a folder of them, or drop one here.\n"
    "You can watch it while Lidwatch finds the eye closures."
)
NO_PLACE = "The review needs a folder that can be written. The recording can stay where it is."
NO_RECORDING = "The review is unharmed. Show where its recording is now, or drop the file here."
WIDTH = 720
BUTTONS = "show_study", "open", "open_study", "demo"


class StartPage(QWidget):
    needed = Signal()
    """It has something to say, so it must be in front."""

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.place_chosen: PathCallback | None = None
        self.recording_found: PathCallback | None = None
        """Takes the answer, while the page asks where a recording is."""
        self._waiting = False
        self._back = commands["show_study"]
        icon = make_label()
        icon.setPixmap(load_app_icon().pixmap(80))
        self.hint, self.failure = (
            make_label(role="dim", wrap=True),
            make_label(role="failure", wrap=True),
        )
        self.failure.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

        self.elsewhere = QPushButton("Keep the review somewhere else…", autoDefault=True)
        self.elsewhere.clicked.connect(self._choose_place)
        self.locate = QPushButton("Find the recording…", autoDefault=True)
        self.locate.clicked.connect(self._find_recording)
        self.buttons = {name: QPushButton(autoDefault=True) for name in BUTTONS}
        for name, button in self.buttons.items():
            button.setText(commands[name].text())
            button.setToolTip(commands[name].toolTip())
            button.clicked.connect(commands[name].trigger)
        row = QHBoxLayout()
        row.setSpacing(10)
        row.addStretch()
        for button in (self.elsewhere, self.locate, *self.buttons.values()):
            row.addWidget(button)
        row.addStretch()

        self.recent = RecentList()
        self.recent.reloaded.connect(self._show_recent)
        self._recent_part = _under_heading(self.recent)

        column = QWidget()
        column.setMaximumWidth(WIDTH)
        layout = QVBoxLayout(column)
        layout.setSpacing(12)
        layout.addStretch(4)
        for widget in (icon, make_label("Lidwatch", "title"), self.failure, self.hint):
            widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(widget)
        layout.addLayout(row)
        layout.addWidget(self._recent_part)
        layout.addStretch(5)
        QHBoxLayout(self).addWidget(column)

    def show_choices(self, failure: str = "") -> None:
        self._show(INVITATION, failure)
        (self.recent if self.recent.count() else self.buttons["open"]).setFocus()

    def show_waiting(self, text: str) -> None:
        self._show(text, "", waiting=True)

    def show_no_place(self, failure: str, place_chosen: PathCallback) -> None:
        self._show(NO_PLACE, failure)
        self.place_chosen = place_chosen
        self.elsewhere.show()
        self.elsewhere.setFocus()

    def show_no_recording(self, failure: str, recording_found: PathCallback) -> None:
        self._show(NO_RECORDING, failure)
        self.recording_found = recording_found
        self.locate.show()
        self.locate.setFocus()

    def _show(self, hint: str, failure: str, *, waiting: bool = False) -> None:
        self.place_chosen = self.recording_found = None
        self._waiting = waiting
        self.hint.setText(hint)
        self.failure.setText(failure)
        self.failure.setVisible(bool(failure))
        self.elsewhere.hide()
        self.locate.hide()
        for button in self.buttons.values():
            button.setVisible(not waiting)
        self.needed.emit()
        self.buttons["show_study"].setVisible(self._back.isEnabled() and not waiting)
        self.recent.reload()

    def _show_recent(self) -> None:
        self._recent_part.setVisible(self.recent.count() > 0 and not self._waiting)

    def _choose_place(self) -> None:
        if self.place_chosen:
            choose_folder(self, "Keep the review in", self.place_chosen)

    def _find_recording(self) -> None:
        if self.recording_found:
            choose_file(self, "Where is the recording?", VIDEO_FILTER, self.recording_found)


def _under_heading(recent: RecentList) -> QWidget:
    part = QWidget()
    heading = QHBoxLayout()
    heading.addWidget(make_label("Recent reviews", "heading"), stretch=1)
    heading.addWidget(make_label("Enter opens · Del takes it off this list", "dim"))
    layout = QVBoxLayout(part)
    layout.setContentsMargins(0, 14, 0, 0)
    layout.setSpacing(6)
    layout.addLayout(heading)
    layout.addWidget(recent)
    return part
