"""Labelled moments, the logistic regression, and scoring a stored model on new drivers."""

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score
from support.cohorts import simulate_drive
from support.reviews import review_of

from lidwatch.api import open_review
from lidwatch.cli.main import main
from lidwatch.core.review import ModelStore
from lidwatch.core.sleepiness import BLINK_FEATURE_NAMES, ORS, Target
from lidwatch.core.training import run_experiment
from lidwatch.core.training.experiment.drives import collect_drives
from lidwatch.core.training.sleepiness.cohort import read_cohort
from lidwatch.core.training.sleepiness.evaluation import evaluate_model
from lidwatch.core.training.sleepiness.forest.fit import read_blink_features
from lidwatch.core.training.sleepiness.logistic import LogisticOptions
from lidwatch.core.training.sleepiness.ranking import make_auc_statistic
from lidwatch.core.training.sleepiness.report import build_level_scores
from lidwatch.core.training.sleepiness.scores import DriverScore, SleepinessScores
from lidwatch.core.training.sleepiness.targets import RatedMoment, TrainingTarget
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
        assert "learned from them: d0, d1, d2" in scored.summary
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


def load_target(drives, tmp_path, text):
    (tmp_path / "labels.csv").write_text(text)
    return TrainingTarget.load("ORS", tmp_path / "labels.csv", finish(collect_drives([drives])))


@pytest.mark.parametrize(
    "table",
    [
        "recording,time,lapse\nd0,1:35,0\nd1,2:00.5,1",
        "recording,from,to,tired\nd0,00:01:35,00:05:00,0\nd1,00:02:00,00:06:00,1",
        "recording,time,lapse\nd0,95,0\nd1,120.5,1",
    ],
)
def test_times_under_another_name_do_not_label_whole_drives(drives, tmp_path, table):
    with pytest.raises(LidwatchError, match="name it time_s for moments"):
        load_target(drives, tmp_path, table)


@pytest.mark.parametrize("header", ["File name,Person,Clock", "Video,Driver ID,Written at"])
def test_the_usual_names_of_drives_and_drivers_are_read(drives, tmp_path, header):
    text = f"{header},time_s,lapse\nd0,7,14:30,1:35,0\nd1,8,15:30,120,1"
    labels = load_target(drives, tmp_path, text).labels.values()
    assert [label[:3] for own in labels for label in own] == [(95, 95, 0), (120, 120, 1)]


@pytest.mark.parametrize(
    ("name", "highest", "target"),
    [("ORS", 3, ORS), ("kss", 7, Target("KSS", 1, 10)), ("ORS", 5, Target("ors", 1, 5))],
)
def test_a_column_named_for_a_scale_gives_that_scale(drives, tmp_path, name, highest, target):
    assert load_target(drives, tmp_path, f"recording,{name}\nd0,1\nd1,{highest}").target == target


@pytest.mark.parametrize("command", ["train logistic --jobs 1", "evaluate model lapse_risk"])
def test_a_level_of_one_driver_gives_a_warning_and_no_auc(drives, tmp_path, command):
    rows = [f"d{n},{s},{int(n == 0 and s > 300)}" for n in range(3) for s in range(40, 600, 40)]
    (tmp_path / "rare.csv").write_text("\n".join(["recording,time_s,lapse", *rows]))
    paths = drives / "old", "--labels", tmp_path / "rare.csv", "--out", tmp_path / "out"
    run = CliRunner().invoke(main, [*command.split(), *map(str, paths)])
    assert "Fewer than 3 drivers have lapse 1," in run.output and "AUC" not in run.output


def test_a_model_is_chosen_for_a_folder_and_the_estimate_by_its_key(tmp_path):
    folders = [simulate_drive(tmp_path / "fleet", f"d{n}", [0], seed=n) for n in range(2)]

    def models(*arguments):
        return CliRunner().invoke(main, ["models", *map(str, arguments)]).output

    models("use", "lapse_risk", tmp_path / "fleet")
    assert all("predicted_lapse_risk" in open_review(each).table("frames") for each in folders)
    assert "ors_estimate" in models("list") and "named terms" in models("show", "ors_estimate")
    assert models("use", "ors_estimate", tmp_path / "fleet").count("ORS by the estimate") == 2
    assert "built-in estimate" in models("remove", "ors_estimate", "--yes")
