"""Export tables, labels and the report. The other exports share the base dialog and the writer."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from ...core.exchange import PlannedExport, find_existing_files
from ...core.exchange.exporting import FORMATS, REPORT_GROUP, ExportFormat
from ...core.utils import Job, LidwatchError, format_count
from ..session import Session
from ..widgets import FormDialog, Tasks, ask_to_replace, choose_folder, make_label

MessageCallback = Callable[[str], object]
ResultCallback = Callable[[Any], object]
DEFAULT_ENDINGS = "-frames.csv", "-events.csv", "-windows.csv"


class ExportDialog(FormDialog):
    """A form that ends with the output folder. A subclass adds its rows, then `ask` opens it."""

    def __init__(self, title: str, session: Session | None, folder: Path, parent: QWidget) -> None:
        super().__init__(parent, title)
        self._suggested = folder
        self.folder_field = QLineEdit(str(folder))
        self.folder_field.textChanged.connect(self._check)
        browse = QPushButton("Choose…", autoDefault=False)
        browse.clicked.connect(lambda: choose_folder(self, "Export to", self._set_folder))
        self._folder_row = QHBoxLayout()
        self._folder_row.setSpacing(8)
        self._folder_row.addWidget(self.folder_field)
        self._folder_row.addWidget(browse)

        self.column.addLayout(self.form)
        if session and not session.review.state.signals.is_complete:
            warning = "The analysis is not finished: frames that it has not reached are unknown."
            self.column.addWidget(make_label(warning, "failure", wrap=True))
        self.export_button = self.add_buttons("Export")

    @property
    def folder(self) -> Path:
        """The output folder. A name without a path goes beside the suggested folder."""
        return self._suggested.parent / Path(self.folder_field.text().strip()).expanduser()

    def ask(self, export: Callable[[], object]) -> None:
        """Add the folder row and open the dialog. `export` is called if it is accepted."""
        self.form.addRow("Folder", self._folder_row)
        self._check()
        self.accepted.connect(export)
        self.open()

    def has_selection(self) -> bool:
        """Return whether the choices leave anything to export."""
        return True

    def _set_folder(self, folder: Path) -> None:
        self.folder_field.setText(str(folder))

    def _check(self) -> None:
        named = bool(self.folder_field.text().strip())
        self.export_button.setEnabled(named and self.has_selection())


class FormatsDialog(ExportDialog):
    """An export dialog with a check box for each file that the formats can write."""

    def __init__(
        self,
        title: str,
        session: Session,
        folder: Path,
        formats: Iterable[ExportFormat],
        ticked: Collection[str],
        parent: QWidget,
    ) -> None:
        super().__init__(title, session, folder, parent)
        self._formats: dict[str, ExportFormat] = {}
        self.boxes: dict[str, QCheckBox] = {}
        """By the ending of the file's name."""
        group = None
        for format in formats:
            description = format.description[0].lower() + format.description[1:]
            for ending, suffix in zip(format.endings, format.suffixes, strict=True):
                form = f" as {suffix[1:].upper()}" if len(format.endings) > 1 else ""
                box = QCheckBox(f"{format.title}{form}: {description}")
                box.setChecked(ending in ticked)
                box.toggled.connect(self._check)
                self.form.addRow(" " if format.group == group else format.group, box)
                self._formats[ending], self.boxes[ending], group = format, box, format.group

    @property
    def ticked(self) -> dict[str, ExportFormat]:
        """The chosen formats, by the ending of the file's name."""
        return {end: self._formats[end] for end, box in self.boxes.items() if box.isChecked()}

    def has_selection(self) -> bool:
        return bool(self.ticked)


class ExportWriter:
    """Runs export jobs in the background, after asking before any file is replaced."""

    def __init__(
        self, parent: QWidget, tasks: Tasks, announce: MessageCallback, warn: MessageCallback
    ) -> None:
        self._parent, self._tasks, self._announce, self._warn = parent, tasks, announce, warn

    def write(
        self, what: str, replaced: Sequence[Path], job: Job[Any], then: ResultCallback
    ) -> None:
        """Start the job, first asking if `replaced` lists any files."""
        if replaced:
            ask_to_replace(self._parent, replaced, lambda: self.start(what, job, then))
        else:
            self.start(what, job, then)

    def start(self, what: str, job: Job[Any], then: ResultCallback) -> None:
        """Start the job without asking. `then` is called with its result."""
        task = self._tasks.start(f"Exporting {what}", job)
        task.lost_if_stopped = True
        task.succeeded.connect(then)
        task.cancelled.connect(lambda: self._announce("Export cancelled; finished files are kept"))
        task.failed.connect(lambda error: self.fail(error))

    def fail(self, error: LidwatchError) -> None:
        self._warn(f"The export stopped. {error}")


def list_paths(exports: Sequence[PlannedExport]) -> list[Path]:
    return [path for export in exports for path in export.paths]


def write_in_turn(exports: Sequence[PlannedExport]) -> Job[None]:
    """Run the exports one after another, as one job."""
    for export in exports:
        yield from export.job


class FileExporter:
    """Exports the open review, and remembers the folder and formats until it is closed."""

    def __init__(self, session: Session, tasks: Tasks, parent: QWidget) -> None:
        self._session = session
        self._review = session.review
        self._parent = parent
        self._writer = ExportWriter(parent, tasks, session.message.emit, session.failed.emit)
        self.stem = Path(self._review.state.name).stem
        # Beside the review folder, which is known to be writable.
        self.default_folder = self._folder = self._review.folder.resolve().with_name(
            f"{self.stem}-export"
        )
        self._ticked: dict[str, Sequence[str]] = {}

    def export_tables(self) -> None:
        self._ask("Export tables and labels", list(FORMATS.values()), DEFAULT_ENDINGS)

    def export_report(self) -> None:
        formats = [format for format in FORMATS.values() if format.group == REPORT_GROUP]
        self._ask("Export a report", formats, formats[0].endings)

    def write(
        self, what: str, exports: Sequence[PlannedExport], suffix_text: Callable[[], str] = str
    ) -> None:
        """Write the exports. `suffix_text` is called afterwards, for the end of the message."""
        paths = list_paths(exports)

        def write_all() -> Job[str]:
            yield from write_in_turn(exports)
            return f"Exported {what} to {paths[0].parent}{suffix_text()}"

        try:
            self._writer.write(what, find_existing_files(paths), write_all(), self._announce)
        except LidwatchError as error:
            self._writer.fail(error)

    def _announce(self, done: str) -> None:
        self._session.message.emit(done)
        self._session.succeeded.emit()

    def _ask(self, title: str, formats: list[ExportFormat], default_endings: Sequence[str]) -> None:
        def accept() -> None:
            self._folder, self._ticked[title] = dialog.folder, list(dialog.ticked)
            self._export(dialog.ticked)

        ticked = self._ticked.get(title, default_endings)
        dialog = FormatsDialog(title, self._session, self._folder, formats, ticked, self._parent)
        dialog.ask(accept)

    def _export(self, formats: dict[str, ExportFormat]) -> None:
        try:
            exports = [
                format.plan(self._review.state, self._folder / f"{self.stem}{ending}")
                for ending, format in formats.items()
            ]
        except LidwatchError as error:
            self._writer.fail(error)
        else:
            self.write(format_count(len(exports), "file"), exports)
