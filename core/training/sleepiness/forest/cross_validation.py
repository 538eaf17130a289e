"""Running many fits on one cohort, each seeded by what it is and never by when it runs.

The published study: a search for each driver left out, methods A to D, and leave-X-out.
"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ....sleepiness.models.forest import ForestMember
from ....utils.executors.parallel import run_parallel
from ....utils.jobs import Job, Progress, Result
from ...forest_search import create_search, suggest_forest_parameters
from ..scores import SleepinessScores
from ..windows import DriverSplit, leave_one_out, leave_x_out
from .examples import Cohort, ForestExamples
from .fit import ForestSettings, Seed, compute_mean_mse, fit_member, score_split
from .options import WINDOWS_S, ForestOptions

if TYPE_CHECKING:
    from optuna import Trial


@dataclass(frozen=True, eq=False)
class ForestScores:
    """Every driver left out in turn."""

    scores: SleepinessScores
    votes: SleepinessScores
    """Of the level that most of the forest votes for, which is what the source scored."""
    importance: NDArray[np.float64]
    """Gini importance: a row for each fit."""


@dataclass(frozen=True, eq=False)
class ForestValidator:
    cohort: Cohort
    seed: int
    repeats: int
    jobs: int
    checkpoints: Path | None = None

    @property
    def splits(self) -> list[DriverSplit]:
        return leave_one_out(self.cohort.drivers)

    @property
    def seeds(self) -> list[Seed]:
        return [(self.seed, 0, repeat) for repeat in range(self.repeats)]

    def cross_validate(self, task: str, setups: Sequence[ForestSettings]) -> Job[ForestScores]:
        """With a setup for each of `splits`."""
        arguments = [
            (self.cohort.examples[setup.window_s], split, setup, seed)
            for split, setup in zip(self.splits, setups, strict=True)
            for seed in self.seeds
        ]
        fits = yield from run_parallel(task, score_split, arguments, self.jobs, self.checkpoints)

        def scores(name: str) -> SleepinessScores:
            starts = range(0, len(fits), self.repeats)
            predicted = [np.array([f[name] for f in fits[n : n + self.repeats]]) for n in starts]
            return SleepinessScores.from_predictions(
                self.cohort.windows, predicted, self.cohort.targets.levels, self.seed
            )

        return ForestScores(
            scores("figures"), scores("votes"), np.array([f["importance"] for f in fits])
        )

    def compute_losses(
        self,
        task: str,
        tries: Sequence[tuple[ForestSettings, Sequence[DriverSplit]]],
        seeds: Sequence[Seed],
    ) -> Job[list[NDArray[np.float64]]]:
        """The MSE of each split of each try."""
        arguments = [
            (
                self._select_examples(setup, (*splits[0].train, *splits[0].test)),
                splits,
                setup,
                seeds,
            )
            for setup, splits in tries
        ]
        results = yield from run_parallel(
            task, compute_mean_mse, arguments, self.jobs, self.checkpoints
        )
        return [result["mse"] for result in results]

    def fit_members(
        self, fits: Sequence[tuple[ForestSettings, Sequence[str]]]
    ) -> Job[list[ForestMember]]:
        """A forest of each setup, from the drivers beside it."""
        arguments = [
            (self._select_examples(setup, drivers), setup, self.seeds[0]) for setup, drivers in fits
        ]
        return run_parallel("Fitting the model", fit_member, arguments, self.jobs)

    def _select_examples(self, setup: ForestSettings, drivers: Sequence[str]) -> ForestExamples:
        return self.cohort.examples[setup.window_s].select_drivers(drivers)


MAX_SPLITS = 70
"""For one point of the curve. With eight drivers, that is every split."""
SPLITS_AT_ONCE = 10
SEARCHING, REPLAYING = "Searching", "Taking up the search"


@dataclass(frozen=True, eq=False)
class NestedResults:
    fold_settings: list[ForestSettings]
    """The best of the search that never saw each driver."""
    method_a: NDArray[np.float64]
    """The setup loss of each of them."""
    method_b: ForestScores
    method_c: ForestScores
    method_d: ForestScores
    settings_c: ForestSettings
    settings_d: ForestSettings
    trials_d: list[tuple[ForestSettings, float]]
    learning_curve: dict[int, NDArray[np.float64]]
    """By the number of drivers learned from, the MSE of each split."""


def run_nested_cross_validation(
    trials: ForestValidator, options: ForestOptions
) -> Job[NestedResults]:
    drivers = trials.cohort.drivers
    groups = [split.train for split in trials.splits]
    searches = yield from _search(trials, [*groups, drivers], options)
    *setups, setup_d = (min(tried, key=lambda pair: pair[1])[0] for tried in searches)
    tries = [(setup, leave_one_out(group)) for setup, group in zip(setups, groups, strict=True)]
    a = np.mean((yield from trials.compute_losses("Method A", tries, trials.seeds)), axis=1)
    setup_c = setups[int(a.argmin())]
    b = yield from trials.cross_validate("Method B", setups)
    c = yield from trials.cross_validate("Method C", [setup_c] * len(drivers))
    d = yield from trials.cross_validate("Method D", [setup_d] * len(drivers))
    curve = yield from _compute_learning_curve(trials, setup_c)
    return NestedResults(setups, a, b, c, d, setup_c, setup_d, searches[-1], curve)


def _search(
    trials: ForestValidator, groups: Sequence[Sequence[str]], options: ForestOptions
) -> Job[list[list[tuple[ForestSettings, float]]]]:
    """One search for each group of drivers, side by side.

    Each takes its trials strictly in turn, so that neither the number of jobs nor a restart, which
    replays the kept losses, changes what it tries.
    """
    seeds = np.random.SeedSequence(options.seed).generate_state(len(groups)).tolist()
    searches = [create_search("minimize", seed) for seed in seeds]
    tried: list[list[tuple[ForestSettings, float]]] = [[] for _ in groups]
    for number in range(options.trials):
        setups = [_suggest(search.ask(), options.most_trees) for search in searches]
        trial = trials.compute_losses(
            SEARCHING,
            [(setup, leave_one_out(group)) for setup, group in zip(setups, groups, strict=True)],
            [(options.seed, 1, number)],
        )
        losses = yield from _scale_progress(trial, number, options.trials)
        for search, record, setup, loss in zip(searches, tried, setups, losses, strict=True):
            search.tell(number, float(loss.mean()))
            record.append((setup, float(loss.mean())))
    return tried


def _scale_progress(trial: Job[Result], number: int, trials: int) -> Job[Result]:
    """All trials are one stage, so that the time left is the whole search's.

    Those that were kept take no time and would spoil the pace, so they are a stage of their own.
    """
    stage = ""
    with closing(trial):
        while True:
            try:
                now = next(trial)
            except StopIteration as end:
                return end.value
            stage = stage or (REPLAYING if now.done == now.total else SEARCHING)
            yield Progress(stage, number * now.total + now.done, trials * now.total)


def _suggest(trial: "Trial", most_trees: int) -> ForestSettings:
    window_s = int(trial.suggest_categorical("window_s", WINDOWS_S))
    return ForestSettings(window_s, **suggest_forest_parameters(trial, most_trees))


def _compute_learning_curve(
    trials: ForestValidator, setup: ForestSettings
) -> Job[dict[int, NDArray[np.float64]]]:
    drivers = trials.cohort.drivers
    splits = [
        split
        for left_out in range(1, len(drivers))
        for split in leave_x_out(drivers, left_out, MAX_SPLITS, trials.seed)
    ]
    tries = [(setup, splits[n : n + SPLITS_AT_ONCE]) for n in range(0, len(splits), SPLITS_AT_ONCE)]
    mse = np.concatenate((yield from trials.compute_losses("Leave-X-out", tries, trials.seeds)))
    learned = np.array([len(split.train) for split in splits])
    return {count: mse[learned == count] for count in range(1, len(drivers))}
