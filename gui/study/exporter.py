"""A study's exports: its drives are read afresh, and nothing is replaced without asking."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.clips.look import NAME_BYTES, file_safe
from ...core.exchange.exporting.planned import in_the_way
from ...core.jobs import Job
from ...core.study.all_clips import AllClips
from ...core.study.drive import Drive
from ...core.study.summary_table import plan_summary
from ...core.wording import counted
from ..clips.dialogs import PreviousChoices
from ..clips.exporter import others_in
from ..exporting.writer import ExportWriter, in_turn, paths_of
from .dialogs import AllClipsDialog, SummaryDialog

if TYPE_CHECKING:
    from ..window import MainWindow
    from .session import StudySession

Outcome = tuple[str, list[str]]
"""What was written, in words, and why any drives were left out."""
Plan = tuple[list[Path], Job[Outcome]]
"""The files that would be replaced, and the job that writes."""


class StudyExporter:
    def __init__(self, session: "StudySession", window: "MainWindow") -> None:
        self._session, self._window, self._study = session, window, session.study
        self._writer = ExportWriter(window, session.tasks, window.tell, self._warn)
        self._stem = file_safe(session.study.name, NAME_BYTES) or "study"
        self._previous = PreviousChoices(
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
            self._previous = PreviousChoices(
                dialog.folder, how.leads_s, how.burned, how.masked, how.reel
            )
            clips = AllClips(self._study, how, dialog.folder)
            self._export("clips", self._plan_clips(dialog.which.drives, clips))

        everything = len(self._session.watcher.drives)
        dialog = AllClipsDialog(self._session.page, everything, self._previous, self._window)
        dialog.ask(accept)

    def _afresh(self, chosen: Sequence[Drive] | None) -> Job[list[Drive]]:
        drives = yield from self._study.drives()
        if chosen is None:
            return drives
        paths = {drive.path for drive in chosen}
        return [drive for drive in drives if drive.path in paths or drive.recording in paths]

    def _plan_summary(self, chosen: Sequence[Drive] | None, paths: list[Path]) -> Job[Plan]:
        drives = yield from self._afresh(chosen)
        tables = [plan_summary(self._study, drives, path) for path in paths]

        def write() -> Job[Outcome]:
            yield from in_turn(tables)
            return f"the summary of {counted(len(drives), 'drive')} to {paths[0].parent}", []

        return in_the_way(paths_of(tables)), write()

    def _plan_clips(self, chosen: Sequence[Drive] | None, clips: AllClips) -> Job[Plan]:
        yield from clips.plan((yield from self._afresh(chosen)))

        def write() -> Job[Outcome]:
            yield from clips.write()
            masked = clips.cutting.masked
            others = others_in(clips.folder, masked, clips.leftovers)
            what = counted(clips.clips, "masked clip" if masked else "clip")
            return f"{what} to {clips.folder}{others}", clips.failures

        return in_the_way(clips.paths), write()

    def _export(self, what: str, planning: Job[Plan]) -> None:
        writer = self._writer
        writer.start(what, planning, lambda plan: writer.write(what, plan[0], plan[1], self._done))

    def _done(self, outcome: Outcome) -> None:
        written, failures = outcome
        ending = f"; {counted(len(failures), 'drive')} left out" if failures else ""
        self._window.tell(f"Exported {written}{ending}")
        self._session.say_failures("No clips", failures)

    def _warn(self, text: str) -> None:
        self._window.tell(text)
        self._session.page.failure.say(text)
