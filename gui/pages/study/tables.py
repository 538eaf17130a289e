"""The study's drives as Qt wants them.

The queue across all drives as Qt wants it.

The two lists of a study's page. Each keeps the analyst's place when it is filled again.
"""

import html
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from ....core.review.queue.items import LOW_CONFIDENCE, ItemKind
from ....core.study.batch.backlog import Backlog
from ....core.study.drive import Drive, DriveStage
from ....core.study.drive_list import DriveListOptions, get_metric
from ....core.study.queue import StudyQueue
from ...panels.queue.table import MICROSLEEP_COLOUR, WARNING_COLOUR
from ...widgets.tables import (
    Index,
    Role,
    TableModel,
    add_placeholder,
    get_alignment,
    get_selected_rows,
    make_table_view,
    preserve_scroll,
    select_rows,
)
from ...widgets.text import format_confidence, format_duration_ms, short_time
from ...widgets.theme import ACCENT, BORDER, CORRECTED, DIM, FAILURE, TEXT

BAR_WIDTH, BAR_HEIGHT = 56, 4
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
    title: str
    field: str
    widest: str
    words: Callable[[Any], str] | None = None
    """For a number, which is set to the right."""
    about: str = ""
    aside: bool = False
    """It qualifies the column before it."""
    secret: bool = True
    """Hidden from a blind second reviewer."""


def _usable(field: str, about: str) -> DriveColumn:
    return DriveColumn("usable", field, "usable  ", "{:.0%}".format, about, aside=True)


# fmt: off
DRIVE_COLUMNS = (
    DriveColumn("Recording", "name", "a recording.mp4", secret=False),
    DriveColumn("Driver", "driver_id", "a driver's id "),
    DriveColumn("Length", "length_s", "00:00:00  ", short_time, "Without what is trimmed", secret=False),
    DriveColumn("Usable", "usable_s", "00:00:00  ", short_time, "The time with a known eye state"),
    DriveColumn("share", "usable", "share  ", "{:.0%}".format, "Of the length", aside=True),
    DriveColumn("Microsleeps", "microsleeps", "  Microsleeps  ", "{:,}".format,
           "Not counting the rejected. Empty if none was found in too little usable time"),
    DriveColumn("confirmed", "confirmed", "confirmed  ", "{:,}".format, aside=True),
    DriveColumn("Peak PERCLOS", "peak_perclos", "  Peak PERCLOS  ", "{:.1f}%".format),
    _usable("peak_perclos_usable", "Of the window in which PERCLOS peaked"),
    DriveColumn("Peak ORS", "peak_ors", "  Peak ORS  ", "{:.1f}".format,
           "From 0 to 4, by the estimate or by the model that the review has chosen"),
    _usable("peak_ors_usable", "Of the window in which ORS peaked"),
    DriveColumn("Reviewed", "progress", "000 of 000 and then its bar", str,
           "The rows of its queue that have a verdict"),
    DriveColumn("Status", "stage", "partly analysed, 00%", secret=False),
)
# fmt: on
PROGRESS_COLUMN = [column.field for column in DRIVE_COLUMNS].index("progress")


class StudyDrivesModel(TableModel):
    def __init__(self, backlog: Backlog, parent: QWidget) -> None:
        numeric = [section for section, column in enumerate(DRIVE_COLUMNS) if column.words]
        super().__init__((column.title for column in DRIVE_COLUMNS), parent, numeric)
        self.drives: list[Drive] = []
        self._backlog = backlog
        self._view = DriveListOptions()

    def show(self, drives: list[Drive], view: DriveListOptions) -> None:
        self.drives, self._view = drives, view
        self.reset_rows(len(drives))

    def title(self, column: int) -> str:
        sorted_by = DRIVE_COLUMNS[column].field == self._view.sort
        arrow = " ▾" if self._view.descending else " ▴"
        return super().title(column) + (arrow if sorted_by else "")

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.ToolTipRole:
            return DRIVE_COLUMNS[section].about or None
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = 0) -> Any:
        drive, column = self.drives[index.row()], DRIVE_COLUMNS[index.column()]
        if self._view.blind and column.secret:
            return None
        if role == Role.DisplayRole:
            return self._text(drive, column)
        if role == Role.ForegroundRole:
            return self._colour(drive, column)
        if role == Role.ToolTipRole and (tip := self._tip(drive, column)):
            # Qt reads a tooltip as markup, and names may be anyone's text.
            return f"<nobr>{html.escape(tip)}</nobr>"
        return get_alignment(bool(column.words)) if role == Role.TextAlignmentRole else None

    def _text(self, drive: Drive, column: DriveColumn) -> str:
        if column.field == "name":
            synthetic = drive.cached and drive.cached.about.synthetic
            return f"{drive.name} (synthetic)" if synthetic else drive.name
        if column.field == "stage":
            return self._status(drive)
        if (value := get_metric(drive, column.field)) is None:
            return ""
        if column.field == "progress":
            queued = get_metric(drive, "queued")
            return f"{get_metric(drive, 'reviewed'):,} of {queued:,}"
        return column.words(value) if column.words else value

    def _status(self, drive: Drive) -> str:
        queued = drive.recording in self._backlog and not drive.lacks_video
        if queued and drive.recording == self._backlog.current:
            return f"analysing, {int(100 * self._backlog.fraction_done)}%"
        if queued:
            return "queued"
        stage = self._view.get_stage(drive)
        if stage is DriveStage.UNFINISHED and (share := get_metric(drive, "analysed")) < 1:
            return f"{stage}, {int(100 * share)}%"
        return f"{stage}…" if stage is DriveStage.PENDING else stage.value

    def _colour(self, drive: Drive, column: DriveColumn) -> QColor:
        if column.field == "stage":
            busy = drive.recording in self._backlog and not drive.lacks_video
            return ACCENT if busy else STAGE_COLOURS.get(self._view.get_stage(drive), DIM)
        if column.field == "microsleeps" and get_metric(drive, "microsleeps"):
            return MICROSLEEP_COLOUR
        return DIM if column.aside else TEXT

    def _tip(self, drive: Drive, column: DriveColumn) -> str:
        if (
            column.field in ("peak_perclos", "peak_ors")
            and get_metric(drive, column.field) is not None
        ):
            by = f" ({get_metric(drive, 'ors_by')})" if column.field == "peak_ors" else ""
            return f"In the window up to {short_time(get_metric(drive, f'{column.field}_s'))}{by}"
        return str(drive.recording) if column.field == "name" else ""


