"""Switch between the start page, a study and a review, and manage how long each stays open."""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from ...core.review import Review, ReviewState
from ...core.study import Study
from ...core.video import Recording
from ..dialogs import UnsavedWork, confirm_discard, find_unsaved_work
from ..pages import StartPage
from ..widgets import Commands, Steps, Task, Tasks, show_unexpected_error
from .late_imports import (
    import_review_dialogs,
    import_study,
    import_study_dialogs,
    import_workspace,
)
from .still_page import StillPage

if TYPE_CHECKING:
    from ..pages import Workspace
    from ..pages.study import StudySession


class Navigator(QStackedWidget):
    """Shows one page at a time, and owns the open review and the open study.

    A study stays open behind the review of one of its drives. The `close_` methods act at once,
    whereas the `leave_` methods first ask if unfinished work would be lost.
    """

    page_changed = Signal(str)
    """Another page is in front. The text is its title, and is empty for the start page."""
    message = Signal(str)
    """Text for the status bar. Empty text clears it."""
    key_too_early = Signal()
    """A verdict key was ignored, because its item was not on screen yet."""
    open_requested = Signal(Path)
    """A file that was dropped on the review is to be opened, and not attached."""
    task_started = Signal(Task)
    """A background job of the review or of the study has started."""

    def __init__(self, tasks: Tasks, commands: Commands) -> None:
        """`tasks` are the review's, and are stopped when it closes. A study has its own."""
        super().__init__()
        self._tasks = tasks
        self._commands = commands
        self.workspace: Workspace | None = None
        self.study_session: StudySession | None = None
        self._arriving: Review | None = None
        """The review whose page is being built."""
        self._unfinished: Workspace | None = None
        self._still: StillPage | None = None
        self._quiet_tasks = Tasks(self)
        self.start_page = StartPage(commands)
        self.start_page.needed.connect(lambda: self._show_page(self.start_page, ""))
        self.addWidget(self.start_page)
        self._follow_tasks(tasks)

        commands.bind("close", self._leave_page, enabled=lambda: self.has_review or self.on_study)
        commands.bind(
            "show_study", self.leave_review, enabled=lambda: self.has_study and not self.on_study
        )
        commands.bind("define_tags", self._define_tags, enabled=lambda: self.on_study)
        commands.bind("cancel", lambda: self.jobs[-1].cancel(), enabled=lambda: bool(self.jobs))

    @property
    def has_review(self) -> bool:
        return self.workspace is not None

    @property
    def has_study(self) -> bool:
        return self.study_session is not None

    @property
    def on_review(self) -> bool:
        """Whether a review's page is in front, or is about to be."""
        return self._arriving is not None or self.currentWidget() is self.workspace

    @property
    def on_study(self) -> bool:
        """Whether a study's page is in front."""
        return self.study_session is not None and self.currentWidget() is self.study_session.page

    @property
    def review(self) -> Review | None:
        return self.workspace.session.review if self.workspace else None

    @property
    def blind(self) -> bool:
        """Whether the user is labelling blind: in the open review, or else in the open study."""
        if review := self.review or self._arriving:
            return review.state.blind
        return self.study_session is not None and self.study_session.blind

    @property
    def jobs(self) -> list[Task]:
        """The running tasks: the study's, then the review's."""
        study_tasks = self.study_session.tasks.running if self.study_session else []
        return [*study_tasks, *self._tasks.running]

    def show_study(self, study: Study, blind: bool = False) -> Task:
        """Show a study. Any other must have been closed. The task's result is its session."""
        self.start_page.show_waiting(f"Opening {study.name}…")
        task = self._start_building(self._build_study(study))
        task.succeeded.connect(lambda session: self._show_study_page(session, blind))
        return task

    def show_review(self, review: Review, recording: Recording) -> Task:
        """Show an opened review in place of the current one. The task's result is its page."""
        if self.study_session:
            self.study_session.end_queue()
        self.message.emit("")
        return self._replace_workspace(review, recording)

    def close_review(self) -> None:
        """Stop the review's jobs and return to the study or the start page. Edits are saved."""
        self._close_workspace()
        self.message.emit("")
        if session := self.study_session:
            self._show_page(session.page, session.study.name)
            session.resume()
        else:
            self.start_page.show_choices()

    def close_study(self) -> None:
        """Close the review and the study, and return to the start page."""
        self._close_workspace()
        if session := self.study_session:
            session.close()
            self.study_session = None
            self.removeWidget(session.page)
        self.close_review()

    def leave_review(self, then: Callable[[], object] = lambda: None) -> None:
        """Close the review and call `then`, unless the user chooses to keep unfinished work."""
        self.confirm_leaving_review(self.close_review, then)

    def leave_study(self, then: Callable[[], object] = lambda: None) -> None:
        """Close everything and call `then`, unless the user chooses to keep unfinished work."""
        confirm_discard(self.window(), self.find_unsaved_work(), self.close_study, then)

    def confirm_leaving_review(self, *steps: Callable[[], object]) -> None:
        """Run steps that will close the review, after asking if that would lose work."""
        confirm_discard(self.window(), find_unsaved_work(self._tasks.running, self.review), *steps)

    def find_unsaved_work(self) -> UnsavedWork | None:
        """Return what closing both the review and the study would lose, if anything."""
        return find_unsaved_work(self.jobs, self.review)

    def _define_tags(self) -> None:
        from ..panels.tags import TagsDialog  # Imported late, to keep start-up fast.

        if self.study_session:
            TagsDialog(self, self.study_session.study.home).open()

    def _leave_page(self) -> None:
        if self.on_study:
            self.leave_study()
        else:
            self.leave_review()

    def _start_building(self, steps: Steps[object]) -> Task:
        """Build a page in steps, and go back if that is cancelled or fails."""

        def build() -> Steps[object]:
            try:
                return (yield from steps)
            except Exception:
                QTimer.singleShot(0, self, self.close_review)
                raise

        task = self._tasks.start_steps("Opening", build())
        task.failed.connect(show_unexpected_error)
        task.cancelled.connect(self.close_review)
        return task

    def _build_study(self, study: Study) -> Steps["StudySession"]:
        yield from import_study()
        from ..pages.study import StudySession

        session = StudySession(study, self._tasks, self._commands, self._replace_workspace, self)
        yield from session.build()
        return session

    def _show_study_page(self, session: "StudySession", blind: bool) -> None:
        self.study_session = session
        session.page.set_blind(blind)
        session.message.connect(self.message)
        session.failed.connect(self._show_study_failure)
        session.key_too_early.connect(self.key_too_early)
        self._follow_tasks(session.tasks)
        self.addWidget(session.page)
        self.close_review()
        session.first_listed.connect(self._load_study_dialogs)  # They would slow the listing.

    def _load_study_dialogs(self) -> None:
        self._quiet_tasks.start_steps("Loading the dialogs", import_study_dialogs())

    def _replace_workspace(self, review: Review, recording: Recording) -> Task:
        """Show a review, leaving the status message and the study's queue as they are."""
        self._hold_page()
        self._close_workspace()
        self._arriving = review
        if self.study_session:
            self.study_session.reserve_drive(review.state)
        self._show_page(self._still or self.start_page, review.state.name)
        task = self._start_building(self._build_workspace(review, recording))
        task.succeeded.connect(self._show_workspace)
        return task

    def _hold_page(self) -> None:
        """Put a picture of the review or the study in front of it, until the next page is ready."""
        page = self.currentWidget()
        if page and page not in (self.start_page, self._still):
            self._still = StillPage(page)
            self._still.key_ignored.connect(self.key_too_early)
            self.addWidget(self._still)
            self.setCurrentWidget(self._still)
            self._still.setFocus()

    def _build_workspace(self, review: Review, recording: Recording) -> Steps["Workspace"]:
        reading = self._quiet_tasks.call("Opening", partial(_read_ahead, review.state))
        yield from import_workspace()
        from ..pages import Workspace

        gc.collect(1)  # Or else the last review's arrays stay, held by its deleted panels' cycles.
        yield
        self._unfinished = Workspace(review, recording, self._tasks, self._commands, self)
        yield from self._unfinished.build()
        yield
        while reading in self._quiet_tasks.running:
            yield
        yield from self._unfinished.lay_out(self.size())
        yield
        return self._unfinished

    def _show_workspace(self, workspace: "Workspace") -> None:
        self.workspace, self._unfinished, self._arriving = workspace, None, None
        if self.study_session:
            workspace.tags.study_folder = self.study_session.study.home
        recording = workspace.session.recording
        workspace.session.message.connect(self.message)
        workspace.session.key_too_early.connect(self.key_too_early)
        workspace.switch_requested.connect(lambda other: self.show_review(other, recording))
        workspace.attachments.open_requested.connect(self.open_requested)
        workspace.blind_stopped.connect(self._unblind_study)
        self.addWidget(workspace)
        self._show_page(workspace, workspace.title)
        workspace.start()
        self._quiet_tasks.start_steps("Loading the dialogs", import_review_dialogs())

    def _close_workspace(self) -> None:
        """Close the review, whether it is shown or its page is still being built."""
        self._tasks.abandon_all()
        self._quiet_tasks.abandon_all()
        workspace, arriving = self.workspace or self._unfinished, self._arriving
        self.workspace = self._unfinished = self._arriving = None
        if workspace:
            workspace.shut_down()
            self.removeWidget(workspace)
            workspace.deleteLater()
        elif arriving:
            arriving.close()

    def _show_study_failure(self, text: str) -> None:
        if self.workspace:
            self.workspace.session.failed.emit(text)
        elif self.study_session:
            self.study_session.page.failure.set_message(text)

    def _unblind_study(self) -> None:
        if self.study_session:
            self.study_session.page.set_blind(False)

    def _show_page(self, page: QWidget, title: str) -> None:
        self.setCurrentWidget(page)
        if self._still and page is not self._still:
            self.removeWidget(self._still)
            self._still.deleteLater()
            self._still = None
        if self.study_session:
            self.study_session.set_shown(self.on_study)
        self.page_changed.emit(title)
        self._commands.refresh()

    def _follow_tasks(self, tasks: Tasks) -> None:
        tasks.started.connect(self.task_started)
        tasks.changed.connect(self._commands.refresh)


def _read_ahead(state: ReviewState) -> None:
    """Have a review cache what its first paint needs from every frame."""
    _ = state.signals.ear, state.signals.footage.main_reason((0, 0))
