"""Ask once for the name that edits and verdicts are logged under, and let it be changed."""

from PySide6.QtWidgets import QApplication, QLineEdit

from ...core.review.storage import (
    MAX_NAME_LENGTH,
    reviewer_name,
    store_reviewer_name,
    stored_reviewer_name,
)
from ...core.utils import LidwatchError
from ..session import Session
from ..widgets import Banner, Commands, InputDialog, read_preference

QUESTION = "Your name, for the history and the report:"
FIRST_RELEASE_KEY = "reviewer"
"""The preference in which the first release kept the name."""


class NamePrompt(Banner):
    """A banner with a field for the name. It leaves the keys live, and never returns once used."""

    def __init__(self, session: Session) -> None:
        super().__init__("prompt", "Save", self._save_typed)
        self._session = session
        self.field = QLineEdit(placeholderText="Name", maxLength=MAX_NAME_LENGTH)
        self.field.setAccessibleName("Your name")
        self.field.returnPressed.connect(self._save_typed)
        self.field.editingFinished.connect(self._save_if_typed)
        self._row.insertWidget(1, self.field, stretch=1)
        self.message.setWordWrap(False)
        if not stored_reviewer_name() and (earlier := read_preference(FIRST_RELEASE_KEY, "")):
            self._save(earlier)
        named = stored_reviewer_name() or session.review.state.blind
        self.message.setText(QUESTION)
        self._wanted = session.is_editable() and not named

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("reviewer_name", self._ask)

    def show_if_wanted(self) -> None:
        self.setVisible(self._wanted)

    def _ask(self) -> None:
        text = "Later edits and verdicts are logged under this name, which reports show."
        dialog = InputDialog(self.window(), "Your name", text, "Save", self._store)
        dialog.add_field("Name", stored_reviewer_name())
        dialog.open()

    def _save_typed(self) -> None:
        if focused := QApplication.focusWidget():
            focused.clearFocus()
        if self.isVisible():  # Leaving the field may have saved it already.
            self._save(self.field.text())

    def _save_if_typed(self) -> None:
        """Keep a name that was typed without Save, once the user has moved on in the window."""
        if self.isVisible() and self.isActiveWindow() and self.field.text().strip():
            self._save(self.field.text())

    def _save(self, name: str) -> None:
        self._session.try_change(lambda: self._store(name), "The name was not saved.")

    def _store(self, name: str) -> None:
        if not name.strip():
            raise LidwatchError("Type your name or your initials.")
        store_reviewer_name(name)
        review = self._session.review
        if not review.state.blind:
            review.reviewer = reviewer_name()
        self._session.message.emit(f"Edits are logged under the name {review.reviewer}")
        self._session.succeeded.emit()
        self.hide()
