"""Find a review's queue items: its events, and the places where the model may have missed one."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...events import (
    DURATION_TOLERANCE_S,
    Events,
    LabelSource,
    frames_of_runs,
    has_current_rules,
    list_detected_lowerings,
)
from ...eyes import EventKind, EyeState, ModelStates
from ...signals import IndexArray, Intervals, Mask, Seconds, Signals
from ...video import FrameTimes
from ..state import ReviewState
from ..trim import fill_outside
from .items import (
    CONFIRMED,
    EDITED,
    IS_BLINK,
    ITEM_KINDS,
    LONG_MS,
    LOWERS_LIDS,
    REJECTED,
    STATUSES,
    UNREVIEWED,
    WARNS_OF_SLEEP,
    GapKind,
    QueueItems,
)

MIN_UNKNOWN_S = 2.0
"""An unknown interval is listed if it is longer than this."""
FOLLOW_UP_S = 2.0
"""How soon after a sign of sleep an item must start, to count as following it."""

DIP_EDGE, DIP_DEPTH = 0.75, 0.55
"""Shares of the open eye's EAR: a dip lasts while below the first, and must reach the second."""
MIN_DIP_S = 0.06
BLOCK_S, SAMPLES_PER_BLOCK = 30, 120
OPEN_QUANTILE = 0.7
"""The quantile of a block's EAR that stands for the open eye."""


@dataclass(frozen=True, eq=False)
class EarDips:
    """Dips in the eye aspect ratio. One that no event explains is a suspected miss."""

    intervals: Intervals
    lowest: IndexArray
    """The frame at the bottom of each."""

    @classmethod
    def find(cls, signals: Signals) -> Self:
        share = _ear_relative_to_open(signals)
        dips, deep = Intervals.from_mask(share < DIP_EDGE), np.flatnonzero(share < DIP_DEPTH)
        deep = deep[np.argsort(share[deep])]
        rows, deepest = np.unique(np.searchsorted(dips.last, deep), return_index=True)
        dips = Intervals(dips.first[rows], dips.last[rows], signals.times)
        long_enough = dips.duration_s >= MIN_DIP_S
        return cls(dips[long_enough], deep[deepest][long_enough])


class ItemFinder:
    """Lists the items of successive states of one review, caching what no edit can change."""

    def __init__(self) -> None:
        self._signals: Signals | None = None
        self._model: ModelStates | None = None
        self._model_unknown = Intervals.from_pairs([])
        self._dips = EarDips(self._model_unknown, np.empty(0, np.intp))

    def find(self, state: ReviewState) -> QueueItems:
        """List the events, then the unknown intervals, then the suspected misses."""
        self._update_cache(state)
        events = state.events
        kind, status = _to_codes(events.kind, ITEM_KINDS), _to_codes(events.status, STATUSES)
        rejected_blinks = _intervals_of(events, IS_BLINK.take(kind) & (status == REJECTED))
        lowerings = _intervals_of(events, LOWERS_LIDS.take(kind) & ~IS_BLINK.take(kind))
        unknown, unknown_status = self._find_unknown(state, rejected_blinks, lowerings)
        misses, miss_status = self._find_misses(
            state, _intervals_of(events, LOWERS_LIDS.take(kind))
        )
        gaps = Intervals.concatenate(unknown, misses).with_times(state.times)
        gap_kind = np.repeat(
            [ITEM_KINDS.index(GapKind.UNKNOWN_INTERVAL), ITEM_KINDS.index(GapKind.SUSPECTED_MISS)],
            [len(unknown), len(misses)],
        )
        follows_warning = _follows_warning(events, kind, status, gaps.start_s)
        unsettled = [EventKind.POSSIBLE_MICROSLEEP]
        if has_current_rules(state.model):  # An older review keeps the progress that it had.
            unsettled.append(EventKind.MICROSLEEP)
        return QueueItems(
            events=events,
            kind=np.append(kind, gap_kind.astype(np.int8)),
            first=np.append(events.start_frame, gaps.first),
            last=np.append(events.end_frame, gaps.last),
            start_s=np.append(events.start_s, gaps.start_s),
            duration_ms=np.append(events.duration_ms, 1000 * gaps.duration_s),
            confidence=np.append(events.confidence, np.full(len(gaps), np.nan)),
            status=np.concatenate([status, unknown_status, miss_status]).astype(np.int8),
            follows_warning=np.append(np.zeros(len(events), bool), follows_warning),
            unsettled_by_edits=tuple(unsettled),
        )

    def _update_cache(self, state: ReviewState) -> None:
        signals, model = state.signals, state.model
        # Until the analysis ends, an unknown frame may only be waiting for its turn.
        # A blind review has no model that could have missed anything.
        ready = signals.is_complete and not state.blind
        nothing = Intervals.from_pairs([])
        if signals is not self._signals:
            self._dips = EarDips.find(signals) if ready else EarDips(nothing, nothing.first)
        if model is not self._model or signals is not self._signals:
            unknown = fill_outside(model.state == EyeState.UNKNOWN.value, state.trim_range, False)
            unexplained = Intervals.from_mask(unknown).subtract(list_detected_lowerings(model))
            long = _keep_long(unexplained, state.times)
            self._model_unknown = long if ready else nothing
        self._signals, self._model = signals, model

    def _find_unknown(
        self, state: ReviewState, rejected_blinks: Intervals, lowerings: Intervals
    ) -> tuple[Intervals, IndexArray]:
        """Return the model's unknown intervals and the reviewer's own, with the status of each.

        Time in a possible microsleep or a look-down, or in what became of one, has its row already.
        """
        runs = state.findings.runs
        asleep = runs.has_source(LabelSource.CONFIRMED_SLEEP)
        asleep |= runs.has_source(LabelSource.RESHAPED_SLEEP)
        listed = Intervals.concatenate(lowerings, frames_of_runs(runs, asleep))
        of_model = _keep_long(self._model_unknown.subtract(listed), state.times)
        labelled = Intervals.from_mask(state.corrected & (state.states == EyeState.UNKNOWN.value))
        own = _keep_long(labelled.subtract(listed), state.times)
        # A closure that was rejected for glare has its row already.
        own = own[~(own.within(rejected_blinks) | own.overlaps(of_model))]
        unknown = Intervals.concatenate(of_model, own)
        settled = [unknown.within(labelled), unknown.within(Intervals.from_mask(state.corrected))]
        return unknown, np.select(settled, [CONFIRMED, EDITED], UNREVIEWED)

    def _find_misses(
        self, state: ReviewState, lowerings: Intervals
    ) -> tuple[Intervals, IndexArray]:
        """Return the dips that nothing explains, with the status of each."""
        dips = self._dips
        explained = dips.intervals.overlaps(lowerings)
        explained |= state.model.state[dips.lowest] == EyeState.UNKNOWN.value
        dismissed = state.corrected[dips.lowest[~explained]]
        return dips.intervals[~explained], np.where(dismissed, REJECTED, UNREVIEWED)


