"""Write, list, edit and remove notes on events and ranges."""

from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QToolButton, QVBoxLayout

from ....core.review import Note
from ....core.signals import Interval
from ...session import Session
from ...widgets import Commands, format_frames, make_label
from .base import MARGINS, AnnotationPanel, Key, KeyOverrides, TextTableModel

WIDEST = {"Start": "00:00:00.0", "Who": "Reviewer", "Note": "Note"}
PROMPT = "Press T and type. Enter saves the note, and Shift+Enter starts a new line."
FIELD_LINES = 3


class NotesPanel(AnnotationPanel):
    """The field for a note, above the table of notes."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._notes: tuple[Note, ...] = ()
        self._text = ""
        self._interval: Interval | None = None
        """The frames of the note being written, which stay put while the playhead moves on."""
        self._editing: Note | None = None

        self.heading = make_label(role="heading", wrap=True)
        self.field = QPlainTextEdit(placeholderText=PROMPT, tabChangesFocus=True)
        self.field.setAccessibleName("Note")
        self.field.setFixedHeight(FIELD_LINES * self.fontMetrics().lineSpacing() + 18)
        if self._review.read_only:
            self.field.hide()
            self.heading.hide()
        self._rows = TextTableModel(self, "Notes", WIDEST, self._cells, self._go_to)
        self.table = self._rows.view
        self.edit_button = QToolButton()
        self.edit_button.setText("Edit")
        self.remove_button = QToolButton()
        self.remove_button.setText("Remove")

        top, buttons = QVBoxLayout(), QHBoxLayout()
        top.setContentsMargins(*MARGINS)
        top.setSpacing(4)
        top.addWidget(self.heading)
        top.addWidget(self.field)
        buttons.addStretch()
        buttons.addWidget(self.edit_button)
        buttons.addWidget(self.remove_button)
        self._column.addLayout(top)
        self._column.addWidget(self.table, stretch=1)
        self._column.addLayout(buttons)

        KeyOverrides(self.field, {Key.Key_Return: self._finish, Key.Key_Escape: self._leave})
        remove = dict.fromkeys((Key.Key_Delete, Key.Key_Backspace), self._remove_selected)
        KeyOverrides(self.table, self._rows.keys() | remove | {Key.Key_Return: self._edit_selected})
        self.field.textChanged.connect(self._read_field)
        self.table.doubleClicked.connect(self._edit_selected)
        self.table.selectionModel().currentChanged.connect(self._enable_buttons)
        self.edit_button.clicked.connect(self._edit_selected)
        self.remove_button.clicked.connect(self._remove_selected)
        self._review.register_flush(self._store_draft)
        self._reset()

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("write_note", self.write, enabled=self._session.is_editable)
        commands.bind("notes", self.browse)

    def write(self) -> None:
        """Start a note, or return to the one that is half typed."""
        self.reveal()
        if not self._unsaved:
            self._reset()
            self._begin()
        self.field.setFocus()

    def browse(self) -> None:
        """Focus the table, at the note nearest the playhead."""
        self.reveal()
        self.refresh()
        frame = self._session.player.target
        if gaps := [max(note.first - frame, frame - note.last, 0) for note in self._notes]:
            self.table.selectRow(gaps.index(min(gaps)))
            self.table.setFocus()
            message, hint = "Up and Down go to a note", ", Enter edits it, Delete removes it"
        else:
            message, hint = "There are no notes yet", ". Press T to write one"
        self._session.message.emit(message if self._review.read_only else message + hint)

    def refresh(self) -> None:
        self._notes = self._review.state.notes
        self._rows.show_rows(len(self._notes))
        self._enable_buttons()

    @property
    def _unsaved(self) -> bool:
        return self._text != self._editing.text if self._editing else bool(self._text.strip())

    def _begin(self) -> None:
        session = self._session
        event = None if session.range else self._review.state.events.at(session.player.target)
        self._interval = (event.start_frame, event.end_frame) if event else session.target_interval
        subject = f"the {event.kind.label}, " if event else ""
        self.heading.setText(f"Note on {subject}{format_frames(self._interval)}")

    def _read_field(self) -> None:
        # The raw text, since the plain text has lost its non-breaking spaces.
        raw = self.field.document().toRawText()
        self._text = raw.replace("\u2029", "\n").replace("\u2028", "\n")
        if self._text and self._interval is None:
            self._begin()

    def _store(self) -> None:
        if self._unsaved and self._interval:
            # The note may have been undone meanwhile, and its number given to another.
            if self._editing and self._editing in self._review.state.notes:
                self._review.edit_note(self._editing, self._text)
            elif self._text.strip():
                self._review.add_note(*self._interval, self._text)

    def _store_draft(self) -> None:
        if self._unsaved:
            self._store()
            self._reset()

    def _finish(self) -> bool:
        """Store the note and return whether that worked. If not, the text stays."""
        done = "Saved the note" if self._text.strip() else "Removed the note"
        if self._unsaved and not self._change(self._store, done):
            return False
        self._reset()
        self.field.clearFocus()
        return True

    def _leave(self) -> None:
        if not self._unsaved:
            self._reset()
        self.field.clearFocus()

    def _reset(self) -> None:
        self.field.clear()
        self._interval = self._editing = None
        self.heading.setText("Note on the range, event or frame")

    def _get_selected(self) -> Note | None:
        row = self._rows.current_row
        return None if row is None or self._review.read_only else self._notes[row]

    def _enable_buttons(self) -> None:
        for button in self.edit_button, self.remove_button:
            button.setEnabled(self._get_selected() is not None)

    def _edit_selected(self) -> None:
        selected = self._get_selected()
        if selected and (selected == self._editing or self._finish()):
            if selected != self._editing:
                self._editing, self._interval = selected, (selected.first, selected.last)
                self.heading.setText(f"Editing the note on {format_frames(self._interval)}")
                self.field.insertPlainText(selected.text)
            self.field.setFocus()

    def _remove_selected(self) -> None:
        if selected := self._get_selected():
            self._change(lambda: self._review.edit_note(selected, ""), "Removed the note")

    def _cells(self, row: int) -> tuple[str, str, str]:
        note = self._notes[row]
        start_s = self._session.times.starts.item(note.first)
        return self._session.format_time(start_s, 1), note.who, note.text

    def _go_to(self, row: int) -> None:
        self._session.player.seek(self._notes[row].first)
