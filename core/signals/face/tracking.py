"""Find the driver in a recording, and track that face and no other from frame to frame."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import msgspec
import numpy as np

from ...utils import Job, Progress
from ...video import Recording
from .driver_choice import DriverChoice
from .eye_net import SEEN, EyeNet
from .mediapipe_nets import CONFIDENT_LOGIT, LIKELY_LOGIT, FaceDetector, Mesh, MeshNet
from .seats import TILTS, Seats, find_faces, find_seats, matches_position
from .square import GreyImage, Square

MEMORY_S = 1.0
"""For this long, a lost face is also looked for where it was last seen."""
NEARBY = 0.25
"""Faces that are this close, in face sides, are in the same position."""
SEARCH_SIDES = 3.5
"""The area searched for a lost face, in face sides."""
TILT_TURN_S, TILT_TURNS = 0.4, 8
"""Each tilt is searched too for one turn of this length, out of every so many."""
MAX_FRAMING_ERROR, MAX_FITS = 0.08, 4
"""A face that is more than this many sides from where it was looked for is fitted again."""
FAINT_LOGIT, HELD_EYE_LOGIT = -7.0, 2.0
HELD_SIZE, HELD_DISTANCE, HELD_DEGREES = 0.12, 0.35, 14
"""How far a faint face may differ from the last clear one: shares of its side, and in pose."""
SURVEY_SAMPLES = 8, 40
SURVEY_INTERVAL_S = 15
"""The survey samples a frame this often, but no fewer or more than `SURVEY_SAMPLES` in all."""


@dataclass(frozen=True)
class TrackerState:
    """What the tracker carries from one frame to the next.

    An unfinished analysis stores it under these field names, in order to resume.
    """

    seats: Seats | None = None
    """If None, they are taken from the first image that shows a possible driver."""
    in_view: bool = False
    last: Square | None = None
    last_s: float = 0.0
    others: tuple[Square, ...] | None = None
    """Where the other people are, once the driver is lost."""
    now_s: float = -MEMORY_S
    clear: tuple[Square, float, float] | None = None
    """The square, pitch and yaw of the face when the mesh was last confident of it."""

    @property
    def recent(self) -> Square | None:
        """Where the face was last seen, unless that was over `MEMORY_S` ago."""
        return self.last if self.now_s - self.last_s <= MEMORY_S else None

    def continues_from(self, before: Self) -> bool:
        """Return whether tracking every frame since `before` would have given this state too."""
        if (self.seats, self.in_view) != (before.seats, before.in_view):
            return False
        if self.in_view and self.last and before.last:
            return matches_position(self.last, before.last, NEARBY)
        remembered = before.recent is None or self.last == before.last
        return remembered and all(
            any(matches_position(now, then, NEARBY) for now in self.others or ())
            for then in before.others or ()
        )

    def to_json(self) -> dict[str, Any]:
        return json.loads(msgspec.json.encode(self))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Read a stored state. Raises `ValueError` if a field is missing or has the wrong type."""
        if any(field.name not in stored for field in fields(cls) if field.name != "clear"):
            raise ValueError("a field of the tracker's state is missing")
        return msgspec.convert(stored, cls)


