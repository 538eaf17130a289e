from .driver_picker import DriverPicker
from .readouts import COMPUTING, explain_model_error, read_ors_estimate, read_prediction
from .transport import TransportBar
from .viewer import Viewer

__all__ = [
    "COMPUTING",
    "DriverPicker",
    "TransportBar",
    "Viewer",
    "explain_model_error",
    "read_ors_estimate",
    "read_prediction",
]
