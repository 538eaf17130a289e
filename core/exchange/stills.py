"""Export one frame, or the plots over a range of frames, as a PNG."""

from pathlib import Path

from ..review import ReviewState
from ..review.storage import FootageMonitor
from ..utils import Job, LidwatchError, Progress, atomic_write
from ..video import Recording
from .clips.file_names import check_image_targets, format_time_for_name, make_prefix
from .clips.rendering import RenderOptions, open_renderer
from .provenance import list_marks
from .targets import check_target

PLOTS_DPI = 200


def plan_still(recording: Recording, frame: int, folder: Path, options: RenderOptions) -> Path:
    """Return the path that `write_still` will write. Raise if the frame cannot be exported."""
    _check_frames(options.review, frame, frame)
    if not options.review.trim_range[0] <= frame <= options.review.trim_range[1]:
        raise LidwatchError(
            f"{options.review.name}: frame {frame} is trimmed off; change the trim first"
        )
    start = format_time_for_name(recording.times.starts[frame])
    path = folder / f"{make_prefix(recording, options)}_{start}_frame{frame}.png"
    check_image_targets(recording, folder, [path], options)
    return path


def write_still(
    recording: Recording, frame: int, folder: Path, options: RenderOptions
) -> Job[None]:
    """Write one frame into `folder`, replacing the file that `plan_still` names.

    The user cannot choose the name, because it says whether the image is masked.
    """
    path = plan_still(recording, frame, folder, options)
    yield Progress("Exporting a still", 0, 0)
    from PIL import Image, PngImagePlugin  # Slow to import.

    with (yield from open_renderer(recording, options)) as render, recording.reader() as reader:
        image = render.read(reader, frame)
    FootageMonitor(recording).check()
    texts = PngImagePlugin.PngInfo()
    for key, text in _describe_image(options.review).items():
        texts.add_text(key, text)
    with atomic_write(path) as draft:
        Image.fromarray(image).save(draft, "png", pnginfo=texts)


def check_plots(review: ReviewState, first: int, last: int, path: Path) -> None:
    """Raise if the plots of these frames cannot be written to `path`."""
    _check_frames(review, first, last)
    if path.suffix.lower() != ".png":
        raise LidwatchError(f"{path}: the image of the plots is a PNG; end its name in .png")
    check_target(review, path)


def write_plots(review: ReviewState, first: int, last: int, path: Path) -> Job[None]:
    """Write the plots from frame `first` to `last` inclusive as a PNG."""
    check_plots(review, first, last, path)
    yield Progress("Drawing the plots", 0, 0)
    from .report.plots import draw_plots  # Matplotlib is slow to import.

    figure = draw_plots(review, first, last)
    yield Progress("Drawing the plots", 0, 0)
    with atomic_write(path) as draft:
        figure.savefig(draft, format="png", dpi=PLOTS_DPI, metadata=_describe_image(review))


def _describe_image(review: ReviewState) -> dict[str, str]:
    """Return the text that a PNG carries, under the format's own keyword."""
    marks = list_marks(review)
    return {"Warning": ", ".join(marks).capitalize()} if marks else {}


def _check_frames(review: ReviewState, first: int, last: int) -> None:
    if not 0 <= first <= last < len(review.times):
        requested = f"frame {first}" if first == last else f"frames {first} to {last}"
        raise LidwatchError(
            f"{review.name}: cannot show {requested}: it has frames 0 to {len(review.times) - 1}"
        )
