"""Derive a drive's states, events and metrics from the model's output and the corrections."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..events import (
    STATE_BITS,
    Blinks,
    Definitions,
    EventKey,
    EventRecord,
    Events,
    KindOverrides,
    LabelSource,
    ModelConfidence,
    Runs,
    find_blinks,
    list_detected_lowerings,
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
    trimmed_yawns: NDArray[np.void] | None = None
    """Records of the yawns that the trim cuts. They are not listed, but still explain closures."""

    @cached_property
    def runs(self) -> Runs:
        """The corrected eye states, run-length encoded."""
        runs = Runs.from_codes(self._merge_codes(), self.times)
        return runs.without_slivers(list_detected_lowerings(self.model), self.model.state)

    @cached_property
    def states(self) -> NDArray[np.int8]:
        """An `EyeState` for each frame, with the reviewer's corrections."""
        return self._frame_codes & np.int8(STATE_BITS)

    @cached_property
    def corrected(self) -> NDArray[np.bool_]:
        """The frames whose state the reviewer has set or confirmed."""
        return self._frame_codes >= LabelSource.SET.value

    @cached_property
    def _frame_codes(self) -> NDArray[np.int8]:
        """The code of each frame's run. Patching is several times quicker than expanding runs."""
        self.runs.write_changes(codes := self._merge_codes())
        return codes

    def _merge_codes(self) -> NDArray[np.int8]:
        # Every code of the reviewer's is above every state of the model's.
        return np.maximum(self.codes, self.model.state)

    @cached_property
    def blinks(self) -> Blinks:
        return find_blinks(self.runs)

    @cached_property
    def records(self) -> NDArray[np.void]:
        """The events that cannot be read from the eye states."""
        return tabulate_records(self.model, self.verdicts.values())

    @cached_property
    def overrides(self) -> KindOverrides:
        """Which blinks have their kind from a yawn or from the reviewer."""
        return self.find_overrides(self.blinks)

    def find_overrides(self, blinks: Blinks) -> KindOverrides:
        """Return the same for other blinks, under these yawns."""
        records = self.records
        if self.trimmed_yawns is not None:
            records = np.concatenate([records, self.trimmed_yawns])
        return KindOverrides.find(blinks, records, self.times, self.model)

    @cached_property
    def events(self) -> Events:
        return list_events(
            self.overrides, self.records, self.times, self.model, self.confidence, self.definitions
        )

    @cached_property
    def perclos(self) -> Perclos:
        return Perclos(self.blinks, counts_blinks=self.definitions.perclos_counts_blinks)

    @cached_property
    def ors(self) -> OrsEstimator:
        return OrsEstimator(self.overrides, self.model.one_eyed)
