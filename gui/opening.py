"""Opening a recording or a review folder, as a job, because reading the frame times takes time."""

from contextlib import ExitStack
from pathlib import Path

from ..core.errors import LidwatchError
from ..core.jobs import Job, Progress
from ..core.review.folder import is_review, review_folder
from ..core.review.review import Review
from ..core.video.recording import Recording, open_recording

Opened = tuple[Review, Recording]


class NoPlaceForReview(LidwatchError):
    """The recording is fine, but its review folder cannot be made."""


def open_review(path: Path, out: Path | None) -> Job[Opened]:
    waiting = Progress("Opening", 0, 0)
    with ExitStack() as unless_opened:
        if is_review(path):
            review = unless_opened.enter_context(Review.open(path))
            recording = review.open_recording()
        else:
            recording = open_recording(path)
            yield waiting
            review = unless_opened.enter_context(_review_of(recording, out))
        _ = review.signals.ear  # Worked out here, off the interface thread.
        yield waiting
        unless_opened.pop_all()
    return review, recording


def draw_demo(folder: Path | None) -> Job[Path]:
    # Imported on the job's thread: the drawing code would hold up every start of the window.
    from ..core.demo.demo import make_demo

    return (yield from make_demo(folder))


def _review_of(recording: Recording, out: Path | None) -> Review:
    try:
        return Review.for_recording(recording, out)
    except LidwatchError as error:
        # A review that is there but will not open must not be quietly replaced by another.
        if is_review(review_folder(recording.path, out)):
            raise
        # The cause is the same message without the advice for the command line.
        cause = error.__cause__ if isinstance(error.__cause__, LidwatchError) else error
        raise NoPlaceForReview(str(cause)) from error
