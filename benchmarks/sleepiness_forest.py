"""The ORS forest on simulated cohorts, which check its code, and on the vigilance data.

python benchmarks/sleepiness_forest.py quick|nested WORK
python benchmarks/sleepiness_forest.py vigilance DATA/vigilance WORK
"""

import csv
import os
import sys
import time
from pathlib import Path

import click
import numpy as np
from vigilance_set import build

from lidwatch.core.review.model_store import FOLDER_VARIABLE
from lidwatch.core.review.review import Review
from lidwatch.core.sleepiness.models.forest import SleepinessForest
from lidwatch.core.training.experiment.base import ExperimentResult
from lidwatch.core.training.registry import run_experiment
from lidwatch.core.training.sleepiness.forest.options import ForestOptions
from lidwatch.core.utils.jobs import finish

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.cohorts import KINDS, PLANTED, simulate_cohort, simulate_drive

FPS = 30
FOLDER = click.Path(file_okay=False, path_type=Path)


def run(name: str, drives: Path, options: ForestOptions, work: Path) -> ExperimentResult:
    """With one job, so that this process's CPU time is all of it."""
    os.environ[FOLDER_VARIABLE] = str(work / "models")
    wall, cpu = time.perf_counter(), time.process_time()
    outcome = finish(run_experiment([drives], options, work / f"{name}-report"))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{name}: {outcome.headline}\n  {wall:.0f} s, of which {cpu:.0f} s on the CPU")
    with next(outcome.report.parent.glob("tables/*-mse.csv")).open(newline="") as file:
        for method, *figures, _ in list(csv.reader(file))[1:]:
            print("  {:22} {:.3f} ({:.3f} to {:.3f})".format(method, *map(float, figures)))
    return outcome


def cohort(work: Path, kind: str, drivers: int, ratings: int) -> Path:
    folder = work / f"{kind}-{drivers}x{ratings}"
    if not folder.exists():
        simulate_cohort(folder, kind, drivers, ratings, FPS)
    return folder


def in_use(forest: SleepinessForest, work: Path) -> None:
    """The time for a whole drive, and what a steady sleepy driver reads before a window is full."""
    folder = work / "steady"
    if not folder.exists():
        simulate_drive(folder, "new", [3] * 24, fps=FPS, seed=99)
    with Review.open(next(folder.iterdir())) as review:
        cpu = time.process_time()
        forest.predict(review.state, np.arange(1.0, 7201))
        print(f"  Every second of two hours: {time.process_time() - cpu:.2f} s on the CPU")
        figures, elapsed_s = [], np.array([30.0, 60, 120, 180])
        for start_s in range(0, 7200, 180):
            review.trim(start_s * FPS)
            figures.append(forest.predict(review.state, start_s + elapsed_s))
        review.trim()
    print(f"  A driver at ORS 3, after {elapsed_s} s: {np.mean(figures, axis=0).round(2)}")


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("work", type=FOLDER)
def quick(work: Path) -> None:
    """Eight two-hour drives."""
    for kind in KINDS:
        outcome = run(kind, cohort(work, kind, 8, 24), ForestOptions(jobs=1), work)
        if kind == PLANTED and outcome.model:
            in_use(SleepinessForest.from_file(outcome.model), work)


@main.command()
@click.argument("work", type=FOLDER)
def nested(work: Path) -> None:
    """Six drives of 40 minutes, on a small budget."""
    options = ForestOptions(full=True, trials=12, most_trees=10, repeats=2, jobs=1)
    for kind in KINDS:
        run(f"{kind}-nested", cohort(work, kind, 6, 8), options, work)


@main.command()
@click.argument("data", type=FOLDER)
@click.argument("work", type=FOLDER)
def vigilance(data: Path, work: Path) -> None:
    """Rested against sleep-deprived."""
    labels = build(data, work / "vigilance")
    run("vigilance", labels.parent, ForestOptions(labels=labels, jobs=1), work)


if __name__ == "__main__":
    main()
