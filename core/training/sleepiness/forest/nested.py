"""The published study: a search for each driver left out, methods A to D, and leave-X-out."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ....jobs import Job, Progress, Result
from ...forest_search import new_search, suggest_forest
from ..splits import leave_one_out, leave_x_out
from .fit import Setup
from .options import WINDOWS_S, Options
from .trials import Tested, Trials

if TYPE_CHECKING:
    from optuna import Trial

MOST_SPLITS = 70
"""For one point of the curve. With eight drivers, that is every split."""
SPLITS_AT_ONCE = 10
SEARCHING, REPLAYING = "Searching", "Taking up the search"


@dataclass(frozen=True, eq=False)
class Nested:
    setups: list[Setup]
    """The best of the search that never saw each driver."""
    a: NDArray[np.float64]
    """The setup loss of each of them."""
    b: Tested
    c: Tested
    d: Tested
    setup_c: Setup
    setup_d: Setup
    tried_in_d: list[tuple[Setup, float]]
    curve: dict[int, NDArray[np.float64]]
    """By the number of drivers learned from, the MSE of each split."""


def nested_study(trials: Trials, options: Options) -> Job[Nested]:
    drivers = trials.cohort.drivers
    groups = [split.learned for split in trials.splits]
    searches = yield from _search(trials, [*groups, drivers], options)
    *setups, setup_d = (min(tried, key=lambda pair: pair[1])[0] for tried in searches)
    tries = [(setup, leave_one_out(group)) for setup, group in zip(setups, groups, strict=True)]
    a = np.mean((yield from trials.losses("Method A", tries, trials.seeds)), axis=1)
    setup_c = setups[int(a.argmin())]
    b = yield from trials.leaving_each_out("Method B", setups)
    c = yield from trials.leaving_each_out("Method C", [setup_c] * len(drivers))
    d = yield from trials.leaving_each_out("Method D", [setup_d] * len(drivers))
    curve = yield from _curve(trials, setup_c)
    return Nested(setups, a, b, c, d, setup_c, setup_d, searches[-1], curve)


def _search(
    trials: Trials, groups: Sequence[Sequence[str]], options: Options
) -> Job[list[list[tuple[Setup, float]]]]:
    """One search for each group of drivers, side by side.

    Each takes its trials strictly in turn, so that neither the number of jobs nor a restart, which
    replays the kept losses, changes what it tries.
    """
    seeds = np.random.SeedSequence(options.seed).generate_state(len(groups)).tolist()
    searches = [new_search("minimize", seed) for seed in seeds]
    tried: list[list[tuple[Setup, float]]] = [[] for _ in groups]
    for number in range(options.trials):
        setups = [_suggest(search.ask(), options.most_trees) for search in searches]
        trial = trials.losses(
            SEARCHING,
            [(setup, leave_one_out(group)) for setup, group in zip(setups, groups, strict=True)],
            [(options.seed, 1, number)],
        )
        losses = yield from _as_part(trial, number, options.trials)
        for search, record, setup, loss in zip(searches, tried, setups, losses, strict=True):
            search.tell(number, float(loss.mean()))
            record.append((setup, float(loss.mean())))
    return tried


def _as_part(trial: Job[Result], number: int, trials: int) -> Job[Result]:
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


def _suggest(trial: "Trial", most_trees: int) -> Setup:
    window_s = int(trial.suggest_categorical("window_s", WINDOWS_S))
    return Setup(window_s, **suggest_forest(trial, most_trees))


def _curve(trials: Trials, setup: Setup) -> Job[dict[int, NDArray[np.float64]]]:
    drivers = trials.cohort.drivers
    splits = [
        split
        for left_out in range(1, len(drivers))
        for split in leave_x_out(drivers, left_out, MOST_SPLITS, trials.seed)
    ]
    tries = [(setup, splits[n : n + SPLITS_AT_ONCE]) for n in range(0, len(splits), SPLITS_AT_ONCE)]
    mse = np.concatenate((yield from trials.losses("Leave-X-out", tries, trials.seeds)))
    learned = np.array([len(split.learned) for split in splits])
    return {count: mse[learned == count] for count in range(1, len(drivers))}
