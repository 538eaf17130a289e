from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from support.drawn_signals import aperture, with_images

from lidwatch.cli.evaluate.eye_forest import command as evaluate
from lidwatch.cli.train.eye_forest import command as train
from lidwatch.core.eyes.classifiers.forest import EyeForest, FeatureWindow
from lidwatch.core.signals.intervals import Intervals
from lidwatch.core.training.blink_set import LabelledClip
from lidwatch.core.training.eye_forest import experiment
from lidwatch.core.training.eye_forest.cross_validation import (
    EyeForestFold,
    validate_across_drivers,
    validate_within_drivers,
)
from lidwatch.core.training.eye_forest.fit import BlinkDataset, EyeForestSettings, balance_states
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.utils.model_file import ModelFile

SMALL = EyeForestSettings(FeatureWindow(), {"n_estimators": 3})


@pytest.fixture(autouse=True)
def blink_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    for name in "clips.csv", "blinks.csv":
        Path("data", name).touch()


def clip(person):
    starts = np.arange(300) / 30
    opening = aperture(starts, [(start, start + 0.1) for start in (1, 3, 5, 8)])
    signals = with_images(starts, opening)
    states = np.digitize(-opening, [-0.9, -0.1]).astype(np.int8)
    blinks = Intervals.from_mask(states > 0, signals.times).pairs
    return LabelledClip(f"{person:06}", Path(), signals, states, blinks)


def given(monkeypatch, clips):
    def load_blink_set(*_):
        yield from ()
        return clips

    monkeypatch.setattr(experiment, "load_blink_set", load_blink_set)


@pytest.mark.parametrize("counts", [(100, 5, 20), (100, 20, 5), (3, 8, 8)])
def test_balancing_keeps_every_lowered_window(counts):
    states = np.repeat(np.arange(3, dtype=np.int8), counts)
    rows, size = balance_states(states, np.random.default_rng(0)), max(counts[1:])
    assert np.bincount(states[rows]).tolist() == [size] * 3
    assert set(rows) >= set(np.flatnonzero(states))
    assert counts[0] < size or len(set(rows[states[rows] == 0])) == size


def test_the_score_is_that_of_balanced_classes():
    confusion = np.array([[900, 100, 0], [2, 6, 2], [0, 0, 5]])
    assert EyeForestFold(None, confusion).f1 == pytest.approx(np.mean([18 / 21, 12 / 17, 20 / 22]))


def test_a_driver_who_is_left_out_teaches_nothing():
    contrary = replace(clip(1), states=(clip(1).states + 1) % 3)
    labelled = BlinkDataset([clip(0), contrary])
    assert (
        max(fold.f1 for fold in finish(validate_across_drivers(labelled, SMALL, 0)).values()) < 0.05
    )
    within = finish(validate_within_drivers(labelled, SMALL, 0))
    assert min(fold.f1 for fold in within.values()) > 0.95
    assert [fold.confusion.sum() for fold in within.values()] == [90, 90]


def test_training_with_a_search_writes_the_same_model_each_time(monkeypatch, tmp_path):
    given(monkeypatch, [clip(0), clip(1)])
    for name in "ab":
        options = ["--out", str(tmp_path / name), "--trials", "2", "--most-trees", "3"]
        CliRunner().invoke(train, ["data", *options, "--credit", "Drawn."], catch_exceptions=False)
    first, second = (ModelFile.load(tmp_path / name) for name in "ab")
    assert first.digest == second.digest
    assert len(EyeForest.from_file(first).trees.roots) <= 3
    assert first.card.data == "600 frames of 2 people. Drawn."


def test_evaluating_prints_the_tables_and_draws_the_curve(monkeypatch, tmp_path):
    given(monkeypatch, [clip(0), clip(1)])
    plot = tmp_path / "curve.png"
    output = (
        CliRunner().invoke(evaluate, ["data", "--plot", str(plot)], catch_exceptions=False).output
    )
    assert "| Published forest | 1.000" in output
    assert "biased" in output
    assert "Published: confusion matrix" in output
    assert plot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "clips", [[], [clip(0)], [clip(0), replace(clip(1), states=np.zeros(300, np.int8))]]
)
def test_too_few_labels_are_explained(monkeypatch, clips):
    given(monkeypatch, clips)
    with pytest.raises(LidwatchError, match="data: needs two people"):
        finish(experiment.load_blink_dataset(Path("data"), Path("work")))


def test_the_published_forest_can_be_saved(monkeypatch, tmp_path):
    given(monkeypatch, [clip(0), clip(1)])
    CliRunner().invoke(train, ["data", "--out", "f", "--published"], catch_exceptions=False)
    forest = EyeForest.from_file(ModelFile.load(tmp_path / "f"))
    assert forest.window == FeatureWindow(3, 0) and len(forest.trees.roots) == 20
