"""The two tables of a study's page, each as a Qt model and a view: the drives, and their queue."""

import html
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from ....core.eyes import EventKind
from ....core.review.queue import ITEM_KINDS
from ....core.study import Drive, DriveListOptions, DriveStage, StudyQueue, get_metric
from ....core.study.batch import Backlog
from ....core.utils import format_timecode
from ...panels.queue import WARNING_COLOUR, get_confidence_colour, get_kind_colour
from ...widgets import (
    ACCENT,
    BORDER,
    CORRECTED,
    DIM,
    FAILURE,
    TEXT,
    Index,
    Role,
    TableModel,
    add_placeholder,
    format_confidence,
    format_duration_ms,
    get_alignment,
    get_selected_rows,
    make_table_view,
    preserve_scroll,
    select_rows,
)

NOTHING_WAITING = "Nothing in the listed drives is waiting for a verdict"
BAR_WIDTH, BAR_HEIGHT = 56, 4
COUNTED_KINDS = {
    "microsleeps": EventKind.MICROSLEEP,
    "possible_microsleeps": EventKind.POSSIBLE_MICROSLEEP,
}
STAGE_COLOURS = {
    DriveStage.FAILED: FAILURE,
    DriveStage.MISSING: FAILURE,
    DriveStage.REPLACED: FAILURE,
    DriveStage.UNFINISHED: WARNING_COLOUR,
    DriveStage.OUTDATED: WARNING_COLOUR,
    DriveStage.REVIEWED: CORRECTED,
}


@dataclass(frozen=True)
class DriveColumn:
    """One column of the table of drives."""

    title: str
    field: str
    """Either "name", "stage", or an attribute of `DriveMetrics`."""
    widest: str
    """Sample text that sets the column's width."""
    format_number: Callable[[Any], str] | None = None
    """None for a column of text."""
    tooltip: str = ""
    _: KW_ONLY
    secondary: bool = False
    """Whether it qualifies the column before it, and so is dimmed."""
    shown_when_blind: bool = False

    @property
    def numeric(self) -> bool:
        return self.format_number is not None


def _format_time(time_s: float) -> str:
    return format_timecode(time_s, 0, short=True)


def _make_usable_column(field: str, tooltip: str) -> DriveColumn:
    return DriveColumn("usable", field, "usable  ", "{:.0%}".format, tooltip, secondary=True)


# fmt: off
DRIVE_COLUMNS = (
    DriveColumn("Recording", "name", "a recording.mp4", shown_when_blind=True),
    DriveColumn("Driver", "driver_id", "a driver's id "),
    DriveColumn("Length", "length_s", "00:00:00  ", _format_time, "After trimming",
                shown_when_blind=True),
    DriveColumn("Usable", "usable_s", "00:00:00  ", _format_time,
                "The time with a known eye state"),
    DriveColumn("share", "usable", "share  ", "{:.0%}".format, "Of the length", secondary=True),
    DriveColumn("Microsleeps", "microsleeps", "  Microsleeps  ", "{:,}".format,
                "Not counting the rejected. Empty if none was found in too little usable time"),
    DriveColumn("confirmed", "confirmed", "confirmed  ", "{:,}".format, secondary=True),
    DriveColumn("Possible", "possible_microsleeps", "  Possible  ", "{:,}".format,
                "Possible microsleeps, which count in nothing until they are confirmed"),
    DriveColumn("Peak PERCLOS", "peak_perclos", "  Peak PERCLOS  ", "{:.1f}%".format),
    _make_usable_column("peak_perclos_usable", "Of the window in which PERCLOS peaked"),
    DriveColumn("Peak ORS", "peak_ors", "  Peak ORS  ", "{:.1f}".format,
                "From 0 to 4, by the estimate or by the model chosen for the review"),
    _make_usable_column("peak_ors_usable", "Of the window in which ORS peaked"),
    DriveColumn("Reviewed", "progress", "000 of 000 and then its bar", str,
                "The rows of its queue that have a verdict"),
    DriveColumn("Status", "stage", "partly analysed, 00%", shown_when_blind=True),
)
# fmt: on
PROGRESS_COLUMN = [column.field for column in DRIVE_COLUMNS].index("progress")

QUEUE_COLUMNS = {
    "Kind": "possible microsleep      ",
    "Length": "0000 ms",
    "Confidence": "  Confidence",
    "Start": "   00:00:00.0",
    "Driver": "a driver's id     ",
    "Recording": "",
}
"""Each column's title, and sample text that sets its width."""
NUMERIC_QUEUE_COLUMNS = range(1, 4)


