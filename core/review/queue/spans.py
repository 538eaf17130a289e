"""Spans of frames as two columns."""

import numpy as np
from numpy.typing import NDArray

from ...events.runs import IndexArray, Mask

Spans = NDArray[np.intp]
"""A row for each span: its first and its last frame."""


def spans_of(chosen: Mask) -> Spans:
    padded = np.concatenate([[False], chosen, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2) - (0, 1)


def touched(spans: Spans, first: IndexArray, last: IndexArray) -> Mask:
    """Which spans share a frame with any of the others, which are in order of their first frame."""
    reach = np.append(-1, np.maximum.accumulate(last))
    return reach[np.searchsorted(first, spans[:, 1], side="right")] >= spans[:, 0]


def covered(spans: Spans, by: Spans) -> Mask:
    """Which spans lie wholly within one of the others, which are in order and apart."""
    reach = np.append(-1, by[:, 1])
    return reach[np.searchsorted(by[:, 0], spans[:, 0], side="right")] >= spans[:, 1]
