"""Following the driver's face, and nobody else's, from frame to frame."""

from .choice import DriverChoice
from .detector import FaceDetector
from .mesh import LIKELY, Mesh, MeshNet
from .seats import Seats, faces_in, find_seats, fits
from .square import Picture, Square

SEARCH_SIDES = 3.5
"""The area searched for a lost face, in face sides."""
MEMORY_S = 1.0
"""For this long, a lost face is also looked for where it was last seen."""
JUMP = 0.08
"""A face that moved more than this many sides since the last frame is fitted again."""
EMPTY_CABIN_S = 0.25
"""How often a picture is searched while nobody has been seen at all."""


class DriverTracker:
    def __init__(self, seats: Seats | None = None, choice: DriverChoice | None = None) -> None:
        """Without `seats`, they are taken from the first picture that shows a possible driver."""
        self.seats = seats
        self.choice = choice
        self._detector = FaceDetector()
        self._mesh_net = MeshNet()
        self._last: Square | None = None
        self._last_s = 0.0
        self._others: list[Square] | None = None
        """Where the others are while the driver is lost; None while the driver is in view."""
        self._searched_s = -EMPTY_CABIN_S

    def faces_in(self, picture: Picture) -> list[Mesh]:
        return faces_in(picture, self._detector, self._mesh_net, self.choice)

    def remember(self, face: Square, time_s: float) -> None:
        self._last, self._last_s = face, time_s

    def follow(self, picture: Picture, time_s: float) -> Mesh | None:
        if self.seats is None and time_s - self._searched_s >= EMPTY_CABIN_S:
            self._searched_s = time_s
            height, width = picture.shape
            self.seats = find_seats([self.faces_in(picture)], width, height, self.choice)
        if self.seats is None:
            return None
        last = self._last if time_s - self._last_s <= MEMORY_S else None
        # The mesh can see a face in half of one, so only a detector may end an absence.
        mesh = self._track(picture, last) if last and self._others is None else None
        if mesh is None:
            self._watch_others(picture, self.seats)
            mesh = self._search(picture, self.seats, last)
        if mesh is None or not self._may_read(mesh.square, self.seats):
            return None
        self._others = None
        self.remember(mesh.square, time_s)
        return mesh

    def _may_read(self, face: Square, seats: Seats) -> bool:
        outside = self.choice and self.choice.is_region and not self.choice.picks(face)
        watched = any(fits(face, other, reach=0.8) for other in self._others or ())
        return not (outside or watched or seats.is_other(face))

    def _watch_others(self, picture: Picture, seats: Seats) -> None:
        """While the driver is lost, follow the others, in case one leans into the empty seat."""
        if self._others is None:
            meshes = [self._mesh_net.confirm(picture, seat) for seat in seats.others]
            faces = [mesh.square for mesh in meshes if mesh and seats.is_other(mesh.square)]
            driver = self._last
            self._others = [f for f in faces if not (driver and fits(f, driver, reach=0.5))]
        else:
            meshes = [self._track(picture, other) for other in self._others]
            self._others = [mesh.square for mesh in meshes if mesh]

    def _track(self, picture: Picture, last: Square) -> Mesh | None:
        mesh = self._mesh_net.fit(picture, last, LIKELY)
        if mesh and mesh.square.distance(last) > JUMP * last.side:
            mesh = self._mesh_net.fit(picture, mesh.square, LIKELY)
        return mesh if mesh and fits(mesh.square, last) else None

    def _search(self, picture: Picture, seats: Seats, last: Square | None) -> Mesh | None:
        places = [seats.driver]
        if last and last.distance(seats.driver) > last.side / 2:
            places.append(last)
        for place in places:
            area = Square(place.x, place.y, min(place.side * SEARCH_SIDES, max(picture.shape)))
            for face in self._detector.find(picture, area):
                mesh = self._mesh_net.confirm(picture, face, LIKELY)
                if mesh and fits(mesh.square, place) and self._may_read(mesh.square, seats):
                    return mesh
        return None
