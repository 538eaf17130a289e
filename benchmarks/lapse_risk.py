"""Every sleepiness model on the labelled moments of the vigilance data, with people left out.

python benchmarks/lapse_risk.py DATA/vigilance WORK [MODEL ...]
python benchmarks/lapse_risk.py DATA/vigilance WORK --save models/lapse_risk.lidmodel

Each model learns from single stimuli, sees nothing after a stimulus, and is scored at all four
scales. Its settings are chosen on the training people of each fold.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray
from vigilance_set import DROWSY, RESTED, SCALES_S, UNSCORED, build, label_moments, write_lapses

from lidwatch.core.sleepiness import LID_MEASURES, WINDOW_S, DriveData
from lidwatch.core.sleepiness.models import build_forest_inputs, measure_spans, to_inputs
from lidwatch.core.training.experiment.confidence import bootstrap_interval
from lidwatch.core.training.sleepiness.cohort import Cohort, WindowsByLength, read_cohort
from lidwatch.core.training.sleepiness.forest import fit as forest
from lidwatch.core.training.sleepiness.logistic import LogisticOptions
from lidwatch.core.training.sleepiness.logistic import fit as logistic
from lidwatch.core.training.sleepiness.logistic.experiment import (
    read_lid_inputs,
    train_logistic_model,
)
from lidwatch.core.training.sleepiness.ranking import make_auc_statistic, make_share_statistic
from lidwatch.core.training.sleepiness.temporal import TemporalOptions
from lidwatch.core.training.sleepiness.temporal.examples import (
    draw_validation_split,
    read_sequences,
)
from lidwatch.core.training.sleepiness.temporal.results import GridSearch
from lidwatch.core.training.sleepiness.windows import DriverSplit, RatedWindows
from lidwatch.core.utils import finish
from lidwatch.core.utils.executors import open_executor

PUBLISHED_ACCURACY = (0.70, 0.85, 0.89, 0.94)
SENSITIVITY = 0.7
CREDIT = (
    "Eyelid distances and reaction times of 24 people in 65 ten-minute laboratory tests, by Massoz,"
    " Verly and Van Droogenbroeck (2018; terms not found). No ORS ratings, and no driving."
)
SLOW_FOLDS = 8
"""The forest and the nets leave out three people at a time, and the rest leave out one."""
SPEEDS = "closing_speed", "reopening_speed"
FOREST_GRID = [
    forest.ForestSettings(window_s, n_estimators=50, min_samples_leaf=leaf)
    for window_s, leaf in product((60, 180), (50, 200))
]
NET_GRID = (30, 5), (120, 1)
"""A window in seconds, and its steps a second."""


@dataclass(frozen=True)
class Task:
    """The reviews, and every moment's labels in the order of a cohort's windows."""

    work: Path
    table: Path
    tests: NDArray
    """The SUBJECT-TEST of each moment."""
    people: NDArray
    labels: NDArray

    @classmethod
    def load(cls, folder: Path, work: Path) -> "Task":
        build(folder, work)
        moments, table = label_moments(folder), work / "moments.csv"
        keys = sorted(moments, key=lambda key: key.split("-"))
        lines = [
            f"{key}.csv,{time_s},{int(labels[0] == DROWSY)}"
            for key in keys
            for time_s, labels in zip(*moments[key], strict=True)
        ]
        table.write_text("\n".join(["recording,time_s,lapse", *lines, ""]))
        tests = np.repeat(keys, [len(moments[key].time_s) for key in keys])
        people = np.array([key.split("-")[0] for key in tests])
        return cls(work, table, tests, people, np.concatenate([moments[k].labels for k in keys]))

    def cross_validate(
        self, windows: RatedWindows, folds: int, fit: Callable[[RatedWindows, DriverSplit], NDArray]
    ) -> NDArray:
        """Predict every moment. Those between alert and drowsy are never learned from."""
        assert (windows.driver == self.people).all()
        predicted, scored = np.empty(len(windows)), self.labels[:, 0] != UNSCORED
        for fold in range(folds):
            split = DriverSplit.leaving_out(windows.drivers[fold::folds], windows.drivers)
            tested = np.isin(self.people, split.test)
            predicted[tested] = fit(
                replace(windows, is_train=scored, is_test=scored | tested), split
            )
        return predicted


def from_rested(cohort: Cohort, values: list[NDArray], read: Callable) -> list[NDArray]:
    """Subtract from each drive's values what `read` gives for its person's rested test.

    A person with no such test takes the mean of the others'.
    """
    rested = {}
    for drive in cohort.drives:
        if drive.name.endswith(f"-{RESTED}.csv"):
            with drive.open() as state:
                rested[drive.driver] = read(state, np.zeros(1), state.times.ends[-1:])
    usual = np.nanmean(list(rested.values()), axis=0)
    pairs = zip(cohort.drives, values, strict=True)
    return [own - rested.get(drive.driver, usual) for drive, own in pairs]


def run_estimate(task: Task) -> NDArray:
    def read(drive: DriveData, windows: WindowsByLength) -> Any:
        own = windows[WINDOW_S]
        return drive.ors_between(own.start_s, own.end_s).ors

    cohort = finish(read_cohort([task.work], LogisticOptions(labels=task.table), [WINDOW_S], read))
    return np.concatenate([each.features for each in cohort.used])


def run_regression(task: Task, speeds: bool = True, rested: bool = False) -> NDArray:
    options = LogisticOptions(labels=task.table)
    cohort, examples = finish(read_lid_inputs([task.work], options))
    names = tuple(LID_MEASURES)
    inputs = np.concatenate([each.features.inputs for each in cohort.used])
    inputs[:, [not speeds and name in SPEEDS for name in names]] = 0
    if rested:

        def read(drive: DriveData, start_s: NDArray, end_s: NDArray) -> NDArray:
            whole = measure_spans(drive, names, start_s, end_s, end_s.item())[:, :, -1:]
            return to_inputs(whole, names)

        own = [each.features.inputs for each in cohort.used]
        inputs = np.concatenate([inputs, np.concatenate(from_rested(cohort, own, read))], axis=1)
    directions = np.tile(examples.directions, 1 + rested)
    examples = replace(examples, inputs=inputs.reshape(len(inputs), -1), directions=directions)

    def fit(windows: RatedWindows, split: DriverSplit) -> NDArray:
        return finish(logistic.score_split(replace(examples, windows=windows), split))["shares"]

    return task.cross_validate(cohort.windows, len(cohort.drivers), fit)


def run_forest(task: Task, speeds: bool = False, rested: bool = False) -> NDArray:
    def read(drive: DriveData, windows: WindowsByLength) -> Any:
        tables = forest.read_blink_features(drive, windows)
        for length_s, own in windows.items() if speeds else ():
            added = measure_spans(drive, SPEEDS, own.start_s, own.end_s, length_s)
            tables[length_s] = np.hstack([tables[length_s], added.reshape(len(own), -1)])
        return tables

    lengths_s = sorted({settings.window_s for settings in FOREST_GRID})
    cohort = finish(read_cohort([task.work], LogisticOptions(labels=task.table), lengths_s, read))
    examples = {}
    for length_s in lengths_s:
        own = [each.features[length_s] for each in cohort.used]
        inputs = np.concatenate(own)
        if rested:
            changes = from_rested(cohort, own, partial(build_forest_inputs, window_s=length_s))
            inputs = np.hstack([inputs, np.concatenate(changes)])
        examples[length_s] = replace(
            forest.ForestExamples.from_cohort(cohort, length_s), inputs=inputs.astype(np.float32)
        )

    def fit(windows: RatedWindows, split: DriverSplit) -> NDArray:
        def score(on: DriverSplit, settings: forest.ForestSettings) -> dict[str, NDArray]:
            own = replace(examples[settings.window_s], windows=windows)
            return finish(forest.score_split(own, on, settings, (0,)))

        inner = draw_validation_split(windows, split.train, 0)
        best = min(FOREST_GRID, key=lambda settings: score(inner, settings)["mse"].mean())
        return score(split, best)["predicted"]

    return task.cross_validate(cohort.windows, SLOW_FOLDS, fit)


def run_net(task: Task, net: str, rested: bool = False) -> NDArray:
    from lidwatch.core.training.sleepiness.temporal.fit import TrainingBudget, fit_network

    examples = {}
    for window_s, rate_hz in NET_GRID:
        options = TemporalOptions(
            net, labels=task.table, inputs="eyes", window_s=window_s, rate_hz=rate_hz
        )
        dataset = finish(read_sequences([task.work], options))
        own, cohort = dataset.examples[window_s], dataset.cohort
        if rested:
            steps = {each.drive.name: each.features.steps.values for each in cohort.used}

            def read(drive: DriveData, *_: NDArray, steps: dict = steps) -> NDArray:
                return np.nanmean(steps[drive.name], axis=0)

            changes = from_rested(cohort, list(steps.values()), read)
            own = replace(own, values=np.concatenate(changes))
        examples[options.grid[0]] = own
    budget = TrainingBudget(TemporalOptions.epochs, TemporalOptions.epoch_windows)

    def fit(windows: RatedWindows, split: DriverSplit) -> NDArray:
        fits = {
            settings: finish(
                fit_network(replace(own, windows=windows), net, settings, split, budget, 0)
            )
            for settings, own in examples.items()
        }
        return GridSearch(fits).best_fit["predicted"]

    return task.cross_validate(cohort.windows, SLOW_FOLDS, fit)


MODELS = {
    "estimate": run_estimate,
    "logistic": run_regression,
    "logistic-no-speeds": partial(run_regression, speeds=False),
    "logistic-rested": partial(run_regression, rested=True),
    "forest": run_forest,
    "forest-speeds": partial(run_forest, speeds=True),
    "forest-rested": partial(run_forest, rested=True),
    "lstm": partial(run_net, net="lstm"),
    "tcn": partial(run_net, net="tcn"),
    "lstm-rested": partial(run_net, net="lstm", rested=True),
    "tcn-rested": partial(run_net, net="tcn", rested=True),
}


def describe(task: Task, predicted: NDArray, estimate: NDArray) -> Iterator[str]:
    """A line for each scale. A person's threshold catches `SENSITIVITY` of the others' lapses."""
    people = np.unique(task.people)
    for scale_s, labels, published in zip(SCALES_S, task.labels.T, PUBLISHED_ACCURACY, strict=True):
        rows = [(task.people == person) & (labels != UNSCORED) for person in people]
        drowsy, is_drowsy = labels == DROWSY, [labels[own] == DROWSY for own in rows]
        alarms = [
            predicted[own] >= np.quantile(predicted[drowsy & ~own], 1 - SENSITIVITY) for own in rows
        ]
        pairs = list(zip(alarms, is_drowsy, strict=True))
        auc, estimate_auc = (
            make_auc_statistic(is_drowsy, [values[own] for own in rows])
            for values in (predicted, estimate)
        )
        statistics = {
            "AUC": auc,
            "sensitivity": make_share_statistic([alarm[truth] for alarm, truth in pairs]),
            "accuracy": make_share_statistic([alarm == truth for alarm, truth in pairs]),
        }
        scores = [
            f"{name} {score.value:.3f} ({score.low:.2f} to {score.high:.2f})"
            for name, statistic in statistics.items()
            for score in [bootstrap_interval(statistic, len(people), 0, (0, 1))]
        ]
        gain = bootstrap_interval(lambda s, a=auc, b=estimate_auc: a(s) - b(s), len(people), 0)
        yield (
            f"  {scale_s:2} s: {', '.join(scores)}; published {published:.2f};"
            f" AUC over the estimate's {gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})"
        )


def save_shipped_model(folder: Path, task: Task, path: Path) -> None:
    """Train as `lidwatch train logistic` does, and put the data's credit on the card."""
    options = LogisticOptions(labels=write_lapses(folder, task.work), name="Lapse risk regression")
    with open_executor(1) as executor:
        model = finish(train_logistic_model([task.work], options, executor, task.work)).model
    scores = {name: round(score, 3) for name, score in model.card.scores.items()}
    verdict = (
        "It is the chance that a reaction would take 500 ms or more, rather than up to 400 ms. On"
        f" laboratory subjects left out, its AUC for one reaction is"
        f" {scores['AUC on unseen drivers']:.2f}. It is untested on drivers, and is not ORS."
    )
    card = replace(model.card, data=CREDIT, scores=scores)
    target = model.settings["target"] | {"name": "Lapse risk"}
    settings = model.settings | {"verdict": verdict, "target": target}
    replace(model, card=card, settings=settings).save(path)


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.argument("models", type=click.Choice(list(MODELS)), nargs=-1)
@click.option("--save", type=click.Path(path_type=Path), help="Only rebuild the shipped model.")
def main(folder: Path, work: Path, models: tuple[str, ...], save: Path | None) -> None:
    """WORK keeps the tables and their reviews for the next run. By default every model is run."""
    task = Task.load(folder, work)
    if save:
        return save_shipped_model(folder, task, save)
    print(
        f"{len(task.people)} moments of {len(set(task.people))} people; 95% intervals over people"
    )
    for scale_s, labels in zip(SCALES_S, task.labels.T, strict=True):
        scored = labels[labels != UNSCORED]
        print(f"  {scale_s:2} s: {len(scored)} scored, {scored.mean():.1%} drowsy")
    estimate = run_estimate(task)
    for name in models or MODELS:
        print(name, *describe(task, MODELS[name](task), estimate), sep="\n", flush=True)


if __name__ == "__main__":
    main()
