"""The ORS estimate against reaction times: python benchmarks/ors_vigilance.py DATA/vigilance"""

import csv
from collections import Counter
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr

from lidwatch.core.events.blinks import find_blinks
from lidwatch.core.events.runs import Runs
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.sleepiness import ors
from lidwatch.core.sleepiness.perclos import Perclos
from lidwatch.core.video.times import FrameTimes

FPS = 30
CLOSED_COVERED = 0.8
LAPSE_MS = (500, 1000)
RESTED = 1


def eye_states(distance: NDArray, open_eye: NDArray, partial_covered: float) -> NDArray[np.int8]:
    """A frame takes its more closed eye."""
    covered = 1 - (distance / open_eye).min(axis=1)
    return np.select(
        [np.isnan(covered), covered >= CLOSED_COVERED, covered >= partial_covered],
        [EyeState.UNKNOWN, EyeState.CLOSED, EyeState.PARTIAL],
        EyeState.OPEN,
    ).astype(np.int8)


def measure(states: NDArray[np.int8]) -> tuple[NDArray, dict[str, float]]:
    """The level read each second, and one test's mean of each predictor."""
    times = FrameTimes(np.arange(len(states)) / FPS)
    blinks = find_blinks(Runs.of(states, times))
    end_s = times.ends[FPS - 1 :: FPS]
    estimator = ors.OrsEstimator(blinks, in_yawn=np.zeros(len(blinks.start_s), bool))
    estimate = estimator.between(np.maximum(end_s - ors.WINDOW_S, 0), end_s)
    means = {
        "ORS estimate": np.nanmean(estimate.ors),
        "PERCLOS alone": Perclos(blinks).between(np.zeros(1), end_s[-1:])[0],
        "mean blink duration": blinks.duration_s.mean(),
    }
    for term, points in zip(ors.TERMS, estimate.points, strict=True):
        means[f"term: {term.name}"] = np.nanmean(points)
    levels = [ors.nearest_level(value) for value in estimate.ors if np.isfinite(value)]
    return np.array(levels), means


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
    return np.percentile([spearmanr(predictor[s], lapses[s])[0] for s in samples], [2.5, 97.5])


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--partial", default=1 / 3, help="Share of the open eye covered in a partial frame.")
def main(folder: Path, partial: float) -> None:
    lapses_of = count_lapses(folder / "pvt.csv")
    with np.load(folder / "eyelid_distance.npz") as stored:
        distances = {tuple(map(int, key.split("-"))): stored[key].astype(float) for key in stored}
    tests = sorted(distances)
    levels, means = [], []
    for test in tests:
        of_person = [distances[other] for other in tests if other[0] == test[0]]
        open_eye = np.nanmedian(np.concatenate(of_person), axis=0)
        test_levels, test_means = measure(eye_states(distances[test], open_eye, partial))
        levels.append(test_levels)
        means.append(test_means)

    people, lapses = np.array(tests)[:, 0], np.array([lapses_of[test] for test in tests])
    print(f"{len(tests)} tests of {len(set(people))} people")
    print("Spearman with lapses + major lapses (95% interval over people)")
    for name in means[0]:
        predictor = np.array([test_means[name] for test_means in means])
        low, high = interval(people, predictor, lapses)
        print(f"  {name:22} {spearmanr(predictor, lapses)[0]:.2f} ({low:.2f} to {high:.2f})")
    print("Percent of time at levels 0 to 4")
    for number in sorted({number for _, number in tests}):
        read = np.concatenate(
            [of for of, test in zip(levels, tests, strict=True) if test[1] == number]
        )
        shares = 100 * np.bincount(read, minlength=len(ors.LEVELS)) / len(read)
        name = "rested" if number == RESTED else "sleep-deprived"
        print(f"  test {number}, {name:14}", *(f"{share:5.1f}" for share in shares))


if __name__ == "__main__":
    main()
