"""Everything that can be given a verdict: events, suspected misses and unknown stretches."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...events.definitions import DURATION_TOLERANCE_S
from ...events.events import BLINK_KINDS, EventKind, Events, EventStatus
from ...events.runs import IndexArray, Mask
from ...eyes.states import EyeState, Interval
from ..blind import is_blind
from ..state import ReviewState
from ..trim import fill_outside
from .finder import EarDips
from .spans import Spans, covered, spans_of, touched

UNKNOWN_S = 2.0
LONG_MS = 500
LOW_CONFIDENCE = 0.75
AFTER_S = 2.0
"""How soon after a long closure or a nod something must start, to be its sequel."""

STATUSES = tuple(EventStatus)
UNREVIEWED, CONFIRMED, EDITED, REJECTED = range(4)


class ItemKind(IntEnum):
    """What an item is. The first eight are the kinds of event."""

    BLINK = 0
    LONG_BLINK = 1
    MICROSLEEP = 2
    HALF_BLINK = 3
    HALF_LONG_BLINK = 4
    HALF_MICROSLEEP = 5
    YAWN = 6
    NOD = 7
    UNKNOWN_STRETCH = 8
    SUSPECTED_MISS = 9

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


EYELIDS, YAWNS, NODS, UNSEEN = range(4)
FAMILY_BY_TOPIC = np.array([*[EYELIDS] * len(BLINK_KINDS), YAWNS, NODS, UNSEEN, EYELIDS], np.int8)


@dataclass(frozen=True, eq=False)
class QueueItems:
    """Columns. The events come first, each in the row that it has in `events`."""

    events: Events
    kind: NDArray[np.int8]
    first: IndexArray
    last: IndexArray
    start_s: NDArray[np.float64]
    duration_ms: NDArray[np.float64]
    confidence: NDArray[np.float64]
    status: NDArray[np.int8]
    """A place in `STATUSES`."""
    follows_warning: Mask
    """Suspected misses and unknown stretches that follow a closure or a nod."""

    def __len__(self) -> int:
        return len(self.kind)

    def interval(self, item: int) -> Interval:
        return self.first.item(item), self.last.item(item)

    def kind_of(self, item: int) -> ItemKind:
        return ItemKind(self.kind.item(item))

    @cached_property
    def family(self) -> NDArray[np.int8]:
        """An item keeps its family through every edit, as a suspected miss does once added."""
        return FAMILY_BY_TOPIC.take(self.kind)

    @cached_property
    def key(self) -> NDArray[np.int64]:
        return item_keys(self.first, self.last, self.family)

    @cached_property
    def needs_review(self) -> Mask:
        """All but the short blinks that the model is sure of."""
        ordinary = (self.duration_ms <= LONG_MS + 1000 * DURATION_TOLERANCE_S) & ~self._microsleep
        return ~(ordinary & (self.confidence >= LOW_CONFIDENCE))

    @cached_property
    def priority(self) -> NDArray[np.float64]:
        """The whole part is a tier. Within one, length and doubt both raise an item."""
        tier = np.select(
            [self._microsleep, self.follows_warning, self.family == EYELIDS], [3, 2, 1], 0
        )
        doubt = np.nan_to_num(1 - self.confidence, nan=0.5)
        weight = self.duration_ms * (1 + 4 * doubt)
        return tier + weight / (weight + 1000)

    @property
    def unrejected_event_count(self) -> int:
        return int(np.count_nonzero(self.status[: len(self.events)] != REJECTED))

    def at(self, frame: int) -> int | None:
        """The item on a frame: one that starts there, then a blink, then one that stands."""
        return min(
            np.flatnonzero((self.first <= frame) & (self.last >= frame)).tolist(),
            key=lambda at: (self.first[at] != frame, self.family[at], self.status[at] == REJECTED),
            default=None,
        )

    @cached_property
    def _microsleep(self) -> Mask:
        return self.kind == ItemKind.MICROSLEEP.value


def item_keys(first: IndexArray, last: IndexArray, family: NDArray[np.int8]) -> NDArray[np.int64]:
    """One number for each item, which sorts by the first frame, the last and the family."""
    return first.astype(np.int64) << 32 | last.astype(np.int64) << 2 | family


def key_frame(review: ReviewState, items: QueueItems, item: int) -> int:
    """The frame to show an item by: for a closure or a dip, where the eyes are most shut."""
    first, last = items.interval(item)
    if items.family[item] != EYELIDS:
        return first
    ear = np.nan_to_num(review.signals.ear[first : last + 1], nan=1)
    closed = review.states[first : last + 1] == EyeState.CLOSED.value
    return first + int(np.lexsort((ear, ~closed))[0])


class ItemFinder:
    """Lists a review's items, and keeps what no edit can change."""

    def __init__(self, review: ReviewState) -> None:
        self._review = review
        self._signals = self._model = None
        self._dips = EarDips(np.empty((0, 2), np.intp), np.empty(0, np.intp))
        self._unseen = self._dips.spans

    def items(self) -> QueueItems:
        review, events = self._review, self._review.events
        self._catch_up()
        topic, status = _places(events.kind, tuple(EventKind)), _places(events.status, STATUSES)
        eyelids = topic < ItemKind.YAWN.value
        unknown, settled = self._unknown(eyelids & (status == REJECTED))
        misses, dismissed = self._misses(eyelids)
        first, last = np.concatenate([unknown, misses]).T
        start_s = review.times.starts[first]
        topics = np.array([ItemKind.UNKNOWN_STRETCH, ItemKind.SUSPECTED_MISS], np.int8)
        sequel = _sequels(events, topic, status, start_s)
        return QueueItems(
            events,
            np.append(topic, topics.repeat([len(unknown), len(misses)])),
            np.append(events.start_frame, first),
            np.append(events.end_frame, last),
            np.append(events.start_s, start_s),
            np.append(events.duration_ms, 1000 * (review.times.ends[last] - start_s)),
            np.append(events.confidence, np.full(len(first), np.nan)),
            np.concatenate([status, settled, REJECTED * dismissed]).astype(np.int8),
            np.append(np.zeros(len(events), bool), sequel),
        )

    def _catch_up(self) -> None:
        # Until the analysis ends, frames that are unknown may only be waiting for their turn.
        signals, model = self._review.signals, self._review.model
        # A second reviewer has no model to doubt.
        ready = signals.is_complete and not is_blind(self._review)
        none = np.empty((0, 2), np.intp)
        if signals is not self._signals:
            self._dips = EarDips.find(signals) if ready else EarDips(none, none[:, 0])
        if model is not self._model or signals is not self._signals:
            unseen = fill_outside(
                model.state == EyeState.UNKNOWN.value, self._review.trim_range, False
            )
            self._unseen = self._lasting(spans_of(unseen)) if ready else none
        self._signals, self._model = signals, model

    def _lasting(self, spans: Spans) -> Spans:
        times = self._review.times
        return spans[
            times.ends[spans[:, 1]] - times.starts[spans[:, 0]] > UNKNOWN_S + DURATION_TOLERANCE_S
        ]

    def _unknown(self, rejected: Mask) -> tuple[Spans, NDArray[np.intp]]:
        """The model's stretches and the reviewer's own, with the status of each."""
        review = self._review
        agreed = spans_of(review.corrected & (review.states == EyeState.UNKNOWN.value))
        own, events = self._lasting(agreed), review.events
        # A closure that was rejected for glare has its row already.
        listed = np.column_stack([events.start_frame[rejected], events.end_frame[rejected]])
        own = own[~covered(own, listed)]
        spans = np.concatenate([self._unseen, own[~touched(own, *self._unseen.T)]])
        settled = [covered(spans, agreed), covered(spans, spans_of(review.corrected))]
        return spans, np.select(settled, [CONFIRMED, EDITED], UNREVIEWED)

    def _misses(self, eyelids: Mask) -> tuple[Spans, Mask]:
        """The dips that nothing explains, and which of them the reviewer has dismissed."""
        review, dips, events = self._review, self._dips, self._review.events
        explained = touched(dips.spans, events.start_frame[eyelids], events.end_frame[eyelids])
        explained |= review.model.state[dips.lowest] == EyeState.UNKNOWN.value
        return dips.spans[~explained], review.corrected[dips.lowest[~explained]]


def _places(column: NDArray[np.str_], names: tuple[str, ...]) -> NDArray[np.int8]:
    """Each text's place among the names. The first is the commonest, so it is set aside at once."""
    places = np.zeros(len(column), np.int8)
    rows = np.flatnonzero(column != names[0])
    order = np.argsort(names)
    places[rows] = order[np.searchsorted(np.array(names)[order], column[rows])]
    return places


def _sequels(
    events: Events, topic: NDArray[np.int8], status: NDArray[np.int8], start_s: NDArray[np.float64]
) -> Mask:
    closure = (topic < ItemKind.YAWN.value) & (events.closed_ms > 0)
    closure &= events.cut_off | (events.duration_ms > LONG_MS)
    warning = (closure | (topic == ItemKind.NOD.value)) & (status != REJECTED)
    ended_s = np.append(-np.inf, np.maximum.accumulate(events.end_s[warning]))
    return start_s - ended_s[np.searchsorted(events.start_s[warning], start_s)] <= AFTER_S
