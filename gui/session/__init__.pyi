from .analyser import Analyser
from .camera_player import CameraPlayer
from .editor import NO_EVENT, Editor
from .place import Place
from .player import SPEEDS
from .predictions import PredictionController
from .session import Session
from .viewport import Viewport

__all__ = [
    "NO_EVENT",
    "SPEEDS",
    "Analyser",
    "CameraPlayer",
    "Editor",
    "Place",
    "PredictionController",
    "Session",
    "Viewport",
]
