"""The verdict keys: confirm, reject or label the item on screen, then advance to the next."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from PySide6.QtCore import QObject, Signal

from ....core.events import RejectionReason
from ....core.eyes import EventKind, EyeState
from ....core.review.queue import GapKind, QueueItems, QueueView, verdicts
from ....core.signals import IndexArray, Interval
from ...session import NO_EVENT, Editor, Session
from ...widgets import Commands, format_frames
from .cursor import QueueCursor


class Rejection(NamedTuple):
    """Items that have been rejected: a queue's items, and indices into them."""

    items: QueueItems
    indices: IndexArray


class ItemSequence(Protocol):
    """Chooses the next item in place of this drive's queue, as a study's queue does."""

    @property
    def moving(self) -> bool:
        """Whether it is on its way to another drive, so that no verdict should be taken."""
        ...

    def advance(self) -> None: ...


class VerdictController(QObject):
    """Applies verdicts to the cursor's target items.

    After a plain rejection, a reason key adds its reason to that rejection, until the user turns
    to the next item. At any other time it rejects the target items with that reason.
    """

    offer_changed = Signal()
    """`offers_reason` changed."""

    def __init__(self, session: Session, editor: Editor, cursor: QueueCursor) -> None:
        super().__init__(session)
        self._session = session
        self._review = session.review
        self._player = session.player
        self._editor = editor
        self._cursor = cursor
        self.last_rejection: Rejection | None = None
        """The latest rejection, while a reason key would still apply to it."""
        self.sequence: ItemSequence | None = None
        """Set while a study's queue is being reviewed."""
        self._set_earlier_reason: Callable[[str], None] | None = None
        self._offer_frame = 0
        """Where the playhead was when a reason was offered."""
        self._awaiting_frame = False
        """Whether the selected item has yet to be decoded and shown."""
        session.changed.connect(self._withdraw_offer)
        cursor.moved.connect(self._withdraw_offer)
        session.player.shown.connect(self._follow_player)

    def bind_commands(self, commands: Commands) -> None:
        bind = partial(commands.bind, enabled=self._session.is_editable)
        bind("confirm", self.confirm)
        bind("confirm_microsleep", self.confirm_as_microsleep)
        bind("reject", self.reject)
        bind("reject_looking_down", partial(self.give_reason, RejectionReason.LOOKING_DOWN))
        bind("reject_glare", partial(self.give_reason, RejectionReason.GLARE))
        bind("reject_not_visible", partial(self.give_reason, RejectionReason.NOT_VISIBLE))
        bind("set_open", partial(self.set_eye_state, EyeState.OPEN))
        bind("set_partial", partial(self.set_eye_state, EyeState.PARTIAL))
        bind("set_closed", partial(self.set_eye_state, EyeState.CLOSED))
        bind("set_unknown", partial(self.set_eye_state, EyeState.UNKNOWN))

    @property
    def offers_reason(self) -> bool:
        """Whether a reason key would apply to the previous rejection."""
        return bool(self.last_rejection or self._set_earlier_reason)

    def offer_reason(self, set_reason: Callable[[str], None]) -> None:
        """Send the next reason key to `set_reason`, for a rejection made in another drive."""
        self._set_earlier_reason, self._offer_frame = set_reason, self._player.target
        self.offer_changed.emit()

    def show_item(self, item: int) -> None:
        """Select an item, clearing the filter if that hides it."""
        if self._cursor.queue.row_of(item) is None:
            self._cursor.set_view(QueueView(show_all=True))
        self._select(self._cursor.queue.row_of(item) or 0)

    def confirm(self) -> None:
        items = self._cursor.queue.items
        if len(targets := verdicts.filter_confirmable(items, self._find_targets())):
            done = f"Confirmed {_describe(items, targets)}"
            if items.of_kinds(EventKind.POSSIBLE_MICROSLEEP)[targets].all():
                done += " as sleep"
            self._apply(partial(verdicts.confirm_items, self._review, items, targets), done)

    def confirm_as_microsleep(self) -> None:
        """Make microsleeps of the target items, such as a look-down that was really sleep."""
        items, candidates = self._cursor.queue.items, self._find_targets()
        if len(targets := verdicts.filter_could_be_sleep(items, candidates)):
            confirm = partial(verdicts.confirm_as_microsleeps, self._review, items, targets)
            self._apply(confirm, f"Confirmed {_describe(items, targets)} as sleep")
        elif len(candidates):
            self._session.message.emit("A yawn, a nod or a normal blink cannot be a microsleep")

    def reject(self, reason: str = "") -> None:
        items, candidates = self._cursor.queue.items, self._find_targets()
        if len(targets := verdicts.filter_rejectable(items, candidates)):
            done = f"Rejected {_describe(items, targets)}" + (f": {reason}" if reason else "")
            reject = partial(verdicts.reject_items, self._review, items, targets, reason)
            if self._apply(reject, done) and not reason:
                self.last_rejection = Rejection(items, targets)
                self._offer_frame = self._player.target
                self.offer_changed.emit()
        elif len(candidates):
            self._session.message.emit(
                "An unknown interval cannot be rejected. Confirm it with C, or set it with 0 to 2"
            )

    def give_reason(self, reason: str) -> None:
        """Add a reason to the previous rejection, or else reject with that reason."""
        if set_reason := self._set_earlier_reason:
            self._withdraw_offer()
            set_reason(reason)
        elif self.last_rejection:
            items, targets = self.last_rejection
            done = f"Gave “{reason}” as the reason for rejecting {_describe(items, targets)}"
            reject = partial(verdicts.reject_items, self._review, items, targets, reason)
            self._editor.edit(reject, done)
        elif reason == RejectionReason.LOOKING_DOWN and self._targets_are_look_downs():
            self.confirm()  # The reviewer agrees with the model.
        else:
            self.reject(reason)

    def set_eye_state(self, state: EyeState) -> None:
        """Label the selected unknown intervals, or else the marked range or the current frame."""
        items, selected = self._cursor.queue.items, self._cursor.queue.selected_items
        all_unknown = items.of_kinds(GapKind.UNKNOWN_INTERVAL)[selected].all()
        if self._session.range or self._cursor.active_item is None or not all_unknown:
            self._editor.set_eye_state(state)
        elif len(self._find_targets()):
            done = f"Set {_describe(items, selected)} to {state.label}"
            self._apply(partial(verdicts.label_items, self._review, items, selected, state), done)

    def _targets_are_look_downs(self) -> bool:
        look_downs = self._cursor.queue.items.of_kinds(EventKind.LOOK_DOWN)
        return bool(look_downs[self._cursor.target_items].all())

    def _find_targets(self) -> IndexArray:
        """Return the items to judge. If there are none, tell the user why."""
        leaving = self.sequence and self.sequence.moving
        if leaving or (self._awaiting_frame and self._cursor.active_item is not None):
            self._session.key_too_early.emit()
            return np.empty(0, np.intp)
        if not len(targets := self._cursor.target_items):
            self._session.message.emit(NO_EVENT)
        return targets

    def _apply(self, verdict: Callable[[], Interval], done: str) -> bool:
        """Save a verdict, advancing if it was given from the queue. Return whether it was saved."""
        from_queue = self._cursor.active_item is not None
        if not self._editor.edit(verdict, done):
            return False
        if from_queue:
            self._advance(done)
        return True

    def _advance(self, done: str) -> None:
        if self.sequence:
            self.sequence.advance()
        elif (row := self._cursor.queue.next_unreviewed()) is None:
            self._player.loop(None)
            self._session.message.emit(f"{done}. Everything in this view is reviewed")
        else:
            self._select(row)

    def _select(self, row: int) -> None:
        self._cursor.select(row)
        blank = self._player.decoded.image.isNull()
        self._awaiting_frame = blank or not self._cursor.is_near_current(self._player.frame)

    def _follow_player(self) -> None:
        player = self._player
        if self._awaiting_frame and self._cursor.is_near_current(player.frame):
            self._awaiting_frame = False
        # Stepping or playing shows that the user has turned to the next item. A loop does not.
        if not (player.rate and player.looped) and player.target != self._offer_frame:
            self._withdraw_offer()

    def _withdraw_offer(self) -> None:
        if self.offers_reason:
            self.last_rejection = self._set_earlier_reason = None
            self.offer_changed.emit()


def _describe(items: QueueItems, indices: IndexArray) -> str:
    name = verdicts.describe_items(items, indices)
    if len(indices) == 1:
        return f"the {name} on {format_frames(items.interval(indices[0]))}"
    return name
