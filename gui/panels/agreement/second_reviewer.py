"""Labelling blind: the banner that says so, and the key that calls the rest open.

The ways into and out of labelling blind, and to the agreement afterwards.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from ....core.eyes.states import Interval
from ....core.review.agreement.comparison import ReviewerComparison
from ....core.review.blind import BlindReview, has_blind_review
from ....core.review.review import Review
from ....core.study.opening import open_without_recording, switch_to_blind
from ....core.utils.errors import LidwatchError
from ....core.utils.jobs import Job
from ...session.session import Session
from ...timeline.lane_set import make_second_reviewer_lane
from ...widgets.commands import Commands
from ...widgets.docks import reveal
from ...widgets.messages import ask_to_confirm
from ...widgets.tasks import make_job
from ...widgets.text import format_frames
from ..notices import Banner
from .panel import AgreementPanel

if TYPE_CHECKING:
    from ...app.window import MainWindow
    from ...pages.workspace import Workspace

LONGEST_SKIP_S = 0.25
"""A longer jump of the playhead could pass over a whole blink unseen."""


class BlindLabeller(QObject):
    def __init__(self, session: Session, review: BlindReview, commands: Commands) -> None:
        super().__init__(session)
        self._session, self._review = session, review
        self._watched: Interval = session.player.target, session.player.target
        self._key = commands["rest_open"].shortcut().toString()
        self.banner = Banner("prompt", "Stop…", commands["blind"].trigger)
        session.player.shown.connect(self._follow)
        session.changed.connect(self._refresh)
        self._refresh()

    def label_rest_open(self) -> None:
        """In the range or, without one, in what was watched without a jump up to the playhead."""
        session = self._session
        span = session.range or (self._watched[0], session.player.frame)
        if self._review.labelled[span[0] : span[1] + 1].all():
            session.message.emit(f"Nothing is left to label on {format_frames(span)}")
        elif session.try_change(lambda: self._review.label_rest_open(*span)):
            session.announce_change(f"Set the rest of {format_frames(span)} to open")
            session.clear_range()

    def _follow(self) -> None:
        frame, starts = self._session.player.frame, self._session.times.starts
        first, last = self._watched
        beside = first - 1 <= frame <= last + 1
        near = starts[first] - LONGEST_SKIP_S <= starts[frame] <= starts[last] + LONGEST_SKIP_S
        self._watched = (min(first, frame), max(last, frame)) if beside or near else (frame, frame)

    def _refresh(self) -> None:
        self.banner.set_message(
            f"Labelling blind: {self._review.labelled_frames:,} of {len(self._review.times):,}"
            f" frames done."
            f"\nMark the blinks, then {self._key} sets the rest of what you watched to open."
        )


class SecondReviewer(QObject):
    """Make it once the workspace has its notices, lists and viewport."""

    def __init__(self, workspace: "Workspace", window: "MainWindow") -> None:
        super().__init__(workspace)
        self._workspace, self._window = workspace, window
        self._session, review = workspace.session, workspace.review
        self._busy = False
        self.labeller: BlindLabeller | None = None
        self.panel: AgreementPanel | None = None
        self.comparable = has_blind_review(review.folder)
        if isinstance(review, BlindReview):
            self.labeller = BlindLabeller(self._session, review, window.commands)
            workspace.notices.add_banner(self.labeller.banner)

    def toggle_blind(self) -> None:
        review = self._session.review
        if isinstance(review, BlindReview):
            question = (
                "Show the model's states and the first reviewer's?"
                " Your labels are kept, but any that you add afterwards are no longer blind."
            )
            ask_to_confirm(
                self._window, "Stop labelling blind?", question, "Show them", self._leave_blind
            )
        else:
            self._switch(switch_to_blind(review.snapshot()))

    def label_rest_open(self) -> None:
        if self.labeller:
            self.labeller.label_rest_open()

    def show_agreement(self, then: Callable[[AgreementPanel], object] = lambda _: None) -> None:
        if self.panel:
            reveal(self.panel)
            then(self.panel)
        else:
            job = make_job("Comparing", lambda: ReviewerComparison(self._session.review))
            self._start("Comparing", job, lambda comparison: self._add(comparison, then))

    def _add(
        self, comparison: ReviewerComparison, then: Callable[[AgreementPanel], object]
    ) -> None:
        workspace, commands = self._workspace, self._window.commands
        self.panel = AgreementPanel(self._session, comparison, workspace.viewport, commands)
        workspace.timeline.lanes.add(
            make_second_reviewer_lane(comparison), below=workspace.timeline.state_lane
        )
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
            self._session.message.emit(f"{task.title} has to finish first")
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
