"""One review queue across all the drives of a study."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..events import SLEEP_KINDS, EventStatus
from ..eyes import EventKind
from ..review import Review
from ..review.queue import (
    ITEM_KINDS,
    QUEUE_ROW,
    GapKind,
    ItemKind,
    ItemTable,
    QueueItems,
    QueueScope,
    QueueSort,
    QueueView,
    ReviewQueue,
    next_row,
)
from ..review.storage import LogAction
from ..signals import IndexArray
from ..utils import Job, LidwatchError, Progress
from .drive import Drive

_SUMMARISED_KINDS = {*SLEEP_KINDS, GapKind.WARNING}
"""The kinds of which a drive's summary holds every item that awaits a verdict."""


class StudyQueue:
    """The items of all drives that passed a `QueueView` when the queue was made.

    Unless the view asks for a status, these are the items that awaited a verdict. By priority, the
    queue goes through the tiers in turn. Within a tier it visits each drive once, starting with the
    drive that has the most important item. An "item" in the methods is an index into the open
    drive's `QueueItems`.
    """

    def __init__(self, drives: Sequence[Drive], view: QueueView | None = None) -> None:
        """Make the queue from the drives' summaries, which `can_use_summaries` must allow."""
        self.view = view or QueueView()
        self.drives = [drive for drive in drives if drive.cached and not drive.lacks_video]
        self.revisits = self.view.status not in (None, EventStatus.UNREVIEWED) or any(
            kind not in ITEM_KINDS
            for kind in self.view.kinds  # A tag never awaits a verdict.
        )
        """Whether it stops on every row, and not only on those that await a verdict."""
        self.failures: list[str] = []
        """Why some drives could not be read."""
        parts = [drive.cached.summary.unreviewed for drive in self.drives if drive.cached]
        self._arrange(parts, ITEM_KINDS)

    @staticmethod
    def can_use_summaries(view: QueueView) -> bool:
        """Return whether the drives' summaries hold all that a view shows."""
        held = view.kinds <= _SUMMARISED_KINDS if view.kinds else view.scope is QueueScope.FINDINGS
        return held and view.status in (None, EventStatus.UNREVIEWED)

    @classmethod
    def load(cls, drives: Sequence[Drive], view: QueueView) -> Job[Self]:
        """Make the queue of any view, by reading each drive's review."""
        queue, parts, kinds = cls(drives, view), [], list(ITEM_KINDS)
        for done, drive in enumerate(queue.drives):
            yield Progress("Reading the drives", done, len(queue.drives))
            try:
                with Review.open(drive.path, read_only=True) as review:
                    items = ReviewQueue(review.state).items
            except LidwatchError as error:
                queue.failures.append(str(error))
                parts.append(np.empty(0, QUEUE_ROW))
                continue
            rows = items.pack(np.flatnonzero(view.filter(items) & (items.waiting | queue.revisits)))
            # Drives may have different tags, and so different codes for them.
            kinds += [kind for kind in items.kinds if kind not in kinds]
            rows["kind"] = np.array([kinds.index(kind) for kind in items.kinds])[rows["kind"]]
            parts.append(rows)
        queue._arrange(parts, tuple(kinds))
        return queue

    @classmethod
    def of_events(
        cls,
        drives: Sequence[Drive],
        drive_index: ArrayLike,
        first: ArrayLike,
        last: ArrayLike,
        are_warnings: bool = False,
    ) -> Self:
        """Make a queue of exactly these closures or warnings, in order, whatever their verdicts."""
        queue, drive_index = cls([]), np.asarray(drive_index, np.intp)
        rows = np.zeros(len(drive_index), QUEUE_ROW)
        rows["kind"] = ITEM_KINDS.index(GapKind.WARNING if are_warnings else EventKind.MICROSLEEP)
        rows["first"], rows["last"], rows["waiting"] = first, last, True
        queue.drives, queue.revisits = list(drives), True
        queue._set_rows(ItemTable.unpack(rows), drive_index)
        return queue

    def __len__(self) -> int:
        return len(self.items)

    @property
    def drive_count(self) -> int:
        """How many drives have a row in the queue."""
        return len(np.unique(self._drive_index))

    def get_drive(self, row: int) -> Drive:
        """Return the drive that a row belongs to."""
        return self.drives[self._drive_index[row]]

    def update_done(self, drive: Drive, items: QueueItems) -> None:
        """Update `done` for the rows of a drive, from its current items."""
        rows = self._get_rows(drive)
        keys = self.items.key[rows]
        self.done[rows] = ~np.isin(keys, items.key[items.waiting])
        for row in rows[~np.isin(keys, items.key)].tolist():
            item = self.find_item(items, row)
            self.done[row] = item is None or not items.waiting[item]

    def skip_drive(self, drive: Drive) -> None:
        """Skip the remaining rows of a drive that cannot be edited."""
        rows = self._get_rows(drive)
        self.skipped[rows] = self.revisits | ~self.done[rows]

    def find_row(self, drive: Drive, items: QueueItems, item: int) -> int | None:
        """Return the row of one of a drive's items, or None if it has none."""
        rows = self._get_rows(drive)
        return next(iter(rows[self.items.key[rows] == items.key[item]].tolist()), None)

    def find_item(self, items: QueueItems, row: int) -> int | None:
        """Return the item that a row has become after any edits, or None if it is gone."""
        first, last = self.items.interval(row)
        near = (items.group == self.items.group[row]) & (items.first <= last)
        found = np.flatnonzero(near & (items.last >= first))
        distance = np.abs(items.first[found] - first) + np.abs(items.last[found] - last)
        return int(found[distance.argmin()]) if len(found) else None

    def find_next(self, start: int) -> int | None:
        """Return the first row from `start` on at which to stop, or None."""
        if self.revisits:
            return next((row for row in range(start, len(self)) if not self.skipped[row]), None)
        return next_row(~(self.done | self.skipped), start - 1)

    def _arrange(self, parts: Sequence[NDArray[np.void]], kinds: tuple[ItemKind, ...]) -> None:
        """Filter and sort the rows, of which `parts` has an array for each drive."""
        # Joined as bytes, because NumPy is slow to concatenate a thousand structured arrays.
        rows = np.frombuffer(b"".join(part.tobytes() for part in parts), QUEUE_ROW)
        drive_index = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        table = ItemTable.unpack(rows, kinds)
        order = np.flatnonzero(self.view.filter(table))
        order = order[np.argsort(self.view.ranks(table)[order], kind="stable")]
        if self.view.sort is QueueSort.PRIORITY:
            visit = table.priority[order].astype(np.intp) * len(parts) + drive_index[order]
            _, begins, visit = np.unique(visit, return_index=True, return_inverse=True)
            order = order[np.argsort(begins[visit], kind="stable")]
        self._set_rows(ItemTable.unpack(rows[order], kinds), drive_index[order])

    def _set_rows(self, items: ItemTable, drive_index: IndexArray) -> None:
        self.items, self._drive_index = items, drive_index
        self.done = ~items.waiting
        self.skipped = np.zeros(len(items), bool)
        """Rows of drives that could not be opened for editing."""

    def _get_rows(self, drive: Drive) -> IndexArray:
        return np.flatnonzero(self._drive_index == self.drives.index(drive))


def count_edits_since(review: Review, revision: int) -> int:
    """Return how many undos would take a review back to an earlier revision."""
    steps = {LogAction.EDIT: 1, LogAction.REDO: 1, LogAction.UNDO: -1}
    later = review.history()[revision:] if review.state.revision > revision else ()
    return sum(steps.get(entry.action, 0) for entry in later)
