"""Track the driver's face, and no other, from frame to frame and through moves of the camera."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import msgspec
import numpy as np

from .camera_moves import STILL, CameraMove, Scene
from .driver_choice import DriverChoice
from .eye_net import SEEN, EyeNet
from .mediapipe_nets import CONFIDENT_LOGIT, LIKELY_LOGIT, Mesh
from .seats import (
    PERSON_PRESENCE,
    TILTS,
    FaceFinder,
    Seating,
    Seats,
    find_seats,
    matches_position,
)
from .square import GreyImage, Square

MEMORY_S = 1.0
"""For this long, a lost face is also looked for where it was last seen."""
NEARBY = 0.25
"""Faces that are this close, in face sides, are in the same position."""
SEARCH_SIDES = 3.5
"""The area searched for a lost face, in face sides."""
TURN_S, TURNS = 0.4, 8
"""Rarer searches take turns of this length, in a round of so many: first one for each tilt."""
CAMERA_TURNS, SURVEYED_SEAT_TURNS = (3, 7), (2, 6)
"""The turns in which the camera is checked, and a seat that the driver has left."""
IN_SEAT, SETTLED_S = 1.0, 4.0
"""A driver who stays over this many face sides from the seat, for this long, has moved it."""
MAX_FRAMING_ERROR, MAX_FITS = 0.08, 4
"""A face that is more than this many sides from where it was looked for is fitted again."""
FAINT_LOGIT, HELD_EYE_LOGIT = -7.0, 2.0
HELD_SIZE, HELD_DISTANCE, HELD_DEGREES = 0.12, 0.35, 14
"""How far a faint face may differ from the last clear one: shares of its side, and in pose."""
REQUIRED_FIELDS = {"seats", "in_view", "last", "last_s", "others", "now_s"}


@dataclass(frozen=True)
class TrackerState:
    """What the tracker carries from one frame to the next.

    An unfinished analysis stores it under these field names, in order to resume.
    """

    seats: Seats | None = None
    """Where the seats are now. If None, the first image that shows a possible driver says."""
    in_view: bool = False
    last: Square | None = None
    last_s: float = 0.0
    others: tuple[Square, ...] | None = None
    """Where the other people are, once the driver is lost."""
    now_s: float = -MEMORY_S
    clear: tuple[Square, float, float] | None = None
    """The square, pitch and yaw of the face when the mesh was last confident of it."""
    presumed: bool = False
    """Whether the driver's seat is just where a face was found, and not the survey's."""
    left_seat_s: float | None = None
    """Since when the driver has been away from the seat."""

    @property
    def recent(self) -> Square | None:
        """Where the face was last seen, unless that was over `MEMORY_S` ago."""
        return self.last if self.now_s - self.last_s <= MEMORY_S else None

    def continues_from(self, before: Self) -> bool:
        """Return whether tracking every frame since `before` would have given this state too."""
        if self.in_view != before.in_view:
            return False
        if self.in_view and self.last and before.last:
            return matches_position(self.last, before.last, NEARBY)
        if self.seats != before.seats and not _are_alike(self.seats, before.seats):
            return False
        remembered = before.recent is None or self.last == before.last
        return remembered and all(
            any(matches_position(now, then, NEARBY) for now in self.others or ())
            for then in before.others or ()
        )

    def to_json(self) -> dict[str, Any]:
        return msgspec.json.decode(msgspec.json.encode(self))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Read a stored state. Raises `ValueError` if a field is missing or has the wrong type."""
        if REQUIRED_FIELDS - set(stored):
            raise ValueError("a field of the tracker's state is missing")
        return msgspec.convert(stored, cls)


