from .eye_views import EyePositions, FrameCrop, SmoothedEyeTrack
from .framing import Framing
from .pixel_columns import Envelope, PixelColumns
from .tone import TONE_CONTROLS, Tone

__all__ = [
    "TONE_CONTROLS",
    "Envelope",
    "EyePositions",
    "FrameCrop",
    "Framing",
    "PixelColumns",
    "SmoothedEyeTrack",
    "Tone",
]
