"""Look at frames from all over a recording, to find who sits where before anyone is tracked."""

from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from ...utils import Job, Progress
from ...video import Recording
from ..intervals import IndexArray, Interval
from ..picture_measures import read_lit_frame
from .camera_moves import STILL, CameraMove, Scene, shrink
from .driver_choice import DriverChoice
from .mediapipe_nets import Mesh
from .sampling import look_at_frames
from .seats import (
    FaceFinder,
    Seating,
    count_people,
    find_seats,
    find_usual_sample,
    matches_position,
)
from .square import GreyImage, Square

SAMPLES = 8, 40
INTERVAL_S = 15
"""A frame is sampled this often, but no fewer or more than `SAMPLES` in all."""
SMALL_FACE, WHITE, WASHED_OUT_SHARE = 0.15, 232, 0.25
"""A face is small for a driver's at this share of the picture, and so much white can hide one."""


class _Sample(NamedTuple):
    frame: int
    faces: list[Mesh]
    small: GreyImage


def survey_seats(
    recording: Recording,
    choice: DriverChoice | None = None,
    workers: int = 1,
    frames: Interval | None = None,
) -> Job[Seating]:
    """Find the seats as the camera mostly sees them, between the first and last of `frames`."""
    first, last = frames or (0, len(recording.times) - 1)
    duration_s = recording.times.ends[last] - recording.times.starts[first]
    count = int(np.clip(duration_s / INTERVAL_S, *SAMPLES))
    # Keyframes are preferred, since any other frame needs those before it decoded too.
    keyframes = recording.keyframes.astype(np.intp)
    keyframes = keyframes[(first <= keyframes) & (keyframes <= last)]
    candidates = keyframes if len(keyframes) >= SAMPLES[0] else np.arange(first, last + 1)
    chosen = _spread(candidates, count)
    if choice and choice.frame is not None and 0 <= choice.frame < len(recording.times):
        chosen.add(choice.frame)
    samples = yield from _take_samples(recording, chosen, choice, workers)
    if any(len(sample.faces) > 1 for sample in samples) and 2 * count <= SAMPLES[1]:
        # Choosing between people takes more than a glimpse of each.
        more = _spread(candidates, 2 * count - 1) - chosen
        samples += yield from _take_samples(recording, more, choice, workers)

    size = recording.width, recording.height
    usual = find_usual_sample([sample.faces for sample in samples], *size, choice)
    if usual is None:
        return Seating()
    pointed_at = [s for s in samples if choice and s.frame == choice.frame and s.faces]
    reference = pointed_at[0] if pointed_at else samples[usual]
    scene, seen = Scene.from_image(reference.small), [face.square for face in reference.faces]

    def undo_camera_move(sample: _Sample) -> list[Mesh]:
        move = STILL
        if not all(any(matches_position(f.square, at, 0.5) for at in seen) for f in sample.faces):
            move = scene.find_move_to(Scene.from_image(sample.small), max(size))
        return [_moved(face, move.inverse) for face in sample.faces] if move else []

    seats = find_seats([undo_camera_move(sample) for sample in samples], *size, choice)
    small = bool(seats and seats.driver.side < SMALL_FACE * min(size))
    washed_out = small and bool((reference.small >= WHITE).mean() > WASHED_OUT_SHARE)
    return Seating(seats, scene, count_people([sample.faces for sample in samples]), washed_out)


def find_faces_in_frame(recording: Recording, frame: int) -> Job[list[Square]]:
    """Find every face in one frame, from left to right."""
    yield Progress("Finding faces", 0, 0)
    with recording.luma_reader() as reader:
        image = read_lit_frame(reader.frames(frame))
    return sorted(mesh.square for mesh in FaceFinder().find(image))


def _spread(candidates: IndexArray, count: int) -> set[int]:
    return set(candidates[np.linspace(0, len(candidates) - 1, count).astype(int)].tolist())


def _take_samples(
    recording: Recording, chosen: set[int], choice: DriverChoice | None, workers: int
) -> Job[list[_Sample]]:
    def look(finder: FaceFinder, image: GreyImage) -> tuple[list[Mesh], GreyImage]:
        return finder.find(image), shrink(image)

    samples = []
    yield Progress("Finding the driver", 0, len(chosen))
    sightings = look_at_frames(
        recording, sorted(chosen), partial(FaceFinder, choice), look, workers
    )
    with closing(sightings):
        for frame, found in sightings:
            samples.append(_Sample(frame, *found))
            yield Progress("Finding the driver", len(samples), len(chosen))
    return samples


def _moved(mesh: Mesh, move: CameraMove) -> Mesh:
    points = np.column_stack([move.of_points(mesh.points[:, :2]), mesh.points[:, 2] * move.zoom])
    return Mesh(points, mesh.presence)