class DriverTracker:
    """Tracks the driver's face, and searches for it again when it is lost."""

    def __init__(
        self,
        seating: Seating | None = None,
        choice: DriverChoice | None = None,
        eye_net: EyeNet | None = None,
    ) -> None:
        """Without an `eye_net` to check it, a faint face is let go."""
        self._seating = seating or Seating()
        self.state = TrackerState(self._seating.seats)
        self._choice, self._eye_net = choice, eye_net
        self._finder = FaceFinder(choice)
        self._detector, self._mesh_net = self._finder.detector, self._finder.mesh_net

    def track_frame(self, image: GreyImage, time_s: float) -> Mesh | None:
        """Advance to the next frame, and return the driver's mesh if the face is in view."""
        before = self.state
        self.state = replace(before, in_view=False, now_s=time_s)
        turn = int(time_s // TURN_S) % TURNS if time_s // TURN_S > before.now_s // TURN_S else None
        if before.seats is None:
            self._presume_seats(image)
        elif before.presumed and turn in SURVEYED_SEAT_TURNS:
            self._return_to_surveyed_seat(image)
        if not (seats := self.state.seats):
            return None
        # The mesh can be fooled by half a face, so only the detector may find a lost one again.
        unbroken = self.state.recent if self.state.others is None else None
        mesh = unbroken and self.refit(image, unbroken)
        if mesh is None:
            just_lost = before.others is None or (turn is not None and self.state.recent)
            check_camera = bool(just_lost or turn in CAMERA_TURNS)
            # With company, a moved camera may have put someone else where the driver was.
            first = check_camera and bool(seats.others)
            move = self._follow_camera(image) if first else STILL
            mesh = self._search(image) or (unbroken and self.hold(image, unbroken))
            if mesh is None and check_camera:
                searched = self.state.seats
                if (move if first else self._follow_camera(image)) is None:
                    self._presume_seats(image)
                mesh = None if self.state.seats is searched else self._search(image)
        if mesh is None or not self._may_be_driver(mesh.square):
            return None
        self._accept(mesh)
        return mesh

    def follow(self, image: GreyImage, near: Square) -> Mesh | None:
        """Fit the face that is at `near` in a frame close by, without changing the state."""
        return self.refit(image, near) or self.hold(image, near)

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

    def _accept(self, mesh: Mesh) -> None:
        """Note where the driver is, and move the seat if the driver has settled elsewhere."""
        state, face = self.state, mesh.square
        pitch, yaw, _ = mesh.head_pose.tolist()
        clear = (face, pitch, yaw) if mesh.presence >= CONFIDENT_LOGIT else state.clear
        seats, presumed, left_s = state.seats, state.presumed, None
        if seats and not matches_position(face, seats.driver, IN_SEAT):
            left_s = state.now_s if state.left_seat_s is None else state.left_seat_s
            if state.now_s - left_s > SETTLED_S:
                seats, presumed, left_s = replace(seats, driver=face), True, None
        now_s = state.now_s
        self.state = TrackerState(seats, True, face, now_s, None, now_s, clear, presumed, left_s)

    def _may_be_driver(self, face: Square) -> bool:
        seats, choice = self.state.seats, self._choice
        # A region holds only in the camera's view in which it was drawn.
        bounded = choice and choice.is_region and self._seating.seats in (None, seats)
        outside = bounded and choice and not choice.selects(face)
        is_passenger = any(
            matches_position(face, other, max_distance=0.8) for other in self.state.others or ()
        )
        return not (outside or is_passenger or (seats and seats.is_other(face)))

    def _follow_camera(self, image: GreyImage) -> CameraMove | None:
        """Move the seats as the camera has moved since the survey. None if that cannot be told."""
        surveyed, scene = self._seating.seats, self._seating.scene
        if not (surveyed and scene):
            return STILL
        move = scene.find_move_to(Scene.from_image(image), max(image.shape))
        if move and move != STILL:
            self._move_seats(surveyed.moved(move))
        elif move and not self.state.presumed:
            self._move_seats(surveyed)
        return move

    def _presume_seats(self, image: GreyImage) -> None:
        """Take the seats from the faces in a view unknown to the survey, if that is safe."""
        known, choice = self.state.seats, self._choice
        if known and choice and choice.is_region:
            return
        meshes, (height, width) = self._finder.find(image, thorough=False), image.shape
        if known is None:
            self.state = replace(self.state, seats=find_seats([meshes], width, height, choice))
            return
        meshes = [mesh for mesh in meshes if mesh.presence >= PERSON_PRESENCE]
        faces = sorted(mesh.square for mesh in meshes)
        others = [*known.others, *(self.state.others or ())]
        if not faces or any(matches_position(f, other, 0.5) for f in faces for other in others):
            return
        if not known.others:
            self._move_seats(find_seats([meshes], width, height), presumed=True)
        elif len(faces) == 1 + len(known.others):
            # However the camera turns, people keep their order from left to right.
            driver = faces.pop(sum(other.x < known.driver.x for other in known.others))
            self._move_seats(Seats(driver, faces), presumed=True)

    def _return_to_surveyed_seat(self, image: GreyImage) -> None:
        """Give up a presumed seat if the driver's own is taken, by a face other than this one."""
        surveyed, last = self._seating.seats, self.state.recent
        if not surveyed or self._follow_camera(image) != STILL:
            return
        for face in self._find_near(image, surveyed.driver):
            elsewhere = last is None or not matches_position(face.square, last, 0.5)
            if elsewhere and not surveyed.is_other(face.square):
                self._move_seats(surveyed)
                self.state = replace(self.state, last=None, clear=None)
                return

    def _move_seats(self, seats: Seats | None, presumed: bool = False) -> None:
        if presumed != self.state.presumed or not _are_alike(seats, self.state.seats):
            self.state = replace(self.state, seats=seats, presumed=presumed, others=None)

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

    def _search(self, image: GreyImage) -> Mesh | None:
        """Look for the lost driver in the seat, and where the face was last or at a tilt."""
        if not (seats := self.state.seats):
            return None
        self.state = replace(self.state, others=self._track_others(image, seats))
        positions, last = [seats.driver], self.state.recent
        if last and max(last.distance(seats.driver) / last.side, abs(last.roll)) > 0.5:
            positions.append(last)
        elif (turn := int(self.state.now_s // TURN_S) % TURNS) < len(TILTS):
            positions.append(seats.driver._replace(roll=TILTS[turn]))
        found = (mesh for position in positions for mesh in self._find_near(image, position))
        return next((mesh for mesh in found if self._may_be_driver(mesh.square)), None)

    def _find_near(self, image: GreyImage, position: Square) -> Iterator[Mesh]:
        area = position._replace(side=min(position.side * SEARCH_SIDES, max(image.shape)))
        for face in self._detector.find(image, area):
            mesh = self._mesh_net.confirm(image, face, LIKELY_LOGIT)
            if mesh and matches_position(mesh.square, position):
                yield mesh


def _are_alike(ours: Seats | None, theirs: Seats | None) -> bool:
    """Return whether two sets of seats put the driver in the same position."""
    if not (ours and theirs):
        return ours is theirs
    resized = abs(ours.driver.side / theirs.driver.side - 1)
    return max(ours.driver.distance(theirs.driver) / theirs.driver.side, resized) < NEARBY


def _is_well_framed(face: Square, area: Square) -> bool:
    resized, turned = abs(face.side / area.side - 1), abs(face.roll - area.roll)
    return max(face.distance(area) / area.side, resized, turned / 2) <= MAX_FRAMING_ERROR
