"""Build the table of events from the blinks, the model's detections and the reviewer's verdicts."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..eyes import GESTURE_KINDS, LOWERING_KINDS, EventKind, EyeState, ModelStates
from ..eyes.kinds import TAG_PREFIX
from ..signals import IndexArray, Interval, Intervals
from ..utils import cache_per_object
from ..video import FrameTimes
from .blinks import Blinks
from .counts import has_current_rules
from .definitions import Definitions
from .events import Events, EventStatus
from .gaps import find_gaps
from .lowerings import find_lowerings
from .overrides import KindOverrides
from .runs import LabelSource
from .yawns import YawnTime

BLINK_STATUSES = EventStatus.UNREVIEWED, EventStatus.EDITED, EventStatus.CONFIRMED

EventKey = tuple[EventKind, int, int]
"""An event's family, first frame and last frame."""


class EventRecord(NamedTuple):
    """An event that cannot be read from the frames: a yawn, a nod, or a rejected event.

    The review's log stores verdicts under these field names.
    """

    kind: EventKind
    """Its family. For a blink, the definitions in force decide the exact kind."""
    first: int
    last: int
    status: EventStatus = EventStatus.UNREVIEWED
    reason: str = ""
    closed_s: float = 0.0
    cut_off: bool = False
    fixed_kind: EventKind | None = None
    """A rejected blink's exact kind, if a yawn or the reviewer had decided it."""
    former: tuple[tuple[int, int, int], ...] = ()
    """A rejected blink's states, as first frame, last frame and state, so it can be restored."""
    replaces: Interval | None = None
    """Where the model found a detection that has since been resized."""

    @property
    def key(self) -> EventKey:
        return self.kind, self.first, self.last


_RECORD_DTYPE = list(
    zip(EventRecord._fields, ("O", np.intp, np.intp, "O", "O", "f8", "?", "O"), strict=False)
)
"""The leading fields of `EventRecord`, which are all that the table of events needs."""


class ModelConfidence:
    """Looks up the model's confidence in events. No edit changes it, so it is built once."""

    def __init__(self, model: ModelStates) -> None:
        closed = model.state == EyeState.CLOSED.value
        down = closed | (model.state == EyeState.PARTIAL.value)
        self._lids_down = _SparseMean(np.where(down, model.confidence, np.nan))
        # Under the current rules, a closed frame holds the probability of its whole closure.
        closure = np.where(closed & has_current_rules(model), model.confidence, np.nan)
        for first, last, probability in model.detections.get(EventKind.POSSIBLE_MICROSLEEP, ()):
            closure[first : last + 1] = probability
        for first, last, probability in model.detections.get(EventKind.LOOK_DOWN, ()):
            closure[first : last + 1] = 1 - probability
        self._closure = _SparseMean(closure)
        self._gestures = {
            (kind, first, last): confidence
            for kind in GESTURE_KINDS
            for first, last, confidence in model.detections.get(kind, ())
        }

    def of_events(
        self, kind: NDArray[np.str_], first: IndexArray, last: IndexArray
    ) -> NDArray[np.float64]:
        """Return the probability that each event is what its kind says, or NaN if there is none.

        A blink has the mean over the frames in which the model saw the lids down. A yawn or nod has
        none unless the model found exactly that event, and a tag never has one.
        """
        confidence = self._lids_down.between(first, last)
        rows = np.flatnonzero(kind != EventKind.BLINK)  # The commonest kind needs no more.
        kind, closure = kind[rows], self._closure.between(first[rows], last[rows])
        confidence[rows] = np.select(
            [
                (kind == EventKind.MICROSLEEP) & np.isfinite(closure),
                kind == EventKind.POSSIBLE_MICROSLEEP,
                kind == EventKind.LOOK_DOWN,
                np.char.startswith(kind, TAG_PREFIX),
            ],
            [closure, closure, 1 - closure, np.nan],
            confidence[rows],
        )
        for gesture in GESTURE_KINDS:
            found = rows[kind == gesture]
            pairs = Intervals(first[found], last[found])
            confidence[found] = [self._gestures.get((gesture, *pair), np.nan) for pair in pairs]
        return confidence


@cache_per_object
def get_model_confidence(model: ModelStates) -> ModelConfidence:
    """Return the one `ModelConfidence` of a model's output."""
    return ModelConfidence(model)


class _SparseMean:
    """The mean over any interval of per-frame values, most of which are NaN."""

    def __init__(self, values: NDArray[np.float32]) -> None:
        known = np.isfinite(values)
        # A count for every frame, since searching for each event would slow every edit.
        self._known_before = np.zeros(len(values) + 1, np.int32)
        np.cumsum(known, dtype=np.int32, out=self._known_before[1:])
        self._total = np.append(0, np.cumsum(values[known], dtype=np.float64))

    def between(self, first: IndexArray, last: IndexArray) -> NDArray[np.float64]:
        before, through = self._known_before[first], self._known_before[last + 1]
        with np.errstate(invalid="ignore"):
            return (self._total[through] - self._total[before]) / (through - before)


