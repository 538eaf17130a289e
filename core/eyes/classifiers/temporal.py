"""The default classifier: eye states from the eye net's scores and the lids' motion over time.

A blink is found by its deepest part, and then followed outwards for as long as the lids are still
moving. Every lag is in seconds, so the same weights serve any frame rate.
"""

from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...signals import Intervals, Mask, Series, moving_mean
from ...utils import expit
from ..normalisation import NormalisedSignals
from ..temporal_model import (
    Features,
    TemporalWeights,
    Weights,
    compute_log_odds,
    load_shipped_weights,
)
from .interface import Probabilities, to_state_probabilities
from .thresholds import FusionClassifier

SCORE_LIMIT = 5.0
"""Log-odds beyond this say nothing more about the lids."""
SMOOTHING_S, STEP_S = 0.02, 1 / 30
LEVEL_LAGS_S, LEVEL_SMOOTHING_S = (0.1, 0.2, 0.3, 0.45, 0.6), 0.04
"""The level of the lids before or after a frame is their highest at these distances from it."""
MIN_LEVEL = 0.4
AT_REST = 0.03
"""A lid is at rest if it moves, and lies below its level, by less than this share of it."""
FALLING_S, RISING_S = 0.15, 0.4
"""How far a blink can reach before and after its deepest part."""
DROOP_FROM, DROOP_SPREAD, DROOP_S = 0.38, 0.05, 0.4
"""Lids that stay this far down for this long are partial, although they are not blinking."""
ALL_FRAMES = slice(None)


@dataclass(frozen=True)
class TemporalClassifier:
    """Fitted to the eye net's signals. Any others are left to `FusionClassifier`."""

    weights: TemporalWeights = field(default_factory=load_shipped_weights)

    @property
    def provenance(self) -> dict[str, Any]:
        return {"name": "joined", "digest": self.weights.digest}

    def probabilities(self, normalised: NormalisedSignals) -> Probabilities:
        if not normalised.signals.is_from_eye_net:
            return FusionClassifier.for_signals(normalised.signals).probabilities(normalised)
        return to_state_probabilities(*map(expit, self._compute_log_odds(normalised)))

    def _compute_log_odds(self, normalised: NormalisedSignals) -> tuple[Series, Series]:
        """Return the log-odds of lowered lids in each frame, and those of closed eyes."""
        motion, weights = LidMotion(normalised), self.weights
        closed, lowered = motion.log_odds(weights.closed, weights.blink)
        core = (lowered > 0) & normalised.any_eye_visible
        lowered = np.maximum(lowered, motion.droop_log_odds())
        for direction, edge_weights in (-1, weights.falling), (1, weights.rising):
            near, edge = motion.edge_log_odds(core, direction, edge_weights)
            in_blink = core.copy()
            in_blink[near] = edge > 0
            joined = Intervals.from_mask(in_blink, normalised.times)
            # A frame that is cut off from the blink cannot be part of it.
            edge = np.where(joined[joined.any(core)].mask[near], edge, -np.abs(edge))
            lowered[near] = np.maximum(lowered[near], edge)
        return lowered, closed


