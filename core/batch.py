"""Analysing a recording from its path to a summary, with no window."""

from dataclasses import dataclass
from pathlib import Path

from .analysis import analyse
from .errors import LidwatchError
from .exchange.choice import standing
from .jobs import Job
from .review.review import Review
from .review.snapshot import Snapshot
from .video.recording import open_recording


@dataclass(frozen=True)
class Summary:
    folder: Path
    synthetic: bool
    frames: int
    usable_share: float
    events: int
    microsleeps: int
    notices: list[str]

    @classmethod
    def of(cls, review: Snapshot) -> "Summary":
        return cls(
            review.folder,
            review.synthetic,
            len(review.times),
            review.usable_share,
            len(review.events),
            len(standing(review.events)),
            review.notices,
        )

    def __str__(self) -> str:
        return (
            f"{self.folder}{' (synthetic)' if self.synthetic else ''}: frames {self.frames},"
            f" usable {self.usable_share:.0%}, events {self.events}, microsleeps {self.microsleeps}"
        )


def analyse_file(path: Path, out: Path | None = None) -> Job[Summary]:
    recording = open_recording(path)
    with Review.for_recording(recording, out) as review:
        if review.read_only:
            raise LidwatchError(f"{review.folder}: cannot analyse: {review.read_only_reason}")
        yield from analyse(recording, review.folder)
        review.reload()
        return Summary.of(review)