class ProgressDelegate(QStyledItemDelegate):
    """The text, with a bar in the room to its left."""

    def __init__(self, model: StudyDrivesModel, parent: QWidget) -> None:
        super().__init__(parent)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if (share := get_metric(self._model.drives[index.row()], "progress")) is None:
            return
        top = QRectF(option.rect).center().y() - BAR_HEIGHT / 2
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, width in (BORDER, BAR_WIDTH), (ACCENT, share * BAR_WIDTH):
            painter.setBrush(colour)
            painter.drawRoundedRect(QRectF(option.rect.left() + 22, top, width, BAR_HEIGHT), 2, 2)
        painter.restore()


QUEUE_COLUMNS = {
    "Kind": "half microsleep      ",
    "Length": "0000 ms",
    "Sure": "  Sure",
    "Start": "   00:00:00.0",
    "Driver": "a driver's id     ",
    "Recording": "",
}
NUMERIC_QUEUE_COLUMNS = range(1, 4)


class StudyQueueModel(TableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(QUEUE_COLUMNS, parent, NUMERIC_QUEUE_COLUMNS)
        self.rounds = StudyQueue([])

    def show(self, rounds: StudyQueue) -> None:
        self.rounds = rounds
        self.reset_rows(len(rounds))

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Role.DisplayRole, Role.ForegroundRole):
            return (
                get_alignment(index.column() in NUMERIC_QUEUE_COLUMNS)
                if role == Role.TextAlignmentRole
                else None
            )
        item, drive = self.rounds.items[index.row()], self.rounds.get_drive(index.row())
        topic, confidence = ItemKind(item["topic"]), float(item["confidence"])
        tint = MICROSLEEP_COLOUR if topic is ItemKind.MICROSLEEP else TEXT
        text, colour = (
            (topic.label, tint),
            (format_duration_ms(item["duration_ms"]), tint),
            (format_confidence(confidence), WARNING_COLOUR if confidence < LOW_CONFIDENCE else DIM),
            (short_time(float(item["start_s"]), 1), TEXT),
            (get_metric(drive, "driver_id"), TEXT),
            (drive.name, TEXT),
        )[index.column()]
        return text if role == Role.DisplayRole else colour


NOTHING_WAITING = "Nothing in the listed drives is waiting for a verdict"


class StudyList:
    def __init__(self, name: str, model: TableModel, widest: Iterable[str], several: bool) -> None:
        self.table = table = make_table_view(name, model, widest, multi_select=several)
        table.setObjectName("study")
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.horizontalHeader().setHighlightSections(False)
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
        self._placeholder = add_placeholder(table)

    @property
    def current_row(self) -> int | None:
        row = self.table.currentIndex().row()
        return row if row >= 0 else None

    def say_if_empty(self, text: str) -> None:
        self._placeholder.setText(text)
        self._placeholder.setVisible(not self.table.model().rowCount())


class DriveList(StudyList):
    def __init__(self, backlog: Backlog, parent: QWidget) -> None:
        self.model = StudyDrivesModel(backlog, parent)
        super().__init__(
            "Drives", self.model, (column.widest for column in DRIVE_COLUMNS), several=True
        )
        header = self.table.horizontalHeader()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.setItemDelegateForColumn(PROGRESS_COLUMN, ProgressDelegate(self.model, parent))
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

    @property
    def selected(self) -> list[Drive]:
        return [self.model.drives[row] for row in np.flatnonzero(get_selected_rows(self.table))]

    def select(self, paths: set[Path], lead: Path | None) -> None:
        """A drive that was chosen before it had a review is still known by its recording."""
        known_by = [(drive.path, drive.recording) for drive in self.model.drives]
        current = next((row for row, names in enumerate(known_by) if lead in names), 0)
        selected = np.array([not paths.isdisjoint(names) for names in known_by], bool)
        if known_by and not selected.any():
            selected[current] = True
        select_rows(self.table, selected, current)

    def show(self, drives: list[Drive], view: DriveListOptions) -> None:
        row, paths = self.current_row, {drive.path for drive in self.selected}
        lead = None if row is None else self.model.drives[row].path
        with preserve_scroll(self.table):
            self.model.show(view.filter_and_sort(drives), view)
            self.table.setAutoScroll(False)
            self.select(paths, lead)
            self.table.setAutoScroll(True)

    def hide_secrets(self, blind: bool) -> None:
        for section, column in enumerate(DRIVE_COLUMNS):
            self.table.setColumnHidden(section, blind and column.secret)


class StudyQueueList(StudyList):
    def __init__(self, parent: QWidget) -> None:
        self.model = StudyQueueModel(parent)
        super().__init__("Queue of all drives", self.model, QUEUE_COLUMNS.values(), several=False)

    def show(self, rounds: StudyQueue) -> None:
        row = self.current_row or 0
        with preserve_scroll(self.table):
            self.model.show(rounds)
            self.table.selectRow(min(row, len(rounds) - 1))
        self.say_if_empty(f"{NOTHING_WAITING}.")
