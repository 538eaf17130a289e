"""Find the intervals in which the eyes look closed, and describe each for the temporal model."""

from functools import cached_property

import numpy as np

from ..signals import Intervals, Mask, Series, mean_between, moving_mean
from ..utils import expit, logit
from .classifiers.interface import Probabilities
from .normalisation import NormalisedSignals
from .states import EyeState
from .temporal_model import Features

LONG_CLOSURE_S = 0.5015
"""Over 500 ms, allowing for times that are rounded to a millisecond."""
EVIDENCE_LIMIT = 6.0
"""The most log-odds of closed that a frame can contribute."""
UNGRADED_EVIDENCE = 3.5
"""Other measures cannot tell closed from looking down, so closed frames all get this."""
NEARLY_CLOSED = -1.5
"""The log-odds of closed from which a frame may be part of a closure."""
LIDS_TOGETHER, LIDS_LIFTED = 0.85, 0.55
"""The closure by EAR that also makes it so, and the one below which the lids have come apart."""
MAX_FLICKER_S, MAX_GAP_S, MAX_DIP_S = 0.07, 0.3, 1.0
"""What does not split a closure: lifted lids, unknown frames, and a dip of the evidence alone."""
BEFORE_S, ONSET_S, EARLY_S = (0.6, 0.15), 0.35, 1.5
"""The head is watched from this long before a closure, through its onset and its early part."""
EDGE_S = 0.1
MAX_PICTURE_S = 0.1005
"""The most of a closure that one picture vouches for: in longer, the eyes can open and close."""
OPEN_EYE_SCORE, OPEN_EYE_SHARE = -3.0, 0.6
DIM_VISIBILITY, DIM_SCORE, DIM_S = 0.3, 1.0, 1.0


