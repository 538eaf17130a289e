"""The table of all that can be given a verdict: events, and the places where one may be missing."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...events import Events, EventStatus
from ...eyes import EventKind, EyeState
from ...signals import IndexArray, Interval, Mask, Seconds, Unseen
from ..state import ReviewState

LOW_CONFIDENCE = 0.75

STATUSES = tuple(EventStatus)
UNREVIEWED = STATUSES.index(EventStatus.UNREVIEWED)
CONFIRMED = STATUSES.index(EventStatus.CONFIRMED)
EDITED = STATUSES.index(EventStatus.EDITED)
REJECTED = STATUSES.index(EventStatus.REJECTED)


class GapKind(StrEnum):
    """The kinds of item that are not events, but places where the model may have missed one."""

    UNSEEN = "unseen"
    """A stretch in which nobody saw the eyes."""
    SUSPECTED_MISS = "suspected_miss"
    """EAR dips, and no event explains it."""
    WARNING = "warning"
    """The vehicle warned, and no microsleep explains it."""

    @property
    def label(self) -> str:
        return self.replace("_", " ")


class Tier(IntEnum):
    """The parts of the queue. The highest comes first."""

    OTHER = 0
    BLINK = 1
    UNEXPLAINED = 2
    """Long unseen stretches, and warnings with no event."""
    SUSPICIOUS = 3
    POSSIBLE_MICROSLEEP = 4
    DOUBTFUL_MICROSLEEP = 5
    SURE_MICROSLEEP = 6


ItemKind = EventKind | GapKind
ITEM_KINDS: tuple[ItemKind, ...] = (*EventKind, *GapKind)
"""Every built-in kind of item. A table's `kinds` are these, and then its tags."""
FIRST_TAG = len(ITEM_KINDS)

# A suspected miss becomes a blink if it is confirmed. The last entry stands for every tag.
_AS_EVENT = [EventKind.BLINK if kind is GapKind.SUSPECTED_MISS else kind for kind in ITEM_KINDS]
_GROUP = np.array(
    [ITEM_KINDS.index(kind.group if isinstance(kind, EventKind) else kind) for kind in _AS_EVENT]
    + [FIRST_TAG],
    np.int8,
)
_LIDS_GROUP = ITEM_KINDS.index(EventKind.BLINK)
_FRAME_BITS = 28
"""Room in a key for 31 days at 100 frames a second, which leaves 7 bits for the group."""

QUEUE_ROW = np.dtype(
    [("kind", "<i2"), ("cause", "u1"), ("status", "i1"), ("first", "<i4"), ("last", "<i4")]
    + [(name, "<f8") for name in ("start_s", "duration_ms", "confidence")]
    + [(name, "?") for name in ("waiting", "decisive", "suspicious")]
)
"""The columns of an `ItemTable`, as a study stores them."""
_COLUMNS = QUEUE_ROW.names or ()


