"""The drives put forward for a study. They are read, and their ids stored, in the background.

The list of drives, in which typing on any row gives it a driver id.
"""

import html
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QLineEdit,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from ....core.review.blind import is_blind
from ....core.sleepiness.ratings import RatingScale
from ....core.training.drive_list import (
    READING,
    ListedDrive,
    list_drives,
    make_unique_titles,
    store_driver_id,
)
from ....core.utils.errors import LidwatchError
from ....core.utils.jobs import Job, Progress
from ...panels.annotations.history import NAME_KEY
from ...widgets.preferences import read_preference, write_preference
from ...widgets.tables import CELL_PADDING, ROOT, Index, Role
from ...widgets.tasks import Tasks
from ...widgets.text import NO_VALUE, short_time
from ...widgets.theme import ACCENT, DIM, FAINT

if TYPE_CHECKING:
    from ...app.window import MainWindow

WIDEST = {
    "Drive": "2026-01-01 night drive.mp4",
    "Driver id": "Type an id here",
    "Length": "00:00:00",
    "Ratings": "00 ORS, 00 KSS",
    "": "",
}
DRIVER = list(WIDEST).index("Driver id")
DRIVES_KEY = "training/drives"


class TrainingDrivesModel(QAbstractTableModel):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.listed: list[ListedDrive] = []
        self.scale: RatingScale | None = None
        """The ratings that the chosen study learns from."""
        self._titles: list[str] = []
        self._window = window
        self._resolved = cache(Path.resolve)  # Asked after every edit, and a share may be slow.
        self._tasks = Tasks(self)
        self._pending_paths = [Path(str(path)) for path in read_preference(DRIVES_KEY, [])]
        self._pending_ids: dict[Path, str] = {}
        """Ids that are on their way to the disk."""
        self._removed: set[Path] = set()
        """Since the reading that is under way began."""

    @property
    def activity(self) -> str:
        """Empty once the list is as on disk."""
        if not self._tasks.running:
            return ""
        now = self._tasks.running[0].progress
        return f"{now.task}: {now.done} of {now.total}" if now.total else f"{now.task}…"

    @property
    def reading(self) -> bool:
        return any(task.title == READING for task in self._tasks.running)

    @property
    def open_folder(self) -> Path | None:
        """Of the review in the window. A second reviewer's blind copy is no drive."""
        window = self._window
        if window.has_review and not is_blind(window.workspace.review):
            return self._resolved(window.workspace.review.folder)
        return None

    def add(self, paths: Iterable[Path]) -> None:
        self._pending_paths += paths
        self._start_next()

    def stop_reading(self) -> None:
        """What is listed already stays."""
        if self.reading:
            self._pending_paths = []
            self._tasks.running[-1].cancel()

    def read_again(self) -> None:
        """With nothing listed, it starts from the review in the window."""
        folders = [drive.folder for drive in self.listed]
        self.add(folders if folders or self._pending_paths else filter(None, [self.open_folder]))

    def remove(self, rows: Iterable[int]) -> None:
        gone = {self.listed[row].folder for row in rows}
        self._removed |= gone
        self._show([drive for drive in self.listed if drive.folder not in gone])

    def follow_open_review(self) -> None:
        if (folder := self.open_folder) and any(drive.folder == folder for drive in self.listed):
            self._merge([ListedDrive.from_review(self._window.workspace.review, folder)])

    def set_driver_id(self, rows: Iterable[int], driver: str) -> None:
        for drive in [self.listed[row] for row in rows]:
            if drive.folder == self.open_folder:
                self._set_id_of_open_review(driver)
            elif not drive.error:
                self._pending_ids[drive.folder] = driver
        self._start_next()

    def needs_id(self, row: int) -> bool:
        drive = self.listed[row]
        return not (
            self._pending_ids.get(drive.folder, drive.driver) or drive.exclusion_reason(self.scale)
        )

    def close(self) -> None:
        """No typed id is lost to the window's closing."""
        self._tasks.abandon_all()
        while self._pending_ids:
            with suppress(LidwatchError):
                store_driver_id(*self._pending_ids.popitem(), read_preference(NAME_KEY, ""))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listed)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(WIDEST)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return list(WIDEST)[section] if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() == DRIVER and not self.listed[index.row()].error
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag(0))

    def data(self, index: Index, role: int = 0) -> Any:
        drive = self.listed[index.row()]
        driver, why = (
            self._pending_ids.get(drive.folder, drive.driver),
            drive.exclusion_reason(self.scale),
        )
        if role == Role.DisplayRole:
            counts = (f"{len(given)} {scale}" for scale, given in drive.ratings.items() if given)
            return (
                self._titles[index.row()],
                "Type an id" if self.needs_id(index.row()) else driver,
                NO_VALUE if drive.error else short_time(drive.length_s),
                NO_VALUE if drive.error else ", ".join(counts) or "none",
                why and f"Left out: {why}",
            )[index.column()]
        if role == Role.EditRole:
            return driver
        if role == Role.ForegroundRole and (why or drive.folder in self._pending_ids):
            return DIM if index.column() == len(WIDEST) - 1 else FAINT
        if role == Role.ForegroundRole and index.column() == DRIVER and not driver:
            return ACCENT
        if role == Role.ToolTipRole:
            return f"<p>{html.escape(str(drive.folder))}</p><p>{html.escape(why)}</p>"
        return None

    def _set_id_of_open_review(self, driver: str) -> None:
        session = self._window.workspace.session
        try:
            session.review.set_driver_id(driver)
        except LidwatchError as error:
            self.failed.emit(f"The id was not stored. {error}")
        session.changed.emit()

    def _start_next(self) -> None:
        """One job at a time, so that a reading never undoes an id and no lock is fought over."""
        idle = not self._tasks.running
        if idle and self._pending_ids:
            self._store_id(*next(iter(self._pending_ids.items())))
        elif idle and self._pending_paths:
            paths, self._pending_paths, self._removed = self._pending_paths, [], set()
            self._start(READING, list_drives(paths), self._receive)
        self.changed.emit()

    def _store_id(self, folder: Path, driver: str) -> None:
        title, reviewer = "Storing the driver id", read_preference(NAME_KEY, "")

        def job() -> Job[ListedDrive | LidwatchError]:
            yield Progress(title, 0, 0)
            try:
                return store_driver_id(folder, driver, reviewer)
            except LidwatchError as error:
                return error

        def stored(result: ListedDrive | LidwatchError) -> None:
            if self._pending_ids[folder] == driver:
                del self._pending_ids[folder]
            if isinstance(result, LidwatchError):
                self.failed.emit(f"The id was not stored. {result}")
            elif any(drive.folder == folder for drive in self.listed):
                self._merge([result])

        self._start(title, job(), stored)

    def _start(self, title: str, job: Job[Any], take: Callable[[Any], None]) -> None:
        task = self._tasks.start(title, job)
        task.progressed.connect(self.changed)
        task.succeeded.connect(lambda result: (take(result), self._start_next()))
        task.cancelled.connect(self._start_next)

    def _receive(self, found: tuple[list[ListedDrive], dict[Path, str]]) -> None:
        drives, refusals = found
        gone = [drive.folder for drive in self.listed if drive.folder in refusals]
        drives += [ListedDrive.unreadable(folder, refusals.pop(folder)) for folder in gone]
        self._merge(drive for drive in drives if drive.folder not in self._removed)
        self.follow_open_review()
        if refusals:
            more = f" (and {len(refusals) - 1} more)" if len(refusals) > 1 else ""
            self.failed.emit(next(iter(refusals.values())) + more)

    def _merge(self, drives: Iterable[ListedDrive]) -> None:
        self._show(list({drive.folder: drive for drive in (*self.listed, *drives)}.values()))

    def _show(self, drives: list[ListedDrive]) -> None:
        """Rows that stay are left in place, since one may be being typed in."""
        before = len(self.listed)
        if drives == self.listed:
            return
        self._titles = make_unique_titles(drives)
        if len(drives) < before:
            self.beginResetModel()
            self.listed = drives
            self.endResetModel()
        elif len(drives) > before:
            self.beginInsertRows(ROOT, before, len(drives) - 1)
            self.listed = drives
            self.endInsertRows()
        self.listed = drives
        if len(drives) != before:
            write_preference(DRIVES_KEY, [str(drive.folder) for drive in drives])
        self.changed.emit()


