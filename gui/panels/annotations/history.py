"""Who changed what and when, newest first, and the name that changes are logged under."""

from textwrap import shorten

from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QLineEdit, QSizePolicy

from ....core.eyes.states import Interval
from ....core.review.storage.log import login_name
from ...session.session import Session
from ...widgets.preferences import NAME_KEY, read_preference, write_preference
from ...widgets.text import make_label, short_time
from .base import MARGINS, AnnotationPanel, Key, KeyOverrides, TextTableModel

WIDEST = {"When": "00-00 00:00", "Who": "Name.", "What": "What"}
LONGEST_NAME = 80
LONGEST_DETAIL = 120


class HistoryPanel(AnnotationPanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown = 0
        self.name = QLineEdit(placeholderText=login_name(), maxLength=LONGEST_NAME)
        self.name.setAccessibleName("Your name")
        self.name.setText(read_preference(NAME_KEY, ""))
        self._apply_name()
        self.detail = make_label(role="dim", wrap=True)
        self.detail.setContentsMargins(*MARGINS)
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        widest = WIDEST | {"At": short_time(session.times.duration, 1)}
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
        return step.time[5:16].replace("T", " "), step.who, step.text, self._format_start(step.span)

    def _format_start(self, span: Interval | None) -> str:
        return short_time(float(self._review.times.starts[span[0]]), 1) if span else ""

    def _go_to(self, row: int) -> None:
        time, who, text, span = self._review.history_steps[self._shown - 1 - row]
        place = ""
        if span:
            self._session.player.seek(span[0])
            place = f"At {self._format_start(span)}: "
        what = shorten(text, LONGEST_DETAIL, placeholder="…")
        self.detail.setText(f"{place}{what}\n{who}, {time[:10]} at {time[11:19]}")
