"""The patch that every part of the method reads."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..net import normalise

SIZE = 24
PIXELS = SIZE * SIZE
MARGIN = 1.35
"""The side of a patch that is cut from video, in eye widths."""
BATCH = 256

Patches = NDArray[np.uint8]
Scores = NDArray[np.floating]
"""One for each patch. Higher is more closed."""


def levelled(patches: Patches) -> Patches:
    """At one brightness and contrast, so that dim infrared and daylight compare."""
    return np.clip(128 + 48 * normalise(patches)[:, 0], 0, 255).astype(np.uint8)


def in_batches(function: Callable[..., NDArray[Any]], *arrays: NDArray[Any]) -> NDArray[Any]:
    """Bounds the memory that `function` takes, and keeps its work in the processor's cache."""
    starts = range(0, len(arrays[0]), BATCH)
    return np.concatenate([function(*(a[s : s + BATCH] for a in arrays)) for s in starts])


def mirrored(patches: Patches) -> Patches:
    return np.ascontiguousarray(patches[:, :, ::-1])
