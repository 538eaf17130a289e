"""`states.h5`: what the classifiers last made of the signals."""

from pathlib import Path

import numpy as np

from ..arrays_file import ArraysFormat
from .states import EyeState, ModelStates

STATES_FILE = "states.h5"
FORMAT = ArraysFormat("Lidwatch states", version=1)


def save_states(folder: Path, model: ModelStates) -> None:
    arrays = {
        "state": model.state,
        "confidence": model.confidence.astype(np.float16),
        "openness": model.openness.astype(np.float16),
        "yawns": np.array(model.yawns, np.int64).reshape(-1, 2),
        "nods": np.array(model.nods, np.int64).reshape(-1, 2),
    }
    FORMAT.write(folder / STATES_FILE, arrays, model.origin)


def load_states(folder: Path, name: str = STATES_FILE) -> ModelStates | None:
    if not (folder / name).exists():
        return None
    with FORMAT.reading(folder / name) as stored:
        state = stored.read("state").astype(np.int8)
        if state.min() < EyeState.OPEN or state.max() > EyeState.UNKNOWN:
            raise ValueError("not an eye state")
        return ModelStates(
            state=state,
            confidence=stored.read("confidence").astype(np.float32).reshape(state.shape),
            openness=stored.read("openness").astype(np.float32).reshape(state.shape),
            yawns=[(first, last) for first, last in stored.read("yawns").tolist()],
            nods=[(first, last) for first, last in stored.read("nods").tolist()],
            origin=dict(stored.about),
        )
