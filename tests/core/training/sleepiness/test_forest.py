from dataclasses import replace
from itertools import takewhile

import numpy as np
import pytest
from click.testing import CliRunner
from support.cohorts import DRIVER_ONLY, SHUFFLED, simulate_cohort, simulate_drive

from lidwatch.cli.main import main
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.review.review import Review
from lidwatch.core.sleepiness.blink_features import BLINK_FEATURE_NAMES
from lidwatch.core.sleepiness.models.forest import SleepinessForest, build_forest_inputs
from lidwatch.core.training.registry import run_experiment
from lidwatch.core.training.sleepiness.cohort import read_cohort
from lidwatch.core.training.sleepiness.forest import fit
from lidwatch.core.training.sleepiness.forest.cross_validation import (
    ForestValidator,
    run_nested_cross_validation,
)
from lidwatch.core.training.sleepiness.forest.options import ForestOptions
from lidwatch.core.training.sleepiness.options import WINDOWS_S
from lidwatch.core.training.sleepiness.targets import RatedInterval
from lidwatch.core.training.sleepiness.windows import slide_windows
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.executors.base import InlineExecutor
from lidwatch.core.utils.jobs import finish

FPS = 15
QUICK = ForestOptions(jobs=1)
FULL = ForestOptions(full=True, trials=2, most_trees=4, repeats=1, jobs=1)


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return simulate_cohort(tmp_path_factory.mktemp("planted"))


@pytest.fixture(scope="module")
def trained(planted, tmp_path_factory):
    return finish(run_experiment(planted, QUICK, tmp_path_factory.mktemp("report")))


@pytest.fixture(scope="module")
def forest(trained):
    return SleepinessForest.from_file(trained.model)


@pytest.fixture
def stranger(tmp_path):
    """Awake for five minutes, and then very sleepy."""
    with Review.open(simulate_drive(tmp_path, "new", [0, 4], seed=77)) as review:
        yield review


def cohort_of(paths, lengths_s=(180,), target="ORS"):
    options = ForestOptions(target=target)
    return finish(read_cohort(paths, options, lengths_s, fit.read_blink_features))


def validator_of(cohort):
    return ForestValidator(cohort, 0, 1, InlineExecutor())


@pytest.mark.slow
def test_a_planted_effect_is_found_and_carries_over_to_a_new_driver(trained, forest, stranger):
    assert trained.beats_baseline and trained.headline in trained.report.read_text()
    assert trained.model.settings["verdict"].startswith("Learned from synthetic drives")
    early, awake, sleepy, after = forest.predict(stranger.state, np.array([20.0, 300, 600, 610]))
    assert np.isnan([early, after]).all() and awake < 1 and sleepy > 2.5


@pytest.mark.parametrize("kind", [SHUFFLED, DRIVER_ONLY])
def test_nothing_is_found_where_there_is_nothing(kind, tmp_path):
    cohort = cohort_of(simulate_cohort(tmp_path, kind, drivers=6, ratings=4))
    setups = [fit.ForestSettings(180, n_estimators=15)] * 6
    scores = finish(validator_of(cohort).cross_validate("", setups)).scores
    assert scores.comparison.sentence.startswith("Does not beat")


def test_no_driver_is_on_both_sides_of_any_fit(planted, monkeypatch):
    cohort, seen = cohort_of(planted, WINDOWS_S), []
    validator = validator_of(cohort)
    for examples in validator.examples.values():
        examples.inputs[:, 0] = np.searchsorted(cohort.drivers, examples.windows.driver)

    class Watched(fit.RandomForestClassifier):
        def fit(self, rows, values):
            self.learned = set(rows[:, 0])
            return super().fit(rows, values)

        def predict(self, rows):
            seen.append((self.learned, set(rows[:, 0])))
            return super().predict(rows)

    monkeypatch.setattr(fit, "RandomForestClassifier", Watched)
    finish(run_nested_cross_validation(validator, FULL))
    searches, a, b_to_d, curve = 2 * (4 * 3 + 4), 4 * 3, 3 * 4, 14
    assert len(seen) == searches + a + b_to_d + curve
    assert all(learned and tested and not learned & tested for learned, tested in seen)


