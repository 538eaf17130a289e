"""`states.h5`: what the classifiers last made of the signals."""

from operator import index
from pathlib import Path

import numpy as np

from ..utils.arrays_file import ArraysFormat
from .states import EyeState, Interval, ModelStates

STATES_FILE = "states.h5"
STATES_FORMAT = ArraysFormat("Lidwatch states", version=1)
SPANS = "yawns", "nods", "one_eyed"


def save_states(folder: Path, model: ModelStates) -> None:
    arrays = {
        "state": model.state,
        "confidence": model.confidence.astype(np.float16),
        "openness": model.openness.astype(np.float16),
        **{name: np.array(getattr(model, name), np.int64).reshape(-1, 2) for name in SPANS},
    }
    STATES_FORMAT.write(folder / STATES_FILE, arrays, model.provenance)


def load_states(folder: Path, name: str = STATES_FILE) -> ModelStates | None:
    if not (folder / name).exists():
        return None
    with STATES_FORMAT.open(folder / name) as stored:
        state = stored.read("state").astype(np.int8)
        if state.ndim != 1 or state.min() < EyeState.OPEN or state.max() > EyeState.UNKNOWN:
            raise ValueError("not an eye state")
        _within(stored.metadata.get("fully_open", []), len(state))
        if not isinstance(stored.metadata.get("classifier", {}), dict):
            raise TypeError("classifier")
        return ModelStates(
            state=state,
            confidence=stored.read("confidence").astype(np.float32).reshape(state.shape),
            openness=stored.read("openness").astype(np.float32).reshape(state.shape),
            provenance=dict(stored.metadata),
            **{name: _within(stored.read(name).tolist(), len(state)) for name in SPANS},
        )


def _within(spans: list[list[int]], frames: int) -> list[Interval]:
    if not all(0 <= index(first) <= index(last) < frames for first, last in spans):
        raise ValueError("frames that are not in the recording")
    return [(first, last) for first, last in spans]