class StudyDrivesModel(TableModel):
    """One row for each drive, with its metrics and the progress of its analysis."""

    def __init__(self, backlog: Backlog, parent: QWidget) -> None:
        numeric = [section for section, column in enumerate(DRIVE_COLUMNS) if column.numeric]
        super().__init__((column.title for column in DRIVE_COLUMNS), parent, numeric)
        self.drives: list[Drive] = []
        self._backlog = backlog
        self._options = DriveListOptions()

    def set_drives(self, drives: list[Drive], options: DriveListOptions) -> None:
        """Replace the rows with those of `drives` that `options` lists, in its order."""
        self.drives, self._options = options.filter_and_sort(drives), options
        self.reset_rows(len(self.drives))

    def title(self, column: int) -> str:
        if DRIVE_COLUMNS[column].field != self._options.sort:
            return super().title(column)
        return super().title(column) + (" ▾" if self._options.descending else " ▴")

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.ToolTipRole:
            return DRIVE_COLUMNS[section].tooltip or None
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = 0) -> Any:
        drive, column = self.drives[index.row()], DRIVE_COLUMNS[index.column()]
        if self._options.blind and not column.shown_when_blind:
            return None
        if role == Role.DisplayRole:
            return self._format_cell(drive, column)
        if role == Role.ForegroundRole:
            return self._get_colour(drive, column)
        if role == Role.ToolTipRole and (tooltip := _format_tooltip(drive, column.field)):
            # Qt reads a tooltip as markup, and names are free text.
            return f"<nobr>{html.escape(tooltip)}</nobr>"
        return get_alignment(column.numeric) if role == Role.TextAlignmentRole else None

    def _is_queued(self, drive: Drive) -> bool:
        return drive.recording in self._backlog and not drive.lacks_video

    def _format_cell(self, drive: Drive, column: DriveColumn) -> str:
        if column.field == "name":
            return f"{drive.name} (synthetic)" if drive.synthetic else drive.name
        if column.field == "stage":
            return self._format_stage(drive)
        if (value := get_metric(drive, column.field)) is None:
            return ""
        if column.field == "progress":
            return f"{get_metric(drive, 'reviewed'):,} of {get_metric(drive, 'queued'):,}"
        return column.format_number(value) if column.format_number else value

    def _format_stage(self, drive: Drive) -> str:
        if self._is_queued(drive):
            running = drive.recording == self._backlog.current
            return f"analysing, {int(100 * self._backlog.fraction_done)}%" if running else "queued"
        stage = self._options.get_stage(drive)
        if stage is DriveStage.UNFINISHED and (fraction := get_metric(drive, "analysed")) < 1:
            return f"{stage}, {int(100 * fraction)}%"
        return f"{stage}…" if stage is DriveStage.PENDING else stage.value

    def _get_colour(self, drive: Drive, column: DriveColumn) -> QColor:
        if column.field == "stage":
            stage = self._options.get_stage(drive)
            return ACCENT if self._is_queued(drive) else STAGE_COLOURS.get(stage, DIM)
        if column.field in COUNTED_KINDS and get_metric(drive, column.field):
            return get_kind_colour(COUNTED_KINDS[column.field])
        return DIM if column.secondary else TEXT


def _format_tooltip(drive: Drive, field: str) -> str:
    if field in ("peak_perclos", "peak_ors") and get_metric(drive, field) is not None:
        source = f" ({get_metric(drive, 'ors_by')})" if field == "peak_ors" else ""
        return f"In the window up to {_format_time(get_metric(drive, f'{field}_s'))}{source}"
    return str(drive.recording) if field == "name" else ""


