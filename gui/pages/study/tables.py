"""The table of a study's drives, as a Qt model and a view."""

import html
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ....core.eyes import EventKind
from ....core.study import Drive, DriveListOptions, DriveStage, get_metric
from ....core.study.batch import Backlog
from ....core.study.plots import format_rate, shorten_labels
from ....core.utils import format_timecode
from ...panels.queue import WARNING_COLOUR
from ...widgets import (
    ACCENT,
    BORDER,
    CELL_PADDING,
    CORRECTED,
    DIM,
    FAILURE,
    SELECTION,
    TEXT,
    Index,
    ListView,
    Role,
    TableModel,
    add_placeholder,
    get_alignment,
    get_kind_colour,
    get_selected_rows,
    make_table_view,
    preserve_scroll,
    select_rows,
)

MAX_NAME_LENGTH, MAX_DRIVER_LENGTH = 36, 18
WELL_SEEN = 0.9
"""A peak in a window that is less usable than this says so in its cell."""
BAR_WIDTH, BAR_HEIGHT = 44, 4
TEXT_MARGIN = 6
ELIDE_RIGHT, ONE_LINE = Qt.TextElideMode.ElideRight, Qt.TextFlag.TextSingleLine.value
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
    """Sample text that sets the column's width, or "" if its cells do."""
    format_number: Callable[[Any], str] | None = None
    """None for a column of text."""
    tooltip: str = ""
    _: KW_ONLY
    shown_when_blind: bool = False

    @property
    def numeric(self) -> bool:
        return self.format_number is not None


def _format_time(time_s: float) -> str:
    return format_timecode(time_s, 0, short=True)


# fmt: off
DRIVE_COLUMNS = (
    DriveColumn("Drive", "name", "", shown_when_blind=True),
    DriveColumn("Status", "stage", "partly analysed, 00%", shown_when_blind=True),
    DriveColumn("Driver", "driver_id", ""),
    DriveColumn("Date and time", "start", "", tooltip="When the drive begins"),
    DriveColumn("Length", "length_s", "0:00:00", _format_time, "After trimming",
                shown_when_blind=True),
    DriveColumn("Usable\ntime", "usable", "100%", "{:.0%}".format,
                "The share of the drive with a known eye state"),
    DriveColumn("Microsleeps", "microsleeps", "000", "{:,}".format,
                "Not counting the rejected. Empty if none was found in too little usable time"),
    DriveColumn("Confirmed\nmicrosleeps", "confirmed", "000", "{:,}".format),
    DriveColumn("Possible\nmicrosleeps", "possible_microsleeps", "000", "{:,}".format,
                "They count in nothing until they are confirmed"),
    DriveColumn("Microsleeps\nper hour", "per_hour", "000", format_rate,
                "Per hour of usable time. Empty if there is too little of it"),
    DriveColumn("Longest\nclosure", "longest_closure_s", "00.0 s", "{:.1f} s".format,
                "The longest time closed without a break, in any microsleep"),
    DriveColumn("Peak\nPERCLOS", "peak_perclos", "", "{:.1f}%".format),
    DriveColumn("Peak\nORS", "peak_ors", "", "{:.1f}".format,
                "From 0 to 4, by the estimate or by the model chosen for the review"),
    DriveColumn("Queue rows\nreviewed", "progress", "00 of 00 and its bar", str),
)
# fmt: on


