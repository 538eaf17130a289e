from .display import DisplaySettings
from .driver_picker import DriverPicker
from .edit_menu import show_edit_menu
from .painting import array_to_qimage, draw_badge, draw_openness, qimage_to_array
from .readouts import (
    COMPUTING,
    ESTIMATE_TITLE,
    explain_model_error,
    read_ors_estimate,
    read_prediction,
)
from .transport import TransportBar
from .viewer import Viewer

__all__ = [
    "COMPUTING",
    "ESTIMATE_TITLE",
    "DisplaySettings",
    "DriverPicker",
    "TransportBar",
    "Viewer",
    "array_to_qimage",
    "draw_badge",
    "draw_openness",
    "explain_model_error",
    "qimage_to_array",
    "read_ors_estimate",
    "read_prediction",
    "show_edit_menu",
]
