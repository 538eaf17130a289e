"""The study's drives as Qt wants them."""

import html
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from ...core.fleet.backlog import Backlog
from ...core.study.drive import Drive, Stage
from ...core.study.view import View, figure
from ..panels.table import Index, Role, TableModel, alignment
from ..queue.table import DOUBT, SLEEP
from ..text import short_time
from ..theme import ACCENT, CORRECTED, DIM, FAILURE, LINE, TEXT

BAR_WIDTH, BAR_HEIGHT = 56, 4
STAGE_COLOURS = {
    Stage.FAILED: FAILURE,
    Stage.MISSING: FAILURE,
    Stage.REPLACED: FAILURE,
    Stage.UNFINISHED: DOUBT,
    Stage.OUTDATED: DOUBT,
    Stage.REVIEWED: CORRECTED,
}


@dataclass(frozen=True)
class Column:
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


def _usable(field: str, about: str) -> Column:
    return Column("usable", field, "usable  ", "{:.0%}".format, about, aside=True)


# fmt: off
COLUMNS = (
    Column("Recording", "name", "a recording.mp4", secret=False),
    Column("Driver", "driver_id", "a driver's id "),
    Column("Length", "length_s", "00:00:00  ", short_time, "Without what is trimmed", secret=False),
    Column("Usable", "usable_s", "00:00:00  ", short_time, "The time with a known eye state"),
    Column("share", "usable", "share  ", "{:.0%}".format, "Of the length", aside=True),
    Column("Microsleeps", "microsleeps", "  Microsleeps  ", "{:,}".format,
           "Not counting the rejected. Empty if none was found in too little usable time"),
    Column("confirmed", "confirmed", "confirmed  ", "{:,}".format, aside=True),
    Column("Peak PERCLOS", "peak_perclos", "  Peak PERCLOS  ", "{:.1f}%".format),
    _usable("peak_perclos_usable", "Of the window in which PERCLOS peaked"),
    Column("Peak ORS", "peak_ors", "  Peak ORS  ", "{:.1f}".format,
           "From 0 to 4, by the estimate or by the model that the review has chosen"),
    _usable("peak_ors_usable", "Of the window in which ORS peaked"),
    Column("Reviewed", "progress", "000 of 000 and then its bar", str,
           "The rows of its queue that have a verdict"),
    Column("Status", "stage", "partly analysed, 00%", secret=False),
)
# fmt: on
PROGRESS = [column.field for column in COLUMNS].index("progress")


class DriveTable(TableModel):
    def __init__(self, backlog: Backlog, parent: QWidget) -> None:
        numeric = [section for section, column in enumerate(COLUMNS) if column.words]
        super().__init__((column.title for column in COLUMNS), parent, numeric)
        self.drives: list[Drive] = []
        self._backlog = backlog
        self._view = View()

    def show(self, drives: list[Drive], view: View) -> None:
        self.drives, self._view = drives, view
        self.reset_rows(len(drives))

    def title(self, column: int) -> str:
        sorted_by = COLUMNS[column].field == self._view.sort
        arrow = " ▾" if self._view.descending else " ▴"
        return super().title(column) + (arrow if sorted_by else "")

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.ToolTipRole:
            return COLUMNS[section].about or None
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = 0) -> Any:
        drive, column = self.drives[index.row()], COLUMNS[index.column()]
        if self._view.blind and column.secret:
            return None
        if role == Role.DisplayRole:
            return self._text(drive, column)
        if role == Role.ForegroundRole:
            return self._colour(drive, column)
        if role == Role.ToolTipRole and (tip := self._tip(drive, column)):
            # Qt reads a tooltip as markup, and names may be anyone's text.
            return f"<nobr>{html.escape(tip)}</nobr>"
        return alignment(bool(column.words)) if role == Role.TextAlignmentRole else None

    def _text(self, drive: Drive, column: Column) -> str:
        if column.field == "name":
            synthetic = drive.kept and drive.kept.about.synthetic
            return f"{drive.name} (synthetic)" if synthetic else drive.name
        if column.field == "stage":
            return self._status(drive)
        if (value := figure(drive, column.field)) is None:
            return ""
        if column.field == "progress":
            queued = figure(drive, "queued")
            return f"{figure(drive, 'reviewed'):,} of {queued:,}"
        return column.words(value) if column.words else value

    def _status(self, drive: Drive) -> str:
        queued = drive.recording in self._backlog and not drive.lacks_video
        if queued and drive.recording == self._backlog.current:
            return f"analysing, {int(100 * self._backlog.share)}%"
        if queued:
            return "queued"
        stage = self._view.stage(drive)
        if stage is Stage.UNFINISHED and (share := figure(drive, "analysed")) < 1:
            return f"{stage}, {int(100 * share)}%"
        return f"{stage}…" if stage is Stage.PENDING else stage.value

    def _colour(self, drive: Drive, column: Column) -> QColor:
        if column.field == "stage":
            busy = drive.recording in self._backlog and not drive.lacks_video
            return ACCENT if busy else STAGE_COLOURS.get(self._view.stage(drive), DIM)
        if column.field == "microsleeps" and figure(drive, "microsleeps"):
            return SLEEP
        return DIM if column.aside else TEXT

    def _tip(self, drive: Drive, column: Column) -> str:
        if column.field in ("peak_perclos", "peak_ors") and figure(drive, column.field) is not None:
            by = f" ({figure(drive, 'ors_by')})" if column.field == "peak_ors" else ""
            return f"In the window up to {short_time(figure(drive, f'{column.field}_s'))}{by}"
        return str(drive.recording) if column.field == "name" else ""


class ProgressCell(QStyledItemDelegate):
    """The text, with a bar in the room to its left."""

    def __init__(self, model: DriveTable, parent: QWidget) -> None:
        super().__init__(parent)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if (share := figure(self._model.drives[index.row()], "progress")) is None:
            return
        top = QRectF(option.rect).center().y() - BAR_HEIGHT / 2
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, width in (LINE, BAR_WIDTH), (ACCENT, share * BAR_WIDTH):
            painter.setBrush(colour)
            painter.drawRoundedRect(QRectF(option.rect.left() + 22, top, width, BAR_HEIGHT), 2, 2)
        painter.restore()