class StudyDrivesModel(TableModel):
    """One row for each drive, with its metrics and the progress of its analysis."""

    def __init__(self, backlog: Backlog, parent: QWidget) -> None:
        numeric = [section for section, column in enumerate(DRIVE_COLUMNS) if column.numeric]
        super().__init__((column.title for column in DRIVE_COLUMNS), parent, numeric)
        self.drives: list[Drive] = []
        self.short_names: dict[str, dict[str, str]] = {"name": {}, "driver_id": {}}
        """For each field, the shortened form of each of its texts."""
        self._backlog = backlog
        self._options = DriveListOptions()

    def set_drives(self, drives: list[Drive], options: DriveListOptions) -> None:
        """Replace the rows. `drives` are those that `options` lists, in its order."""
        self.drives, self._options = drives, options
        self.reset_rows(len(drives))

    def update_drives(self, drives: list[Drive], options: DriveListOptions) -> bool:
        """Repaint only the rows that have changed. Return False if they are not the same rows."""
        paths = [[each.path for each in listed] for listed in (drives, self.drives)]
        if options != self._options or paths[0] != paths[1]:
            return False
        before, self.drives = self.drives, drives
        for row, drive in enumerate(drives):
            if drive is not before[row]:
                self.dataChanged.emit(self.index(row, 0), self.index(row, len(DRIVE_COLUMNS) - 1))
        return True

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
            return self.format_cell(drive, column)
        if role == Role.ToolTipRole and (tooltip := _format_tooltip(drive, column.field)):
            # Qt reads a tooltip as markup, and names are free text.
            return f"<nobr>{html.escape(tooltip)}</nobr>"
        return None

    def _is_queued(self, drive: Drive) -> bool:
        return drive.recording in self._backlog and not drive.lacks_video

    def format_cell(self, drive: Drive, column: DriveColumn) -> str:
        field = column.field
        if field == "stage":
            return self._format_stage(drive)
        if (value := drive.name if field == "name" else get_metric(drive, field)) is None:
            return ""
        if field in self.short_names:
            text = self.short_names[field].get(value, value)
            return f"{text} (synthetic)" if field == "name" and drive.synthetic else text
        if field == "start":
            doubt = "" if get_metric(drive, "clock_confirmed") else " unconfirmed"
            return value[:16].replace("T", " ") + doubt
        if field == "progress":
            return f"{get_metric(drive, 'reviewed'):,} of {get_metric(drive, 'queued'):,}"
        text = column.format_number(value) if column.format_number else value
        usable = get_metric(drive, f"{field}_usable")
        return (
            f"{text} ({usable:.0%} usable)" if usable is not None and usable < WELL_SEEN else text
        )

    def _format_stage(self, drive: Drive) -> str:
        if self._is_queued(drive):
            done = self._backlog.running.get(drive.recording)
            return "queued" if done is None else f"analysing, {int(100 * done)}%"
        stage = self._options.get_stage(drive)
        if stage is DriveStage.UNFINISHED and (fraction := get_metric(drive, "analysed")) < 1:
            return f"{stage}, {int(100 * fraction)}%"
        return f"{stage}…" if stage is DriveStage.PENDING else stage.value

    def get_colour(self, drive: Drive, column: DriveColumn) -> QColor:
        if column.field == "stage":
            stage = self._options.get_stage(drive)
            return ACCENT if self._is_queued(drive) else STAGE_COLOURS.get(stage, DIM)
        if column.field in COUNTED_KINDS and get_metric(drive, column.field):
            return get_kind_colour(COUNTED_KINDS[column.field])
        unconfirmed = column.field == "start" and not get_metric(drive, "clock_confirmed")
        return DIM if unconfirmed else TEXT


def _format_tooltip(drive: Drive, field: str) -> str:
    if field in ("peak_perclos", "peak_ors") and get_metric(drive, field) is not None:
        source = f" ({get_metric(drive, 'ors_by')})" if field == "peak_ors" else ""
        end, usable = (
            _format_time(get_metric(drive, f"{field}_s")),
            get_metric(drive, f"{field}_usable"),
        )
        return f"In the window up to {end}, which is {usable:.0%} usable{source}"
    if field == "driver_id":
        return get_metric(drive, field) or ""
    return str(drive.recording) if field == "name" else ""


