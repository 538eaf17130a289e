"""One drive of a study: a recording, its review if it has one, and the stage it has reached."""

import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ..review.storage import untrusted_host_error
from .metrics import DriveMetrics
from .summary_cache import CachedSummary


class DriveStage(StrEnum):
    """How far a drive has got, in sorting order: those that need attention come first."""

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
    """Replaces the four stages above for a blind second reviewer."""
    PENDING = "reading"


@dataclass(frozen=True, eq=False)
class Drive:
    """One row of a study."""

    name: str
    """The recording's path, relative to the study's folder."""
    recording: Path
    review: Path | None = None
    """The review's folder."""
    cached: CachedSummary | None = None
    failure: str = ""
    pending: bool = False
    """Whether it has yet to be read by `Study.read_drive`."""

    @property
    def path(self) -> Path:
        """The path to open, which also identifies the drive."""
        return self.review or self.recording

    @property
    def metrics(self) -> DriveMetrics | None:
        """The review's key values, or None if there is no review or it has not been read."""
        return self.cached.summary.metrics if self.cached else None

    @property
    def synthetic(self) -> bool:
        """Whether the footage is known to be drawn by a program."""
        return bool(self.cached and self.cached.recording_info.synthetic)

    @property
    def lacks_video(self) -> bool:
        """Whether the recording is missing or replaced. A review without video never lacks it."""
        cached = self.cached
        return bool(
            cached and cached.recording_info.has_video and (cached.replaced or not cached.footage)
        )

    @property
    def needs_analysis(self) -> bool:
        """Whether an analysis is missing, unfinished or outdated, and could be run now."""
        metrics = self.metrics
        if self.lacks_video or (self.review and not metrics):
            return False
        return not (metrics and metrics.up_to_date)

    @property
    def can_upgrade(self) -> bool:
        """Whether an earlier Lidwatch made its results, and they could be renewed now."""
        return bool(self.metrics and self.metrics.upgrade and not self.lacks_video)

    @property
    def stage(self) -> DriveStage:
        """How far the drive has got, from its review and its video."""
        metrics = self.metrics
        if self.failure:
            return DriveStage.FAILED
        if self.cached and self.lacks_video:
            return DriveStage.REPLACED if self.cached.replaced else DriveStage.MISSING
        if self.review and not metrics:
            return DriveStage.PENDING
        if not (metrics and metrics.analysed):
            return DriveStage.NEW
        if metrics.queued is None:
            return DriveStage.UNFINISHED
        if not metrics.up_to_date:
            return DriveStage.OUTDATED
        if not metrics.queued:
            return DriveStage.NOTHING
        return DriveStage.REVIEWED if metrics.reviewed == metrics.queued else DriveStage.TO_REVIEW

    @property
    def problems(self) -> list[str]:
        """Why the drive failed or has no video, as sentences."""
        problems = [self.failure] if self.failure else []
        if self.review and self.cached and self.lacks_video:
            untrusted = untrusted_host_error(self.review, self.cached.recording_info)
            lost = (
                "A different recording is now"
                if self.cached.replaced
                else "The recording is no longer"
            )
            problems.append(untrusted or f"{lost} at {self.recording}.")
        return problems

    @property
    def notices(self) -> list[str]:
        """The problems, and what else the user must know before trusting the metrics."""
        return self.problems + (self.metrics.notices if self.metrics else [])


def real_path(path: Path) -> Path:
    """Resolve links. Unlike `Path.resolve`, this never raises on a loop."""
    return Path(os.path.realpath(path))
