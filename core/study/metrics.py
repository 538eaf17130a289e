"""What a study shows of one review: the figures that its own report and queue give."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..events.events import EventStatus
from ..exchange.clips.event_filter import select_microsleeps
from ..exchange.provenance import build_provenance
from ..exchange.report.findings import compute_full_window_perclos
from ..review.queue.items import UNREVIEWED
from ..review.queue.queue import ReviewQueue
from ..review.state import ReviewState
from ..utils.jobs import Job

ORS_ESTIMATE = "estimate"
QUEUE_ROW = np.dtype(
    [("topic", "i1"), ("family", "i1"), ("first", "<i4"), ("last", "<i4")]
    + [(name, "<f8") for name in ("start_s", "duration_ms", "confidence", "priority")]
)
"""The columns of `Items` that a queue across drives needs."""


@dataclass(frozen=True)
class DriveMetrics:
    """None is no figure. An unfinished analysis has none, since part would pass for the whole."""

    driver_id: str
    length_s: float
    """Without what is trimmed."""
    analysed: float
    """The share of the frames."""
    up_to_date: bool
    notices: list[str]
    usable: float | None = None
    microsleeps: int | None = None
    confirmed: int | None = None
    peak_perclos: float | None = None
    peak_perclos_s: float | None = None
    peak_perclos_usable: float | None = None
    peak_ors: float | None = None
    peak_ors_s: float | None = None
    peak_ors_usable: float | None = None
    ors_by: str | None = None
    queued: int | None = None
    reviewed: int | None = None

    @property
    def usable_s(self) -> float | None:
        return None if self.usable is None else self.usable * self.length_s

    @property
    def waiting(self) -> int | None:
        return None if self.queued is None else self.queued - (self.reviewed or 0)

    @property
    def progress(self) -> float | None:
        return (self.reviewed or 0) / self.queued if self.queued else None


@dataclass(frozen=True, eq=False)
class DriveSummary:
    metrics: DriveMetrics
    unreviewed: NDArray[np.void]
    """The rows of the drive's queue that have no verdict, the most important first."""
    provenance: dict[str, Any]

    @classmethod
    def compute(cls, review: ReviewState) -> Job[Self]:
        known: dict[str, Any] = {}
        waiting = np.empty(0, QUEUE_ROW)
        if review.signals.is_complete and review.model.provenance:  # Lost states have no origin.
            yield from review.compute_predictions()
            queue = ReviewQueue(review)
            known = _count_microsleeps(review) | _find_peaks(review)
            known |= {"queued": len(queue), "reviewed": queue.reviewed}
            waiting = _pack_unreviewed(queue)
        share = int(review.signals.analysed) / len(review.times)
        basics = review.driver_id, review.duration_s, share, bool(review.up_to_date), review.notices
        return cls(DriveMetrics(*basics, **known), waiting, build_provenance(review))


def _count_microsleeps(review: ReviewState) -> dict[str, Any]:
    usable, found = review.usable_share, select_microsleeps(review.events)
    if not (review.has_enough_usable_time or len(found)):
        return {"usable": usable}
    confirmed = int(np.count_nonzero(found.status == EventStatus.CONFIRMED))
    return {"usable": usable, "microsleeps": len(found), "confirmed": confirmed}


def _find_peaks(review: ReviewState) -> dict[str, Any]:
    frames, model = review.trim_frames, review.ors_prediction
    peaks: dict[str, Any] = {"ors_by": model.ref.name if model else ORS_ESTIMATE}
    for name, values, usable in (
        ("peak_perclos", compute_full_window_perclos(review, frames), review.perclos_usable),
        ("peak_ors", review.ors(frames), review.ors_usable_share),
    ):
        if not np.isnan(values).all():
            frame = int(frames[np.nanargmax(values)])
            peaks[name] = float(np.nanmax(values))
            peaks[f"{name}_s"] = review.times.ends.item(frame)
            peaks[f"{name}_usable"] = usable([frame]).item()
    return peaks


def _pack_unreviewed(queue: ReviewQueue) -> NDArray[np.void]:
    items = queue.items
    rows = queue.rows[items.status[queue.rows] == UNREVIEWED]
    waiting = np.empty(len(rows), QUEUE_ROW)
    for name in QUEUE_ROW.names or ():
        waiting[name] = getattr(items, name)[rows]
    return waiting
