"""The table of all that can be given a verdict: events, suspected misses and unknown intervals."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...events import DURATION_TOLERANCE_S, Events, EventStatus
from ...eyes import EventKind, EyeState
from ...signals import IndexArray, Interval, Mask, Seconds
from ..state import ReviewState

LONG_MS = 500
"""A longer event needs a verdict, however confident the model is."""
LOW_CONFIDENCE = 0.75
FOLLOW_UP_TIER = 2
"""The lowest tier of an item that follows a warning sign. An event kind states its own tier."""

STATUSES = tuple(EventStatus)
UNREVIEWED = STATUSES.index(EventStatus.UNREVIEWED)
CONFIRMED = STATUSES.index(EventStatus.CONFIRMED)
EDITED = STATUSES.index(EventStatus.EDITED)
REJECTED = STATUSES.index(EventStatus.REJECTED)


class GapKind(StrEnum):
    """The kinds of item that are not events, but places where the model may have missed one."""

    UNKNOWN_INTERVAL = "unknown_interval"
    """The eye state is unknown for a long time."""
    SUSPECTED_MISS = "suspected_miss"
    """EAR dips, and no event explains it."""

    @property
    def label(self) -> str:
        return self.replace("_", " ")


ItemKind = EventKind | GapKind
ITEM_KINDS: tuple[ItemKind, ...] = (*EventKind, *GapKind)
"""Every kind of item. `QueueItems.kind` holds indices into this."""


class _Traits(NamedTuple):
    """How the queue treats one kind of item."""

    group: ItemKind
    tier: int
    queued: bool
    always_review: bool
    lowers_lids: bool
    warns_of_sleep: bool


def _traits_of(kind: ItemKind) -> _Traits:
    if kind is GapKind.UNKNOWN_INTERVAL:
        return _Traits(
            kind, tier=0, queued=True, always_review=True, lowers_lids=False, warns_of_sleep=False
        )
    if kind is GapKind.SUSPECTED_MISS:  # It becomes a blink if it is confirmed.
        return _traits_of(EventKind.BLINK)._replace(always_review=True)
    spec = kind.spec
    return _Traits(
        kind.group,
        spec.queue_tier,
        spec.queued,
        spec.always_review,
        spec.lowers_lids,
        spec.warns_of_sleep,
    )


# Lookup tables, indexed by the code of an item's kind.
_TRAITS = [_traits_of(kind) for kind in ITEM_KINDS]
_GROUP = np.array([ITEM_KINDS.index(each.group) for each in _TRAITS], np.int8)
_TIER = np.array([each.tier for each in _TRAITS])
_QUEUED = np.array([each.queued for each in _TRAITS])
_ALWAYS_REVIEW = np.array([each.always_review for each in _TRAITS])
LOWERS_LIDS = np.array([each.lowers_lids for each in _TRAITS])
WARNS_OF_SLEEP = np.array([each.warns_of_sleep for each in _TRAITS])
IS_BLINK = np.array([isinstance(kind, EventKind) and kind.is_blink for kind in ITEM_KINDS])

_FRAME_BITS = 28
"""Room in a key for 31 days at 100 frames a second, which leaves 7 bits for the group."""


@dataclass(frozen=True, eq=False, kw_only=True)
class QueueItems:
    """A review's items as columns. The events come first, each in its own row of `events`."""

    events: Events
    kind: NDArray[np.int8]
    """An index into `ITEM_KINDS`."""
    first: IndexArray
    last: IndexArray
    """The last frame that belongs to the item."""
    start_s: Seconds
    duration_ms: NDArray[np.float64]
    confidence: NDArray[np.float64]
    """The model's, from 0 to 1, or NaN if it has none."""
    status: NDArray[np.int8]
    """An index into `STATUSES`."""
    follows_warning: Mask
    """Suspected misses and unknown intervals that start just after a sign of sleep."""
    unsettled_by_edits: tuple[EventKind, ...]
    """The kinds that await a verdict even after they are edited."""

    def __len__(self) -> int:
        return len(self.kind)

    def interval(self, item: int) -> Interval:
        return self.first.item(item), self.last.item(item)

    def kind_of(self, item: int) -> ItemKind:
        return ITEM_KINDS[self.kind.item(item)]

    def of_kinds(self, *kinds: ItemKind) -> Mask:
        """Return which items are of any of these kinds."""
        return np.array([kind in kinds for kind in ITEM_KINDS]).take(self.kind)

    @cached_property
    def group(self) -> NDArray[np.int8]:
        """The index of each item's group in `ITEM_KINDS`. No verdict changes it."""
        return _GROUP.take(self.kind)

    @cached_property
    def key(self) -> NDArray[np.int64]:
        """One number that identifies each item; see `item_keys`."""
        return item_keys(self.first, self.last, self.group)

    @cached_property
    def needs_review(self) -> Mask:
        """All but the look-downs, and the short, ordinary events that the model is sure of."""
        short = self.duration_ms <= LONG_MS + 1000 * DURATION_TOLERANCE_S
        doubtful = _ALWAYS_REVIEW.take(self.kind) | ~(short & (self.confidence >= LOW_CONFIDENCE))
        return doubtful & _QUEUED.take(self.kind)

    @cached_property
    def waiting(self) -> Mask:
        """The items that still await a verdict."""
        edited = self.of_kinds(*self.unsettled_by_edits) & (self.status == EDITED)
        return edited | (self.status == UNREVIEWED)

    @cached_property
    def priority(self) -> NDArray[np.float64]:
        """Higher comes first. The whole part is the tier, and length and doubt add the fraction."""
        tier = np.maximum(_TIER.take(self.kind), FOLLOW_UP_TIER * self.follows_warning)
        # A possible microsleep is in no count yet, so the likeliest is the most urgent.
        possible = self.of_kinds(EventKind.POSSIBLE_MICROSLEEP)
        doubt = np.nan_to_num(np.where(possible, self.confidence, 1 - self.confidence), nan=0.5)
        weight = self.duration_ms * (1 + 4 * doubt)
        return tier + weight / (weight + 1000)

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
                not LOWERS_LIDS[self.kind[item]],
                self.group[item],
                self.status[item] == REJECTED,
            ),
            default=None,
        )


def item_keys(first: IndexArray, last: IndexArray, group: NDArray[np.int8]) -> NDArray[np.int64]:
    """Pack each item's first frame, last frame and group into a number that sorts by them."""
    frames = first.astype(np.int64) << _FRAME_BITS | last.astype(np.int64)
    return frames * len(ITEM_KINDS) + group


def key_frame(state: ReviewState, items: QueueItems, item: int) -> int:
    """Return the frame to show for an item: where the lids are lowest, or else its first."""
    first, last = items.interval(item)
    if not LOWERS_LIDS[items.kind[item]]:
        return first
    ear = np.nan_to_num(state.signals.ear[first : last + 1], nan=1)
    closed = state.states[first : last + 1] == EyeState.CLOSED.value
    return first + int(np.lexsort((ear, ~closed))[0])
