"""The verdict keys: each falls on what is being looked at, and brings up the next item."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from ....core.events.runs import IndexArray
from ....core.eyes.states import EyeState, Interval
from ....core.review.queue import verdicts
from ....core.review.queue.items import ItemKind, QueueItems
from ....core.review.queue.queue import QueueView
from ...session.editor import Editor
from ...session.session import Session
from ...widgets.text import format_frames
from .cursor import QueueCursor

if TYPE_CHECKING:
    from ...pages.study.queue import StudyQueueController


class VerdictController(QObject):
    offer_changed = Signal()

    def __init__(self, session: Session, editor: Editor, cursor: QueueCursor) -> None:
        super().__init__(session)
        self._session = session
        self._review = session.review
        self._player = session.player
        self._editor = editor
        self._cursor = cursor
        self.last_rejection: tuple[QueueItems, IndexArray] | None = None
        """The rejection just made, while a reason key would still go to it."""
        self.study_queue: StudyQueueController | None = None
        """Chooses the next item, while a study's queue is being worked through."""
        self._explain_earlier: Callable[[str], None] | None = None
        self._rested_on = 0
        self._unseen = False
        session.changed.connect(self._lapse)
        cursor.moved.connect(self._lapse)
        session.player.shown.connect(self._notice_frame)

    @property
    def offers_reason(self) -> bool:
        return bool(self.last_rejection or self._explain_earlier)

    def offer_reason(self, explain: Callable[[str], None]) -> None:
        """The rejection just made was in another drive."""
        self._explain_earlier, self._rested_on = explain, self._player.target
        self.offer_changed.emit()

    def show_item(self, item: int) -> None:
        """Whatever the filter would hide."""
        if self._cursor.queue.row_of(item) is None:
            self._cursor.change_view(**vars(QueueView(show_all=True)))
        self._choose(self._cursor.queue.row_of(item) or 0)

    def confirm(self) -> None:
        items = self._cursor.queue.items
        if len(chosen := verdicts.filter_confirmable(items, self._aim())):
            done = f"Confirmed {_named(items, chosen)}"
            self._give(lambda: verdicts.confirm_items(self._review, items, chosen), done)

    def reject(self, reason: str = "") -> None:
        items, aimed = self._cursor.queue.items, self._aim()
        if len(chosen := verdicts.filter_rejectable(items, aimed)):
            done = f"Rejected {_named(items, chosen)}" + (f": {reason}" if reason else "")
            given = self._give(
                lambda: verdicts.reject_items(self._review, items, chosen, reason), done
            )
            if given and not reason:
                self.last_rejection, self._rested_on = (items, chosen), self._player.target
                self.offer_changed.emit()
        elif len(aimed):
            self._session.message.emit(
                "An unknown stretch is confirmed with C, or set with 0, 1 or 2"
            )

    def give_reason(self, reason: str) -> None:
        if explain := self._explain_earlier:
            self._lapse()
            explain(reason)
            return
        if self.last_rejection is None:
            self.reject(reason)
            return
        items, chosen = self.last_rejection
        done = f"Gave “{reason}” as the reason for rejecting {_named(items, chosen)}"
        self._editor.edit(lambda: verdicts.reject_items(self._review, items, chosen, reason), done)

    def set_eye_state(self, state: EyeState) -> None:
        """On the chosen unknown stretches, or else on the range or the frame."""
        items, chosen = self._cursor.queue.items, self._cursor.queue.selected_items
        stretches = (items.kind[chosen] == ItemKind.UNKNOWN_STRETCH.value).all()
        if self._session.range or self._cursor.active_item is None or not stretches:
            self._editor.set_eye_state(state)
        elif len(self._aim()):
            done = f"Set {_named(items, chosen)} to {state.label}"
            self._give(lambda: verdicts.label_items(self._review, items, chosen, state), done)

    def _aim(self) -> IndexArray:
        leaving = self.study_queue and self.study_queue.moving
        if leaving or (self._unseen and self._cursor.active_item is not None):
            self._session.key_too_early.emit()
            return np.empty(0, np.intp)
        if not len(chosen := self._cursor.target_items):
            self._session.message.emit("There is no event at the playhead")
        return chosen

    def _give(self, verdict: Callable[[], Interval], done: str) -> bool:
        in_turn = self._cursor.active_item is not None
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
            self._session.message.emit(f"{done}. Everything in this view is reviewed")
        else:
            self._choose(row)

    def _choose(self, row: int) -> None:
        self._cursor.select(row)
        blank = self._player.decoded.image.isNull()
        self._unseen = blank or not self._cursor.is_near_current(self._player.frame)

    def _notice_frame(self) -> None:
        player = self._player
        self._unseen = self._unseen and not self._cursor.is_near_current(player.frame)
        # Whoever steps or plays has turned to the next item. A loop that runs by itself has not.
        if not (player.rate and player.looped) and player.target != self._rested_on:
            self._lapse()

    def _lapse(self) -> None:
        if self.offers_reason:
            self.last_rejection = self._explain_earlier = None
            self.offer_changed.emit()


def _named(items: QueueItems, chosen: IndexArray) -> str:
    name = verdicts.describe_items(items, chosen)
    return f"the {name} on {format_frames(items.interval(chosen[0]))}" if len(chosen) == 1 else name
