"""The queue's rows as Qt wants them."""

import html
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from ....core.eyes.states import EyeState
from ....core.review.queue.items import (
    LOW_CONFIDENCE,
    REJECTED,
    STATUSES,
    UNREVIEWED,
    ItemKind,
    QueueItems,
)
from ....core.review.queue.queue import QueueSort, ReviewQueue
from ....core.review.state import ReviewState
from ...widgets.tables import Index, Role, TableModel, get_alignment
from ...widgets.text import format_confidence, format_duration_ms, short_time
from ...widgets.theme import CORRECTED, DIM, RAISED, STATE_COLOURS, TEXT

Cell = dict[int, Any]
MICROSLEEP_COLOUR, WARNING_COLOUR = STATE_COLOURS[EyeState.CLOSED], STATE_COLOURS[EyeState.PARTIAL]


@dataclass(frozen=True)
class QueueColumn:
    title: str
    sort: QueueSort
    text: Callable[[QueueItems, int], str]
    widest: str
    numeric: bool = False


def _kind(items: QueueItems, item: int) -> str:
    """With why it was rejected, or else that it lies in a yawn."""
    events, name = items.events, items.kind_of(item).label
    remark = item < len(events) and (events.reason[item] or (events.in_yawn[item] and "yawn"))
    return f"{name} ({remark})" if remark else name


def _status(items: QueueItems, item: int) -> str:
    if items.status[item] == REJECTED and item >= len(items.events):
        return "dismissed"
    return STATUSES[items.status[item]].value


def describe_item(items: QueueItems, item: int) -> str:
    sequel = ", after a closure or nod" if items.follows_warning[item] else ""
    return (
        f"{_kind(items, item).capitalize()}, {format_duration_ms(items.duration_ms[item])}{sequel}"
    )


# fmt: off
COLUMNS = (
    QueueColumn("Start", QueueSort.START, lambda items, at: short_time(items.start_s.item(at), 1),
           "00:00:00", numeric=True),
    QueueColumn("Kind", QueueSort.KIND, _kind, "microsleep (looking down)"),
    QueueColumn("Length", QueueSort.LENGTH, lambda items, at: format_duration_ms(items.duration_ms[at]), "000 ms",
           numeric=True),
    QueueColumn("Sure", QueueSort.CONFIDENCE, lambda items, at: format_confidence(items.confidence[at]), "Sure",
           numeric=True),
    QueueColumn("Status", QueueSort.STATUS, _status, "unreviewed"),
)
# fmt: on


class QueueTableModel(TableModel):
    def __init__(self, review: ReviewState, queue: ReviewQueue, parent: QWidget) -> None:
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

    def highlight(self, row: int | None) -> None:
        """Light the row that a verdict would fall on."""
        changed, self._marked = {self._marked} ^ {row}, row
        for each in changed:
            if each is not None:
                self._cells.pop(each, None)
                self.dataChanged.emit(self.index(each, 0), self.index(each, len(COLUMNS) - 1))

    def title(self, column: int) -> str:
        by_clock = COLUMNS[column].sort is QueueSort.START and self._review.clock_start
        return "Clock" if by_clock else super().title(column)

    def data(self, index: Index, role: int = 0) -> Any:
        # Qt asks for seven roles of every cell that it paints, so a row is worked out once.
        row = index.row()
        if row not in self._cells:
            self._cells[row] = [self._cell(row, column) for column in COLUMNS]
        return self._cells[row][index.column()].get(role)

    def _cell(self, row: int, column: QueueColumn) -> Cell:
        items, item = self._queue.items, self._queue.rows.item(row)
        text, tip = column.text(items, item), None
        if column.sort is QueueSort.KIND:
            # Qt reads a tooltip as markup, and a reason may be anyone's text.
            tip = f"<nobr>{html.escape(describe_item(items, item))}</nobr>"
        elif column.sort is QueueSort.START and (
            clock := self._review.clock_time(items.start_s[item])
        ):
            text, tip = f"{clock:%H:%M:%S}", f"{text} into the recording"
        return {
            Role.DisplayRole.value: text,
            Role.ToolTipRole.value: tip,
            Role.TextAlignmentRole.value: get_alignment(column.numeric),
            Role.ForegroundRole.value: _colour(items, item, column.sort),
            Role.BackgroundRole.value: RAISED if row == self._marked else None,
        }


def _colour(items: QueueItems, item: int, column: QueueSort) -> QColor:
    if items.status[item] == REJECTED:
        return DIM
    if column is QueueSort.CONFIDENCE:
        return WARNING_COLOUR if items.confidence[item] < LOW_CONFIDENCE else DIM
    if column is QueueSort.STATUS:
        return DIM if items.status[item] == UNREVIEWED else CORRECTED
    if items.kind_of(item) is ItemKind.MICROSLEEP:
        return MICROSLEEP_COLOUR
    return WARNING_COLOUR if items.follows_warning[item] else TEXT
