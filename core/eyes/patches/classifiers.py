"""The fused SVM and the pixel-pair AdaBoost of Liu, Tan and Chen, and running them on video."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ...signals import SIGNALS, Signals, StoredSignals
from ...signals.face import GreyImage, Square
from ...utils import Job, LidwatchError, ModelFile, Progress
from ...video import Recording
from ..classifiers.interface import Probabilities
from ..classifiers.thresholds import FusionClassifier
from ..normalisation import NormalisedSignals
from .congealing import COSTS_SHAPE, DRIFTS_SHAPE, Funnel
from .features import (
    BATCH,
    FUSED,
    FUSED_SIZES,
    MARGIN,
    PIXELS,
    SIZE,
    Patches,
    PatchFeatures,
    Scores,
    apply_in_batches,
    extract_features,
    level_patches,
    mirror_patches,
    squared_distances,
)

TOLERANCES = 5, 10, 25, 50
COMPARISONS = np.array([(1, 255), *((-within, within) for within in TOLERANCES)], np.int16)
"""The least and the most by which one pixel exceeds another: brighter, or within a tolerance."""
MAX_TERMS = 20_000
MAX_MAGNITUDE = 1e6


@dataclass(frozen=True, eq=False)
class KernelSum:
    """An SVM's decision function: for each feature, weighted RBF kernels round some centres."""

    features: Sequence[str]
    centres: Sequence[PatchFeatures]
    gammas: Sequence[float]
    weights: NDArray[np.floating]
    """For the centres of one feature after another."""
    bias: float

    def __call__(self, patches: Patches) -> Scores:
        return apply_in_batches(
            lambda batch: self.kernels(batch) @ self.weights + self.bias, patches
        )

    def kernels(self, patches: Patches) -> PatchFeatures:
        """Average the kernels of each patch and its mirror image, so both eyes score alike."""
        return np.mean([self._kernels(patches), self._kernels(mirror_patches(patches))], axis=0)

    def _kernels(self, patches: Patches) -> PatchFeatures:
        parts = zip(self.features, self.centres, self.gammas, strict=True)
        exponents = [
            -gamma * squared_distances(extract_features(patches, feature), centres)
            for feature, centres, gamma in parts
        ]
        return np.exp(np.hstack(exponents))


def quantise_features(vectors: PatchFeatures) -> NDArray[np.uint8]:
    """Pack features into bytes. They are mostly near 0, so their square roots are stored."""
    return np.rint(255 * np.sqrt(vectors.clip(0, 1))).astype(np.uint8)


