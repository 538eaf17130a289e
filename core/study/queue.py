"""One review queue across all the drives of a study."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..review import Review
from ..review.queue import QueueItems, item_keys, next_row, verdicts
from ..review.storage import LogAction
from ..signals import IndexArray
from ..utils import Job, Progress
from .drive import Drive
from .metrics import QUEUE_ROW


class StudyQueue:
    """The items of all drives that had no verdict when the queue was made.

    The queue goes through the tiers of priority in turn. Within a tier it visits each drive once,
    starting with the drive that has the most important item. `items` holds a `QUEUE_ROW` for each
    row; an "item" in the methods is an index into the open drive's `QueueItems`.
    """

    def __init__(self, drives: Sequence[Drive]) -> None:
        self.drives = [drive for drive in drives if drive.cached and not drive.lacks_video]
        parts = [drive.cached.summary.unreviewed for drive in self.drives if drive.cached]
        # Joined as bytes, because NumPy is slow to concatenate a thousand structured arrays.
        items = np.frombuffer(b"".join(part.tobytes() for part in parts), QUEUE_ROW)
        drive_index = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        priority = items["priority"]
        # A drive's items are in order already, so a tier's first has its highest priority.
        starts_visit = (np.diff(drive_index, prepend=-1) != 0) | (
            np.diff(priority // 1, prepend=-1) != 0
        )
        priority_of_visit = priority[starts_visit][np.cumsum(starts_visit) - 1]
        order = np.argsort(-priority_of_visit, kind="stable")
        self.items, self._drive_index = items[order], drive_index[order]
        self.done = np.zeros(len(order), bool)
        self.skipped = np.zeros(len(order), bool)
        """Rows of drives that could not be opened for editing."""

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
        keys = self._get_keys(rows)
        self.done[rows] = ~np.isin(keys, items.key[items.waiting])
        for row in rows[~np.isin(keys, items.key)].tolist():
            item = self.find_item(items, row)
            self.done[row] = item is None or not items.waiting[item]

    def skip_drive(self, drive: Drive) -> None:
        """Skip the remaining rows of a drive that cannot be edited."""
        rows = self._get_rows(drive)
        self.skipped[rows] = ~self.done[rows]

    def find_row(self, drive: Drive, items: QueueItems, item: int) -> int | None:
        """Return the row of one of a drive's items, or None if it has none."""
        rows = self._get_rows(drive)
        return next(iter(rows[self._get_keys(rows) == items.key[item]].tolist()), None)

    def find_item(self, items: QueueItems, row: int) -> int | None:
        """Return the item that a row has become after any edits, or None if it is gone."""
        entry = self.items[row]
        first, last = items.first, items.last
        near = (items.group == entry["group"]) & (first <= entry["last"])
        found = np.flatnonzero(near & (last >= entry["first"]))
        distance = np.abs(first[found] - entry["first"]) + np.abs(last[found] - entry["last"])
        return int(found[distance.argmin()]) if len(found) else None

    def find_next_unreviewed(self, after: int) -> int | None:
        """Return the next row that is neither done nor skipped, or None."""
        return next_row(~(self.done | self.skipped), after)

    def _get_rows(self, drive: Drive) -> IndexArray:
        return np.flatnonzero(self._drive_index == self.drives.index(drive))

    def _get_keys(self, rows: IndexArray) -> NDArray[np.int64]:
        return item_keys(*(self.items[name][rows] for name in ("first", "last", "group")))


def count_edits_since(review: Review, revision: int) -> int:
    """Return how many undos would take a review back to an earlier revision."""
    steps = {LogAction.EDIT: 1, LogAction.REDO: 1, LogAction.UNDO: -1}
    later = review.history()[revision:] if review.state.revision > revision else ()
    return sum(steps.get(entry.action, 0) for entry in later)


def set_rejection_reason(
    folder: Path, items: QueueItems, chosen: IndexArray, reason: str, who: str
) -> Job[None]:
    """Store the reason for rejecting items of a drive that is no longer open."""
    with Review.open(folder) as review:
        review.reviewer = who
        verdicts.reject_items(review, items, chosen, reason)
    yield Progress("Storing the reason", 1, 1)
