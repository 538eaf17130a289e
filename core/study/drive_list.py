"""Filter, sort and add up the drives of a study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ..utils import fold_text, normalise_id
from ..video.sources import natural_key
from .drive import Drive, DriveStage

STAGES = tuple(DriveStage)
HIDDEN_WHEN_BLIND = (
    DriveStage.OUTDATED,
    DriveStage.TO_REVIEW,
    DriveStage.REVIEWED,
    DriveStage.NOTHING,
)


class DriveFilter(StrEnum):
    """Which drives to list. The value is the text in the window."""

    ALL = "All drives"
    SLEEPY = "With microsleeps"
    POSSIBLY_SLEEPY = "With possible microsleeps"
    TO_REVIEW = "To review"
    REVIEWED = "Reviewed"
    UNANALYSED = "To analyse"
    PROBLEM = "Failed or without video"
    NO_DRIVER = "Without a driver id"


FILTER_TESTS: dict[DriveFilter, Callable[[Drive], object]] = {
    DriveFilter.ALL: lambda _: True,
    DriveFilter.SLEEPY: lambda drive: get_metric(drive, "microsleeps"),
    DriveFilter.POSSIBLY_SLEEPY: lambda drive: get_metric(drive, "possible_microsleeps"),
    DriveFilter.TO_REVIEW: lambda drive: get_metric(drive, "waiting"),
    DriveFilter.REVIEWED: lambda drive: get_metric(drive, "progress") == 1,
    DriveFilter.UNANALYSED: lambda drive: drive.needs_analysis,
    DriveFilter.PROBLEM: lambda drive: drive.failure or drive.lacks_video,
    DriveFilter.NO_DRIVER: lambda drive: (
        drive.stage != DriveStage.PENDING and not get_metric(drive, "driver_id")
    ),
}
BLIND_FILTERS = DriveFilter.ALL, DriveFilter.UNANALYSED, DriveFilter.PROBLEM
"""The filters that reveal no result, and so are offered to a blind second reviewer."""


@dataclass(frozen=True)
class DriveListOptions:
    """How the list of drives is searched, filtered and sorted."""

    search: str = ""
    """Words that must each occur in the recording's name or the driver id."""
    show: DriveFilter = DriveFilter.ALL
    sort: str = "name"
    """One of "name", "stage" or an attribute of `DriveMetrics`."""
    descending: bool = False
    blind: bool = False
    """Keep the search and the order from revealing what a second reviewer must not know."""

    @property
    def is_filtered(self) -> bool:
        """Whether the search or the filter may hide drives."""
        return bool(self.search.strip()) or self.show != DriveFilter.ALL

    def filter_and_sort(self, drives: Sequence[Drive]) -> list[Drive]:
        """Return the drives to list. Those with no value to sort by come last, in either order."""
        words = fold_text(self.search).split()
        listed = [d for d in drives if FILTER_TESTS[self.show](d) and self._matches(d, words)]
        keys = {drive: self._sort_key(drive) for drive in listed}
        with_value = [drive for drive in listed if keys[drive] is not None]
        with_value.sort(key=keys.__getitem__, reverse=self.descending)
        return with_value + [drive for drive in listed if keys[drive] is None]

    def get_stage(self, drive: Drive) -> DriveStage:
        """Return the stage to show for a drive, which says less to a blind reviewer."""
        return (
            DriveStage.ANALYSED if self.blind and drive.stage in HIDDEN_WHEN_BLIND else drive.stage
        )

    def _matches(self, drive: Drive, words: list[str]) -> bool:
        if not words:
            return True
        driver_id = "" if self.blind else get_metric(drive, "driver_id") or ""
        text = fold_text(f"{drive.name} {driver_id}")
        return all(word in text for word in words)

    def _sort_key(self, drive: Drive) -> Any:
        if self.sort == "stage":
            return STAGES.index(self.get_stage(drive))
        value = drive.name if self.sort == "name" else get_metric(drive, self.sort)
        return (natural_key(value) or None) if isinstance(value, str) else value


def get_metric(drive: Drive, field: str) -> Any:
    """Return an attribute of a drive's `DriveMetrics` by name, or None if it has no value."""
    return getattr(drive.metrics, field, None)


@dataclass(frozen=True)
class StudyTotals:
    """Sums over a study's drives.

    All but `drivers` cover only the fully analysed drives, so that the usable time is the time
    behind the count of microsleeps.
    """

    drivers: int
    analysed: int
    length_s: float
    usable_s: float
    microsleeps: int | None
    possible_microsleeps: int | None
    queued: int
    reviewed: int

    @classmethod
    def from_drives(cls, drives: Sequence[Drive]) -> "StudyTotals":
        """Add up the metrics of these drives."""
        all_metrics = [drive.metrics for drive in drives if drive.metrics]
        finished = [metrics for metrics in all_metrics if metrics.usable is not None]
        return cls(
            len(set(map(normalise_id, {metrics.driver_id for metrics in all_metrics} - {""}))),
            len(finished),
            sum(metrics.length_s for metrics in finished),
            sum(metrics.usable_s or 0 for metrics in finished),
            _add_known([metrics.microsleeps for metrics in finished]),
            _add_known([metrics.possible_microsleeps for metrics in finished]),
            sum(metrics.queued or 0 for metrics in finished),
            sum(metrics.reviewed or 0 for metrics in finished),
        )


def _add_known(counts: list[int | None]) -> int | None:
    """Add up the counts that have a value. Return None if none has."""
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