@dataclass(frozen=True, eq=False, kw_only=True)
class ItemTable:
    """Items as columns: as much of them as filtering, sorting and listing need."""

    kinds: tuple[ItemKind, ...]
    kind: NDArray[np.int16]
    """An index into `kinds`."""
    cause: NDArray[np.uint8]
    """For an unseen stretch, the `Unseen` that explains most of it. Otherwise 0."""
    status: NDArray[np.int8]
    """An index into `STATUSES`."""
    first: IndexArray
    last: IndexArray
    """The last frame that belongs to the item."""
    start_s: Seconds
    duration_ms: NDArray[np.float64]
    confidence: NDArray[np.float64]
    """The model's, from 0 to 1, or NaN if it has none."""
    waiting: Mask
    """The items that are not reviewed, in the sense of `Event.reviewed`."""
    decisive: Mask
    """The items that could change the drive's conclusion. They are the default queue."""
    suspicious: Mask
    """The unseen stretches that touch closing eyes or a nod."""

    @staticmethod
    def unpack(rows: NDArray[np.void], kinds: tuple[ItemKind, ...] = ITEM_KINDS) -> "ItemTable":
        """Make a table of an array of `QUEUE_ROW`."""
        return ItemTable(kinds=kinds, **{name: rows[name] for name in _COLUMNS})

    def pack(self, chosen: IndexArray) -> NDArray[np.void]:
        """Return the chosen items as an array of `QUEUE_ROW`."""
        rows = np.empty(len(chosen), QUEUE_ROW)
        for name in _COLUMNS:
            rows[name] = getattr(self, name)[chosen]
        return rows

    def __len__(self) -> int:
        return len(self.kind)

    def interval(self, item: int) -> Interval:
        return self.first.item(item), self.last.item(item)

    def kind_of(self, item: int) -> ItemKind:
        return self.kinds[self.kind.item(item)]

    def label(self, item: int) -> str:
        """Return an item's kind with any remark, as in "unseen (frozen)"."""
        name, remark = self.kind_of(item).label, self.remark(item)
        return f"{name} ({remark})" if remark else name

    def remark(self, item: int) -> str:
        return Unseen(cause).label if (cause := self.cause.item(item)) else ""

    def of_kinds(self, *kinds: ItemKind) -> Mask:
        """Return which items are of any of these kinds."""
        return np.array([kind in kinds for kind in self.kinds]).take(self.kind)

    @cached_property
    def group(self) -> NDArray[np.int8]:
        """A code that is shared by the kinds which an edit can turn into one another."""
        return _GROUP.take(self.kind, mode="clip")

    @property
    def lowers_lids(self) -> Mask:
        return self.group == _LIDS_GROUP

    @property
    def is_tag(self) -> Mask:
        return self.kind >= FIRST_TAG

    @cached_property
    def key(self) -> NDArray[np.int64]:
        """One number that identifies each item, and sorts by first frame, last frame and group."""
        frames = self.first.astype(np.int64) << _FRAME_BITS | self.last.astype(np.int64)
        return frames * len(_GROUP) + self.group

    @cached_property
    def priority(self) -> NDArray[np.float64]:
        """Higher comes first. The whole part is the `Tier`.

        Among the decisive items, long and likely ones lead. Among the blinks, doubtful ones do.
        """
        doubt = np.where(self.of_kinds(GapKind.SUSPECTED_MISS), 0.5, 1 - self.confidence)
        is_blink = ~self.decisive & ~self.is_tag & ~self.of_kinds(GapKind.UNSEEN)
        priority = np.where(is_blink, Tier.BLINK + np.nan_to_num(doubt).clip(0, 0.999), 0.0)

        rows = np.flatnonzero(self.decisive)
        kind, confidence = self.kind[rows], np.nan_to_num(self.confidence[rows], nan=1)
        counted = kind == ITEM_KINDS.index(EventKind.MICROSLEEP)
        tiers = {
            Tier.SURE_MICROSLEEP: counted & (confidence >= LOW_CONFIDENCE),
            Tier.DOUBTFUL_MICROSLEEP: counted,
            Tier.POSSIBLE_MICROSLEEP: kind == ITEM_KINDS.index(EventKind.POSSIBLE_MICROSLEEP),
            Tier.SUSPICIOUS: self.suspicious[rows],
        }
        tier = np.select(list(tiers.values()), list(tiers), Tier.UNEXPLAINED)
        expected_ms = self.duration_ms[rows] * np.where(tier == Tier.SURE_MICROSLEEP, 1, confidence)
        priority[rows] = tier + expected_ms / (expected_ms + 1000)
        return priority


@dataclass(frozen=True, eq=False, kw_only=True)
class QueueItems(ItemTable):
    """One review's items. The events come first, each in its own row of `events`."""

    events: Events
    warning_types: NDArray[np.object_]
    """Those of the warnings, which come last."""

    def remark(self, item: int) -> str:
        """Return why an event was rejected or a stretch is unseen, or a warning's type."""
        if item < len(events := self.events):
            return events.reason[item] or ("yawn" if events.in_yawn[item] else "")
        if self.kind_of(item) is GapKind.WARNING:
            return self.warning_types[item - len(self)]
        return super().remark(item)

    @property
    def unrejected_event_count(self) -> int:
        return int(np.count_nonzero(self.status[: len(self.events)] != REJECTED))

    def at(self, frame: int) -> int | None:
        """Return the item on a frame.

        One that starts there is preferred, then one of the lids, then one that is not rejected.
        """
        return min(
            np.flatnonzero((self.first <= frame) & (self.last >= frame)).tolist(),
            key=lambda item: (
                self.first[item] != frame,
                self.group[item] != _LIDS_GROUP,
                self.group[item],
                self.status[item] == REJECTED,
            ),
            default=None,
        )


def key_frame(state: ReviewState, items: QueueItems, item: int) -> int:
    """Return the frame to show for an item: where the lids are lowest, or else its first."""
    first, last = items.interval(item)
    if not items.lowers_lids[item]:
        return first
    ear = np.nan_to_num(state.signals.ear[first : last + 1], nan=1)
    runs = state.findings.runs
    closed = runs.state[np.searchsorted(runs.last, np.arange(first, last + 1))] == EyeState.CLOSED
    return first + int(np.lexsort((ear, ~closed))[0])
