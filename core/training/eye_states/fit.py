"""Fit the temporal model's regressions to labelled clips.

The clips are few, so each regression is small, its weights keep the sign that physiology gives
them, and they are pulled towards a prior.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ...eyes import (
    BIAS,
    ClosureCandidates,
    Features,
    NormalisedSignals,
    TemporalWeights,
    Weights,
    calibrate,
)
from ...eyes.classifiers import LidMotion, TemporalClassifier
from ...signals import Intervals, Mask, Series, Signals
from ...utils import Job, atomic_write, expit
from ..labelled_videos import read_blink_videos, read_closure_videos
from .clips import TREATMENTS, MeasuredClip, measure_clips, read_held_out_nets

Prior = dict[str, tuple[float, float]]
"""The mean and the standard deviation of each weight. Only the bias may change its sign."""

EDGE_PRIOR: Prior = {
    BIAS: (-1, 5),
    "at_rest": (-3, 0.3),
    "away_s": (-5, 10),
    "rise_so_far": (2, 10),
    "rise_now": (5, 10),
    "rise_to_come": (5, 10),
    "below_level": (5, 10),
    "score_to_fall": (0.5, 2),
}
CLOSED_PRIOR: Prior = {
    BIAS: (0, 2),
    "score": (1, 0.2),
    "score_around": (0.2, 0.2),
    "covered": (5, 2),
}
BLINK_PRIOR: Prior = {BIAS: (-4, 3), "dip": (10, 5), "score_rise": (0.3, 1), "score": (0.2, 0.3)}
CLOSURE_PRIOR: Prior = {
    BIAS: (-1, 2),
    "evidence": (0.7, 0.3),
    "short_of_blinks": (-1.5, 1),
    "lids_moving": (-1, 1),
    "log_duration": (1, 0.5),
    "head_drop": (-1.5, 1),
    "head_turn": (-1, 1),
    "head_low": (-1, 1),
    "head_aside": (-1, 1),
    "head_moving": (-1, 1),
    "one_eye_open": (-4, 1),
}
FRAME_STEPS = 1, 2, 3
"""The blink clips are also learned at these fractions of their 30 frames a second."""
BLINK_DEPTH = 0.6
"""The deep part of a blink has at least this share of its deepest dip."""
NOD_DELAYS_S, NOD_DEGREES, NOD_S, NOD_SHARE = (-0.2, 0.1, 0.5), (-20, 8), 1.0, 0.5
"""Acted closures keep the head still, so each is also learned with a drop and a turn added."""


class Rows(NamedTuple):
    """Examples for one regression."""

    features: Features
    label: Mask
    weight: Series
    """How much each counts; 0 leaves it out."""


def fit_eye_states(data: Path, held_out: Path, work: Path, out: Path) -> Job[None]:
    """Fit to the clips in `data`, as the nets in `held_out` measure them, and write `out`."""
    blinks, closures = yield from measure_training_clips(data, held_out, work)
    with atomic_write(out) as draft:
        draft.write_text(fit_temporal_weights(blinks, closures).to_json(), encoding="utf-8")


def measure_training_clips(
    data: Path, held_out: Path, work: Path
) -> Job[tuple[list[MeasuredClip], list[MeasuredClip]]]:
    """Return the clips of `blinks/` as they are, and those of `closures/` with every treatment."""
    nets = read_held_out_nets(held_out)
    blinks = yield from measure_clips(read_blink_videos(data / "blinks"), (), nets, work)
    videos = read_closure_videos(data / "closures")
    return blinks, (yield from measure_clips(videos, TREATMENTS, nets, work))


def fit_temporal_weights(
    blinks: Sequence[MeasuredClip], closures: Sequence[MeasuredClip]
) -> TemporalWeights:
    """Fit the per-frame regressions to `blinks`, and then the one for long closures."""
    clips = [_BlinkClip(clip.every(step)) for clip in blinks for step in FRAME_STEPS]
    closed = fit_regression([clip.closed_rows() for clip in clips], CLOSED_PRIOR)
    blink = fit_regression([clip.blink_rows() for clip in clips], BLINK_PRIOR)
    falling, rising = (
        fit_regression([clip.edge_rows(closed, blink, way) for clip in clips], EDGE_PRIOR)
        for way in (-1, 1)
    )
    weights = TemporalWeights(closed, blink, falling, rising, closure={})
    classifier = TemporalClassifier(weights)
    rows = [rows for clip in closures for rows in _closure_rows(clip, classifier)]
    return replace(weights, closure=fit_regression(rows, CLOSURE_PRIOR))


def fit_regression(parts: Sequence[Rows], prior: Prior) -> Weights:
    """Return the most probable weights of a logistic regression, to three decimals."""
    names = [name for name in prior if name != BIAS]
    weight = np.concatenate([part.weight for part in parts])
    label = np.concatenate([part.label for part in parts])[weight > 0]
    columns = [np.concatenate([part.features[name] for part in parts]) for name in names]
    inputs = np.nan_to_num(np.column_stack([np.ones(len(weight)), *columns]))[weight > 0]
    mean, spread = np.array([prior[name] for name in (BIAS, *names)]).T
    weight = weight[weight > 0]

    def cost(weights: Series) -> tuple[float, Series]:
        log_odds, off = inputs @ weights, (weights - mean) / spread
        value = weight @ (np.logaddexp(0, log_odds) - label * log_odds) + off @ off / 2
        return float(value), inputs.T @ (weight * (expit(log_odds) - label)) + off / spread

    bounds = [(None, None), *((0, None) if value > 0 else (None, 0) for value in mean[1:])]
    fitted = minimize(cost, mean, jac=True, bounds=bounds).x
    return dict(zip((BIAS, *names), fitted.round(3).tolist(), strict=True))


class _BlinkClip:
    """The examples that one clip of labelled blinks gives each per-frame regression."""

    def __init__(self, clip: MeasuredClip) -> None:
        normalised, times = _normalise(clip.signals), clip.signals.times
        self._motion, self._visible = LidMotion(normalised), normalised.any_eye_visible
        labelled, self._blink, self._closed = (
            clip.video.within(times.starts, kind) for kind in ("labelled", "blink", "closed")
        )
        self._weight = (labelled & self._visible) / len(FRAME_STEPS)

    def closed_rows(self) -> Rows:
        return Rows(self._motion.closed_features(), self._closed, self._weight)

    def blink_rows(self) -> Rows:
        features = self._motion.blink_features()
        dip, deep = np.nan_to_num(features["dip"]), np.zeros(len(self._blink), bool)
        for first, last in Intervals.from_mask(self._blink):
            frames = slice(first, last + 1)
            deep[frames] = dip[frames] >= BLINK_DEPTH * dip[frames].max()
        return Rows(features, deep, self._weight * (deep | ~self._blink))

    def edge_rows(self, closed: Weights, blink: Weights, direction: int) -> Rows:
        core = self._motion.log_odds(closed, blink)[1] > 0
        near, features = self._motion.edge_features(core & self._visible, direction)
        return Rows(features, self._blink, self._weight * near)


def _closure_rows(clip: MeasuredClip, classifier: TemporalClassifier) -> Iterator[Rows]:
    """Yield a clip's long closed-looking intervals, and its true closures again as nods."""
    video, times_s = clip.video, clip.signals.times.starts
    share = 1 / (1 + len(TREATMENTS))
    versions = [(clip.signals, share)]
    if video.intervals("closure"):
        nods = [_with_nods(clip, delay_s) for delay_s in NOD_DELAYS_S]
        versions += [(signals, share * NOD_SHARE / len(nods)) for signals in nods]
    for signals, weight in versions:
        normalised = _normalise(signals)
        candidates = ClosureCandidates(normalised, classifier.probabilities(normalised))
        long = candidates.long
        is_closure = long.mean(video.within(times_s, "closure")) > 0.3
        judged = long.mean(video.within(times_s, "yawn", "unsure")) < 0.3
        used = judged & (is_closure | (signals is clip.signals))
        yield Rows(candidates.compute_features(long), is_closure, weight * used)


def _with_nods(clip: MeasuredClip, delay_s: float) -> Signals:
    """Make the head sink during each labelled closure, beginning `delay_s` after the lids."""
    times_s, pose = clip.signals.times.starts, clip.signals.head_pose.copy()
    for start_s, end_s in clip.video.intervals("closure"):
        sunk = np.minimum((times_s - start_s - delay_s) / NOD_S, (end_s + 0.3 - times_s) / 0.3)
        pose[:, :2] += np.outer(sunk.clip(0, 1), NOD_DEGREES)
    return clip.signals.with_columns(head_pose=pose)


def _normalise(signals: Signals) -> NormalisedSignals:
    return NormalisedSignals(signals, calibrate(signals))
