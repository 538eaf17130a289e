"""Find where the people in a recording sit, and which of them is the driver."""

import math
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec
import numpy as np

from .camera_moves import CameraMove, Scene
from .driver_choice import DriverChoice
from .mediapipe_nets import FaceDetector, Mesh, MeshNet
from .square import GreyImage, Square

MAX_DISTANCE = 1.5
"""How far from its usual position a face can appear, in face sides."""
SIZE_RANGE = 1.6
"""How much larger or smaller than usual it can be there."""
OVERLAP = 0.7
"""Two faces that are nearer than this, in face sides, are one face found twice."""
PRESENCE, PRESENCE_WEIGHTS = (0, 6), (0.25, 1)
"""A headrest or a mirror can pass for a face, but only just."""
MIN_UPRIGHT_WEIGHT = 0.1
"""Folds of cloth pass for faces at any angle, while a driver is usually near upright."""
ODD_SHARE = 0.15
"""A position is an odd sighting if it is seen just once, or under this share of the commonest."""
PERSON_PRESENCE = 6
"""The log-odds from which a face counts as another person in the picture."""
TILTS = -0.9, 0.9
"""The detectors miss a head that lies on a shoulder, unless they look at these angles (radians)."""

FaceGroup = dict[int, Mesh]
"""The faces seen at one position, by the number of the sample frame."""


@dataclass(frozen=True)
class Seats:
    """The usual position of the driver's face and of everyone else's."""

    driver: Square
    """Where the driver's face usually is."""
    others: list[Square] = field(default_factory=list)

    def moved(self, move: CameraMove) -> "Seats":
        """Return where the seats are after the camera has moved."""
        return Seats(move.of_square(self.driver), list(map(move.of_square, self.others)))

    def is_other(self, face: Square) -> bool:
        """Return whether a face matches someone else's seat better than the driver's."""
        return any(_mismatch(face, seat) < _mismatch(face, self.driver) for seat in self.others)


@dataclass(frozen=True)
class Seating:
    """What the survey of a recording found. The signals' provenance holds it, field by field."""

    seats: Seats | None = None
    scene: Scene | None = None
    """The camera's view in which the seats are where `seats` says."""
    faces: int = 1
    """The most people who were seen together."""
    washed_out: bool = False
    """Whether overexposure may have hidden a nearer face than the one that was found."""

    def to_json(self) -> dict[str, Any]:
        return msgspec.json.decode(msgspec.json.encode(self))

    @classmethod
    def from_json(cls, provenance: dict[str, Any]) -> Self:
        return msgspec.convert(provenance, cls)


def matches_position(face: Square, position: Square, max_distance: float = MAX_DISTANCE) -> bool:
    """Return whether a face has a similar size, and is within `max_distance` sides."""
    similar = 1 / SIZE_RANGE < face.side / position.side < SIZE_RANGE
    return similar and face.distance(position) < max_distance * position.side


def find_seats(
    sightings: list[list[Mesh]], width: int, height: int, choice: DriverChoice | None = None
) -> Seats | None:
    """Group the faces of sample frames by position, and pick the driver. None if there is none.

    The camera is aimed at the driver. So, among the faces that `choice` allows and that are more
    than an odd sighting, the driver is the most prominent.
    """
    groups = _group_by_position(sightings)
    candidates = [group for group in groups if _picked(group, choice)]
    if not candidates:
        return None
    if (most := max(map(len, candidates))) > 2:
        candidates = [group for group in candidates if len(group) > max(1, ODD_SHARE * most)]
    driver = max(candidates, key=lambda group: _prominence(_picked(group, choice), width, height))
    seat = _median_square(_picked(driver, choice) if choice and choice.is_region else driver)

    def is_someone_else(group: FaceGroup) -> bool:
        distance = seat.distance(_median_square(group)) / seat.side
        together = [(group[at].square, driver[at].square) for at in group.keys() & driver.keys()]
        # A position near the seat that is never occupied at the same time is the driver, leaning.
        return distance > 2 or any(a.distance(b) > OVERLAP * b.side for a, b in together)

    others = [_median_square(g) for g in groups if g is not driver and is_someone_else(g)]
    return Seats(seat, others)


