"""Events such as blinks, yawns and nods, one at a time and as a table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..eyes import BLINK_KINDS, EventKind
from ..eyes.kinds import TAG_PREFIX
from ..signals import Mask


class EventStatus(StrEnum):
    """What the reviewer has done with an event."""

    UNREVIEWED = "unreviewed"
    CONFIRMED = "confirmed"
    EDITED = "edited"
    REJECTED = "rejected"


class RejectionReason(StrEnum):
    """The usual reasons for rejecting an event. Any other text is allowed too."""

    LOOKING_DOWN = "looking down"
    GLARE = "glare"
    NOT_VISIBLE = "not visible"


EYES_HIDDEN_REASONS = (RejectionReason.GLARE, RejectionReason.NOT_VISIBLE)
SLEEP_KINDS = (EventKind.MICROSLEEP, EventKind.POSSIBLE_MICROSLEEP)
"""The kinds that a drive's conclusion rests on. Editing one is no verdict on it."""


@dataclass(frozen=True)
class Event:
    """One event, with its position, its length and the reviewer's verdict."""

    kind: EventKind
    start_frame: int
    end_frame: int
    """The last frame that belongs to the event."""
    start_s: float
    end_s: float
    duration_ms: float
    closed_ms: float
    status: EventStatus
    cut_off: bool
    """Whether unknown time or an end of the recording hides how long it really lasted."""
    in_yawn: bool
    confidence: float
    """The model's probability, or NaN. For a possible microsleep, that the eyes are closed."""
    reason: str

    @property
    def reviewed(self) -> bool:
        """Whether it has a verdict, or was edited and is not one of the `SLEEP_KINDS`."""
        if self.status is EventStatus.EDITED:
            return self.kind not in SLEEP_KINDS
        return self.status is not EventStatus.UNREVIEWED


@dataclass(frozen=True, eq=False)
class Events:
    """A table of events, sorted by start, with a column for each field of `Event`."""

    kind: NDArray[np.str_]
    start_frame: NDArray[np.intp]
    end_frame: NDArray[np.intp]
    start_s: NDArray[np.float64]
    end_s: NDArray[np.float64]
    duration_ms: NDArray[np.float64]
    closed_ms: NDArray[np.float64]
    status: NDArray[np.str_]
    cut_off: NDArray[np.bool_]
    in_yawn: NDArray[np.bool_]
    confidence: NDArray[np.float64]
    reason: NDArray[np.object_]

    def __len__(self) -> int:
        return len(self.kind)

    def __getitem__(self, row: int) -> Event:
        values: dict[str, Any] = {name: getattr(self, name).item(row) for name in EVENT_FIELDS}
        values.update(kind=EventKind(values["kind"]), status=EventStatus(values["status"]))
        return Event(**values)

    def __iter__(self) -> Iterator[Event]:
        return (self[row] for row in range(len(self)))

    @property
    def not_rejected(self) -> "Events":
        """The events that are not rejected."""
        return self.where(self.status != EventStatus.REJECTED)

    @property
    def reviewed(self) -> Mask:
        """`Event.reviewed` of each row. The queue, reports, studies and exports all count this."""
        reviewed = self.status != EventStatus.UNREVIEWED
        edited = np.flatnonzero(reviewed)
        edited = edited[self.status[edited] == EventStatus.EDITED]
        reviewed[edited] = ~np.isin(self.kind[edited], SLEEP_KINDS)
        return reviewed

    @property
    def is_blink(self) -> Mask:
        """The rows that are blinks of any kind."""
        return self.of_kinds(BLINK_KINDS)

    @property
    def is_tag(self) -> Mask:
        """The rows that are marks of a team's own tags."""
        return np.char.startswith(self.kind, TAG_PREFIX)

    def of_kinds(self, kinds: Iterable[EventKind]) -> Mask:
        """Mark the rows that are of any of these kinds."""
        return np.isin(self.kind, list(kinds))

    def where(self, chosen: Mask) -> "Events":
        """Select the rows of a mask."""
        rows = np.flatnonzero(chosen)
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            rows = slice(rows[0], rows[-1] + 1)  # Neighbours need no copy.
        return Events(*(getattr(self, name)[rows] for name in EVENT_FIELDS))

    def overlapping(self, first: int, last: int) -> "Events":
        """Select the events that share a frame with an interval."""
        return self.where((self.start_frame <= last) & (self.end_frame >= first))

    def at(self, frame: int) -> Event | None:
        """Return the event on a frame, preferring one of the lids, then one not rejected."""
        return min(
            self.overlapping(frame, frame),
            key=lambda each: (not each.kind.spec.lowers_lids, each.status is EventStatus.REJECTED),
            default=None,
        )

    def after(self, frame: int) -> Event | None:
        """Return the first event that starts after a frame."""
        row = int(np.searchsorted(self.start_frame, frame, side="right"))
        return self[row] if row < len(self) else None

    def before(self, frame: int) -> Event | None:
        """Return the last event that starts before a frame."""
        row = int(np.searchsorted(self.start_frame, frame)) - 1
        return self[row] if row >= 0 else None


EVENT_FIELDS = tuple(field.name for field in fields(Event))
