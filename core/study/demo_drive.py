"""Make the demo: a drawn drive, with a road view, vehicle signals and warnings attached."""

from pathlib import Path

from ..review import Review, attach, attach_camera
from ..utils import Job
from ..video.sources import read_recording


def generate_demo(folder: Path | None) -> Job[Path]:
    """Draw the demo in `folder` or the cache, start its review, and return its video's path."""
    # Imported on the job's thread: the drawing code would slow every start of the window.
    from ..video import demo

    video = yield from demo.make_demo(folder)
    with Review.for_recording((yield from read_recording(video))) as review:
        # Once it has been analysed, the review is the user's.
        if not (review.read_only or review.state.signals.analysed):
            road, *logs = yield from demo.make_demo_attachments(video)
            yield from attach_camera(review, road, offset_s=0, name="Road")
            for log in logs:
                yield from attach(review, log)
    return video
