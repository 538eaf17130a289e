"""Find the dips in the eye aspect ratio. One that no event explains is a suspected miss."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...eyes import EyeState
from ...signals import IndexArray, Intervals, Signals
from ...utils import cache_per_object

DIP_EDGE, DIP_DEPTH = 0.75, 0.55
"""Shares of the open eye's EAR: a dip lasts while below the first, and must reach the second."""
MIN_DIP_S = 0.06
BLOCK_S, SAMPLES_PER_BLOCK = 30, 120
OPEN_QUANTILE = 0.7
"""The quantile of a block's EAR that stands for the open eye."""


@dataclass(frozen=True, eq=False)
class EarDips:
    """The dips of one recording, in order."""

    intervals: Intervals
    lowest: IndexArray
    """The frame at the bottom of each."""


@cache_per_object
def find_ear_dips(signals: Signals) -> EarDips:
    """Find the dips, once for each set of signals."""
    share = _ear_relative_to_open(signals)
    dips, deep = Intervals.from_mask(share < DIP_EDGE), np.flatnonzero(share < DIP_DEPTH)
    deep = deep[np.argsort(share[deep])]
    rows, deepest = np.unique(np.searchsorted(dips.last, deep), return_index=True)
    dips = Intervals(dips.first[rows], dips.last[rows], signals.times)
    long_enough = dips.duration_s >= MIN_DIP_S
    return EarDips(dips[long_enough], deep[deepest][long_enough])


def dip_to_blink(ear: NDArray[np.float32]) -> NDArray[np.int8]:
    """Return the eye states that make a dip a blink: closed in its lower half, else partial."""
    closed = ear <= (ear.min() + ear.max()) / 2
    return np.where(closed, EyeState.CLOSED, EyeState.PARTIAL).astype(np.int8)


def _ear_relative_to_open(signals: Signals) -> NDArray[np.float32]:
    # A sample of each block is enough for a level, and far quicker to sort than eight hours.
    ear, size = signals.ear, max(round(BLOCK_S / signals.times.interval), 1)
    blocks = np.pad(ear, (0, -len(ear) % size), constant_values=np.nan).reshape(-1, size)
    sample = np.sort(blocks[:, :: max(size // SAMPLES_PER_BLOCK, 1)], axis=1)
    rank = (OPEN_QUANTILE * np.isfinite(sample).sum(axis=1, keepdims=True)).astype(np.intp)
    with np.errstate(invalid="ignore", divide="ignore"):
        return (blocks / np.take_along_axis(sample, rank, axis=1)).ravel()[: len(ear)]
