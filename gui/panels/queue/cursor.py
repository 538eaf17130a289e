"""Track the selection in the queue, and decide which items a verdict would apply to."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from ....core.review.queue import GapKind, QueueScope, QueueSort, QueueView, ReviewQueue, key_frame
from ....core.signals import IndexArray, Interval, Mask
from ...session import Session, Viewport
from .sight import SightLog

LOOP_MARGIN_S = 0.5
"""How much a loop plays before and after its item."""
WARNING_MARGIN_S = 2.0
"""A warning answers what the driver did before it."""


class QueueCursor(QObject):
    """Moves through the queue, taking the playhead and the timeline along.

    Selecting a row makes its item *active*. It stays active only while the playhead is near it,
    so that a verdict never applies to a selection that the user has moved away from.
    """

    rows_changed = Signal()
    moved = Signal()
    """The selection or the active item changed."""

    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__(session)
        self._session = session
        self._player = session.player
        self._viewport = viewport
        self._queue = ReviewQueue(session.review.state)
        if session.review.state.blind:  # A second reviewer's rows are all their own labels.
            self._queue.arrange(QueueView(QueueScope.EVERYTHING))
        self._sight = SightLog(session, self)
        self.stale = False
        """Whether the review has changed since the last update, which waits for the timeline."""
        self.looping = False
        """Whether a selected item plays in a loop."""
        self.visible = True
        """Whether the queue is on screen. A hidden selection takes no verdict."""
        self._active = False
        self._anchor = 0
        """The row from which the selection is extended."""
        session.changed.connect(self._invalidate)
        session.drawn.connect(self.refresh)
        session.history_stepped.connect(self._select_at_frame)
        session.jumped.connect(self._deactivate)
        session.jumped.connect(self._sight.begin_visit)
        session.player.shown.connect(self._deactivate_if_distant)

    @property
    def queue(self) -> ReviewQueue:
        """The queue, updated first if it is stale."""
        self.refresh()
        return self._queue

    @property
    def view(self) -> QueueView:
        """The queue's filter and order. Reading it causes no update."""
        return self._queue.view

    @property
    def active_item(self) -> int | None:
        """The item of the current row, for as long as the user is looking at it."""
        if not (self._active and self.visible) or (item := self._current_item) is None:
            return None
        items, frame = self.queue.items, self._player.target
        first, last = items.interval(item)
        # A running loop passes through neighbours, but whoever stops on one is looking at that.
        if first <= frame <= last or self._is_loop_playing():
            return item
        return item if self.is_near_current(frame) and items.at(frame) is None else None

    @property
    def target_items(self) -> IndexArray:
        """What a verdict applies to: the selection if active, else the item at the playhead."""
        if self.active_item is not None:
            return self.queue.selected_items
        item = self.queue.items.at(self._player.target)
        # Items other than events appear only in the queue, so they count only while it is shown.
        shown = item is not None and (self.visible or item < len(self.queue.items.events))
        return np.array([item] if shown else [], np.intp)

    @property
    def targets_seen(self) -> bool:
        """Whether the user has seen a single target just now, or each of several at some time."""
        items, targets = self.queue.items, self.target_items
        if len(targets) == 1:
            return self._sight.has_seen(items.interval(targets[0]), in_this_visit=True)
        waiting = map(items.interval, targets[items.waiting[targets]])
        return all(self._sight.has_seen(frames, in_this_visit=False) for frames in waiting)

    @property
    def is_on_current_row(self) -> bool:
        """Whether a verdict would apply to the current row, so that the next should follow."""
        return self.visible and self._current_item in self.target_items.tolist()

    @property
    def shows_blinks(self) -> bool:
        return self.view.scope is QueueScope.BLINKS

    def is_near_current(self, frame: int) -> bool:
        """Return whether a frame lies within the current item or its loop margins."""
        loop = self._loop_frames
        return loop is not None and loop[0] <= frame <= loop[1]

    def select(self, row: int) -> None:
        """Select one row and go to its item."""
        self._anchor = row
        self.queue.select(row, row)
        self._activate()

    def select_many(self, selected: Mask, current: int | None) -> None:
        """Select the rows of a mask. If `current` is not among them, the first becomes current."""
        if current is None or not selected[current]:
            current = int(selected.argmax()) if selected.any() else None
        self.queue.selected, self.queue.current_row = selected, current
        self._anchor = current or 0
        self._activate()

    def select_all(self) -> None:
        self.select_many(np.ones(len(self.queue), bool), self.queue.current_row)

    def step(self, direction: int, extend: bool = False) -> None:
        """Select the next (1) or previous (-1) row or, at first, the top unreviewed one."""
        queue, current = self.queue, self.queue.current_row
        row = (queue.next_unreviewed() or 0) if current is None else current + direction
        if not 0 <= row < len(queue):
            self._session.message.emit(f"No {'later' if direction > 0 else 'earlier'} row")
        elif extend and current is not None:
            single = np.count_nonzero(queue.selected) == 1
            self._anchor = current if single else min(self._anchor, len(queue) - 1)
            queue.select(self._anchor, row)
            self._activate()
        else:
            self.select(row)

    def toggle_looping(self) -> None:
        self.looping = not self.looping
        play = self.looping and self.active_item is not None
        self._player.loop(self._loop_frames if play else None)
        self._session.message.emit(f"Selected items {'now' if self.looping else 'no longer'} loop")
        self.moved.emit()

    def set_view(self, view: QueueView) -> None:
        """Filter and sort again. The loop stops if its item is filtered out."""
        was_active = self.active_item is not None
        self.queue.arrange(view)
        if was_active and self.queue.current_row is None:
            self._player.loop(None)
        self._announce_rows()
        self.moved.emit()

    def toggle_blinks(self) -> None:
        """Switch between the default queue and that for fixing blinks."""
        self.set_view(QueueView(QueueScope.FINDINGS if self.shows_blinks else QueueScope.BLINKS))

    def sort_by(self, sort: QueueSort) -> None:
        """Sort by a column, or reverse the order if the queue is sorted by it already."""
        reverse = sort is self.view.sort and not self.view.reverse
        self.set_view(replace(self.view, sort=sort, reverse=reverse))

    def refresh(self) -> None:
        """Update the queue if the review has changed. A playing loop follows its item."""
        if not self.stale:
            return
        self.stale = False
        was_looping = self._is_loop_playing()
        self._queue.update(self._session.review.state)
        if was_looping and self._player.looped != self._loop_frames:
            self._player.loop(self._loop_frames)
        self._announce_rows()

    @property
    def _current_item(self) -> int | None:
        row = self.queue.current_row
        return None if row is None else self.queue.rows.item(row)

    @property
    def _loop_frames(self) -> Interval | None:
        """The current item's frames with their margins."""
        if (item := self._current_item) is None:
            return None
        times, player = self._session.times, self._player
        first, last = self.queue.items.interval(item)
        is_warning = self.queue.items.kind_of(item) is GapKind.WARNING
        start_s = times.starts[first] - (WARNING_MARGIN_S if is_warning else LOOP_MARGIN_S)
        end_s = times.ends[last] + LOOP_MARGIN_S
        return max(times.frame_at(start_s), player.first), min(times.frame_at(end_s), player.last)

    def _is_loop_playing(self) -> bool:
        return bool(self._player.rate) and self._player.looped == self._loop_frames

    def _activate(self) -> None:
        """Make the current item active, and show its most informative frame."""
        item = self._current_item
        self._active = item is not None
        if item is not None:
            queue, state = self.queue, self._session.review.state
            items = queue.items
            self._sight.begin_visit()
            self._player.loop(None)
            self._player.seek(key_frame(state, items, item))
            lead_up = items.kind_of(item) is GapKind.WARNING and self._loop_frames
            self._viewport.show_frames(*(lead_up or items.interval(item)))
            if self.looping:
                self._player.loop(self._loop_frames)
            elif (row := queue.next_unreviewed()) is not None:
                # A seek decodes from a keyframe, so the next is done while this row is looked at.
                self._player.anticipate(key_frame(state, items, queue.rows.item(row)))
        self._publish_selection()
        self.moved.emit()

    def _deactivate(self) -> None:
        self._active = False
        self.moved.emit()

    def _deactivate_if_distant(self) -> None:
        # Otherwise, passing the item again by chance would revive an abandoned selection.
        if self._active and not (self._player.rate or self.is_near_current(self._player.target)):
            self._deactivate()

    def _select_at_frame(self, frame: int) -> None:
        """Select what an undo or a redo changed, if the user is working through the queue."""
        if self._queue.current_row is None or not self.visible:
            return
        if (row := self.queue.row_of(self.queue.items.at(frame))) is not None:
            self.select(row)

    def _invalidate(self) -> None:
        self.stale = True

    def _announce_rows(self) -> None:
        self._publish_selection()
        self.rows_changed.emit()

    def _publish_selection(self) -> None:
        """Tell the session which events are selected, for the timeline and the clip export."""
        events, selected = self.queue.items.events, np.zeros(len(self.queue.items), bool)
        selected[self.queue.selected_items] = True
        self._session.selected_events = events.where(selected[: len(events)])
