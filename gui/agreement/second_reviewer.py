"""The ways into and out of labelling blind, and to the agreement afterwards."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from ...core.agreement.blind import BlindReview, has_blind
from ...core.agreement.comparison import Comparison
from ...core.errors import LidwatchError
from ...core.jobs import Job
from ...core.review.open_jobs import open_without_recording, switch_to_blind
from ...core.review.review import Review
from ..dialogs.messages import ask
from ..docks import reveal
from ..tasks import one_step
from ..timeline.lanes import second_lane
from .labeller import Labeller
from .panel import AgreementPanel

if TYPE_CHECKING:
    from ..window import MainWindow
    from ..workspace import Workspace


class SecondReviewer(QObject):
    """Make it once the workspace has its notices, lists and viewport."""

    def __init__(self, workspace: "Workspace", window: "MainWindow") -> None:
        super().__init__(workspace)
        self._workspace, self._window = workspace, window
        self._session, review = workspace.session, workspace.review
        self._busy = False
        self.labeller: Labeller | None = None
        self.panel: AgreementPanel | None = None
        self.comparable = has_blind(review.folder)
        if isinstance(review, BlindReview):
            self.labeller = Labeller(self._session, review, window.commands)
            workspace.notices.add_strip(self.labeller.banner)

    def toggle_blind(self) -> None:
        review = self._session.review
        if isinstance(review, BlindReview):
            question = (
                "Show the model's states and the first reviewer's?"
                " Your labels are kept, but any that you add afterwards are no longer blind."
            )
            ask(self._window, "Stop labelling blind?", question, "Show them", self._leave_blind)
        else:
            self._switch(switch_to_blind(review.snapshot()))

    def rest_is_open(self) -> None:
        if self.labeller:
            self.labeller.rest_is_open()

    def show_agreement(self, then: Callable[[AgreementPanel], object] = lambda _: None) -> None:
        if self.panel:
            reveal(self.panel)
            then(self.panel)
        else:
            job = one_step("Comparing", lambda: Comparison(self._session.review))
            self._start("Comparing", job, lambda comparison: self._add(comparison, then))

    def _add(self, comparison: Comparison, then: Callable[[AgreementPanel], object]) -> None:
        workspace, commands = self._workspace, self._window.commands
        self.panel = AgreementPanel(self._session, comparison, workspace.viewport, commands)
        workspace.timeline.lanes.add(second_lane(comparison), below=workspace.timeline.state_lane)
        workspace.lists.add_tab("Agreement", self.panel)
        self._window.refresh_actions()
        self.show_agreement(then)

    def _leave_blind(self) -> None:
        if self._window.has_study:
            self._window.study_session.page.set_blind(False)
        self._switch(open_without_recording(self._session.review.folder.parent))

    def _switch(self, opening: Job[Review]) -> None:
        window, recording = self._window, self._session.recording

        def enter(review: Review) -> None:
            window.enter(review, recording)

        if task := window.tasks.unresumable:
            self._session.told.emit(f"{task.title} has to finish first")
        else:
            self._start("Opening", opening, enter, Review.close)

    def _start(self, title: str, job: Job, then: Callable, discard: Callable | None = None) -> None:
        if not self._busy:
            self._busy = True
            task = self._window.tasks.start(title, job, discard)
            task.ended.connect(self._ended)
            task.succeeded.connect(then)
            task.failed.connect(self._fail)

    def _ended(self) -> None:
        self._busy = False

    def _fail(self, error: LidwatchError) -> None:
        self._session.failed.emit(str(error))
