"""An open study. It stays open, and keeps analysing, while its drives are reviewed."""

import os
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ....core.review import ReviewState
from ....core.study import (
    Drive,
    OpenedReview,
    Study,
    StudyQueue,
    close_opened,
    get_metric,
    open_review_folder,
    set_driver_ids,
)
from ....core.study.batch import Backlog
from ....core.study.pool import EventSelection, Moment
from ....core.study.validation import ValidationSettings
from ....core.utils import Job, LidwatchError, Result, format_count
from ...dialogs import ask_for_ids
from ...widgets import Commands, Steps, Task, Tasks, ask_to_confirm, read_reviewer_name
from ..recent import remember_study
from .page import StudyPage, Tab
from .queue import ShowReview, StudyQueueController
from .queue_tab import NOTHING_WAITING
from .watcher import StudyWatcher

if TYPE_CHECKING:
    from ..workspace import Workspace
    from .exporter import StudyExporter
    from .importer import StudyImporter


class StudySession(QObject):
    """Owns a study's page and its background analyses, and handles its commands.

    A drive that the user opens is *reserved*: the background analysis leaves it alone, since only
    one of them can hold the review's lock.
    """

    message = Signal(str)
    """Text for the status bar."""
    failed = Signal(str)
    """A background request failed, perhaps while one of the drives is on screen."""
    key_too_early = Signal()
    """A verdict key was ignored, because the next drive had not opened yet."""
    open_requested = Signal(Path)
    """The user chose this recording or review."""
    blind_open_requested = Signal(Path)
    """The user chose to label this review blind."""

    def __init__(
        self,
        study: Study,
        review_tasks: Tasks,
        window_commands: Commands,
        show_review: ShowReview,
        parent: QWidget,
    ) -> None:
        """`review_tasks` and `show_review` let the study's queue open one drive after another."""
        super().__init__(parent)
        self.study = study
        self.tasks = Tasks(self)
        """The study's own jobs, which continue while drives are opened and closed."""
        self.backlog = Backlog(study.out)
        self._watcher = StudyWatcher(study, self.backlog, self)
        self.first_listed = self._watcher.first_listed
        self.page = StudyPage(self._watcher, parent)
        self.queue: StudyQueueController | None = None
        """Set while the user is reviewing the queue of all drives."""
        self._review_tasks, self._show_review = review_tasks, show_review
        self._shown = False
        self._commands = window_commands.new_scope(active=lambda: self._shown)
        self._analysis: Task | None = None
        self._being_analysed: set[Path] = set()

    def build(self) -> Steps[None]:
        """Fill the page and bind the commands. If that is cancelled, the session is deleted."""
        try:
            yield from self.page.build(self.study, self.backlog, self._toggle_blind)
            yield
        except BaseException:
            self._delete()
            raise
        self._bind_commands()
        self.page.changed.connect(self._commands.refresh)
        self.page.upgrade.accepted.connect(self._measure_again)
        self.page.drive_chosen.connect(self._open_drive)
        self.page.row_chosen.connect(self._start_queue)
        self.page.mark_chosen.connect(self._follow_mark)
        self.page.validation.settings_button.clicked.connect(self._change_scoring)
        self.page.attributes_tab.import_button.clicked.connect(
            self._commands["import_attributes"].trigger
        )
        self._watcher.reading.connect(self.tasks.started)
        self._watcher.failed.connect(lambda error: self.page.failure.set_message(str(error)))

    @property
    def blind(self) -> bool:
        return self.page.options.blind

    @property
    def selected_recordings(self) -> list[Path]:
        return [drive.recording for drive in self.page.selected]

    def show_overview(self) -> None:
        if not self.blind:
            self.page.show_tab(Tab.OVERVIEW)

    def refresh(self) -> None:
        """Look at the folder again now."""
        self._watcher.refresh()

    def set_shown(self, shown: bool) -> None:
        """Say whether the page is in front. Only then do its commands and its polling run."""
        self._shown = shown
        self._watcher.set_active(shown)

    def run_when_free(self, path: Path, job: Job[Result]) -> Job[Result]:
        """Wrap a job so that it first takes the drive at `path` from the background analysis."""
        drive = self._find_drive(path)
        return self._reserve_then([drive] if drive else [], job)

    def reserve_drive(self, state: ReviewState) -> None:
        """Reserve and select the drive of a review that is about to be shown."""
        if state.blind:
            self.page.set_blind(True)
        drive = self._find_drive(state.signals_folder) or self._find_drive(state.recording_path)
        if drive:
            self.backlog.reserve(drive.recording)
            self.page.drives.select({drive.path}, drive.path)
            self._watcher.invalidate(drive)
        else:
            self.backlog.reserve()
        self._run_backlog()

    def resume(self) -> None:
        """Return to the list of drives, releasing any that is reserved."""
        self.end_queue()
        self.backlog.reserve()
        self._run_backlog()
        self.page.focus_list()

    def end_queue(self) -> None:
        """Stop reviewing the queue of all drives, if that is under way."""
        if queue := self.queue:
            self.queue = None
            queue.close()

    def close(self) -> None:
        """Stop all background work, release the commands, and delete the page."""
        self._shown = False
        self.end_queue()
        self.backlog.remove()
        self.tasks.abandon_all()
        self._watcher.close()
        self.page.stop()
        # The recent list records neither --out nor blindness, so would reopen it without them.
        if (drives := self._watcher.drives) and not (self.study.out or self.blind):
            remember_study(self.study.folder, len(drives))
        self._delete()

    def _delete(self) -> None:
        self._commands.release()
        self.page.deleteLater()
        self.deleteLater()

    def _bind_commands(self) -> None:
        bind, page = self._commands.bind, self.page

        def unblinded() -> bool:
            return not self.blind

        bind("blind", self._toggle_blind, checked=lambda: self.blind)
        bind("filter_queue", page.focus_search)
        bind("study_lists", page.switch_tab, enabled=unblinded)
        bind("review_all", self._review_all, enabled=unblinded)
        bind("next_row", self._review_all, enabled=unblinded)
        bind("export_clips", lambda: self._exporter.export_clips(), enabled=unblinded)
        bind("export_tables", lambda: self._exporter.export_tables(), enabled=unblinded)
        bind("export_report", lambda: self._exporter.export_reports(), enabled=unblinded)
        bind("scoring_settings", self._change_scoring, enabled=unblinded)
        bind("import_attributes", lambda: self._importer.choose_attributes(), enabled=unblinded)
        for id in "import_ratings_log", "import_labels":
            bind(id, lambda: self._importer.choose_ratings(), enabled=unblinded)
        for id, tab in (
            ("study_overview", Tab.OVERVIEW),
            ("study_validate", Tab.VALIDATION),
            ("study_attributes", Tab.ATTRIBUTES),
        ):
            bind(id, partial(page.show_tab, tab), enabled=unblinded)
        bind("driver_id", self._ask_for_id, enabled=lambda: unblinded() and bool(page.selected))
        bind(
            "analyse_all",
            lambda: self._analyse(page.listed),
            enabled=lambda: any(drive.needs_analysis for drive in page.listed),
        )
        bind(
            "analyse_selected",
            lambda: self._analyse(page.selected),
            enabled=lambda: any(drive.needs_analysis for drive in page.selected),
        )
        bind("measure_again", self._measure_again, enabled=lambda: bool(page.upgrade.offered))
        bind(
            "unqueue",
            self._cancel_selected,
            enabled=lambda: any(drive.recording in self.backlog for drive in page.selected),
        )

    @cached_property
    def _exporter(self) -> "StudyExporter":
        from .exporter import StudyExporter  # Imported late, so that a study opens quickly.

        return StudyExporter(self.study, self.page, self.tasks, self.message.emit)

    @cached_property
    def _importer(self) -> "StudyImporter":
        from .importer import StudyImporter

        return StudyImporter(self.page, self._watcher, self.tasks, self._edit, self.message.emit)

    def _toggle_blind(self) -> None:
        if self.blind:
            ask_to_confirm(
                self.page,
                "Stop labelling blind?",
                "Show the results of every drive, and the first reviewer's progress?",
                "Show them",
                lambda: self.page.set_blind(False),
            )
        else:
            self.page.set_blind(True)

    def _open_drive(self, drive: Drive) -> None:
        if not self.blind:
            self.open_requested.emit(drive.path)
        elif drive.review and get_metric(drive, "usable") is not None:
            self.blind_open_requested.emit(drive.review)
        else:
            self.message.emit("Analyse this drive before labelling it blind")

    def _review_all(self) -> None:
        if len(queue := self.page.queue):
            self._start_queue(queue, 0)
        else:
            self.message.emit(NOTHING_WAITING)

    def _start_queue(self, queue: StudyQueue, row: int) -> None:
        self.end_queue()
        self.queue = controller = StudyQueueController(
            queue,
            self.page,
            self._commands,
            review_tasks=self._review_tasks,
            run_when_free=self.run_when_free,
            show_review=self._show_review,
        )
        controller.message.connect(self.message)
        controller.key_too_early.connect(self.key_too_early)
        controller.abandoned.connect(self.resume)
        controller.advance(row)

    def _follow_mark(self, target: EventSelection | Moment | None) -> None:
        """Step through the events behind a mark of a plot, or go to its moment."""
        if isinstance(target, Moment):
            self._open_at(target)
        elif target and len(queue := StudyQueue.of_events(*target)):
            self._start_queue(queue, 0)

    def _open_at(self, moment: Moment) -> None:
        def show(opened: OpenedReview) -> None:
            self._show_review(*opened).succeeded.connect(seek)

        def seek(workspace: "Workspace") -> None:
            session = workspace.session
            session.player.seek(session.times.frame_at(moment.time_s))

        if self._review_tasks.running:  # A second click, while the first one's drive opens.
            return
        self.end_queue()
        path = moment.drive.path
        job = self.run_when_free(path, open_review_folder(path))
        task = self._review_tasks.start(f"Opening {moment.drive.name}", job, close_opened)
        task.succeeded.connect(show)
        task.failed.connect(lambda error: (self.failed.emit(str(error)), self.resume()))

    def _change_scoring(self) -> None:
        from .scoring_dialog import ScoringDialog

        try:
            settings = ValidationSettings.load(self.study.home)
        except LidwatchError:  # The tab shows the cause, and the dialog replaces the file.
            settings = ValidationSettings()
        dialog = ScoringDialog(self.study.home, settings, self.page)
        dialog.accepted.connect(self.page.validation.read_again)
        dialog.open()

    def _ask_for_id(self) -> None:
        """Ask for a driver id, and give it to the selected drives."""
        drives = self.page.selected

        def set_id(typed: str) -> None:
            job = set_driver_ids(self.study, drives, typed, read_reviewer_name())
            task = self._edit("Setting the driver id", drives, job)
            task.succeeded.connect(lambda errors: self.page.show_failures("No driver id", errors))

        ids = {get_metric(drive, "driver_id") or "" for drive in drives}
        subject = drives[0].name if len(drives) == 1 else f"{len(drives):,} drives"
        ask_for_ids(
            self.page, f"Driver id of {subject}", ids.pop() if len(ids) == 1 else "", set_id
        )

    def _edit(self, title: str, drives: Sequence[Drive], job: Job[object]) -> Task:
        """Run a job that changes these drives' reviews, and read them again when it ends."""
        task = self.tasks.start(title, self._reserve_then(drives, job))
        task.ended.connect(lambda: self._release(drives))
        return task

    def _reserve_then(self, drives: Sequence[Drive], job: Job[Result]) -> Job[Result]:
        for drive in drives:
            yield from self.backlog.reserve_and_wait(drive.recording)
        return (yield from job)

    def _release(self, drives: Sequence[Drive]) -> None:
        self._watcher.invalidate(*drives)
        # Otherwise a drive is open or opening, and all are released when it closes.
        if self._shown and not self._review_tasks.running:
            self.resume()

    def _find_drive(self, path: Path) -> Drive | None:
        """Return the drive whose review, or else whose recording, is at `path`."""
        paths = Path(os.path.abspath(path)), Path(os.path.realpath(path))  # noqa: PTH100
        drives = self._watcher.drives
        by_review = (drive for drive in drives if drive.review in paths)
        by_recording = (drive for drive in drives if drive.recording in paths)
        return next(by_review, None) or next(by_recording, None)

    def _analyse(self, drives: Sequence[Drive]) -> None:
        needed = [drive for drive in drives if drive.needs_analysis]
        self.backlog.add(needed)
        queued = f"Queued {format_count(len(needed), 'recording')}"
        self.message.emit(queued if needed else "Nothing to analyse")
        self._run_backlog()
        self.page.reload()

    def _measure_again(self) -> None:
        drives = self.page.upgrade.offered
        self.backlog.add(drives, measure_again=True)
        self.message.emit(f"Queued {format_count(len(drives), 'drive')} to measure again")
        self._run_backlog()
        self.page.reload()

    def _cancel_selected(self) -> None:
        self.backlog.remove(drive.recording for drive in self.page.selected)
        self.page.reload()

    def _run_backlog(self) -> None:
        if self._analysis or not self.backlog.has_work:
            return
        self._analysis = task = self.tasks.start("Analysing the study", self.backlog.run())
        task.progressed.connect(self._show_progress)
        task.ended.connect(self._forget_analysis)
        task.succeeded.connect(self._report_finished)
        task.cancelled.connect(self._clear_backlog)

    def _show_progress(self) -> None:
        self.page.drives.table.viewport().update()
        if self._being_analysed != (running := set(self.backlog.running)):
            self._being_analysed = running
            self._watcher.refresh()
            self.page.reload()

    def _forget_analysis(self) -> None:
        self._analysis = None
        self._watcher.refresh()

    def _report_finished(self) -> None:
        self._run_backlog()  # Drives may have been added or released as the job ended.
        self.page.reload()
        if not len(self.backlog):
            done, failed = self.backlog.finished, len(self.backlog.failures)
            self.backlog.finished = 0
            ending = f"; {failed:,} failed" if failed else ""
            self.message.emit(f"Analysed {format_count(done, 'recording')} of the study{ending}")

    def _clear_backlog(self) -> None:
        self.backlog.remove()
        self.page.reload()
        self.message.emit("Stopped. The results so far are saved")
