"""Find the blinks whose kind is decided by a yawn or the reviewer, and not by the definitions."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..eyes import EventKind, ModelStates
from ..signals import Mask
from ..video import FrameTimes
from .blinks import Blinks
from .counts import has_current_rules
from .definitions import DURATION_TOLERANCE_S, SHORTEST_SLEEP_S, Definitions
from .runs import LabelSource
from .yawns import YawnTime

_SHORTER_KINDS = {
    EventKind.MICROSLEEP: EventKind.LONG_BLINK,
    EventKind.HALF_MICROSLEEP: EventKind.HALF_LONG_BLINK,
}


@dataclass(frozen=True, eq=False)
class KindOverrides:
    """Masks with a row for each of the `blinks`. No change of definitions alters them."""

    blinks: Blinks
    in_yawn: Mask
    """It lies in a yawn, whatever the reviewer has said of it."""
    always_microsleep: Mask
    """The reviewer confirmed it as a microsleep."""
    never_microsleep: Mask
    """It is part of a yawn."""
    ignored_by_ors: Mask
    """It is no sign of sleepiness, since a yawn explains it."""

    @classmethod
    def find(
        cls, blinks: Blinks, records: NDArray[np.void], times: FrameTimes, model: ModelStates
    ) -> Self:
        """`records` holds the yawns, as `tabulate_records` lists them."""
        source, bounds = blinks.runs.source, (blinks.start_s, blinks.end_s)
        confirmed = ~blinks.contain(source < LabelSource.CONFIRMED.value)
        asleep = blinks.contain(
            (source == LabelSource.CONFIRMED_SLEEP.value)
            | (source == LabelSource.RESHAPED_SLEEP.value)
        )
        # An edit can leave too little of what was confirmed for it to be sleep.
        asleep &= confirmed | (blinks.duration_s > SHORTEST_SLEEP_S + DURATION_TOLERANCE_S)
        asleep &= blinks.closed_s > 0
        yawning = blinks.contain(source == LabelSource.CONFIRMED_IN_YAWN.value)
        yawning &= confirmed & ~asleep
        if yawning.any():
            yawning &= ~YawnTime(records, times, rejected=True).covers(*bounds)

        yawn_time = YawnTime(records, times)
        if not has_current_rules(model):
            in_yawn = yawn_time.covers(*bounds)
            return cls(blinks, in_yawn, asleep, yawning, (in_yawn | yawning) & ~asleep)
        in_yawn = yawn_time.contains(blinks)
        # What was confirmed before a re-run found the yawn stays what it was.
        yawning |= in_yawn & ~confirmed & ~asleep
        return cls(blinks, in_yawn, asleep, yawning, yawning)

    def classify(self, definitions: Definitions) -> NDArray[np.str_]:
        """Return the `EventKind` of each blink."""
        blinks = self.blinks
        kinds = definitions.classify_blinks(blinks.duration_s, blinks.closed_s, blinks.seen_s)
        rows = np.flatnonzero(self.never_microsleep)
        for kind, shorter in _SHORTER_KINDS.items():
            kinds[rows[kinds[rows] == kind]] = shorter
        kinds[self.always_microsleep] = EventKind.MICROSLEEP
        return kinds
