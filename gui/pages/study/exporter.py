"""Export a study's tables, its reports or the clips of many drives, with a dialog for each."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QRadioButton

from ....core.exchange import describe_key, find_existing_files
from ....core.exchange.clips import MAX_NAME_BYTES, sanitise_file_name
from ....core.study import ClipOptions, Drive, Study
from ....core.study.exporting import MASKED_NAME, StudyExport, StudySnapshot, ValidationExport
from ....core.study.validation import ValidationSettings
from ....core.utils import Job, format_count
from ...dialogs import (
    BaseClipsDialog,
    ClipChoices,
    ExportDialog,
    ExportWriter,
    MessageCallback,
    describe_other_files,
    mention_left_out,
    show_exported,
)
from ...widgets import Tasks
from .page import StudyPage, Tab

TABLES = {
    "summary": "Summary: a row for each drive",
    "drivers": "Drivers: each one's microsleeps per usable hour, with its interval",
    "groups": "Groups: the same for each value of the attribute that the results are grouped by",
    "time_of_day": "Time of day: the rate and the hours driven",
    "time_on_task": "Time on task: the rate and the hours driven",
    "events": "Events: those of every drive in one table",
}
TABLE_FORMATS = {".csv": "CSV, with a provenance file beside it", ".xlsx": "Workbook for Excel"}
REPORTS = {
    "report": "Study: who, when and how long, with a first page to act on",
    "warning-system": "Warning system: scored against confirmed closures and KSS",
    "misses": "A clip of every closure that the system missed",
}
REPORT_FORMATS = {".pdf": "PDF", ".html": "HTML"}
MASK_TEXT = "Mask: pseudonyms for drivers and recordings, no notes, and only the eyes in clips"
Export = StudyExport | ValidationExport
Planner = Callable[[StudySnapshot, str], Job[list[Export]]]
"""Plans the exports of a snapshot, given what the files' names begin with."""


class DriveScopeRows:
    """The radio buttons that choose which drives to export: all, the listed or the selected."""

    def __init__(self, dialog: ExportDialog, page: StudyPage) -> None:
        self.all = QRadioButton(f"All {format_count(page.drive_count, 'recording')}")
        self.listed = QRadioButton(f"Those that match the filter ({len(page.listed):,})")
        self.selected = QRadioButton(f"Those selected ({len(page.selected):,})")
        self._subsets = {self.listed: page.listed, self.selected: page.selected}
        self.listed.setEnabled(page.is_filtered and bool(page.listed))
        self.selected.setEnabled(bool(page.selected))
        (self.listed if self.listed.isEnabled() else self.all).setChecked(True)
        for title, button in ("Drives", self.all), (" ", self.listed), (" ", self.selected):
            dialog.form.addRow(title, button)

    @property
    def drives(self) -> Sequence[Drive] | None:
        """The chosen drives, or None for all that the study has when the export begins."""
        checked = (drives for button, drives in self._subsets.items() if button.isChecked())
        return next(checked, None)


class StudyFilesDialog(ExportDialog):
    """Asks which drives to export, which tables or reports of them, and in which formats."""

    def __init__(
        self,
        noun: str,
        contents: Mapping[str, str],
        formats: Mapping[str, str],
        page: StudyPage,
        previous: ClipChoices,
    ) -> None:
        super().__init__(f"Export the study's {noun}", None, previous.folder, page)
        self.scope, self._contents, self._formats = DriveScopeRows(self, page), contents, formats
        self.boxes: dict[str, QCheckBox] = {}
        for title, texts in (noun.capitalize(), contents), ("Formats", formats):
            for row, (name, text) in enumerate(texts.items()):
                self.boxes[name] = box = QCheckBox(text)
                box.setChecked(not row)
                box.toggled.connect(self._check)
                self.form.addRow(" " if row else title, box)
        self.masked = self.add_mask_option(previous.style.masked, MASK_TEXT)

    @property
    def names(self) -> list[str]:
        return [name for name in self._contents if self._is_ticked(name)]

    @property
    def suffixes(self) -> list[str]:
        return [suffix for suffix in self._formats if self._is_ticked(suffix)]

    def has_selection(self) -> bool:
        return bool(self.names and self.suffixes)

    def _is_ticked(self, name: str) -> bool:
        return self.boxes[name].isChecked() and self.boxes[name].isEnabled()


class StudyClipsDialog(BaseClipsDialog):
    """Asks which events of which drives to export as clips, and how to render them."""

    def __init__(self, page: StudyPage, previous: ClipChoices) -> None:
        super().__init__("Export the study's clips", None, previous.folder, page)
        self.scope = DriveScopeRows(self, page)
        self.form.addRow("Clips of", self._make_filter_panel(indent=0))
        self._add_clip_options(previous, "Join the clips of each drive into one reel")

    def has_selection(self) -> bool:
        return bool(self.event_filter.kinds and self.event_filter.statuses)


