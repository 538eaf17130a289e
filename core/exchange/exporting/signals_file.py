"""Every frame's signals and states in one HDF5 file that describes itself."""

import io
import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ...review.state import ReviewState
from ...signals.store import ACTION_UNITS, load_action_units
from ...utils.files import atomic_write
from ...utils.jobs import Job, Progress
from ..provenance import build_provenance
from ..targets import check_target

FORMAT, VERSION = "Lidwatch signals export", 1
TASK = "Writing the signals"
EYES = ["right", "left"]
STATES = "0 open, 1 partial, 2 closed, 3 unknown"

Dataset = tuple[NDArray[Any], str, list[str]]
"""The values, what they are, and the names of their columns."""


def write_signals(review: ReviewState, path: Path) -> Job[None]:
    check_target(review, path)
    yield Progress(TASK, 0, 0)
    datasets = _datasets(review)
    # Built in memory, because HDF5 does not survive a full disk cleanly.
    image = io.BytesIO()
    with h5py.File(image, "w") as file:
        file.attrs.update(format=FORMAT, format_version=VERSION)
        file.attrs["origin"] = json.dumps(build_provenance(review), ensure_ascii=False)
        for done, (name, (values, description, columns)) in enumerate(datasets.items()):
            yield Progress(TASK, done, len(datasets))
            dataset = file.create_dataset(name, data=values, compression="gzip", shuffle=True)
            dataset.attrs["description"] = description
            if columns:
                dataset.attrs["columns"] = columns
    with atomic_write(path) as draft:
        draft.write_bytes(image.getbuffer())


def _datasets(review: ReviewState) -> dict[str, Dataset]:
    signals, model = review.signals, review.model
    aperture = "Eye aspect ratio, or an eyelid table's values in its own unit"
    datasets: dict[str, Dataset] = {
        "time_s": (review.times.starts, "When the frame begins, in seconds from the first", []),
        "state": (review.states, f"The corrections over the model's states: {STATES}", []),
        "corrected": (review.corrected.astype(np.uint8), "1 where a reviewer set the state", []),
        "model_state": (model.state, f"The model's state: {STATES}", []),
        "confidence": (model.confidence, "The model's confidence, 0 to 1", []),
        "openness": (model.openness, "The aperture as a share of this driver's open eye", []),
        "ear": (signals.ear, f"{aperture}, averaged over the visible eyes", []),
        "ear_per_eye": (signals.ear_per_eye, aperture, EYES),
        "closed_score": (signals.closed_score, "Log-odds of closed, or AU45 so scaled", EYES),
        "visibility": (signals.visibility, "The probability that the lids can be seen", EYES),
        "gaze": (signals.gaze, "Degrees, relative to the head", ["right", "up"]),
        "head_pose": (signals.head_pose, "Degrees up, right, clockwise", ["pitch", "yaw", "roll"]),
        "mouth": (signals.mouth, "The gap between the lips over that between the eyes", []),
    }
    if names := signals.provenance.get(ACTION_UNITS):
        units = load_action_units(review.signals_folder)
        datasets[ACTION_UNITS] = units, "OpenFace's intensities (_r) and presences (_c)", names
    return datasets
