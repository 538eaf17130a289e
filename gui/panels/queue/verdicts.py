"""The verdicts: confirm, reject or label what is highlighted, then advance to the next row."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from PySide6.QtCore import QObject

from ....core.events import SLEEP_KINDS, RejectionReason
from ....core.eyes import EventKind, EyeState
from ....core.review.queue import GapKind, QueueItems, QueueScope, QueueView, verdicts
from ....core.signals import IndexArray, Interval
from ...session import NO_EVENT, Editor, Session
from ...widgets import Commands
from .cursor import QueueCursor

REASON_COMMANDS = {
    "reject_looking_down": RejectionReason.LOOKING_DOWN,
    "reject_glare": RejectionReason.GLARE,
    "reject_not_visible": RejectionReason.NOT_VISIBLE,
}
STATE_COMMANDS = {f"set_{state.label}": state for state in EyeState}


class ItemSequence(Protocol):
    """Chooses the next item in place of this drive's queue, as a study's queue does."""

    @property
    def moving(self) -> bool:
        """Whether it is on its way to another drive, so that no verdict should be taken."""
        ...

    def advance(self) -> None: ...


class Page(Protocol):
    """Shows several items at once in place of the list and the video, as the gallery does."""

    @property
    def target_items(self) -> IndexArray: ...

    @property
    def targets_seen(self) -> bool: ...

    def advance(self) -> None: ...


class VerdictController(QObject):
    """Applies verdicts to the highlighted items, once the user has seen them all."""

    def __init__(
        self, session: Session, editor: Editor, cursor: QueueCursor, commands: Commands
    ) -> None:
        super().__init__(session)
        self._session = session
        self._review = session.review
        self._editor = editor
        self._cursor = cursor
        self._commands = commands
        self.sequence: ItemSequence | None = None
        """Set while a study's queue is being reviewed."""
        self.page: Page | None = None
        """Set while the gallery is open."""

    def bind_commands(self, commands: Commands) -> None:
        bind = partial(commands.bind, enabled=self._session.is_editable)
        bind("confirm", self.confirm)
        bind("confirm_microsleep", self.confirm_as_microsleep)
        bind("reject", self.reject)
        for id, reason in REASON_COMMANDS.items():
            bind(id, partial(self.reject, reason))
        for id, state in STATE_COMMANDS.items():
            bind(id, partial(self.set_eye_state, state))

    def show_item(self, item: int) -> None:
        """Select an item, clearing the filter if that hides it."""
        if self._cursor.queue.row_of(item) is None:
            self._cursor.set_view(QueueView(QueueScope.EVERYTHING))
        self._cursor.select(self._cursor.queue.row_of(item) or 0)

    def confirm(self) -> None:
        items = self._cursor.queue.items
        if len(targets := verdicts.filter_confirmable(items, self._find_targets())):
            done = f"Confirmed {self._describe(targets)}"
            if items.of_kinds(EventKind.POSSIBLE_MICROSLEEP)[targets].all():
                done += " as sleep"
            elif items.of_kinds(GapKind.WARNING)[targets].all():
                done += " as justified"
            self._apply(partial(verdicts.confirm_items, self._review, items, targets), done)

    def confirm_as_microsleep(self) -> None:
        """Make microsleeps of the target items, such as a look-down that was really sleep."""
        items, candidates = self._cursor.queue.items, self._find_targets()
        if len(targets := verdicts.filter_could_be_sleep(items, candidates)):
            confirm = partial(verdicts.confirm_as_microsleeps, self._review, items, targets)
            self._apply(confirm, f"Confirmed {self._describe(targets)} as sleep")
        elif len(candidates):
            self._session.message.emit(
                "Only lowered lids or unseen eyes, for longer than a blink, can be a microsleep"
            )

    def reject(self, reason: str = "") -> None:
        items, candidates = self._cursor.queue.items, self._find_targets()
        if not len(candidates):
            return
        look_downs = items.of_kinds(EventKind.LOOK_DOWN)[candidates].all()
        if look_downs and reason == RejectionReason.LOOKING_DOWN:
            self.confirm()  # The reviewer agrees with the model.
        elif len(targets := verdicts.filter_rejectable(items, candidates)):
            done = f"Rejected {self._describe(targets)}" + (f": {reason}" if reason else "")
            self._apply(partial(verdicts.reject_items, self._review, items, targets, reason), done)
        else:
            self._session.message.emit(
                "An unseen stretch cannot be rejected. Confirm it, or give it an eye state"
            )

    def set_eye_state(self, state: EyeState) -> None:
        """Label the selected unseen stretches, or else the marked range or the current frame."""
        items, selected = self._cursor.queue.items, self._cursor.queue.selected_items
        all_unseen = len(verdicts.filter_labellable(items, selected)) == len(selected)
        if self._session.range or self._cursor.active_item is None or not all_unseen:
            self._editor.set_eye_state(state)
        elif len(self._find_targets()):
            done = f"Set {self._describe(selected)} to {state.label}"
            self._apply(partial(verdicts.label_items, self._review, items, selected, state), done)

    def advance(self, done: str = "") -> None:
        """Go to the next row that awaits a verdict. `done` says what has just been judged."""
        if self.sequence:
            self.sequence.advance()
        elif (row := self._cursor.queue.next_unreviewed()) is not None:
            self._cursor.select(row)
        else:
            self._session.player.loop(None)
            self._session.message.emit(f"{done}{done and '. '}Every row is reviewed")

    def _find_targets(self) -> IndexArray:
        """Return the items to judge. If there are none, tell the user why."""
        source = self.page or self._cursor
        targets = source.target_items
        if self.sequence and self.sequence.moving:
            self._session.key_too_early.emit()
        elif not len(targets):
            self._session.message.emit("No tile is selected" if self.page else NO_EVENT)
        elif source.targets_seen:
            return targets
        elif len(targets) > 1 and not self.page:
            self._session.message.emit(
                "Nothing was judged: some of these rows have not been on screen. To see many"
                f" at once, use {self._commands.describe('gallery')}"
            )
        else:
            self._session.key_too_early.emit()
        return targets[:0]

    def _apply(self, verdict: Callable[[], Interval | None], done: str) -> None:
        """Save a verdict, and advance if it was given from the queue."""
        from_queue, revision = self._cursor.is_on_current_row, self._review.state.revision
        self._editor.edit(verdict, done)
        if self._review.state.revision == revision:
            return
        if self.page:
            self.page.advance()
        elif from_queue:
            self.advance(done)

    def _describe(self, targets: IndexArray) -> str:
        items = self._cursor.queue.items
        name = verdicts.describe_items(items, targets)
        if len(targets) > 1:
            return name
        return f"the {name} at {self._session.format_time(items.start_s.item(targets[0]), 1)}"


