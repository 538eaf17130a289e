"""Cross-validate the forest by driver, with fixed settings or with the published nested search.

Lindberg and Claesson (2021) score the search in four ways, of which only B is unbiased:

- A: each fold's best settings, scored on the drivers that its search saw;
- B: the same settings, scored on the driver that the search did not see;
- C: the settings with the lowest loss in A, used for every driver;
- D: the best settings of one search over all the drivers.
"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ....sleepiness.models import ForestMember
from ....utils import Job, Progress, Result
from ....utils.executors import Executor, run_parallel
from ...forest_search import create_search, suggest_forest_parameters
from ..cohort import Cohort
from ..options import WINDOWS_S
from ..scores import Floats, SleepinessScores
from ..windows import DriverSplit, leave_one_out, leave_x_out
from .fit import (
    BlinkFeatures,
    ForestExamples,
    ForestSettings,
    Seed,
    compute_mean_mse,
    fit_member,
    score_split,
)
from .options import ForestOptions

if TYPE_CHECKING:
    from optuna import Trial

MAX_SPLITS = 70
"""For one point of the learning curve. With eight drivers, that is every split."""
SPLITS_PER_TASK = 10
SEARCHING, RESUMING = "Searching", "Resuming the search"
SearchHistory = list[tuple[ForestSettings, float]]
"""The settings and the loss of each trial of a search."""


@dataclass(frozen=True, eq=False)
class ForestScores:
    """The results of leaving each driver out in turn."""

    scores: SleepinessScores
    votes: SleepinessScores
    """The scores of the forest's majority vote, which is what was published."""
    importance: Floats
    """Gini importance, with shape (fits, features)."""


@dataclass(frozen=True, eq=False)
class ForestValidator:
    """Runs batches of fits on one cohort. A fit's seed never depends on when or where it runs."""

    cohort: Cohort[BlinkFeatures]
    seed: int
    repeats: int
    executor: Executor
    checkpoints: Path | None = None

    @cached_property
    def examples(self) -> dict[int, ForestExamples]:
        """The examples of each window length."""
        return {n: ForestExamples.from_cohort(self.cohort, n) for n in self.cohort.lengths_s}

    @property
    def splits(self) -> list[DriverSplit]:
        return leave_one_out(self.cohort.drivers)

    @property
    def seeds(self) -> list[Seed]:
        """One seed for each repeat."""
        return [(self.seed, 0, repeat) for repeat in range(self.repeats)]

    def cross_validate(self, task: str, per_split: Sequence[ForestSettings]) -> Job[ForestScores]:
        """Leave each driver out in turn, using the settings given for each of `splits`."""
        arguments = [
            (self.examples[settings.window_s], split, settings, seed)
            for split, settings in zip(self.splits, per_split, strict=True)
            for seed in self.seeds
        ]
        fits = yield from run_parallel(
            task, score_split, arguments, self.executor, self.checkpoints
        )

        def score(key: str) -> SleepinessScores:
            starts = range(0, len(fits), self.repeats)
            predicted = [np.array([fit[key] for fit in fits[n : n + self.repeats]]) for n in starts]
            return SleepinessScores.from_predictions(
                self.cohort.windows, predicted, self.cohort.target.levels, self.seed
            )

        importance = np.array([fit["importance"] for fit in fits])
        return ForestScores(score("predicted"), score("votes"), importance)

    def compute_losses(
        self,
        task: str,
        candidates: Sequence[tuple[ForestSettings, Sequence[DriverSplit]]],
        seeds: Sequence[Seed],
    ) -> Job[list[Floats]]:
        """Return, for each pair of settings and splits, the MSE of each split."""
        arguments = [
            (self._select(settings, splits[0].train + splits[0].test), splits, settings, seeds)
            for settings, splits in candidates
        ]
        results = yield from run_parallel(
            task, compute_mean_mse, arguments, self.executor, self.checkpoints
        )
        return [result["mse"] for result in results]

    def fit_members(
        self, members: Sequence[tuple[ForestSettings, Sequence[str]]]
    ) -> Job[list[ForestMember]]:
        """Fit one forest of the final model for each pair of settings and training drivers."""
        arguments = [
            (self._select(settings, drivers), settings, self.seeds[0])
            for settings, drivers in members
        ]
        return run_parallel("Fitting the model", fit_member, arguments, self.executor)

    def _select(self, settings: ForestSettings, drivers: Sequence[str]) -> ForestExamples:
        return self.examples[settings.window_s].select_drivers(drivers)


