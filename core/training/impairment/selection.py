"""Select which eye and face measures (the paper's "indices") an impairment classifier uses."""

from collections.abc import Callable

import numpy as np

from ...sleepiness.impairment import Matrix
from ...utils import Job, Progress
from .statistics import ALPHA, Labels, compute_fisher_scores, run_welch_test

Subset = tuple[int, ...]
"""The column numbers of some indices, sorted."""
Objective = Callable[[Subset], float]

TASK = "Choosing indices"
TESTS_PER_INDEX = 20
POPULATION, GENERATIONS = 16, 40


def max_features(tests: int) -> int:
    """Return the most indices that a model trained on this many tests may use."""
    return max(tests // TESTS_PER_INDEX, 1)


def select_features(
    selection: str, rows: Matrix, impaired: Labels, objective: Objective, budget: int, seed: int
) -> Job[Subset]:
    """Choose indices by one of `options.SELECTIONS`.

    The forward and genetic searches maximise `objective`; the genetic one scores at most `budget`
    subsets.
    """
    count = rows.shape[1]
    max_size = min(max_features(len(rows)), count)
    match selection:
        case "t-test":
            p = run_welch_test(rows, impaired).p
            # With nothing significant, a classifier still needs one index.
            chosen = np.argsort(p, kind="stable")[: np.clip((p < ALPHA).sum(), 1, max_size)]
        case "fisher":
            chosen = np.argsort(-compute_fisher_scores(rows, impaired), kind="stable")[:max_size]
        case "forward":
            return (yield from select_forward(objective, count, max_size))
        case "genetic":
            random = np.random.default_rng(seed)
            return (yield from select_genetic(objective, count, max_size, budget, random))
        case _:
            chosen = np.arange(count)
    return tuple(sorted(chosen.tolist()))


def select_forward(objective: Objective, count: int, max_size: int) -> Job[Subset]:
    """Add the index that helps most, of `count`, until none helps or there are `max_size`."""
    chosen: Subset = ()
    while len(chosen) < max_size:
        candidates: dict[Subset, float] = {}
        for new in sorted(set(range(count)) - set(chosen)):
            yield Progress(TASK, len(chosen), max_size)
            subset = tuple(sorted((*chosen, new)))
            candidates[subset] = objective(subset)
        best = max(candidates, key=candidates.__getitem__)
        if chosen and candidates[best] <= objective(chosen):
            break
        chosen = best
    return chosen


def select_genetic(
    objective: Objective, count: int, max_size: int, budget: int, random: np.random.Generator
) -> Job[Subset]:
    """Search for the best subset with tournament selection, uniform crossover and mutation."""
    scored: dict[Subset, float] = {}

    def rank_fittest() -> list[Subset]:
        return sorted(scored, key=lambda subset: (-scored[subset], len(subset)))[:POPULATION]

    def breed(parents: list[Subset]) -> Subset:
        genes = np.zeros((2, count), bool)
        for parent in genes:
            parent[list(parents[random.integers(len(parents), size=2).min()])] = True
        mixed = np.where(random.random(count) < 0.5, *genes) ^ (random.random(count) < 1 / count)
        return tuple(sorted(random.permutation(np.flatnonzero(mixed))[:max_size].tolist()))

    offspring = [
        tuple(sorted(random.permutation(count)[:size].tolist()))
        for size in random.integers(1, max_size + 1, POPULATION)
    ]
    for _ in range(GENERATIONS):
        for subset in offspring:
            if subset and subset not in scored:
                yield Progress(TASK, len(scored), budget)
                scored[subset] = objective(subset)
            if len(scored) >= budget:
                return rank_fittest()[0]
        parents = rank_fittest()
        offspring = [breed(parents) for _ in range(POPULATION)]
    return rank_fittest()[0]
