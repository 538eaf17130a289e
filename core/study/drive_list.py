"""Which drives of a study are listed, in what order, and what they add up to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ..utils.text import fold_text, normalise_id
from ..video.sources.folder import natural_key
from .drive import Drive, DriveStage

STAGES = tuple(DriveStage)
HIDDEN_WHEN_BLIND = (
    DriveStage.OUTDATED,
    DriveStage.TO_REVIEW,
    DriveStage.REVIEWED,
    DriveStage.NOTHING,
)


class DriveFilter(StrEnum):
    ALL = "All recordings"
    SLEEPY = "With microsleeps"
    TO_REVIEW = "To review"
    REVIEWED = "Reviewed"
    UNANALYSED = "To analyse"
    PROBLEM = "Failed or without video"
    NO_DRIVER = "Without a driver id"


FILTER_TESTS: dict[DriveFilter, Callable[[Drive], object]] = {
    DriveFilter.ALL: lambda _: True,
    DriveFilter.SLEEPY: lambda drive: get_metric(drive, "microsleeps"),
    DriveFilter.TO_REVIEW: lambda drive: get_metric(drive, "waiting"),
    DriveFilter.REVIEWED: lambda drive: get_metric(drive, "progress") == 1,
    DriveFilter.UNANALYSED: lambda drive: drive.needs_analysis,
    DriveFilter.PROBLEM: lambda drive: drive.failure or drive.lacks_video,
    DriveFilter.NO_DRIVER: lambda drive: (
        drive.stage != DriveStage.PENDING and not get_metric(drive, "driver_id")
    ),
}
BLIND_FILTERS = DriveFilter.ALL, DriveFilter.UNANALYSED, DriveFilter.PROBLEM


@dataclass(frozen=True)
class DriveListOptions:
    search: str = ""
    """Each must be in the recording's name or the driver id."""
    show: DriveFilter = DriveFilter.ALL
    sort: str = "name"
    """Or "stage", or a field of `Figures`."""
    descending: bool = False
    blind: bool = False
    """Neither what is listed nor its order then tells what a second reviewer must not know."""

    @property
    def is_filtered(self) -> bool:
        return bool(self.search.strip()) or self.show != DriveFilter.ALL

    def filter_and_sort(self, drives: Sequence[Drive]) -> list[Drive]:
        """A drive without the figure comes last, whichever way they are sorted."""
        words = fold_text(self.search).split()
        listed = [d for d in drives if FILTER_TESTS[self.show](d) and self._matches(d, words)]
        ranks = {drive: self._sort_key(drive) for drive in listed}
        ranked = [drive for drive in listed if ranks[drive] is not None]
        ranked.sort(key=ranks.__getitem__, reverse=self.descending)
        return ranked + [drive for drive in listed if ranks[drive] is None]

    def get_stage(self, drive: Drive) -> DriveStage:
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
    return getattr(drive.metrics, field, None)


@dataclass(frozen=True)
class StudyTotals:
    """Of the drives that have figures, so that the usable time is that behind the count."""

    drivers: int
    analysed: int
    length_s: float
    usable_s: float
    microsleeps: int | None
    queued: int
    reviewed: int

    @classmethod
    def from_drives(cls, drives: Sequence[Drive]) -> "StudyTotals":
        every = [drive.metrics for drive in drives if drive.metrics]
        whole = [figures for figures in every if figures.usable is not None]
        counts = [figures.microsleeps for figures in whole if figures.microsleeps is not None]
        return cls(
            len({normalise_id(figures.driver_id) for figures in every if figures.driver_id}),
            len(whole),
            sum(figures.length_s for figures in whole),
            sum(figures.usable_s or 0 for figures in whole),
            sum(counts) if counts else None,
            sum(figures.queued or 0 for figures in whole),
            sum(figures.reviewed or 0 for figures in whole),
        )
