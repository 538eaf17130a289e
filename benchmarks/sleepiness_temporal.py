"""The LSTM and the TCN on simulated cohorts, which check their code, and on the vigilance data.

python benchmarks/sleepiness_temporal.py simulated WORK
python benchmarks/sleepiness_temporal.py vigilance REVIEWS WORK

REVIEWS is the folder that vigilance_set.py fills. A second run in one WORK resumes the first.
"""

import os
import sys
import time
import tracemalloc
from pathlib import Path

import click
import numpy as np
from vigilance_set import LABELS_NAME

from lidwatch.core.review.model_store import FOLDER_VARIABLE, ModelStore
from lidwatch.core.review.review import Review
from lidwatch.core.sleepiness.models.temporal import TemporalModel
from lidwatch.core.training.registry import run_experiment
from lidwatch.core.training.sleepiness.temporal.options import DEFAULT_SETTINGS, TemporalOptions
from lidwatch.core.utils.jobs import finish

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.cohorts import KINDS, PLANTED, simulate_cohort, simulate_drive

FPS, DRIVERS, RATINGS = 30, 6, 8
FOLDER = click.Path(file_okay=False, path_type=Path)


def run(name: str, drives: Path, options: TemporalOptions, work: Path) -> str:
    """With one job, so that this process's CPU time is all of it. Returns the model's key."""
    os.environ[FOLDER_VARIABLE] = str(work / "models")
    began = time.process_time()
    outcome = finish(run_experiment([drives], options, work / f"{name}-{options.net}"))
    spent_s = time.process_time() - began
    print(f"{name}, {options.net}: {outcome.headline} {spent_s:.0f} s on the CPU.", flush=True)
    return outcome.key


def in_use(model: TemporalModel, folder: Path) -> None:
    with Review.open(folder, read_only=True) as review:
        began = time.process_time()
        model.predict(review.state, np.arange(5.0, 7201, 5))
        predicted = time.process_time()
        model.attribute(review.state, 3600.0)
        explained = time.process_time()
        tracemalloc.start()
        model.predict(review.state, review.state.times.ends)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    print(
        f"  Two hours, every 5 s: {predicted - began:.2f} s."
        f" One account: {1000 * (explained - predicted):.0f} ms."
        f" Peak memory for every frame: {peak / 1e6:.0f} MB."
    )


@click.group()
def main() -> None:
    pass


@main.command()
@click.argument("work", type=FOLDER)
def simulated(work: Path) -> None:
    """Six drives of 40 minutes of each kind."""
    if not (work / "new").exists():
        simulate_drive(work / "new", "new", [3] * 24, fps=FPS, seed=99)
    for kind in KINDS:
        if not (work / kind).exists():
            simulate_cohort(work / kind, kind, DRIVERS, RATINGS, FPS)
        for net in DEFAULT_SETTINGS:
            key = run(kind, work / kind, TemporalOptions(net, jobs=1), work)
            if kind == PLANTED:
                in_use(ModelStore().predictor(key), next((work / "new").iterdir()))


@main.command()
@click.argument("reviews", type=FOLDER)
@click.argument("work", type=FOLDER)
def vigilance(reviews: Path, work: Path) -> None:
    """Rested against sleep-deprived, with the default settings."""
    for net in DEFAULT_SETTINGS:
        options = TemporalOptions(net, labels=reviews / LABELS_NAME, jobs=1)
        run("vigilance", reviews, options, work)


if __name__ == "__main__":
    main()
