"""One row of a study: a recording, its review if it has one, and how far the two have got."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ..review.storage.folder import untrusted_host_error
from .metrics import DriveMetrics
from .summary_cache import CachedSummary


class DriveStage(StrEnum):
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
    cached: CachedSummary | None = None
    failure: str = ""
    pending: bool = False
    """It has still to be read."""

    @property
    def path(self) -> Path:
        """What to open, and what tells it from every other drive."""
        return self.review or self.recording

    @property
    def metrics(self) -> DriveMetrics | None:
        return self.cached.summary.metrics if self.cached else None

    @property
    def lacks_video(self) -> bool:
        """A review of signals alone never had one, and opens without."""
        kept = self.cached
        return bool(kept and kept.about.has_video and (kept.replaced or not kept.footage))

    @property
    def needs_analysis(self) -> bool:
        figures = self.metrics
        if self.lacks_video or (self.review and not figures):
            return False
        return not (figures and figures.up_to_date)

    @property
    def stage(self) -> DriveStage:
        figures = self.metrics
        if self.failure:
            return DriveStage.FAILED
        if self.cached and self.lacks_video:
            return DriveStage.REPLACED if self.cached.replaced else DriveStage.MISSING
        if self.review and not figures:
            return DriveStage.PENDING
        if not (figures and figures.analysed):
            return DriveStage.NEW
        if figures.queued is None:
            return DriveStage.UNFINISHED
        if not figures.up_to_date:
            return DriveStage.OUTDATED
        if not figures.queued:
            return DriveStage.NOTHING
        return DriveStage.REVIEWED if figures.reviewed == figures.queued else DriveStage.TO_REVIEW

    @property
    def problems(self) -> list[str]:
        remarks = [self.failure] if self.failure else []
        if self.review and self.cached and self.lacks_video:
            strange = untrusted_host_error(self.review, self.cached.about)
            lost = "Other footage is now" if self.cached.replaced else "The recording is no longer"
            remarks.append(strange or f"{lost} at {self.recording}.")
        return remarks

    @property
    def notices(self) -> list[str]:
        """What must be known before its figures are trusted."""
        return self.problems + (self.metrics.notices if self.metrics else [])
