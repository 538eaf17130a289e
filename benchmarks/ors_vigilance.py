"""The ORS estimate against reaction times.

python benchmarks/ors_vigilance.py DATA/vigilance WORK
"""

from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import click
import numpy as np
from lapse_risk import Task, run_regression
from numpy.typing import NDArray
from scipy.stats import spearmanr
from vigilance_set import FPS, RESTED, label_moments, read_reactions, reviews

from lidwatch.core.review.state import ReviewState
from lidwatch.core.sleepiness import ors

LAPSE_MS = (500, 1000)
RESTED_LOW_SHARE = 0.9
DEPTHS = list(product((0.5, 0.7, 1.0), (0.2, 0.3, 0.4)))
"""Where a microsleep is a clear one and where a blink starts to be slow, in s."""
SLOW_LINES = list(product((50, 100, 200), (1.0, 1.4)))
"""The ms a blink that fill the slow-blink term, and its points."""
CANDIDATES = list(product(DEPTHS, SLOW_LINES))
RISK_LINE = (0.05, 0.35), (0, 1.4)
"""From the lapse risk to points, where it is tried in place of the slow-blink term."""
GLIMPSES_S = 30, 60, 120


def with_low_term(estimate: ors.OrsEstimate, points: NDArray) -> NDArray:
    """The estimate with these points in place of the slow-blink term's."""
    term, measures = ors.TERMS[ors.SLOW_BLINKS], estimate.measures.copy()
    measures[ors.SLOW_BLINKS] = np.interp(points, term.points, term.measures)
    return replace(estimate, measures=measures).ors


def measure(
    review: ReviewState, moments_s: NDArray, risk: NDArray
) -> tuple[NDArray, NDArray, dict[str, float], NDArray]:
    """The estimate each second, the same for each candidate, the means of other predictors, and
    how often the range from a glimpse of a whole window holds that window's level."""
    frames = np.arange(FPS - 1, len(review.times), FPS)
    end_s = review.times.ends[frames[np.isfinite(review.ors(frames))]]
    window = np.maximum(end_s - ors.WINDOW_S, 0), end_s
    estimate, findings, candidates = review.ors_between(*window), review.findings, []
    for clear_s, slow_s in DEPTHS:
        settings = clear_s, (slow_s, ors.SLOW_BLINK_S[1])
        estimator = ors.OrsEstimator(findings.overrides, review.model.one_eyed, *settings)
        tried = estimator.between(*window)
        for filled, points in SLOW_LINES:
            slow = np.interp(tried.measures[ors.SLOW_BLINKS], (0, filled), (0, points))
            candidates.append(with_low_term(tried, slow))
    at_moments = review.ors_between(np.maximum(moments_s - ors.WINDOW_S, 0), moments_s)
    means = {
        "without the floor": np.minimum(estimate.points[: ors.FLOOR].sum(axis=0), 4).mean(),
        "with the lapse risk": with_low_term(at_moments, np.interp(risk, *RISK_LINE)).mean(),
        "lapse risk alone": risk.mean(),
        "PERCLOS alone": findings.perclos.between(np.zeros(1), end_s[-1:])[0],
        "mean blink duration": findings.blinks.duration_s.mean(),
    }
    whole, held = end_s >= ors.WINDOW_S, []
    level = to_levels(estimate.ors[whole])
    for seen_s in GLIMPSES_S:
        glimpse = review.ors_between(end_s[whole] - seen_s, end_s[whole])
        seen = np.isfinite(glimpse.ors)
        low, high = to_levels(glimpse.likely_range[:, seen])
        in_range = (low <= level[seen]) & (level[seen] <= high)
        held.append(
            [in_range.sum(), (to_levels(glimpse.ors[seen]) == level[seen]).sum(), seen.sum()]
        )
    return estimate.ors, np.array(candidates), means, np.array(held)


def to_levels(estimates: NDArray) -> NDArray:
    return (np.round(estimates, 1) + 0.5).astype(int)


def level_shares(estimates: list[NDArray]) -> NDArray:
    levels = to_levels(np.concatenate(estimates))
    return np.bincount(levels, minlength=len(ors.LEVELS)) / len(levels)


def choose(candidates: list[NDArray], lapses: NDArray, rested: NDArray, tests: NDArray) -> int:
    """The best correlated in `tests`, of those nearest to reading rested time low enough."""
    means = np.array([candidates[test].mean(axis=1) for test in tests])

    def merit(row: int) -> tuple[float, float]:
        low = level_shares([candidates[test][row] for test in tests if rested[test]])[:2].sum()
        return min(low, RESTED_LOW_SHARE), correlation(means[:, row], lapses[tests])

    return max(range(len(CANDIDATES)), key=merit)


def correlation(predictor: NDArray, lapses: NDArray) -> float:
    return np.asarray(spearmanr(predictor, lapses)).item(0)


def count_lapses(reaction_ms: NDArray) -> int:
    """Lapses plus major lapses."""
    return int((reaction_ms[:, None] > LAPSE_MS).sum())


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
    reactions, moments, task = (
        read_reactions(folder),
        label_moments(folder),
        Task.load(folder, work),
    )
    risk, measured = run_regression(task), {}
    for who, number, review in reviews(folder, work):
        key = f"{who}-{number}"
        measured[key] = measure(review.state, moments[key].time_s, risk[task.tests == key])
    people, numbers = np.array([key.split("-") for key in measured], int).T
    times_ms, rested = [reactions[key][1] for key in measured], numbers == int(RESTED)
    lapses = np.array(list(map(count_lapses, times_ms)))
    shipped, candidates, means, held = map(list, zip(*measured.values(), strict=True))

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
    halves = correlation(*np.array([[count_lapses(ms[n::2]) for ms in times_ms] for n in (0, 1)]))
    ceiling = np.sqrt(2 * halves / (1 + halves))
    print(f"Odd against even stimuli: {halves:.2f}, so no predictor can pass {ceiling:.2f}")
    for seen_s, (in_range, same, count) in zip(GLIMPSES_S, np.sum(held, axis=0), strict=True):
        print(
            f"From {seen_s} s, the level of the whole window is the same in {same / count:.0%},"
            f" and in the range in {in_range / count:.0%}"
        )
    print(f"Percent of time at levels 0 to 4 (test {RESTED} is rested)")
    for (name, of), number in product(estimates.items(), np.unique(numbers)):
        shares = level_shares([of[test] for test in np.flatnonzero(numbers == number)])
        print(f"  {name:22} test {number}", *(f"{100 * share:5.1f}" for share in shares))


if __name__ == "__main__":
    main()
