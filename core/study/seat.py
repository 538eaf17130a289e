"""Apply the choice of a driver in one drive to the other drives from the same camera."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..review import Review, ReviewState
from ..signals.face import DriverChoice, Seating, Square
from ..utils import MALFORMED, Job, LidwatchError, format_count
from ..video import Recording
from .cameras import change_drives, summarise_failures

SEAT_REACH = 1.5
"""How far a seat extends to each side of the face in it, in face sides."""


class SeatApplied(NamedTuple):
    """What became of the other drives."""

    drives: int
    changed: int
    """How many of them must now be analysed."""
    failures: list[str]

    def __str__(self) -> str:
        drives = format_count(self.drives - len(self.failures), "other drive")
        text = f"The choice holds for {drives} from this camera."
        if self.changed:
            text += f" {self.changed:,} will be measured when opened, or with the study."
        if self.failures:
            text += f" Left as they were:\n{summarise_failures(self.failures)}"
        return text


def find_seat(face: Square, faces: Sequence[Square], width: int, height: int) -> DriverChoice:
    """Return the region round a face, up to halfway to each of the other `faces`.

    A point on the face would not do for other drives, whose drivers are taller or sit elsewhere.
    """
    reach = SEAT_REACH * face.side
    low, high = [max(face.x - reach, 0), 0.0], [min(face.x + reach, width), float(height)]
    for other in (each for each in faces if each != face):
        axis = int(abs(other.y - face.y) > abs(other.x - face.x))
        halfway = (face[axis] + other[axis]) / 2
        if other[axis] < face[axis]:
            low[axis] = max(low[axis], halfway)
        else:
            high[axis] = min(high[axis], halfway)
    return DriverChoice(*map(round, (*low, high[0] - low[0], high[1] - low[1])))


def apply_seat(
    state: ReviewState,
    size: tuple[int, int],
    recordings: Sequence[Path],
    who: str,
    seat: DriverChoice | None,
) -> Job[SeatApplied]:
    """Choose a seat in each recording's review. None goes back to the automatic choice.

    `size` is that of the upright picture in which the seat was drawn.
    """
    seat, changed = seat and seat._replace(frame=None), []

    def choose(review: Review, recording: Recording) -> None:
        if seat and (recording.width, recording.height) != size:
            raise LidwatchError(f"{recording.path.name}: its picture is turned another way")
        settings = review.state.settings
        if seat != settings.driver and not (seat and _is_settled_on(review.state, seat)):
            review.configure(settings.with_driver(seat))
            changed.append(recording.path)

    failures = yield from change_drives(state, recordings, who, choose)
    return SeatApplied(len(recordings), len(changed), failures)


def _is_settled_on(state: ReviewState, seat: DriverChoice) -> bool:
    """Return whether finished results are of the face in this seat, which is not in doubt."""
    signals = state.signals
    if not state.up_to_date or (signals.footage.face_count > 1 and not state.settings.driver):
        return False
    with suppress(*MALFORMED):
        seats = Seating.from_json(signals.provenance).seats
        return seats is not None and seat.selects(seats.driver)
    return False
