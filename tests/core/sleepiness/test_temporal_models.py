"""The stored LSTM and TCN, which need no PyTorch."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support.cohorts import simulate_drive
from support.temporal_nets import random_model

from lidwatch.core.eyes.states import EyeState
from lidwatch.core.eyes.store import load_states, save_states
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.review.review import Review
from lidwatch.core.sleepiness.models.long_closures import longest_closure
from lidwatch.core.sleepiness.models.temporal import Lstm, Tcn
from lidwatch.core.sleepiness.models.temporal_inputs import Scaling, StepSeries, stack_windows
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.model_file import ModelCard

FPS = 30
CARD = ModelCard("Net", "None", "Drawn at random")
both = pytest.mark.parametrize("kind", [Lstm, Tcn])


@pytest.fixture
def review(tmp_path):
    with Review.open(simulate_drive(tmp_path, "ann", [2], fps=FPS)) as review:
        yield review


def label(review, start_s, end_s, state):
    review.set_eye_state(round(start_s * FPS), round(end_s * FPS) - 1, state)


@pytest.mark.parametrize("rate_hz", [1, 7, 30])
def test_pooling_loses_no_blink_even_with_dropped_frames(tmp_path, rate_hz):
    def keep(starts):
        return (np.random.default_rng(0).random(len(starts)) > 0.2) & (abs(starts - 99) > 5) | (
            starts == 0
        )

    with Review.open(simulate_drive(tmp_path, "ann", [3], fps=25, keep=keep)) as review:
        names = "closed", "blinks", "least_openness", "usable"
        steps = StepSeries.from_drive(review.state, names, rate_hz, *review.state.trim_range_s)
        closed, blinks, least, usable = steps.values.T
        is_closed = review.state.states == EyeState.CLOSED
        assert closed.sum() / rate_hz == pytest.approx(
            review.state.times.durations[is_closed].sum(), 1e-4
        )
        assert blinks.sum() == len(review.state.findings.blinks.start_s)
        assert usable.sum() / rate_hz == pytest.approx(review.state.times.durations.sum(), 1e-4)
        with_closed_frame = np.floor(review.state.times.starts[is_closed] * rate_hz + 1e-6)
        assert (least[np.isin(steps.numbers, with_closed_frame)] < 0.2).all()
        assert not np.isin(steps.numbers // rate_hz, range(95, 104)).any()


def test_corrections_are_read_and_unknown_time_is_cut_out(review):
    label(review, 10, 20, EyeState.OPEN)
    label(review, 12, 12 + 1 / FPS, EyeState.CLOSED)
    label(review, 14, 17.5, EyeState.UNKNOWN)
    steps = StepSeries.from_drive(review.state, ("closed", "least_openness", "usable"), 1, 12, 19)
    assert steps.numbers.tolist() == [12, 13, 17, 18]
    assert steps.values[:, 0] == pytest.approx([1 / FPS, 0, 0, 0], abs=1e-6)
    assert steps.values[0, 1] < 0.2 < steps.values[1, 1]
    assert steps.values[:, 2] == pytest.approx([1, 1, 0.5, 1])


def test_a_short_window_is_filled_by_repeating_it():
    values = np.arange(10, dtype=np.float32)[:, None]
    filled = stack_windows(values, np.array([[2, 5], [3, 8]]), 5)[..., 0]
    assert filled.tolist() == [[3, 4, 2, 3, 4], [3, 4, 5, 6, 7]]


def test_a_channel_that_never_varied_in_training_is_ignored():
    values = np.array([[0, 1, np.nan], [1, 1, np.nan]], np.float32)
    scaling = Scaling.fit(values, ["closed", "usable", "mouth"])
    assert scaling(np.array([[1, 0.2, 3], [np.nan, 1, 0]])).tolist() == [[1, 0, 0], [0, 0, 0]]


@both
def test_a_prediction_depends_on_its_own_window_alone(review, kind):
    model, end_s = random_model(kind), np.array([200.5, 100, 160.25, 200.5])
    before = model.predict(review.state, end_s)
    assert np.ptp(before) > 1e-3
    alone = [model.predict(review.state, end_s[[row]]).item() for row in range(4)]
    assert alone == pytest.approx(before, abs=1e-5)
    label(review, 130, 139.9, EyeState.CLOSED)
    label(review, 200.6, 220, EyeState.CLOSED)
    moved = abs(model.predict(review.state, end_s) - before) > 1e-5
    assert moved.tolist() == [False, False, True, False]


@both
def test_too_little_usable_time_gives_no_prediction(review, kind):
    model = random_model(kind)
    label(review, 100, 200, EyeState.UNKNOWN)
    review.trim(0, 280 * FPS - 1)
    predictions = model.predict(review.state, np.array([0, 29, 30, 125, 135, 200, 280, 281.0]))
    assert np.isfinite(predictions).tolist() == [0, 0, 1, 1, 0, 0, 1, 0]
    assert np.isnan(model.predict(review.state, np.array([1.0]))).all()
    assert not len(model.predict(review.state, np.array([])))


def test_a_signal_that_the_review_lacks_is_named(review):
    with pytest.raises(LidwatchError, match=r"ann\.csv: .* does not have: AU45_r$"):
        random_model(Lstm, ("closed", "pitch", "AU45_r")).predict(review.state, np.array([100.0]))


@both
def test_the_contributions_add_up_to_the_prediction(review, kind):
    model = random_model(kind)
    attribution, prediction = (
        model.attribute(review.state, 200.4),
        model.predict(review.state, np.array([200.4])).item(),
    )
    assert attribution.baseline + sum(r.effect for r in attribution.contributions) == pytest.approx(
        prediction, 1e-4
    )
    assert 0 <= attribution.low <= prediction <= attribution.high <= 4
    assert "%" in attribution.range_description


def test_eyes_that_stay_closed_never_read_as_awake(review):
    model = random_model(Tcn)
    awake = replace(model, weights=model.weights | {"head.bias": np.array([1e3, 0, 0, 0, 0], "f")})
    label(review, 90, 100, EyeState.OPEN)
    label(review, 100, 230, EyeState.CLOSED)
    predictions = awake.predict(review.state, np.array([100, 110, 111.5, 113, 220, 300]))
    assert predictions == pytest.approx([0, 0, 2, 4, 4, 0], abs=1e-3)
    attribution = awake.attribute(review.state, 113)
    assert (attribution.contributions[0].value, attribution.high) == (
        "for 13.0 s without a break",
        4,
    )
    assert attribution.baseline + sum(r.effect for r in attribution.contributions) == pytest.approx(
        4
    )


def test_one_closed_eye_is_no_closure_until_the_reviewer_says_so(tmp_path):
    folder, closure = simulate_drive(tmp_path, "ann", [0], fps=FPS), (3000, 3299)
    states, window = load_states(folder), (np.array([60.0]), np.array([120.0]))
    states.state[2900:3400], states.state[3000:3300] = EyeState.OPEN, EyeState.CLOSED
    save_states(folder, replace(states, one_eyed=[closure]))
    with Review.open(folder) as review:
        assert longest_closure(review.state, *window) == 0
        review.set_eye_state(*closure, EyeState.CLOSED)
        assert longest_closure(review.state, *window) == pytest.approx(10)


def test_the_attribution_names_a_long_closure(review):
    model = random_model(Tcn, ("closed", "pitch"))
    weights = {name: np.zeros_like(array) for name, array in model.weights.items()}
    weights["entry.weight"][0, 0], weights["head.weight"][4, 0] = 1, 10
    label(review, 140, 200, EyeState.OPEN)
    label(review, 171, 174, EyeState.CLOSED)
    first, *others = replace(model, weights=weights).attribute(review.state, 200).contributions
    assert (first.name, first.value) == ("00:02:50 to 00:02:55", "eyes closed for 3.0 s")
    assert first.effect > 0.5 > max(abs(each.effect) for each in others)


@both
def test_a_stored_model_predicts_the_same_without_pytorch(review, kind):
    model = random_model(kind)
    key = ModelStore().add(model.to_file(CARD, "Untested."))
    stored, end_s = ModelStore().predictor(key), np.array([90.0, 250])
    assert (
        stored.predict(review.state, end_s).tolist() == model.predict(review.state, end_s).tolist()
    )


PREDICT_IN_A_NEW_PROCESS = """
import sys
from pathlib import Path

