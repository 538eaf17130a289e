"""Show what the last re-run changed: the drive's figures, then the events by importance."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from ...core.events import SLEEP_KINDS
from ...core.review import EventChange, RerunSummary, ReviewState, summarise_rerun
from ..session import Session
from ..widgets import (
    DIM,
    Commands,
    Index,
    Role,
    TableModel,
    Tasks,
    follow_when_shown,
    get_alignment,
    get_kind_colour,
    make_label,
    make_table_view,
    preserve_scroll,
)

WIDEST = {"Start": "00:00:00", "Change, by importance": ""}


class ChangeTable(TableModel):
    """The table model of the changes."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(WIDEST, parent, numeric=[0])
        self._session = session
        self.changes: Sequence[EventChange] = []

    def replace(self, changes: Sequence[EventChange]) -> None:
        self.changes = changes
        self.reset_rows(len(changes))

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Role.TextAlignmentRole:
            return get_alignment(index.column() == 0)
        if role not in (Role.DisplayRole, Role.ToolTipRole, Role.ForegroundRole):
            return None
        change = self.changes[index.row()]
        if role != Role.ForegroundRole:
            return (
                str(change) if index.column() else self._session.format_time(change.event.start_s)
            )
        kinds = {change.event.kind, (change.previous or change.event).kind}
        return next((get_kind_colour(kind) for kind in SLEEP_KINDS if kind in kinds), DIM)


class ChangesPanel(QWidget):
    """The figures before and after, the list of changes, and the button that goes back."""

    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._tasks = Tasks(self)
        self._compared: ReviewState | None = None
        self._model = ChangeTable(session, self)
        self.figures = QGridLayout()
        self.figures.setVerticalSpacing(1)
        self.figures.setHorizontalSpacing(16)
        self.figures.setColumnStretch(0, 1)
        self.summary = make_label("Comparing…", role="dim", wrap=True)
        self.table = make_table_view("Changes", self._model, WIDEST.values())

        back = QToolButton()
        back.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        back.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        back.setDefaultAction(commands["go_back"])
        counts = QHBoxLayout()
        counts.addWidget(self.summary, stretch=1)
        counts.addWidget(back)
        heading = QVBoxLayout()
        heading.setContentsMargins(10, 6, 8, 2)
        heading.setSpacing(4)
        heading.addLayout(self.figures)
        heading.addLayout(counts)
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(heading)
        layout.addWidget(self.table)

        self.table.pressed.connect(self._go_to)
        follow_when_shown(self, self._compare, session.settled)
        session.time_display_changed.connect(self.table.viewport().update)

    def step(self, direction: int) -> None:
        """Go to the next change in the list (1) or the previous one (-1)."""
        row = self.table.currentIndex().row() + direction
        if 0 <= row < len(self._model.changes):
            self.table.selectRow(row)
            self._go_to(self._model.index(row, 0))
        else:
            self._session.message.emit(f"No {'next' if direction > 0 else 'previous'} change")

    def showEvent(self, event: QShowEvent) -> None:
        self._compare()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._tasks.running:
            self._compared = None
            self._tasks.abandon_all()

    def _go_to(self, index: QModelIndex) -> None:
        change = self._model.changes[index.row()]
        self._session.player.seek(change.event.start_frame)
        self._session.jumped.emit()
        self._session.message.emit(_capitalise(str(change)))

    def _compare(self) -> None:
        """Compare in the background, since that costs several times as much as an edit."""
        review = self._session.review
        if self._tasks.running or review.state is self._compared:
            return
        self._compared = review.state
        if before := review.state_before_rerun:
            task = self._tasks.call("Comparing", partial(summarise_rerun, before, review.state))
            task.succeeded.connect(self._show)
        else:
            self._show(None)

    def _show(self, summary: RerunSummary | None) -> None:
        row = self.table.currentIndex().row()
        with preserve_scroll(self.table):
            self._model.replace(summary.changes if summary else [])
            self.table.selectRow(min(row, len(self._model.changes) - 1))
        waiting = "No finished re-run to compare"
        self.summary.setText(_capitalise(str(summary.changes)) if summary else waiting)
        while (cell := self.figures.takeAt(0)) and (label := cell.widget()):
            label.deleteLater()
        rows = [("", "Before", "After"), *summary.figures] if summary else []
        for row, (name, before, after) in enumerate(rows):
            role = "" if row and before != after else "dim"
            self.figures.addWidget(make_label(_capitalise(name), role), row, 0)
            for column, text in enumerate((before, after), 1):
                self.figures.addWidget(
                    make_label(text, role), row, column, Qt.AlignmentFlag.AlignRight
                )
        self._compare()  # The review may have changed meanwhile.


def _capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]
