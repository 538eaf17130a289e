"""Which drives of a study are listed, in what order, and what they add up to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ..review.driver_id import folded, identity
from ..sources.folder import natural_key
from .drive import Drive, Stage

STAGES = tuple(Stage)
TELLING = Stage.OUTDATED, Stage.TO_REVIEW, Stage.REVIEWED, Stage.NOTHING


class Show(StrEnum):
    ALL = "All recordings"
    SLEEPY = "With microsleeps"
    TO_REVIEW = "To review"
    REVIEWED = "Reviewed"
    UNANALYSED = "To analyse"
    TROUBLE = "Failed or without video"
    NO_DRIVER = "Without a driver id"


ADMITS: dict[Show, Callable[[Drive], object]] = {
    Show.ALL: lambda _: True,
    Show.SLEEPY: lambda drive: figure(drive, "microsleeps"),
    Show.TO_REVIEW: lambda drive: figure(drive, "waiting"),
    Show.REVIEWED: lambda drive: figure(drive, "progress") == 1,
    Show.UNANALYSED: lambda drive: drive.needs_analysis,
    Show.TROUBLE: lambda drive: drive.failure or drive.lacks_video,
    Show.NO_DRIVER: lambda drive: drive.stage != Stage.PENDING and not figure(drive, "driver_id"),
}
OPEN_TO_THE_BLIND = Show.ALL, Show.UNANALYSED, Show.TROUBLE


@dataclass(frozen=True)
class View:
    words: str = ""
    """Each must be in the recording's name or the driver id."""
    show: Show = Show.ALL
    sort: str = "name"
    """Or "stage", or a field of `Figures`."""
    descending: bool = False
    blind: bool = False
    """Neither what is listed nor its order then tells what a second reviewer must not know."""

    @property
    def filtered(self) -> bool:
        return bool(self.words.strip()) or self.show != Show.ALL

    def arranged(self, drives: Sequence[Drive]) -> list[Drive]:
        """A drive without the figure comes last, whichever way they are sorted."""
        words = folded(self.words).split()
        listed = [d for d in drives if ADMITS[self.show](d) and self._has(d, words)]
        ranks = {drive: self._rank(drive) for drive in listed}
        ranked = [drive for drive in listed if ranks[drive] is not None]
        ranked.sort(key=ranks.__getitem__, reverse=self.descending)
        return ranked + [drive for drive in listed if ranks[drive] is None]

    def stage(self, drive: Drive) -> Stage:
        return Stage.ANALYSED if self.blind and drive.stage in TELLING else drive.stage

    def _has(self, drive: Drive, words: list[str]) -> bool:
        if not words:
            return True
        driver_id = "" if self.blind else figure(drive, "driver_id") or ""
        text = folded(f"{drive.name} {driver_id}")
        return all(word in text for word in words)

    def _rank(self, drive: Drive) -> Any:
        if self.sort == "stage":
            return STAGES.index(self.stage(drive))
        value = drive.name if self.sort == "name" else figure(drive, self.sort)
        return (natural_key(value) or None) if isinstance(value, str) else value


def figure(drive: Drive, field: str) -> Any:
    return getattr(drive.figures, field, None)


@dataclass(frozen=True)
class Totals:
    """Of the drives that have figures, so that the usable time is that behind the count."""

    drivers: int
    analysed: int
    length_s: float
    usable_s: float
    microsleeps: int | None
    queued: int
    reviewed: int

    @classmethod
    def of(cls, drives: Sequence[Drive]) -> "Totals":
        every = [drive.figures for drive in drives if drive.figures]
        whole = [figures for figures in every if figures.usable is not None]
        counts = [figures.microsleeps for figures in whole if figures.microsleeps is not None]
        return cls(
            len({identity(figures.driver_id) for figures in every if figures.driver_id}),
            len(whole),
            sum(figures.length_s for figures in whole),
            sum(figures.usable_s or 0 for figures in whole),
            sum(counts) if counts else None,
            sum(figures.queued or 0 for figures in whole),
            sum(figures.reviewed or 0 for figures in whole),
        )
