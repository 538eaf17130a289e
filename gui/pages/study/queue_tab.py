"""The tab of a study that lists the queue of all its drives, with the filters of a drive's."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ....core.review import load_tags
from ....core.review.queue import ITEM_KINDS, ItemKind, QueueView
from ....core.study import Drive, StudyQueue, get_metric
from ....core.utils import LidwatchError, format_count, format_timecode
from ...panels.queue import FilterBar, format_length, get_confidence_colour, get_item_colour
from ...widgets import (
    TEXT,
    Index,
    Role,
    TableModel,
    Tasks,
    add_placeholder,
    format_confidence,
    get_alignment,
    make_label,
    make_table_view,
    preserve_scroll,
)

COLUMNS = {
    "Kind": "microsleep (looking down)  ",
    "Length": "00000 ms",
    "Confidence": "Confidence  ",
    "Start": "00:00:00.0  ",
    "Driver": "Driver 000000",
    "Drive": "",
}
"""Each column's title, and sample text that sets its width."""
NUMERIC_COLUMNS = 1, 2, 3
NOTHING_WAITING = "Nothing in the listed drives awaits a verdict"


class StudyQueueModel(TableModel):
    """One row for each item of a `StudyQueue`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(COLUMNS, parent, NUMERIC_COLUMNS)
        self.queue = StudyQueue([])

    def set_queue(self, queue: StudyQueue) -> None:
        self.queue = queue
        self.reset_rows(len(queue))

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Role.TextAlignmentRole:
            return get_alignment(index.column() in NUMERIC_COLUMNS)
        if role not in (Role.DisplayRole, Role.ForegroundRole):
            return None
        items, row = self.queue.items, index.row()
        drive, confidence = self.queue.get_drive(row), items.confidence.item(row)
        text, colour = (
            (items.label(row), get_item_colour(items, row)),
            (format_length(items.duration_ms.item(row)), get_item_colour(items, row)),
            (format_confidence(confidence), get_confidence_colour(confidence)),
            (format_timecode(items.start_s.item(row), 1, short=True), TEXT),
            (get_metric(drive, "driver_id"), TEXT),
            (drive.name, TEXT),
        )[index.column()]
        return text if role == Role.DisplayRole else colour


class StudyQueueTab(QWidget):
    """Lists the queue. A view that the drives' summaries cannot give is read in the background."""

    changed = Signal()

    def __init__(self, folder: Path, parent: QWidget) -> None:
        """`folder` is the study's, whose tags the filter offers."""
        super().__init__(parent)
        self._folder = folder
        self._drives: list[Drive] = []
        self._view = QueueView()
        self._read: tuple[QueueView, Sequence[object]] | None = None
        """The view and the summaries for which the reviews are, or were last, being read."""
        self._tasks = Tasks(self)
        self._model = StudyQueueModel(self)
        self.filters = FilterBar(self._list_kinds)
        self.problems = make_label(role="dim", wrap=True)
        self.table = table = make_table_view("Queue of all drives", self._model, COLUMNS.values())
        table.setObjectName("study")
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.horizontalHeader().setHighlightSections(False)
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
        self.placeholder = add_placeholder(table)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setSpacing(4)
        self.filters.setContentsMargins(8, 0, 8, 0)
        for widget in self.filters, self.problems, table:
            layout.addWidget(widget)
        self.filters.chosen.connect(self.set_view)

    @property
    def queue(self) -> StudyQueue:
        return self._model.queue

    @property
    def current_row(self) -> int | None:
        row = self.table.currentIndex().row()
        return row if row >= 0 else None

    def set_drives(self, drives: Sequence[Drive]) -> None:
        self._drives = list(drives)
        self._refill()

    def set_view(self, view: QueueView) -> None:
        self._view = view
        self.filters.show_view(view)
        self.table.selectRow(0)
        self._refill()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._stop_reading()

    def _list_kinds(self) -> Sequence[ItemKind]:
        with suppress(LidwatchError):  # Each review's notices name a damaged file of tags.
            return *ITEM_KINDS, *(tag.kind for tag in load_tags(self._folder))
        return ITEM_KINDS

    def _stop_reading(self) -> None:
        self._tasks.abandon_all()
        self._read = None

    def _refill(self) -> None:
        drives, view = self._drives, self._view
        if StudyQueue.can_use_summaries(view):
            self._stop_reading()
            self._show(StudyQueue(drives, view))
        elif (wanted := (view, [drive.cached for drive in drives])) != self._read:
            self._stop_reading()
            self._read = wanted
            self._show(StudyQueue([]), "Reading the drives…")
            task = self._tasks.start("Reading the drives", StudyQueue.load(drives, view))
            task.succeeded.connect(self._show)
            task.progressed.connect(
                lambda: self.placeholder.setText(
                    f"Reading drive {task.progress.done + 1:,} of {task.progress.total:,}…"
                )
            )

    def _show(self, queue: StudyQueue, placeholder: str = "") -> None:
        row = self.current_row or 0
        with preserve_scroll(self.table):
            self._model.set_queue(queue)
            self.table.selectRow(min(row, len(queue) - 1))
        empty = "Nothing matches this filter" if queue.view.filtered else NOTHING_WAITING
        self.placeholder.setText(placeholder or f"{empty}.")
        self.placeholder.setVisible(not len(queue))
        if failures := queue.failures:
            unread = format_count(len(failures), "drive")
            self.problems.setText(f"{unread} could not be read. {failures[0]}")
        self.problems.setVisible(bool(failures))
        self.changed.emit()