def test_a_drivers_ratings_cannot_change_what_method_b_says_of_them(planted):
    cohort, changed = (cohort_of(planted[:3], WINDOWS_S) for _ in range(2))
    for windows in changed.used[0].windows.values():
        windows.value[:] = 4 - windows.value
    changed = replace(changed)  # A copy has no cached windows.
    results = [
        finish(run_nested_cross_validation(validator_of(each), FULL)) for each in (cohort, changed)
    ]
    before, after = (result.method_b.scores.drivers for result in results)
    assert (
        results[0].fold_settings[0] == results[1].fold_settings[0]
        and results[0].method_a[0] == results[1].method_a[0]
    )
    assert (before[0].rated == 4 - after[0].rated).all()
    assert (before[0].predicted == after[0].predicted).all()
    assert before[0].constant == after[0].constant
    assert (before[1].predicted != after[1].predicted).any()


def test_balancing_does_not_shift_the_predictions():
    windows = slide_windows("a", [RatedInterval(0, 2700, 0), RatedInterval(2700, 3000, 4)], 180)
    examples = fit.ForestExamples(180, windows, np.zeros((len(windows), 36), np.float32))
    member, _ = finish(fit.fit_forest(examples, fit.ForestSettings(180, n_estimators=3), (0,)))
    assert member.predict(examples.inputs[:1]).item() == pytest.approx(0.4)


@pytest.mark.slow
def test_a_stopped_experiment_resumes_to_the_result_of_any_number_of_jobs(
    planted, tmp_path, stranger
):
    whole = finish(run_experiment(planted[:3], replace(FULL, jobs=2), tmp_path / "whole"))
    job = run_experiment(planted[:3], FULL, tmp_path / "parts")
    told = takewhile(lambda progress: progress.task != "Method B", job)
    search = [progress for progress in told if progress.task == "Searching"]
    job.close()
    done = [progress.done for progress in search]
    assert {progress.total for progress in search} == {2 * 4}
    assert done == sorted(done) and done[-1] >= 4
    assert not list(tmp_path.glob("parts/*.html"))
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("parts/steps/*")}
    again = []
    resumed = finish(run_experiment(planted[2::-1], FULL, tmp_path / "parts"), again.append)
    assert "Searching" not in {progress.task for progress in again}
    assert kept and kept == {path: path.stat().st_mtime_ns for path in kept}
    page = resumed.report.read_text()
    assert resumed.key == whole.key and page == whole.report.read_text()
    assert "Method C (biased)" in page and "Method D (biased)" in page
    ensemble = ModelStore().predictor(whole.key)
    attribution = ensemble.attribute(stranger.state, 600.0)
    predicted = attribution.baseline + sum(reason.effect for reason in attribution.contributions)
    assert len(ensemble.members) == 3
    assert ensemble.predict(stranger.state, np.array([600.0])) == pytest.approx([predicted])


def test_an_attribution_adds_up_to_the_prediction_in_plain_words(forest, stranger):
    attribution, (predicted,) = (
        forest.attribute(stranger.state, 600.0),
        forest.predict(stranger.state, np.array([600.0])),
    )
    assert attribution.baseline + sum(r.effect for r in attribution.contributions) == pytest.approx(
        predicted
    )
    assert attribution.low <= predicted <= attribution.high
    assert predicted > attribution.baseline + 0.5
    assert not any("_" in r.name or "nan" in r.value for r in attribution.contributions)


