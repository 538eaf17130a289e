"""What a study shows of one review: the figures that its own report and queue give."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..clips.choice import standing_microsleeps
from ..events.events import Status
from ..exchange.exporting.origin import origin_of
from ..jobs import Job
from ..queue.items import UNREVIEWED
from ..queue.queue import Queue
from ..report.figures import whole_window_perclos
from ..review.snapshot import Snapshot

ESTIMATE = "estimate"
WAITING = np.dtype(
    [("topic", "i1"), ("family", "i1"), ("first", "<i4"), ("last", "<i4")]
    + [(name, "<f8") for name in ("start_s", "duration_ms", "confidence", "priority")]
)
"""The columns of `Items` that a queue across drives needs."""


@dataclass(frozen=True)
class Figures:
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
class Digest:
    figures: Figures
    waiting: NDArray[np.void]
    """The rows of the drive's queue that have no verdict, the most important first."""
    origin: dict[str, Any]

    @classmethod
    def of(cls, review: Snapshot) -> Job[Self]:
        known: dict[str, Any] = {}
        waiting = np.empty(0, WAITING)
        if review.signals.complete and review.model.origin:  # Lost states have no origin.
            yield from review.predicting()
            queue = Queue(review)
            known = _counts(review) | _peaks(review)
            known |= {"queued": len(queue), "reviewed": queue.reviewed}
            waiting = _waiting(queue)
        share = int(review.signals.analysed) / len(review.times)
        basics = review.driver_id, review.drive_s, share, bool(review.up_to_date), review.notices
        return cls(Figures(*basics, **known), waiting, origin_of(review))


def _counts(review: Snapshot) -> dict[str, Any]:
    usable, found = review.usable_share, standing_microsleeps(review.events)
    if not (review.enough_is_usable or len(found)):
        return {"usable": usable}
    confirmed = int(np.count_nonzero(found.status == Status.CONFIRMED))
    return {"usable": usable, "microsleeps": len(found), "confirmed": confirmed}


def _peaks(review: Snapshot) -> dict[str, Any]:
    frames, model = review.kept_frames, review.ors_prediction
    peaks: dict[str, Any] = {"ors_by": model.chosen.name if model else ESTIMATE}
    for name, values, usable in (
        ("peak_perclos", whole_window_perclos(review, frames), review.perclos_usable),
        ("peak_ors", review.ors(frames), review.ors_usable),
    ):
        if not np.isnan(values).all():
            frame = int(frames[np.nanargmax(values)])
            peaks[name] = float(np.nanmax(values))
            peaks[f"{name}_s"] = review.times.ends.item(frame)
            peaks[f"{name}_usable"] = usable([frame]).item()
    return peaks


def _waiting(queue: Queue) -> NDArray[np.void]:
    items = queue.items
    rows = queue.rows[items.status[queue.rows] == UNREVIEWED]
    waiting = np.empty(len(rows), WAITING)
    for name in WAITING.names or ():
        waiting[name] = getattr(items, name)[rows]
    return waiting
