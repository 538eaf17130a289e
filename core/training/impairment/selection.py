"""The five ways of choosing indices."""

from collections.abc import Callable

import numpy as np

from ...sleepiness.impairment.classifiers import Matrix
from ...utils.jobs import Job, Progress
from .statistics import ALPHA, Labels, compute_fisher_scores, run_welch_test

Subset = tuple[int, ...]
Merit = Callable[[Subset], float]

TASK = "Choosing indices"
TESTS_PER_INDEX = 20
POPULATION, GENERATIONS = 16, 40


def max_indices(tests: int) -> int:
    return max(tests // TESTS_PER_INDEX, 1)


def select_indices(
    selection: str, rows: Matrix, impaired: Labels, merit: Merit, budget: int, seed: int
) -> Job[Subset]:
    count = rows.shape[1]
    most = min(max_indices(len(rows)), count)
    match selection:
        case "t-test":
            p = run_welch_test(rows, impaired).p
            # With nothing significant, a classifier still needs one index.
            chosen = np.argsort(p, kind="stable")[: np.clip((p < ALPHA).sum(), 1, most)]
        case "fisher":
            chosen = np.argsort(-compute_fisher_scores(rows, impaired), kind="stable")[:most]
        case "forward":
            return (yield from select_forward(merit, count, most))
        case "genetic":
            return (
                yield from select_genetic(merit, count, most, budget, np.random.default_rng(seed))
            )
        case _:
            chosen = np.arange(count)
    return tuple(sorted(chosen.tolist()))


def select_forward(merit: Merit, count: int, most: int) -> Job[Subset]:
    """Adds the index that helps most, until none helps."""
    chosen: Subset = ()
    while len(chosen) < most:
        wider: dict[Subset, float] = {}
        for new in sorted(set(range(count)) - set(chosen)):
            yield Progress(TASK, len(chosen), most)
            subset = tuple(sorted((*chosen, new)))
            wider[subset] = merit(subset)
        best = max(wider, key=wider.__getitem__)
        if chosen and wider[best] <= merit(chosen):
            break
        chosen = best
    return chosen


def select_genetic(
    merit: Merit, count: int, most: int, budget: int, random: np.random.Generator
) -> Job[Subset]:
    """Tournaments, uniform crossover and mutation, among the fittest so far."""
    scored: dict[Subset, float] = {}

    def fittest() -> list[Subset]:
        return sorted(scored, key=lambda subset: (-scored[subset], len(subset)))[:POPULATION]

    def child(parents: list[Subset]) -> Subset:
        genes = np.zeros((2, count), bool)
        for parent in genes:
            parent[list(parents[random.integers(len(parents), size=2).min()])] = True
        mixed = np.where(random.random(count) < 0.5, *genes) ^ (random.random(count) < 1 / count)
        return tuple(sorted(random.permutation(np.flatnonzero(mixed))[:most].tolist()))

    brood = [
        tuple(sorted(random.permutation(count)[:size].tolist()))
        for size in random.integers(1, most + 1, POPULATION)
    ]
    for _ in range(GENERATIONS):
        for subset in brood:
            if subset and subset not in scored:
                yield Progress(TASK, len(scored), budget)
                scored[subset] = merit(subset)
            if len(scored) >= budget:
                return fittest()[0]
        parents = fittest()
        brood = [child(parents) for _ in range(POPULATION)]
    return fittest()[0]