import numpy as np

import lidwatch.cli.train.lstm
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.review.review import Review

drive = Review.open(Path(sys.argv[1]), read_only=True).state
for key in sys.argv[2:]:
    model = ModelStore().predictor(key)
    model.attribute(drive, 90.0)
    print(model.predict(drive, np.array([90.0])).item())
sys.exit(", ".join({"torch", "sklearn"} & set(sys.modules)) or None)
"""


def test_predicting_imports_no_training_library(review):
    models = [random_model(kind) for kind in (Lstm, Tcn)]
    keys = [ModelStore().add(model.to_file(CARD, "Untested.")) for model in models]
    command = [sys.executable, "-c", PREDICT_IN_A_NEW_PROCESS, review.folder, *keys]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    expected = [model.predict(review.state, np.array([90.0])).item() for model in models]
    assert [float(line) for line in result.stdout.split()] == pytest.approx(expected)


@both
@pytest.mark.parametrize(
    "change",
    [
        *({"layers": n} for n in (0, 1, 10**9, 1.5, "2", None, True, float("nan"))),
        *({"window_s": n} for n in (-1, 1e9, float("inf"))),
        *({"channels": c} for c in ([], "closed", ["closed"] * 4, ["a", "b", "c", "d"], [[1]], 4)),
        {"rate_hz": 1000},
        {"hidden": 7},
        {"target": {"name": "ORS", "low": 0, "high": 2}},
        {"target": {"name": "ORS", "low": 0, "high": 10**400}},
        {"target": []},
    ],
    ids=lambda change: str(change)[:40],
)
def test_settings_that_make_no_model_are_refused(kind, change):
    file = random_model(kind).to_file(CARD, "")
    with pytest.raises(ValueError):
        kind.from_file(replace(file, settings=file.settings | change))


@both
def test_any_damaged_array_is_refused(kind):
    file = random_model(kind).to_file(CARD, "")
    kind.from_file(file)
    for name, array in file.arrays.items():
        rest = {other: each for other, each in file.arrays.items() if other != name}
        damaged = array * np.nan, array + 1e30, array[:-1], array[None], np.zeros(())
        for arrays in rest, *(rest | {name: each} for each in damaged):
            with pytest.raises(ValueError):
                kind.from_file(replace(file, arrays=arrays))


def test_weights_that_overflow_give_a_message(review):
    model = random_model(Tcn, layers=8)
    huge = {name: np.full_like(array, 1e4) for name, array in model.weights.items()}
    with pytest.raises(LidwatchError, match="damaged"):
        replace(model, weights=huge).predict(review.state, np.array([100.0]))
