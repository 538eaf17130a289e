from . import blinks
from .blinks import Blinks, find_blinks
from .counts import MicrosleepCounts, has_current_rules
from .definitions import (
    DURATION_TOLERANCE_S,
    MICROSLEEP_PRESETS,
    MICROSLEEP_RANGE_MS,
    NORMAL_BLINK_S,
    PERCLOS_PRESETS,
    PERCLOS_WINDOW_RANGE_S,
    PUBLISHED_DEFINITIONS,
    SHORTEST_SLEEP_S,
    Definitions,
    MicrosleepRule,
)
from .events import EYES_HIDDEN_REASONS, SLEEP_KINDS, Event, Events, EventStatus, RejectionReason
from .gaps import find_gaps
from .listing import (
    EventKey,
    EventRecord,
    ModelConfidence,
    get_model_confidence,
    list_events,
    tabulate_records,
)
from .lowerings import LOWERING_SOURCES, frames_of_runs, list_detected_lowerings
from .overrides import KindOverrides
from .runs import STATE_BITS, LabelSource, Runs

__all__ = [
    "DURATION_TOLERANCE_S",
    "EYES_HIDDEN_REASONS",
    "LOWERING_SOURCES",
    "MICROSLEEP_PRESETS",
    "MICROSLEEP_RANGE_MS",
    "NORMAL_BLINK_S",
    "PERCLOS_PRESETS",
    "PERCLOS_WINDOW_RANGE_S",
    "PUBLISHED_DEFINITIONS",
    "SHORTEST_SLEEP_S",
    "SLEEP_KINDS",
    "STATE_BITS",
    "Blinks",
    "Definitions",
    "Event",
    "EventKey",
    "EventRecord",
    "EventStatus",
    "Events",
    "KindOverrides",
    "LabelSource",
    "MicrosleepCounts",
    "MicrosleepRule",
    "ModelConfidence",
    "RejectionReason",
    "Runs",
    "blinks",
    "find_blinks",
    "find_gaps",
    "frames_of_runs",
    "get_model_confidence",
    "has_current_rules",
    "list_detected_lowerings",
    "list_events",
    "tabulate_records",
]
