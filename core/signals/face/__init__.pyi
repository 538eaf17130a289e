from .driver_choice import DriverChoice
from .eye_net import EYE_MODEL, PATCH_MARGIN, PATCH_SIZE, normalise_patches
from .frame_batch import FAR_EYE_YAW
from .lids import (
    INNER,
    IRIS,
    LIDS_SHAPE,
    LOWER,
    LOWER_LID,
    OUTER,
    RADIUS,
    UPPER,
    UPPER_LID,
    eye_aspect_ratio,
    eye_centre,
    mirror_lids,
)
from .measurement import list_measurement_models
from .mediapipe_nets import LIKELY_LOGIT, FaceDetector, MediaPipeNet, Mesh, MeshNet
from .seats import FaceFinder, Seating, Seats, matches_position
from .square import GreyImage, Points, Square, roll_between
from .survey import find_faces_in_frame, survey_seats
from .tracking import DriverTracker, TrackerState
from .view import find_fullest_frame, find_rotation, measure_face_prominence

__all__ = [
    "EYE_MODEL",
    "FAR_EYE_YAW",
    "INNER",
    "IRIS",
    "LIDS_SHAPE",
    "LIKELY_LOGIT",
    "LOWER",
    "LOWER_LID",
    "OUTER",
    "PATCH_MARGIN",
    "PATCH_SIZE",
    "RADIUS",
    "UPPER",
    "UPPER_LID",
    "DriverChoice",
    "DriverTracker",
    "FaceDetector",
    "FaceFinder",
    "GreyImage",
    "MediaPipeNet",
    "Mesh",
    "MeshNet",
    "Points",
    "Seating",
    "Seats",
    "Square",
    "TrackerState",
    "eye_aspect_ratio",
    "eye_centre",
    "find_faces_in_frame",
    "find_fullest_frame",
    "find_rotation",
    "list_measurement_models",
    "matches_position",
    "measure_face_prominence",
    "mirror_lids",
    "normalise_patches",
    "roll_between",
    "survey_seats",
]
