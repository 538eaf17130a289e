"""Training the LSTM and the TCN."""

import os
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
from click.testing import CliRunner
from support.cohorts import simulate_cohort, simulate_drive
from support.signal_tables import openface_table
from support.temporal_nets import random_model

from lidwatch.cli.evaluate import command as evaluate
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.review.predictors import LoadedModel
from lidwatch.core.review.review import Review
from lidwatch.core.review.table_review import analyse_table
from lidwatch.core.signals.specs import ACTION_UNITS, MEASURED_SIGNALS
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.sleepiness.models.temporal_inputs import StepSeries, action_unit_channels
from lidwatch.core.training.registry import run_experiment
from lidwatch.core.training.sleepiness.cohort import read_cohort
from lidwatch.core.training.sleepiness.forest.fit import read_blink_features
from lidwatch.core.training.sleepiness.temporal.examples import (
    compute_level_weights,
    draw_validation_split,
    read_sequences,
)
from lidwatch.core.training.sleepiness.temporal.experiment import cross_validate_network
from lidwatch.core.training.sleepiness.temporal.options import NetworkSettings, TemporalOptions
from lidwatch.core.training.sleepiness.temporal.results import MODELS
from lidwatch.core.training.sleepiness.windows import DriverSplit
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.executors.base import InlineExecutor
from lidwatch.core.utils.jobs import finish

SMALL = TemporalOptions(window_s=30, hidden=8, layers=1, epochs=3, epoch_windows=128, jobs=1)


@pytest.fixture(scope="module")
def torch():
    if not find_spec("torch"):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("needs PyTorch (install the train extra)")
    import torch

    return torch


@pytest.fixture(scope="module")
def drives(tmp_path_factory):
    return simulate_cohort(tmp_path_factory.mktemp("cohort"), drivers=4, ratings=3)


def dataset_of(folders, options=SMALL):
    return finish(read_sequences(folders, options))


def with_units(folder, names, without=()):
    """As if OpenFace had measured the drive."""
    with Review.open(folder, read_only=True) as review:
        signals = review.state.signals
    columns = {s.name: signals[s.name] for s in MEASURED_SIGNALS if s.name not in without}
    columns[ACTION_UNITS] = np.ones((len(signals.times), len(names)), "f") * np.arange(len(names))
    provenance = signals.provenance | {ACTION_UNITS: names}
    StoredSignals(signals.times, provenance, columns, len(signals.times)).save(folder)


@pytest.mark.parametrize(("net", "layers"), [("lstm", 1), ("lstm", 3), ("tcn", 1), ("tcn", 7)])
@pytest.mark.slow
def test_numpy_equals_pytorch(torch, net, layers):
    from lidwatch.core.training.sleepiness.temporal.networks import NETS

    model, module = random_model(MODELS[net], layers=layers), NETS[net](4, 6, layers, 5)
    if net == "tcn":  # Or a deep one is sure of one level, whatever it is shown.
        model = replace(model, weights={name: w / 2 for name, w in model.weights.items()})
    module.load_state_dict({name: torch.from_numpy(w) for name, w in model.weights.items()})
    steps = np.random.default_rng(0).normal(size=(9, 60, 4)).astype("f")
    expected = module(torch.from_numpy(steps)).softmax(1).detach().numpy()
    windows = 60 * np.arange(9)[:, None] + [0, 60]
    assert np.ptp(expected, axis=0).max() > 1e-3
    assert model.probabilities(steps.reshape(-1, 4), windows) == pytest.approx(expected, abs=1e-5)


def test_the_grid_is_the_published_one():
    grid = TemporalOptions(full=True).grid
    axes = [sorted(set(axis)) for axis in zip(*grid, strict=True)]
    assert len(set(grid)) == 16
    assert axes == [[30, 120], [64, 512], [1, 2], [0.001, 0.01]]
    assert {s.hidden for s in TemporalOptions(full=True, hidden=32).grid} == {32}


