"""Recognise a driver's looks down by their likeness to those that a reviewer marked.

This is a nearest-neighbour ratio test on the eye net's embedding. A frame must be clearly nearer
to a known glance than to any known closure, so eyes that resemble neither are left alone. The
head's pose is not read, because a sleeper's head drops as a reader's does.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ...signals import EMBEDDING_SIZE, Intervals, Mask, Series, moving_mean
from ..normalisation import NormalisedSignals

MIN_GLANCE_S, MAX_GLANCE_S = 0.5, 120
FLICKER_S, SMOOTHING_S = 0.3, 0.2
SURELY_ALIKE, SURELY_UNLIKE = 0.6, 0.8
"""The distance to the nearest glance, as a share of that to the nearest closure."""
MAX_EXAMPLES = 1000


@dataclass(frozen=True, eq=False)
class GlanceMatcher:
    """Embeddings of frames in which the driver looked down, and in which the eyes were closed."""

    glances: Series
    closures: Series
    longest_s: float
    """A lowering of the lids that lasts longer is never taken for one of these glances."""
    deepest_score: float
    """Nor are eyes with a higher closed score, in case the known closures are few or poor."""

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Self:
        """Read what `arrays` gave. Raises `ValueError` if it is unusable."""
        glances, closures = (arrays[name].astype(np.float64) for name in ("glances", "closures"))
        for rows in glances, closures:
            if rows.shape[1:] != (EMBEDDING_SIZE,) or not 0 < len(rows) <= MAX_EXAMPLES:
                raise ValueError("the examples have the wrong shape")
            if not (np.abs(rows) <= np.finfo(np.float16).max).all():
                raise ValueError("the examples are out of range")
        longest_s = float(arrays["longest_glance_s"].item())
        deepest_score = float(arrays["deepest_glance_score"].item())
        if not (0 < longest_s <= MAX_GLANCE_S and np.isfinite(deepest_score)):
            raise ValueError("the longest or the deepest glance is out of range")
        return cls(glances, closures, longest_s, deepest_score)

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "glances": self.glances.astype(np.float32),
            "closures": self.closures.astype(np.float32),
            "longest_glance_s": np.array([self.longest_s]),
            "deepest_glance_score": np.array([self.deepest_score]),
        }

    def likeness(self, normalised: NormalisedSignals, lowered: Mask) -> Series:
        """Return, from 0 to 1, how surely each frame is one of these glances.

        `lowered` marks the frames with the lids down. Blinks and all other frames get 0.
        """
        times, embedding = normalised.times, embed_frames(normalised)
        lowered = lowered & np.isfinite(embedding).all(axis=1)
        found = Intervals.from_mask(lowered, times).merged(FLICKER_S)
        ratio = np.full(len(times), np.nan)
        for first, last in found[
            (found.duration_s > MIN_GLANCE_S) & (found.duration_s <= self.longest_s)
        ]:
            frames = first + np.flatnonzero(lowered[first : last + 1])
            to_glance, to_closure = (
                _distance_to_nearest(embedding[frames], known)
                for known in (self.glances, self.closures)
            )
            ratio[frames] = np.minimum(to_glance / to_closure, 1)
        score = normalised.mean_of_eyes(normalised.signals.closed_score)
        ratio[(score > self.deepest_score) & np.isfinite(ratio)] = 1
        steady = np.where(np.isnan(ratio), 1, moving_mean(ratio, times, SMOOTHING_S))
        return np.interp(steady, (SURELY_ALIKE, SURELY_UNLIKE), (1, 0))


def embed_frames(normalised: NormalisedSignals) -> Series:
    """Return each frame's embedding, averaged over the visible eyes. NaN where there is none."""
    parts = np.moveaxis(normalised.signals["embedding"], 2, 0)
    return np.column_stack([normalised.mean_of_eyes(part) for part in parts])


def _distance_to_nearest(rows: Series, known: Series) -> Series:
    squared = (rows**2).sum(axis=1)[:, None] - 2 * rows @ known.T + (known**2).sum(axis=1)
    return np.sqrt(np.maximum(squared.min(axis=1), 1e-6))
