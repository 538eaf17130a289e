"""Compute a study's summary of one review. Its values agree with the report and the queue."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..exchange import build_provenance
from ..review import ReviewState
from ..review.queue import QUEUE_ROW, ReviewQueue, pack_waiting
from ..utils import Job
from .timeline import HOUR_S, Certainty, DriveTimeline

ORS_ESTIMATE = "estimate"
MIN_RATE_S = 120.0
"""Less usable time than this gives no rate."""
BLOCK_FRAMES = 1 << 14
"""ORS takes 200 bytes a frame to compute, so a long drive is done in blocks."""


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
    start: str | None = None
    """The date and time at which the trimmed drive begins, in ISO 8601."""
    clock_confirmed: bool = False
    longest_closure_s: float | None = None
    """The longest time for which the eyes were closed without a break, in any microsleep."""
    several_faces: bool = False

    @property
    def per_hour(self) -> float | None:
        """Microsleeps per hour of usable time."""
        if self.microsleeps is None or not self.usable_s or self.usable_s < MIN_RATE_S - 1e-6:
            return None
        return self.microsleeps * HOUR_S / self.usable_s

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
    timeline: DriveTimeline | None
    """None until the analysis is finished."""

    @classmethod
    def compute(cls, review: ReviewState) -> Job[Self]:
        """Summarise a review, first running any trained predictors that it uses."""
        results: dict[str, Any] = {}
        unreviewed, timeline = np.empty(0, QUEUE_ROW), None
        # If the stored eye states are lost, the model has no provenance.
        if review.signals.is_complete and review.model.provenance:
            yield from review.compute_predictions()
            queue, timeline = ReviewQueue(review), DriveTimeline.from_review(review)
            results = _count_microsleeps(review, timeline) | _find_peaks(review)
            results |= {"queued": len(queue), "reviewed": queue.reviewed}
            unreviewed = pack_waiting(queue)
        start = review.clock_time(review.trim_range_s[0])
        metrics = DriveMetrics(
            driver_id=review.driver_id,
            length_s=review.duration_s,
            analysed=int(review.signals.analysed) / len(review.times),
            up_to_date=bool(review.up_to_date),
            notices=review.notices,
            upgrade=review.upgrade,
            start=start and start.isoformat(timespec="seconds"),
            clock_confirmed=review.clock_confirmed,
            several_faces=review.signals.footage.face_count > 1 and not review.settings.driver,
            **results,
        )
        return cls(metrics, unreviewed, build_provenance(review), timeline)


def _count_microsleeps(review: ReviewState, timeline: DriveTimeline) -> dict[str, Any]:
    microsleeps, possible = review.microsleep_counts
    if not (review.has_enough_usable_time or microsleeps):
        return {"usable": review.usable_share, "possible_microsleeps": possible or None}
    counted = timeline.closures[timeline.closures["certainty"] != Certainty.POSSIBLE]
    return {
        "usable": review.usable_share,
        "microsleeps": microsleeps,
        "confirmed": int(np.count_nonzero(counted["certainty"] == Certainty.CONFIRMED)),
        "longest_closure_s": max(counted["unbroken_s"].tolist(), default=None),
        "possible_microsleeps": possible,
    }


def _find_peaks(review: ReviewState) -> dict[str, Any]:
    frames, model = review.trim_frames, review.ors_prediction
    peaks: dict[str, Any] = {"ors_by": model.ref.name if model else ORS_ESTIMATE}
    blocks = np.split(frames, range(BLOCK_FRAMES, len(frames), BLOCK_FRAMES))
    for name, compute, usable in (
        ("peak_perclos", review.full_window_perclos, review.perclos_usable),
        ("peak_ors", review.ors, review.ors_usable_share),
    ):
        values = np.concatenate([compute(block) for block in blocks])
        if not np.isnan(values).all():
            frame = int(frames[np.nanargmax(values)])
            peaks[name] = float(np.nanmax(values))
            peaks[f"{name}_s"] = review.times.ends.item(frame)
            peaks[f"{name}_usable"] = usable([frame]).item()
    return peaks
