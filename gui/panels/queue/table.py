"""The Qt table model of a drive's queue: its columns, and the text and colour of each cell."""

import html
from typing import Any, NamedTuple

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from ....core.eyes import EventKind, EyeState
from ....core.review.queue import (
    CONFIRMED,
    EDITED,
    LOW_CONFIDENCE,
    REJECTED,
    STATUSES,
    GapKind,
    ItemKind,
    ItemTable,
    QueueSort,
    ReviewQueue,
)
from ....core.utils import format_timecode
from ...session import Session
from ...widgets import (
    CORRECTED,
    DIM,
    NO_VALUE,
    STATE_COLOURS,
    TEXT,
    Index,
    Role,
    TableModel,
    format_confidence,
    format_duration_ms,
    get_alignment,
)

_ROLES = {
    role.value: place
    for place, role in enumerate(
        (
            Role.DisplayRole,
            Role.ToolTipRole,
            Role.AccessibleDescriptionRole,
            Role.TextAlignmentRole,
            Role.ForegroundRole,
        )
    )
}
Cell = tuple[Any, ...]
"""A cell's data, in the order of `_ROLES`."""
WARNING_COLOUR = STATE_COLOURS[EyeState.PARTIAL]
STATUS_MARKS = {CONFIRMED: "\N{CHECK MARK}", REJECTED: "\N{BALLOT X}", EDITED: "\N{PENCIL}"}
OTHER_STATUS_NAMES: dict[tuple[ItemKind, int], str] = {
    (GapKind.SUSPECTED_MISS, REJECTED): "dismissed",
    (GapKind.WARNING, CONFIRMED): "justified",
    (GapKind.WARNING, REJECTED): "false warning",
}


class QueueColumn(NamedTuple):
    title: str
    sort: QueueSort
    widest: str
    """Sample text that sets the column's width."""
    numeric: bool = False


COLUMNS = (
    QueueColumn("Start", QueueSort.START, "00:00:00", numeric=True),
    QueueColumn("Kind", QueueSort.KIND, "possible microsleep"),
    QueueColumn("Length", QueueSort.LENGTH, "000 ms", numeric=True),
    QueueColumn("Conf.", QueueSort.CONFIDENCE, "Conf.", numeric=True),
    QueueColumn(STATUS_MARKS[CONFIRMED], QueueSort.STATUS, STATUS_MARKS[CONFIRMED]),
)
KIND_COLUMN = 1


def get_item_colour(items: ItemTable, item: int) -> QColor:
    """Return an item's text colour. Prominent kinds of event have their own."""
    kind = items.kind_of(item)
    if items.status[item] == REJECTED:
        return DIM
    if isinstance(kind, EventKind) and kind.spec.prominent and kind.spec.colour:
        return QColor(kind.spec.colour)
    return WARNING_COLOUR if items.suspicious[item] else TEXT


def get_confidence_colour(confidence: float) -> QColor:
    """Return the text colour for a probability, which warns if it is low."""
    return WARNING_COLOUR if confidence < LOW_CONFIDENCE else DIM


def format_length(duration_ms: float) -> str:
    """Format an item's length in few characters, from milliseconds up to hours."""
    if duration_ms >= 60_000:
        return format_timecode(duration_ms / 1000, 0, short=True)
    if duration_ms >= 10_000:
        return f"{duration_ms / 1000:.1f} s"
    return format_duration_ms(duration_ms) if duration_ms else NO_VALUE


def describe_item(items: ItemTable, item: int) -> str:
    """Return an item's kind and length, as in "Blink (glare), 250 ms"."""
    label = items.label(item)
    parts = [label[:1].upper() + label[1:]]
    if items.duration_ms[item]:
        parts.append(format_length(items.duration_ms[item]))
    if items.suspicious[item]:
        parts.append("beside a closure or nod")
    if items.kind_of(item) is GapKind.WARNING:
        parts.append("with no microsleep")
    return ", ".join(parts)


def describe_status(items: ItemTable, item: int) -> str:
    status = items.status.item(item)
    if status == EDITED and items.waiting[item]:
        return "edited, awaiting a verdict"
    return OTHER_STATUS_NAMES.get((items.kind_of(item), status), STATUSES[status].value)


class QueueTableModel(TableModel):
    """Presents a `ReviewQueue`. Call `reload` after the queue changes."""

    def __init__(self, session: Session, queue: ReviewQueue, parent: QWidget) -> None:
        numeric = [section for section, column in enumerate(COLUMNS) if column.numeric]
        super().__init__((column.title for column in COLUMNS), parent, numeric)
        self._session = session
        self._queue = queue
        self._cells: dict[int, list[Cell]] = {}

    def reload(self, visible: range) -> None:
        """Follow the queue. Of the `visible` rows, only those that changed are painted again."""
        before, self._cells = self._cells, {}
        if self.rowCount() != len(self._queue):
            self.reset_rows(len(self._queue))
            return
        for row in visible:
            self._cells[row] = self._make_cells(row)
            if self._cells[row] != before.get(row):
                self.dataChanged.emit(self.index(row, 0), self.index(row, len(COLUMNS) - 1))

    def title(self, column: int) -> str:
        if COLUMNS[column].sort is QueueSort.START and self._session.shows_clock:
            return "Clock" if self._session.review.state.clock_confirmed else "Clock?"
        return super().title(column)

    def data(self, index: Index, role: int = 0) -> Any:
        # Qt asks for seven roles of every cell that it paints, so each row is cached.
        if role not in _ROLES:
            return None
        row = index.row()
        if row not in self._cells:
            self._cells[row] = self._make_cells(row)
        return self._cells[row][index.column()][_ROLES[role]]

    def _make_cells(self, row: int) -> list[Cell]:
        items, item, session = self._queue.items, self._queue.rows.item(row), self._session
        colour, confidence = get_item_colour(items, item), items.confidence.item(item)
        start = session.format_time(items.start_s.item(item))
        unconfirmed = session.shows_clock and not session.review.state.clock_confirmed
        cells = (
            (start, colour, start + (" (the clock time is unconfirmed)" if unconfirmed else "")),
            (items.label(item), colour, describe_item(items, item)),
            (format_length(items.duration_ms[item]), colour, describe_item(items, item)),
            (
                format_confidence(confidence),
                DIM if items.status[item] == REJECTED else get_confidence_colour(confidence),
                "The model's confidence",
            ),
            (
                STATUS_MARKS.get(items.status.item(item), ""),
                DIM if items.waiting[item] else CORRECTED,
                describe_status(items, item),
            ),
        )
        return [
            (
                text,
                # Qt reads a tooltip as markup, and a reason is free text.
                f"<nobr>{html.escape(description)}</nobr>",
                description,
                get_alignment(column.numeric),
                text_colour,
            )
            for column, (text, text_colour, description) in zip(COLUMNS, cells, strict=True)
        ]
