"""One table of events from the blinks, the model's yawns and nods, and the reviewer's verdicts."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..eyes.states import EyeState, ModelStates, Span
from ..video.times import FrameTimes
from .blinks import Blinks
from .definitions import Definitions
from .events import Events, Kind, Status
from .runs import Mark, Mask, Rows
from .tally import Seconds, Tally

IN_YAWN_SHARE = 0.5

Key = tuple[Kind, int, int]


class Entry(NamedTuple):
    """An event that cannot be read from the eye states: a yawn, a nod or a rejected blink."""

    kind: Kind
    """`BLINK` stands for all six, since the definitions in force decide which it is."""
    first: int
    last: int
    status: Status = Status.UNREVIEWED
    reason: str = ""
    closed_s: float = 0.0
    cut_off: bool = False
    former: tuple[tuple[int, int, int], ...] = ()
    """A rejected blink's states, as first frame, last frame and state, to bring it back with."""
    replaces: Span | None = None
    """Where a resized yawn or nod was found, if that is not where it is now."""

    @property
    def key(self) -> Key:
        return self.kind, self.first, self.last


class Confidence:
    """Means of the model's confidence over the frames in which it saw the lids down."""

    def __init__(self, model: ModelStates) -> None:
        down = (model.state == EyeState.PARTIAL.value) | (model.state == EyeState.CLOSED.value)
        counted = down & np.isfinite(model.confidence)
        self._count = np.zeros(len(counted) + 1, np.int32)
        np.cumsum(counted, out=self._count[1:])
        self._total = np.append(0, np.cumsum(model.confidence[counted], dtype=np.float64))

    def mean(self, first: Rows, last: Rows) -> NDArray[np.float64]:
        before, through = self._count[first], self._count[last + 1]
        with np.errstate(invalid="ignore"):
            return (self._total[through] - self._total[before]) / (through - before)


def gestures(model: ModelStates, verdicts: Iterable[Entry]) -> list[Entry]:
    """The yawns and nods. A verdict takes the place of any of its kind that it overlaps."""
    entries = [verdict for verdict in verdicts if verdict.kind is not Kind.BLINK]
    for kind, spans in (Kind.YAWN, model.yawns), (Kind.NOD, model.nods):
        judged = [entry for entry in entries if entry.kind is kind]
        taken = [(entry.first, entry.last) for entry in judged]
        taken += [entry.replaces for entry in judged if entry.replaces]
        firsts, lasts = np.sort(np.array(taken, np.intp).reshape(-1, 2), axis=0).T
        found = np.array(spans, np.intp).reshape(-1, 2)
        begun = np.searchsorted(firsts, found[:, 1], side="right")
        free = begun == np.searchsorted(lasts, found[:, 0])
        entries += [Entry(kind, first, last) for first, last in found[free].tolist()]
    return entries


class Yawning:
    """The time spent in yawns that are not rejected."""

    def __init__(self, entries: Iterable[Entry], times: FrameTimes) -> None:
        spans = sorted(
            (entry.first, entry.last)
            for entry in entries
            if entry.kind is Kind.YAWN and entry.status is not Status.REJECTED
        )
        first, last = np.array(spans, np.intp).reshape(-1, 2).T
        ends = np.maximum.accumulate(times.ends[last])
        self._time = Tally(np.maximum(times.starts[first], np.append(0, ends)[:-1]), ends)

    def covers(self, start_s: Seconds, end_s: Seconds) -> Mask:
        return self._time.between(start_s, end_s) >= IN_YAWN_SHARE * (end_s - start_s) - 1e-6


def list_events(
    blinks: Blinks,
    entries: Sequence[Entry],
    times: FrameTimes,
    model: ModelStates,
    confidence: Confidence,
    yawning: Yawning,
    definitions: Definitions,
) -> Events:
    runs, count = blinks.runs, len(blinks.first_run)
    listed = np.array([entry[: len(_LISTED)] for entry in entries], _LISTED)
    first = np.append(runs.first[blinks.first_run], listed["first"])
    order = np.argsort(first, kind="stable")

    def column(of_blinks: NDArray, name: str) -> NDArray:
        return np.append(of_blinks, listed[name])[order]

    first, last = first[order], column(runs.last[blinks.last_run], "last")
    start_s, end_s = times.starts[first], times.ends[last]
    closed_s = column(blinks.closed_s, "closed_s")
    kind = definitions.kinds(end_s - start_s, closed_s)
    rows = np.flatnonzero(order >= count)
    listed_kind = listed["kind"][order[rows] - count]
    gesture = rows[listed_kind != Kind.BLINK]
    kind[gesture] = listed_kind[listed_kind != Kind.BLINK]

    in_yawn, mean_confidence = yawning.covers(start_s, end_s), confidence.mean(first, last)
    in_yawn[gesture], mean_confidence[gesture] = False, np.nan
    closed = Tally(runs.start_s[blinks.closed_runs], runs.end_s[blinks.closed_runs])
    closed_s[gesture] = closed.between(start_s[gesture], end_s[gesture])
    return Events(
        kind=kind,
        start_frame=first,
        end_frame=last,
        start_s=start_s,
        end_s=end_s,
        duration_ms=1000 * (end_s - start_s),
        closed_ms=1000 * closed_s,
        status=column(_statuses(blinks, model), "status"),
        cut_off=column(blinks.start_hidden | blinks.end_hidden, "cut_off"),
        in_yawn=in_yawn,
        confidence=mean_confidence,
        reason=column(np.full(count, "", object), "reason"),
    )


_LISTED = list(zip(Entry._fields, ("U5", np.intp, np.intp, "U10", "O", "f8", "?"), strict=False))


def _statuses(blinks: Blinks, model: ModelStates) -> NDArray[np.str_]:
    runs = blinks.runs
    labelled = runs.marked(Mark.SET)
    edited = blinks.have(~runs.marked(Mark.MODEL))
    # Labelling away the end of a blink edits it too, though no frame left in it is the reviewer's.
    for beside, frames in (
        (runs.follows(labelled)[blinks.first_run], runs.first[blinks.first_run] - 1),
        (runs.precedes(labelled)[blinks.last_run], runs.last[blinks.last_run] + 1),
    ):
        edited[beside] |= np.isin(model.state[frames[beside]], (EyeState.PARTIAL, EyeState.CLOSED))
    confirmed = ~blinks.have(~runs.marked(Mark.CONFIRMED))
    statuses = np.array([Status.UNREVIEWED, Status.EDITED, Status.CONFIRMED])
    return statuses[np.where(confirmed, 2, edited)]
