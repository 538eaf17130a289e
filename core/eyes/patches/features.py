"""Eye patches and their features: grey values, LBP, Gabor magnitudes and HOG.

Patches have shape (n, 24, 24), and features have a row for each patch.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

SIZE = 24
PIXELS = SIZE * SIZE
MARGIN = 1.35
"""The side of a patch that is cut from video, in eye widths."""
BATCH = 256
NEIGHBOURS = (0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0)
LBP_BLOCK, LBP_BINS = 6, 59
GABOR_SCALES, GABOR_ORIENTATIONS, GABOR_STRIDE = 5, 8, 4
GABOR_SIGMA = np.pi
"""Half of what is usual for whole faces, whose coarser wavelets would overflow the patch."""
HOG_CELL, HOG_BINS, HOG_CLIP = 4, 9, 0.2


Patches = NDArray[np.uint8]
PatchFeatures = NDArray[np.float32]
Scores = NDArray[np.floating]
"""One for each patch. Higher is more closed."""


def level_patches(patches: Patches) -> Patches:
    """Bring patches to one brightness and contrast, so that dim infrared and daylight compare."""
    pixels = np.sort(patches.reshape(len(patches), -1), axis=1, kind="stable")
    count = pixels.shape[1]
    low, middle, high = pixels[:, [count // 4, count // 2, 3 * count // 4]].T.astype(np.float32)
    levels = np.arcsinh((patches - middle[:, None, None]) * 1.5 / (high - low + 2)[:, None, None])
    return np.clip(128 + 48 * levels, 0, 255).astype(np.uint8)


def apply_in_batches(function: Callable[..., NDArray[Any]], *arrays: NDArray[Any]) -> NDArray[Any]:
    """Apply a function to a few rows at a time, to bound memory and stay in the CPU's cache."""
    starts = range(0, len(arrays[0]), BATCH)
    return np.concatenate([function(*(a[s : s + BATCH] for a in arrays)) for s in starts])


def mirror_patches(patches: Patches) -> Patches:
    return np.ascontiguousarray(patches[:, :, ::-1])


def grey(patches: Patches) -> PatchFeatures:
    """Return the pixel values, from 0 to 1."""
    return np.divide(patches.reshape(-1, PIXELS), 255, dtype=np.float32)


def lbp(patches: Patches) -> PatchFeatures:
    """Return local binary pattern histograms, as square roots to give Hellinger distances."""
    padded = np.pad(patches, ((0, 0), (1, 1), (1, 1)), mode="edge")
    codes = np.zeros(patches.shape, np.uint8)
    for bit, (y, x) in enumerate(NEIGHBOURS):
        codes |= (padded[:, y : y + SIZE, x : x + SIZE] >= patches).view(np.uint8) << bit
    counts = _histograms(_uniform_bins()[codes], None, LBP_BLOCK, LBP_BINS)
    return np.sqrt(counts.reshape(len(patches), -1) / LBP_BLOCK**2, dtype=np.float32)


def gabor(patches: Patches) -> PatchFeatures:
    """Return Gabor magnitudes of unit length, ordered by scale, orientation, row and column."""
    pixels = patches.reshape(-1, PIXELS).astype(np.float32)
    responses = (pixels - pixels.mean(axis=1, keepdims=True)) @ _gabor_bank()
    return _to_unit_length(np.abs(responses.view(np.complex64)))


def hog(patches: Patches) -> PatchFeatures:
    """Return histograms of unsigned gradients, in overlapping 2x2 blocks with the L2-Hys norm."""
    down, across = np.gradient(patches.astype(np.float32), axis=(1, 2))
    strength = np.sqrt(down * down + across * across)
    direction = np.arctan2(down, across) * np.float32(HOG_BINS / np.pi) + 2 * HOG_BINS
    lower = direction.astype(np.uint8)
    upper_vote = strength * (direction - lower)
    cells = _histograms(lower % HOG_BINS, strength - upper_vote, HOG_CELL, HOG_BINS)
    cells += _histograms((lower + 1) % HOG_BINS, upper_vote, HOG_CELL, HOG_BINS)
    corners = cells[:, :-1, :-1], cells[:, :-1, 1:], cells[:, 1:, :-1], cells[:, 1:, 1:]
    blocks = _to_unit_length(
        np.minimum(_to_unit_length(np.concatenate(corners, axis=-1)), HOG_CLIP)
    )
    return blocks.reshape(len(patches), -1)


EXTRACTORS: dict[str, Callable[[Patches], PatchFeatures]] = {
    "Grey": grey,
    "LBP": lbp,
    "Gabor": gabor,
    "HOG": hog,
}
FUSED = "LBP", "Gabor", "HOG"
FUSED_SIZES = 944, 1440, 900


def extract_features(patches: Patches, feature: str) -> PatchFeatures:
    """Compute one of the `EXTRACTORS` for any number of patches."""
    return apply_in_batches(EXTRACTORS[feature], patches)


def squared_distances(some: PatchFeatures, others: PatchFeatures) -> PatchFeatures:
    """Return the squared distance from each row of `some` to each row of `others`."""
    distances = some @ others.T
    distances *= -2
    distances += np.einsum("ij,ij->i", some, some)[:, None]
    distances += np.einsum("ij,ij->i", others, others)
    return np.maximum(distances, 0, out=distances)


def _to_unit_length(vectors: PatchFeatures) -> PatchFeatures:
    return vectors / np.sqrt(np.einsum("...i,...i->...", vectors, vectors) + 1e-6)[..., None]


def _histograms(
    bin_of: Patches, votes: PatchFeatures | None, cell: int, bins: int
) -> PatchFeatures:
    """Sum the votes by patch, row of cells, column of cells and bin."""
    count, side = len(bin_of), SIZE // cell
    line = np.arange(SIZE) // cell
    cell_of = (np.arange(count)[:, None, None] * side + line[:, None]) * side + line
    weights = None if votes is None else votes.ravel()
    sums = np.bincount((cell_of * bins + bin_of).ravel(), weights, count * side * side * bins)
    return sums.reshape(count, side, side, bins).astype(np.float32)


@cache
def _uniform_bins() -> NDArray[np.uint8]:
    """Give each pattern that changes at most twice round the circle a bin, and the rest one."""
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes >> 1 | codes << 7)) <= 2
    return np.where(uniform, uniform.cumsum() - 1, LBP_BINS - 1).astype(np.uint8)


@cache
def _gabor_bank() -> PatchFeatures:
    """Build every wavelet at every sampled position, as a real and an imaginary column.

    One product with it gives just the responses that downsampling would keep.
    """
    scale, orientation, row, column, y, x = np.ix_(
        np.arange(GABOR_SCALES),
        np.arange(GABOR_ORIENTATIONS) * np.pi / GABOR_ORIENTATIONS,
        *[np.arange((GABOR_STRIDE - 1) / 2, SIZE, GABOR_STRIDE)] * 2,
        *[np.arange(SIZE)] * 2,
    )
    frequency, down, across = np.pi / 2 / np.sqrt(2) ** scale, y - row, x - column
    sharpness = (frequency / GABOR_SIGMA) ** 2
    envelope = sharpness * np.exp(-sharpness * (down**2 + across**2) / 2)
    wave = np.exp(1j * frequency * (across * np.cos(orientation) + down * np.sin(orientation)))
    wavelets = envelope * (wave - np.exp(-(GABOR_SIGMA**2) / 2))
    return np.ascontiguousarray(wavelets.reshape(-1, PIXELS).T, np.complex64).view(np.float32)
