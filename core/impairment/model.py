"""A trained impairment model: several fits of one classifier, each to another undersampling."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from ..errors import LidwatchError
from ..events.tally import Seconds
from ..model_store.model_file import Card, ModelFile, numbered
from ..sleepiness.predictor import IMPAIRMENT, Account, Reason, Target
from .classifiers import FIGURES, Arrays, Rows, check_shapes, standardised
from .indices import Figures, Indices, in_words

if TYPE_CHECKING:
    from ..review.snapshot import Snapshot

KIND = "impairment"
MAX_INDICES, MAX_FITS, MAX_NUMBERS = 200, 20, 1_000_000
MAX_WINDOW_S = 24 * 3600
NUMBERS_AT_ONCE = 1_000_000
ORDERS = 16
LARGEST = 1e50
"""No product of such numbers overflows on the way to a figure."""


@dataclass(frozen=True, eq=False)
class Fit:
    mean: Rows
    scale: Rows
    arrays: Arrays


@dataclass(frozen=True, eq=False)
class ImpairmentModel:
    classifier: str
    indices: list[str]
    fits: list[Fit]
    window_s: float
    target: Target = IMPAIRMENT

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        try:
            settings, fits = model.settings, []
            for number in range(min(int(settings["fits"]), MAX_FITS + 1)):
                own = model.part(number)
                fits.append(Fit(own.pop("mean"), own.pop("scale"), own))
            indices = [str(name) for name in settings["indices"]]
            target = Target.from_json(settings["target"])
            found = cls(settings["classifier"], indices, fits, float(settings["window_s"]), target)
            found._check()
        except (KeyError, IndexError, TypeError, OverflowError) as error:
            raise ValueError(f"a part is missing or misshapen: {error}") from error
        return found

    def to_file(self, card: Card, verdict: str) -> ModelFile:
        arrays = numbered({"mean": fit.mean, "scale": fit.scale, **fit.arrays} for fit in self.fits)
        settings = {
            "target": asdict(self.target),
            "window_s": self.window_s,
            "verdict": verdict,
            "classifier": self.classifier,
            "indices": self.indices,
            "fits": len(self.fits),
        }
        return ModelFile(KIND, card, arrays, settings)

    def of_each_fit(self, rows: Rows) -> Rows:
        """A row of figures for each fit, from finite rows of `indices`."""
        figure, figures = FIGURES[self.classifier], np.empty((len(self.fits), len(rows)))
        for fit, out in zip(self.fits, figures, strict=True):
            scaled, step = standardised(rows, fit.mean, fit.scale), NUMBERS_AT_ONCE // _size(fit)
            for first in range(0, len(rows), step):
                out[first : first + step] = figure(fit.arrays, scaled[first : first + step])
        return figures

    def predict(self, review: "Snapshot", end_s: Seconds) -> Figures:
        rows, figures = self._rows(review, end_s), np.full(len(end_s), np.nan)
        known = np.isfinite(rows).all(axis=1) & (end_s <= review.kept_s[1] + 1e-6)
        figures[known] = self.of_each_fit(rows[known]).mean(axis=0)
        return figures

    def account(self, review: "Snapshot", end_s: float) -> Account:
        """Shapley values over sampled orders, which add up to the figure whatever the orders."""
        row, count = self._rows(review, np.array([end_s]))[0], len(self.indices)
        typical = np.mean([fit.mean for fit in self.fits], axis=0)
        turns = np.random.default_rng(0).random((ORDERS, count)).argsort(axis=1)
        turns = np.concatenate([turns, count - 1 - turns])
        steps = np.where(turns[:, None] < np.arange(count + 1)[:, None], row, typical)
        of_fits = self.of_each_fit(steps.reshape(-1, count))
        figures = of_fits.mean(axis=0).reshape(len(turns), -1)
        effects = np.take_along_axis(np.diff(figures), turns, axis=1).mean(axis=0)
        reasons = [
            Reason(title, f"{value:,.{0 if abs(value) >= 100 else 2}f} {unit}".strip(), effect)
            for (title, unit), value, effect in zip(
                map(in_words, self.indices), row, effects.tolist(), strict=True
            )
        ]
        own = of_fits[:, -1]
        how_sure = (
            f"{(own > 0.5).sum()} of {len(own)} fits call this impaired, and the range is theirs."
            " Above 0.5 means impaired; the figure is not a probability."
        )
        return Account(figures.item(0), reasons, float(own.min()), float(own.max()), how_sure)

    def _rows(self, review: "Snapshot", end_s: Seconds) -> Figures:
        indices = Indices(review)
        if lacking := [name for name in self.indices if name not in indices.available]:
            raise LidwatchError(
                f"{review.name}: the impairment model needs indices that this review lacks:"
                f" {', '.join(lacking)}"
            )
        return indices.between(self.indices, end_s - self.window_s, end_s)

    def _check(self) -> None:
        count = len(self.indices)
        if not (0 < count <= MAX_INDICES and 0 < len(self.fits) <= MAX_FITS):
            raise ValueError("it has too few or too many indices or fits")
        if self.target != IMPAIRMENT:
            raise ValueError("its figures are on another scale")
        if not 0 < self.window_s <= MAX_WINDOW_S:
            raise ValueError("its window is not a length of time")
        for fit in self.fits:
            if {fit.mean.shape, fit.scale.shape} != {(count,)} or _size(fit) > MAX_NUMBERS:
                raise ValueError("a fit has the wrong size")
            divisors = fit.scale, fit.arrays.get("widths", fit.scale)
            arrays = fit.mean, fit.scale, *fit.arrays.values()
            bounded = all((np.abs(array.astype(float)) <= LARGEST).all() for array in arrays)
            vanishing = any((divisor.astype(float) < 1 / LARGEST).any() for divisor in divisors)
            if vanishing or not bounded:
                raise ValueError("a fit holds a number that cannot be")
            check_shapes(self.classifier, fit.arrays, count)
        figures = self.of_each_fit(np.tile(self.fits[0].mean, (3, 1)))
        if not ((figures >= 0) & (figures <= 1)).all():
            raise ValueError("its figures are not between 0 and 1")


def _size(fit: Fit) -> int:
    return 1 + sum(array.size for array in fit.arrays.values())
