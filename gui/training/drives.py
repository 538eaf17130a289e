"""The drives put forward for a study. They are read, and their ids stored, in the background."""

import html
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal

from ...core.agreement.blind import is_blind
from ...core.errors import LidwatchError
from ...core.jobs import Job, Progress
from ...core.review.ratings import Scale
from ...core.training.roster import READING, Listed, list_drives, name_driver, titles
from ..panels.table import ROOT, Index, Role
from ..preferences import recall, remember
from ..record.history import NAME_KEY
from ..tasks import Tasks
from ..text import NO_FIGURE, short_time
from ..theme import ACCENT, DIM, FAINT

if TYPE_CHECKING:
    from ..window import MainWindow

WIDEST = {
    "Drive": "2026-01-01 night drive.mp4",
    "Driver id": "Type an id here",
    "Length": "00:00:00",
    "Ratings": "00 ORS, 00 KSS",
    "": "",
}
DRIVER = list(WIDEST).index("Driver id")
REMEMBERED = "training/drives"


class Drives(QAbstractTableModel):
    changed = Signal()
    refused = Signal(str)

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.listed: list[Listed] = []
        self.scale: Scale | None = None
        """The ratings that the chosen study learns from."""
        self._titles: list[str] = []
        self._window = window
        self._resolved = cache(Path.resolve)  # Asked after every edit, and a share may be slow.
        self._tasks = Tasks(self)
        self._wanted = [Path(str(path)) for path in recall(REMEMBERED, [])]
        self._typed: dict[Path, str] = {}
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
        self._wanted += paths
        self._go_on()

    def stop_reading(self) -> None:
        """What is listed already stays."""
        if self.reading:
            self._wanted = []
            self._tasks.running[-1].cancel()

    def read_again(self) -> None:
        """With nothing listed, it starts from the review in the window."""
        folders = [drive.folder for drive in self.listed]
        self.add(folders if folders or self._wanted else filter(None, [self.open_folder]))

    def remove(self, rows: Iterable[int]) -> None:
        gone = {self.listed[row].folder for row in rows}
        self._removed |= gone
        self._show([drive for drive in self.listed if drive.folder not in gone])

    def follow_open_review(self) -> None:
        if (folder := self.open_folder) and any(drive.folder == folder for drive in self.listed):
            self._merge([Listed.of(self._window.workspace.review, folder)])

    def name(self, rows: Iterable[int], driver: str) -> None:
        for drive in [self.listed[row] for row in rows]:
            if drive.folder == self.open_folder:
                self._name_open_review(driver)
            elif not drive.fault:
                self._typed[drive.folder] = driver
        self._go_on()

    def wants_id(self, row: int) -> bool:
        drive = self.listed[row]
        return not (self._typed.get(drive.folder, drive.driver) or drive.left_out(self.scale))

    def close(self) -> None:
        """No typed id is lost to the window's closing."""
        self._tasks.abandon_all()
        while self._typed:
            with suppress(LidwatchError):
                name_driver(*self._typed.popitem(), recall(NAME_KEY, ""))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.listed)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(WIDEST)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return list(WIDEST)[section] if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() == DRIVER and not self.listed[index.row()].fault
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag(0))

    def data(self, index: Index, role: int = 0) -> Any:
        drive = self.listed[index.row()]
        driver, why = self._typed.get(drive.folder, drive.driver), drive.left_out(self.scale)
        if role == Role.DisplayRole:
            counts = (f"{len(given)} {scale}" for scale, given in drive.ratings.items() if given)
            return (
                self._titles[index.row()],
                "Type an id" if self.wants_id(index.row()) else driver,
                NO_FIGURE if drive.fault else short_time(drive.length_s),
                NO_FIGURE if drive.fault else ", ".join(counts) or "none",
                why and f"Left out: {why}",
            )[index.column()]
        if role == Role.EditRole:
            return driver
        if role == Role.ForegroundRole and (why or drive.folder in self._typed):
            return DIM if index.column() == len(WIDEST) - 1 else FAINT
        if role == Role.ForegroundRole and index.column() == DRIVER and not driver:
            return ACCENT
        if role == Role.ToolTipRole:
            return f"<p>{html.escape(str(drive.folder))}</p><p>{html.escape(why)}</p>"
        return None

    def _name_open_review(self, driver: str) -> None:
        session = self._window.workspace.session
        try:
            session.review.set_driver_id(driver)
        except LidwatchError as error:
            self.refused.emit(f"The id was not stored. {error}")
        session.changed.emit()

    def _go_on(self) -> None:
        """One job at a time, so that a reading never undoes an id and no lock is fought over."""
        idle = not self._tasks.running
        if idle and self._typed:
            self._store_id(*next(iter(self._typed.items())))
        elif idle and self._wanted:
            paths, self._wanted, self._removed = self._wanted, [], set()
            self._start(READING, list_drives(paths), self._take)
        self.changed.emit()

    def _store_id(self, folder: Path, driver: str) -> None:
        title, reviewer = "Storing the driver id", recall(NAME_KEY, "")

        def job() -> Job[Listed | LidwatchError]:
            yield Progress(title, 0, 0)
            try:
                return name_driver(folder, driver, reviewer)
            except LidwatchError as error:
                return error

        def stored(result: Listed | LidwatchError) -> None:
            if self._typed[folder] == driver:
                del self._typed[folder]
            if isinstance(result, LidwatchError):
                self.refused.emit(f"The id was not stored. {result}")
            elif any(drive.folder == folder for drive in self.listed):
                self._merge([result])

        self._start(title, job(), stored)

    def _start(self, title: str, job: Job[Any], take: Callable[[Any], None]) -> None:
        task = self._tasks.start(title, job)
        task.progressed.connect(self.changed)
        task.succeeded.connect(lambda result: (take(result), self._go_on()))
        task.cancelled.connect(self._go_on)

    def _take(self, found: tuple[list[Listed], dict[Path, str]]) -> None:
        drives, refusals = found
        gone = [drive.folder for drive in self.listed if drive.folder in refusals]
        drives += [Listed.unreadable(folder, refusals.pop(folder)) for folder in gone]
        self._merge(drive for drive in drives if drive.folder not in self._removed)
        self.follow_open_review()
        if refusals:
            more = f" (and {len(refusals) - 1} more)" if len(refusals) > 1 else ""
            self.refused.emit(next(iter(refusals.values())) + more)

    def _merge(self, drives: Iterable[Listed]) -> None:
        self._show(list({drive.folder: drive for drive in (*self.listed, *drives)}.values()))

    def _show(self, drives: list[Listed]) -> None:
        """Rows that stay are left in place, since one may be being typed in."""
        before = len(self.listed)
        if drives == self.listed:
            return
        self._titles = titles(drives)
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
            remember(REMEMBERED, [str(drive.folder) for drive in drives])
        self.changed.emit()
