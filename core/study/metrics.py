"""Compute a study's summary of one review. Its values agree with the report and the queue."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..events import EventStatus
from ..exchange import build_provenance
from ..exchange.report import compute_full_window_perclos
from ..eyes import EventKind
from ..review import ReviewState
from ..review.queue import ReviewQueue
from ..utils import Job

ORS_ESTIMATE = "estimate"
QUEUE_ROW = np.dtype(
    [("kind", "i1"), ("group", "i1"), ("first", "<i4"), ("last", "<i4")]
    + [(name, "<f8") for name in ("start_s", "duration_ms", "confidence", "priority")]
)
"""The columns of `QueueItems` that the queue of a whole study needs."""


@dataclass(frozen=True)
class DriveMetrics:
    """The key values of one drive. None means no value. The field names are stored keys.

    An unfinished analysis has none from `usable` on, since a part would pass for the whole drive.
    """

    driver_id: str
    length_s: float
    """The length of the drive after trimming."""
    analysed: float
    """The share of the frames that are analysed, from 0 to 1."""
    up_to_date: bool
    notices: list[str]
    usable: float | None = None
    """The share of the time that is usable, from 0 to 1."""
    microsleeps: int | None = None
    """How many are not rejected."""
    confirmed: int | None = None
    possible_microsleeps: int | None = None
    """None if they were not looked for, or if none was found in too little usable time."""
    peak_perclos: float | None = None
    peak_perclos_s: float | None = None
    peak_perclos_usable: float | None = None
    """Each peak comes with its time, and with the usable share of its window."""
    peak_ors: float | None = None
    peak_ors_s: float | None = None
    peak_ors_usable: float | None = None
    ors_by: str | None = None
    """The name of the model behind `peak_ors`, or `ORS_ESTIMATE`."""
    queued: int | None = None
    """How many items the review's queue holds."""
    reviewed: int | None = None
    upgrade: str | None = None
    """The `Upgrade` that would renew the results, if an earlier Lidwatch made them."""

    @property
    def usable_s(self) -> float | None:
        """The usable time, in seconds."""
        return None if self.usable is None else self.usable * self.length_s

    @property
    def waiting(self) -> int | None:
        """How many items of the queue have no verdict."""
        return None if self.queued is None else self.queued - (self.reviewed or 0)

    @property
    def progress(self) -> float | None:
        """The share of the queue that has a verdict, or None if the queue is empty."""
        return (self.reviewed or 0) / self.queued if self.queued else None


@dataclass(frozen=True, eq=False)
class DriveSummary:
    """Everything that a study needs from one review."""

    metrics: DriveMetrics
    unreviewed: NDArray[np.void]
    """The queue's items with no verdict, as `QUEUE_ROW`, the most important first."""
    provenance: dict[str, Any]

    @classmethod
    def compute(cls, review: ReviewState) -> Job[Self]:
        """Summarise a review, first running any trained predictors that it uses."""
        results: dict[str, Any] = {}
        unreviewed = np.empty(0, QUEUE_ROW)
        # If the stored eye states are lost, the model has no provenance.
        if review.signals.is_complete and review.model.provenance:
            yield from review.compute_predictions()
            queue = ReviewQueue(review)
            results = _count_microsleeps(review) | _find_peaks(review)
            results |= {"queued": len(queue), "reviewed": queue.reviewed}
            unreviewed = _pack_unreviewed(queue)
        metrics = DriveMetrics(
            driver_id=review.driver_id,
            length_s=review.duration_s,
            analysed=int(review.signals.analysed) / len(review.times),
            up_to_date=bool(review.up_to_date),
            notices=review.notices,
            upgrade=review.upgrade,
            **results,
        )
        return cls(metrics, unreviewed, build_provenance(review))


def _count_microsleeps(review: ReviewState) -> dict[str, Any]:
    (microsleeps, possible), events = review.microsleep_counts, review.events
    if not (review.has_enough_usable_time or microsleeps):
        return {"usable": review.usable_share, "possible_microsleeps": possible or None}
    confirmed = (events.kind == EventKind.MICROSLEEP) & (events.status == EventStatus.CONFIRMED)
    return {
        "usable": review.usable_share,
        "microsleeps": microsleeps,
        "confirmed": int(np.count_nonzero(confirmed)),
        "possible_microsleeps": possible,
    }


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
    rows = queue.rows[items.waiting[queue.rows]]
    unreviewed = np.empty(len(rows), QUEUE_ROW)
    for name in QUEUE_ROW.names or ():
        unreviewed[name] = getattr(items, name)[rows]
    return unreviewed
