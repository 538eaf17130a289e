"""Where the analyst is in the queue, and so what a verdict would fall on."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from ....core.events.runs import IndexArray, Mask
from ....core.eyes.states import Interval
from ....core.review.queue.items import key_frame
from ....core.review.queue.queue import QueueSort, QueueView, ReviewQueue
from ...session.session import Session
from ...session.viewport import Viewport

LOOP_MARGIN_S = 0.5
"""What a loop plays either side of its item."""


class QueueCursor(QObject):
    rows_changed = Signal()
    moved = Signal()
    """Other rows are selected, or the item in hand was taken up or let go."""

    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__(session)
        self._session = session
        self._player = session.player
        self._viewport = viewport
        self._queue = ReviewQueue(session.review)
        self.stale = False
        """The review has changed, and the queue waits for the lanes to show that first."""
        self.looping = False
        self.visible = True
        """The queue can be seen. A selection that cannot takes no verdict."""
        self._holding = False
        self._anchor = 0
        session.changed.connect(self._fall_behind)
        session.drawn.connect(self.refresh)
        session.settled.connect(self.refresh)
        session.history_stepped.connect(self._return_to)
        session.jumped.connect(self._let_go)
        session.player.shown.connect(self._check_hold)

    @property
    def queue(self) -> ReviewQueue:
        """Never behind: a key that needs it does not wait."""
        self.refresh()
        return self._queue

    @property
    def view(self) -> QueueView:
        return self._queue.view

    @property
    def active_item(self) -> int | None:
        """The item that was chosen, for as long as the analyst is looking at it."""
        if not (self._holding and self.visible) or self.queue.current_row is None:
            return None
        item, frame = int(self.queue.rows[self.queue.current_row]), self._player.target
        first, last = self.queue.items.interval(item)
        # A loop runs through the neighbours, but whoever stops on one is looking at that.
        if first <= frame <= last or (self._player.rate and self._player.looped == self._loop()):
            return item
        return item if self.is_near_current(frame) and self.queue.items.at(frame) is None else None

    @property
    def target_items(self) -> IndexArray:
        """The selected items if one is in hand, or else the one at the playhead."""
        if self.active_item is not None:
            return self.queue.selected_items
        item = self.queue.items.at(self._player.target)
        # Only the queue names the other items. Without it, the timeline shows events alone.
        seen = item is not None and (self.visible or item < len(self.queue.items.events))
        return np.array([item] if seen else [], np.intp)

    def is_near_current(self, frame: int) -> bool:
        """Whether a frame is within the loop of the row in hand."""
        span = self._loop()
        return span is not None and span[0] <= frame <= span[1]

    def select(self, row: int) -> None:
        self._anchor = row
        self.queue.select(row, row)
        self._take_up()

    def select_many(self, selected: Mask, lead: int | None) -> None:
        """If the lead is not among the selected, their first row takes its place."""
        if lead is None or not selected[lead]:
            lead = int(selected.argmax()) if selected.any() else None
        self.queue.selected, self.queue.current_row, self._anchor = selected, lead, lead or 0
        self._take_up()

    def select_all(self) -> None:
        self.select_many(np.ones(len(self.queue), bool), self.queue.current_row)

    def step(self, direction: int, extend: bool = False) -> None:
        queue = self.queue
        row = (
            (queue.next_unreviewed() or 0)
            if queue.current_row is None
            else queue.current_row + direction
        )
        if not 0 <= row < len(queue):
            self._session.message.emit(f"No {'later' if direction > 0 else 'earlier'} row")
        elif extend and queue.current_row is not None:
            alone = np.count_nonzero(queue.selected) == 1
            self._anchor = queue.current_row if alone else min(self._anchor, len(queue) - 1)
            queue.select(self._anchor, row)
            self._take_up()
        else:
            self.select(row)

    def _return_to(self, first: int) -> None:
        """Take up again what an undo or a redo changed, if the queue is being worked through."""
        if self._queue.current_row is None or not self.visible:
            return
        if (row := self.queue.row_of(self.queue.items.at(first))) is not None:
            self.select(row)

    def toggle_looping(self) -> None:
        self.looping = not self.looping
        held = self.active_item is not None
        self._player.loop(self._loop() if self.looping and held else None)
        self._session.message.emit(f"Chosen items {'' if self.looping else 'no longer '}loop")
        self.moved.emit()

    def change_view(self, **changes: object) -> None:
        held = self.active_item is not None
        self.queue.arrange(replace(self.queue.view, **changes))
        if held and self.queue.current_row is None:
            self._player.loop(None)
        self._show_rows()
        self.moved.emit()

    def toggle(self, field: str) -> None:
        self.change_view(**{field: not getattr(self.queue.view, field)})

    def sort_by(self, sort: QueueSort) -> None:
        view = self.queue.view
        self.change_view(sort=sort, reverse=sort is view.sort and not view.reverse)

    def sort_by_next(self) -> None:
        sorts = tuple(QueueSort)
        self.sort_by(sorts[(sorts.index(self.queue.view.sort) + 1) % len(sorts)])

    def reset_view(self) -> None:
        self.change_view(**vars(QueueView()))

    def _loop(self) -> Interval | None:
        if self.queue.current_row is None:
            return None
        times, (first, last) = self._session.times, self._lead_span(self.queue.current_row)
        start_s, end_s = times.starts[first] - LOOP_MARGIN_S, times.ends[last] + LOOP_MARGIN_S
        player = self._player
        return max(times.frame_at(start_s), player.first), min(times.frame_at(end_s), player.last)

    def _lead_span(self, row: int) -> Interval:
        return self.queue.items.interval(self.queue.rows[row])

    def _take_up(self) -> None:
        self._holding = self.queue.current_row is not None
        if self.queue.current_row is not None:
            span = self._lead_span(self.queue.current_row)
            self._player.loop(None)
            item = self.queue.rows.item(self.queue.current_row)
            self._player.seek(key_frame(self._session.review, self.queue.items, item))
            self._viewport.show_frames(*span)
            if self.looping:
                self._player.loop(self._loop())
        self._share_choice()
        self.moved.emit()

    def _check_hold(self) -> None:
        # Coming back by chance must not revive a choice that has been left behind.
        if (
            self._holding
            and not self._player.rate
            and not self.is_near_current(self._player.target)
        ):
            self._let_go()

    def _let_go(self) -> None:
        self._holding = False
        self.moved.emit()

    def _fall_behind(self) -> None:
        self.stale = True

    def refresh(self) -> None:
        if not self.stale:
            return
        self.stale = False
        looped = self._player.rate and self._player.looped == self._loop()
        self.queue.update()
        if looped and self._player.looped != self._loop():
            self._player.loop(self._loop())
        self._show_rows()

    def _show_rows(self) -> None:
        self._share_choice()
        self.rows_changed.emit()

    def _share_choice(self) -> None:
        events, chosen = self.queue.items.events, np.zeros(len(self.queue.items), bool)
        chosen[self.queue.selected_items] = True
        self._session.selected_events = events.where(chosen[: len(events)])
