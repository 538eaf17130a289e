"""Count a drive's microsleeps, with the possible ones as a second number."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from ..eyes import EVENT_RULES, EventKind, ModelStates
from ..utils import format_count
from .events import Events, EventStatus


class MicrosleepCounts(NamedTuple):
    """The microsleeps and possible microsleeps that are not rejected. `str()` gives both."""

    microsleeps: int
    possible: int | None
    """None if they were not looked for, as in a blind review or an analysis under older rules."""

    @classmethod
    def of(cls, events: Events, model: ModelStates) -> Self:
        """Count them among the events that follow from this model output."""
        standing = events.status != EventStatus.REJECTED
        microsleeps, possible = (
            int(np.count_nonzero(standing & (events.kind == kind)))
            for kind in (EventKind.MICROSLEEP, EventKind.POSSIBLE_MICROSLEEP)
        )
        return cls(microsleeps, possible if possible or has_current_rules(model) else None)

    @classmethod
    def total(cls, counts: Iterable["MicrosleepCounts"]) -> Self:
        """Add up the counts of several drives."""
        counts = list(counts)
        possible = [each.possible for each in counts if each.possible is not None]
        return cls(sum(each.microsleeps for each in counts), sum(possible) if possible else None)

    def __str__(self) -> str:
        text = format_count(self.microsleeps, "microsleep")
        return text if self.possible is None else f"{text}, {self.possible:,} possible"


def has_current_rules(model: ModelStates) -> bool:
    """Return whether eye states were made under `EVENT_RULES`.

    Older ones keep the events that they had, so that no count changes until they are re-run.
    """
    return model.provenance.get("event_rules") == EVENT_RULES
