"""Open a local video file with FFmpeg, without letting it read any other file or the network."""

from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.error import FFmpegError
from av.stream import Disposition
from av.video.stream import VideoStream

from ...utils import LidwatchError, readable_file_size
from .truncation import lacks_mp4_index

# Playlists and scripts (hls, dash, concat, sdp) are left out, because they name other resources.
VIDEO_FORMATS = "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,nut,mxf,dv,dhav,ivf,gif,yuv4mpegpipe"
BARE_FORMATS = "h264", "hevc", "m4v", "mpegvideo", "mjpeg", "obu"
"""Streams with no container, and so with no timestamps."""
STILL_FORMATS = "image2,jpeg_pipe,png_pipe,bmp_pipe,pgm_pipe,ppm_pipe,tiff_pipe,webp_pipe"
STILL_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp")
SOUND_FORMATS = "wav,mp3,aac,flac"  # Opened only to tell the user that they hold no video.
OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": ",".join([VIDEO_FORMATS, *BARE_FORMATS, STILL_FORMATS, SOUND_FORMATS]),
    # Otherwise a clock that restarts is taken for one that wraps, which is 26 hours on.
    "correct_ts_overflow": "0",
}
MAX_PIXELS, MAX_SIDE = 36_000_000, 1 << 14
"""Enough for 8K. A few bytes can declare an image of gigabytes."""
DECODING = {"max_pixels": str(MAX_PIXELS)}
# Old cameras write metadata that is not UTF-8. PyAV 19 accepts it, and has dropped the option.
ANY_METADATA: dict[str, Any] = (
    {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
)


def open_container(path: Path, number: int = 0) -> tuple[InputContainer, VideoStream]:
    """Return the open file and one of its video streams, from 0. The caller closes the file."""
    if not readable_file_size(path):
        raise LidwatchError(f"{path}: the file is empty")
    # Unless told otherwise, FFmpeg takes an image with "%d" in its path for a sequence.
    numbered = "%" in str(path.absolute()) and path.suffix.lower() in STILL_SUFFIXES
    options = OPTIONS | {"pattern_type": "none"} if numbered else OPTIONS
    try:
        container = av.open(
            f"file:{path.absolute()}", options=DECODING, container_options=options, **ANY_METADATA
        )
    except FFmpegError as error:
        if lacks_mp4_index(path):
            cause = "the MP4 has no index: it was cut short, or the camera never finished it"
        else:
            cause = "not a video, or in a format that Lidwatch does not read"
        raise LidwatchError(f"{path}: {cause}") from error
    streams = list_video_streams(container)
    if not streams:
        cause = "holds sound but no video" if container.streams.audio else "holds no video"
    elif not 0 <= number < len(streams):
        cause = f"has no video stream {number + 1}: it has {len(streams)}"
    elif not (codec := streams[number].codec_context):
        cause = "the video is in a codec that Lidwatch does not read"
    elif not (cause := describe_oversize(codec.width, codec.height)):
        codec.options = dict(DECODING)
        return container, streams[number]
    container.close()
    raise LidwatchError(f"{path}: {cause}")


def describe_oversize(width: int, height: int) -> str:
    """Say that pictures of this size are over the limit, or return "" if they are not."""
    if width * height <= MAX_PIXELS and max(width, height) <= MAX_SIDE:
        return ""
    return (
        f"its pictures of {width}x{height} are over the limit of {MAX_PIXELS // 10**6} megapixels"
        f" and {MAX_SIDE:,} pixels a side; scale it down"
    )


def list_video_streams(container: InputContainer) -> list[VideoStream]:
    """Return the streams of moving pictures, which leaves out cover images."""
    return [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]


def container_format_name(container: InputContainer) -> str:
    """Return FFmpeg's short name for the container: "mov" for the whole MP4 family."""
    name = container.format.name.partition(",")[0]
    # FFmpeg takes most bare MJPEG streams for a run of stills, and makes up a rate for those.
    return "mjpeg" if name == "jpeg_pipe" else name