class DriverTracker:
    """Tracks the driver's face, and searches for it again when it is lost."""

    def __init__(
        self,
        seats: Seats | None = None,
        choice: DriverChoice | None = None,
        eye_net: EyeNet | None = None,
    ) -> None:
        """Without an `eye_net` to check it, a faint face is let go."""
        self.state = TrackerState(seats)
        self._choice, self._eye_net = choice, eye_net
        self._detector = FaceDetector()
        self._mesh_net = MeshNet()

    def find_faces(self, image: GreyImage, thorough: bool = True) -> list[Mesh]:
        """Find everyone in an image."""
        return find_faces(image, self._detector, self._mesh_net, self._choice, thorough)

    def track_frame(self, image: GreyImage, time_s: float) -> Mesh | None:
        """Advance to the next frame, and return the driver's mesh if the face is in view."""
        height, width = image.shape
        seats = self.state.seats or find_seats(
            [self.find_faces(image, thorough=False)], width, height, self._choice
        )
        self.state = replace(self.state, seats=seats, in_view=False, now_s=time_s)
        if seats is None:
            return None
        last = self.state.recent
        # The mesh can be fooled by half a face, so only the detector may find a lost one again.
        unbroken = last if self.state.others is None else None
        mesh = unbroken and self.refit(image, unbroken)
        if mesh is None:
            self.state = replace(self.state, others=self._track_others(image, seats))
            mesh = self._search(image, seats, last) or (unbroken and self.hold(image, unbroken))
        if mesh is None or not self._may_be_driver(mesh.square, seats):
            return None
        pitch, yaw, _ = mesh.head_pose.tolist()
        clear = (mesh.square, pitch, yaw) if mesh.presence >= CONFIDENT_LOGIT else self.state.clear
        self.state = TrackerState(seats, True, mesh.square, time_s, now_s=time_s, clear=clear)
        return mesh

    def hold(self, image: GreyImage, near: Square) -> Mesh | None:
        """Fit a face that is too faint to refit, if it is unchanged and still shows an eye.

        In poor light, in profile or with the eyes closed, the mesh doubts a face that it still
        fits. When it has really lost one, it shrinks or swings round within a few frames.
        """
        if not (self.state.clear and self._eye_net):
            return None
        if not (mesh := self._mesh_net.fit(image, near, FAINT_LOGIT)):
            return None
        square, *pose = self.state.clear
        unchanged = (
            abs(mesh.square.side / square.side - 1) < HELD_SIZE
            and mesh.square.distance(square) < HELD_DISTANCE * square.side
            and np.abs(mesh.head_pose[:2] - np.array(pose)).max() < HELD_DEGREES
        )
        if not unchanged:
            return None
        # With nothing there, the mesh can also keep its shape, by echoing the square it is given.
        eyes = self._eye_net.measure([image, image], mesh.eyes, [False, True])
        return mesh if eyes.log_odds[:, SEEN].max() > HELD_EYE_LOGIT else None

    def refit(self, image: GreyImage, near: Square) -> Mesh | None:
        """Fit the face that was at `near` a moment ago, repeating until it is well framed."""
        mesh, area = None, near
        for fitted in range(MAX_FITS):
            # Refits must be confident, or the mesh drifts onto a headrest.
            mesh = self._mesh_net.fit(image, area, CONFIDENT_LOGIT if fitted else LIKELY_LOGIT)
            if mesh is None or _is_well_framed(mesh.square, area):
                break
            area = mesh.square
        return mesh if mesh and matches_position(mesh.square, near) else None

    def _may_be_driver(self, face: Square, seats: Seats) -> bool:
        outside = self._choice and self._choice.is_region and not self._choice.selects(face)
        is_passenger = any(
            matches_position(face, other, max_distance=0.8) for other in self.state.others or ()
        )
        return not (outside or is_passenger or seats.is_other(face))

    def _track_others(self, image: GreyImage, seats: Seats) -> tuple[Square, ...]:
        """Track the other people while the driver is lost, in case one leans into the seat."""
        if self.state.others is not None:
            meshes = [self.refit(image, other) for other in self.state.others]
            return tuple(mesh.square for mesh in meshes if mesh)
        meshes = [self._mesh_net.confirm(image, seat) for seat in seats.others]
        faces = [mesh.square for mesh in meshes if mesh and seats.is_other(mesh.square)]
        driver = self.state.last
        return tuple(
            face
            for face in faces
            if not (driver and matches_position(face, driver, max_distance=0.5))
        )

    def _search(self, image: GreyImage, seats: Seats, last: Square | None) -> Mesh | None:
        positions = [seats.driver]
        if last and max(last.distance(seats.driver) / last.side, abs(last.roll)) > 0.5:
            positions.append(last)
        elif (turn := int(self.state.now_s // TILT_TURN_S) % TILT_TURNS) < len(TILTS):
            positions.append(seats.driver._replace(roll=TILTS[turn]))
        for position in positions:
            area = position._replace(side=min(position.side * SEARCH_SIDES, max(image.shape)))
            for face in self._detector.find(image, area):
                mesh = self._mesh_net.confirm(image, face, LIKELY_LOGIT)
                if (
                    mesh
                    and matches_position(mesh.square, position)
                    and self._may_be_driver(mesh.square, seats)
                ):
                    return mesh
        return None


def _is_well_framed(face: Square, area: Square) -> bool:
    resized, turned = abs(face.side / area.side - 1), abs(face.roll - area.roll)
    return max(face.distance(area) / area.side, resized, turned / 2) <= MAX_FRAMING_ERROR


def survey_seats(
    recording: Recording, choice: DriverChoice | None = None, workers: int = 1
) -> Job[Seats | None]:
    """Find the seats from frames all over the recording, since anyone may face away at first."""
    count = int(np.clip(recording.times.duration / SURVEY_INTERVAL_S, *SURVEY_SAMPLES))
    # Keyframes are preferred, since any other frame needs those before it decoded too.
    keyframes = recording.keyframes
    candidates = (
        keyframes if len(keyframes) >= SURVEY_SAMPLES[0] else np.arange(len(recording.times))
    )
    frames = np.unique(candidates[np.linspace(0, len(candidates) - 1, count).astype(int)]).tolist()
    if choice and choice.frame is not None and 0 <= choice.frame < len(recording.times):
        frames = sorted({*frames, choice.frame})
    trackers, sightings = [DriverTracker(choice=choice) for _ in range(workers)], []
    with recording.luma_reader() as reader, ThreadPoolExecutor(workers) as threads:
        for first in range(0, len(frames), workers):
            yield Progress("Finding the driver", first, len(frames))
            images = map(reader.frame, frames[first : first + workers])
            sightings += threads.map(DriverTracker.find_faces, trackers, images)
    return find_seats(sightings, recording.width, recording.height, choice)


def find_faces_in_frame(recording: Recording, frame: int) -> Job[list[Square]]:
    """Find every face in one frame, from left to right."""
    yield Progress("Finding faces", 0, 0)
    with recording.luma_reader() as reader:
        return sorted(mesh.square for mesh in DriverTracker().find_faces(reader.frame(frame)))
