from .driver_choice import DriverChoice
from .eye_net import EYE_MODEL, PATCH_SIZE
from .frame_batch import FAR_EYE_YAW
from .measurement import list_measurement_models
from .seats import Seats
from .square import GreyImage, Square, roll_between
from .tracking import DriverTracker, TrackerState, find_faces_in_frame, survey_seats

__all__ = [
    "EYE_MODEL",
    "FAR_EYE_YAW",
    "PATCH_SIZE",
    "DriverChoice",
    "DriverTracker",
    "GreyImage",
    "Seats",
    "Square",
    "TrackerState",
    "find_faces_in_frame",
    "list_measurement_models",
    "roll_between",
    "survey_seats",
]