@pytest.mark.parametrize(
    "bad", [{"net": "gru"}, {"window_s": 45}, {"learning_rate": np.nan}, {"epochs": 0}]
)
def test_impossible_options_are_refused(bad):
    with pytest.raises(LidwatchError):
        TemporalOptions(**bad)


def test_the_windows_are_the_forests(drives, tmp_path):
    gappy = simulate_drive(tmp_path, "zoe", [1, 3], [1, 3], keep=lambda s: abs(s - 200) > 3)
    theirs = finish(read_cohort([*drives, gappy], SMALL, [30, 120], read_blink_features))
    ours = dataset_of([*drives, gappy], TemporalOptions(full=True))
    assert "dropped frames" in ours.cohort.exclusions
    for length, examples in ours.examples.items():
        for name, column in vars(theirs.concatenate_windows(length)).items():
            assert getattr(examples.windows, name).tolist() == column.tolist()


def test_a_drive_with_only_short_windows_is_left_out_of_every_length(drives, tmp_path):
    gappy = simulate_drive(tmp_path, "driver-01", [1], [1], seed=5, keep=lambda s: s % 70 < 68)
    folders = [*drives, gappy]
    assert not finish(read_cohort(folders, SMALL, [30, 120], read_blink_features)).unused_drives
    cohort = dataset_of(folders, TemporalOptions(full=True)).cohort
    assert [drive.folder for drive in cohort.unused_drives] == [gappy]


def test_only_channels_that_every_drive_has_are_read(tmp_path):
    folders = [simulate_drive(tmp_path, f"d{n}", [n], [n], seed=n) for n in range(3)]
    by_units = replace(SMALL, inputs="action-units", eye_state=False)
    with_units(folders[0], ["AU01_r", "AU45_r", "AU45_c"])
    with_units(folders[1], ["AU12_r", "AU45_r"], without=["gaze"])
    with pytest.raises(LidwatchError, match=r"^d2\.csv: no action units"):
        dataset_of(folders, by_units)
    with_units(folders[2], ["AU01_r", "AU45_r"])
    dataset = dataset_of(folders, by_units)
    assert dataset.channels == ("openness", "least_openness", "AU45_r", "usable")
    assert dataset.examples[30].values[:, 2] == pytest.approx(1)
    assert dataset.missing_channels["gaze_up"] == ["d1.csv"]


def test_action_units_are_read_from_an_openface_table(tmp_path):
    with Review.open(finish(analyse_table(openface_table(tmp_path / "a.csv")))) as review:
        drive = review.state
        steps = StepSeries.from_drive(drive, action_unit_channels(drive), 1, *drive.trim_range_s)
    assert steps.names == ("AU12_r", "AU45_r")
    assert steps.values[[0, 5]] == pytest.approx(np.array([[1.5, 0], [1.5, 2.5]]), abs=0.2)


def test_validation_takes_whole_drivers_and_leaves_every_level(tmp_path):
    rated = [0, 0, 0, 4]
    folders = [simulate_drive(tmp_path, f"d{n}", [r], [r], seed=n) for n, r in enumerate(rated)]
    windows = dataset_of(folders).cohort.windows
    splits = [draw_validation_split(windows, windows.drivers, seed) for seed in range(12)]
    assert {split.test for split in splits} == {("d0",), ("d1",), ("d2",)}
    assert all(sorted(split.train + split.test) == windows.drivers for split in splits)
    assert compute_level_weights(windows.value)[windows.value == 4].sum() == pytest.approx(0.5)


@pytest.mark.slow
def test_nothing_of_the_tested_driver_reaches_the_fit(torch, drives):
    from lidwatch.core.training.sleepiness.temporal.fit import PATIENCE, TrainingBudget, fit_network

    examples = dataset_of(drives).examples[30]
    windows, split = examples.windows, DriverSplit(tuple(examples.windows.drivers[1:]), ())

    def fitted_with_changes_to(drivers):
        values = examples.values + 3 * examples.select_steps(drivers)[:, None].astype("f")
        rated = np.where(np.isin(windows.driver, drivers), 4 - windows.value, windows.value)
        changed = replace(examples, values=values, windows=replace(windows, value=rated))
        return finish(
            fit_network(
                changed, "lstm", NetworkSettings(30, 4, 1, 0.1), split, TrainingBudget(40, 32), 0
            )
        )

    plain, other = fitted_with_changes_to([]), fitted_with_changes_to(windows.drivers[:1])
    assert all(np.array_equal(plain[name], other[name]) for name in plain)
    assert not np.array_equal(plain["usual"], fitted_with_changes_to(split.train)["usual"])
    assert len(plain["losses"]) == plain["losses"].argmin() + 1 + PATIENCE