def tabulate_records(model: ModelStates, verdicts: Iterable[EventRecord]) -> NDArray[np.void]:
    """List the verdicts, and the yawns and nods that none replaces, as a structured array."""
    verdicts = list(verdicts)
    tables = [_to_table(verdicts)]
    for kind in GESTURE_KINDS:
        judged = [verdict for verdict in verdicts if verdict.kind is kind]
        replaced = [(verdict.first, verdict.last) for verdict in judged]
        replaced += [verdict.replaces for verdict in judged if verdict.replaces]
        found = Intervals.from_pairs(model.intervals(kind))
        found = found[~found.overlaps(Intervals.from_pairs(replaced))]
        tables.append(_tabulate(kind, EventStatus.UNREVIEWED, found))
    return np.concatenate(tables)


def list_events(
    overrides: KindOverrides,
    records: NDArray[np.void],
    times: FrameTimes,
    model: ModelStates,
    confidence: ModelConfidence,
    definitions: Definitions,
) -> Events:
    """Merge the blinks, lowerings and `tabulate_records` into one table, sorted by start."""
    blinks = overrides.blinks
    runs = blinks.runs
    records = np.concatenate([records, *_tabulate_lowerings(blinks, records, times, model)])
    first = np.append(runs.first[blinks.first_run], records["first"])
    order = np.argsort(first, kind="stable")

    def column(of_blinks: NDArray, of_records: NDArray) -> NDArray:
        return np.concatenate([of_blinks, of_records.astype(of_blinks.dtype)]).take(order)

    # Statuses are sorted as numbers, since moving text about costs many times more.
    status = np.append(BLINK_STATUSES, records["status"].astype(np.str_)).take(
        column(_blink_statuses(blinks, model), len(BLINK_STATUSES) + np.arange(len(records)))
    )

    # The only blinks among the records are the rejected ones.
    is_blink = records["kind"] == EventKind.BLINK
    bounds = times.starts[records["first"]], find_gaps(times).seen_until(records["last"], times)
    closed_s = np.where(is_blink, records["closed_s"], runs.closed.between(*bounds))
    kinds = definitions.classify_blinks(bounds[1] - bounds[0], closed_s)
    # A tag's name may be longer than that of any other kind.
    kinds = np.where(is_blink, kinds, records["kind"].astype(np.str_))
    fixed = records["fixed_kind"].astype(bool)
    kinds[fixed] = records["fixed_kind"][fixed]

    kind = column(overrides.classify(definitions).astype(kinds.dtype, copy=False), kinds)
    first, last = first[order], column(runs.last[blinks.last_run], records["last"])
    start_s, end_s = column(blinks.start_s, bounds[0]), column(blinks.end_s, bounds[1])
    return Events(
        kind=kind,
        start_frame=first,
        end_frame=last,
        start_s=start_s,
        end_s=end_s,
        duration_ms=1000 * (end_s - start_s),
        closed_ms=1000 * column(blinks.closed_s, closed_s),
        status=status,
        cut_off=column(blinks.start_hidden | blinks.end_hidden, records["cut_off"]),
        in_yawn=column(overrides.in_yawn, is_blink & YawnTime(records, times).covers(*bounds)),
        confidence=confidence.of_events(kind, first, last),
        reason=column(np.array([""], object).repeat(len(blinks.first_run)), records["reason"]),
    )


def _tabulate_lowerings(
    blinks: Blinks, records: NDArray[np.void], times: FrameTimes, model: ModelStates
) -> Iterator[NDArray[np.void]]:
    """Yield records of the possible microsleeps and look-downs that are not rejected."""
    runs = blinks.runs
    for kind in LOWERING_KINDS:
        of_kind = records[records["kind"] == kind]
        rejected = Intervals(of_kind["first"], of_kind["last"])
        for status, found in find_lowerings(kind, blinks, model, rejected, times):
            table = _tabulate(kind, status, found)
            for beside in found.first - 1, found.last + 1:
                rows = np.minimum(np.searchsorted(runs.last, beside), len(runs.last) - 1)
                outside = (beside < 0) | (beside >= len(times))
                table["cut_off"] |= outside | (runs.state[rows] == EyeState.UNKNOWN.value)
            yield table


def _to_table(records: Iterable[EventRecord]) -> NDArray[np.void]:
    return np.array([record[: len(_RECORD_DTYPE)] for record in records], _RECORD_DTYPE)


def _tabulate(kind: EventKind, status: EventStatus, intervals: Intervals) -> NDArray[np.void]:
    table = _to_table([EventRecord(kind, 0, 0, status)]).repeat(len(intervals))
    table["first"], table["last"] = intervals.first, intervals.last
    return table


def _blink_statuses(blinks: Blinks, model: ModelStates) -> IndexArray:
    """Return each blink's status, as an index into `BLINK_STATUSES`."""
    runs = blinks.runs
    labelled = runs.has_source(LabelSource.SET)
    edited = blinks.contain(~runs.has_source(LabelSource.MODEL))
    # Labelling away the end of a blink edits it too, though no frame left in it is the reviewer's.
    for beside, frames in (
        (runs.follows(labelled)[blinks.first_run], runs.first[blinks.first_run] - 1),
        (runs.precedes(labelled)[blinks.last_run], runs.last[blinks.last_run] + 1),
    ):
        edited[beside] |= np.isin(model.state[frames[beside]], (EyeState.PARTIAL, EyeState.CLOSED))
    confirmed = ~blinks.contain(runs.source < LabelSource.CONFIRMED.value)
    return np.where(confirmed, BLINK_STATUSES.index(EventStatus.CONFIRMED), edited)
