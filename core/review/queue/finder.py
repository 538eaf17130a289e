"""Find a review's queue items: its events, and the places where the model may have missed one."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...events import DURATION_TOLERANCE_S, SLEEP_KINDS, Events, LabelSource, frames_of_runs
from ...eyes import BLINK_KINDS, LOWERING_KINDS, EyeState, ModelStates
from ...signals import Intervals, Mask, Signals, Unseen
from ..state import ReviewState
from .items import (
    CONFIRMED,
    EDITED,
    ITEM_KINDS,
    QUEUE_ROW,
    REJECTED,
    STATUSES,
    UNREVIEWED,
    GapKind,
    ItemKind,
    QueueItems,
)
from .misses import EarDips, find_ear_dips
from .unseen import LISTED_S, UnseenStretches

Columns = dict[str, Any]
"""Some items, as a column for each name in `QUEUE_ROW`."""

_NOTHING = Intervals.from_pairs([])
_found = WeakKeyDictionary[ModelStates, tuple[Signals, EarDips, UnseenStretches]]()
"""Shared by all finders, so that a background job can do the slow part for the window."""


class ItemFinder:
    """Lists the items of successive states of one review, caching what no edit can change."""

    def __init__(self) -> None:
        self._unseen = UnseenStretches.none()
        self._dips = EarDips(_NOTHING, _NOTHING.first)

    def find(self, state: ReviewState) -> QueueItems:
        """List the events, the unseen stretches, the suspected misses and the warnings."""
        self._update_cache(state)
        events, kinds = state.events, (*ITEM_KINDS, *state.tag_kinds)
        kind, status = _to_codes(events.kind, kinds), _to_codes(events.status, STATUSES)

        def are(*chosen: ItemKind) -> Mask:
            return np.array([each in chosen for each in kinds]).take(kind)

        is_sleep, of_lids = are(*SLEEP_KINDS), are(*BLINK_KINDS, *LOWERING_KINDS)
        of_events = {
            "kind": kind,
            "cause": np.zeros(len(events), np.uint8),
            "status": status.astype(np.int8),
            "first": events.start_frame,
            "last": events.end_frame,
            "start_s": events.start_s,
            "duration_ms": events.duration_ms,
            "confidence": events.confidence,
            "waiting": ~events.reviewed,
            "decisive": is_sleep,
            "suspicious": np.zeros(len(events), bool),
        }
        lowerings = _frames_of(events, of_lids)
        warnings, warning_types = _list_warnings(state)
        parts = (
            of_events,
            *self._list_unseen(state, _frames_of(events, is_sleep), lowerings),
            self._list_misses(state, lowerings),
            warnings,
        )
        columns = {name: np.concatenate([part[name] for part in parts]) for name in of_events}
        return QueueItems(kinds=kinds, events=events, warning_types=warning_types, **columns)

    def _update_cache(self, state: ReviewState) -> None:
        signals, known = state.signals, _found.get(state.model)
        if known is None or known[0] is not signals:
            # Until the analysis ends, an unknown frame may only be waiting for its turn.
            # A blind review has no model that could have missed anything.
            ready = signals.is_complete and not state.blind
            dips = find_ear_dips(signals) if ready else EarDips(_NOTHING, _NOTHING.first)
            unseen = UnseenStretches.find(state) if ready else UnseenStretches.none()
            known = _found[state.model] = signals, dips, unseen
        _, self._dips, self._unseen = known

    def _list_unseen(
        self, state: ReviewState, sleep: Intervals, lowerings: Intervals
    ) -> tuple[Columns, Columns]:
        """List the model's unseen stretches, and then those that only the reviewer has made."""
        runs, unseen = state.findings.runs, self._unseen
        own = ~runs.has_source(LabelSource.MODEL)
        labelled = frames_of_runs(runs, own & runs.has_state(EyeState.UNKNOWN))
        settled = [unseen.all_within(labelled), unseen.all_within(frames_of_runs(runs, own))]
        status = np.select(settled, [CONFIRMED, EDITED], UNREVIEWED)
        holes, judged = np.flatnonzero(~unseen.has_frames), state.gap_verdicts
        status[holes] = [
            CONFIRMED if hole in judged else UNREVIEWED for hole in unseen.frames[holes]
        ]
        of_model = _tabulate(
            state,
            GapKind.UNSEEN,
            unseen.frames,
            status,
            start_s=unseen.start_s,
            duration_ms=1000 * (unseen.end_s - unseen.start_s),
            cause=unseen.cause,
            decisive=unseen.long | unseen.suspicious,
            suspicious=unseen.suspicious,
        )
        # What the reviewer has made a microsleep of has that row instead.
        kept = ~(unseen.frames.within(sleep) & unseen.has_frames)

        labelled = labelled.with_times(state.times)
        labelled = labelled[labelled.duration_s > LISTED_S + DURATION_TOLERANCE_S]
        labelled = labelled[~(labelled.overlaps(lowerings) | labelled.overlaps(unseen.frames))]
        of_reviewer = _tabulate(state, GapKind.UNSEEN, labelled, CONFIRMED, cause=Unseen.UNCLEAR)
        return {name: column[kept] for name, column in of_model.items()}, of_reviewer

    def _list_misses(self, state: ReviewState, lowerings: Intervals) -> Columns:
        """List the dips that nothing explains."""
        dips, runs = self._dips, state.findings.runs
        missed = ~dips.intervals.overlaps(lowerings)
        missed &= state.model.state[dips.lowest] != EyeState.UNKNOWN.value
        untouched = runs.has_source(LabelSource.MODEL)[runs.last.searchsorted(dips.lowest[missed])]
        status = np.where(untouched, UNREVIEWED, REJECTED)
        return _tabulate(state, GapKind.SUSPECTED_MISS, dips.intervals[missed], status)


