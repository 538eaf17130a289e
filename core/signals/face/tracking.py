"""All that the tracker remembers from one frame to the next.

Following the driver's face, and nobody else's, from frame to frame.

Finding the people in a recording, before it is measured.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...utils.jobs import Job, Progress
from ...video.recording import Recording
from .driver_choice import DriverChoice
from .mediapipe_nets import CONFIDENT_LOGIT, LIKELY_LOGIT, FaceDetector, Mesh, MeshNet
from .seats import Seats, find_faces, find_seats, matches_position
from .square import GreyImage, Square

MEMORY_S = 1.0
"""For this long, a lost face is also looked for where it was last seen."""
NEARBY = 0.25
"""In face sides."""


@dataclass(frozen=True)
class TrackerState:
    seats: Seats | None = None
    """Without them, they are taken from the first picture that shows a possible driver."""
    in_view: bool = False
    last: Square | None = None
    last_s: float = 0.0
    others: tuple[Square, ...] | None = None
    """Where the others are, once the driver is lost."""
    now_s: float = -MEMORY_S

    @property
    def recent(self) -> Square | None:
        return self.last if self.now_s - self.last_s <= MEMORY_S else None

    def continues_from(self, before: Self) -> bool:
        """Whether following every frame since `before` would have taught nothing more."""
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
        return {**vars(self), "seats": Seats.to_json(self.seats)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        last, others = stored["last"], stored["others"]
        return cls(
            Seats.from_json(stored["seats"]),
            bool(stored["in_view"]),
            last and Square(*last),
            float(stored["last_s"]),
            None if others is None else tuple(Square(*other) for other in others),
            float(stored["now_s"]),
        )


SEARCH_SIDES = 3.5
"""The area searched for a lost face, in face sides."""
MAX_FRAMING_ERROR, MAX_FITS = 0.08, 4
"""A face that is more than this many sides from where it was looked for is fitted again."""


class DriverTracker:
    def __init__(self, seats: Seats | None = None, choice: DriverChoice | None = None) -> None:
        self.state = TrackerState(seats)
        self._choice = choice
        self._detector = FaceDetector()
        self._mesh_net = MeshNet()

    def find_faces(self, picture: GreyImage) -> list[Mesh]:
        return find_faces(picture, self._detector, self._mesh_net, self._choice)

    def track_frame(self, picture: GreyImage, time_s: float) -> Mesh | None:
        height, width = picture.shape
        seats = self.state.seats or find_seats(
            [self.find_faces(picture)], width, height, self._choice
        )
        self.state = replace(self.state, seats=seats, in_view=False, now_s=time_s)
        if seats is None:
            return None
        last = self.state.recent
        # The mesh can see a face in half of one, so only a detector may end an absence.
        mesh = self.refit(picture, last) if last and self.state.others is None else None
        if mesh is None:
            self.state = replace(self.state, others=self._track_others(picture, seats))
            mesh = self._search(picture, seats, last)
        if mesh is None or not self._may_be_driver(mesh.square, seats):
            return None
        self.state = TrackerState(
            seats, in_view=True, last=mesh.square, last_s=time_s, now_s=time_s
        )
        return mesh

    def refit(self, picture: GreyImage, near: Square) -> Mesh | None:
        """The mesh of the face that was there a moment ago, fitted until it is well framed."""
        mesh, area = None, near
        for fitted in range(MAX_FITS):
            # Left to wander, an unsure mesh settles on a headrest.
            mesh = self._mesh_net.fit(picture, area, CONFIDENT_LOGIT if fitted else LIKELY_LOGIT)
            if mesh is None or _is_well_framed(mesh.square, area):
                break
            area = mesh.square
        return mesh if mesh and matches_position(mesh.square, near) else None

    def _may_be_driver(self, face: Square, seats: Seats) -> bool:
        outside = self._choice and self._choice.is_region and not self._choice.selects(face)
        watched = any(
            matches_position(face, other, max_distance=0.8) for other in self.state.others or ()
        )
        return not (outside or watched or seats.is_other(face))

    def _track_others(self, picture: GreyImage, seats: Seats) -> tuple[Square, ...]:
        """While the driver is lost, follow the others, in case one leans into the empty seat."""
        if self.state.others is not None:
            meshes = [self.refit(picture, other) for other in self.state.others]
            return tuple(mesh.square for mesh in meshes if mesh)
        meshes = [self._mesh_net.confirm(picture, seat) for seat in seats.others]
        faces = [mesh.square for mesh in meshes if mesh and seats.is_other(mesh.square)]
        driver = self.state.last
        return tuple(
            face
            for face in faces
            if not (driver and matches_position(face, driver, max_distance=0.5))
        )

    def _search(self, picture: GreyImage, seats: Seats, last: Square | None) -> Mesh | None:
        places = [seats.driver]
        if last and last.distance(seats.driver) > last.side / 2:
            places.append(last)
        for place in places:
            area = Square(place.x, place.y, min(place.side * SEARCH_SIDES, max(picture.shape)))
            for face in self._detector.find(picture, area):
                mesh = self._mesh_net.confirm(picture, face, LIKELY_LOGIT)
                if (
                    mesh
                    and matches_position(mesh.square, place)
                    and self._may_be_driver(mesh.square, seats)
                ):
                    return mesh
        return None


def _is_well_framed(face: Square, area: Square) -> bool:
    resized, turned = abs(face.side / area.side - 1), abs(face.roll - area.roll)
    return max(face.distance(area) / area.side, resized, turned / 2) <= MAX_FRAMING_ERROR


SURVEY_SAMPLES = 8, 40
SURVEY_INTERVAL_S = 15


def survey_seats(
    recording: Recording, choice: DriverChoice | None = None, workers: int = 1
) -> Job[Seats | None]:
    """Look at frames from all over the recording, since anyone may face away at its start."""
    count = int(np.clip(recording.times.duration / SURVEY_INTERVAL_S, *SURVEY_SAMPLES))
    # Any other frame costs the decoding of those since its keyframe.
    keyframes = recording.keyframes
    among = keyframes if len(keyframes) >= SURVEY_SAMPLES[0] else np.arange(len(recording.times))
    frames = np.unique(among[np.linspace(0, len(among) - 1, count).astype(int)]).tolist()
    if choice and choice.frame is not None and 0 <= choice.frame < len(recording.times):
        frames = sorted({*frames, choice.frame})
    trackers, sightings = [DriverTracker(choice=choice) for _ in range(workers)], []
    with recording.luma_reader() as reader, ThreadPoolExecutor(workers) as threads:
        for first in range(0, len(frames), workers):
            yield Progress("Finding the driver", first, len(frames))
            pictures = map(reader.frame, frames[first : first + workers])
            sightings += threads.map(DriverTracker.find_faces, trackers, pictures)
    return find_seats(sightings, recording.width, recording.height, choice)


def find_faces_in_frame(recording: Recording, frame: int) -> Job[list[Square]]:
    """Everyone in one frame, from left to right."""
    yield Progress("Finding faces", 0, 0)
    with recording.luma_reader() as reader:
        return sorted(mesh.square for mesh in DriverTracker().find_faces(reader.frame(frame)))