class ProgressDelegate(QStyledItemDelegate):
    """Paints a small progress bar to the left of a cell's text."""

    def __init__(self, model: StudyDrivesModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if (fraction := get_metric(self._model.drives[index.row()], "progress")) is None:
            return
        top = QRectF(option.rect).center().y() - BAR_HEIGHT / 2
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, width in (BORDER, BAR_WIDTH), (ACCENT, fraction * BAR_WIDTH):
            painter.setBrush(colour)
            painter.drawRoundedRect(QRectF(option.rect.left() + 22, top, width, BAR_HEIGHT), 2, 2)
        painter.restore()


class StudyQueueModel(TableModel):
    """One row for each item that awaits a verdict, across the drives."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(QUEUE_COLUMNS, parent, NUMERIC_QUEUE_COLUMNS)
        self.queue = StudyQueue([])

    def set_queue(self, queue: StudyQueue) -> None:
        self.queue = queue
        self.reset_rows(len(queue))

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Role.TextAlignmentRole:
            return get_alignment(index.column() in NUMERIC_QUEUE_COLUMNS)
        if role not in (Role.DisplayRole, Role.ForegroundRole):
            return None
        item, drive = self.queue.items[index.row()], self.queue.get_drive(index.row())
        kind, confidence = ITEM_KINDS[item["kind"]], float(item["confidence"])
        text, colour = (
            (kind.label, get_kind_colour(kind)),
            (format_duration_ms(item["duration_ms"]), get_kind_colour(kind)),
            (format_confidence(confidence), get_confidence_colour(confidence)),
            (format_timecode(float(item["start_s"]), 1, short=True), TEXT),
            (get_metric(drive, "driver_id"), TEXT),
            (drive.name, TEXT),
        )[index.column()]
        return text if role == Role.DisplayRole else colour


class _StudyList:
    """A table view in the style of the study's page, with a message for when it is empty."""

    def __init__(
        self, name: str, model: TableModel, widest: Iterable[str], *, multi_select: bool
    ) -> None:
        self.table = table = make_table_view(name, model, widest, multi_select=multi_select)
        table.setObjectName("study")
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.horizontalHeader().setHighlightSections(False)
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
        self._placeholder = add_placeholder(table)

    @property
    def current_row(self) -> int | None:
        row = self.table.currentIndex().row()
        return row if row >= 0 else None

    def set_placeholder(self, text: str) -> None:
        """Show this text if the table has no rows at present."""
        self._placeholder.setText(text)
        self._placeholder.setVisible(not self.table.model().rowCount())


class DriveList(_StudyList):
    """The table of drives. It keeps its selection and scroll position when it is refilled."""

    def __init__(self, backlog: Backlog, parent: QWidget) -> None:
        self.model = StudyDrivesModel(backlog, parent)
        widest = (column.widest for column in DRIVE_COLUMNS)
        super().__init__("Drives", self.model, widest, multi_select=True)
        header = self.table.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.setItemDelegateForColumn(PROGRESS_COLUMN, ProgressDelegate(self.model, parent))
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

    @property
    def selected(self) -> list[Drive]:
        return [self.model.drives[row] for row in np.flatnonzero(get_selected_rows(self.table))]

    def select(self, paths: set[Path], current: Path | None) -> None:
        """Select drives by the path of their review or recording, or else the current row."""
        # Both paths are matched, because a drive's `path` changes once it has a review.
        known_by = [(drive.path, drive.recording) for drive in self.model.drives]
        current_row = next((row for row, both in enumerate(known_by) if current in both), 0)
        selected = np.array([not paths.isdisjoint(both) for both in known_by], bool)
        if known_by and not selected.any():
            selected[current_row] = True
        select_rows(self.table, selected, current_row)

    def set_drives(self, drives: list[Drive], options: DriveListOptions) -> None:
        row, paths = self.current_row, {drive.path for drive in self.selected}
        current = None if row is None else self.model.drives[row].path
        with preserve_scroll(self.table):
            self.model.set_drives(drives, options)
            self.table.setAutoScroll(False)
            self.select(paths, current)
            self.table.setAutoScroll(True)

    def set_blind(self, blind: bool) -> None:
        """Hide or show the columns that a second reviewer must not see."""
        for section, column in enumerate(DRIVE_COLUMNS):
            self.table.setColumnHidden(section, blind and not column.shown_when_blind)


class StudyQueueList(_StudyList):
    """The table of the queue across drives. It keeps its position when it is refilled."""

    def __init__(self, parent: QWidget) -> None:
        self.model = StudyQueueModel(parent)
        widest = QUEUE_COLUMNS.values()
        super().__init__("Queue of all drives", self.model, widest, multi_select=False)

    def set_queue(self, queue: StudyQueue) -> None:
        row = self.current_row or 0
        with preserve_scroll(self.table):
            self.model.set_queue(queue)
            self.table.selectRow(min(row, len(queue) - 1))
        self.set_placeholder(f"{NOTHING_WAITING}.")
