"""`states.h5`: what the classifiers last made of the signals."""

from pathlib import Path

import numpy as np

from ..arrays_file import ArraysFormat, StoredArrays
from .states import EyeState, ModelStates, Span

STATES_FILE = "states.h5"
FORMAT = ArraysFormat("Lidwatch states", version=1)
SPANS = "yawns", "nods", "one_eyed"


def save_states(folder: Path, model: ModelStates) -> None:
    arrays = {
        "state": model.state,
        "confidence": model.confidence.astype(np.float16),
        "openness": model.openness.astype(np.float16),
        **{name: np.array(getattr(model, name), np.int64).reshape(-1, 2) for name in SPANS},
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
            origin=dict(stored.about),
            **{name: _spans(stored, name) for name in SPANS},
        )


def _spans(stored: StoredArrays, name: str) -> list[Span]:
    return [(first, last) for first, last in stored.read(name).tolist()]
