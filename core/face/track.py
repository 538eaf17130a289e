"""All that the tracker remembers from one frame to the next."""

from dataclasses import dataclass
from typing import Any, Self

from .seats import Seats, fits
from .square import Square

MEMORY_S = 1.0
"""For this long, a lost face is also looked for where it was last seen."""
NEARBY = 0.25
"""In face sides."""


@dataclass(frozen=True)
class Track:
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

    def carries_on(self, before: Self) -> bool:
        """Whether following every frame since `before` would have taught nothing more."""
        if (self.seats, self.in_view) != (before.seats, before.in_view):
            return False
        if self.in_view and self.last and before.last:
            return fits(self.last, before.last, NEARBY)
        remembered = before.recent is None or self.last == before.last
        return remembered and all(
            any(fits(now, then, NEARBY) for now in self.others or ())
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
