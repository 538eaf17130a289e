"""Build the table of events from the blinks, the model's detections and the reviewer's verdicts."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..eyes import DETECTED_KINDS, EventKind, EyeState, ModelStates
from ..signals import CumulativeDuration, IndexArray, Interval, Intervals, Mask, Seconds
from ..video import FrameTimes
from .blinks import Blinks
from .definitions import Definitions
from .events import Events, EventStatus
from .runs import LabelSource

IN_YAWN_SHARE = 0.5
"""A blink is in a yawn if at least this share of it is."""
BLINK_STATUSES = EventStatus.UNREVIEWED, EventStatus.EDITED, EventStatus.CONFIRMED

EventKey = tuple[EventKind, int, int]
"""An event's family, first frame and last frame."""


class EventRecord(NamedTuple):
    """An event that cannot be read from the eye states: a detection, or a rejected blink.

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
    former: tuple[tuple[int, int, int], ...] = ()
    """A rejected blink's states, as first frame, last frame and state, so it can be restored."""
    replaces: Interval | None = None
    """Where the model found a detection that has since been resized."""

    @property
    def key(self) -> EventKey:
        return self.kind, self.first, self.last


_RECORD_DTYPE = list(
    zip(EventRecord._fields, ("O", np.intp, np.intp, "O", "O", "f8", "?"), strict=False)
)
"""The leading fields of `EventRecord`, which are all that the table of events needs."""


class ModelConfidence:
    """Looks up the model's confidence in events. No edit changes it, so it is built once."""

    def __init__(self, model: ModelStates) -> None:
        down = (model.state == EyeState.PARTIAL.value) | (model.state == EyeState.CLOSED.value)
        counted = down & np.isfinite(model.confidence)
        self._count = np.zeros(len(counted) + 1, np.int32)
        np.cumsum(counted, out=self._count[1:])
        self._total = np.append(0, np.cumsum(model.confidence[counted], dtype=np.float64))
        self._detections = {
            (kind, first, last): confidence
            for kind, found in model.detections.items()
            for first, last, confidence in found
            if not math.isnan(confidence)
        }

    def of_blinks(self, first: IndexArray, last: IndexArray) -> NDArray[np.float64]:
        """Average it over each interval's frames in which the model saw the lids down."""
        before, through = self._count[first], self._count[last + 1]
        with np.errstate(invalid="ignore"):
            return (self._total[through] - self._total[before]) / (through - before)

    def of_detections(self, records: NDArray[np.void]) -> NDArray[np.float64]:
        """Return each record's probability; NaN unless the model found exactly that event."""
        if not self._detections:
            return np.full(len(records), np.nan)
        keys = records[["kind", "first", "last"]].tolist()
        return np.array([self._detections.get(key, np.nan) for key in keys], np.float64)


def tabulate_records(model: ModelStates, verdicts: Iterable[EventRecord]) -> NDArray[np.void]:
    """List the verdicts, and the detections that no verdict replaces, as a structured array."""
    verdicts, field_count = list(verdicts), len(_RECORD_DTYPE)
    tables = [np.array([verdict[:field_count] for verdict in verdicts], _RECORD_DTYPE)]
    for kind in DETECTED_KINDS:
        judged = [verdict for verdict in verdicts if verdict.kind is kind]
        replaced = [(verdict.first, verdict.last) for verdict in judged]
        replaced += [verdict.replaces for verdict in judged if verdict.replaces]
        found = Intervals.from_pairs(model.intervals(kind))
        found = found[~found.overlaps(Intervals.from_pairs(replaced))]
        table = np.array([EventRecord(kind, 0, 0)[:field_count]], _RECORD_DTYPE).repeat(len(found))
        table["first"], table["last"] = found.first, found.last
        tables.append(table)
    return np.concatenate(tables)


class YawnTime:
    """The time spent in yawns that are not rejected."""

    def __init__(self, records: NDArray[np.void], times: FrameTimes) -> None:
        yawns = (records["kind"] == EventKind.YAWN) & (records["status"] != EventStatus.REJECTED)
        rows = np.flatnonzero(yawns)
        rows = rows[np.argsort(records["first"][rows])]
        ends = np.maximum.accumulate(times.ends[records["last"][rows]])
        starts = np.maximum(times.starts[records["first"][rows]], np.append(0, ends)[:-1])
        self._duration = CumulativeDuration(starts, ends)

    def covers(self, start_s: Seconds, end_s: Seconds) -> Mask:
        """Mark the intervals that lie mostly inside yawns."""
        return self._duration.between(start_s, end_s) >= IN_YAWN_SHARE * (end_s - start_s) - 1e-6


def list_events(
    blinks: Blinks,
    records: NDArray[np.void],
    times: FrameTimes,
    model: ModelStates,
    confidence: ModelConfidence,
    yawn_time: YawnTime,
    definitions: Definitions,
) -> Events:
    """Merge the blinks and the records of `tabulate_records` into one table, sorted by start."""
    runs, count = blinks.runs, len(blinks.first_run)
    first = np.append(runs.first[blinks.first_run], records["first"])
    order = np.argsort(first, kind="stable")

    def column(of_blinks: NDArray, of_records: NDArray) -> NDArray:
        return np.concatenate([of_blinks, of_records.astype(of_blinks.dtype)]).take(order)

    # Statuses are sorted as numbers, since moving text about costs many times more.
    status = np.append(BLINK_STATUSES, records["status"].astype(np.str_)).take(
        column(_blink_statuses(blinks, model), len(BLINK_STATUSES) + np.arange(len(records)))
    )

    first, last = first[order], column(runs.last[blinks.last_run], records["last"])
    start_s = column(blinks.start_s, times.starts[records["first"]])
    end_s = column(blinks.end_s, times.ends[records["last"]])
    closed_s = column(blinks.closed_s, records["closed_s"])
    kind = definitions.classify_blinks(end_s - start_s, closed_s)
    in_yawn, event_confidence = yawn_time.covers(start_s, end_s), confidence.of_blinks(first, last)

    detected = np.flatnonzero(column(np.zeros(count, bool), records["kind"] != EventKind.BLINK))
    detections = records[order[detected] - count]
    kind[detected], in_yawn[detected] = detections["kind"], False
    event_confidence[detected] = confidence.of_detections(detections)
    closed_s[detected] = runs.closed.between(start_s[detected], end_s[detected])
    return Events(
        kind=kind,
        start_frame=first,
        end_frame=last,
        start_s=start_s,
        end_s=end_s,
        duration_ms=1000 * (end_s - start_s),
        closed_ms=1000 * closed_s,
        status=status,
        cut_off=column(blinks.start_hidden | blinks.end_hidden, records["cut_off"]),
        in_yawn=in_yawn,
        confidence=event_confidence,
        reason=column(np.array([""], object).repeat(count), records["reason"]),
    )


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
    confirmed = ~blinks.contain(~runs.has_source(LabelSource.CONFIRMED))
    return np.where(confirmed, BLINK_STATUSES.index(EventStatus.CONFIRMED), edited)