@dataclass(frozen=True, eq=False)
class NestedResults:
    """The results of methods A to D, and the learning curve."""

    fold_settings: list[ForestSettings]
    """For each driver, the best settings of the search that did not see that driver."""
    method_a: Floats
    """The loss of each of those settings on the drivers that its search saw."""
    method_b: ForestScores
    method_c: ForestScores
    method_d: ForestScores
    settings_c: ForestSettings
    settings_d: ForestSettings
    trials_d: SearchHistory
    learning_curve: dict[int, Floats]
    """The MSE of each split, by the number of training drivers."""


def run_nested_cross_validation(
    validator: ForestValidator, options: ForestOptions
) -> Job[NestedResults]:
    """Search for the best settings inside each fold, and score them by methods A to D."""
    drivers = validator.cohort.drivers
    groups = [split.train for split in validator.splits]
    histories = yield from _search(validator, [*groups, drivers], options)
    *fold_settings, settings_d = (min(each, key=lambda trial: trial[1])[0] for each in histories)
    candidates = list(zip(fold_settings, map(leave_one_out, groups), strict=True))
    losses = yield from validator.compute_losses("Method A", candidates, validator.seeds)
    a = np.mean(losses, axis=1)
    settings_c = fold_settings[int(a.argmin())]
    b = yield from validator.cross_validate("Method B", fold_settings)
    c = yield from validator.cross_validate("Method C", [settings_c] * len(drivers))
    d = yield from validator.cross_validate("Method D", [settings_d] * len(drivers))
    curve = yield from _compute_learning_curve(validator, settings_c)
    return NestedResults(fold_settings, a, b, c, d, settings_c, settings_d, histories[-1], curve)


def _search(
    validator: ForestValidator, groups: Sequence[Sequence[str]], options: ForestOptions
) -> Job[list[SearchHistory]]:
    """Run one search for each group of drivers, side by side.

    Each search takes its trials strictly in turn, so what it tries depends neither on the number
    of jobs nor on a restart, which replays the cached losses.
    """
    seeds = np.random.SeedSequence(options.seed).generate_state(len(groups)).tolist()
    searches = [create_search("minimize", seed) for seed in seeds]
    histories: list[SearchHistory] = [[] for _ in groups]
    for number in range(options.trials):
        suggested = [_suggest(search.ask(), options.most_trees) for search in searches]
        candidates = list(zip(suggested, map(leave_one_out, groups), strict=True))
        trial = validator.compute_losses(SEARCHING, candidates, [(options.seed, 1, number)])
        losses = yield from _scale_progress(trial, number, options.trials)
        for search, history, settings, loss in zip(
            searches, histories, suggested, losses, strict=True
        ):
            search.tell(number, float(loss.mean()))
            history.append((settings, float(loss.mean())))
    return histories


def _scale_progress(trial: Job[Result], number: int, trials: int) -> Job[Result]:
    """Report one trial's progress as part of the whole search's.

    Cached trials take no time and would distort the estimate of the time left, so they are
    reported as a separate task.
    """
    task = ""
    with closing(trial):
        while True:
            try:
                now = next(trial)
            except StopIteration as end:
                return end.value
            task = task or (RESUMING if now.done == now.total else SEARCHING)
            yield Progress(task, number * now.total + now.done, trials * now.total)


def _suggest(trial: "Trial", max_trees: int) -> ForestSettings:
    window_s = int(trial.suggest_categorical("window_s", WINDOWS_S))
    return ForestSettings(window_s, **suggest_forest_parameters(trial, max_trees))


def _compute_learning_curve(
    validator: ForestValidator, settings: ForestSettings
) -> Job[dict[int, Floats]]:
    drivers = validator.cohort.drivers
    splits = [
        split
        for left_out in range(1, len(drivers))
        for split in leave_x_out(drivers, left_out, MAX_SPLITS, validator.seed)
    ]
    starts = range(0, len(splits), SPLITS_PER_TASK)
    candidates = [(settings, splits[n : n + SPLITS_PER_TASK]) for n in starts]
    losses = yield from validator.compute_losses("Leave-X-out", candidates, validator.seeds)
    mse, sizes = np.concatenate(losses), np.array([len(split.train) for split in splits])
    return {size: mse[sizes == size] for size in range(1, len(drivers))}