class ClosureCandidates:
    """The intervals in which a classifier's probabilities, or the lids, suggest a closure."""

    def __init__(self, normalised: NormalisedSignals, probabilities: Probabilities) -> None:
        self._normalised, self._times = normalised, normalised.times
        limit = expit(np.array(EVIDENCE_LIMIT))
        evidence = logit(probabilities[:, EyeState.CLOSED].clip(1 - limit, limit))
        if not normalised.signals.is_from_eye_net:
            evidence = np.where(evidence > 0, UNGRADED_EVIDENCE, evidence)
        self._evidence = np.where(normalised.any_eye_visible, evidence, np.nan)

    @cached_property
    def all(self) -> Intervals:
        """Every candidate, in order, from blinks up."""
        found = self._bridge(self._evidence > 0)
        # Where the lids are the only measure, there is nothing to doubt their verdict with.
        scored = np.isfinite(self._normalised.signals.closed_score).any(axis=1)
        doubted = scored & ((self._evidence > NEARLY_CLOSED) | self._lids_together)
        weak = self._bridge(found.mask | doubted)
        # A plain closure ends with its closed frames, so that a slow blink stays a blink.
        weak = weak[(weak.duration_s > LONG_CLOSURE_S) & (weak.mean(self._evidence > 0) < 0.9)]
        weak = weak[weak.mean(~found.mask) * weak.duration_s > MAX_GAP_S]
        found = Intervals.from_mask(found.mask | weak.mask, self._times)
        return self._trim_borderline(found)

    @cached_property
    def long(self) -> Intervals:
        """The candidates that are long enough to be microsleeps."""
        return self.all[self.all.duration_s > LONG_CLOSURE_S]

    @cached_property
    def dim(self) -> Intervals:
        """Where no eye is seen well enough to count, but one keeps looking closed."""
        signals = self._normalised.signals
        seems_closed = (signals.visibility > DIM_VISIBILITY) & (signals.closed_score > DIM_SCORE)
        steady = moving_mean(np.logical_or(*seems_closed.T), self._times, MAX_GAP_S) > 0.6
        unseen = ~self._normalised.any_eye_visible & ~signals.pictures.frozen
        dim = Intervals.from_mask(steady & unseen, self._times)
        return dim[dim.duration_s > DIM_S]

    @cached_property
    def one_eye_open(self) -> Mask:
        """The frames in which an eye both looks and measures open."""
        looks_closed = self._normalised.signals.closed_score > OPEN_EYE_SCORE
        return np.logical_or(*((self._normalised.relative_ear > OPEN_EYE_SHARE) & ~looks_closed).T)

    def seen_s(self, intervals: Intervals) -> Series:
        """Return for how long the eyes were really seen in each interval."""
        durations = np.minimum(self._times.durations, MAX_PICTURE_S)
        frames = intervals.last - intervals.first + 1
        seen = self._normalised.any_eye_visible & ~self._normalised.signals.footage.maybe_frozen
        return intervals.mean(durations * seen) * frames

    def compute_features(self, intervals: Intervals) -> Features:
        """Describe each interval. A feature is 0 or NaN where it says nothing either way."""
        normalised, early = self._normalised, intervals.truncated(EARLY_S)
        pitch, yaw = normalised.signals.head_pose.T[:2]
        evidence = intervals.mean(self._evidence)
        shortfall = _ramp(self._blink_evidence - evidence, 0.5, 3.5)
        blinks = len(self.all) - len(self.long)
        return {
            "evidence": evidence,
            # One or two blinks say little about how closed this driver's eyes can look.
            "short_of_blinks": shortfall * blinks / (blinks + 2),
            "lids_moving": _ramp(_spread(self._evidence, self._interior(intervals)), 0.4, 1.6),
            "log_duration": np.log(intervals.duration_s.clip(0.3, 4)),
            "head_drop": _ramp(-self._change_at_onset(pitch, intervals), 2, 12),
            "head_turn": _ramp(np.abs(self._change_at_onset(yaw, intervals)), 3, 15),
            "head_low": _ramp(-intervals.truncated(ONSET_S).mean(normalised.pitch), 3, 15),
            "head_aside": _ramp(np.abs(early.mean(normalised.yaw)), 6, 30),
            "head_moving": _ramp(_spread(yaw, early), 1.5, 8),
            "one_eye_open": intervals.mean(self.one_eye_open),
        }

    @cached_property
    def _lids_together(self) -> Mask:
        return self._normalised.mean_of_eyes(self._normalised.closure_by_lids) > LIDS_TOGETHER

    @cached_property
    def _blink_evidence(self) -> float:
        """How closed this driver's eyes look at the bottom of a blink; NaN if none is seen."""
        blinks = self.all[self.all.duration_s <= LONG_CLOSURE_S]
        if not len(blinks):
            return np.nan
        deepest = np.fmax.reduceat(np.where(blinks.mask, self._evidence, np.nan), blinks.first)
        return float(np.quantile(deepest, 0.75))

    def _bridge(self, closed: Mask) -> Intervals:
        """Join the runs of a mask across the gaps in which the eyes are not seen to open."""
        normalised, runs = self._normalised, Intervals.from_mask(closed, self._times)
        gaps = Intervals(runs.last[:-1] + 1, runs.first[1:] - 1, self._times)
        gap_s = runs.start_s[1:] - runs.end_s[:-1]
        lifted = normalised.mean_of_eyes(normalised.closure_by_lids) < LIDS_LIFTED
        lifted_s = np.nan_to_num(gaps.mean(lifted)) * gap_s
        unknown_s = np.nan_to_num(gaps.mean(~normalised.any_eye_visible)) * gap_s
        bridged = (
            (gap_s <= MAX_DIP_S) & (lifted_s <= MAX_FLICKER_S) & (unknown_s <= MAX_GAP_S + 2e-3)
        )
        # At a low frame rate, one frame with the lids lifted is more than a flicker.
        bridged |= gap_s <= MAX_FLICKER_S + 2e-3
        return Intervals.from_mask(runs.mask | gaps[bridged].mask, self._times)

    def _trim_borderline(self, found: Intervals) -> Intervals:
        """Drop the half-closed ends of a closure that only they would make long."""
        first, last = found.first.copy(), found.last.copy()
        borderline = (found.duration_s > LONG_CLOSURE_S) & (found.duration_s < 1.5 * LONG_CLOSURE_S)
        for row in np.flatnonzero(borderline & (found.mean(self._evidence) > 0)):
            evidence = self._evidence[first[row] : last[row] + 1]
            deep = first[row] + np.flatnonzero(evidence >= np.nanmax(evidence) / 2)
            if self._times.ends[deep[-1]] - self._times.starts[deep[0]] <= LONG_CLOSURE_S:
                first[row], last[row] = deep[0], deep[-1]
        return Intervals(first, last, self._times)

    def _interior(self, intervals: Intervals) -> Intervals:
        """Leave out the ends, where the lids are bound to be moving."""
        inner = intervals.widened(-EDGE_S, -EDGE_S)
        first = np.minimum(inner.first, intervals.last)
        return Intervals(first, np.maximum(inner.last, first), self._times)

    def _change_at_onset(self, angle: Series, intervals: Intervals) -> Series:
        starts, start_s = self._times.starts, intervals.start_s

        def mean(from_s: float, to_s: float) -> Series:
            return mean_between(angle, *np.searchsorted(starts, (start_s + from_s, start_s + to_s)))

        return mean(0, ONSET_S) - mean(-BEFORE_S[0], -BEFORE_S[1])


def _spread(values: Series, intervals: Intervals) -> Series:
    """Return the standard deviation of the values in each interval."""
    return np.sqrt(np.maximum(intervals.mean(values**2) - intervals.mean(values) ** 2, 0))


def _ramp(values: Series, low: float, high: float) -> Series:
    """Scale values to run from 0, at `low` and below, to 1, at `high` and above."""
    return np.clip((values - low) / (high - low), 0, 1)
