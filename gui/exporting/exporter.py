"""The open review's tables, labels and report, and what its other exports share with them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...core.errors import LidwatchError
from ...core.exchange.exporting.formats import FORMATS, PEOPLE, Format
from ...core.exchange.exporting.planned import Planned, in_the_way
from ...core.jobs import Job
from ...core.wording import counted
from ..session import Session
from ..tasks import Tasks
from .dialog import FilesDialog
from .writer import ExportWriter, in_turn, paths_of

TICKED_AT_FIRST = "-frames.csv", "-events.csv", "-windows.csv"


class Exporter:
    def __init__(self, session: Session, tasks: Tasks, parent: QWidget) -> None:
        self._session = session
        self._review = session.review
        self._parent = parent
        self._writer = ExportWriter(parent, tasks, session.told.emit, session.failed.emit)
        self.stem = Path(self._review.name).stem
        # Beside the review folder, which is a place known to be writable.
        self.first_folder = self._folder = self._review.folder.resolve().with_name(
            f"{self.stem}-export"
        )
        self._ticked: dict[str, Sequence[str]] = {}

    def tables(self) -> None:
        self._ask("Export tables and labels", list(FORMATS.values()), TICKED_AT_FIRST)

    def report(self) -> None:
        formats = [format for format in FORMATS.values() if format.group == PEOPLE]
        self._ask("Export a report", formats, formats[0].endings)

    def write(self, what: str, exports: Sequence[Planned], remark: Callable[[], str] = str) -> None:
        """`remark` is called once all is written, for the end of the sentence that says so."""
        paths = paths_of(exports)

        def writing() -> Job[str]:
            yield from in_turn(exports)
            return f"Exported {what} to {paths[0].parent}{remark()}"

        try:
            self._writer.write(what, in_the_way(paths), writing(), self._tell)
        except LidwatchError as error:
            self._writer.fail(error)

    def _tell(self, done: str) -> None:
        self._session.told.emit(done)
        self._session.succeeded.emit()

    def _ask(self, title: str, formats: list[Format], at_first: Sequence[str]) -> None:
        def accept() -> None:
            self._folder, self._ticked[title] = dialog.folder, list(dialog.ticked)
            self._export(dialog.ticked)

        ticked = self._ticked.get(title, at_first)
        dialog = FilesDialog(title, self._session, self._folder, formats, ticked, self._parent)
        dialog.ask(accept)

    def _export(self, formats: dict[str, Format]) -> None:
        try:
            exports = [
                format.plan(self._review, self._folder / f"{self.stem}{ending}")
                for ending, format in formats.items()
            ]
        except LidwatchError as error:
            self._writer.fail(error)
        else:
            self.write(counted(len(exports), "file"), exports)
