"""One table of events from the blinks, the model's yawns and nods, and the reviewer's verdicts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..eyes.states import EyeState, Interval, ModelStates
from ..signals.intervals import CumulativeDuration, Seconds
from ..video.times import FrameTimes
from .blinks import Blinks
from .definitions import Definitions
from .events import EventKind, Events, EventStatus
from .runs import IndexArray, LabelSource, Mask

IN_YAWN_SHARE = 0.5
BLINK_STATUSES = EventStatus.UNREVIEWED, EventStatus.EDITED, EventStatus.CONFIRMED

EventKey = tuple[EventKind, int, int]


class EventRecord(NamedTuple):
    """An event that cannot be read from the eye states: a yawn, a nod or a rejected blink."""

    kind: EventKind
    """`BLINK` stands for all six, since the definitions in force decide which it is."""
    first: int
    last: int
    status: EventStatus = EventStatus.UNREVIEWED
    reason: str = ""
    closed_s: float = 0.0
    cut_off: bool = False
    former: tuple[tuple[int, int, int], ...] = ()
    """A rejected blink's states, as first frame, last frame and state, to bring it back with."""
    replaces: Interval | None = None
    """Where a resized yawn or nod was found, if that is not where it is now."""

    @property
    def key(self) -> EventKey:
        return self.kind, self.first, self.last


_LISTED = list(zip(EventRecord._fields, ("O", np.intp, np.intp, "O", "O", "f8", "?"), strict=False))
"""The fields of an `Entry` that the table of events needs."""


class ModelConfidence:
    """Means of the model's confidence over the frames in which it saw the lids down."""

    def __init__(self, model: ModelStates) -> None:
        down = (model.state == EyeState.PARTIAL.value) | (model.state == EyeState.CLOSED.value)
        counted = down & np.isfinite(model.confidence)
        self._count = np.zeros(len(counted) + 1, np.int32)
        np.cumsum(counted, out=self._count[1:])
        self._total = np.append(0, np.cumsum(model.confidence[counted], dtype=np.float64))

    def mean(self, first: IndexArray, last: IndexArray) -> NDArray[np.float64]:
        before, through = self._count[first], self._count[last + 1]
        with np.errstate(invalid="ignore"):
            return (self._total[through] - self._total[before]) / (through - before)


def tabulate_records(model: ModelStates, verdicts: Iterable[EventRecord]) -> NDArray[np.void]:
    """The verdicts, and the model's yawns and nods except where a verdict takes their place."""
    verdicts = list(verdicts)
    tables = [np.array([verdict[: len(_LISTED)] for verdict in verdicts], _LISTED)]
    for kind, spans in (EventKind.YAWN, model.yawns), (EventKind.NOD, model.nods):
        judged = [verdict for verdict in verdicts if verdict.kind is kind]
        taken = [(verdict.first, verdict.last) for verdict in judged]
        taken += [verdict.replaces for verdict in judged if verdict.replaces]
        first, last = np.array(spans, np.intp).reshape(-1, 2).T
        free = _clear_of(taken, first, last)
        table = np.array([EventRecord(kind, 0, 0)[: len(_LISTED)]], _LISTED).repeat(free.sum())
        table["first"], table["last"] = first[free], last[free]
        tables.append(table)
    return np.concatenate(tables)


def _clear_of(taken: list[Interval], first: IndexArray, last: IndexArray) -> Mask:
    """A span overlaps none if all those that begin by its end are over before its start."""
    firsts, lasts = np.sort(np.array(taken, np.intp).reshape(-1, 2), axis=0).T
    return np.searchsorted(firsts, last, side="right") == np.searchsorted(lasts, first)


class YawnTime:
    """The time spent in yawns that are not rejected."""

    def __init__(self, listed: NDArray[np.void], times: FrameTimes) -> None:
        rows = np.flatnonzero(
            (listed["kind"] == EventKind.YAWN) & (listed["status"] != EventStatus.REJECTED)
        )
        rows = rows[np.argsort(listed["first"][rows])]
        ends = np.maximum.accumulate(times.ends[listed["last"][rows]])
        starts = np.maximum(times.starts[listed["first"][rows]], np.append(0, ends)[:-1])
        self._time = CumulativeDuration(starts, ends)

    def covers(self, start_s: Seconds, end_s: Seconds) -> Mask:
        return self._time.between(start_s, end_s) >= IN_YAWN_SHARE * (end_s - start_s) - 1e-6


def list_events(
    blinks: Blinks,
    listed: NDArray[np.void],
    times: FrameTimes,
    model: ModelStates,
    confidence: ModelConfidence,
    yawning: YawnTime,
    definitions: Definitions,
) -> Events:
    runs, count = blinks.runs, len(blinks.first_run)
    first = np.append(runs.first[blinks.first_run], listed["first"])
    order = np.argsort(first, kind="stable")

    def column(of_blinks: NDArray, of_listed: NDArray) -> NDArray:
        return np.concatenate([of_blinks, of_listed.astype(of_blinks.dtype)]).take(order)

    # Statuses are put in order as numbers, since moving text about costs many times more.
    status = np.append(BLINK_STATUSES, listed["status"].astype(np.str_)).take(
        column(_blink_statuses(blinks, model), len(BLINK_STATUSES) + np.arange(len(listed)))
    )

    first, last = first[order], column(runs.last[blinks.last_run], listed["last"])
    start_s = column(blinks.start_s, times.starts[listed["first"]])
    end_s = column(blinks.end_s, times.ends[listed["last"]])
    closed_s = column(blinks.closed_s, listed["closed_s"])
    kind = definitions.classify_blinks(end_s - start_s, closed_s)
    gesture = np.flatnonzero(column(np.zeros(count, bool), listed["kind"] != EventKind.BLINK))
    kind[gesture] = listed["kind"][order[gesture] - count]

    in_yawn, mean_confidence = yawning.covers(start_s, end_s), confidence.mean(first, last)
    in_yawn[gesture], mean_confidence[gesture] = False, np.nan
    closed_s[gesture] = runs.closed.between(start_s[gesture], end_s[gesture])
    return Events(
        kind=kind,
        start_frame=first,
        end_frame=last,
        start_s=start_s,
        end_s=end_s,
        duration_ms=1000 * (end_s - start_s),
        closed_ms=1000 * closed_s,
        status=status,
        cut_off=column(blinks.start_hidden | blinks.end_hidden, listed["cut_off"]),
        in_yawn=in_yawn,
        confidence=mean_confidence,
        reason=column(np.array([""], object).repeat(count), listed["reason"]),
    )


def _blink_statuses(blinks: Blinks, model: ModelStates) -> IndexArray:
    """Each blink's place in `BLINK_STATUSES`."""
    runs = blinks.runs
    labelled = runs.has_source(LabelSource.SET)
    edited = blinks.contain(~runs.has_source(LabelSource.MODEL))
    # Labelling away the end of a blink edits it too, though no frame left in it is the reviewer's.
    for beside, frames in (
        (runs.follows(labelled)[blinks.first_run], runs.first[blinks.first_run] - 1),
        (runs.precedes(labelled)[blinks.last_run], runs.last[blinks.last_run] + 1),
    ):
        edited[beside] |= np.isin(model.state[frames[beside]], (EyeState.PARTIAL, EyeState.CLOSED))
    confirmed = ~blinks.contain(~runs.has_source(LabelSource.CONFIRMED))
    return np.where(confirmed, BLINK_STATUSES.index(EventStatus.CONFIRMED), edited)
