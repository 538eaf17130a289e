"""One row of a study: a recording, its review if it has one, and how far the two have got."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ..review.storage.folder import on_strange_server
from .figures import Figures
from .kept import StoredSummary


class Stage(StrEnum):
    """In the order of sorting: what needs someone's attention comes first."""

    FAILED = "failed"
    MISSING = "video missing"
    REPLACED = "video replaced"
    NEW = "not analysed"
    UNFINISHED = "partly analysed"
    OUTDATED = "settings changed"
    TO_REVIEW = "to review"
    REVIEWED = "reviewed"
    NOTHING = "nothing to review"
    ANALYSED = "analysed"
    """All that a blind second reviewer is told of the four above."""
    PENDING = "reading"


@dataclass(frozen=True, eq=False)
class Drive:
    name: str
    """The recording's path from the study's folder."""
    recording: Path
    review: Path | None = None
    kept: StoredSummary | None = None
    failure: str = ""
    pending: bool = False
    """It has still to be read."""

    @property
    def path(self) -> Path:
        """What to open, and what tells it from every other drive."""
        return self.review or self.recording

    @property
    def figures(self) -> Figures | None:
        return self.kept.digest.figures if self.kept else None

    @property
    def lacks_video(self) -> bool:
        """A review of signals alone never had one, and opens without."""
        kept = self.kept
        return bool(kept and kept.about.has_video and (kept.replaced or not kept.footage))

    @property
    def needs_analysis(self) -> bool:
        figures = self.figures
        if self.lacks_video or (self.review and not figures):
            return False
        return not (figures and figures.up_to_date)

    @property
    def stage(self) -> Stage:
        figures = self.figures
        if self.failure:
            return Stage.FAILED
        if self.kept and self.lacks_video:
            return Stage.REPLACED if self.kept.replaced else Stage.MISSING
        if self.review and not figures:
            return Stage.PENDING
        if not (figures and figures.analysed):
            return Stage.NEW
        if figures.queued is None:
            return Stage.UNFINISHED
        if not figures.up_to_date:
            return Stage.OUTDATED
        if not figures.queued:
            return Stage.NOTHING
        return Stage.REVIEWED if figures.reviewed == figures.queued else Stage.TO_REVIEW

    @property
    def troubles(self) -> list[str]:
        remarks = [self.failure] if self.failure else []
        if self.review and self.kept and self.lacks_video:
            strange = on_strange_server(self.review, self.kept.about)
            lost = "Other footage is now" if self.kept.replaced else "The recording is no longer"
            remarks.append(strange or f"{lost} at {self.recording}.")
        return remarks

    @property
    def remarks(self) -> list[str]:
        """What must be known before its figures are trusted."""
        return self.troubles + (self.figures.notices if self.figures else [])
