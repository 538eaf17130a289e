"""What the bands say of the frame under the pointer."""

import numpy as np
from numpy.typing import NDArray

from ...core.events.events import Event
from ...core.eyes.states import EyeState
from ...core.review.review import Review
from ..text import length, sureness


def state_at(review: Review, frame: int) -> str:
    state = EyeState(review.states[frame]).label
    if review.corrected[frame]:
        state += ", by the reviewer"
    elif frame >= review.signals.analysed:
        return ""
    event = review.events.at(frame)
    return f"{state} · {_named(event)}" if event and event.kind.of_eyelids else state


def model_at(review: Review, frame: int) -> str:
    state = EyeState(review.model.state[frame])
    if state is EyeState.UNKNOWN:
        return ""
    return f"{state.label}, {sureness(review.model.confidence[frame])} sure"


def label_at(states: NDArray[np.int8], labelled: NDArray[np.bool_], frame: int) -> str:
    return EyeState(states[frame]).label if labelled[frame] else "not labelled"


def gesture_at(review: Review, frame: int) -> str:
    events = review.events.overlapping(frame, frame)
    return " · ".join(_named(event) for event in events if not event.kind.of_eyelids)


def _named(event: Event) -> str:
    return f"{event.kind.label}, {length(event.duration_ms)}, {event.status}"