def dequantise_features(stored: NDArray[np.integer]) -> PatchFeatures:
    """Reverse `quantise_features`."""
    return np.square(stored / 255, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class PairVote:
    """AdaBoost's decision function: a weighted vote of comparisons between two pixels."""

    tests: NDArray[np.integer]
    """For each round: two pixels, and a row of `COMPARISONS`."""
    weights: NDArray[np.floating]
    """Negative for the inverse of a test."""

    def __call__(self, patches: Patches) -> Scores:
        return apply_in_batches(self._score, patches)

    def truncated(self, rounds: int) -> "PairVote":
        """Keep only the first rounds of boosting."""
        return PairVote(self.tests[:rounds], self.weights[:rounds])

    def _score(self, patches: Patches) -> Scores:
        passed = evaluate_pair_tests(self.tests, transpose_to_pixels(patches))
        return 2 * (self.weights @ passed) - self.weights.sum()


def transpose_to_pixels(patches: Patches) -> Patches:
    """Reshape patches to a row for each pixel and a column for each patch."""
    return np.ascontiguousarray(patches.reshape(-1, PIXELS).T)


def evaluate_pair_tests(tests: NDArray[np.integer], pixels: Patches) -> NDArray[np.bool_]:
    """Return whether each test holds for each column of `pixels`, shape (tests, patches)."""
    first, second, comparison = tests.T
    excess = pixels[first].astype(np.int16) - pixels[second]
    return (excess >= COMPARISONS[comparison, :1]) & (excess <= COMPARISONS[comparison, 1:])


def load_eye_squares(folder: Path) -> NDArray[np.floating]:
    """Return the `Square` of each frame and eye in a review, with NaN where there is none."""
    return StoredSignals.load(folder, [SIGNALS["eyes"]]).columns["eyes"]


def crop_eye(image: GreyImage, square: NDArray[np.floating]) -> Patches:
    """Cut the patch of one of the `load_eye_squares` from its frame."""
    return Square(*square.tolist()).scaled(MARGIN).crop(image, SIZE)


@dataclass(frozen=True, eq=False)
class PatchClassifier:
    """An eye classifier whose patch score replaces the eye net's, and is then fused with EAR."""

    provenance: dict[str, Any]
    funnel: Funnel
    scorer: Callable[[Patches], Scores]

    def closed_scores(self, patches: Patches) -> Scores:
        """Level, align and score patches. Higher is more closed."""
        return self.scorer(self.funnel.align(level_patches(patches)))

    def score_eyes(
        self, recording: Recording, folder: Path, signals: Signals
    ) -> Job[NDArray[np.float32]]:
        """Decode the recording and score both eyes of every frame, shape (frames, 2)."""
        eyes = load_eye_squares(folder)
        if not len(eyes) == len(signals.times) == len(recording.times):
            raise LidwatchError(f"{recording.path}: is not the recording of {folder}")
        frames = np.flatnonzero(np.isfinite(eyes[: signals.analysed]).all(axis=(1, 2)))
        scores = np.full((len(eyes), 2), np.nan, np.float32)
        with recording.reader(grey=True) as reader:
            for start in range(0, len(frames), BATCH // 2):
                batch, patches = frames[start : start + BATCH // 2], []
                for done, frame in enumerate(batch.tolist(), start):
                    yield Progress("Reading the eyes", done, len(frames))
                    image = reader.frame(frame)
                    patches += [crop_eye(image, square) for square in eyes[frame]]
                scores[batch] = self.closed_scores(np.stack(patches)).reshape(-1, 2)
        return scores

    def probabilities(self, normalised: NormalisedSignals) -> Probabilities:
        return FusionClassifier().probabilities(normalised)

    @classmethod
    def _with_scorer(cls, model: ModelFile, scorer: Callable[[Patches], Scores]) -> Self:
        costs = _read_floats(model, "costs", COSTS_SHAPE)
        funnel = Funnel(costs, _read_floats(model, "drifts", DRIFTS_SHAPE))
        return cls({"name": model.card.name, "digest": model.digest}, funnel, scorer)


class FusedSvm(PatchClassifier):
    """An SVM on LBP, Gabor and HOG features together."""

    KIND: ClassVar[str] = "patch-svm"

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        sizes = zip(FUSED, FUSED_SIZES, strict=True)
        centres = [
            dequantise_features(_read_integers(model, name, (size,), below=256))
            for name, size in sizes
        ]
        gammas = _read_floats(model, "gammas", (len(FUSED),)).tolist()
        if min(gammas) <= 0:
            raise ValueError("a gamma is not positive")
        weights = _read_floats(model, "weights", (sum(map(len, centres)),))
        bias = _read_floats(model, "bias", ()).item()
        return cls._with_scorer(model, KernelSum(FUSED, centres, gammas, weights, bias))


class PixelBoost(PatchClassifier):
    """AdaBoost on comparisons between pairs of pixels."""

    KIND: ClassVar[str] = "patch-boost"

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        tests = _read_integers(model, "tests", (3,), below=(PIXELS, PIXELS, len(COMPARISONS)))
        vote = PairVote(tests.astype(np.intp), _read_floats(model, "weights", (len(tests),)))
        bias = _read_floats(model, "bias", ()).item()
        return cls._with_scorer(model, lambda patches: vote(patches) + bias)


def _read_floats(model: ModelFile, name: str, shape: tuple[int, ...]) -> NDArray[np.float32]:
    array = model.arrays[name]
    if array.shape != shape or not (np.abs(array.astype(float)) < MAX_MAGNITUDE).all():
        raise ValueError(f"{name} has the wrong shape or is out of range")
    return array.astype(np.float32)


def _read_integers(
    model: ModelFile, name: str, row: tuple[int, ...], below: int | tuple[int, ...]
) -> NDArray[np.integer]:
    array = model.arrays[name]
    if array.dtype.kind not in "iu" or array.shape[1:] != row or not 0 < len(array) <= MAX_TERMS:
        raise ValueError(f"{name} has the wrong shape or is out of range")
    if (array < 0).any() or (array >= np.array(below)).any():
        raise ValueError(f"{name} has the wrong shape or is out of range")
    return array
