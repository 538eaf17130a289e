"""Write every frame's signals and eye states as one self-describing HDF5 file."""

import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from numpy.typing import NDArray

from ...eyes import EyeState
from ...review import ReviewState
from ...signals import ACTION_UNITS, EXPORTED_SIGNALS
from ...utils import Job, Progress, atomic_write
from ..provenance import build_provenance
from ..targets import check_target

FORMAT_NAME, FORMAT_VERSION = "Lidwatch signals export", 1
TASK = "Writing the signals"


class _Dataset(NamedTuple):
    values: NDArray[Any]
    """A row for each frame."""
    description: str
    columns: Sequence[str] = ()


def write_signals(review: ReviewState, path: Path) -> Job[None]:
    """Write a dataset for the times, the eye states and each of `EXPORTED_SIGNALS`."""
    check_target(review, path)
    yield Progress(TASK, 0, 0)
    datasets = _collect_datasets(review)
    # Built in memory, because HDF5 does not recover cleanly from a full disk.
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        file.attrs.update(format=FORMAT_NAME, format_version=FORMAT_VERSION)
        file.attrs["origin"] = json.dumps(build_provenance(review), ensure_ascii=False)
        for done, (name, (values, description, columns)) in enumerate(datasets.items()):
            yield Progress(TASK, done, len(datasets))
            dataset = file.create_dataset(name, data=values, compression="gzip", shuffle=True)
            dataset.attrs["description"] = description
            if columns:
                dataset.attrs["columns"] = list(columns)
    with atomic_write(path) as draft:
        draft.write_bytes(buffer.getbuffer())


def _collect_datasets(review: ReviewState) -> dict[str, _Dataset]:
    signals, model = review.signals, review.model
    codes = ", ".join(f"{state.value} {state.label}" for state in EyeState)
    corrected = review.corrected.astype(np.uint8)
    datasets = {
        "time_s": _Dataset(review.times.starts, "When the frame begins, in seconds from the first"),
        "state": _Dataset(review.states, f"The corrections over the model's states: {codes}"),
        "corrected": _Dataset(corrected, "1 where a reviewer set the state"),
        "model_state": _Dataset(model.state, f"The model's state: {codes}"),
        "confidence": _Dataset(model.confidence, "The model's confidence, 0 to 1"),
        "openness": _Dataset(model.openness, "The aperture as a share of this driver's open eye"),
    }
    for spec in EXPORTED_SIGNALS:
        datasets[spec.name] = _Dataset(signals[spec.name], spec.description, spec.parts)
    if names := signals.action_unit_names:
        description = "OpenFace's intensities (_r) and presences (_c)"
        datasets[ACTION_UNITS] = _Dataset(review.read_action_units(), description, names)
    return datasets
