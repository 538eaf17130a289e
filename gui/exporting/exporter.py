"""Exports from the window: ask what and where, ask before overwriting, write in the background."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...core.errors import LidwatchError
from ...core.exchange.exporting.formats import FORMATS, PEOPLE, Format
from ...core.exchange.exporting.planned import in_the_way
from ...core.jobs import Job
from ...core.wording import counted
from ..dialogs.messages import ask_to_replace
from ..session import Session
from ..tasks import Tasks
from .dialog import FilesDialog

TICKED_AT_FIRST = "-frames.csv", "-events.csv", "-windows.csv"


class Exporter:
    def __init__(self, session: Session, tasks: Tasks, parent: QWidget) -> None:
        self._session = session
        self._review = session.review
        self._tasks = tasks
        self._parent = parent
        self._stem = Path(self._review.name).stem
        # Beside the review folder, which is a place known to be writable.
        self._folder = self._review.folder.resolve().with_name(f"{self._stem}-export")
        self._ticked: dict[str, Sequence[str]] = {}

    def tables(self) -> None:
        self._ask("Export tables and labels", list(FORMATS.values()), TICKED_AT_FIRST)

    def report(self) -> None:
        formats = [format for format in FORMATS.values() if format.group == PEOPLE]
        self._ask("Export a report", formats, formats[0].endings)

    def write(self, what: str, paths: Sequence[Path], job: Callable[[], Job[str]]) -> None:
        """The job returns what to add to the word that it has finished."""
        told, folder = self._session.told, paths[0].parent

        def start() -> None:
            task = self._tasks.start(f"Exporting {what}", job())
            task.lost_if_stopped = True
            task.succeeded.connect(lambda note: told.emit(f"Exported {what} to {folder}{note}"))
            task.succeeded.connect(self._session.succeeded)
            task.cancelled.connect(lambda: told.emit("Export cancelled; finished files are kept"))
            task.failed.connect(self._fail)

        try:
            existing = in_the_way(paths)
        except LidwatchError as error:
            self._fail(error)
            return
        if existing:
            ask_to_replace(self._parent, existing, start)
        else:
            start()

    def _ask(self, title: str, formats: list[Format], at_first: Sequence[str]) -> None:
        def accept() -> None:
            self._folder, self._ticked[title] = dialog.folder, list(dialog.ticked)
            self._export(dialog.ticked)

        ticked = self._ticked.get(title, at_first)
        dialog = FilesDialog(title, self._session, self._folder, formats, ticked, self._parent)
        dialog.accepted.connect(accept)
        dialog.open()

    def _export(self, formats: dict[str, Format]) -> None:
        try:
            exports = [
                format.plan(self._review, self._folder / f"{self._stem}{ending}")
                for ending, format in formats.items()
            ]
        except LidwatchError as error:
            self._fail(error)
            return

        def write_all() -> Job[str]:
            for export in exports:
                yield from export.job
            return ""

        paths = [path for export in exports for path in export.paths]
        self.write(counted(len(exports), "file"), paths, write_all)

    def _fail(self, error: LidwatchError) -> None:
        self._session.failed.emit(f"The export stopped. {error}")