def test_a_short_or_half_hidden_window_does_not_read_as_awake(forest, stranger):
    def blinks(start_s):
        row = build_forest_inputs(stranger.state, np.array([start_s]), np.array([600.0]), 180)[0]
        return row[BLINK_FEATURE_NAMES.index("all_blinks_count")]

    whole = blinks(420.0)
    assert blinks(540.0) == pytest.approx(whole, rel=0.35)
    stranger.set_eye_state(420 * FPS, 530 * FPS, EyeState.UNKNOWN)
    assert blinks(420.0) == pytest.approx(whole, rel=0.35)
    stranger.trim(560 * FPS)
    trimmed, early = forest.predict(stranger.state, np.array([300.0, 600]))
    assert np.isnan(trimmed) and early > 2


def test_eyes_corrected_to_closed_for_a_whole_window_read_as_sleepy(forest, stranger):
    stranger.set_eye_state(60 * FPS, 290 * FPS, EyeState.CLOSED)
    assert forest.predict(stranger.state, np.array([280.0])) == pytest.approx([4])
    attribution = forest.attribute(stranger.state, 280.0)
    assert "PERCLOS above the training range" in attribution.contributions[0].name
    assert attribution.baseline + sum(r.effect for r in attribution.contributions) == pytest.approx(
        4
    )


def test_bad_windows_and_trimmed_time_are_left_out(planted, tmp_path):
    gappy = simulate_drive(tmp_path, "x", [1] * 3, [1] * 3, seed=5, keep=lambda t: abs(t - 150) > 1)
    with Review.open(gappy) as review:
        review.trim(0, review.state.times.frame_at(700))
        review.set_eye_state(*map(review.state.times.frame_at, (300, 599)), EyeState.UNKNOWN)
    cohort = cohort_of([*planted, gappy], target="KSS")
    ratings, used, dropped, hidden = cohort.given[-1].counts
    assert (ratings, used, dropped, hidden) == (3, 1, 40, 40)
    windows = cohort.windows.select(cohort.windows.driver == "x")
    assert [*windows.start_s, *windows.end_s, *windows.value] == pytest.approx([600, 700, 3], 1e-3)


@pytest.mark.parametrize(
    ("ratings", "cause"),
    [
        ([[0], [3]], r"2 drivers with usable ORS ratings \(0, 1\): at least 3"),
        ([[0], [3], []], "2 drivers"),
        ([[1], [1], [1]], "every usable ORS rating is 1"),
        ([[], [], []], "none of the drives has ORS ratings"),
    ],
)
def test_too_little_to_learn_from_is_refused(ratings, cause, tmp_path):
    drives = [simulate_drive(tmp_path, str(n), [0], r, seed=n) for n, r in enumerate(ratings)]
    with pytest.raises(LidwatchError, match=cause):
        finish(run_experiment(drives, QUICK, tmp_path / "out"))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "settings",
    [
        {"windows_s": [], "window_s": 0},
        {"windows_s": [1e9], "window_s": 1e9},
        {"windows_s": [180, 180]},
        {"features": ["perclos"]},
        {"mse": -1},
        {"target": {"name": "ORS", "low": 0, "high": 1}},
    ],
)
def test_a_file_that_makes_no_forest_is_refused(trained, settings, tmp_path):
    replace(trained.model, settings=trained.model.settings | settings).save(tmp_path / "m.lidmodel")
    with pytest.raises(LidwatchError, match="damaged"):
        ModelStore().import_file(tmp_path / "m.lidmodel")


@pytest.mark.slow
def test_the_command_learns_labels_and_replaces_no_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for n in range(6):
        simulate_drive("in", f"<${n // 2}$>", [4 * (n % 2)], seed=n, name=f"{n}.csv")
    rows = "".join(f"{n}.csv,{n % 2}\n" for n in range(6))
    (tmp_path / "labels.csv").write_text(f"recording,tired\n{rows}")
    command = ["train", "ors-forest", "in", "--labels", "labels.csv", "--jobs", "1"]
    result = CliRunner().invoke(main, command)
    assert result.output.startswith("Beats"), result.output
    assert ModelStore().predictor(result.output.split()[-1]).target.name == "tired"
    again = CliRunner().invoke(main, [*command, "--out", "ors-forest-report"])
    assert again.exit_code and "already exists" in again.output