@pytest.mark.parametrize("net", MODELS)
@pytest.mark.slow
def test_a_planted_effect_is_learned_and_read_in_a_new_drive(torch, drives, tmp_path, net):
    options = replace(SMALL, net=net, inputs="eyes", learning_rate=0.03, epochs=10)
    result = finish(run_experiment(drives, options, tmp_path / "out"))
    assert result.beats_baseline
    assert "check of the code" in result.report.read_text(encoding="utf-8")
    assert len(LoadedModel.load(result.key).training_drivers.footage) == len(drives)
    with Review.open(simulate_drive(tmp_path, "new", [0, 4], seed=9)) as review:
        predicted = (
            ModelStore().predictor(result.key).predict(review.state, np.arange(30.0, 601, 30))
        )
        review.set_eye_state(100 * 15, 107 * 15, EyeState.CLOSED)
        closed = ModelStore().predictor(result.key).predict(review.state, np.array([110.0]))
    assert closed == pytest.approx(4)
    assert predicted[:10].mean() + 1.5 < predicted[10:].mean()


@pytest.mark.slow
def test_a_cancelled_experiment_resumes_with_the_same_result(torch, drives, tmp_path):
    dataset = dataset_of(drives)

    def cross_validate(options):
        return cross_validate_network(dataset, options, InlineExecutor(), tmp_path / "whole")

    whole = finish(cross_validate(SMALL))
    finished = sorted((tmp_path / "whole").iterdir())
    for file in finished[2:]:
        file.unlink()
    job = cross_validate(SMALL)
    assert next(p for p in job if p.task.startswith("Training")).done == 2
    job.close()
    again = finish(cross_validate(SMALL))
    assert again.scores.mse.tolist() == whole.scores.mse.tolist()
    reseeded = finish(cross_validate(replace(SMALL, seed=1)))
    assert reseeded.scores.mse.tolist() != whole.scores.mse.tolist()


@pytest.mark.slow
def test_evaluate_chooses_inside_each_split(torch, drives, tmp_path):
    small = ["--hidden", "4", "--layers", "1", "--learning-rate", "0.01", "--epochs", "1"]
    arguments = ["lstm", *map(str, drives), *small, "--jobs", "1", "--out", str(tmp_path)]
    result = CliRunner().invoke(evaluate, arguments, catch_exceptions=False)
    assert "Model: ors-lstm-" in result.output
    table = next(tmp_path.glob("tables/*-settings.csv"))
    grid = np.loadtxt(table, delimiter=",", skiprows=1, encoding="utf-8-sig")
    assert grid[:, 0].tolist() == [30, 120]
    assert grid[:, 4].sum() == 4


def test_refusals(torch, drives, tmp_path, monkeypatch):
    def train(folders):
        finish(run_experiment(folders, SMALL, tmp_path / "out"))

    with pytest.raises(LidwatchError, match="at least 3"):
        train(drives[:2])
    with pytest.raises(LidwatchError, match="two levels"):
        train([simulate_drive(tmp_path, f"d{n}", [1], [1], seed=n) for n in range(3)])
    with pytest.raises(LidwatchError, match="none of the drives has ORS ratings"):
        train([simulate_drive(tmp_path, f"e{n}", [1], seed=n) for n in range(3)])
    monkeypatch.setattr("lidwatch.core.utils.extras.find_spec", lambda _: None)
    with pytest.raises(LidwatchError, match=r"pip install 'lidwatch\[train\]'"):
        train(drives)
    assert not (tmp_path / "out").exists()
