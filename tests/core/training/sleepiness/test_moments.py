"""Labelled moments, the logistic regression, and scoring a stored model on new drivers."""

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score
from support.cohorts import simulate_drive
from support.reviews import review_of

from lidwatch.cli.main import main
from lidwatch.core.review import ModelStore
from lidwatch.core.sleepiness import BLINK_FEATURE_NAMES
from lidwatch.core.training import run_experiment
from lidwatch.core.training.sleepiness.cohort import read_cohort
from lidwatch.core.training.sleepiness.evaluation import evaluate_model
from lidwatch.core.training.sleepiness.forest.fit import read_blink_features
from lidwatch.core.training.sleepiness.logistic import LogisticOptions
from lidwatch.core.training.sleepiness.ranking import make_auc_statistic
from lidwatch.core.training.sleepiness.report import build_level_scores
from lidwatch.core.training.sleepiness.scores import DriverScore, SleepinessScores
from lidwatch.core.training.sleepiness.targets import RatedMoment
from lidwatch.core.training.sleepiness.windows import slide_windows
from lidwatch.core.utils import LidwatchError, finish


@pytest.fixture(scope="module")
def drives(tmp_path_factory):
    """Three drivers in `old` and three in `new`, each awake for five minutes and then sleepy."""
    folder = tmp_path_factory.mktemp("drives")
    for number, group in enumerate(["old"] * 3 + ["new"] * 3):
        simulate_drive(folder / group, f"d{number}", [0, 4], [0, 4], seed=number)
    return folder


def write_moments(path, name="lapse", sleepy=1):
    rows = [
        f"d{number},{time_s},{sleepy if time_s > 300 else 1 - sleepy}"
        for number in range(6)
        for time_s in (*range(10, 300, 20), *range(370, 600, 20))
    ]
    path.write_text("\n".join([f"recording,time_s,{name}", *rows]))
    return path


def test_a_table_labels_moments_or_intervals(drives, tmp_path):
    def windows(table):
        options = LogisticOptions(labels=table)
        return finish(read_cohort([drives / "old"], options, [60], lambda *_: None)).used[0].windows

    own = windows(write_moments(tmp_path / "moments.csv"))[60]
    assert own.end_s[:3].tolist() == [30, 50, 70] and own.start_s[:3].tolist() == [0, 0, 10]
    assert own.is_train.all() and own.is_test.all()
    assert (own.value == (own.end_s > 300)).all()

    table = tmp_path / "intervals.csv"
    rows = [f"d{n},{span}" for n in range(3) for span in ("0:20,2:00,0", "400,9999,1")]
    table.write_text("\n".join(["recording,start_s,end_s,tired", *rows]))
    own = windows(table)[60]
    assert own.start_s.min() >= 20 and own.end_s[own.value == 0].max() == 120
    assert own.start_s[own.value == 1].min() >= 400

    table.write_text("recording,time_s,lapse\nd0,40,0\nd0,45000,1\nd1,,\nd2,,")
    with pytest.raises(LidwatchError, match=r"row 3.*45000 s is outside d0.csv"):
        windows(table)


def test_a_moment_is_not_told_how_long_a_closure_will_last(tmp_path):
    state = review_of(tmp_path, "." * 1785 + "C" * 150 + "." * 300).state
    windows = slide_windows("a", [RatedMoment(0, 60, 1), RatedMoment(0, 70, 1)], 60)
    table = read_blink_features(state, {60: windows})[60]
    assert table[:, BLINK_FEATURE_NAMES.index("longest_blink_ms")].tolist() == [500, 5000]


@pytest.mark.parametrize("sleepy", [0, 1])
def test_a_regression_learns_moments_and_is_scored_on_new_drivers(drives, tmp_path, sleepy):
    labels = write_moments(tmp_path / "moments.csv", sleepy=sleepy)
    options = LogisticOptions(labels=labels, window_s=60, jobs=1)
    trained = finish(run_experiment([drives / "old"], options, tmp_path / "trained"))
    assert trained.beats_baseline and trained.model.card.scores["AUC on unseen drivers"] > 0.95
    assert ModelStore().predictor(trained.key).target.name == "lapse"
    if sleepy:
        scored = finish(evaluate_model(trained.key, [drives], None, labels, tmp_path / "scored"))
        assert scored.beats_baseline and "on 3 new drivers" in scored.headline
        assert "learned from them: d0, d1, d2" in scored.headline
        with pytest.raises(LidwatchError, match="every one of these drivers"):
            finish(evaluate_model(trained.key, [drives / "old"], None, labels, tmp_path / "seen"))


def test_the_estimate_is_scored_by_rank_on_another_scale(drives, tmp_path):
    arguments = ["evaluate", "model", "ors_estimate", drives / "new", "--target", "kss"]
    run = CliRunner().invoke(main, [*map(str, arguments), "--out", str(tmp_path / "out")])
    assert "ORS estimate rises with KSS on 3 new drivers" in run.output
    assert "MSE" not in run.output and (tmp_path / "out" / "report.html").exists()


def test_the_auc_of_a_resample_is_that_of_its_windows_together():
    random = np.random.default_rng(0)
    truth, values = random.random((4, 30)) < 0.3, random.integers(5, size=(4, 30)).astype(float)
    sample = np.array([0, 2, 2, 3])
    expected = roc_auc_score(truth[sample].ravel(), values[sample].ravel())
    assert make_auc_statistic(truth, values)(sample) == pytest.approx(expected)


def test_each_level_has_its_precision_and_recall():
    rated, predicted = np.random.default_rng(0).integers(5, size=(2, 200))
    scores = SleepinessScores([DriverScore("a", rated, predicted + 0.3, 2)], np.arange(5), 0)
    table, beyond = build_level_scores(scores)
    expected = np.transpose(precision_recall_fscore_support(rated, predicted))
    assert np.array([row[1:] for row in table.rows[:5]]) == pytest.approx(expected)
    assert beyond.text.startswith(f"{(abs(rated - predicted) > 1).mean():.1%}")
