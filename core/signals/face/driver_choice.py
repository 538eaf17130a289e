"""The analyst's choice of which face is the driver."""

from typing import NamedTuple

from .square import Square

ON_FACE_DISTANCE = 0.6
"""How far from a face's centre a point still lies on it, in face sides."""


class DriverChoice(NamedTuple):
    """A point on the driver's face or, if it has a size, the region of the seat. In pixels."""

    x: int
    y: int
    width: int = 0
    height: int = 0
    frame: int | None = None
    """The frame that the analyst was looking at."""

    @property
    def is_region(self) -> bool:
        return self.width > 0 and self.height > 0

    @property
    def area(self) -> Square:
        """The square that holds the region; of no size for a point."""
        side = max(self.width, self.height)
        return Square(self.x + self.width / 2, self.y + self.height / 2, side)

    def selects(self, face: Square) -> bool:
        """Return whether a face is at the point, or has its centre in the region."""
        if self.is_region:
            return 0 <= face.x - self.x <= self.width and 0 <= face.y - self.y <= self.height
        return face.distance(self.area) <= ON_FACE_DISTANCE * face.side

    def is_inside_image(self, width: int, height: int) -> bool:
        """Return whether any part of the choice is inside an image of this size."""
        return -self.width <= self.x < width and -self.height <= self.y < height

    def __str__(self) -> str:
        size = f",{self.width},{self.height}" if self.is_region else ""
        return f"{'in the region' if size else 'at'} {self.x},{self.y}{size}"
