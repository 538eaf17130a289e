"""Find which way up a camera is, and whom it sees, from a few of its frames."""

import math
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from functools import partial

import numpy as np

from ...utils import Job, Progress
from ...video import Recording
from .mediapipe_nets import FaceDetector, Mesh, MeshNet
from .sampling import look_at_frames
from .seats import FaceFinder, count_people
from .square import GreyImage, Square

SAMPLES, MAX_SAMPLES = 12, 80
SURE_LOGIT = 10.0
"""The log-odds of a face that counts. Most have 15 to 30, and folds of cloth far less."""
FAINT_LOGIT = 2.0
"""Enough to tell the driver's stream from the road's, even if the face is cut off."""
CERTAIN_LOGIT = 18.0
"""Below this it may have fitted a face the wrong way up, so the other way is tried too."""
SURROUNDINGS = 2.5
LOLL_DEG, LEVEL_DEG = 55, 30
"""A head is upright up to `LOLL_DEG`. It shows a turned camera within `LEVEL_DEG` of the turn."""
ENOUGH_SIGHTINGS = 2
"""This many upright faces show an upright camera, however the head lies for the rest."""
CANDIDATES = 3


class _AnyAngleFinder:
    """Finds the clearest face in an image, at any angle."""

    def __init__(self, presence: float) -> None:
        self._detector, self._mesh_net, self._presence = FaceDetector(), MeshNet(), presence

    def find(self, image: GreyImage) -> Square | None:
        height, width = image.shape
        for quarters in 0, 2, 1, -1:
            area = Square(width / 2, height / 2, max(width, height), quarters * math.pi / 2)
            if mesh := self._fit(image, area, self._presence):
                if mesh.presence >= CERTAIN_LOGIT:
                    return mesh.square
                flipped = mesh.square.scaled(SURROUNDINGS)._replace(roll=mesh.square.roll + math.pi)
                return (self._fit(image, flipped, mesh.presence) or mesh).square
        return None

    def _fit(self, image: GreyImage, area: Square, presence: float) -> Mesh | None:
        faces = self._detector.find(image, area)[:CANDIDATES]
        meshes = (self._mesh_net.confirm(image, face, presence) for face in faces)
        return next(filter(None, meshes), None)


def find_rotation(recording: Recording, workers: int = 1) -> Job[int]:
    """Return the degrees clockwise that turn a recording upright: 0, 90, 180 or 270.

    Without clear evidence it is 0. Upright footage is known after two frames with a face.
    """
    votes = Counter[int]()
    with closing(_find_faces(recording.rotated(0), SURE_LOGIT, workers)) as faces:
        for done, (_, face) in enumerate(faces):
            if face:
                roll = math.degrees(math.remainder(face.roll, math.tau))
                nearest = 90 * round(roll / 90)
                if abs(roll) < LOLL_DEG:
                    votes[0] += 1
                elif abs(roll - nearest) < LEVEL_DEG:
                    votes[-nearest % 360] += 1
            if votes[0] == ENOUGH_SIGHTINGS:
                return 0
            yield Progress("Finding the driver", done, SAMPLES)
    rotation, count = max(votes.items(), key=lambda vote: vote[1], default=(0, 0))
    enough = count >= min(ENOUGH_SIGHTINGS, len(recording.times))
    return rotation if enough and count > 2 * (votes.total() - count) else 0


def measure_face_prominence(recording: Recording) -> Job[float]:
    """Return the mean size of a recording's clearest face, as a share of the picture's height.

    A frame with no face counts as 0, so a passer-by in a view of the road adds little.
    """
    sizes = []
    with closing(_find_faces(recording, FAINT_LOGIT)) as faces:
        for _, face in faces:
            sizes.append(face.side / min(recording.width, recording.height) if face else 0.0)
            yield Progress("Finding the driver", len(sizes), SAMPLES)
    return float(np.mean(sizes))


def find_fullest_frame(recording: Recording, people: int) -> Job[int]:
    """Return a frame that shows this many people, or else the most that were found."""
    frames, look = _choose_frames(recording, MAX_SAMPLES), partial(FaceFinder.find, thorough=False)
    best, most = 0, 0
    with closing(look_at_frames(recording, frames, FaceFinder, look)) as sightings:
        for done, (frame, faces) in enumerate(sightings):
            yield Progress("Finding faces", done, MAX_SAMPLES)
            if faces and (count := count_people([faces])) > most:
                best, most = frame, count
            if most >= people:
                break
    return best


def _find_faces(
    recording: Recording, presence: float, workers: int = 1
) -> Generator[tuple[int, Square | None], None, None]:
    """Yield some frames from all over a recording, in order, each with its clearest face."""
    frames, new_finder = _choose_frames(recording, SAMPLES), partial(_AnyAngleFinder, presence)
    return look_at_frames(recording, frames, new_finder, _AnyAngleFinder.find, workers)


def _choose_frames(recording: Recording, count: int) -> list[int]:
    # Keyframes are preferred, since any other frame needs those before it decoded too.
    keyframes = recording.keyframes
    frames = keyframes if len(keyframes) >= SAMPLES else np.arange(len(recording.times))
    return np.unique(frames[((np.arange(count) + 0.5) / count * len(frames)).astype(int)]).tolist()
