"""The start page, shown while no review is open, and while one is being opened."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ..widgets import (
    VIDEO_FILTER,
    Commands,
    PathCallback,
    choose_file,
    choose_folder,
    load_app_icon,
    make_label,
)
from .recent import RecentList

WELCOME_HINT = (
    "Open a video of a driver or a folder of them, or drop one here.\n"
    "You can watch it while Lidwatch finds the eye closures."
)
FOLDER_HINT = "Choose a writable folder for the review. The recording can stay where it is."
RECORDING_HINT = "The review is intact. Choose its recording's new location, or drop the file here."
MAX_WIDTH = 720
BUTTON_COMMANDS = "show_study", "open", "open_study", "demo"


class StartPage(QWidget):
    """Offers the ways to open something, and explains why an attempt failed."""

    needed = Signal()
    """The page has something new to show, so it should be brought to the front."""

    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self._folder_chosen: PathCallback | None = None
        self.recording_found: PathCallback | None = None
        """Receives the answer while the page is asking where a recording is, and is else None."""
        self._waiting = False
        self._back_to_study = commands["show_study"]
        self.hint = make_label(role="dim", wrap=True)
        self.failure = make_label(role="failure", wrap=True)
        self.failure.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.folder_button = QPushButton("Save the review somewhere else…", autoDefault=True)
        self.folder_button.clicked.connect(self._choose_folder)
        self.locate_button = QPushButton("Find the recording…", autoDefault=True)
        self.locate_button.clicked.connect(self._choose_recording)
        self.buttons = {id: QPushButton(autoDefault=True) for id in BUTTON_COMMANDS}
        for id, button in self.buttons.items():
            button.setText(commands[id].text())
            button.setToolTip(commands[id].toolTip())
            button.clicked.connect(commands[id].trigger)
        self.recent = RecentList()
        self.recent.reloaded.connect(self._update_recent_section)
        self._recent_section = _add_heading(self.recent)
        self._lay_out()

    def show_choices(self, failure: str = "") -> None:
        """Show the buttons and the recent reviews, under an error message if one is given."""
        self._show(WELCOME_HINT, failure)
        (self.recent if self.recent.count() else self.buttons["open"]).setFocus()

    def show_waiting(self, text: str) -> None:
        """Show only a line about the work in progress."""
        self._show(text, "", waiting=True)

    def ask_for_review_folder(self, failure: str, chosen: PathCallback) -> None:
        """Offer to put a review elsewhere, because its usual folder could not be made."""
        self._show(FOLDER_HINT, failure)
        self._folder_chosen = chosen
        self.folder_button.show()
        self.folder_button.setFocus()

    def ask_for_recording(self, failure: str, found: PathCallback) -> None:
        """Ask where a review's recording has been moved to."""
        self._show(RECORDING_HINT, failure)
        self.recording_found = found
        self.locate_button.show()
        self.locate_button.setFocus()

    def _lay_out(self) -> None:
        icon = make_label()
        icon.setPixmap(load_app_icon().pixmap(80))
        row = QHBoxLayout()
        row.setSpacing(10)
        row.addStretch()
        for button in (self.folder_button, self.locate_button, *self.buttons.values()):
            row.addWidget(button)
        row.addStretch()
        column = QWidget()
        column.setMaximumWidth(MAX_WIDTH)
        layout = QVBoxLayout(column)
        layout.setSpacing(12)
        layout.addStretch(4)
        for widget in (icon, make_label("Lidwatch", "title"), self.failure, self.hint):
            widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
            layout.addWidget(widget)
        layout.addLayout(row)
        layout.addWidget(self._recent_section)
        layout.addStretch(5)
        QHBoxLayout(self).addWidget(column)

    def _show(self, hint: str, failure: str, *, waiting: bool = False) -> None:
        self._folder_chosen = self.recording_found = None
        self._waiting = waiting
        self.recent.setEnabled(not waiting)  # Even when hidden, it may keep the focus.
        self.hint.setText(hint)
        self.failure.setText(failure)
        self.failure.setVisible(bool(failure))
        self.folder_button.hide()
        self.locate_button.hide()
        for button in self.buttons.values():
            button.setVisible(not waiting)
        self.needed.emit()
        # The command is enabled only once this page, and not the study's, is in front.
        self.buttons["show_study"].setVisible(self._back_to_study.isEnabled() and not waiting)
        self.recent.reload()

    def _update_recent_section(self) -> None:
        self._recent_section.setVisible(self.recent.count() > 0 and not self._waiting)

    def _choose_folder(self) -> None:
        if self._folder_chosen:
            choose_folder(self, "Save the review in", self._folder_chosen)

    def _choose_recording(self) -> None:
        if self.recording_found:
            choose_file(self, "Where is the recording?", VIDEO_FILTER, self.recording_found)


def _add_heading(recent: RecentList) -> QWidget:
    section = QWidget()
    heading = QHBoxLayout()
    heading.addWidget(make_label("Recent reviews", "heading"), stretch=1)
    heading.addWidget(make_label("Enter opens · Del removes from this list", "dim"))
    layout = QVBoxLayout(section)
    layout.setContentsMargins(0, 14, 0, 0)
    layout.setSpacing(6)
    layout.addLayout(heading)
    layout.addWidget(recent)
    return section
