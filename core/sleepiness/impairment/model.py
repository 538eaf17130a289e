"""The trained impairment model: reading and writing it, predicting, and explaining a prediction."""

from dataclasses import asdict, dataclass
from typing import ClassVar, Self

import numpy as np

from ...signals import Seconds
from ...utils import LidwatchError, ModelCard, ModelFile, pack_ensemble
from ..drive_data import DriveData, FloatArray
from ..predictor import IMPAIRMENT, Attribution, Contribution, Target
from .classifiers import SCORE_FUNCTIONS, FittedArrays, Matrix, check_shapes, standardise
from .indices import ImpairmentIndices, index_title_and_unit

MAX_INDICES, MAX_FITS, MAX_NUMBERS = 200, 20, 1_000_000
MAX_WINDOW_S = 24 * 3600
BATCH_NUMBERS = 1_000_000
ORDERS = 16
MAX_MAGNITUDE = 1e50
"""No product of such numbers overflows on the way to a score."""


@dataclass(frozen=True, eq=False)
class ClassifierFit:
    """One fitted classifier, with the mean and scale that standardise its inputs."""

    mean: Matrix
    scale: Matrix
    arrays: FittedArrays


@dataclass(frozen=True, eq=False)
class ImpairmentModel:
    """A `Predictor` that averages several fits of one classifier, each to another undersampling."""

    KIND: ClassVar[str] = "impairment"

    classifier: str
    indices: list[str]
    fits: list[ClassifierFit]
    window_s: float
    target: Target = IMPAIRMENT

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        try:
            settings, fits = model.settings, []
            for number in range(min(int(settings["fits"]), MAX_FITS + 1)):
                own = model.member_arrays(number)
                fits.append(ClassifierFit(own.pop("mean"), own.pop("scale"), own))
            indices = [str(name) for name in settings["indices"]]
            target = Target.from_json(settings["target"])
            found = cls(settings["classifier"], indices, fits, float(settings["window_s"]), target)
            found._check()
        except (KeyError, IndexError, TypeError, OverflowError) as error:
            raise ValueError(f"a part is missing or misshapen: {error}") from error
        return found

    def to_file(self, card: ModelCard, verdict: str) -> ModelFile:
        arrays = pack_ensemble(
            {"mean": fit.mean, "scale": fit.scale, **fit.arrays} for fit in self.fits
        )
        settings = {
            "target": asdict(self.target),
            "window_s": self.window_s,
            "verdict": verdict,
            "classifier": self.classifier,
            "indices": self.indices,
            "fits": len(self.fits),
        }
        return ModelFile(self.KIND, card, arrays, settings)

    def score_by_fit(self, rows: Matrix) -> Matrix:
        """Score finite rows of `indices` with each fit, shape (fits, rows)."""
        score, scores = SCORE_FUNCTIONS[self.classifier], np.empty((len(self.fits), len(rows)))
        for fit, out in zip(self.fits, scores, strict=True):
            scaled = standardise(rows, fit.mean, fit.scale)
            step = BATCH_NUMBERS // _count_numbers(fit)
            for first in range(0, len(rows), step):
                out[first : first + step] = score(fit.arrays, scaled[first : first + step])
        return scores

    def predict(self, drive: DriveData, end_s: Seconds) -> FloatArray:
        rows, scores = self._rows(drive, end_s), np.full(len(end_s), np.nan)
        known = np.isfinite(rows).all(axis=1) & (end_s <= drive.trim_range_s[1] + 1e-6)
        scores[known] = self.score_by_fit(rows[known]).mean(axis=0)
        return scores

    def attribute(self, drive: DriveData, end_s: float) -> Attribution:
        """Explain a prediction by Shapley values, estimated from sampled orders of the indices."""
        row, count = self._rows(drive, np.array([end_s]))[0], len(self.indices)
        mean_row = np.mean([fit.mean for fit in self.fits], axis=0)
        orders = np.random.default_rng(0).random((ORDERS, count)).argsort(axis=1)
        orders = np.concatenate([orders, count - 1 - orders])
        steps = np.where(orders[:, None] < np.arange(count + 1)[:, None], row, mean_row)
        by_fit = self.score_by_fit(steps.reshape(-1, count))
        scores = by_fit.mean(axis=0).reshape(len(orders), -1)
        effects = np.take_along_axis(np.diff(scores), orders, axis=1).mean(axis=0)
        contributions = []
        for name, value, effect in zip(self.indices, row, effects.tolist(), strict=True):
            title, unit = index_title_and_unit(name)
            text = f"{value:,.{0 if abs(value) >= 100 else 2}f} {unit}".strip()
            contributions.append(Contribution(title, text, effect))
        own = by_fit[:, -1]
        description = (
            f"{(own > 0.5).sum()} of {len(own)} fits score this as impaired, and the range covers"
            " them all. Above 0.5 means impaired; the score is not a probability."
        )
        return Attribution(
            scores.item(0), contributions, float(own.min()), float(own.max()), description
        )

    def _rows(self, drive: DriveData, end_s: Seconds) -> FloatArray:
        indices = ImpairmentIndices(drive)
        if missing := [name for name in self.indices if name not in indices.available]:
            raise LidwatchError(
                f"{drive.name}: the impairment model needs indices that this review lacks:"
                f" {', '.join(missing)}"
            )
        return indices.between(self.indices, end_s - self.window_s, end_s)

    def _check(self) -> None:
        count = len(self.indices)
        if not (0 < count <= MAX_INDICES and 0 < len(self.fits) <= MAX_FITS):
            raise ValueError("it has too few or too many indices or fits")
        if self.target != IMPAIRMENT:
            raise ValueError("its scores are on another scale")
        if not 0 < self.window_s <= MAX_WINDOW_S:
            raise ValueError("its window is not a length of time")
        for fit in self.fits:
            if {fit.mean.shape, fit.scale.shape} != {(count,)} or _count_numbers(fit) > MAX_NUMBERS:
                raise ValueError("a fit has the wrong size")
            divisors = fit.scale, fit.arrays.get("widths", fit.scale)
            arrays = fit.mean, fit.scale, *fit.arrays.values()
            bounded = all((np.abs(array.astype(float)) <= MAX_MAGNITUDE).all() for array in arrays)
            vanishing = any(
                (divisor.astype(float) < 1 / MAX_MAGNITUDE).any() for divisor in divisors
            )
            if vanishing or not bounded:
                raise ValueError("a fit holds a number that is too large or too small")
            check_shapes(self.classifier, fit.arrays, count)
        scores = self.score_by_fit(np.tile(self.fits[0].mean, (3, 1)))
        if not ((scores >= 0) & (scores <= 1)).all():
            raise ValueError("its scores are not between 0 and 1")


def _count_numbers(fit: ClassifierFit) -> int:
    return 1 + sum(array.size for array in fit.arrays.values())
