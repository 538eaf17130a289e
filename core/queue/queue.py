"""The rows of the queue, which hold still while they are being worked through."""

import numpy as np

from ..events.runs import Mask, Rows
from ..review.snapshot import Snapshot
from .items import UNREVIEWED, Finder, Items
from .view import View

MOST_TRACED = 16
"""No one edit reshapes more items than this. Beyond it, they count as gone and as new."""


class Queue:
    """`rows` holds each row's item. `lead` is the row in hand, and is among the `selected`."""

    def __init__(self, review: Snapshot) -> None:
        self._review = review
        self._finder = Finder(review)
        self._basis = review.model, review.definitions
        self.items = self._finder.items()
        self.rows: Rows = np.empty(0, np.intp)
        self.selected = np.empty(0, bool)
        self.lead: int | None = None
        self.arrange(View())

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def reviewed(self) -> int:
        return int(np.count_nonzero(self.items.status[self.rows] != UNREVIEWED))

    @property
    def chosen(self) -> Rows:
        """The selected items."""
        return np.sort(self.rows[self.selected])

    def row_of(self, item: int | None) -> int | None:
        found = [] if item is None else np.flatnonzero(self.rows == item).tolist()
        return found[0] if found else None

    def next_unreviewed(self) -> int | None:
        waiting = self.items.status[self.rows] == UNREVIEWED
        return next_row(waiting, -1 if self.lead is None else self.lead)

    def select(self, one: int, lead: int) -> None:
        """All the rows from one to the lead."""
        self.selected = np.zeros(len(self), bool)
        self.selected[min(one, lead) : max(one, lead) + 1] = True
        self.lead = lead

    def arrange(self, view: View) -> None:
        """Filter and sort afresh."""
        self.view = view
        self._lay_out(self.rows, keep_places=False)

    def update(self) -> None:
        """Follow a change of the review. An edit neither moves a row nor filters it out."""
        review, before = self._review, self.items
        self.items = self._finder.items()
        model, definitions = self._basis
        rerun = model is not review.model and review.signals.complete
        self._basis = review.model, review.definitions
        became = _traced(before, self.rows, self.items)
        self._lay_out(became, keep_places=not rerun and definitions == review.definitions)

    def _lay_out(self, became: Rows, keep_places: bool) -> None:
        """`became` is the item that each row now stands for, or -1."""
        items, alive = self.items, became >= 0
        shown, ranks = self.view.admits(items), self.view.ranks(items)
        selected = np.zeros(len(items), bool)
        selected[became[alive & self.selected]] = True
        lead = None if self.lead is None else int(became[self.lead])
        if keep_places:
            kept = became[alive]
            ranks[kept], shown[kept] = self._ranks[alive], False
            rows = np.append(kept, np.flatnonzero(shown))
        else:
            rows = np.flatnonzero(shown)
            rows = rows[np.argsort(items.first[rows], kind="stable")]
        self.rows = rows[np.argsort(ranks[rows], kind="stable")]
        self._ranks, self.selected = ranks[self.rows], selected[self.rows]
        self.lead = self.row_of(lead)


def next_row(waiting: Mask, after: int) -> int | None:
    """The first waiting row after this one, going round to the top."""
    rows = np.flatnonzero(waiting)
    return int(rows[np.searchsorted(rows, after, side="right") % len(rows)]) if len(rows) else None


def _traced(before: Items, rows: Rows, after: Items) -> Rows:
    """What became of some items: the same frames, or else an overlapping newcomer, or else -1."""
    # In order of their keys both sides are searched in one sweep, which is several times quicker.
    old, new = np.argsort(before.key, kind="stable"), np.argsort(after.key, kind="stable")
    keys = np.append(after.key[new], -1)
    place = np.searchsorted(keys[:-1], before.key[old])
    same = keys[place] == before.key[old]
    same[1:] &= np.diff(before.key[old]) != 0
    became, fresh = np.full(len(before), -1), np.ones(len(after), bool)
    became[old[same]] = new[place[same]]
    fresh[became[became >= 0]] = False
    lost = rows[became[rows] < 0]
    for item in lost if len(lost) <= MOST_TRACED else ():
        first, last = before.span(item)
        heirs = fresh & (after.first <= last) & (after.last >= first)
        for heir in np.flatnonzero(heirs & (after.family == before.family[item]))[:1]:
            became[item], fresh[heir] = heir, False
    return became[rows]
