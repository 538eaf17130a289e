"""All that follows from the model's layer, the reviewer's layer and the definitions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..events.blinks import Blinks, find_blinks
from ..events.definitions import Definitions
from ..events.events import Events
from ..events.listing import Confidence, Entry, Key, Yawning, list_events, tabulate
from ..events.runs import Mark, Runs
from ..eyes.states import ModelStates
from ..sleepiness.ors import OrsEstimator
from ..sleepiness.perclos import Perclos
from ..video.times import FrameTimes


@dataclass(frozen=True, eq=False)
class Findings:
    """Never changed: each edit makes new findings, whose parts are worked out when asked for."""

    times: FrameTimes
    model: ModelStates
    confidence: Confidence
    codes: NDArray[np.int8]
    verdicts: dict[Key, Entry]
    definitions: Definitions

    @cached_property
    def runs(self) -> Runs:
        # Every code of the reviewer's is above every state of the model's.
        codes = np.maximum(self.codes, self.model.state)
        return Runs.of(codes, self.times).without_slivers()

    @cached_property
    def states(self) -> NDArray[np.int8]:
        return self.runs.per_frame(self.runs.state)

    @cached_property
    def corrected(self) -> NDArray[np.bool_]:
        return self.runs.per_frame(~self.runs.marked(Mark.MODEL))

    @cached_property
    def blinks(self) -> Blinks:
        return find_blinks(self.runs)

    @cached_property
    def listed(self) -> NDArray[np.void]:
        return tabulate(self.model, self.verdicts.values())

    @cached_property
    def yawning(self) -> Yawning:
        return Yawning(self.listed, self.times)

    @cached_property
    def events(self) -> Events:
        return list_events(
            self.blinks,
            self.listed,
            self.times,
            self.model,
            self.confidence,
            self.yawning,
            self.definitions,
        )

    @cached_property
    def perclos(self) -> Perclos:
        return Perclos(self.blinks, counts_blinks=self.definitions.perclos_counts_blinks)

    @cached_property
    def ors(self) -> OrsEstimator:
        blinks = self.blinks
        in_yawn = self.yawning.covers(blinks.start_s, blinks.end_s)
        return OrsEstimator(blinks, in_yawn, self.model.one_eyed)