Key = Qt.Key
Hint = QAbstractItemDelegate.EndEditHint
EMPTY = "Drop reviews here, or folders that hold them"


class TrainingDrivesView(QTableView):
    def __init__(self, drives: TrainingDrivesModel) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._drives = drives
        self.setAccessibleName("Drives")
        self.setModel(drives)
        self.setItemDelegate(_IdDelegate(self))
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QTableView.EditTrigger.AnyKeyPressed)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setSectionsClickable(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setStretchLastSection(True)
        for column, text in enumerate(WIDEST.values()):
            self.setColumnWidth(column, self.fontMetrics().horizontalAdvance(text) + CELL_PADDING)
        self.clicked.connect(self._edit_if_empty)
        self.doubleClicked.connect(lambda _: self.edit_id())
        drives.changed.connect(self.viewport().update)

    @property
    def selected_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def remove_selected(self) -> None:
        if rows := self.selected_rows:
            self._drives.remove(rows)
            self.selectRow(min(rows[0], len(self._drives.listed) - 1))

    def edit_id(self) -> None:
        index = self._at_id()
        editable = index.isValid() and index.flags() & Qt.ItemFlag.ItemIsEditable
        if editable and self.state() != QTableView.State.EditingState:
            self.edit(index)

    def store_id(self, row: int, driver: str) -> None:
        """For all the chosen rows, if it was typed in one of them."""
        self._drives.set_driver_id(
            self.selected_rows if row in self.selected_rows else [row], driver
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.state() == QTableView.State.EditingState:
            event.accept()  # The editor's Enter, which must not start the study.
        elif event.key() in (Key.Key_Delete, Key.Key_Backspace):
            self.remove_selected()
        elif event.key() in (Key.Key_Return, Key.Key_Enter, Key.Key_F2):
            self.edit_id()
        else:
            self._at_id()
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """A letter on a row that takes no id must not move the selection instead."""

    def closeEditor(self, editor: QWidget, hint: Hint) -> None:
        """Enter or Tab goes on to the next drive that lacks an id."""
        super().closeEditor(editor, Hint.NoHint)
        if hint in (Hint.SubmitModelCache, Hint.EditNextItem):
            later = range(self.currentIndex().row() + 1, len(self._drives.listed))
            if (row := next(filter(self._drives.needs_id, later), None)) is not None:
                self.setCurrentIndex(self._drives.index(row, DRIVER))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._drives.listed:
            with QPainter(self.viewport()) as painter:
                painter.setPen(DIM)
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, EMPTY)

    def _at_id(self) -> Index:
        index, choice = self.currentIndex().siblingAtColumn(DRIVER), self.selectionModel()
        choice.setCurrentIndex(index, choice.SelectionFlag.NoUpdate)
        return index

    def _edit_if_empty(self, index: Index) -> None:
        if index.column() == DRIVER and self._drives.needs_id(index.row()):
            self.edit_id()


class _IdDelegate(QStyledItemDelegate):
    def __init__(self, table: TrainingDrivesView) -> None:
        super().__init__(table)
        self._table = table

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QLineEdit) and editor.isModified():
            editor.setModified(False)
            self._table.store_id(index.row(), editor.text())
