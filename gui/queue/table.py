"""The queue's rows as Qt wants them."""

import html
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from ...core.eyes.states import EyeState
from ...core.queue.items import DOUBTFUL, REJECTED, STATUSES, UNREVIEWED, Items, Topic
from ...core.queue.queue import Queue
from ...core.queue.view import Sort
from ...core.review.snapshot import Snapshot
from ..panels.table import Index, Role, TableModel, alignment
from ..text import length, short_time, sureness
from ..theme import CORRECTED, DIM, RAISED, STATE_COLOURS, TEXT

Cell = dict[int, Any]
SLEEP, DOUBT = STATE_COLOURS[EyeState.CLOSED], STATE_COLOURS[EyeState.PARTIAL]


@dataclass(frozen=True)
class Column:
    title: str
    sort: Sort
    text: Callable[[Items, int], str]
    widest: str
    numeric: bool = False


def _kind(items: Items, item: int) -> str:
    """With why it was rejected, or else that it lies in a yawn."""
    events, name = items.events, items.topic_of(item).label
    remark = item < len(events) and (events.reason[item] or (events.in_yawn[item] and "yawn"))
    return f"{name} ({remark})" if remark else name


def _status(items: Items, item: int) -> str:
    if items.status[item] == REJECTED and item >= len(items.events):
        return "dismissed"
    return STATUSES[items.status[item]].value


def described(items: Items, item: int) -> str:
    sequel = ", after a closure or nod" if items.sequel[item] else ""
    return f"{_kind(items, item).capitalize()}, {length(items.duration_ms[item])}{sequel}"


# fmt: off
COLUMNS = (
    Column("Start", Sort.START, lambda items, at: short_time(items.start_s.item(at), 1),
           "00:00:00", numeric=True),
    Column("Kind", Sort.KIND, _kind, "microsleep (looking down)"),
    Column("Length", Sort.LENGTH, lambda items, at: length(items.duration_ms[at]), "000 ms",
           numeric=True),
    Column("Sure", Sort.CONFIDENCE, lambda items, at: sureness(items.confidence[at]), "Sure",
           numeric=True),
    Column("Status", Sort.STATUS, _status, "unreviewed"),
)
# fmt: on


class QueueTable(TableModel):
    def __init__(self, review: Snapshot, queue: Queue, parent: QWidget) -> None:
        numeric = [section for section, column in enumerate(COLUMNS) if column.numeric]
        super().__init__((column.title for column in COLUMNS), parent, numeric)
        self._review = review
        self._queue = queue
        self._marked: int | None = None
        self._cells: dict[int, list[Cell]] = {}

    def reload(self) -> None:
        self._cells.clear()
        if self.rowCount() != len(self._queue):
            self._marked = None
            self.reset_rows(len(self._queue))

    def mark(self, row: int | None) -> None:
        """Light the row that a verdict would fall on."""
        changed, self._marked = {self._marked} ^ {row}, row
        for each in changed:
            if each is not None:
                self._cells.pop(each, None)
                self.dataChanged.emit(self.index(each, 0), self.index(each, len(COLUMNS) - 1))

    def title(self, column: int) -> str:
        by_clock = COLUMNS[column].sort is Sort.START and self._review.clock_start
        return "Clock" if by_clock else super().title(column)

    def data(self, index: Index, role: int = 0) -> Any:
        # Qt asks for seven roles of every cell that it paints, so a row is worked out once.
        row = index.row()
        if row not in self._cells:
            self._cells[row] = [self._cell(row, column) for column in COLUMNS]
        return self._cells[row][index.column()].get(role)

    def _cell(self, row: int, column: Column) -> Cell:
        items, item = self._queue.items, self._queue.rows.item(row)
        text, tip = column.text(items, item), None
        if column.sort is Sort.KIND:
            # Qt reads a tooltip as markup, and a reason may be anyone's text.
            tip = f"<nobr>{html.escape(described(items, item))}</nobr>"
        elif column.sort is Sort.START and (clock := self._review.clock_time(items.start_s[item])):
            text, tip = f"{clock:%H:%M:%S}", f"{text} into the recording"
        return {
            Role.DisplayRole.value: text,
            Role.ToolTipRole.value: tip,
            Role.TextAlignmentRole.value: alignment(column.numeric),
            Role.ForegroundRole.value: _colour(items, item, column.sort),
            Role.BackgroundRole.value: RAISED if row == self._marked else None,
        }


def _colour(items: Items, item: int, column: Sort) -> QColor:
    if items.status[item] == REJECTED:
        return DIM
    if column is Sort.CONFIDENCE:
        return DOUBT if items.confidence[item] < DOUBTFUL else DIM
    if column is Sort.STATUS:
        return DIM if items.status[item] == UNREVIEWED else CORRECTED
    if items.topic_of(item) is Topic.MICROSLEEP:
        return SLEEP
    return DOUBT if items.sequel[item] else TEXT
