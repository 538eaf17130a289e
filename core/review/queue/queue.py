"""Which items the queue shows, and in what order.

The rows of the queue, which hold still while they are being worked through.

How much has been reviewed.
"""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from ...events.definitions import DURATION_TOLERANCE_S
from ...events.events import EventStatus
from ...events.runs import IndexArray, Mask
from ..state import ReviewState
from .items import STATUSES, UNREVIEWED, ItemFinder, ItemKind, QueueItems
from .spans import Spans, spans_of


class QueueSort(StrEnum):
    PRIORITY = "priority"
    START = "start"
    KIND = "kind"
    LENGTH = "length"
    CONFIDENCE = "confidence"
    STATUS = "status"


@dataclass(frozen=True)
class QueueView:
    show_all: bool = False
    """Sure ordinary blinks too."""
    kinds: frozenset[ItemKind] = frozenset()
    """None means any."""
    status: EventStatus | None = None
    longer_than_ms: float = 0
    confidence_below: float | None = None
    sort: QueueSort = QueueSort.PRIORITY
    reverse: bool = False

    @property
    def filtered(self) -> bool:
        return bool(self.kinds or self.status or self.longer_than_ms or self.confidence_below)

    def filter(self, items: QueueItems) -> Mask:
        # Whoever asks for a kind wants all of it.
        kept = (
            np.ones(len(items), bool) if self.show_all or self.kinds else items.needs_review.copy()
        )
        if self.kinds:
            kept &= np.isin(items.kind, list(self.kinds))
        if self.status:
            kept &= items.status == STATUSES.index(self.status)
        if self.longer_than_ms:
            kept &= items.duration_ms > self.longer_than_ms + 1000 * DURATION_TOLERANCE_S
        if self.confidence_below:
            kept &= items.confidence < self.confidence_below
        return kept

    def ranks(self, items: QueueItems) -> NDArray[np.float64]:
        """The lowest is shown first, and NaN last."""
        match self.sort:
            case QueueSort.PRIORITY:
                ranks = -items.priority
            case QueueSort.START:
                ranks = items.start_s
            case QueueSort.KIND:
                ranks = np.argsort(np.argsort([topic.label for topic in ItemKind]))[items.kind]
            case QueueSort.LENGTH:
                ranks = -items.duration_ms
            case QueueSort.CONFIDENCE:
                ranks = items.confidence
            case QueueSort.STATUS:
                ranks = items.status
        # Rounded, so that lengths which differ only by arithmetic stay in order of time.
        return np.round(ranks.astype(np.float64) * (-1 if self.reverse else 1), 8)


MOST_TRACED = 16
"""No one edit reshapes more items than this. Beyond it, they count as gone and as new."""


class ReviewQueue:
    """`rows` holds each row's item. `lead` is the row in hand, and is among the `selected`."""

    def __init__(self, review: ReviewState) -> None:
        self._review = review
        self._finder = ItemFinder(review)
        self._basis = review.model, review.definitions
        self.items = self._finder.items()
        self.rows: IndexArray = np.empty(0, np.intp)
        self.selected = np.empty(0, bool)
        self.current_row: int | None = None
        self.arrange(QueueView())

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def reviewed(self) -> int:
        return int(np.count_nonzero(self.items.status[self.rows] != UNREVIEWED))

    @property
    def selected_items(self) -> IndexArray:
        """The selected items."""
        return np.sort(self.rows[self.selected])

    def row_of(self, item: int | None) -> int | None:
        found = [] if item is None else np.flatnonzero(self.rows == item).tolist()
        return found[0] if found else None

    def next_unreviewed(self) -> int | None:
        waiting = self.items.status[self.rows] == UNREVIEWED
        return next_row(waiting, -1 if self.current_row is None else self.current_row)

    def select(self, one: int, lead: int) -> None:
        """All the rows from one to the lead."""
        self.selected = np.zeros(len(self), bool)
        self.selected[min(one, lead) : max(one, lead) + 1] = True
        self.current_row = lead

    def arrange(self, view: QueueView) -> None:
        """Filter and sort afresh."""
        self.view = view
        self._lay_out(self.rows, keep_places=False)

    def update(self) -> None:
        """Follow a change of the review. An edit neither moves a row nor filters it out."""
        review, before = self._review, self.items
        self.items = self._finder.items()
        model, definitions = self._basis
        rerun = model is not review.model and review.signals.is_complete
        self._basis = review.model, review.definitions
        became = _traced(before, self.rows, self.items)
        self._lay_out(became, keep_places=not rerun and definitions == review.definitions)

    def _lay_out(self, became: IndexArray, keep_places: bool) -> None:
        """`became` is the item that each row now stands for, or -1."""
        items, alive = self.items, became >= 0
        shown, ranks = self.view.filter(items), self.view.ranks(items)
        selected = np.zeros(len(items), bool)
        selected[became[alive & self.selected]] = True
        lead = None if self.current_row is None else int(became[self.current_row])
        if keep_places:
            kept = became[alive]
            ranks[kept], shown[kept] = self._ranks[alive], False
            rows = np.append(kept, np.flatnonzero(shown))
        else:
            rows = np.flatnonzero(shown)
            rows = rows[np.argsort(items.first[rows], kind="stable")]
        self.rows = rows[np.argsort(ranks[rows], kind="stable")]
        self._ranks, self.selected = ranks[self.rows], selected[self.rows]
        self.current_row = self.row_of(lead)


def next_row(waiting: Mask, after: int) -> int | None:
    """The first waiting row after this one, going round to the top."""
    rows = np.flatnonzero(waiting)
    return int(rows[np.searchsorted(rows, after, side="right") % len(rows)]) if len(rows) else None


def _traced(before: QueueItems, rows: IndexArray, after: QueueItems) -> IndexArray:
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
        first, last = before.interval(item)
        heirs = fresh & (after.first <= last) & (after.last >= first)
        for heir in np.flatnonzero(heirs & (after.family == before.family[item]))[:1]:
            became[item], fresh[heir] = heir, False
    return became[rows]


def reviewed_intervals(review: ReviewState) -> Spans:
    """The frames that have a label or a verdict, as spans that are in order and apart."""
    events = review.events
    judged = events.status != EventStatus.UNREVIEWED
    of_events = np.column_stack([events.start_frame[judged], events.end_frame[judged]])
    spans = np.concatenate([spans_of(review.corrected), of_events])
    if not len(spans):
        return spans
    first, last = spans[np.argsort(spans[:, 0], kind="stable")].T
    reach = np.maximum.accumulate(last)
    apart = first[1:] > reach[:-1] + 1
    return np.column_stack([first[np.append(True, apart)], reach[np.append(apart, True)]])
