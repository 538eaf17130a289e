"""List the drives to train on, and let the user type their driver ids."""

import html
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QLineEdit,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from ....core.review.storage import reviewer_name
from ....core.training import READING, ListedDrive, list_drives, make_unique_titles, store_driver_id
from ....core.training.drive_list import NeededLabels
from ....core.training.eye_options import EyeLabels
from ....core.utils import Job, LidwatchError, Progress, format_count, format_timecode
from ...session import Session
from ...widgets import (
    ACCENT,
    CELL_PADDING,
    DIM,
    FAINT,
    NO_VALUE,
    ROOT,
    Index,
    Role,
    Tasks,
    read_preference,
    write_preference,
)

WIDEST = {
    "Drive": "2026-01-01 night drive.mp4",
    "Driver id": "Type an id here",
    "Length": "00:00:00",
    "Labels": "00 ORS, 00 KSS",
    "": "",
}
DRIVER = list(WIDEST).index("Driver id")
CELL_ROLES = {Role.DisplayRole, Role.EditRole, Role.ForegroundRole, Role.ToolTipRole}
DRIVES_KEY = "training/drives"
Key = Qt.Key
Hint = QAbstractItemDelegate.EndEditHint
PLACEHOLDER = "Drop reviews here, or folders that hold them"


class TrainingDrivesModel(QAbstractTableModel):
    """The listed drives. It reads them, and stores their ids, in the background."""

    changed = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.listed: list[ListedDrive] = []
        self.labels: NeededLabels = None
        """The ratings or labels that the chosen experiment learns from."""
        self._titles: list[str] = []
        self._session: Session | None = None
        self._resolved = cache(Path.resolve)  # Called after every edit; a share may be slow.
        self._tasks = Tasks(self)
        self._pending_paths = [Path(str(path)) for path in read_preference(DRIVES_KEY, [])]
        self._pending_ids: dict[Path, str] = {}
        """The ids that have been typed but are not stored yet."""
        self._removed: set[Path] = set()
        """The drives that the user has removed since the current search began."""

    @property
    def activity(self) -> str:
        """The progress of the background work, or "" when there is none."""
        if not self._tasks.running:
            return ""
        now = self._tasks.running[0].progress
        return f"{now.task}: {now.done} of {now.total}" if now.total else f"{now.task}…"

    @property
    def reading(self) -> bool:
        return any(task.title == READING for task in self._tasks.running)

    @property
    def open_folder(self) -> Path | None:
        """The folder of the review in the window, unless that is blind."""
        if self._session and not self._session.review.state.blind:
            return self._resolved(self._session.review.folder)
        return None

    def add(self, paths: Iterable[Path]) -> None:
        """List these reviews, and those inside these folders."""
        self._pending_paths += paths
        self._start_next()

    def stop_reading(self) -> None:
        """Cancel the search, keeping the drives that are listed already."""
        if self.reading:
            self._pending_paths = []
            self._tasks.running[-1].cancel()

    def read_again(self) -> None:
        """Refresh the listed drives or, if there are none, list the open review."""
        folders = [drive.folder for drive in self.listed]
        self.add(folders if folders or self._pending_paths else filter(None, [self.open_folder]))

    def remove(self, rows: Iterable[int]) -> None:
        gone = {self.listed[row].folder for row in rows}
        self._removed |= gone
        self._show([drive for drive in self.listed if drive.folder not in gone])

    def set_open_review(self, session: Session | None) -> None:
        """Follow the review in the window, whose row is updated from memory."""
        self._session = session
        self._update_open_review()

    def set_driver_id(self, rows: Iterable[int], driver: str) -> None:
        for drive in [self.listed[row] for row in rows]:
            if self._session and drive.folder == self.open_folder:
                self._set_id_of_open_review(self._session, driver)
            elif not drive.error:
                self._pending_ids[drive.folder] = driver
        self._start_next()

    def needs_id(self, row: int) -> bool:
        """Return whether a usable drive still lacks a driver id."""
        drive = self.listed[row]
        return not (
            self._pending_ids.get(drive.folder, drive.driver) or drive.exclusion_reason(self.labels)
        )

    def close(self) -> None:
        """Stop the background work, and store the ids that are still pending."""
        self._tasks.abandon_all()
        while self._pending_ids:
            with suppress(LidwatchError):
                store_driver_id(*self._pending_ids.popitem(), reviewer_name())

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
        if role not in CELL_ROLES:  # Qt asks for seven roles of every cell that it paints.
            return None
        drive = self.listed[index.row()]
        driver = self._pending_ids.get(drive.folder, drive.driver)
        reason = drive.exclusion_reason(self.labels)
        if role == Role.DisplayRole:
            counts = (f"{len(given)} {scale}" for scale, given in drive.ratings.items() if given)
            if isinstance(self.labels, EyeLabels):
                counts = [format_count(drive.labelled_frames, "frame")]
            return (
                self._titles[index.row()],
                "Type an id" if self.needs_id(index.row()) else driver,
                NO_VALUE if drive.error else format_timecode(drive.length_s, 0, short=True),
                NO_VALUE if drive.error else ", ".join(counts) or "none",
                reason and f"Left out: {reason}",
            )[index.column()]
        if role == Role.EditRole:
            return driver
        if role == Role.ForegroundRole and (reason or drive.folder in self._pending_ids):
            return DIM if index.column() == len(WIDEST) - 1 else FAINT
        if role == Role.ForegroundRole and index.column() == DRIVER and not driver:
            return ACCENT
        if role == Role.ToolTipRole:
            return f"<p>{html.escape(str(drive.folder))}</p><p>{html.escape(reason)}</p>"
        return None

    def _update_open_review(self) -> None:
        folder = self.open_folder
        if self._session and folder and any(drive.folder == folder for drive in self.listed):
            self._merge([ListedDrive.from_review(self._session.review.state, folder)])

    def _set_id_of_open_review(self, session: Session, driver: str) -> None:
        try:
            session.review.set_driver_id(driver)
        except LidwatchError as error:
            self.failed.emit(f"The id was not stored. {error}")
        session.changed.emit()

    def _start_next(self) -> None:
        """Start the next job. One runs at a time, so a read never undoes an id."""
        idle = not self._tasks.running
        if idle and self._pending_ids:
            self._store_id(*next(iter(self._pending_ids.items())))
        elif idle and self._pending_paths:
            paths, self._pending_paths, self._removed = self._pending_paths, [], set()
            self._start(READING, list_drives(paths), self._receive)
        self.changed.emit()

    def _store_id(self, folder: Path, driver: str) -> None:
        title, reviewer = "Storing the driver id", reviewer_name()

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

    def _start(self, title: str, job: Job[Any], receive: Callable[[Any], None]) -> None:
        task = self._tasks.start(title, job)
        task.progressed.connect(self.changed)
        task.succeeded.connect(lambda result: (receive(result), self._start_next()))
        task.cancelled.connect(self._start_next)

    def _receive(self, found: tuple[list[ListedDrive], dict[Path, str]]) -> None:
        drives, errors = found
        gone = [drive.folder for drive in self.listed if drive.folder in errors]
        drives += [ListedDrive.unreadable(folder, errors.pop(folder)) for folder in gone]
        self._merge(drive for drive in drives if drive.folder not in self._removed)
        self._update_open_review()
        if errors:
            more = f" (and {len(errors) - 1} more)" if len(errors) > 1 else ""
            self.failed.emit(next(iter(errors.values())) + more)

    def _merge(self, drives: Iterable[ListedDrive]) -> None:
        self._show(list({drive.folder: drive for drive in (*self.listed, *drives)}.values()))

    def _show(self, drives: list[ListedDrive]) -> None:
        """Replace the list, leaving rows in place since one may be being edited."""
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


class TrainingDrivesView(QTableView):
    """The table of drives. Typing on a row edits its driver id."""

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
        index = self._move_to_id_column()
        editable = index.isValid() and index.flags() & Qt.ItemFlag.ItemIsEditable
        if editable and self.state() != QTableView.State.EditingState:
            self.edit(index)

    def store_id(self, row: int, driver: str) -> None:
        """Set the id of `row`, and of the whole selection if `row` is in it."""
        self._drives.set_driver_id(
            self.selected_rows if row in self.selected_rows else [row], driver
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.state() == QTableView.State.EditingState:
            event.accept()  # The editor's Enter, which must not start the experiment.
        elif event.key() in (Key.Key_Delete, Key.Key_Backspace):
            self.remove_selected()
        elif event.key() in (Key.Key_Return, Key.Key_Enter, Key.Key_F2):
            self.edit_id()
        else:
            self._move_to_id_column()
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Ignore typing on a row that takes no id."""

    def closeEditor(self, editor: QWidget, hint: Hint) -> None:
        """After Enter or Tab, move to the next drive that lacks an id."""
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
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, PLACEHOLDER)

    def _move_to_id_column(self) -> Index:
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
