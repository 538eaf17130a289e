"""A study's exports: its drives are read afresh, and nothing is replaced without asking."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.clips.look import file_safe, unmasked_in
from ...core.errors import LidwatchError
from ...core.exchange.exporting.planned import in_the_way
from ...core.jobs import Job
from ...core.study.all_clips import AllClips
from ...core.study.drive import Drive
from ...core.study.summary_table import plan_summary
from ...core.wording import counted
from ..clips.dialogs import Wishes
from ..clips.exporter import company
from ..dialogs.messages import ask_to_replace
from .dialogs import AllClipsDialog, SummaryDialog

if TYPE_CHECKING:
    from ..window import MainWindow
    from .session import StudySession

Outcome = tuple[str, list[str]]
"""What was written, in words, and why any drives were left out."""
Plan = tuple[list[Path], Job[Outcome]]


class StudyExporter:
    def __init__(self, session: "StudySession", window: "MainWindow") -> None:
        self._session, self._window, self._study = session, window, session.study
        self._stem = file_safe(session.study.name, 120) or "study"
        self._wishes = Wishes((session.study.out or session.study.folder) / f"{self._stem}-export")

    def summary(self) -> None:
        def accept() -> None:
            self._wishes = replace(self._wishes, folder=dialog.folder)
            paths = [dialog.folder / f"{self._stem}-summary{end}" for end in dialog.suffixes]
            self._export("the summary", self._plan_summary(dialog.which.drives, paths))

        everything = len(self._session.watcher.drives)
        dialog = SummaryDialog(self._session.page, everything, self._wishes.folder, self._window)
        dialog.accepted.connect(accept)
        dialog.open()

    def clips(self) -> None:
        def accept() -> None:
            how = dialog.cutting
            self._wishes = Wishes(dialog.folder, how.leads_s, how.burned, how.masked, how.reel)
            clips = AllClips(self._study, how, dialog.folder)
            self._export("clips", self._plan_clips(dialog.which.drives, clips))

        everything = len(self._session.watcher.drives)
        dialog = AllClipsDialog(self._session.page, everything, self._wishes, self._window)
        dialog.accepted.connect(accept)
        dialog.open()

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
            for table in tables:
                yield from table.job
            return f"the summary of {counted(len(drives), 'drive')} to {paths[0].parent}", []

        return in_the_way([path for table in tables for path in table.paths]), write()

    def _plan_clips(self, chosen: Sequence[Drive] | None, clips: AllClips) -> Job[Plan]:
        yield from clips.plan((yield from self._afresh(chosen)))

        def write() -> Job[Outcome]:
            yield from clips.write()
            masked = clips.cutting.masked
            others = company(len(unmasked_in(clips.folder)) if masked else 0, len(clips.leftovers))
            what = counted(clips.clips, "masked " * masked + "clip")
            return f"{what} to {clips.folder}{others}", clips.failures

        return in_the_way(clips.paths), write()

    def _export(self, what: str, planning: Job[Plan]) -> None:
        def planned(plan: Plan) -> None:
            existing, job = plan
            if existing:
                ask_to_replace(self._window, existing, lambda: self._start(what, job, self._done))
            else:
                self._start(what, job, self._done)

        self._start(what, planning, planned)

    def _start(self, what: str, job: Job, then: Callable) -> None:
        task = self._session.tasks.start(f"Exporting {what}", job)
        task.lost_if_stopped = True
        task.succeeded.connect(then)
        task.failed.connect(lambda error: self._fail(error))
        task.cancelled.connect(
            lambda: self._window.tell("Export cancelled; finished files are kept")
        )

    def _done(self, outcome: Outcome) -> None:
        written, failures = outcome
        ending = f"; {counted(len(failures), 'drive')} left out" if failures else ""
        self._window.tell(f"Exported {written}{ending}")
        self._session.say_failures("No clips", failures)

    def _fail(self, error: LidwatchError) -> None:
        self._window.tell(f"The export stopped. {error}")
        self._session.page.failure.say(f"The export stopped. {error}")
