"""Who changed what and when, newest first, and the name that changes are logged under."""

from textwrap import shorten

from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QLineEdit, QSizePolicy

from ...core.eyes.states import Span
from ...core.review.storage.log import login_name
from ..preferences import NAME_KEY, recall, remember
from ..session import Session
from ..text import label, short_time
from .own_keys import Key, OwnKeys
from .panel import MARGINS, Panel
from .rows import Rows

WIDEST = {"When": "00-00 00:00", "Who": "Name.", "What": "What"}
LONGEST_NAME = 80
LONGEST_DETAIL = 120


class HistoryPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown = 0
        self.name = QLineEdit(placeholderText=login_name(), maxLength=LONGEST_NAME)
        self.name.setAccessibleName("Your name")
        self.name.setText(recall(NAME_KEY, ""))
        self._sign()
        self.detail = label(role="dim", wrap=True)
        self.detail.setContentsMargins(*MARGINS)
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        widest = WIDEST | {"At": short_time(session.times.duration, 1)}
        self._rows = Rows(self, "History", widest, self._cells, self._go_to)
        self.table = self._rows.view
        header = self.table.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(list(WIDEST).index("What"), QHeaderView.ResizeMode.Stretch)

        top = QHBoxLayout()
        top.setContentsMargins(*MARGINS)
        top.setSpacing(6)
        top.addWidget(label("Your name", "heading"))
        top.addWidget(self.name)
        self._column.addLayout(top)
        self._column.addWidget(self.table, stretch=1)
        self._column.addWidget(self.detail)

        OwnKeys(self.name, {Key.Key_Return: self.name.clearFocus})
        OwnKeys(self.table, self._rows.keys())
        self.name.textEdited.connect(self._sign)
        self.name.editingFinished.connect(lambda: remember(NAME_KEY, self.name.text().strip()))

    def browse(self) -> None:
        self.reveal()
        self.table.setFocus()

    def ask_name(self) -> None:
        self.reveal()
        self.name.setFocus()
        self.name.selectAll()

    def refresh(self) -> None:
        count = len(self._review.steps)
        if count != self._shown or not count:
            self._shown = count
            self._rows.show_rows(count)
            empty = "Nothing has been changed yet. Every edit will be listed here."
            self.detail.setText("Choose a change to go to it." if count else empty)

    def _sign(self) -> None:
        self._review.reviewer = self.name.text().strip() or login_name()

    def _cells(self, row: int) -> tuple[str, str, str, str]:
        step = self._review.steps[self._shown - 1 - row]
        return step.time[5:16].replace("T", " "), step.who, step.text, self._place(step.span)

    def _place(self, span: Span | None) -> str:
        return short_time(float(self._review.times.starts[span[0]]), 1) if span else ""

    def _go_to(self, row: int) -> None:
        time, who, text, span = self._review.steps[self._shown - 1 - row]
        place = ""
        if span:
            self._session.player.seek(span[0])
            place = f"At {self._place(span)}: "
        what = shorten(text, LONGEST_DETAIL, placeholder="…")
        self.detail.setText(f"{place}{what}\n{who}, {time[:10]} at {time[11:19]}")
