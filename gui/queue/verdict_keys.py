"""The verdict keys: each falls on what is being looked at, and brings up the next item."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from ...core.events.runs import Rows
from ...core.eyes.states import EyeState, Span
from ...core.queue import verdicts
from ...core.queue.items import Items, Topic
from ...core.queue.view import View
from ..editor import Editor
from ..session import Session
from ..text import span_name
from .cursor import QueueCursor

if TYPE_CHECKING:
    from ..study.queue import StudyQueue


class VerdictKeys(QObject):
    offer_changed = Signal()

    def __init__(self, session: Session, editor: Editor, cursor: QueueCursor) -> None:
        super().__init__(session)
        self._session = session
        self._review = session.review
        self._player = session.player
        self._editor = editor
        self._cursor = cursor
        self.unexplained: tuple[Items, Rows] | None = None
        """The rejection just made, while a reason key would still go to it."""
        self.study_queue: StudyQueue | None = None
        """Chooses the next item, while a study's queue is being worked through."""
        self._explain_earlier: Callable[[str], None] | None = None
        self._rested_on = 0
        self._unseen = False
        session.changed.connect(self._lapse)
        cursor.moved.connect(self._lapse)
        session.player.shown.connect(self._notice_frame)

    @property
    def offers_reason(self) -> bool:
        return bool(self.unexplained or self._explain_earlier)

    def offer_reason(self, explain: Callable[[str], None]) -> None:
        """The rejection just made was in another drive."""
        self._explain_earlier, self._rested_on = explain, self._player.target
        self.offer_changed.emit()

    def bring_up(self, item: int) -> None:
        """Whatever the filter would hide."""
        if self._cursor.queue.row_of(item) is None:
            self._cursor.arrange(**vars(View(everything=True)))
        self._choose(self._cursor.queue.row_of(item) or 0)

    def confirm(self) -> None:
        items = self._cursor.queue.items
        if len(chosen := verdicts.confirmable(items, self._aim())):
            done = f"Confirmed {_named(items, chosen)}"
            self._give(lambda: verdicts.confirm(self._review, items, chosen), done)

    def reject(self, reason: str = "") -> None:
        items, aimed = self._cursor.queue.items, self._aim()
        if len(chosen := verdicts.rejectable(items, aimed)):
            done = f"Rejected {_named(items, chosen)}" + (f": {reason}" if reason else "")
            given = self._give(lambda: verdicts.reject(self._review, items, chosen, reason), done)
            if given and not reason:
                self.unexplained, self._rested_on = (items, chosen), self._player.target
                self.offer_changed.emit()
        elif len(aimed):
            self._session.told.emit("An unknown stretch is confirmed with C, or set with 0, 1 or 2")

    def give_reason(self, reason: str) -> None:
        if explain := self._explain_earlier:
            self._lapse()
            explain(reason)
            return
        if self.unexplained is None:
            self.reject(reason)
            return
        items, chosen = self.unexplained
        done = f"Gave “{reason}” as the reason for rejecting {_named(items, chosen)}"
        self._editor.edit(lambda: verdicts.reject(self._review, items, chosen, reason), done)

    def set_state(self, state: EyeState) -> None:
        """On the chosen unknown stretches, or else on the range or the frame."""
        items, chosen = self._cursor.queue.items, self._cursor.queue.chosen
        stretches = (items.topic[chosen] == Topic.UNKNOWN_STRETCH.value).all()
        if self._session.range or self._cursor.in_hand is None or not stretches:
            self._editor.set_state(state)
        elif len(self._aim()):
            done = f"Set {_named(items, chosen)} to {state.label}"
            self._give(lambda: verdicts.label(self._review, items, chosen, state), done)

    def _aim(self) -> Rows:
        leaving = self.study_queue and self.study_queue.moving
        if leaving or (self._unseen and self._cursor.in_hand is not None):
            self._session.too_soon.emit()
            return np.empty(0, np.intp)
        if not len(chosen := self._cursor.aimed_at):
            self._session.told.emit("There is no event at the playhead")
        return chosen

    def _give(self, verdict: Callable[[], Span], done: str) -> bool:
        in_turn = self._cursor.in_hand is not None
        if not self._editor.edit(verdict, done):
            return False
        if in_turn:
            self._bring_up_next(done)
        return True

    def _bring_up_next(self, done: str) -> None:
        if self.study_queue:
            self.study_queue.go_on()
        elif (row := self._cursor.queue.next_unreviewed()) is None:
            self._player.loop(None)
            self._session.told.emit(f"{done}. Everything in this view is reviewed")
        else:
            self._choose(row)

    def _choose(self, row: int) -> None:
        self._cursor.choose(row)
        blank = self._player.still.image.isNull()
        self._unseen = blank or not self._cursor.is_near(self._player.frame)

    def _notice_frame(self) -> None:
        player = self._player
        self._unseen = self._unseen and not self._cursor.is_near(player.frame)
        # Whoever steps or plays has turned to the next item. A loop that runs by itself has not.
        if not (player.rate and player.looped) and player.target != self._rested_on:
            self._lapse()

    def _lapse(self) -> None:
        if self.offers_reason:
            self.unexplained = self._explain_earlier = None
            self.offer_changed.emit()


def _named(items: Items, chosen: Rows) -> str:
    name = verdicts.named(items, chosen)
    return f"the {name} on {span_name(items.span(chosen[0]))}" if len(chosen) == 1 else name
