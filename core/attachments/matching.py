"""Find the offset between two traces of the same blinks or sounds, and say how sure it is."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .records import AlignedBy, Alignment

STEP_S = 0.005
"""Traces are compared on a grid of this spacing, which is finer than any camera's frames."""
PEAK_RADIUS_S = 0.5
"""Another offset is a rival to the best if it is further from it than this."""
PULSE_LEVEL, PULSE_GAP_S = 0.3, 0.15
MIN_OVERLAP_S = 1.0

Curve = NDArray[np.float64]


class Certainty(StrEnum):
    SURE = "sure"
    LIKELY = "likely"
    UNSURE = "unsure"


class Thresholds(NamedTuple):
    correlation: float
    margin: float
    pulses: int


THRESHOLDS = {Certainty.SURE: Thresholds(0.6, 0.7, 5), Certainty.LIKELY: Thresholds(0.5, 0.6, 4)}
"""In a short clip, a few unrelated blinks often coincide, so the margin decides most."""


class Trace(NamedTuple):
    """Pulses of height 0 to 1, such as blinks, every `STEP_S`. NaN where nothing was recorded."""

    start_s: float
    values: Curve


class Proposal(NamedTuple):
    """The offset at which two traces agree best."""

    alignment: Alignment
    correlation: float
    margin: float
    """From 0, if another offset fits as well, to 1, if no other fits at all."""
    pulses: int
    """How many blinks or sounds coincide."""

    @property
    def certainty(self) -> Certainty:
        found = self.correlation, self.margin, self.pulses
        passed = (
            level
            for level, limits in THRESHOLDS.items()
            if all(value >= limit for value, limit in zip(found, limits, strict=True))
        )
        return next(passed, Certainty.UNSURE)

    @property
    def text(self) -> str:
        noun = "blink" if self.alignment.by is AlignedBy.BLINKS else "sound"
        return (
            f"{self.certainty.capitalize()}: at an offset of {self.alignment.offset_s:+,.3f} s,"
            f" {self.pulses:,} {noun}{' coincides' if self.pulses == 1 else 's coincide'}"
            f" (correlation {self.correlation:.2f}); the next best offset fits"
            f" {1 - self.margin:.0%} as well."
        )


def match_traces(drive: Trace, other: Trace, by: AlignedBy) -> Proposal | None:
    """Try every offset of `other` against `drive`. Return None if they agree at none."""
    from scipy.signal import oaconvolve

    def slide(of_drive: Curve, of_other: Curve) -> Curve:
        return oaconvolve(of_drive, of_other[::-1])

    if min(len(drive.values), len(other.values)) * STEP_S < MIN_OVERLAP_S:
        return None
    a, b = np.nan_to_num(drive.values), np.nan_to_num(other.values)
    has_a, has_b = (np.isfinite(each.values).astype(float) for each in (drive, other))
    # Pearson's correlation at each offset, over the time that both traces have.
    count = np.maximum(slide(has_a, has_b), 1)
    sum_a, sum_b = slide(a, has_b), slide(has_a, b)
    covariance = slide(a, b) - sum_a * sum_b / count
    spread_a = np.maximum(slide(a * a, has_b) - sum_a**2 / count, 1e-3)
    spread_b = np.maximum(slide(has_a, b * b) - sum_b**2 / count, 1e-3)
    correlation = np.clip(covariance / np.sqrt(spread_a * spread_b), 0, 1)
    # One blink at the very end of each correlates perfectly, so the amount that agrees counts too.
    evidence = np.where(count * STEP_S >= MIN_OVERLAP_S, correlation * covariance, 0)
    best = int(evidence.argmax())
    if evidence[best] <= 1e-6:
        return None
    radius = round(PEAK_RADIUS_S / STEP_S)
    near = slice(max(best - radius, 0), best + radius + 1)
    rival = np.delete(evidence, near).max(initial=0)

    lag = best - (len(b) - 1)
    together = np.minimum(a[max(lag, 0) : lag + len(b)], b[max(-lag, 0) : len(a) - lag])
    gaps_s = np.diff(np.flatnonzero(together >= PULSE_LEVEL), prepend=-np.inf) * STEP_S
    return Proposal(
        Alignment(by, round(drive.start_s - other.start_s + lag * STEP_S, 4)),
        float(correlation[best]),
        float(1 - rival / evidence[best]),
        int(np.count_nonzero(gaps_s > PULSE_GAP_S)),
    )
