"""Read what a video's header says of it, which takes milliseconds however long it is."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..ffmpeg.container import BARE_FORMATS, container_format_name, open_container
from .video_file import find_start_clock

MAKER_TAGS = "make", "model", "com.apple.quicktime.make", "com.apple.quicktime.model"


@dataclass(frozen=True)
class VideoHeader:
    """The rough facts about a video file."""

    clock_start: datetime | None
    duration_s: float | None
    is_bare: bool
    """Whether it is a stream with no container, and so with no times."""
    format: tuple[object, ...]
    """The picture's size, the codec and the maker, which all of a camera's files share."""


def probe_video(path: Path) -> VideoHeader:
    """Read a video file's header."""
    container, stream = open_container(path)
    with container:
        codec, tags = stream.codec_context, container.metadata
        is_bare = container_format_name(container) in BARE_FORMATS
        return VideoHeader(
            find_start_clock(path, tags)[0],
            container.duration / 1e6 if container.duration and not is_bare else None,
            is_bare,
            (codec.width, codec.height, codec.name, *map(tags.get, MAKER_TAGS)),
        )
