"""Read and write `states.h5`, the model's eye states and events.

Each detected kind has an array of first and last frames, named by its plural ("yawns"), and may
have one of probabilities ("yawns_confidence"). A kind that the file lacks has no events.
"""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..signals import Interval
from ..utils import ArraysFormat, StoredArrays
from .kinds import DETECTED_KINDS, EventKind
from .states import Detection, EyeState, ModelStates

STATES_FILE = "states.h5"
STATES_FORMAT = ArraysFormat("Lidwatch states", version=1)


def save_states(folder: Path, model: ModelStates) -> None:
    """Replace the folder's `states.h5` atomically."""
    arrays = {
        "state": model.state,
        "confidence": model.confidence.astype(np.float16),
        "openness": model.openness.astype(np.float16),
        "one_eyed": _to_array(model.one_eyed),
    }
    for kind in DETECTED_KINDS:
        arrays[f"{kind}s"] = _to_array(model.intervals(kind))
        confidence = np.array([each.confidence for each in model.detections.get(kind, ())])
        if np.isfinite(confidence).any():
            arrays[f"{kind}s_confidence"] = confidence
    STATES_FORMAT.write(folder / STATES_FILE, arrays, model.provenance)


def load_states(folder: Path, name: str = STATES_FILE) -> ModelStates | None:
    """Read the model's states from a review folder. None if it has none yet."""
    if not (folder / name).exists():
        return None
    with STATES_FORMAT.open(folder / name) as stored:
        state = stored.read("state").astype(np.int8)
        if state.ndim != 1 or state.min() < EyeState.OPEN or state.max() > EyeState.UNKNOWN:
            raise ValueError("a value is not an eye state")
        _to_intervals(stored.metadata.get("fully_open", []), len(state))
        msgspec.convert(stored.metadata.get("classifier", {}), dict)
        present = [kind for kind in DETECTED_KINDS if f"{kind}s" in stored]
        return ModelStates(
            state=state,
            confidence=stored.read("confidence").astype(np.float32).reshape(state.shape),
            openness=stored.read("openness").astype(np.float32).reshape(state.shape),
            detections={kind: _read_detections(stored, kind, len(state)) for kind in present},
            provenance=dict(stored.metadata),
            one_eyed=_to_intervals(stored.read("one_eyed").tolist(), len(state)),
        )


def _read_detections(stored: StoredArrays, kind: EventKind, frames: int) -> list[Detection]:
    intervals = _to_intervals(stored.read(f"{kind}s").tolist(), frames)
    if f"{kind}s_confidence" not in stored:
        return [Detection(*interval) for interval in intervals]
    confidence = stored.read(f"{kind}s_confidence").astype(float).reshape(len(intervals))
    if ((confidence < 0) | (confidence > 1)).any():
        raise ValueError("a confidence is not a probability")
    pairs = zip(intervals, confidence.tolist(), strict=True)
    return [Detection(*interval, probability) for interval, probability in pairs]


def _to_array(intervals: list[Interval]) -> NDArray[np.int64]:
    return np.array(intervals, np.int64).reshape(-1, 2)


def _to_intervals(stored: Any, frames: int) -> list[Interval]:
    intervals = msgspec.convert(stored, list[tuple[int, int]])
    if not all(0 <= first <= last < frames for first, last in intervals):
        raise ValueError("an interval is outside the recording")
    return intervals
