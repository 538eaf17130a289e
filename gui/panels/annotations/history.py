"""List who changed what and when, newest first."""

from textwrap import shorten

from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QLineEdit, QSizePolicy

from ....core.review.storage import login_name
from ....core.signals import Interval
from ....core.utils import format_timecode
from ...session import Session
from ...widgets import NAME_KEY, Commands, make_label, read_preference, write_preference
from .base import MARGINS, AnnotationPanel, Key, KeyOverrides, TextTableModel

WIDEST = {"When": "00-00 00:00", "Who": "Name.", "What": "What"}
MAX_NAME_LENGTH = 80
MAX_DETAIL_LENGTH = 120


class HistoryPanel(AnnotationPanel):
    """The table of edits, and the field for the name that new edits are logged under."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown = 0
        self.name = QLineEdit(placeholderText=login_name(), maxLength=MAX_NAME_LENGTH)
        self.name.setAccessibleName("Your name")
        self.name.setText(read_preference(NAME_KEY, ""))
        self._apply_name()
        self.detail = make_label(role="dim", wrap=True)
        self.detail.setContentsMargins(*MARGINS)
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        widest = WIDEST | {"At": format_timecode(session.times.duration, 1, short=True)}
        self._rows = TextTableModel(self, "History", widest, self._cells, self._go_to)
        self.table = self._rows.view
        header = self.table.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(list(WIDEST).index("What"), QHeaderView.ResizeMode.Stretch)

        top = QHBoxLayout()
        top.setContentsMargins(*MARGINS)
        top.setSpacing(6)
        top.addWidget(make_label("Your name", "heading"))
        top.addWidget(self.name)
        self._column.addLayout(top)
        self._column.addWidget(self.table, stretch=1)
        self._column.addWidget(self.detail)

        KeyOverrides(self.name, {Key.Key_Return: self.name.clearFocus})
        KeyOverrides(self.table, self._rows.keys())
        self.name.textEdited.connect(self._apply_name)
        self.name.editingFinished.connect(
            lambda: write_preference(NAME_KEY, self.name.text().strip())
        )

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("history", self.browse)
        commands.bind("reviewer_name", self.ask_name)

    def browse(self) -> None:
        self.reveal()
        self.table.setFocus()

    def ask_name(self) -> None:
        self.reveal()
        self.name.setFocus()
        self.name.selectAll()

    def refresh(self) -> None:
        count = len(self._review.history_steps)
        if count != self._shown or not count:
            self._shown = count
            self._rows.show_rows(count)
            empty = "Nothing has been changed yet. Every edit will be listed here."
            self.detail.setText("Choose a change to go to it." if count else empty)

    def _apply_name(self) -> None:
        self._review.reviewer = self.name.text().strip() or login_name()

    def _cells(self, row: int) -> tuple[str, str, str, str]:
        step = self._review.history_steps[self._shown - 1 - row]
        return (
            step.time[5:16].replace("T", " "),
            step.who,
            step.text,
            self._format_start(step.interval),
        )

    def _format_start(self, interval: Interval | None) -> str:
        return (
            format_timecode(float(self._review.state.times.starts[interval[0]]), 1, short=True)
            if interval
            else ""
        )

    def _go_to(self, row: int) -> None:
        time, who, text, interval = self._review.history_steps[self._shown - 1 - row]
        place = ""
        if interval:
            self._session.player.seek(interval[0])
            place = f"At {self._format_start(interval)}: "
        what = shorten(text, MAX_DETAIL_LENGTH, placeholder="…")
        self.detail.setText(f"{place}{what}\n{who}, {time[:10]} at {time[11:19]}")
