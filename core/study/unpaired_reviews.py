"""Find the reviews that measuring a folder's recordings again would not reach."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..review import Review, TableSource
from ..utils import Job, LidwatchError, Progress
from .batch.discovery import is_study
from .study import READING_TASK, Study


def find_unpaired_reviews(inputs: Iterable[Path], out: Path | None) -> Job[list[Path]]:
    """Return the reviews by an earlier Lidwatch, in these folders, that no recording leads to.

    They are of a tracker's table, which can be renewed, or of a recording that is gone, which the
    user must be told of.
    """
    found = []
    for folder in filter(is_study, inputs):
        study = Study(folder, out)
        for drive in (yield from study.list_drives()):
            yield Progress(READING_TASK, len(found), 0)
            if drive.review is None:
                continue
            with suppress(LidwatchError):  # A damaged review is reported with its recording.
                paired = drive.recording.exists() and drive.recording.is_relative_to(study.folder)
                if not paired or TableSource.load(drive.review):
                    with Review.open(drive.review, read_only=True) as review:
                        found += [drive.review] if review.state.upgrade else []
    return list(dict.fromkeys(found))
