"""Dips in the eye aspect ratio, which are suspected misses wherever no event explains them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...events.runs import IndexArray
from ...eyes.states import EyeState
from ...signals.signals import Signals
from .spans import Spans, spans_of

EDGE, DEEP = 0.75, 0.55
"""Shares of the usual ratio: a dip lasts while below the first, and must reach the second."""
SHORTEST_S = 0.06
BLOCK_S, SAMPLES = 30, 120
USUAL = 0.7
"""The quantile of a block that stands for the open eye."""


@dataclass(frozen=True, eq=False)
class EarDips:
    spans: Spans
    lowest: IndexArray
    """The frame at the bottom of each."""

    @classmethod
    def find(cls, signals: Signals) -> "EarDips":
        times, share = signals.times, _share_of_usual(signals)
        spans, deep = spans_of(share < EDGE), np.flatnonzero(share < DEEP)
        deep = deep[np.argsort(share[deep])]
        owners = np.searchsorted(spans[:, 1], deep)
        rows, deepest = np.unique(owners, return_index=True)
        spans, lowest = spans[rows], deep[deepest]
        lasting = times.ends[spans[:, 1]] - times.starts[spans[:, 0]] >= SHORTEST_S
        return cls(spans[lasting], lowest[lasting])


def dip_to_blink(ear: NDArray[np.float32]) -> NDArray[np.int8]:
    """The states of a dip that is a blink: closed in its lower half, and partial round that."""
    shut = ear <= (ear.min() + ear.max()) / 2
    return np.where(shut, EyeState.CLOSED, EyeState.PARTIAL).astype(np.int8)


def _share_of_usual(signals: Signals) -> NDArray[np.float32]:
    # A sample of each block is enough for a level, and far quicker to sort than eight hours.
    ear, size = signals.ear, max(round(BLOCK_S / signals.times.interval), 1)
    blocks = np.pad(ear, (0, -len(ear) % size), constant_values=np.nan).reshape(-1, size)
    sample = np.sort(blocks[:, :: max(size // SAMPLES, 1)], axis=1)
    place = (USUAL * np.isfinite(sample).sum(axis=1, keepdims=True)).astype(np.intp)
    with np.errstate(invalid="ignore", divide="ignore"):
        return (blocks / np.take_along_axis(sample, place, axis=1)).ravel()[: len(ear)]
