from . import states
from .calibration import calibrate, is_clearly_closed
from .classification import classify
from .closures import ClosureCandidates
from .kinds import (
    BLINK_KINDS,
    DETECTED_KINDS,
    EVENT_LANES,
    EVENT_RULES,
    FAMILIES,
    GESTURE_KINDS,
    GROUPS,
    LOWERING_KINDS,
    EventKind,
)
from .normalisation import NormalisedSignals
from .states import STATE_COLOURS, EyeState, ModelStates
from .store import STATES_FILE, STATES_FORMAT, load_states, save_states
from .temporal_model import BIAS, Features, TemporalWeights, Weights

__all__ = [
    "BIAS",
    "BLINK_KINDS",
    "DETECTED_KINDS",
    "EVENT_LANES",
    "EVENT_RULES",
    "FAMILIES",
    "GESTURE_KINDS",
    "GROUPS",
    "LOWERING_KINDS",
    "STATES_FILE",
    "STATES_FORMAT",
    "STATE_COLOURS",
    "ClosureCandidates",
    "EventKind",
    "EyeState",
    "Features",
    "ModelStates",
    "NormalisedSignals",
    "TemporalWeights",
    "Weights",
    "calibrate",
    "classify",
    "is_clearly_closed",
    "load_states",
    "save_states",
    "states",
]
