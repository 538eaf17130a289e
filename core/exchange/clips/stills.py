"""One frame, or the plots, as a PNG."""

from pathlib import Path

import cv2

from ...review.state import ReviewState
from ...review.storage.footage import FootageMonitor
from ...utils.errors import LidwatchError
from ...utils.files import atomic_write
from ...utils.jobs import Job, Progress
from ...video.recording import Recording
from ..targets import check_target
from .rendering import (
    FrameRenderer,
    RenderOptions,
    check_image_targets,
    format_time_for_name,
    make_prefix,
)

PLOTS_DPI = 200


def plan_still(recording: Recording, frame: int, folder: Path, look: RenderOptions) -> Path:
    _check_frames(look.review, frame, frame)
    if not look.review.trim_range[0] <= frame <= look.review.trim_range[1]:
        raise LidwatchError(f"{look.review.name}: frame {frame} is trimmed; restore it first")
    start = format_time_for_name(recording.times.starts[frame])
    path = folder / f"{make_prefix(recording, look)}_{start}_frame{frame}.png"
    check_image_targets(recording, folder, [path], look)
    return path


def write_still(recording: Recording, frame: int, folder: Path, look: RenderOptions) -> Job[None]:
    """Overwrites `still_path`, which nobody else names: the name says whether it is masked."""
    path = plan_still(recording, frame, folder, look)
    yield Progress("Exporting a still", 0, 0)
    with recording.reader() as reader:
        picture = FrameRenderer(recording, look)(reader.frame(frame), frame)
    FootageMonitor(recording).check()
    _, png = cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
    with atomic_write(path) as draft:
        draft.write_bytes(png.tobytes())


def check_plots(review: ReviewState, first: int, last: int, path: Path) -> None:
    _check_frames(review, first, last)
    if path.suffix.lower() != ".png":
        raise LidwatchError(f"{path}: the picture of the plots is a PNG, so end its name in .png")
    check_target(review, path)


def write_plots(review: ReviewState, first: int, last: int, path: Path) -> Job[None]:
    check_plots(review, first, last, path)
    yield Progress("Drawing the plots", 0, 0)
    from ..report.plots import draw_plots  # Matplotlib is slow to import.

    figure = draw_plots(review, first, last)
    yield Progress("Drawing the plots", 0, 0)
    with atomic_write(path) as draft:
        figure.savefig(draft, format="png", dpi=PLOTS_DPI)


def _check_frames(review: ReviewState, first: int, last: int) -> None:
    if not 0 <= first <= last < len(review.times):
        asked = f"frame {first}" if first == last else f"frames {first} to {last}"
        raise LidwatchError(
            f"{review.name}: cannot show {asked}: it has frames 0 to {len(review.times) - 1}"
        )
