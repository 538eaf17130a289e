"""Open recordings, reviews and studies in the background, and ask for whatever is missing."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from ...core.review import Review, is_signal_table
from ...core.study import (
    MissingRecordingError,
    OpenedReview,
    ReviewFolderError,
    Study,
    close_opened,
    generate_demo,
    generate_demo_study,
    open_blind,
    open_review,
    open_review_folder,
    open_study_or_drive,
    open_without_recording,
)
from ...core.utils import Job, LidwatchError
from ...core.utils.tables import NoHeaderError
from ...core.video.sources import NoFrameRateError, join_recordings
from ..dialogs import JoinDialog, SignalTableOpener, ask_for_rate, choose_table
from ..pages import load_recent
from ..widgets import (
    Commands,
    Task,
    Tasks,
    choose_folder,
    choose_recording,
    read_preference,
    write_preference,
)
from .grouping import offer_grouping
from .navigator import Navigator
from .views import ViewChanger

if TYPE_CHECKING:
    from ..pages import Workspace
    from ..pages.study import StudySession

FALLBACK_FOLDERS_KEY = "places"
"""Maps each unwritable folder of recordings to the folder that the user chose for its reviews."""


class Opener:
    """Runs the core's opening jobs, and hands what they open to the `Navigator`."""

    def __init__(self, navigator: Navigator, tasks: Tasks, parent: QWidget) -> None:
        self._navigator = navigator
        self._tasks = tasks
        self._parent = parent
        self._page = page = navigator.start_page
        self._blind = False
        """Whether to show the study that is being opened blind."""
        self._grouping_asked_in: Path | None = None
        self._views = ViewChanger(navigator, parent, self._start)
        page.recent.chosen.connect(self.open)
        self._tables = SignalTableOpener(parent, tasks)
        self._tables.opening.connect(page.show_waiting)
        self._tables.created.connect(self.open)
        self._tables.failed.connect(page.show_choices)
        self._tables.cancelled.connect(navigator.close_review)

    def bind_commands(self, commands: Commands) -> None:
        parent, open_path = self._parent, self.confirm_and_open
        commands.bind("open", partial(choose_recording, parent, open_path))
        for id, title in (
            ("open_study", "Open a folder of recordings"),
            ("open_frames", "Open a folder of frames"),
            ("open_review", "Open a review folder"),
        ):
            commands.bind(id, partial(choose_folder, parent, title, open_path))
        commands.bind("join", self._ask_for_parts)
        commands.bind("group_parts", self._group_parts, enabled=lambda: not self._navigator.blind)
        self._views.bind_commands(commands)
        commands.bind("open_signals", partial(choose_table, parent, self._open_with_mapping))
        commands.bind("demo", partial(self._navigator.leave_review, self.open_demo))
        open_demo_study = partial(self.open_demo, study=True)
        commands.bind("demo_study", partial(self._navigator.leave_study, open_demo_study))
        commands.bind("try_editing", self._reopen_for_editing, enabled=self._can_reopen)

    def open(
        self, path: Path, out: Path | None = None, fps: float | None = None, blind: bool = False
    ) -> None:
        """Close the review without asking, and open a recording, a review or a study.

        New reviews go under `out`, if it is given. `fps` is for frames without timestamps.
        `blind` applies to a study, which is also blind if the user is labelling blind already.
        """
        self._blind = blind or self._navigator.blind
        self._navigator.close_review()
        saved = read_preference(FALLBACK_FOLDERS_KEY, {})
        fallbacks = {Path(source): Path(str(folder)) for source, folder in saved.items()}
        job = open_review(path, out, fallbacks.get(path.absolute().parent), load_recent(), fps)
        within = [
            fallbacks[source] for source in fallbacks if source.is_relative_to(path.absolute())
        ]
        self._start(open_study_or_drive(job, Study(path, out, within)), path, out, fps)

    def confirm_and_open(self, path: Path) -> None:
        """Open a path, after asking if closing the review would lose work."""
        self._navigator.confirm_leaving_review(lambda: self.open(path))

    def open_demo(self, folder: Path | None = None, study: bool = False) -> None:
        """Generate and open the synthetic drive or study, in `folder` or in the user's cache."""
        self._navigator.close_review()
        if study:
            self._page.show_waiting("Simulating a study for the demo…")
            task = self._tasks.start("Simulating the study", generate_demo_study(folder))
            task.succeeded.connect(self._show_demo_study)
        else:
            self._page.show_waiting("Drawing a synthetic driver for the demo…")
            task = self._tasks.start("Drawing the demo", generate_demo(folder))
            task.succeeded.connect(self.open)
        task.failed.connect(lambda error: self._page.show_choices(str(error)))
        task.cancelled.connect(self._navigator.close_review)

    def _show_demo_study(self, folder: Path) -> None:
        self._blind = False
        self._navigator.close_study()
        self._show_study(Study(folder), None).succeeded.connect(lambda study: study.show_overview())

    def _open_with_mapping(self, table: Path) -> None:
        self._navigator.leave_review(lambda: self._tables.ask_for_mapping(table))

    def _ask_for_parts(self) -> None:
        """Ask what to join, starting with the open drive or the study's selected ones."""
        navigator, study = self._navigator, self._navigator.study_session
        parts = study.selected_recordings if study else []
        if review := navigator.review:
            parts = [review.state.recording_path] if review.state.has_video else []

        def chosen(path: Path, parts: list[Path]) -> None:
            navigator.leave_review(lambda: self._join(path, parts, study and study.study.out))

        JoinDialog(self._parent, chosen, parts).open()

    def _join(
        self, path: Path, parts: list[Path], out: Path | None, fps: float | None = None
    ) -> None:
        def fail(error: LidwatchError) -> None:
            if isinstance(error, NoFrameRateError):
                self._navigator.close_review()
                ask_for_rate(self._parent, error, partial(self._join, path, parts, out))
            else:
                self._handle_error(error, path, out, fps)

        self._page.show_waiting(f"Joining {len(parts):,} parts…")
        task = self._tasks.start("Joining", join_recordings(path, parts, fps))
        task.succeeded.connect(lambda _: self.open(path, out, fps))
        task.failed.connect(fail)
        task.cancelled.connect(self._navigator.close_review)

    def _group_parts(self) -> None:
        """Group the files of the open study, or of a folder that is then opened as one."""

        def open_folder(folder: Path) -> None:
            self._grouping_asked_in = folder.resolve()
            self.confirm_and_open(folder)

        if study := self._navigator.study_session:
            self._navigator.leave_review(lambda: offer_grouping(self._parent, study, asked=True))
        else:
            choose_folder(self._parent, "Open a folder of dash-cam files", open_folder)

    def _can_reopen(self) -> bool:
        review = self._navigator.review
        return review is not None and review.read_only and not self._tasks.running

    def _reopen_for_editing(self) -> None:
        """Open a read-only review again, at the same frame, if it can now be changed."""
        if not self._navigator.workspace:
            return
        session = self._navigator.workspace.session

        def show(review: Review) -> None:
            review.relink(session.recording)
            shown = self._navigator.show_review(review, session.recording)
            shown.succeeded.connect(partial(resume_at, session.player.target))

        def resume_at(frame: int, reopened: "Workspace") -> None:
            reopened.session.player.seek(frame)
            reopened.session.message.emit("The review can be changed now")

        job = open_without_recording(session.review.folder, must_edit=True)
        task = self._tasks.start("Opening", job, Review.close)
        task.succeeded.connect(show)
        task.failed.connect(lambda error: session.message.emit(str(error)))

    def _start(
        self,
        job: Job[OpenedReview | Study],
        path: Path,
        out: Path | None = None,
        fps: float | None = None,
    ) -> None:
        self._page.show_waiting(f"Opening {path.name}…")
        if study_session := self._navigator.study_session:
            job = study_session.run_when_free(path, job)
        task = self._tasks.start("Opening", job, close_opened)
        task.succeeded.connect(lambda opened: self._show(opened, fps))
        task.failed.connect(lambda error: self._handle_error(error, path, out, fps))
        task.cancelled.connect(self._navigator.close_review)

    def _show(self, opened: OpenedReview | Study, fps: float | None) -> None:
        if isinstance(opened, Study):
            # This puts the old study back in front, in case the user chooses to stay in it.
            self._navigator.close_review()
            self._navigator.leave_study(lambda: self._show_study(opened, fps))
        else:
            self._navigator.show_review(*opened)

    def _show_study(self, study: Study, fps: float | None) -> Task:
        task = self._navigator.show_study(study, self._blind)
        task.succeeded.connect(lambda session: self._connect_study(session, fps))
        return task

    def _connect_study(self, session: "StudySession", fps: float | None) -> None:
        study = session.study
        session.backlog.fps = fps
        session.open_requested.connect(lambda path: self.open(path, study.out, fps))
        session.blind_open_requested.connect(lambda folder: self._start(open_blind(folder), folder))
        asked_in, self._grouping_asked_in = self._grouping_asked_in, None
        offer_grouping(self._parent, session, asked=asked_in == study.folder)

    def _handle_error(
        self, error: LidwatchError, path: Path, out: Path | None, fps: float | None
    ) -> None:
        """Ask for what would make opening work, or else show the error."""
        if isinstance(error, ReviewFolderError):
            self._page.ask_for_review_folder(str(error), partial(self._open_under, path, fps))
        elif isinstance(error, NoFrameRateError):
            self._page.show_choices()
            ask_for_rate(self._parent, error, partial(self.open, path, out))
        elif isinstance(error, NoHeaderError) and is_signal_table(path):
            self._page.show_choices(str(error))
            self._tables.ask_for_mapping(path, out, recall=True)
        elif isinstance(error, MissingRecordingError):
            folder = error.folder
            self._page.ask_for_recording(
                _describe_missing_recording(error),
                lambda found: self._start(open_review_folder(folder, found), folder),
            )
        elif study_session := self._navigator.study_session:
            self._navigator.close_review()
            study_session.page.failure.set_message(str(error))
        else:
            self._page.show_choices(str(error))

    def _open_under(self, path: Path, fps: float | None, out: Path) -> None:
        """Open a recording with its review under `out`, and use `out` for its neighbours too."""
        saved = read_preference(FALLBACK_FOLDERS_KEY, {})
        write_preference(FALLBACK_FOLDERS_KEY, {**saved, str(path.absolute().parent): str(out)})
        self.open(path, out, fps)


def _describe_missing_recording(error: MissingRecordingError) -> str:
    cause: BaseException = error
    while cause.__cause__:
        cause = cause.__cause__
    if isinstance(cause, FileNotFoundError) and cause.filename:
        return f"The recording is no longer at {cause.filename}"
    return str(error)
