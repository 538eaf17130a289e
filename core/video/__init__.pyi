from .frame_cache import FrameCache
from .images import ImageArray
from .recording import Recording, Seam, SideCamera
from .times import MAX_DURATION_S, FrameTimes, parse_frame_range, parse_position, parse_start_clock
from .writer import VideoWriter

__all__ = [
    "MAX_DURATION_S",
    "FrameCache",
    "FrameTimes",
    "ImageArray",
    "Recording",
    "Seam",
    "SideCamera",
    "VideoWriter",
    "parse_frame_range",
    "parse_position",
    "parse_start_clock",
]
