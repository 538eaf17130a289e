"""Start and stop labelling blind as a second reviewer, and open the agreement afterwards."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ....core.review import Review, has_blind_review
from ....core.review.agreement import ReviewerComparison
from ....core.signals import Interval
from ....core.study import open_without_recording, switch_to_blind
from ....core.utils import Job, LidwatchError
from ...session import Analyser, Session, Viewport
from ...timeline import TimelineView, make_second_reviewer_lane
from ...widgets import Banner, Commands, Tasks, ask_to_confirm, format_frames, make_job, reveal
from ..list_tabs import ListTabs
from ..notices import NoticeBar
from .panel import AgreementPanel

MAX_JUMP_S = 0.25
"""A longer jump of the playhead could pass over a whole blink unseen."""


class BlindLabeller(QObject):
    """Shows the progress of blind labelling, and tracks which frames were just watched."""

    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__(session)
        self._session, self._review = session, session.review
        self._watched: Interval = session.player.target, session.player.target
        self._key = commands["rest_open"].shortcut().toString()
        self.banner = Banner("prompt", "Stop…", commands["blind"].trigger)
        session.player.shown.connect(self._follow)
        session.changed.connect(self._refresh)
        self._refresh()

    def label_rest_open(self) -> None:
        """Set the unlabelled frames to open, in the range or as just watched.

        Without a range, that is what was watched without a jump, up to the playhead.
        """
        session = self._session
        interval = session.range or (self._watched[0], session.player.frame)
        if self._review.state.labelled[interval[0] : interval[1] + 1].all():
            session.message.emit(f"Nothing is left to label on {format_frames(interval)}")
        elif session.try_change(lambda: self._review.label_rest_open(*interval)):
            session.announce_change(f"Set the rest of {format_frames(interval)} to open")
            session.clear_range()

    def _follow(self) -> None:
        frame, starts = self._session.player.frame, self._session.times.starts
        first, last = self._watched
        beside = first - 1 <= frame <= last + 1
        near = starts[first] - MAX_JUMP_S <= starts[frame] <= starts[last] + MAX_JUMP_S
        self._watched = (min(first, frame), max(last, frame)) if beside or near else (frame, frame)

    def _refresh(self) -> None:
        state = self._review.state
        self.banner.set_message(
            f"Labelling blind: {state.labelled_frames:,} of {len(state.times):,} frames done."
            f"\nMark the blinks, then {self._key} sets the rest of what you watched to open."
        )


class SecondReviewer(QObject):
    """Switches between a review and its blind copy, and adds the agreement tab and lane."""

    switched = Signal(Review)
    """This review of the same recording has been opened, to replace the one in the window."""
    leaving_blind = Signal()
    """The user has agreed to stop labelling blind."""
    changed = Signal()
    """The agreement panel has been added, which enables more commands."""

    def __init__(
        self,
        session: Session,
        tasks: Tasks,
        analyser: Analyser,
        commands: Commands,
        notices: NoticeBar,
        lists: ListTabs,
        timeline: TimelineView,
        viewport: Viewport,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._session, self._tasks, self._analyser = session, tasks, analyser
        self._commands, self._parent = commands, parent
        self._lists, self._timeline, self._viewport = lists, timeline, viewport
        self._busy = False
        self.labeller: BlindLabeller | None = None
        self.panel: AgreementPanel | None = None
        if session.review.state.blind:
            self.labeller = BlindLabeller(session, commands)
            notices.add_banner(self.labeller.banner)

    def bind_commands(self, commands: Commands) -> None:
        session, review = self._session, self._session.review
        commands.bind(
            "blind",
            self.toggle_blind,
            enabled=lambda: review.state.blind or not self._analyser.running,
            checked=lambda: review.state.blind,
        )
        if self.labeller:
            commands.bind("rest_open", self.labeller.label_rest_open, enabled=session.is_editable)
        if not has_blind_review(review.folder):
            return

        def can_settle() -> bool:
            return session.is_editable() and self.panel is not None

        show = self.show_agreement
        commands.bind("agreement", show)
        commands.bind("next_disagreement", lambda: show(AgreementPanel.next))
        commands.bind("keep_first", lambda: show(AgreementPanel.keep_first), enabled=can_settle)
        commands.bind("take_second", lambda: show(AgreementPanel.take_second), enabled=can_settle)

    def toggle_blind(self) -> None:
        """Open the blind review or, after asking, go back to the first reviewer's."""
        state = self._session.review.state
        if state.blind:
            question = (
                "Show the model's states and the first reviewer's?"
                " Your labels are kept, but any that you add afterwards are no longer blind."
            )
            title = "Stop labelling blind?"
            ask_to_confirm(self._parent, title, question, "Show them", self._leave_blind)
        else:
            self._switch(switch_to_blind(state))

    def show_agreement(self, then: Callable[[AgreementPanel], object] = lambda _: None) -> None:
        """Show the agreement panel, building it if need be, then call `then`."""
        if self.panel:
            reveal(self.panel)
            then(self.panel)
        else:
            job = make_job("Comparing", lambda: ReviewerComparison(self._session.review))
            self._start("Comparing", job, lambda comparison: self._add_panel(comparison, then))

    def _add_panel(
        self, comparison: ReviewerComparison, then: Callable[[AgreementPanel], object]
    ) -> None:
        self.panel = AgreementPanel(self._session, comparison, self._viewport, self._commands)
        lane = make_second_reviewer_lane(comparison)
        self._timeline.lanes.add(lane, below=self._timeline.state_lane)
        self._lists.add_tab("Agreement", self.panel)
        self.changed.emit()
        self.show_agreement(then)

    def _leave_blind(self) -> None:
        self.leaving_blind.emit()
        self._switch(open_without_recording(self._session.review.folder.parent))

    def _switch(self, opening: Job[Review]) -> None:
        if task := self._tasks.unresumable:
            self._session.message.emit(f"{task.title} has to finish first")
        else:
            self._start("Opening", opening, self.switched.emit, discard=Review.close)

    def _start(
        self,
        title: str,
        job: Job[Any],
        then: Callable[[Any], object],
        discard: Callable[[Any], object] | None = None,
    ) -> None:
        """Start the job, unless an earlier one is still running."""
        if not self._busy:
            self._busy = True
            task = self._tasks.start(title, job, discard)
            task.ended.connect(self._ended)
            task.succeeded.connect(then)
            task.failed.connect(self._fail)

    def _ended(self) -> None:
        self._busy = False

    def _fail(self, error: LidwatchError) -> None:
        self._session.failed.emit(str(error))
