"""What the last re-run did to the events, and the way back."""

from typing import Any

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from ...core.review.changes import Change, How, tally
from ..bars import Commands
from ..panels.table import Index, Role, TableModel, keeping_scroll, list_view
from ..session import Session
from ..text import label, length, short_time
from ..theme import ACCENT, DIM, FAILURE

WIDEST = {"Start": "0:00:00.0", "Change": "Change", "Event": "microsleep"}
COLOURS = {How.GAINED: ACCENT, How.LOST: FAILURE, How.MOVED: DIM}


def described(change: Change) -> str:
    now, was = change.event, change.former
    if was is None:
        return f"{now.kind.label}, {length(now.duration_ms)}"
    if was.kind is not now.kind:
        return f"{was.kind.label} → {now.kind.label}"
    if length(was.duration_ms) == length(now.duration_ms):
        way = "later" if now.start_s > was.start_s else "earlier"
        return f"{now.kind.label}, {length(1000 * abs(now.start_s - was.start_s))} {way}"
    return f"{now.kind.label}, {length(was.duration_ms)} → {length(now.duration_ms)}"


class ChangeTable(TableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(WIDEST, parent)
        self.changes: list[Change] = []

    def replace(self, changes: list[Change]) -> None:
        self.changes = changes
        self.reset_rows(len(changes))

    def data(self, index: Index, role: int = 0) -> Any:
        change, column = self.changes[index.row()], index.column()
        if role == Role.DisplayRole:
            cells = short_time(change.event.start_s, 1), change.how.value, described(change)
            return cells[column]
        return COLOURS[change.how] if role == Role.ForegroundRole and column == 1 else None


class ChangesPanel(QWidget):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._model = ChangeTable(self)
        self._stale = True
        self.summary = label(role="dim", wrap=True)
        self.table = list_view("Changes", self._model, WIDEST.values())

        heading = QHBoxLayout()
        heading.setContentsMargins(10, 4, 4, 0)
        heading.addWidget(self.summary, stretch=1)
        back = QToolButton()
        back.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        back.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        back.setDefaultAction(commands["go_back"])
        heading.addWidget(back)
        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(heading)
        layout.addWidget(self.table)

        self.table.pressed.connect(self._go_to)
        session.changed.connect(self._outdate)

    def step(self, direction: int) -> None:
        self._refresh()
        frame, row = self._session.player.target, self.table.currentIndex().row()
        starts = [change.event.start_frame for change in self._model.changes]
        # Counting on from the chosen row reaches each of the changes that share a frame.
        if row >= 0 and starts[row] == frame:
            row += direction
        elif direction > 0:
            row = sum(start <= frame for start in starts)
        else:
            row = sum(start < frame for start in starts) - 1
        if 0 <= row < len(starts):
            self.table.selectRow(row)
            self._go_to(self._model.index(row, 0))
        else:
            self._session.told.emit(f"No {'later' if direction > 0 else 'earlier'} change")

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _go_to(self, index: QModelIndex) -> None:
        change = self._model.changes[index.row()]
        self._session.player.seek(change.event.start_frame)
        self._session.told.emit(f"{change.how.capitalize()}: {described(change)}")

    def _outdate(self) -> None:
        # Comparing costs as much as an edit does, so it waits until the list is looked at.
        self._stale = True
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        if self._stale:
            self._stale = False
            changes = self._session.review.changes()
            with keeping_scroll(self.table):
                self._model.replace(changes or [])
            waiting = "No finished re-run to compare"
            self.summary.setText(waiting if changes is None else tally(changes).capitalize())
