"""Start and stop working blind as a second reviewer or a rater, and open the agreement."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ....core.review import Review, has_second_opinions, prepare_blind_review
from ....core.review.agreement import list_closures_to_judge
from ....core.review.storage import stored_reviewer_name
from ....core.signals import Interval
from ....core.study import open_without_recording, switch_to_blind
from ....core.utils import Job, LidwatchError
from ...session import Analyser, Session, Viewport
from ...timeline import TimelineView, make_second_reviewer_lane
from ...widgets import (
    Banner,
    Commands,
    InputDialog,
    Tasks,
    ask_to_confirm,
    make_job,
    read_preference,
    reveal,
    write_preference,
)
from ..list_tabs import ListTabs
from ..notices import NoticeBar
from .blind import BlindLabeller, BlindRater
from .microsleeps import JudgingPanel
from .panel import AgreementPanel, Opinions

NAME_KEY = "blind_name"
"""The preference that holds the name under which blind work was last done."""


class SecondReviewer(QObject):
    """Switches between a review and its blind ones, and adds the agreement tab and lane."""

    switched = Signal(Review)
    """This review of the same recording has been opened, to replace the one in the window."""
    leaving_blind = Signal()
    """The user has agreed to stop working blind."""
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
        self.judging: JudgingPanel | None = None
        self.panel: AgreementPanel | None = None
        state = session.review.state
        self._has_opinions = has_second_opinions(state.folder)
        if state.rater:
            notices.add_banner(BlindRater(session, commands).banner)
        elif state.judging:
            notices.add_banner(banner := Banner("prompt", "Stop…", commands["blind"].trigger))
            banner.set_message("Judging blind: the model's results and all verdicts are hidden.")
            job = make_job("Listing the closures", partial(list_closures_to_judge, state))
            self._start("Listing the closures", job, self._add_judging)
        elif state.blind:
            self.labeller = BlindLabeller(session, commands)
            notices.add_banner(self.labeller.banner)

    def bind_commands(self, commands: Commands) -> None:
        session, review = self._session, self._session.review

        def can_switch() -> bool:
            return review.state.blind or not self._analyser.running

        def can_settle() -> bool:
            return session.is_editable() and self.panel is not None and self.panel.has_two_sides

        blind = review.state.blind
        commands.bind("blind", self.toggle_blind, enabled=can_switch, checked=lambda: blind)
        commands.bind("rate_blind", self.ask_to_rate, enabled=can_switch)
        if not review.state.judging:
            commands.bind("judge_blind", self.ask_to_judge, enabled=can_switch)
        if self.labeller:
            commands.bind("rest_open", self.labeller.label_rest_open, enabled=session.is_editable)
        if self._has_opinions:
            show = self.show_agreement
            commands.bind("agreement", show)
            commands.bind("next_disagreement", lambda: show(AgreementPanel.next))
            commands.bind("keep_first", lambda: show(AgreementPanel.keep_first), enabled=can_settle)
            commands.bind(
                "take_second", lambda: show(AgreementPanel.take_second), enabled=can_settle
            )

    def toggle_blind(self) -> None:
        """Open the blind review of eye states or, after asking, leave any blind review."""
        state = self._session.review.state
        if state.blind:
            question = (
                "Show the model's results and the first reviewer's?"
                " Your work is kept, but any that you add afterwards is no longer blind."
            )
            title = "Stop working blind?"
            ask_to_confirm(self._parent, title, question, "Show them", self._leave_blind)
        else:
            self._switch(switch_to_blind(state))

    def ask_to_rate(self) -> None:
        """Ask for a rater's name, and open their blind review."""
        state = self._session.review.state
        text = (
            f"You rate ORS every {state.rating_interval_s:g} s, without seeing the estimate, the"
            " events or anyone else's ratings. Give the same name to go on with earlier work."
        )
        prepare = partial(prepare_blind_review, state)
        self._ask_for_name("Rate ORS blind", text, lambda name: prepare(rater=name))

    def ask_to_judge(self) -> None:
        """Ask for the second reviewer's name, and open the blind review of their verdicts."""
        text = (
            "You say of each long closure whether it is a microsleep, without seeing what the"
            " model or the first reviewer made of it."
        )
        prepare = partial(prepare_blind_review, self._session.review.state, verdicts=True)
        self._ask_for_name("Judge the microsleeps blind", text, lambda _: prepare())

    def show_agreement(self, then: Callable[[AgreementPanel], object] = lambda _: None) -> None:
        """Show the agreement panel, building it if need be, then call `then`."""
        if self.panel:
            reveal(self.panel)
            then(self.panel)
        else:
            job = make_job("Comparing", partial(Opinions.load, self._session.review))
            self._start("Comparing", job, lambda opinions: self._add_panel(opinions, then))

    def _add_panel(self, opinions: Opinions, then: Callable[[AgreementPanel], object]) -> None:
        if not any(opinions):
            self._session.message.emit("Nothing has been judged or rated blind yet")
            return
        self.panel = AgreementPanel(self._session, self._viewport, self._commands, opinions)
        self.panel.currentChanged.connect(self.changed)
        if opinions.eye_states:
            lane = make_second_reviewer_lane(opinions.eye_states)
            self._timeline.lanes.add(lane, below=self._timeline.state_lane)
        self._lists.add_tab("Agreement", self.panel)
        self.changed.emit()
        self.show_agreement(then)

    def _add_judging(self, closures: list[Interval]) -> None:
        self.judging = JudgingPanel(self._session, self._viewport, self._commands, closures)
        self.judging.bind_commands(self._commands)
        self._lists.add_tab("Closures", self.judging)
        self._lists.setTabVisible(self._lists.indexOf(self._lists.queue), False)
        reveal(self.judging)
        self.changed.emit()

    def _ask_for_name(self, title: str, text: str, prepare: Callable[[str], Path]) -> None:
        """Ask who is to work blind, and open the folder that `prepare` gives for that name."""

        def start(name: str) -> None:
            if not name:
                raise LidwatchError("Type your name, so that your work is told from the others'.")
            folder = prepare(name)
            write_preference(NAME_KEY, name)
            if folder != self._session.review.folder:
                self._switch(_open_as(folder, name))

        dialog = InputDialog(self._parent, title, text, "Start", start)
        dialog.add_field("Your name", read_preference(NAME_KEY, "") or stored_reviewer_name())
        dialog.open()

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


def _open_as(folder: Path, name: str) -> Job[Review]:
    """Open a blind review whose edits are logged under this name."""
    review = yield from open_without_recording(folder)
    review.reviewer = review.state.rater or name
    return review
