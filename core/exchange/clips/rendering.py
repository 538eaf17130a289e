"""Prepare frames for export: hide people, add the other cameras, and burn in a band of data."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field

from ...attachments import AttachmentKind, CameraView
from ...review import ReviewState, load_cameras
from ...utils import Job, LidwatchError
from ...video import ImageArray, Recording
from ...video.recording import FrameReader
from ..masking import is_masked
from ..provenance import describe_clock_status
from .burn_in import BurnIn, Caption
from .hiding import EyeMask, SurroundingsBlur
from .side_views import SideViews


@dataclass(frozen=True)
class ClipStyle:
    """How the frames of clips and stills look."""

    burned: bool = False
    """Add a band with the time, the eye state, the closure's length and the EAR trace."""
    masked: bool = False
    """Black out everything but the driver's eyes."""
    blurred: bool = False
    """Blur everything but the driver's face."""
    with_driver_id: bool = False
    """Show the driver id in the band, which this adds."""
    with_cameras: bool = False
    """Place the attached cameras beside the driver's view."""

    @property
    def has_band(self) -> bool:
        return self.burned or self.with_driver_id


@dataclass(frozen=True)
class RenderOptions:
    """A style, and the review that gives the trim, the driver's face and the data."""

    review: ReviewState
    style: ClipStyle = field(default_factory=ClipStyle)

    def __post_init__(self) -> None:
        if self.style.masked != is_masked(self.review):
            raise ValueError("a masked style and a review from `mask_review` go together")


class FrameRenderer(ExitStack):
    """Applies `RenderOptions` to RGB frames, on one thread. With None, frames are unchanged.

    `size` is the width and height of the result. Leaving it as a context closes the cameras.
    """

    def __init__(
        self,
        recording: Recording,
        options: RenderOptions | None,
        cameras: Sequence[CameraView] = (),
    ) -> None:
        super().__init__()
        self.size, self._times = (recording.width, recording.height), recording.times
        self._hide = self._side_views = self._burn_in = None
        self._review = options and options.review
        self._last_read: tuple[int, ImageArray] | None = None
        if options is None:
            return
        review, style = options.review, options.style
        if style.masked or style.blurred:
            self._hide = EyeMask(review) if style.masked else SurroundingsBlur(review)
        if cameras:
            self._side_views = SideViews(
                cameras, self.size, masked=style.masked, blurred=style.blurred, open_files=self
            )
            self.size = self._side_views.size
        if style.has_band:
            self._burn_in = BurnIn(review, *self.size, style.with_driver_id)
            self.size = self._burn_in.size

    def read(self, reader: FrameReader, frame: int, caption: Caption | None = None) -> ImageArray:
        """Decode and render a frame. An unlit one shows the last lit picture, so none flickers."""
        lit = self._find_lit(frame)
        if not self._last_read or self._last_read[0] != lit:
            self._last_read = lit, reader.frame(lit)
        return self(self._last_read[1], frame, caption)

    def __call__(self, image: ImageArray, frame: int, caption: Caption | None = None) -> ImageArray:
        lit = self._find_lit(frame)
        if self._hide:
            image = self._hide(image, lit)
        if self._side_views:
            image = self._side_views(image, self._times.starts.item(frame))
        return self._burn_in(image, frame, lit, caption or Caption()) if self._burn_in else image

    def _find_lit(self, frame: int) -> int:
        return find_lit_frame(self._review, frame) if self._review else frame


def find_lit_frame(review: ReviewState, frame: int) -> int:
    """Return `frame`, or if a strobed camera left it unlit, the frame that stands for it."""
    signals = review.signals
    if not signals.is_unlit[frame]:
        return frame
    lit = int(signals.pictures.frames[signals.pictures.rows[frame]])
    return max(lit, review.trim_range[0])


def open_renderer(recording: Recording, options: RenderOptions | None) -> Job[FrameRenderer]:
    """Make a renderer with the cameras that the style asks for. Raise if one is missing."""
    if not (options and options.style.with_cameras):
        return FrameRenderer(recording, options)
    cameras = yield from load_cameras(options.review)
    if cameras.problems:
        remedy = "Or export without the other cameras"
        raise LidwatchError(f"{recording.path}: {cameras.problems[0]} {remedy}")
    return FrameRenderer(recording, options, cameras.views)


def list_style_caveats(review: ReviewState, style: ClipStyle) -> list[str]:
    """Return a sentence for each thing that the style asks for and the pictures will not show."""
    has_cameras = bool(review.attachments.of_kind(AttachmentKind.CAMERA))
    caveats = {
        "The clock time is unconfirmed, so it is not burned in.": style.has_band
        and describe_clock_status(review) == "unconfirmed",
        "There is no driver id to show.": style.with_driver_id and not review.driver_id,
        "No other camera is attached.": style.with_cameras and not has_cameras,
        "The mask blacks out the other cameras.": style.with_cameras
        and has_cameras
        and style.masked,
    }
    return [sentence for sentence, applies in caveats.items() if applies]


def require_video(review: ReviewState) -> None:
    """Raise if the review was made from a table of signals, without a video."""
    if not review.has_video:
        raise LidwatchError(
            f"{review.name}: this review has no video, so it has no frames for clips or stills"
        )
