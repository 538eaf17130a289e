"""List the events that the last re-run gained, lost or moved."""

from typing import Any

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from ...core.review import ChangeType, EventChange, summarise_changes
from ...core.utils import format_timecode
from ..session import Session
from ..widgets import (
    ACCENT,
    DIM,
    FAILURE,
    Commands,
    Index,
    Role,
    TableModel,
    format_duration_ms,
    make_label,
    make_table_view,
    preserve_scroll,
)

WIDEST = {"Start": "0:00:00.0", "Change": "Change", "Event": "microsleep"}
COLOURS = {ChangeType.GAINED: ACCENT, ChangeType.LOST: FAILURE, ChangeType.MOVED: DIM}


def describe_change(change: EventChange) -> str:
    """Describe a change, as in "blink, 200 ms → 300 ms"."""
    event, previous = change.event, change.previous
    kind, duration = event.kind.label, format_duration_ms(event.duration_ms)
    if previous is None:
        return f"{kind}, {duration}"
    if previous.kind is not event.kind:
        return f"{previous.kind.label} → {kind}"
    if (previous_duration := format_duration_ms(previous.duration_ms)) != duration:
        return f"{kind}, {previous_duration} → {duration}"
    shift_ms = 1000 * (event.start_s - previous.start_s)
    return f"{kind}, {format_duration_ms(abs(shift_ms))} {'later' if shift_ms > 0 else 'earlier'}"


class ChangeTable(TableModel):
    """The table model of the changes."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(WIDEST, parent)
        self.changes: list[EventChange] = []

    def replace(self, changes: list[EventChange]) -> None:
        self.changes = changes
        self.reset_rows(len(changes))

    def data(self, index: Index, role: int = 0) -> Any:
        change, column = self.changes[index.row()], index.column()
        if role == Role.DisplayRole:
            cells = (
                format_timecode(change.event.start_s, 1, short=True),
                change.type.value,
                describe_change(change),
            )
            return cells[column]
        return COLOURS[change.type] if role == Role.ForegroundRole and column == 1 else None


class ChangesPanel(QWidget):
    """The list of changes, with the button that goes back to before the re-run."""

    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self._session = session
        self._model = ChangeTable(self)
        self._stale = True
        self.summary = make_label(role="dim", wrap=True)
        self.table = make_table_view("Changes", self._model, WIDEST.values())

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
        session.changed.connect(self._invalidate)

    def step(self, direction: int) -> None:
        """Go to the next change (1) or the previous one (-1)."""
        self._refresh()
        frame, row = self._session.player.target, self.table.currentIndex().row()
        starts = [change.event.start_frame for change in self._model.changes]
        # Counting on from the selected row reaches each of the changes that share a frame.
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
            self._session.message.emit(f"No {'later' if direction > 0 else 'earlier'} change")

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _go_to(self, index: QModelIndex) -> None:
        change = self._model.changes[index.row()]
        self._session.player.seek(change.event.start_frame)
        self._session.message.emit(f"{change.type.capitalize()}: {describe_change(change)}")

    def _invalidate(self) -> None:
        # Comparing costs as much as an edit does, so it waits until the list is visible.
        self._stale = True
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        if self._stale:
            self._stale = False
            changes = self._session.review.rerun_changes()
            with preserve_scroll(self.table):
                self._model.replace(changes or [])
            waiting = "No finished re-run to compare"
            self.summary.setText(
                waiting if changes is None else summarise_changes(changes).capitalize()
            )
