"""Export a study's summary table, or the clips of many drives, with a dialog for each."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QRadioButton

from ....core.exchange import find_existing_files
from ....core.exchange.clips import MAX_NAME_BYTES, sanitise_file_name
from ....core.study import ClipOptions, Drive, Study, StudyClips, plan_summary_table
from ....core.utils import Job, format_count
from ...dialogs import (
    BaseClipsDialog,
    ClipChoices,
    ExportDialog,
    ExportWriter,
    MessageCallback,
    describe_other_files,
    list_paths,
    mention_left_out,
    write_in_turn,
)
from ...widgets import Tasks
from .page import StudyPage


class DriveScopeRows:
    """The radio buttons that choose which drives to export: all, the listed or the selected."""

    def __init__(self, dialog: ExportDialog, page: StudyPage) -> None:
        self.all = QRadioButton(f"All {format_count(page.drive_count, 'recording')}")
        self.listed = QRadioButton(f"Those that match the filter ({len(page.listed):,})")
        self.selected = QRadioButton(f"Those selected ({len(page.selected):,})")
        self._subsets = {self.listed: page.listed, self.selected: page.selected}
        self.all.setChecked(True)
        self.listed.setEnabled(page.options.is_filtered and bool(page.listed))
        self.selected.setEnabled(bool(page.selected))
        for title, button in ("Drives", self.all), (" ", self.listed), (" ", self.selected):
            dialog.form.addRow(title, button)

    @property
    def drives(self) -> Sequence[Drive] | None:
        """The chosen drives, or None for all that the study has when the export begins."""
        checked = (drives for button, drives in self._subsets.items() if button.isChecked())
        return next(checked, None)


class SummaryDialog(ExportDialog):
    """Asks which drives to summarise, and in which formats."""

    def __init__(self, page: StudyPage, folder: Path) -> None:
        super().__init__("Export the study's summary", None, folder, page)
        self.scope = DriveScopeRows(self, page)
        self.boxes = {
            ".csv": QCheckBox("CSV: a row for each drive, with a provenance file beside it"),
            ".xlsx": QCheckBox("Workbook: the same for Excel, with a sheet of provenance"),
        }
        self.boxes[".csv"].setChecked(True)
        for title, box in zip(("Summary", " "), self.boxes.values(), strict=True):
            self.form.addRow(title, box)
            box.toggled.connect(self._check)

    @property
    def suffixes(self) -> list[str]:
        return [suffix for suffix, box in self.boxes.items() if box.isChecked()]

    def has_selection(self) -> bool:
        return bool(self.suffixes)


class StudyClipsDialog(BaseClipsDialog):
    """Asks which events of which drives to export as clips, and how to render them."""

    def __init__(self, page: StudyPage, previous: ClipChoices) -> None:
        super().__init__("Export the study's clips", None, previous.folder, page)
        self.scope = DriveScopeRows(self, page)
        self.form.addRow("Clips of", self._make_filter_panel(indent=0))
        self._add_clip_options(previous, "Join the clips of each drive into one reel")

    @property
    def options(self) -> ClipOptions:
        return ClipOptions(
            self.event_filter,
            (self.lead_in.value(), self.lead_out.value()),
            burned=self.burned.isChecked(),
            masked=self.masked.isChecked(),
            reel=self.reel.isChecked(),
        )

    def has_selection(self) -> bool:
        return bool(self.event_filter.kinds and self.event_filter.statuses)


class _Outcome(NamedTuple):
    written: str
    """What was written and where, in words."""
    failures: list[str]
    """Why each drive that was left out could not be exported."""


class _Plan(NamedTuple):
    existing: list[Path]
    """The files that would be replaced."""
    job: Job[_Outcome]


class StudyExporter:
    """Exports in two background steps, planning then writing, and asks before replacing files.

    The drives are read again for each export, so that it never uses the page's cached rows.
    """

    def __init__(
        self, study: Study, page: StudyPage, tasks: Tasks, show_message: MessageCallback
    ) -> None:
        self._study, self._page, self._show_message = study, page, show_message
        self._writer = ExportWriter(page, tasks, show_message, self._show_failure)
        self._stem = sanitise_file_name(study.name, MAX_NAME_BYTES) or "study"
        self._previous = ClipChoices((study.out or study.folder) / f"{self._stem}-export")

    def export_summary(self) -> None:
        """Ask for the options, then write a table with one row for each drive."""

        def accept() -> None:
            self._previous = replace(self._previous, folder=dialog.folder)
            paths = [dialog.folder / f"{self._stem}-summary{suffix}" for suffix in dialog.suffixes]
            self._export("the summary", self._plan_summary(dialog.scope.drives, paths))

        dialog = SummaryDialog(self._page, self._previous.folder)
        dialog.ask(accept)

    def export_clips(self) -> None:
        """Ask for the options, then write a clip of each matching event."""

        def accept() -> None:
            options = dialog.options
            self._previous = ClipChoices(
                dialog.folder, options.leads_s, options.burned, options.masked, options.reel
            )
            clips = StudyClips(self._study, options, dialog.folder)
            self._export("clips", self._plan_clips(dialog.scope.drives, clips))

        dialog = StudyClipsDialog(self._page, self._previous)
        dialog.ask(accept)

    def _read_drives(self, chosen: Sequence[Drive] | None) -> Job[list[Drive]]:
        drives = yield from self._study.read_drives()
        if chosen is None:
            return drives
        paths = {drive.path for drive in chosen}
        return [drive for drive in drives if drive.path in paths or drive.recording in paths]

    def _plan_summary(self, chosen: Sequence[Drive] | None, paths: list[Path]) -> Job[_Plan]:
        drives = yield from self._read_drives(chosen)
        tables = [plan_summary_table(self._study, drives, path) for path in paths]

        def write() -> Job[_Outcome]:
            yield from write_in_turn(tables)
            count = format_count(len(drives), "drive")
            return _Outcome(f"the summary of {count} to {paths[0].parent}", [])

        return _Plan(find_existing_files(list_paths(tables)), write())

    def _plan_clips(self, chosen: Sequence[Drive] | None, clips: StudyClips) -> Job[_Plan]:
        yield from clips.plan((yield from self._read_drives(chosen)))

        def write() -> Job[_Outcome]:
            yield from clips.write()
            masked = clips.options.masked
            count = format_count(clips.clips, "masked clip" if masked else "clip")
            others = describe_other_files(clips.folder, masked, clips.leftovers)
            others += mention_left_out(clips.possible_left_out)
            return _Outcome(f"{count} to {clips.folder}{others}", clips.failures)

        return _Plan(find_existing_files(clips.paths), write())

    def _export(self, what: str, planning: Job[_Plan]) -> None:
        def write(plan: _Plan) -> None:
            self._writer.write(what, plan.existing, plan.job, self._show_outcome)

        self._writer.start(what, planning, write)

    def _show_outcome(self, outcome: _Outcome) -> None:
        failures = outcome.failures
        ending = f"; {format_count(len(failures), 'drive')} left out" if failures else ""
        self._show_message(f"Exported {outcome.written}{ending}")
        self._page.show_failures("No clips", failures)

    def _show_failure(self, text: str) -> None:
        self._show_message(text)
        self._page.failure.set_message(text)