class LidMotion:
    """The features of each frame, from the lids' height and the eye net's scores around it."""

    def __init__(self, normalised: NormalisedSignals) -> None:
        self._normalised, self._times = normalised, normalised.times
        self._visible = normalised.any_eye_visible
        self._score = self._smooth(normalised.signals.closed_score.clip(-SCORE_LIMIT, SCORE_LIMIT))
        self._height = self._smooth(normalised.relative_ear)

    def log_odds(self, closed: Weights, blink: Weights) -> tuple[Series, Series]:
        """Return the log-odds of closed in each frame, and those of closed or deep in a blink."""
        is_deep = compute_log_odds(blink, self.blink_features())
        is_closed = compute_log_odds(closed, self.closed_features())
        return is_closed, np.maximum(is_closed, is_deep)

    def closed_features(self) -> Features:
        """Return the evidence that the eyes are closed. It needs no open eye to compare with."""
        normalised = self._normalised
        scores = np.where(normalised.signals.visible, normalised.signals.closed_score, np.nan)
        # The more closed eye decides, but only if it is plainly closed: one eye alone is noisy.
        one_eye = np.fmax(*np.where(normalised.relative_ear < 0.35, scores - 2, np.nan).T)
        score = np.fmax(self._score, one_eye)
        return {
            "score": score,
            "score_around": (self._at(score, -STEP_S) + self._at(score, STEP_S)) / 2,
            "covered": np.where(one_eye > self._score, 0, 0.25 - self._height.clip(0, 0.6)),
        }

    def blink_features(self) -> Features:
        """Return how far the frame dips below the moments on both sides of it."""
        rest = np.minimum(self._level(-self._score, -1), self._level(-self._score, 1))
        level = np.minimum(self._level(self._height, -1), self._level(self._height, 1))
        return {
            "dip": (level - self._height) / np.maximum(level, MIN_LEVEL),
            "score_rise": self._score + rest,
            "score": self._score,
        }

    def edge_features(self, core: Mask, direction: int) -> tuple[Mask, Features]:
        """Mark the frames that closely precede (-1) or follow (1) a `core`, with their features."""
        near, away_s = self._find_near(core, direction)
        return near, self._describe_edges(ALL_FRAMES, away_s, direction)

    def edge_log_odds(self, core: Mask, direction: int, weights: Weights) -> tuple[Mask, Series]:
        """Mark the same frames, and return for each of those the log-odds that it is in a blink."""
        near, away_s = self._find_near(core, direction)
        away_s = away_s[near]
        return near, compute_log_odds(weights, self._describe_edges(near, away_s, direction))

    def _find_near(self, core: Mask, direction: int) -> tuple[Mask, Series]:
        """Mark the frames within reach of a `core`, and give every frame's time from one."""
        starts = self._times.starts
        moments = np.concatenate([[-np.inf], starts[core], [np.inf]])
        away_s = np.abs(starts - moments[np.searchsorted(moments, starts) - (direction > 0)])
        reach_s = RISING_S if direction > 0 else FALLING_S
        return ~core & self._visible & (away_s <= reach_s), np.minimum(away_s, reach_s)

    def _describe_edges(self, frames: Mask | slice, away_s: Series, direction: int) -> Features:
        height, score, step_s = self._height, self._score, direction * STEP_S
        level = np.maximum(self._level(height, direction, frames), MIN_LEVEL)

        def rise(first: int, last: int) -> Series:
            before, after = (self._at(height, steps * step_s, frames) for steps in (first, last))
            return np.clip((after - before) / level, -0.1, 0.25)

        below_level = np.clip(1 - height[frames] / level, 0, 0.3)
        return {
            "at_rest": np.exp(-(below_level + np.abs(rise(-1, 1))) / AT_REST),
            "away_s": away_s,
            "rise_so_far": rise(-2, 0),
            "rise_now": rise(-1, 1),
            "rise_to_come": rise(0, 4),
            "below_level": below_level,
            "score_to_fall": np.clip(score[frames] - self._at(score, 4 * step_s, frames), -1, 2),
        }

    def droop_log_odds(self) -> Series:
        """Return the log-odds that the lids are held partly down. This is defined, not fitted."""
        covered = moving_mean(1 - self._height, self._times, 2 * STEP_S)
        log_odds = np.nan_to_num(covered - DROOP_FROM, nan=-1) / DROOP_SPREAD
        down = Intervals.from_mask(log_odds > 0, self._times)
        return np.where(down[down.duration_s < DROOP_S].mask, -log_odds, log_odds)

    def _smooth(self, per_eye: Series) -> Series:
        values = moving_mean(self._normalised.mean_of_eyes(per_eye), self._times, SMOOTHING_S)
        return np.where(self._visible, values, np.nan)

    def _at(self, values: Series, lag_s: float, frames: Mask | slice = ALL_FRAMES) -> Series:
        """Read the values `lag_s` later than each frame, without looking past unknown time."""
        starts, (first, last) = self._times.starts, self._visible_bounds
        moments = starts[frames] + lag_s
        if lag_s < 0:
            np.maximum(moments, starts[first[frames]], out=moments)
        else:
            np.minimum(moments, starts[last[frames]], out=moments)
        return np.interp(moments, starts, np.where(np.isnan(values), 0, values))

    def _level(self, values: Series, direction: int, frames: Mask | slice = ALL_FRAMES) -> Series:
        steady = moving_mean(values, self._times, LEVEL_SMOOTHING_S)
        heights = (self._at(steady, direction * lag_s, frames) for lag_s in LEVEL_LAGS_S)
        return reduce(lambda highest, each: np.maximum(highest, each, out=highest), heights)

    @cached_property
    def _visible_bounds(self) -> NDArray[np.int32]:
        """For each frame, the first and the last frame of its visible interval, in two rows."""
        seen = Intervals.from_mask(self._visible, self._times)
        bounds = np.tile(np.arange(len(self._times), dtype=np.int32), (2, 1))
        for row, ends in zip(bounds, (seen.first, seen.last), strict=True):
            row[self._visible] = np.repeat(ends, seen.last - seen.first + 1)
        return bounds
