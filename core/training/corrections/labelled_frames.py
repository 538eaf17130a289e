"""Read the frames of one review whose eye state a reviewer corrected or confirmed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...events import Definitions, Events, EventStatus, RejectionReason
from ...eyes import EventKind, EyeState, ModelStates, NormalisedSignals, calibrate, classify
from ...eyes.classifiers import MIN_GLANCE_S, EyeClassifier, eye_net_version
from ...review import LIDS_DOWN, Review
from ...signals import IndexArray, Interval, Intervals, Mask, Signals, load_signals
from ...utils import LidwatchError

MIN_GAP_S = 0.5
"""Reviewed frames that are closer than this are too alike to be in different folds."""
LONG_INTERVAL_S = 10
UPHELD = EventStatus.CONFIRMED, EventStatus.EDITED


@dataclass(frozen=True, eq=False)
class LabelledFrames:
    """One review's signals and eye states. Each array has one value for every frame."""

    folder: Path
    synthetic: bool
    signals: Signals
    fully_open: list[Interval]
    trim_range: Interval
    definitions: Definitions
    model: ModelStates
    """The output of the classifier that the review uses now."""
    reviewed: Mask
    states: NDArray[np.int8]
    """The states with the reviewer's corrections applied. The eyes are open in `glances`."""
    glances: Intervals
    """What was rejected as looking down, or confirmed as a look down, unless it was brief."""
    microsleeps: Intervals
    """Those that the reviewer confirmed, resized or added."""
    unreviewed_microsleeps: Intervals
    unreviewed_blinks: Intervals
    """Those that close fully."""

    @classmethod
    def from_review(cls, folder: Path) -> Self:
        """Read a review, which must be fully analysed by the eye net."""
        with Review.open(folder, read_only=True) as review:
            state, signals = review.state, load_signals(folder, embedding=True)
            if not (signals and signals.is_complete and state.model.provenance):
                raise LidwatchError(f"{folder}: its analysis is not finished; analyse it first")
            if not eye_net_version(signals):
                raise LidwatchError(
                    f"{folder}: its signals were not measured by the eye net;"
                    " retrain from reviews of video"
                )
            events, times = state.events, signals.times

            def select(rows: Mask) -> Intervals:
                return Intervals(events.start_frame[rows], events.end_frame[rows], times)

            # Frames that were labelled since the verdict keep that label.
            in_glance = select(_are_glances(events)).mask & ~np.isin(state.states, LIDS_DOWN)
            microsleeps = events.kind == EventKind.MICROSLEEP
            brief = events.closed_ms <= 1000 * MIN_GLANCE_S
            unreviewed = events.status == EventStatus.UNREVIEWED
            return cls(
                folder,
                state.synthetic,
                signals,
                [(first, last) for first, last in state.model.provenance.get("fully_open", ())],
                state.trim_range,
                state.definitions,
                state.model,
                state.corrected | in_glance,
                np.where(in_glance, EyeState.OPEN, state.states).astype(np.int8),
                Intervals.from_mask(in_glance, times),
                select(microsleeps & np.isin(events.status, UPHELD)),
                select(microsleeps & unreviewed),
                select(
                    events.of_kinds([EventKind.BLINK, EventKind.LONG_BLINK]) & brief & unreviewed
                ),
            )

    @cached_property
    def normalised(self) -> NormalisedSignals:
        return NormalisedSignals(self.signals, calibrate(self.signals, self.fully_open))

    @cached_property
    def labelled(self) -> Mask:
        """The reviewed frames that can be trained on: their state is known, and an eye is seen."""
        return self.reviewed & (self.states != EyeState.UNKNOWN) & self.normalised.any_eye_visible

    @cached_property
    def intervals(self) -> list[IndexArray]:
        """The labelled frames, grouped into the intervals that cross-validation keeps whole.

        A long interval is divided, but only where the eyes are open and not looking down.
        """
        times, groups = self.signals.times, []
        divisible = (self.states == EyeState.OPEN) & ~self.glances.mask
        # A glance stays in one piece even if the eyes are lost in the middle of it.
        spans = Intervals.from_mask(self.labelled | self.glances.mask, times).merged(MIN_GAP_S)
        for first, last in spans[spans.any(self.labelled)]:
            frames = first + np.flatnonzero(self.labelled[first : last + 1])
            blocks = (times.starts[frames] - times.starts[first]) // LONG_INTERVAL_S
            pieces = np.maximum.accumulate(np.where(divisible[frames], blocks, 0))
            groups += np.split(frames, np.flatnonzero(np.diff(pieces)) + 1)
        return groups

    def classify_with(self, classifier: EyeClassifier) -> ModelStates:
        """Return another classifier's output, trimmed as the review is."""
        return classify(self.signals, classifier, self.fully_open).trimmed(self.trim_range)


def _are_glances(events: Events) -> Mask:
    """Mark the long lowerings of the lids that the reviewer has judged to be looks down."""
    rejected = (events.status == EventStatus.REJECTED) & (
        events.reason == RejectionReason.LOOKING_DOWN.value
    )
    rejected &= events.is_blink | (events.kind == EventKind.POSSIBLE_MICROSLEEP)
    upheld = (events.kind == EventKind.LOOK_DOWN) & np.isin(events.status, UPHELD)
    return (rejected | upheld) & (events.duration_ms > 1000 * MIN_GLANCE_S)