def _list_warnings(state: ReviewState) -> tuple[Columns, NDArray[np.object_]]:
    """List the warnings that no microsleep explains, with the type of each."""
    if not (state.attachments.has_warnings and state.signals.is_complete):
        return _tabulate(state, GapKind.WARNING, _NOTHING, UNREVIEWED), np.empty(0, object)
    warnings = state.attachments.score(state.events, state.trim_range_s).unexplained
    frames, verdicts = warnings.frames(state.times), state.warning_verdicts
    status = [
        STATUSES.index(verdicts[each].status) if each in verdicts else UNREVIEWED for each in frames
    ]
    duration_ms = 1000 * (warnings.end_s - warnings.start_s)
    columns = _tabulate(
        state, GapKind.WARNING, frames, status, duration_ms=duration_ms, decisive=True
    )
    return columns, warnings.type


def _tabulate(
    state: ReviewState, kind: GapKind, frames: Intervals, status: Any, **columns: Any
) -> Columns:
    """Make items of one kind. The status and each of the `columns` may be one value for all."""
    frames, rows = frames.with_times(state.times), np.zeros(len(frames), QUEUE_ROW)
    defaults = {"start_s": frames.start_s, "duration_ms": 1000 * frames.duration_s}
    defaults |= {"kind": ITEM_KINDS.index(kind), "status": status, "confidence": np.nan}
    for name, values in ({"first": frames.first, "last": frames.last} | defaults | columns).items():
        rows[name] = values
    rows["waiting"] = rows["status"] == UNREVIEWED
    return {name: rows[name] for name in QUEUE_ROW.names or ()}


def _frames_of(events: Events, chosen: Mask) -> Intervals:
    return Intervals(events.start_frame[chosen], events.end_frame[chosen])


def _to_codes(column: NDArray[np.str_], names: tuple[str, ...]) -> NDArray[np.int16]:
    """Return the index of each text among the names."""
    codes = np.zeros(len(column), np.int16)
    rows = np.flatnonzero(column != names[0])  # The first name is the commonest, so skip it.
    order = np.argsort(names)
    codes[rows] = order[np.searchsorted(np.array(names)[order], column[rows])]
    return codes