class DriveTableView(ListView):
    """Paints the drives' cells in one pass.

    Qt's own painting calls the model a dozen times a cell, and each call waits for the interpreter
    lock while a job is running.
    """

    def paintEvent(self, event: QPaintEvent) -> None:
        model, header = cast(StudyDrivesModel, self.model()), self.horizontalHeader()
        top, bottom = self.rowAt(event.rect().top()), self.rowAt(event.rect().bottom())
        if top < 0:
            return
        columns = [
            (column, header.sectionViewportPosition(section), header.sectionSize(section))
            for section, column in enumerate(DRIVE_COLUMNS)
            if not self.isColumnHidden(section)
        ]
        selected, elide = get_selected_rows(self), self.fontMetrics().elidedText
        with QPainter(self.viewport()) as painter:
            for row in range(top, model.rowCount() if bottom < 0 else bottom + 1):
                drive = model.drives[row]
                y, height = self.rowViewportPosition(row), self.rowHeight(row)
                if selected[row]:
                    painter.fillRect(0, y, self.viewport().width(), height, SELECTION)
                for column, x, width in columns:
                    cell = QRect(x + TEXT_MARGIN, y, width - 2 * TEXT_MARGIN, height)
                    text = elide(model.format_cell(drive, column), ELIDE_RIGHT, cell.width())
                    painter.setPen(TEXT if selected[row] else model.get_colour(drive, column))
                    painter.drawText(cell, get_alignment(column.numeric) | ONE_LINE, text)
                    if column.field == "progress":
                        _draw_progress(painter, QRectF(cell), get_metric(drive, "progress"))


def _draw_progress(painter: QPainter, cell: QRectF, fraction: float | None) -> None:
    """Draw a small progress bar to the left of a cell's text."""
    if fraction is None:
        return
    left, top = cell.left() + TEXT_MARGIN, cell.center().y() - BAR_HEIGHT / 2
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    for colour, width in (BORDER, BAR_WIDTH), (ACCENT, fraction * BAR_WIDTH):
        painter.setBrush(colour)
        painter.drawRoundedRect(QRectF(left, top, width, BAR_HEIGHT), 2, 2)
    painter.restore()


class DriveList:
    """The table of drives. It keeps its selection and scroll position when it is refilled."""

    def __init__(self, backlog: Backlog, parent: QWidget) -> None:
        self.model = StudyDrivesModel(backlog, parent)
        self.table = table = make_table_view(
            "Drives", self.model, (), multi_select=True, view_class=DriveTableView
        )
        table.setObjectName("study")
        table.horizontalHeader().setHighlightSections(False)
        table.horizontalHeader().setStretchLastSection(False)
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self._placeholder = add_placeholder(table)
        self._widths = [0] * len(DRIVE_COLUMNS)

    @property
    def current_row(self) -> int | None:
        row = self.table.currentIndex().row()
        return row if row >= 0 else None

    def set_placeholder(self, text: str) -> None:
        """Show this text if the table has no rows at present."""
        self._placeholder.setText(text)
        self._placeholder.setVisible(not self.model.rowCount())

    def fit_columns(self, drives: Sequence[Drive]) -> None:
        """Shorten the names so that they stay distinct, and widen the columns to fit."""
        ids = {get_metric(drive, "driver_id") or "" for drive in drives} - {""}
        for field, texts, length in (
            ("name", [drive.name for drive in drives], MAX_NAME_LENGTH),
            ("driver_id", list(ids), MAX_DRIVER_LENGTH),
        ):
            short_names = dict(zip(texts, shorten_labels(texts, length), strict=True))
            if short_names != self.model.short_names[field]:
                self.model.short_names[field] = short_names
                self.table.viewport().update()
        measure = self.table.fontMetrics().horizontalAdvance
        for section, column in enumerate(DRIVE_COLUMNS):
            cells = (
                {column.widest}
                if column.widest
                else {self.model.format_cell(d, column) for d in drives}
            )
            texts = *sorted(cells, key=len)[-20:], *f"{column.title} ▾".split("\n")
            # Only when it must grow, so that a width that the user has dragged stays.
            if (width := max(map(measure, texts)) + CELL_PADDING) > self._widths[section]:
                self._widths[section] = width
                self.table.setColumnWidth(section, width)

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
        drives = options.filter_and_sort(drives)
        if self.model.update_drives(drives, options):
            return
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
