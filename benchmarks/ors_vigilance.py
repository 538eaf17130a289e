"""The ORS estimate against reaction times.

python benchmarks/ors_vigilance.py DATA/vigilance WORK
"""

import csv
from collections import Counter
from itertools import product
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr
from vigilance_set import FPS, RESTED, reviews

from lidwatch.core.review.state import ReviewState
from lidwatch.core.sleepiness import ors

LAPSE_MS = (500, 1000)
RESTED_LOW_SHARE = 0.9
SLOW = [term.name for term in ors.TERMS].index("slow blinks")
DEPTHS = list(product((0.5, 0.6, 0.7), (0.2, 0.3, 0.4)))
"""Where the microsleep ramp starts and where a blink starts to be slow, in s."""
SLOW_LINES = list(product((50, 100, 200), (0.8, 1.2)))
"""The ms a blink that fill the slow-blink term, and its points."""
CANDIDATES = list(product(DEPTHS, SLOW_LINES))


def measure(review: ReviewState) -> tuple[NDArray, NDArray, dict[str, float]]:
    """The estimate each second, the same for each candidate, and the means of other predictors."""
    frames = np.arange(FPS - 1, len(review.times), FPS)
    end_s = review.times.ends[frames[np.isfinite(review.ors(frames))]]
    window = np.maximum(end_s - ors.WINDOW_S, 0), end_s
    estimate, blinks = review.ors_between(*window), review.findings.blinks
    candidates, no_yawns = [], np.zeros(len(blinks.start_s), bool)
    for ramp_s, slow_s in DEPTHS:
        ranges = (ramp_s, ors.MICROSLEEP_RAMP_S[1]), (slow_s, ors.SLOW_BLINK_S[1])
        tried = ors.OrsEstimator(blinks, no_yawns, review.model.one_eyed, *ranges).between(*window)
        others = np.delete(tried.points, SLOW, axis=0).sum(axis=0)
        for filled, points in SLOW_LINES:
            slow = np.interp(tried.measures[SLOW], (0, filled), (0, points))
            candidates.append(np.minimum(others + slow, len(ors.LEVELS) - 1))
    means = {
        "PERCLOS alone": review.findings.perclos.between(np.zeros(1), end_s[-1:])[0],
        "mean blink duration": blinks.duration_s.mean(),
    }
    return estimate.ors, np.array(candidates), means


def level_shares(estimates: list[NDArray]) -> NDArray:
    levels = np.round(np.concatenate(estimates), 1) + 0.5
    return np.bincount(levels.astype(int), minlength=len(ors.LEVELS)) / len(levels)


def choose(candidates: list[NDArray], lapses: NDArray, rested: NDArray, tests: NDArray) -> int:
    """The best correlated in `tests`, of those nearest to reading rested time low enough."""
    means = np.array([candidates[test].mean(axis=1) for test in tests])

    def merit(row: int) -> tuple[float, float]:
        low = level_shares([candidates[test][row] for test in tests if rested[test]])[:2].sum()
        return min(low, RESTED_LOW_SHARE), correlation(means[:, row], lapses[tests])

    return max(range(len(CANDIDATES)), key=merit)


def correlation(predictor: NDArray, lapses: NDArray) -> float:
    return np.asarray(spearmanr(predictor, lapses)).item(0)


def count_lapses(path: Path) -> Counter[tuple[int, int]]:
    """Lapses plus major lapses, for each person and test."""
    lapses = Counter()
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            test = int(row["subject"]), int(row["test"])
            lapses[test] += sum(float(row["rt_ms"]) > limit for limit in LAPSE_MS)
    return lapses


def interval(people: NDArray, predictor: NDArray, lapses: NDArray) -> NDArray:
    """The 95% interval of Spearman's correlation, by resampling people."""
    rng = np.random.default_rng(0)
    tests_of = [np.flatnonzero(people == person) for person in np.unique(people)]
    draws = rng.integers(len(tests_of), size=(1000, len(tests_of)))
    samples = (np.concatenate([tests_of[person] for person in draw]) for draw in draws)
    return np.percentile([correlation(predictor[s], lapses[s]) for s in samples], [2.5, 97.5])


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path, work: Path) -> None:
    """WORK keeps the tables and their reviews for the next run."""
    lapses_of = count_lapses(folder / "pvt.csv")
    measured = {
        (int(who), int(n)): measure(review.state) for who, n, review in reviews(folder, work)
    }
    people, numbers = np.array(list(measured)).T
    lapses, rested = np.array([lapses_of[test] for test in measured]), numbers == int(RESTED)
    shipped, candidates, means = map(list, zip(*measured.values(), strict=True))

    chosen = {
        person: choose(candidates, lapses, rested, np.flatnonzero(people != person))
        for person in np.unique(people)
    }
    best = choose(candidates, lapses, rested, np.arange(len(people)))
    estimates = {
        "shipped estimate": shipped,
        "refitted, left out": [of[chosen[who]] for of, who in zip(candidates, people, strict=True)],
    }
    predictors = {name: [test.mean() for test in of] for name, of in estimates.items()}
    predictors |= {name: [test[name] for test in means] for name in means[0]}

    print(f"{len(people)} tests of {len(chosen)} people; {len(CANDIDATES)} candidates")
    print(f"Chosen on everyone: {CANDIDATES[best]}; with one person left out:")
    print(" ", dict(Counter(CANDIDATES[row] for row in chosen.values())))
    print("Spearman with lapses + major lapses (95% interval over people)")
    for name, values in predictors.items():
        predictor = np.array(values)
        low, high = interval(people, predictor, lapses)
        print(f"  {name:22} {correlation(predictor, lapses):.2f} ({low:.2f} to {high:.2f})")
    print(f"Percent of time at levels 0 to 4 (test {RESTED} is rested)")
    for (name, of), number in product(estimates.items(), np.unique(numbers)):
        shares = level_shares([of[test] for test in np.flatnonzero(numbers == number)])
        print(f"  {name:22} test {number}", *(f"{100 * share:5.1f}" for share in shares))


if __name__ == "__main__":
    main()