def dip_to_blink(ear: NDArray[np.float32]) -> NDArray[np.int8]:
    """Return the eye states that make a dip a blink: closed in its lower half, else partial."""
    closed = ear <= (ear.min() + ear.max()) / 2
    return np.where(closed, EyeState.CLOSED, EyeState.PARTIAL).astype(np.int8)


def _ear_relative_to_open(signals: Signals) -> NDArray[np.float32]:
    # A sample of each block is enough for a level, and far quicker to sort than eight hours.
    ear, size = signals.ear, max(round(BLOCK_S / signals.times.interval), 1)
    blocks = np.pad(ear, (0, -len(ear) % size), constant_values=np.nan).reshape(-1, size)
    sample = np.sort(blocks[:, :: max(size // SAMPLES_PER_BLOCK, 1)], axis=1)
    rank = (OPEN_QUANTILE * np.isfinite(sample).sum(axis=1, keepdims=True)).astype(np.intp)
    with np.errstate(invalid="ignore", divide="ignore"):
        return (blocks / np.take_along_axis(sample, rank, axis=1)).ravel()[: len(ear)]


def _keep_long(intervals: Intervals, times: FrameTimes) -> Intervals:
    return intervals[intervals.with_times(times).duration_s > MIN_UNKNOWN_S + DURATION_TOLERANCE_S]


def _intervals_of(events: Events, mask: Mask) -> Intervals:
    return Intervals(events.start_frame[mask], events.end_frame[mask])


def _to_codes(column: NDArray[np.str_], names: tuple[str, ...]) -> NDArray[np.int8]:
    """Return the index of each text among the names."""
    codes = np.zeros(len(column), np.int8)
    rows = np.flatnonzero(column != names[0])  # The first name is the commonest, so skip it.
    order = np.argsort(names)
    codes[rows] = order[np.searchsorted(np.array(names)[order], column[rows])]
    return codes


def _follows_warning(
    events: Events, kind: NDArray[np.int8], status: NDArray[np.int8], start_s: Seconds
) -> Mask:
    """Return which times come just after a long or cut-off closure, or another sign of sleep."""
    closure = IS_BLINK.take(kind) & (events.closed_ms > 0)
    closure &= events.cut_off | (events.duration_ms > LONG_MS)
    warning = (closure | WARNS_OF_SLEEP.take(kind)) & (status != REJECTED)
    ended_s = np.append(-np.inf, np.maximum.accumulate(events.end_s[warning]))
    return start_s - ended_s[np.searchsorted(events.start_s[warning], start_s)] <= FOLLOW_UP_S
