"""Align eye patches by congealing: an affine warp for each that lowers the entropy of the stack.

Each round's distribution of grey levels is saved, so a new patch goes down the same funnel as the
training stack did (Huang, Jain and Learned-Miller) without changing it.
"""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from ...utils import Job, Progress
from .features import SIZE, Patches, apply_in_batches, level_patches

STEPS = 1.0, 0.75, 0.5, 0.25
"""How far a trial move shifts the patch's edge in each round, in pixels."""
LEVELS = 32
PROBES = np.linspace(3, SIZE - 4, 12, dtype=np.float32)
"""The rows and columns where entropy is measured: clear of the border, which a warp smears."""
MOVES = np.array(
    [
        [[0, 0, 1], [0, 0, 0]],  # across
        [[0, 0, 0], [0, 0, 1]],  # down
        [[0, -1, 0], [1, 0, 0]],  # turn
        [[1, 0, 0], [0, 1, 0]],  # zoom
        [[0.5, 0, 0], [0, -0.5, 0]],  # stretch
        [[0, 0.5, 0], [0.5, 0, 0]],  # shear
    ],
    np.float32,
)
COSTS_SHAPE = len(STEPS), len(PROBES) ** 2, LEVELS
DRIFTS_SHAPE = len(STEPS), 2, 3

Warps = NDArray[np.float32]
"""For each patch, the 2x3 matrix that takes a place (-1 to 1) to its displacement in pixels."""


@dataclass(frozen=True, eq=False)
class Funnel:
    """The saved rounds of congealing, which align new patches with the training stack."""

    costs: NDArray[np.float32]
    """For each round, probe and grey level: minus the log of its share of the stack."""
    drifts: Warps
    """Each round's mean warp. It is taken out, or the stack would shrink to a flat grey."""

    def align(self, patches: Patches) -> Patches:
        return apply_in_batches(self._align, patches)

    def _align(self, patches: Patches) -> Patches:
        smooth, warps = _smooth(patches), np.zeros((len(patches), 2, 3), np.float32)
        for step, costs, drift in zip(STEPS, self.costs, self.drifts, strict=True):
            warps = _improve_warps(costs, step, smooth, warps) - drift
        return _sample(patches, warps, np.arange(SIZE, dtype=np.float32)).reshape(patches.shape)


def congeal(patches: Patches) -> Job[Funnel]:
    """Congeal a stack of training patches, and return the funnel."""
    smooth, warps = _smooth(patches), np.zeros((len(patches), 2, 3), np.float32)
    costs, drifts, cells = [], [], len(PROBES) ** 2 * LEVELS
    for done, step in enumerate(STEPS):
        yield Progress("Congealing", done, len(STEPS))
        counts = np.bincount(apply_in_batches(_cost_indices, smooth, warps).ravel(), None, cells)
        shares = gaussian_filter1d(counts.reshape(-1, LEVELS) / len(patches), 1)
        costs.append(-np.log(shares + 1e-3).astype(np.float32))
        warps = apply_in_batches(partial(_improve_warps, costs[-1], step), smooth, warps)
        drifts.append(warps.mean(axis=0))
        warps -= drifts[-1]
    return Funnel(np.stack(costs), np.stack(drifts))


def _smooth(patches: Patches) -> Patches:
    return np.asarray(
        gaussian_filter(level_patches(patches), (0, 0.8, 0.8), mode="nearest"), np.uint8
    )


def _improve_warps(costs: NDArray[np.float32], step: float, smooth: Patches, warps: Warps) -> Warps:
    """Try each move both ways, and keep those that make a patch likelier under the stack."""
    lowest = costs.take(_cost_indices(smooth, warps)).sum(axis=1)
    for move in MOVES:
        for trial in warps + step * move, warps - step * move:
            cost = costs.take(_cost_indices(smooth, trial)).sum(axis=1)
            warps = np.where((cost < lowest)[:, None, None], trial, warps)
            lowest = np.minimum(cost, lowest)
    return warps


def _cost_indices(smooth: Patches, warps: Warps) -> NDArray[np.intp]:
    """Return the index of each probe of each warped patch in a round's flattened costs."""
    return _sample(smooth, warps, PROBES) // (256 // LEVELS) + np.arange(len(PROBES) ** 2) * LEVELS


def _sample(patches: Patches, warps: Warps, line: NDArray[np.float32]) -> Patches:
    """Sample each patch on the warped grid of `line` by `line`, as one row."""
    grid = np.stack([np.tile(line, len(line)), line.repeat(len(line))])
    places = np.vstack([grid / ((SIZE - 1) / 2) - 1, np.ones_like(grid[:1])])
    # In 32nds of a pixel, which stay exact however far down the sheet a patch lies.
    x, y = (
        np.rint(np.clip(warps[:, axis] @ places + grid[axis], 0, SIZE - 1) * 32) / 32
        for axis in range(2)
    )
    y += SIZE * np.arange(len(patches), dtype=np.float32)[:, None]
    return np.asarray(cv2.remap(patches.reshape(-1, SIZE), x, y, cv2.INTER_LINEAR), np.uint8)
