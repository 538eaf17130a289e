"""One queue across drives: each tier of importance is a round, which visits a drive only once."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..events.runs import Rows
from ..jobs import Job, Progress
from ..queue import verdicts
from ..queue.items import UNREVIEWED, Items, keys_of
from ..queue.queue import next_row
from ..review.review import Review
from ..review.storage.log import Action
from .drive import Drive
from .figures import WAITING


class Rounds:
    """What had no verdict when it was made. Within a round the worst drive comes first."""

    def __init__(self, drives: Sequence[Drive]) -> None:
        self.drives = [drive for drive in drives if drive.kept and not drive.lacks_video]
        parts = [drive.kept.digest.waiting for drive in self.drives if drive.kept]
        # Joined as bytes: NumPy takes long to match up the fields of a thousand arrays.
        items = np.frombuffer(b"".join(part.tobytes() for part in parts), WAITING)
        owner = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        priority = items["priority"]
        # A drive's items are in order already, so the first of each tier speaks for the rest.
        begins = (np.diff(owner, prepend=-1) != 0) | (np.diff(priority // 1, prepend=-1) != 0)
        priority_of_visit = priority[begins][np.cumsum(begins) - 1]
        order = np.argsort(-priority_of_visit, kind="stable")
        self.items, self._owner = items[order], owner[order]
        self.done = np.zeros(len(order), bool)
        self.passed = np.zeros(len(order), bool)
        """Rows of drives that could not be opened for editing."""

    def __len__(self) -> int:
        return len(self.items)

    @property
    def drive_count(self) -> int:
        return len(np.unique(self._owner))

    def drive(self, row: int) -> Drive:
        return self.drives[self._owner[row]]

    def follow(self, drive: Drive, items: Items) -> None:
        """Note which rows of a drive are done, now that it is open."""
        rows = self._rows_of(drive)
        keys = self._keys(rows)
        self.done[rows] = ~np.isin(keys, items.key[items.status == UNREVIEWED])
        for row in rows[~np.isin(keys, items.key)].tolist():
            item = self.item_in(items, row)
            self.done[row] = item is None or items.status[item] != UNREVIEWED

    def pass_over(self, drive: Drive) -> None:
        rows = self._rows_of(drive)
        self.passed[rows] = ~self.done[rows]

    def row_of(self, drive: Drive, items: Items, item: int) -> int | None:
        rows = self._rows_of(drive)
        return next(iter(rows[self._keys(rows) == items.key[item]].tolist()), None)

    def item_in(self, items: Items, row: int) -> int | None:
        """What a row has become in its drive as that is now, if it is there at all."""
        wanted = self.items[row]
        first, last = items.first, items.last
        near = (items.family == wanted["family"]) & (first <= wanted["last"])
        found = np.flatnonzero(near & (last >= wanted["first"]))
        apart = np.abs(first[found] - wanted["first"]) + np.abs(last[found] - wanted["last"])
        return int(found[apart.argmin()]) if len(found) else None

    def next_waiting(self, after: int) -> int | None:
        return next_row(~(self.done | self.passed), after)

    def _rows_of(self, drive: Drive) -> Rows:
        return np.flatnonzero(self._owner == self.drives.index(drive))

    def _keys(self, rows: Rows) -> NDArray[np.int64]:
        return keys_of(*(self.items[name][rows] for name in ("first", "last", "family")))


def edits_since(review: Review, logged: int) -> int:
    """How many steps of undo lead back to when the log had this many entries."""
    steps = {Action.EDIT: 1, Action.REDO: 1, Action.UNDO: -1}
    later = review.history()[logged:] if review.logged > logged else ()
    return sum(steps.get(entry.action, 0) for entry in later)


def give_reason(folder: Path, items: Items, chosen: Rows, reason: str, who: str) -> Job[None]:
    """For a rejection in a drive that is no longer open."""
    with Review.open(folder) as review:
        review.reviewer = who
        verdicts.reject(review, items, chosen, reason)
    yield Progress("Giving the reason", 1, 1)
