"""Derive a drive's states, events and metrics from the model's output and the corrections."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..events import (
    Blinks,
    Definitions,
    EventKey,
    EventRecord,
    Events,
    LabelSource,
    ModelConfidence,
    Runs,
    YawnTime,
    find_blinks,
    list_events,
    tabulate_records,
)
from ..eyes import ModelStates
from ..video import FrameTimes
from .ors import OrsEstimator
from .perclos import Perclos


@dataclass(frozen=True, eq=False)
class Findings:
    """The results of one set of corrections, computed on demand. Each edit makes a new one."""

    times: FrameTimes
    model: ModelStates
    confidence: ModelConfidence
    codes: NDArray[np.int8]
    """For each frame, the reviewer's `LabelSource` plus `EyeState`; 0 where there is none."""
    verdicts: dict[EventKey, EventRecord]
    definitions: Definitions

    @cached_property
    def runs(self) -> Runs:
        """The corrected eye states, run-length encoded."""
        # Every code of the reviewer's is above every state of the model's.
        codes = np.maximum(self.codes, self.model.state)
        return Runs.from_codes(codes, self.times).without_slivers()

    @cached_property
    def states(self) -> NDArray[np.int8]:
        """An `EyeState` for each frame, with the reviewer's corrections."""
        return self.runs.per_frame(self.runs.state)

    @cached_property
    def corrected(self) -> NDArray[np.bool_]:
        """The frames whose state the reviewer has set or confirmed."""
        return self.runs.per_frame(~self.runs.has_source(LabelSource.MODEL))

    @cached_property
    def blinks(self) -> Blinks:
        return find_blinks(self.runs)

    @cached_property
    def records(self) -> NDArray[np.void]:
        """The events that cannot be read from the eye states."""
        return tabulate_records(self.model, self.verdicts.values())

    @cached_property
    def yawn_time(self) -> YawnTime:
        return YawnTime(self.records, self.times)

    @cached_property
    def events(self) -> Events:
        return list_events(
            self.blinks,
            self.records,
            self.times,
            self.model,
            self.confidence,
            self.yawn_time,
            self.definitions,
        )

    @cached_property
    def perclos(self) -> Perclos:
        return Perclos(self.blinks, counts_blinks=self.definitions.perclos_counts_blinks)

    @cached_property
    def ors(self) -> OrsEstimator:
        blinks = self.blinks
        in_yawn = self.yawn_time.covers(blinks.start_s, blinks.end_s)
        return OrsEstimator(blinks, in_yawn, self.model.one_eyed)
