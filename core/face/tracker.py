"""Following the driver's face, and nobody else's, from frame to frame."""

from dataclasses import replace

from .choice import DriverChoice
from .detector import FaceDetector
from .mesh import LIKELY, SURE, Mesh, MeshNet
from .seats import Seats, faces_in, find_seats, fits
from .square import Picture, Square
from .track import Track

SEARCH_SIDES = 3.5
"""The area searched for a lost face, in face sides."""
MISFRAMED, MOST_FITS = 0.08, 4
"""A face that is more than this many sides from where it was looked for is fitted again."""


class DriverTracker:
    def __init__(self, seats: Seats | None = None, choice: DriverChoice | None = None) -> None:
        self.track = Track(seats)
        self._choice = choice
        self._detector = FaceDetector()
        self._mesh_net = MeshNet()

    def faces_in(self, picture: Picture) -> list[Mesh]:
        return faces_in(picture, self._detector, self._mesh_net, self._choice)

    def follow(self, picture: Picture, time_s: float) -> Mesh | None:
        height, width = picture.shape
        seats = self.track.seats or find_seats(
            [self.faces_in(picture)], width, height, self._choice
        )
        self.track = replace(self.track, seats=seats, in_view=False, now_s=time_s)
        if seats is None:
            return None
        last = self.track.recent
        # The mesh can see a face in half of one, so only a detector may end an absence.
        mesh = self.refit(picture, last) if last and self.track.others is None else None
        if mesh is None:
            self.track = replace(self.track, others=self._others(picture, seats))
            mesh = self._search(picture, seats, last)
        if mesh is None or not self._may_be_driver(mesh.square, seats):
            return None
        self.track = Track(seats, in_view=True, last=mesh.square, last_s=time_s, now_s=time_s)
        return mesh

    def refit(self, picture: Picture, near: Square) -> Mesh | None:
        """The mesh of the face that was there a moment ago, fitted until it is well framed."""
        mesh, area = None, near
        for fitted in range(MOST_FITS):
            # Left to wander, an unsure mesh settles on a headrest.
            mesh = self._mesh_net.fit(picture, area, SURE if fitted else LIKELY)
            if mesh is None or _framed(mesh.square, area):
                break
            area = mesh.square
        return mesh if mesh and fits(mesh.square, near) else None

    def _may_be_driver(self, face: Square, seats: Seats) -> bool:
        outside = self._choice and self._choice.is_region and not self._choice.picks(face)
        watched = any(fits(face, other, reach=0.8) for other in self.track.others or ())
        return not (outside or watched or seats.is_other(face))

    def _others(self, picture: Picture, seats: Seats) -> tuple[Square, ...]:
        """While the driver is lost, follow the others, in case one leans into the empty seat."""
        if self.track.others is not None:
            meshes = [self.refit(picture, other) for other in self.track.others]
            return tuple(mesh.square for mesh in meshes if mesh)
        meshes = [self._mesh_net.confirm(picture, seat) for seat in seats.others]
        faces = [mesh.square for mesh in meshes if mesh and seats.is_other(mesh.square)]
        driver = self.track.last
        return tuple(face for face in faces if not (driver and fits(face, driver, reach=0.5)))

    def _search(self, picture: Picture, seats: Seats, last: Square | None) -> Mesh | None:
        places = [seats.driver]
        if last and last.distance(seats.driver) > last.side / 2:
            places.append(last)
        for place in places:
            area = Square(place.x, place.y, min(place.side * SEARCH_SIDES, max(picture.shape)))
            for face in self._detector.find(picture, area):
                mesh = self._mesh_net.confirm(picture, face, LIKELY)
                if mesh and fits(mesh.square, place) and self._may_be_driver(mesh.square, seats):
                    return mesh
        return None


def _framed(face: Square, area: Square) -> bool:
    resized, turned = abs(face.side / area.side - 1), abs(face.roll - area.roll)
    return max(face.distance(area) / area.side, resized, turned / 2) <= MISFRAMED