def name_verdicts(items: QueueItems, targets: IndexArray) -> tuple[str, str]:
    """Return what confirming and rejecting would say of some items. "" if it cannot be said."""
    names = {
        EventKind.POSSIBLE_MICROSLEEP: ("Microsleep", "Not sleep"),
        GapKind.UNSEEN: ("Cannot be seen", ""),
        GapKind.SUSPECTED_MISS: ("Add blink", "Dismiss"),
        GapKind.WARNING: ("Justified", "False"),
    }
    kinds = {items.kinds[code] for code in set(items.kind[targets].tolist())}
    usual = "Confirm", "Reject"
    return names.get(kinds.pop(), usual) if len(kinds) == 1 else usual


def list_verdict_commands(items: QueueItems, targets: IndexArray) -> list[str | None]:
    """Return the commands that apply to some items, for a menu. None is a separator."""
    ids: list[str | None] = ["confirm"]
    could_be_sleep = verdicts.filter_could_be_sleep(items, targets)
    if not items.of_kinds(*SLEEP_KINDS)[could_be_sleep].all():
        ids.append("confirm_microsleep")
    if len(verdicts.filter_rejectable(items, targets)):
        ids += [None, "reject", *(REASON_COMMANDS if items.lowers_lids[targets].any() else ())]
    elif len(verdicts.filter_labellable(items, targets)) == len(targets):
        ids += [None, "set_open", "set_partial", "set_closed"]
    return ids
