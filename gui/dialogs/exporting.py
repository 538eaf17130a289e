"""Export tables, labels and the report. The other exports share the base dialog and the writer."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QPushButton, QWidget

from ...core.exchange import (
    MaskedReview,
    PlannedExport,
    build_provenance,
    describe_key,
    find_existing_files,
    is_finished,
    open_masked,
)
from ...core.exchange.clips import LEAD_S, ClipPlan, ClipStyle, write_clips
from ...core.exchange.exporting import FORMATS, ExportFormat
from ...core.review import ReviewState
from ...core.utils import Job, LidwatchError, format_count
from ..session import Session
from ..widgets import FormDialog, Tasks, ask_to_replace, choose_folder, make_label
from .exported import show_exported

MessageCallback = Callable[[str], object]
ResultCallback = Callable[[Any], object]
DEFAULT_ENDINGS = "-frames.csv", "-events.csv", "-windows.csv"
MASKED_FOLDER = "masked-export"
"""Suggested for a masked export, since the usual folder bears a name and holds other exports."""
MASK_TEXT = "Mask: pseudonyms in place of names, and no notes or conclusion"


@dataclass(frozen=True)
class ClipChoices:
    """The choices of the last export, which the next dialog starts from."""

    folder: Path
    leads_s: tuple[float, float] = LEAD_S, LEAD_S
    style: ClipStyle = field(default_factory=ClipStyle)
    reel: bool = False


class ExportDialog(FormDialog):
    """A form that ends with the output folder. A subclass adds its rows, then `ask` opens it."""

    def __init__(self, title: str, session: Session | None, folder: Path, parent: QWidget) -> None:
        super().__init__(parent, title)
        self._suggested = self._unmasked_folder = folder
        self.folder_field = QLineEdit(str(folder))
        self.folder_field.textChanged.connect(self._check)
        browse = QPushButton("Choose…", autoDefault=False)
        browse.clicked.connect(lambda: choose_folder(self, "Export to", self._set_folder))
        self._folder_row = QHBoxLayout()
        self._folder_row.setSpacing(8)
        self._folder_row.addWidget(self.folder_field)
        self._folder_row.addWidget(browse)

        self.column.addLayout(self.form)
        if session and not is_finished(session.review.state):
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

    def add_mask_option(self, checked: bool = False, text: str = MASK_TEXT) -> QCheckBox:
        """Add a row with the box that masks the export, and moves it to a folder of its own."""
        box = QCheckBox(text)
        box.toggled.connect(self._suggest_folder)
        box.setChecked(checked)
        self.form.addRow("Privacy", box)
        return box

    def has_selection(self) -> bool:
        """Return whether the choices leave anything to export."""
        return True

    def _set_folder(self, folder: Path) -> None:
        self.folder_field.setText(str(folder))

    def _suggest_folder(self, masked: bool) -> None:
        """Change between the two suggested folders, but keep one that the user chose."""
        usual, apart = self._unmasked_folder, self._unmasked_folder.with_name(MASKED_FOLDER)
        if masked and self.folder == usual and usual.name.endswith("-export"):
            self._set_folder(apart)
        elif not masked and self.folder == apart:
            self._set_folder(usual if usual != apart else usual.with_name("unmasked-export"))

    def _check(self) -> None:
        named = bool(self.folder_field.text().strip())
        self.export_button.setEnabled(named and self.has_selection())


class FormatsDialog(ExportDialog):
    """An export dialog with a check box for each file that the formats can write."""

    def __init__(
        self,
        title: str,
        session: Session,
        exporter: "FileExporter",
        formats: Iterable[ExportFormat],
        ticked: Collection[str],
        parent: QWidget,
    ) -> None:
        super().__init__(title, session, exporter.folder, parent)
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
        self.masked = self.add_mask_option(exporter.previous.style.masked)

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


def export_clip_plan(plan: ClipPlan, review: ReviewState) -> PlannedExport:
    def write() -> Job[None]:
        yield from write_clips(plan, build_provenance(review))

    return PlannedExport(plan.paths, write())


def get_stem(review: ReviewState) -> str:
    """Return what the names of a review's exports begin with."""
    return Path(review.name).stem


class FileExporter:
    """Exports the open review, and remembers the choices until it is closed.

    A mask thus stays on from one export to the next, whatever their kinds.
    """

    def __init__(self, session: Session, tasks: Tasks, parent: QWidget) -> None:
        self._session, self._parent, state = session, parent, session.review.state
        self._writer = ExportWriter(parent, tasks, session.message.emit, session.failed.emit)
        # Beside the review folder, which is known to be writable.
        self.folder = state.folder.resolve().with_name(f"{get_stem(state)}-export")
        """Where tables and reports go. Clips and pictures have theirs in `previous`."""
        self.previous = ClipChoices(
            self.folder, style=ClipStyle(blurred=state.signals.footage.face_count > 1)
        )
        self.ticked: dict[str, Sequence[str]] = {}
        """The chosen formats, by the title of their dialog."""

    def export_tables(self) -> None:
        def write() -> None:
            review, exports = self.plan_formats(dialog)
            self.write(format_count(len(exports), "file"), review, exports, dialog.folder)

        title = "Export tables and labels"
        ticked = self.ticked.get(title, DEFAULT_ENDINGS)
        dialog = FormatsDialog(title, self._session, self, FORMATS.values(), ticked, self._parent)
        dialog.ask(lambda: self.attempt(write))

    def plan_formats(self, dialog: FormatsDialog) -> tuple[ReviewState, list[PlannedExport]]:
        """Remember an accepted dialog's choices, and return the review and its planned files."""
        self.folder, self.ticked[dialog.windowTitle()] = dialog.folder, list(dialog.ticked)
        style = replace(self.previous.style, masked=dialog.masked.isChecked())
        self.previous = replace(self.previous, style=style)
        self._store_drafts()
        review = self.get_review(dialog.folder)
        return review, [
            format.plan(review, self.folder / f"{get_stem(review)}{ending}")
            for ending, format in dialog.ticked.items()
        ]

    def get_review(self, folder: Path) -> ReviewState:
        """Return the state to export to `folder`, under pseudonyms if the mask is on."""
        state = self._session.review.state
        return open_masked(state, [folder]) if self.previous.style.masked else state

    def attempt(self, step: Callable[[], object]) -> bool:
        """Call `step`, and show why nothing was exported if it fails."""
        return self._session.try_change(step, "Nothing was exported.")

    def write(
        self,
        what: str,
        review: ReviewState,
        exports: Sequence[PlannedExport],
        folder: Path,
        suffix_text: Callable[[], str] = str,
    ) -> None:
        """Write the exports. `suffix_text` is called afterwards, for the end of the message."""

        def write_all() -> Job[str]:
            yield from write_in_turn(exports)
            return f"Exported {what} to {folder}{suffix_text()}"

        def announce(done: str) -> None:
            self._session.message.emit(done)
            self._session.succeeded.emit()
            key = f" {describe_key(review.pseudonyms)}" if isinstance(review, MaskedReview) else ""
            show_exported(self._parent, f"{done}.{key}", folder)

        self._writer.write(what, find_existing_files(list_paths(exports)), write_all(), announce)

    def _store_drafts(self) -> None:
        """Store a note that was typed without Enter, so that the export has what is on screen."""
        review = self._session.review
        revision = review.state.revision
        review.flush()
        if review.state.revision != revision:
            self._session.announce_change("Saved the note")
