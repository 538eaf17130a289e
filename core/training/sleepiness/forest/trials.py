"""Running many fits on one cohort, each seeded by what it is and never by when it runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ....jobs import Job
from ....sleepiness.models.forest import Member
from ...study.parallel import in_parallel
from ..scores import Scores
from ..splits import Split, leave_one_out
from .examples import Cohort, Examples
from .fit import Seed, Setup, fit_member, mean_mse, score


@dataclass(frozen=True, eq=False)
class Tested:
    """Every driver left out in turn."""

    scores: Scores
    votes: Scores
    """Of the level that most of the forest votes for, which is what the source scored."""
    importance: NDArray[np.float64]
    """Gini importance: a row for each fit."""


@dataclass(frozen=True, eq=False)
class Trials:
    cohort: Cohort
    seed: int
    repeats: int
    jobs: int
    keep_in: Path | None = None

    @property
    def splits(self) -> list[Split]:
        return leave_one_out(self.cohort.drivers)

    @property
    def seeds(self) -> list[Seed]:
        return [(self.seed, 0, repeat) for repeat in range(self.repeats)]

    def leaving_each_out(self, task: str, setups: Sequence[Setup]) -> Job[Tested]:
        """With a setup for each of `splits`."""
        arguments = [
            (self.cohort.examples[setup.window_s], split, setup, seed)
            for split, setup in zip(self.splits, setups, strict=True)
            for seed in self.seeds
        ]
        fits = yield from in_parallel(task, score, arguments, self.jobs, self.keep_in)

        def scores(name: str) -> Scores:
            starts = range(0, len(fits), self.repeats)
            predicted = [np.array([f[name] for f in fits[n : n + self.repeats]]) for n in starts]
            return Scores.of(self.cohort.windows, predicted, self.cohort.targets.levels, self.seed)

        return Tested(scores("figures"), scores("votes"), np.array([f["importance"] for f in fits]))

    def losses(
        self, task: str, tries: Sequence[tuple[Setup, Sequence[Split]]], seeds: Sequence[Seed]
    ) -> Job[list[NDArray[np.float64]]]:
        """The MSE of each split of each try."""
        arguments = [
            (self._of(setup, (*splits[0].learned, *splits[0].tested)), splits, setup, seeds)
            for setup, splits in tries
        ]
        results = yield from in_parallel(task, mean_mse, arguments, self.jobs, self.keep_in)
        return [result["mse"] for result in results]

    def members(self, fits: Sequence[tuple[Setup, Sequence[str]]]) -> Job[list[Member]]:
        """A forest of each setup, from the drivers beside it."""
        arguments = [(self._of(setup, drivers), setup, self.seeds[0]) for setup, drivers in fits]
        return in_parallel("Fitting the model", fit_member, arguments, self.jobs)

    def _of(self, setup: Setup, drivers: Sequence[str]) -> Examples:
        return self.cohort.examples[setup.window_s].of(drivers)
