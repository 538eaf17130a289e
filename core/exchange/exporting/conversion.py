"""Convert any recording to an HDF5 file of frames, with JSON metadata beside it."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ...review import ReviewState
from ...review.storage import is_review_file
from ...sleepiness import RatingScale
from ...utils import Job, LidwatchError, Progress, atomic_write
from ...video import Recording
from ...video.sources import IMAGES_DATASET, FrameFolder, is_hdf5, metadata_path
from ..targets import refuse_to_overwrite_recording, refuse_to_overwrite_sources

BLOCK_BYTES = 1 << 18
"""Small images are written together, since a call of h5py takes longer than one of them."""
PROGRESS_ENTRIES = 10_000


def plan_conversion(
    recording: Recording, path: Path, review: ReviewState | None = None
) -> list[Path]:
    """Return the HDF5 and JSON files that a conversion writes. Raise if either is not allowed."""
    if not is_hdf5(path):
        raise LidwatchError(f"{path}: the name must end in .h5 or .hdf5")
    if is_review_file(path):
        raise LidwatchError(f"{path}: is in a review folder; choose another folder")
    paths = [path, metadata_path(path)]
    for target in paths:
        refuse_to_overwrite_recording(recording.path, target)
        if review:
            refuse_to_overwrite_sources(review, target)
    return paths


def convert_recording(
    recording: Recording,
    path: Path,
    review: ReviewState | None = None,
    driver_id: str | None = None,
    colour: bool = False,
) -> Job[None]:
    """Write a recording as HDF5, in grey unless `colour` is set.

    A review, if given, supplies the trim range, the ratings, the clock time and the driver id.
    """
    _, metadata = plan_conversion(recording, path, review)
    # The file's name is no default: each drive of one person would count as another driver.
    driver_id = driver_id or (review.driver_id if review else recording.driver_id) or None
    first, last = review.trim_range if review else (0, len(recording.times) - 1)
    count = last - first + 1
    clock = review.clock_time(review.trim_range_s[0]) if review else recording.clock_start
    size = recording.height, recording.width
    shape = (*size, 3) if colour else size
    with atomic_write(metadata) as metadata_draft, atomic_write(path) as draft:
        # Through a Python file, a full disk is a plain OSError.
        with (
            draft.open("w+b") as raw,
            h5py.File(raw, "w") as file,
            recording.reader(grey=not colour) as reader,
        ):
            file.attrs["synthetic"] = recording.synthetic
            if clock:
                file.attrs["creation_time"] = np.bytes_(clock.isoformat())
            images = file.create_dataset(
                IMAGES_DATASET,
                (count, *shape),
                np.uint8,
                chunks=(1, *shape),
                compression="gzip",
                compression_opts=1,
                fletcher32=True,
            )
            block = np.empty((max(BLOCK_BYTES // math.prod(shape), 1), *shape), np.uint8)
            for number, image in enumerate(reader.frames(first, last + 1)):
                yield Progress("Converting", number, count)
                block[row := number % len(block)] = image
                if row + 1 == len(block) or number + 1 == count:
                    images[number - row : number + 1] = block[: row + 1]
        entries = _build_metadata(recording, review, range(first, last + 1), driver_id)
        with metadata_draft.open("w", encoding="utf-8") as text:
            for number, entry in enumerate(entries):
                if not number % PROGRESS_ENTRIES:
                    yield Progress(f"Writing {metadata.name}", number, count)
                text.write(f"{',' if number else '['}\n{json.dumps(entry)}")
            text.write("\n]\n")


def _build_metadata(
    recording: Recording, review: ReviewState | None, frames: range, driver_id: str | None
) -> Iterator[dict[str, Any]]:
    """Yield the JSON entry of each frame."""
    ratings = recording.ratings
    if review:
        ratings = [(r.scale, r.first, r.last, r.value) for r in review.ratings]
    values = {scale: np.full(len(recording.times), None) for scale in RatingScale}
    for scale, first, last, value in ratings:
        values[RatingScale(scale)][first : last + 1] = value
    names = recording.names if isinstance(recording, FrameFolder) else None
    for number, frame in enumerate(frames):
        yield {
            "image_id": number,
            "internal_order": number,
            "image_name": names[frame] if names else f"{recording.path.name}#{frame}",
            "timestamp": recording.times.starts.item(frame),
            "driver_id": driver_id,
            "kss": values[RatingScale.KSS][frame],
            "ors": values[RatingScale.ORS][frame],
        }
