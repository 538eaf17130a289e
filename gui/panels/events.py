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
    QPersistentModelIndex,
    QSize,
    Qt,
)
from PySide6.QtWidgets import QHeaderView, QTableView, QVBoxLayout, QWidget

from ...core.events.events import Event, Events, Kind, Status
from ...core.eyes.states import EyeState
from ..session import Session
from ..text import counted, label, length, short_time
from ..theme import CORRECTED, DIM, FAINT, RAISED, STATE_COLOURS, TEXT

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
CELL_PADDING = 16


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


START = Column("Start", lambda event: short_time(event.start_s, 1), "0:00:00.0", numeric=True)
KIND = Column("Kind", lambda event: event.kind.label, "half microsleep")
LENGTH = Column("Length", lambda event: length(event.duration_ms), "000 ms", numeric=True)
STATUS = Column("Status", lambda event: event.status.value, "unreviewed")
COLUMNS = (START, KIND, LENGTH, STATUS)


class EventTable(QAbstractTableModel):
    def __init__(self, events: Events, parent: QWidget) -> None:
        super().__init__(parent)
        self.events = events
        self.at_playhead: Event | None = None

    def replace(self, events: Events) -> None:
        self.beginResetModel()
        self.events = events
        self.endResetModel()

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
            return {Role.DisplayRole: column.title, Role.TextAlignmentRole: column.alignment}.get(
                Role(role)
            )
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        column = COLUMNS[index.column()]
        match role:
            case Role.DisplayRole:
                return column.text(self.events[index.row()])
            case Role.TextAlignmentRole:
                return column.alignment
            case Role.ForegroundRole:
                return _colour(self.events[index.row()], column)
            case Role.BackgroundRole if self.at_playhead:
                return RAISED if _same(self.events[index.row()], self.at_playhead) else None
        return None


class EventsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._model = EventTable(session.review.events, self)
        self.summary = label(role="dim", wrap=True)
        self.summary.setContentsMargins(10, 8, 10, 4)

        self.table = table = QTableView(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Events")
        table.setModel(self._model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.verticalHeader().hide()
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        table.horizontalHeader().setStretchLastSection(True)
        table.horizontalHeader().setSectionsClickable(False)
        widths = [self.fontMetrics().horizontalAdvance(c.widest) + CELL_PADDING for c in COLUMNS]
        for section, width in enumerate(widths):
            table.setColumnWidth(section, width)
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
        model.at_playhead = review.events.at(self._session.player.frame)

        standing = review.events.kind[review.events.status != Status.REJECTED]
        microsleeps = counted(int((standing == Kind.MICROSLEEP).sum()), "microsleep")
        usable = f"{review.usable_share:.0%} usable"
        self.summary.setText(f"{counted(len(standing), 'event')} · {microsleeps} · {usable}")

    def _follow(self) -> None:
        event, last = self._model.events.at(self._session.player.frame), self._model.at_playhead
        if event is last or (event and last and _same(event, last)):
            return
        self._model.at_playhead = event
        self.table.viewport().update()
        if event and (row := self._model.row_of(event)) is not None:
            self.table.scrollTo(self._model.index(row, 0))


def _same(one: Event, other: Event) -> bool:
    """Events have no ids, and an edit may change a blink's kind."""
    alike = one.kind is other.kind or (one.kind.of_eyelids and other.kind.of_eyelids)
    return alike and one.start_frame == other.start_frame


def _colour(event: Event, column: Column) -> Any:
    if event.status is Status.REJECTED:
        return FAINT
    if column is STATUS:
        return DIM if event.status is Status.UNREVIEWED else CORRECTED
    return STATE_COLOURS[EyeState.CLOSED] if event.kind is Kind.MICROSLEEP else TEXT
