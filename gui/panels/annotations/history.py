"""List who changed what and when, newest first."""

from textwrap import shorten

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy

from ....core.signals import Interval
from ...session import Session
from ...widgets import Commands, make_label
from .base import MARGINS, AnnotationPanel, KeyOverrides, TextTableModel

WIDEST = {"When": "00-00 00:00", "Who": "Name.", "What": "What"}
MAX_DETAIL_LENGTH = 120
NARROW_WIDTH = 300
"""Below this, When and Who are left to the line under the table, so that What can be read."""


class HistoryPanel(AnnotationPanel):
    """The table of edits. A click on one goes to it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown = 0
        self.detail = make_label(role="dim", wrap=True)
        self.detail.setContentsMargins(*MARGINS)
        self.detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        widest = WIDEST | {"At": "00:00:00.0"}
        self._rows = TextTableModel(self, "History", widest, self._cells, self._go_to)
        self.table = self._rows.view
        header = self.table.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(list(WIDEST).index("What"), QHeaderView.ResizeMode.Stretch)

        self._column.addWidget(self.table, stretch=1)
        self._column.addWidget(self.detail)

        KeyOverrides(self.table, self._rows.keys())
        session.time_display_changed.connect(self.table.viewport().update)

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("history", self.browse)

    def browse(self) -> None:
        self.reveal()
        self.table.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for title in "When", "Who":
            self.table.setColumnHidden(list(WIDEST).index(title), self.width() < NARROW_WIDTH)

    def refresh(self) -> None:
        count = len(self._review.history_steps)
        if count != self._shown or not count:
            self._shown = count
            self._rows.show_rows(count)
            empty = "Nothing has been changed yet. Every edit will be listed here."
            self.detail.setText("Choose a change to go to it." if count else empty)

    def _cells(self, row: int) -> tuple[str, str, str, str]:
        step = self._review.history_steps[self._shown - 1 - row]
        return (
            step.time[5:16].replace("T", " "),
            step.who,
            step.text,
            self._format_start(step.interval),
        )

    def _format_start(self, interval: Interval | None) -> str:
        session = self._session
        return session.format_time(session.times.starts.item(interval[0]), 1) if interval else ""

    def _go_to(self, row: int) -> None:
        time, who, text, interval = self._review.history_steps[self._shown - 1 - row]
        place = ""
        if interval:
            self._session.player.seek(interval[0])
            place = f"At {self._format_start(interval)}: "
        what = shorten(text, MAX_DETAIL_LENGTH, placeholder="…")
        self.detail.setText(f"{place}{what}\n{who}, {time[:10]} at {time[11:19]}")