class _Plan(NamedTuple):
    existing: list[Path]
    """The files that would be replaced."""
    exports: list[Export]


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
        self._previous = ClipChoices(study.home / f"{self._stem}-export")

    def export_tables(self) -> None:
        dialog = StudyFilesDialog("tables", TABLES, TABLE_FORMATS, self._page, self._previous)
        dialog.boxes["groups"].setEnabled(bool(self._page.group_by.attribute))
        dialog.ask(lambda: self._export_files("the tables", dialog))

    def export_reports(self) -> None:
        page = self._page
        dialog = StudyFilesDialog("reports", REPORTS, REPORT_FORMATS, page, self._previous)
        summaries = (drive.cached.summary for drive in page.attributes.drives if drive.cached)
        has_logs = any(each.timeline and each.timeline.rules for each in summaries)
        for name in "warning-system", "misses":
            dialog.boxes[name].setEnabled(has_logs)
            dialog.boxes[name].setChecked(has_logs and page.tab is Tab.VALIDATION)
        dialog.ask(lambda: self._export_files("the reports", dialog))

    def export_clips(self) -> None:
        def accept() -> None:
            self._previous = chosen = dialog.choices
            options = ClipOptions(dialog.event_filter, chosen.leads_s, chosen.style, chosen.reel)
            self._export("the clips", dialog.scope, partial(_plan_clips, options, chosen.folder))

        dialog = StudyClipsDialog(self._page, self._previous)
        dialog.ask(accept)

    def _export_files(self, what: str, dialog: StudyFilesDialog) -> None:
        style = replace(self._previous.style, masked=dialog.masked.isChecked())
        self._previous = replace(self._previous, folder=dialog.folder, style=style)
        planner = partial(_plan_files, dialog.names, dialog.suffixes, dialog.folder)
        self._export(what, dialog.scope, planner)

    def _export(self, what: str, scope: DriveScopeRows, planner: Planner) -> None:
        folder, masked = self._previous.folder, self._previous.style.masked
        chosen, group_by = scope.drives, self._page.group_by.attribute
        conditions = tuple(self._page.conditions) if scope.listed.isChecked() else ()

        def plan() -> Job[_Plan]:
            snapshot = (yield from StudySnapshot.read(self._study, save=True)).grouped(group_by)
            if chosen is not None:
                snapshot = replace(snapshot.only(chosen), conditions=conditions)
            if masked:
                snapshot = snapshot.masked([folder])
            exports = yield from planner(snapshot, MASKED_NAME if masked else self._stem)
            paths = [path for export in exports for path in export.paths]
            return _Plan(find_existing_files(paths), exports)

        def write(planned: _Plan) -> None:
            job = _write_all(what, planned.exports, folder)
            self._writer.write(
                what, planned.existing, job, partial(self._announce, planned, folder)
            )

        self._writer.start(what, plan(), write)

    def _announce(self, planned: _Plan, folder: Path, done: str) -> None:
        pseudonyms = planned.exports[0].snapshot.pseudonyms
        failures = [text for each in planned.exports if each.clips for text in each.clips.failures]
        done += f"; {format_count(len(failures), 'drive')} left out" if failures else ""
        self._show_message(done)
        self._page.show_failures("No clips", failures)
        show_exported(
            self._page, f"{done}. {describe_key(pseudonyms) if pseudonyms else ''}", folder
        )

    def _show_failure(self, text: str) -> None:
        self._show_message(text)
        self._page.failure.set_message(text)


def _plan_clips(
    options: ClipOptions, folder: Path, snapshot: StudySnapshot, _stem: str
) -> Job[list[Export]]:
    export = StudyExport(snapshot, [], (options, folder))
    yield from export.plan()
    return [export]


def _plan_files(
    names: Sequence[str], suffixes: Sequence[str], folder: Path, snapshot: StudySnapshot, stem: str
) -> Job[list[Export]]:
    paths = {
        name: [folder / f"{stem}-{name.replace('_', '-')}{suffix}" for suffix in suffixes]
        for name in names
    }
    reports = paths.pop("warning-system", [])
    misses = folder / f"{stem}-misses" if paths.pop("misses", None) else None
    export = StudyExport(snapshot, [(name, path) for name in paths for path in paths[name]])
    yield from export.plan()
    if not (reports or misses):
        return [export]
    scores = ValidationExport(snapshot, ValidationSettings.load(snapshot.study.home))
    yield from scores.plan([], reports, misses)
    return [export, scores]


def _write_all(what: str, exports: Sequence[Export], folder: Path) -> Job[str]:
    """Write the exports, and say what was written."""
    for export in exports:
        yield from export.write()
    done = (
        f"Exported {what} of {format_count(len(exports[0].snapshot.drives), 'drive')} to {folder}"
    )
    if clips := exports[-1].clips:
        masked = clips.options.style.masked
        done += describe_other_files(clips.folder, masked, clips.leftovers)
        done += f"; {format_count(clips.clips, 'masked clip' if masked else 'clip')} cut"
        done += mention_left_out(clips.possible_left_out)
    return done
