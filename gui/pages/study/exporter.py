"""What to export of a study, of which drives, and where.

A study's exports: its drives are read afresh, and nothing is replaced without asking.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QRadioButton, QWidget

from ....core.exchange.clips.rendering import MAX_NAME_BYTES, sanitise_file_name
from ....core.exchange.targets import find_existing_files
from ....core.study.clips import ClipOptions, StudyClips
from ....core.study.drive import Drive
from ....core.study.summary_table import plan_summary_table
from ....core.utils.jobs import Job
from ....core.utils.text import format_count
from ...dialogs.clips import BaseClipsDialog, ClipChoices, describe_other_files
from ...dialogs.exporting import ExportDialog, ExportWriter, list_paths, write_in_turn
from .page import StudyPage

if TYPE_CHECKING:
    from ...app.window import MainWindow
    from .session import StudySession


class DriveScopeRows:
    """The rows of a form that choose among the drives."""

    def __init__(self, dialog: ExportDialog, page: StudyPage, everything: int) -> None:
        self.all = QRadioButton(f"All {format_count(everything, 'recording')}")
        self.listed = QRadioButton(f"Those that pass the filter ({len(page.listed):,})")
        self.selected = QRadioButton(f"Those selected ({len(page.selected):,})")
        self._some = {self.listed: page.listed, self.selected: page.selected}
        self.all.setChecked(True)
        self.listed.setEnabled(page.view.is_filtered and bool(page.listed))
        self.selected.setEnabled(bool(page.selected))
        for title, choice in ("Drives", self.all), (" ", self.listed), (" ", self.selected):
            dialog.form.addRow(title, choice)

    @property
    def drives(self) -> Sequence[Drive] | None:
        """None is all of them, as they are when the export begins."""
        return next((some for choice, some in self._some.items() if choice.isChecked()), None)


class SummaryDialog(ExportDialog):
    def __init__(self, page: StudyPage, everything: int, folder: Path, parent: QWidget) -> None:
        super().__init__("Export the study's summary", None, folder, parent)
        self.which = DriveScopeRows(self, page, everything)
        self.boxes = {
            ".csv": QCheckBox("CSV: a row for each drive, with its origin beside it"),
            ".xlsx": QCheckBox("Workbook: the same for Excel, with a sheet of origins"),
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
    def __init__(
        self, page: StudyPage, everything: int, previous: ClipChoices, parent: QWidget
    ) -> None:
        super().__init__("Export the study's clips", None, previous.folder, parent)
        self.which = DriveScopeRows(self, page, everything)
        self.form.addRow("Clips of", self._make_filter_panel(indent=0))
        self._add_clip_options(previous, "Join the clips of each drive into one reel")

    @property
    def cutting(self) -> ClipOptions:
        looks = (box.isChecked() for box in (self.burned, self.masked, self.reel))
        return ClipOptions(self.event_filter, (self.lead_in.value(), self.lead_out.value()), *looks)

    def has_selection(self) -> bool:
        return bool(self.event_filter.kinds and self.event_filter.statuses)


Outcome = tuple[str, list[str]]
"""What was written, in words, and why any drives were left out."""
Plan = tuple[list[Path], Job[Outcome]]
"""The files that would be replaced, and the job that writes."""


class StudyExporter:
    def __init__(self, session: "StudySession", window: "MainWindow") -> None:
        self._session, self._window, self._study = session, window, session.study
        self._writer = ExportWriter(window, session.tasks, window.tell, self._warn)
        self._stem = sanitise_file_name(session.study.name, MAX_NAME_BYTES) or "study"
        self._previous = ClipChoices(
            (session.study.out or session.study.folder) / f"{self._stem}-export"
        )

    def summary(self) -> None:
        def accept() -> None:
            self._previous = replace(self._previous, folder=dialog.folder)
            paths = [dialog.folder / f"{self._stem}-summary{end}" for end in dialog.suffixes]
            self._export("the summary", self._plan_summary(dialog.which.drives, paths))

        everything = len(self._session.watcher.drives)
        dialog = SummaryDialog(self._session.page, everything, self._previous.folder, self._window)
        dialog.ask(accept)

    def clips(self) -> None:
        def accept() -> None:
            how = dialog.cutting
            self._previous = ClipChoices(
                dialog.folder, how.leads_s, how.burned, how.masked, how.reel
            )
            clips = StudyClips(self._study, how, dialog.folder)
            self._export("clips", self._plan_clips(dialog.which.drives, clips))

        everything = len(self._session.watcher.drives)
        dialog = StudyClipsDialog(self._session.page, everything, self._previous, self._window)
        dialog.ask(accept)

    def _afresh(self, chosen: Sequence[Drive] | None) -> Job[list[Drive]]:
        drives = yield from self._study.read_drives()
        if chosen is None:
            return drives
        paths = {drive.path for drive in chosen}
        return [drive for drive in drives if drive.path in paths or drive.recording in paths]

    def _plan_summary(self, chosen: Sequence[Drive] | None, paths: list[Path]) -> Job[Plan]:
        drives = yield from self._afresh(chosen)
        tables = [plan_summary_table(self._study, drives, path) for path in paths]

        def write() -> Job[Outcome]:
            yield from write_in_turn(tables)
            return f"the summary of {format_count(len(drives), 'drive')} to {paths[0].parent}", []

        return find_existing_files(list_paths(tables)), write()

    def _plan_clips(self, chosen: Sequence[Drive] | None, clips: StudyClips) -> Job[Plan]:
        yield from clips.plan((yield from self._afresh(chosen)))

        def write() -> Job[Outcome]:
            yield from clips.write()
            masked = clips.options.masked
            others = describe_other_files(clips.folder, masked, clips.leftovers)
            what = format_count(clips.clips, "masked clip" if masked else "clip")
            return f"{what} to {clips.folder}{others}", clips.failures

        return find_existing_files(clips.paths), write()

    def _export(self, what: str, planning: Job[Plan]) -> None:
        writer = self._writer
        writer.start(what, planning, lambda plan: writer.write(what, plan[0], plan[1], self._done))

    def _done(self, outcome: Outcome) -> None:
        written, failures = outcome
        ending = f"; {format_count(len(failures), 'drive')} left out" if failures else ""
        self._window.tell(f"Exported {written}{ending}")
        self._session.say_failures("No clips", failures)

    def _warn(self, text: str) -> None:
        self._window.tell(text)
        self._session.page.failure.set_message(text)