def find_usual_sample(
    sightings: list[list[Mesh]], width: int, height: int, choice: DriverChoice | None = None
) -> int | None:
    """Return the sample that best shows the commonest position of a face that `choice` allows."""
    groups = [picked for g in _group_by_position(sightings) if (picked := _picked(g, choice))]
    if not groups:
        return None
    commonest = max(groups, key=lambda group: (len(group), _prominence(group, width, height)))
    usual = _median_square(commonest)
    return min(commonest, key=lambda sample: _mismatch(commonest[sample].square, usual))


def count_people(sightings: list[list[Mesh]]) -> int:
    """Return the most people who are plainly seen together, and at least 1."""
    people = 1
    for meshes in sightings:
        faces = [mesh.square for mesh in meshes if mesh.presence >= PERSON_PRESENCE]
        apart = (
            all(face.distance(other) > OVERLAP * max(face.side, other.side) for other in faces[:n])
            for n, face in enumerate(faces)
        )
        people = max(people, sum(apart))
    return people


class FaceFinder:
    """Finds everyone in an image, with nets that the tracker shares."""

    def __init__(self, choice: DriverChoice | None = None) -> None:
        self.detector, self.mesh_net, self._choice = FaceDetector(), MeshNet(), choice

    def find(self, image: GreyImage, thorough: bool = True) -> list[Mesh]:
        """Find the faces. Both ends of a wide image are searched again for small ones.

        If there seems to be nobody, a `thorough` search looks for tilted faces too.
        """
        height, width = image.shape
        short, long = sorted(image.shape)
        areas, choice = [Square(width / 2, height / 2, long)], self._choice
        if long > 1.2 * short:
            side = max(short, 0.6 * long)
            dx, dy = max(width - side, 0) / 2, max(height - side, 0) / 2
            areas += [Square(width / 2 + way * dx, height / 2 + way * dy, side) for way in (-1, 1)]
        if choice and choice.is_region and choice.area.side < long:
            areas.append(choice.area)
        meshes: list[Mesh] = []

        def is_new(face: Square) -> bool:
            return all(face.distance(m.square) > max(m.square.side, face.side) / 2 for m in meshes)

        tilted = [area._replace(roll=roll) for area in areas for roll in TILTS] if thorough else []
        for area in areas + tilted:
            if area.roll and any(mesh.presence >= PRESENCE[1] for mesh in meshes):
                break
            for face in filter(is_new, self.detector.find(image, area)):
                mesh = self.mesh_net.confirm(image, face)
                if mesh and is_new(mesh.square):
                    meshes.append(mesh)
        return meshes


def _picked(group: FaceGroup, choice: DriverChoice | None) -> FaceGroup:
    return {at: mesh for at, mesh in group.items() if not choice or choice.selects(mesh.square)}


def _prominence(group: FaceGroup, width: int, height: int) -> float:
    """Rate a face by how large, central, present, clear, upright and frontal it is."""
    position = _median_square(group)
    off_centre = math.hypot(position.x / width - 0.5, (position.y / height - 0.5) / 2)
    facing = np.mean([math.cos(math.radians(mesh.head_pose[1])) for mesh in group.values()])
    presence = np.median([mesh.presence for mesh in group.values()])
    weight = float(facing * np.interp(presence, PRESENCE, PRESENCE_WEIGHTS))
    weight *= max(math.cos(position.roll), MIN_UPRIGHT_WEIGHT)
    return position.side**2 * (1 - off_centre) * weight * math.sqrt(len(group))


def _group_by_position(sightings: list[list[Mesh]]) -> list[FaceGroup]:
    groups: list[FaceGroup] = []
    for sample, meshes in enumerate(sightings):
        for mesh in meshes:
            free = [group for group in groups if sample not in group]
            group = min(free, key=lambda g: _mismatch(mesh.square, _median_square(g)), default=None)
            if group is None or not matches_position(mesh.square, _median_square(group)):
                groups.append(group := {})
            group[sample] = mesh
    return groups


def _median_square(group: FaceGroup) -> Square:
    return Square(*np.median(np.array([mesh.square for mesh in group.values()]), axis=0).tolist())


def _mismatch(face: Square, seat: Square) -> float:
    return face.distance(seat) / seat.side + 2 * abs(math.log(face.side / seat.side))
