"""The list of events. Clicking one goes to it; those selected can be exported as clips."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...core.events.events import Event, Events, Kind, Status
from ...core.eyes.states import EyeState
from ..session import Session
from ..text import counted, label, length, short_time, sureness
from ..theme import CORRECTED, DIM, FAINT, RAISED, STATE_COLOURS, TEXT
from .table import CELL_PADDING, ROOT, Index, Role, list_view

Cell = dict[int, Any]
DOUBTFUL = 0.75
"""A confidence below this stands out in the list."""


@dataclass(frozen=True)
class Column:
    title: str
    text: Callable[[Event], str]
    widest: str
    numeric: bool = False

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.numeric else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter


def _kind(event: Event) -> str:
    return f"{event.kind.label} (yawn)" if event.in_yawn else event.kind.label


START = Column("Start", lambda event: short_time(event.start_s, 1), "0:00:00.0", numeric=True)
KIND = Column("Kind", _kind, "microsleep (yawn)")
LENGTH = Column("Length", lambda event: length(event.duration_ms), "000 ms", numeric=True)
STATUS = Column("Status", lambda event: event.status.value, "unreviewed")
SURE = Column("Sure", lambda event: sureness(event.confidence), "Sure", numeric=True)
COLUMNS = (START, KIND, LENGTH, SURE, STATUS)


class EventTable(QAbstractTableModel):
    def __init__(self, events: Events, parent: QWidget) -> None:
        super().__init__(parent)
        self.events = events
        self.playhead_row: int | None = None
        self._rows: dict[int, list[Cell]] = {}

    def replace(self, events: Events) -> None:
        self.beginResetModel()
        self.events, self.playhead_row = events, None
        self._rows.clear()
        self.endResetModel()

    def mark_playhead(self, row: int | None) -> None:
        changed, self.playhead_row = (self.playhead_row, row), row
        for each in changed:
            if each is not None:
                self._rows.pop(each, None)
                self.dataChanged.emit(self.index(each, 0), self.index(each, len(COLUMNS) - 1))

    def row_of(self, event: Event) -> int | None:
        rows = np.flatnonzero(self.events.start_frame == event.start_frame).tolist()
        return next((row for row in rows if _same(self.events[row], event)), None)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.events)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            column = COLUMNS[section]
            if role == Role.DisplayRole:
                return column.title
            if role == Role.TextAlignmentRole:
                return column.alignment.value
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        # Qt asks for seven roles of every cell that it paints, so a row is worked out once.
        row = index.row()
        if row not in self._rows:
            event, at_playhead = self.events[row], row == self.playhead_row
            self._rows[row] = [_cell(event, column, at_playhead) for column in COLUMNS]
        return self._rows[row][index.column()].get(role)


class EventsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._model = EventTable(session.review.events, self)
        self.summary = label(role="dim", wrap=True)
        self.summary.setContentsMargins(10, 8, 10, 4)

        self.table = table = list_view("Events", self._model, (c.widest for c in COLUMNS))
        widths = (self.fontMetrics().horizontalAdvance(c.widest) + CELL_PADDING for c in COLUMNS)
        self._width = sum(widths) + table.verticalScrollBar().sizeHint().width()

        layout = QVBoxLayout(self)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.summary)
        layout.addWidget(table)

        table.pressed.connect(self._go_to)
        table.selectionModel().selectionChanged.connect(self._choose)
        session.changed.connect(self._reload)
        session.player.shown.connect(self._follow)
        self._reload()

    def sizeHint(self) -> QSize:
        return QSize(self._width, 200)

    def _go_to(self, index: QModelIndex) -> None:
        self._session.player.seek(self._model.events[index.row()].start_frame)

    def _choose(self) -> None:
        selection = self.table.selectionModel().selection()
        parts = map(selection.at, range(selection.count()))
        rows = {row for part in parts for row in range(part.top(), part.bottom() + 1)}
        self._session.chosen = [self._model.events[row] for row in sorted(rows)]

    def _reload(self) -> None:
        review, model = self._session.review, self._model
        scrolled = self.table.verticalScrollBar().value()
        model.replace(review.events)
        selection = QItemSelection()
        for row in map(model.row_of, self._session.chosen):
            if row is not None:
                selection.select(model.index(row, 0), model.index(row, len(COLUMNS) - 1))
        self.table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.Select)
        self._choose()
        self.table.verticalScrollBar().setValue(scrolled)
        model.mark_playhead(self._row_at_playhead())

        standing = review.events.status != Status.REJECTED
        events = counted(int(standing.sum()), "event")
        microsleeps = int((standing & (review.events.kind == Kind.MICROSLEEP)).sum())
        usable = f"· {review.usable_share:.0%} usable" if review.signals.complete else "so far"
        self.summary.setText(f"{events} · {counted(microsleeps, 'microsleep')} {usable}")

    def _row_at_playhead(self) -> int | None:
        event = self._model.events.at(self._session.player.frame)
        return self._model.row_of(event) if event else None

    def _follow(self) -> None:
        row = self._row_at_playhead()
        if row != self._model.playhead_row:
            self._model.mark_playhead(row)
            if row is not None:
                self.table.scrollTo(self._model.index(row, 0))


def _same(one: Event, other: Event) -> bool:
    """Events have no ids, and an edit may change a blink's kind."""
    alike = one.kind is other.kind or (one.kind.of_eyelids and other.kind.of_eyelids)
    return alike and one.start_frame == other.start_frame


def _cell(event: Event, column: Column, at_playhead: bool) -> Cell:
    return {
        Role.DisplayRole.value: column.text(event),
        Role.TextAlignmentRole.value: column.alignment.value,
        Role.ForegroundRole.value: _colour(event, column),
        Role.BackgroundRole.value: RAISED if at_playhead else None,
    }


def _colour(event: Event, column: Column) -> QColor:
    if event.status is Status.REJECTED:
        return FAINT
    if column is SURE:
        return STATE_COLOURS[EyeState.PARTIAL] if event.confidence < DOUBTFUL else DIM
    if column is STATUS:
        return DIM if event.status is Status.UNREVIEWED else CORRECTED
    return STATE_COLOURS[EyeState.CLOSED] if event.kind is Kind.MICROSLEEP else TEXT
