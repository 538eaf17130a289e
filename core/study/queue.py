"""One queue across drives: each tier of importance is a round, which visits a drive only once."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..events.runs import IndexArray
from ..review.queue import verdicts
from ..review.queue.items import UNREVIEWED, QueueItems, item_keys
from ..review.queue.queue import next_row
from ..review.review import Review
from ..review.storage.log import LogAction
from ..utils.jobs import Job, Progress
from .drive import Drive
from .metrics import QUEUE_ROW


class StudyQueue:
    """What had no verdict when it was made. Within a round the worst drive comes first."""

    def __init__(self, drives: Sequence[Drive]) -> None:
        self.drives = [drive for drive in drives if drive.cached and not drive.lacks_video]
        parts = [drive.cached.summary.unreviewed for drive in self.drives if drive.cached]
        # Joined as bytes: NumPy takes long to match up the fields of a thousand arrays.
        items = np.frombuffer(b"".join(part.tobytes() for part in parts), QUEUE_ROW)
        owner = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        priority = items["priority"]
        # A drive's items are in order already, so the first of each tier speaks for the rest.
        begins = (np.diff(owner, prepend=-1) != 0) | (np.diff(priority // 1, prepend=-1) != 0)
        priority_of_visit = priority[begins][np.cumsum(begins) - 1]
        order = np.argsort(-priority_of_visit, kind="stable")
        self.items, self._drive_index = items[order], owner[order]
        self.done = np.zeros(len(order), bool)
        self.skipped = np.zeros(len(order), bool)
        """Rows of drives that could not be opened for editing."""

    def __len__(self) -> int:
        return len(self.items)

    @property
    def drive_count(self) -> int:
        return len(np.unique(self._drive_index))

    def get_drive(self, row: int) -> Drive:
        return self.drives[self._drive_index[row]]

    def update_done(self, drive: Drive, items: QueueItems) -> None:
        """Note which rows of a drive are done, now that it is open."""
        rows = self._get_rows(drive)
        keys = self._get_keys(rows)
        self.done[rows] = ~np.isin(keys, items.key[items.status == UNREVIEWED])
        for row in rows[~np.isin(keys, items.key)].tolist():
            item = self.find_item(items, row)
            self.done[row] = item is None or items.status[item] != UNREVIEWED

    def skip_drive(self, drive: Drive) -> None:
        rows = self._get_rows(drive)
        self.skipped[rows] = ~self.done[rows]

    def find_row(self, drive: Drive, items: QueueItems, item: int) -> int | None:
        rows = self._get_rows(drive)
        return next(iter(rows[self._get_keys(rows) == items.key[item]].tolist()), None)

    def find_item(self, items: QueueItems, row: int) -> int | None:
        """What a row has become in its drive as that is now, if it is there at all."""
        wanted = self.items[row]
        first, last = items.first, items.last
        near = (items.family == wanted["family"]) & (first <= wanted["last"])
        found = np.flatnonzero(near & (last >= wanted["first"]))
        apart = np.abs(first[found] - wanted["first"]) + np.abs(last[found] - wanted["last"])
        return int(found[apart.argmin()]) if len(found) else None

    def find_next_unreviewed(self, after: int) -> int | None:
        return next_row(~(self.done | self.skipped), after)

    def _get_rows(self, drive: Drive) -> IndexArray:
        return np.flatnonzero(self._drive_index == self.drives.index(drive))

    def _get_keys(self, rows: IndexArray) -> NDArray[np.int64]:
        return item_keys(*(self.items[name][rows] for name in ("first", "last", "family")))


def count_edits_since(review: Review, logged: int) -> int:
    """How many steps of undo lead back to when the log had this many entries."""
    steps = {LogAction.EDIT: 1, LogAction.REDO: 1, LogAction.UNDO: -1}
    later = review.history()[logged:] if review.logged > logged else ()
    return sum(steps.get(entry.action, 0) for entry in later)


def set_rejection_reason(
    folder: Path, items: QueueItems, chosen: IndexArray, reason: str, who: str
) -> Job[None]:
    """For a rejection in a drive that is no longer open."""
    with Review.open(folder) as review:
        review.reviewer = who
        verdicts.reject_items(review, items, chosen, reason)
    yield Progress("Giving the reason", 1, 1)
