"""The Qt table model of a drive's queue: its columns, and the text and colour of each cell."""

import html
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from ....core.eyes import EventKind, EyeState
from ....core.review import Review
from ....core.review.queue import (
    LOW_CONFIDENCE,
    REJECTED,
    STATUSES,
    UNREVIEWED,
    ItemKind,
    QueueItems,
    QueueSort,
    ReviewQueue,
)
from ....core.utils import format_timecode
from ...widgets import (
    CORRECTED,
    DIM,
    RAISED,
    STATE_COLOURS,
    TEXT,
    Index,
    Role,
    TableModel,
    format_confidence,
    format_duration_ms,
    get_alignment,
)

Cell = dict[int, Any]
"""A cell's data by Qt role."""
WARNING_COLOUR = STATE_COLOURS[EyeState.PARTIAL]


def get_kind_colour(kind: ItemKind) -> QColor:
    """Return the text colour for a kind of item. Only prominent event kinds have their own."""
    if isinstance(kind, EventKind) and kind.spec.prominent and kind.spec.colour:
        return QColor(kind.spec.colour)
    return TEXT


def get_confidence_colour(confidence: float) -> QColor:
    """Return the text colour for a probability, which warns if it is low."""
    return WARNING_COLOUR if confidence < LOW_CONFIDENCE else DIM


def describe_item(items: QueueItems, item: int) -> str:
    """Return an item's kind and duration, as in "Blink (glare), 250 ms"."""
    text = f"{_format_kind(items, item).capitalize()}, {_format_duration(items, item)}"
    return f"{text}, after a closure or nod" if items.follows_warning[item] else text


def _format_start(items: QueueItems, item: int) -> str:
    return format_timecode(items.start_s.item(item), 1, short=True)


def _format_kind(items: QueueItems, item: int) -> str:
    """Return the kind, with the reason for its rejection or else a note that it is in a yawn."""
    events, name = items.events, items.kind_of(item).label
    remark = item < len(events) and (events.reason[item] or (events.in_yawn[item] and "yawn"))
    return f"{name} ({remark})" if remark else name


def _format_duration(items: QueueItems, item: int) -> str:
    return format_duration_ms(items.duration_ms[item])


def _format_confidence(items: QueueItems, item: int) -> str:
    return format_confidence(items.confidence[item])


def _format_status(items: QueueItems, item: int) -> str:
    if items.status[item] == REJECTED and item >= len(items.events):
        return "dismissed"
    return STATUSES[items.status[item]].value


@dataclass(frozen=True)
class QueueColumn:
    """One column of the queue."""

    title: str
    sort: QueueSort
    format_cell: Callable[[QueueItems, int], str]
    widest: str
    """Sample text that sets the column's width."""
    numeric: bool = False


COLUMNS = (
    QueueColumn("Start", QueueSort.START, _format_start, "00:00:00", numeric=True),
    QueueColumn("Kind", QueueSort.KIND, _format_kind, "microsleep (looking down)"),
    QueueColumn("Length", QueueSort.LENGTH, _format_duration, "000 ms", numeric=True),
    QueueColumn("Conf.", QueueSort.CONFIDENCE, _format_confidence, "Conf.", numeric=True),
    QueueColumn("Status", QueueSort.STATUS, _format_status, "unreviewed"),
)


class QueueTableModel(TableModel):
    """Presents a `ReviewQueue`. Call `reload` after the queue changes."""

    def __init__(self, review: Review, queue: ReviewQueue, parent: QWidget) -> None:
        numeric = [section for section, column in enumerate(COLUMNS) if column.numeric]
        super().__init__((column.title for column in COLUMNS), parent, numeric)
        self._review = review
        self._queue = queue
        self._highlighted: int | None = None
        self._cells: dict[int, list[Cell]] = {}

    def reload(self) -> None:
        self._cells.clear()
        if self.rowCount() != len(self._queue):
            self._highlighted = None
            self.reset_rows(len(self._queue))

    def highlight(self, row: int | None) -> None:
        """Highlight the row that a verdict would apply to, or none."""
        changed, self._highlighted = {self._highlighted} ^ {row}, row
        for each in changed:
            if each is not None:
                self._cells.pop(each, None)
                self.dataChanged.emit(self.index(each, 0), self.index(each, len(COLUMNS) - 1))

    def title(self, column: int) -> str:
        by_clock = COLUMNS[column].sort is QueueSort.START and self._review.state.clock_start
        return "Clock" if by_clock else super().title(column)

    def data(self, index: Index, role: int = 0) -> Any:
        # Qt asks for seven roles of every cell that it paints, so each row is cached.
        row = index.row()
        if row not in self._cells:
            self._cells[row] = [self._make_cell(row, column) for column in COLUMNS]
        return self._cells[row][index.column()].get(role)

    def _make_cell(self, row: int, column: QueueColumn) -> Cell:
        items, item = self._queue.items, self._queue.rows.item(row)
        text, tooltip = column.format_cell(items, item), None
        if column.sort is QueueSort.KIND:
            # Qt reads a tooltip as markup, and a reason is free text.
            tooltip = f"<nobr>{html.escape(describe_item(items, item))}</nobr>"
        elif column.sort is QueueSort.CONFIDENCE:
            tooltip = "The model's confidence"
        elif column.sort is QueueSort.START:
            clock = self._review.state.clock_time(items.start_s[item])
            if clock:
                text, tooltip = f"{clock:%H:%M:%S}", f"{text} into the recording"
        return {
            Role.DisplayRole.value: text,
            Role.ToolTipRole.value: tooltip,
            Role.TextAlignmentRole.value: get_alignment(column.numeric),
            Role.ForegroundRole.value: _get_cell_colour(items, item, column.sort),
            Role.BackgroundRole.value: RAISED if row == self._highlighted else None,
        }


def _get_cell_colour(items: QueueItems, item: int, column: QueueSort) -> QColor:
    if items.status[item] == REJECTED:
        return DIM
    if column is QueueSort.CONFIDENCE:
        return get_confidence_colour(items.confidence[item])
    if column is QueueSort.STATUS:
        return DIM if items.status[item] == UNREVIEWED else CORRECTED
    return WARNING_COLOUR if items.follows_warning[item] else get_kind_colour(items.kind_of(item))
