"""The fused SVM and the pixel-pair AdaBoost of Liu, Tan and Chen, on video."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ...errors import LidwatchError
from ...face.square import Square
from ...jobs import Job, Progress
from ...model_store.model_file import ModelFile
from ...signals.signals import Signals
from ...signals.store import SignalTable
from ...video.recording import Recording
from ..evidence import Evidence
from ..patches.congealing import COSTS_SHAPE, DRIFTS_SHAPE, Funnel
from ..patches.features import FUSED, FUSED_SIZES
from ..patches.patch import BATCH, MARGIN, PIXELS, SIZE, Patches, Scores, levelled
from ..patches.scorers import COMPARISONS, KernelSum, PairVote, from_bytes
from .interface import Probabilities
from .joined import Joined

MOST_TERMS = 20_000
LARGEST_NUMBER = 1e6


@dataclass(frozen=True, eq=False)
class PatchClassifier:
    """It takes the eye net's place: its score is joined with EAR as the net's is."""

    origin: dict[str, Any]
    funnel: Funnel
    scorer: Callable[[Patches], Scores]

    def closed_scores(self, patches: Patches) -> Scores:
        return self.scorer(self.funnel.align(levelled(patches)))

    def score_eyes(
        self, recording: Recording, folder: Path, signals: Signals
    ) -> Job[NDArray[np.float32]]:
        eyes = SignalTable.load(folder).columns["eyes"]
        if not len(eyes) == len(signals.times) == len(recording.times):
            raise LidwatchError(f"{recording.path}: is not the recording of {folder}")
        frames = np.flatnonzero(np.isfinite(eyes[: signals.analysed]).all(axis=(1, 2)))
        scores = np.full((len(eyes), 2), np.nan, np.float32)
        with recording.reader(grey=True) as reader:
            for start in range(0, len(frames), BATCH // 2):
                batch, patches = frames[start : start + BATCH // 2], []
                for done, frame in enumerate(batch.tolist(), start):
                    yield Progress("Reading the eyes", done, len(frames))
                    picture = reader.frame(frame)
                    squares = (Square(*eye).scaled(MARGIN) for eye in eyes[frame].tolist())
                    patches += [square.cut(picture, SIZE) for square in squares]
                scores[batch] = self.closed_scores(np.stack(patches)).reshape(-1, 2)
        return scores

    def probabilities(self, evidence: Evidence) -> Probabilities:
        return Joined().probabilities(evidence)

    @classmethod
    def _with_scorer(cls, model: ModelFile, scorer: Callable[[Patches], Scores]) -> Self:
        costs = _numbers(model, "costs", COSTS_SHAPE)
        funnel = Funnel(costs, _numbers(model, "drifts", DRIFTS_SHAPE))
        return cls({"name": model.card.name, "digest": model.digest}, funnel, scorer)


class FusedSvm(PatchClassifier):
    KIND: ClassVar[str] = "patch-svm"

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        sizes = zip(FUSED, FUSED_SIZES, strict=True)
        centres = [from_bytes(_terms(model, name, (size,), below=256)) for name, size in sizes]
        gammas = _numbers(model, "gammas", (len(FUSED),)).tolist()
        if min(gammas) <= 0:
            raise ValueError("gammas")
        weights = _numbers(model, "weights", (sum(map(len, centres)),))
        bias = _numbers(model, "bias", ()).item()
        return cls._with_scorer(model, KernelSum(FUSED, centres, gammas, weights, bias))


class PixelBoost(PatchClassifier):
    KIND: ClassVar[str] = "patch-boost"

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        tests = _terms(model, "tests", (3,), below=(PIXELS, PIXELS, len(COMPARISONS)))
        vote = PairVote(tests.astype(np.intp), _numbers(model, "weights", (len(tests),)))
        bias = _numbers(model, "bias", ()).item()
        return cls._with_scorer(model, lambda patches: vote(patches) + bias)


def _numbers(model: ModelFile, name: str, shape: tuple[int, ...]) -> NDArray[np.float32]:
    array = model.arrays[name]
    if array.shape != shape or not (np.abs(array.astype(float)) < LARGEST_NUMBER).all():
        raise ValueError(name)
    return array.astype(np.float32)


def _terms(
    model: ModelFile, name: str, row: tuple[int, ...], below: int | tuple[int, ...]
) -> NDArray[np.integer]:
    array = model.arrays[name]
    if array.dtype.kind not in "iu" or array.shape[1:] != row or not 0 < len(array) <= MOST_TERMS:
        raise ValueError(name)
    if (array < 0).any() or (array >= np.array(below)).any():
        raise ValueError(name)
    return array
