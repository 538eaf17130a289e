from . import states
from .calibration import calibrate, is_clearly_closed
from .classification import classify
from .kinds import BLINK_KINDS, DETECTED_KINDS, EVENT_LANES, FAMILIES, EventKind
from .normalisation import NormalisedSignals
from .states import STATE_COLOURS, EyeState, ModelStates
from .store import STATES_FILE, STATES_FORMAT, load_states, save_states

__all__ = [
    "BLINK_KINDS",
    "DETECTED_KINDS",
    "EVENT_LANES",
    "FAMILIES",
    "STATES_FILE",
    "STATES_FORMAT",
    "STATE_COLOURS",
    "EventKind",
    "EyeState",
    "ModelStates",
    "NormalisedSignals",
    "calibrate",
    "classify",
    "is_clearly_closed",
    "load_states",
    "save_states",
    "states",
]
