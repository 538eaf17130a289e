"""The rows of one review's queue, which hold still while they are worked through."""

import numpy as np
from numpy.typing import NDArray

from ...events import EventStatus, LabelSource, frames_of_runs
from ...signals import IndexArray, Intervals, Mask
from ..state import ReviewState
from .finder import ItemFinder
from .items import QueueItems
from .view import QueueView

MAX_RESHAPED_ITEMS = 16
"""No single edit reshapes more items than this. If more change, they count as removed and new."""


class ReviewQueue:
    """The rows of one review's queue, with the selection. Call `update` after each change."""

    def __init__(self, state: ReviewState) -> None:
        self._finder = ItemFinder()
        self._model, self._definitions = state.model, state.definitions
        self.items = self._finder.find(state)
        self.rows: IndexArray = np.empty(0, np.intp)
        """The item in each row, as an index into `items`."""
        self.selected: Mask = np.empty(0, bool)
        """Which rows are selected."""
        self.current_row: int | None = None
        """The row being worked on, which is among the selected."""
        self.arrange(QueueView())

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def reviewed(self) -> int:
        """How many rows are reviewed."""
        return len(self) - self.waiting

    @property
    def waiting(self) -> int:
        """How many rows await a verdict."""
        return int(np.count_nonzero(self.items.waiting[self.rows]))

    @property
    def progress_text(self) -> str:
        return f"{self.reviewed:,} of {len(self):,} reviewed"

    @property
    def selected_items(self) -> IndexArray:
        """The items of the selected rows, in rising order."""
        return np.sort(self.rows[self.selected])

    def row_of(self, item: int | None) -> int | None:
        """Return the row that shows an item, if any does."""
        found = [] if item is None else np.flatnonzero(self.rows == item).tolist()
        return found[0] if found else None

    def next_unreviewed(self) -> int | None:
        """Return the next row without a verdict, wrapping round to the top."""
        waiting = self.items.waiting[self.rows]
        return next_row(waiting, -1 if self.current_row is None else self.current_row)

    def select(self, anchor: int, current: int) -> None:
        """Select the rows from `anchor` to `current`, which becomes the current row."""
        self.selected = np.zeros(len(self), bool)
        self.selected[min(anchor, current) : max(anchor, current) + 1] = True
        self.current_row = current

    def arrange(self, view: QueueView) -> None:
        """Filter and sort the rows again."""
        self.view = view
        self._rebuild_rows(self.rows, keep_order=False)

    def update(self, state: ReviewState) -> None:
        """Follow the review to a new state.

        An edit neither moves a row nor filters it out. A re-run or new definitions sort afresh.
        """
        before, self.items = self.items, self._finder.find(state)
        rerun = self._model is not state.model and state.signals.is_complete
        keep_order = not rerun and self._definitions == state.definitions
        self._model, self._definitions = state.model, state.definitions
        self._rebuild_rows(_match_items(before, self.rows, self.items), keep_order)

    def _rebuild_rows(self, successors: IndexArray, keep_order: bool) -> None:
        """`successors` holds the item that each existing row now shows, or -1 if it is gone."""
        items, alive = self.items, successors >= 0
        shown, ranks = self.view.filter(items), self.view.ranks(items)
        selected = np.zeros(len(items), bool)
        selected[successors[alive & self.selected]] = True
        current = None if self.current_row is None else int(successors[self.current_row])
        if keep_order:
            existing = successors[alive]
            ranks[existing], shown[existing] = self._ranks[alive], False
            rows = np.append(existing, np.flatnonzero(shown))
        else:
            rows = np.flatnonzero(shown)
            rows = rows[np.argsort(items.first[rows], kind="stable")]
        self.rows = rows[np.argsort(ranks[rows], kind="stable")]
        self._ranks, self.selected = ranks[self.rows], selected[self.rows]
        self.current_row = self.row_of(current)


def pack_waiting(queue: ReviewQueue) -> NDArray[np.void]:
    """Return the rows that await a verdict, in order, as `QUEUE_ROW`."""
    return queue.items.pack(queue.rows[queue.items.waiting[queue.rows]])


def next_row(waiting: Mask, after: int) -> int | None:
    """Return the first waiting row after this one, wrapping round to the top."""
    rows = np.flatnonzero(waiting)
    return int(rows[np.searchsorted(rows, after, side="right") % len(rows)]) if len(rows) else None


def reviewed_intervals(state: ReviewState) -> Intervals:
    """Return the frames that have a label or a verdict, as sorted intervals that do not touch.

    An edited microsleep is left out until it has its verdict, as it is by `Event.reviewed`. A blind
    reviewer's labels need none.
    """
    events, runs = state.events, state.findings.runs
    judged = (events.status != EventStatus.UNREVIEWED) & ~events.is_tag
    of_events = Intervals(events.start_frame[judged], events.end_frame[judged])
    corrected = frames_of_runs(runs, ~runs.has_source(LabelSource.MODEL))
    waiting = judged & ~events.reviewed & (not state.blind)
    of_waiting = Intervals(events.start_frame[waiting], events.end_frame[waiting])
    return Intervals.concatenate(corrected, of_events).union().subtract(of_waiting)


def _match_items(before: QueueItems, items: IndexArray, after: QueueItems) -> IndexArray:
    """Return what each item became: one on the same frames, else a new overlapping one, else -1."""
    # Sorted by key, both sides are searched in one sweep, which is several times quicker.
    old, new = np.argsort(before.key, kind="stable"), np.argsort(after.key, kind="stable")
    keys = np.append(after.key[new], -1)
    position = np.searchsorted(keys[:-1], before.key[old])
    same = keys[position] == before.key[old]
    same[1:] &= np.diff(before.key[old]) != 0
    successors, unmatched = np.full(len(before), -1), np.ones(len(after), bool)
    successors[old[same]] = new[position[same]]
    unmatched[successors[successors >= 0]] = False
    lost = items[successors[items] < 0]
    for item in lost if len(lost) <= MAX_RESHAPED_ITEMS else ():
        first, last = before.interval(item)
        overlapping = unmatched & (after.first <= last) & (after.last >= first)
        overlapping &= after.group == before.group[item]
        if item < len(before.events):  # The dip under an event that was labelled away is not it.
            overlapping[len(after.events) :] = False
        for successor in np.flatnonzero(overlapping)[:1]:
            successors[item], unmatched[successor] = successor, False
    return successors[items]
