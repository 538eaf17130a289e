import csv
import shutil
import time

import numpy as np
import pytest
from support.cohorts import simulate_drive
from support.reviews import recording_at, steady

from lidwatch.core.review.review import Review
from lidwatch.core.training.experiment.confidence import compare_with_baseline, make_mean_statistic
from lidwatch.core.training.experiment.drives import TrainingDrive, collect_drives
from lidwatch.core.training.experiment.report import (
    ExperimentReport,
    ReportSection,
    ResultPlot,
    ResultTable,
    escape_mathtext,
    new_figure,
    write_experiment_report,
)
from lidwatch.core.training.sleepiness.scores import SleepinessScores
from lidwatch.core.training.sleepiness.targets import RatedInterval, TrainingTarget
from lidwatch.core.training.sleepiness.windows import (
    RatedWindows,
    balance_levels,
    has_too_many_dropped,
    leave_one_out,
    leave_x_out,
    slide_windows,
)
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.executors.parallel import run_parallel
from lidwatch.core.utils.jobs import Progress, finish
from lidwatch.core.video.times import FrameTimes


def drive(folder, driver, seed=0, rated=(), **more):
    return simulate_drive(folder, driver, [0], rated, fps=5, seed=seed, **more)


def test_drives_are_found_at_any_depth_and_ids_are_compared_loosely(tmp_path):
    first = drive(tmp_path / "a/b", "Zo\u00eb", 1)
    drive(tmp_path / "c", " ZOE\u0308 ", 2, name="night.csv")
    drive(tmp_path, "Al", 3)
    drives = finish(collect_drives([tmp_path, first]))
    assert len(drives) == 3 and len({each.driver for each in drives}) == 2
    assert finish(collect_drives(sorted(tmp_path.iterdir(), reverse=True))) == drives


def test_a_number_is_one_driver_however_a_spreadsheet_wrote_it(tmp_path):
    for seed, driver in enumerate(["07", "7", "7.0", "70"]):
        drive(tmp_path, driver, seed)
    assert {each.driver for each in finish(collect_drives([tmp_path]))} == {"07", "70"}


def test_the_same_footage_counts_once_and_never_for_two_drivers(tmp_path):
    original = drive(tmp_path / "b", "Al")
    copy = shutil.copytree(original, tmp_path / "a" / original.name)
    with Review.open(copy) as review:
        review.rate("ORS", 0, 1499, 2)
    assert [each.folder for each in finish(collect_drives([tmp_path]))] == [copy]
    with Review.open(copy) as review:
        review.set_driver_id("Bo")
    with pytest.raises(LidwatchError, match="same footage has two driver ids"):
        finish(collect_drives([tmp_path]))


def test_a_drive_without_an_id_or_an_analysis_is_refused_by_name(tmp_path):
    with pytest.raises(LidwatchError, match="not a review"):
        finish(collect_drives([tmp_path]))
    with pytest.raises(LidwatchError, match=r"who\.csv\.lidwatch: no driver id"):
        finish(collect_drives([drive(tmp_path, "", name="who.csv")]))
    with Review.for_recording(recording_at(tmp_path / "raw.mp4", steady(9))) as review:
        review.set_driver_id("Al")
    with pytest.raises(LidwatchError, match=r"raw\.mp4\.lidwatch: the analysis is not finished"):
        finish(collect_drives([review.folder]))


def test_kept_results_are_not_worked_out_again_unless_damaged(tmp_path):
    calls = []

    def square(number):
        calls.append(number)
        return {"square": np.array(number**2), "a/b": np.zeros((0, 2))}

    def squares(*numbers):
        results = finish(run_parallel("", square, [(n,) for n in numbers], 1, tmp_path / "steps"))
        assert all(result["a/b"].shape == (0, 2) for result in results)
        return [result["square"].item() for result in results]

    assert squares(2) == [4]
    (first,) = (tmp_path / "steps").iterdir()
    assert (squares(3, 2), calls) == ([9, 4], [2, 3])
    first.write_bytes(b"damaged")
    assert (squares(3, 2), calls) == ([9, 4], [2, 3, 2])


def test_cancelling_stops_work_in_hand_and_failures_reach_the_caller():
    begun, ended = [], []

    def endless(number):
        begun.append(number)
        try:
            while True:
                time.sleep(0.01)
                yield Progress("", 0, 1)
        finally:
            ended.append(number)

    job = run_parallel("", endless, [(1,), (2,)], 1)
    while not begun:
        next(job)
    job.close()
    assert begun == ended == [1]
    with pytest.raises(ZeroDivisionError):
        finish(run_parallel("", divmod, [(1, 0)], 1))


def test_drivers_who_all_score_alike_are_not_taken_for_certainty():
    sentence = compare_with_baseline(
        make_mean_statistic(np.zeros(4)), lambda _: 1.0, 4, seed=0
    ).sentence
    assert "no interval" in sentence and "0.00 to 0.00" not in sentence


def test_a_gain_must_be_beyond_chance():
    def judged(*errors):
        return compare_with_baseline(
            make_mean_statistic(np.array(errors)), lambda _: 1.0, len(errors), seed=0
        )

    assert judged(0.4, 0.5, 0.6).sentence.startswith("Beats")
    # Better for all three, which the percentiles of a bootstrap would take for proof.
    assert judged(0.99, 0.9, 0.3).sentence.endswith("may be chance.")
    assert not judged(1.0, 1.0, 1.0).beats_baseline
    assert judged(1.4, 1.5, 1.6).sentence.startswith("Does not beat")
    noise = np.random.default_rng(0).normal(1, 0.2, (20, 4))
    assert sum(judged(*errors).beats_baseline for errors in noise) <= 2


@pytest.mark.parametrize(("length_s", "step_s"), [(240, 2), (180, 4), (120, 6), (60, 8), (30, 9)])
def test_windows_are_those_of_table_3_6(length_s, step_s):
    windows = slide_windows("a", [RatedInterval(600, 900, 3)], length_s)
    assert windows.start_s[windows.is_train].tolist() == [600 + step_s * n for n in range(31)]
    assert windows.end_s[windows.is_test].tolist() == list(range(845, 901, 5))
    assert set(windows.end_s - windows.start_s) == {length_s}


def test_windows_stay_inside_long_and_short_ratings():
    assert slide_windows("a", [RatedInterval(0, 600, 7)], 180).is_train.sum() == 62
    short = [RatedInterval(0, 20, 1), RatedInterval(20, 120, 2)]
    assert not len(slide_windows("a", short, 180))
    windows = slide_windows("a", short, 180, shortest_s=30)
    assert (windows.start_s.tolist(), windows.end_s.tolist()) == ([20], [120])


@pytest.mark.parametrize("fps", [12, 15, 25, 30, 60])
def test_frames_count_as_dropped_by_the_cameras_own_rate(fps):
    frames = np.arange(300 * fps)
    slot = frames // max(fps // 30, 1)
    windows = slide_windows("a", [RatedInterval(0, 300, 0)], 30)

    def dropped(kept):
        return has_too_many_dropped(FrameTimes(frames[kept] / fps), windows)

    assert not dropped(frames >= 0).any()
    assert not dropped(slot % 5 != 1).any()
    assert dropped(~np.isin(slot % 5, (1, 2))).all()
    at = 100 * min(fps, 30)
    assert not dropped((slot <= at) | (slot > at + 2)).any()
    around = (windows.start_s <= 100) & (windows.end_s > 100)
    assert (dropped((slot <= at) | (slot > at + 3)) == around).all()


def test_leave_x_out_gives_the_254_published_splits():
    drivers = list("abcdefgh")
    splits = [split for x in range(1, 8) for split in leave_x_out(drivers, x, 70, 0)]
    assert len(set(splits)) == 254
    drawn = leave_x_out(drivers, 4, 9, 0)
    assert len(set(drawn)) == 9
    assert all(sorted(s.train + s.test) == drivers for s in splits + drawn)


def test_balancing_keeps_every_row():
    values = np.array([0, 0, 0, 0, 3, 1, 1])
    rows = balance_levels(values, np.random.default_rng(0))
    assert set(rows) == set(range(7)) and np.bincount(values[rows]).tolist() == [4, 4, 0, 4]


def test_the_constant_comes_from_the_other_drivers_who_each_count_alike():
    stretches = {
        "a": RatedInterval(0, 300, 0),
        "b": RatedInterval(0, 900, 1),
        "c": RatedInterval(0, 300, 4),
    }
    windows = RatedWindows.concatenate(
        [slide_windows(name, [each], 180) for name, each in stretches.items()]
    )
    tested = [split.select_rows(windows)[1] for split in leave_one_out(windows.drivers)]
    scores = SleepinessScores.from_predictions(
        windows, [np.full(len(rows), 0.6) for rows in tested], np.arange(5), 0
    )
    assert [each.constant for each in scores.drivers] == [2.5, 2, 0.5]
    assert scores.middle_mse.tolist() == [4, 1, 4] and scores.random_mse.tolist() == [6, 3, 6]
    assert scores.drivers[2].compute_confusion(scores.levels)[4].tolist() == [0, 12, 0, 0, 0]


def test_labels_name_drives_as_people_type_them(tmp_path):
    names = ["mon/a.mp4", "tue/a.mp4", "b.mp4", "c.mp4"]
    drives = [TrainingDrive("x", tmp_path / f"{name}.lidwatch", name[-5:]) for name in names]

    def labels(text):
        (tmp_path / "labels.csv").write_text(text)
        return TrainingTarget.load("ORS", tmp_path / "labels.csv", drives)

    targets = labels("Recording;Tired\nmon/a.mp4;0\nTUE\\a.mp4.lidwatch;1,0\n B ;1\nc;\nz.mp4;1\n")
    assert (targets.target.name, list(targets.labels.values())) == ("tired", [0, 1, 1])
    for text, cause in {
        "review,tired\na.mp4,1": "could be any of",
        "review,tired\nb,1\nb.mp4,0": "another value",
        "review,tired\nb,1\nmon/aa.mp4,0": "row 3.*mon/aa.mp4 is none of the drives",
        "review,tired\nb,yes": "not a number",
        "review,tired,age\nb,1,30": "one column of values",
        "review,tired\nz,1": "no value to any",
        "review,tired\nb,1\nc,90": "over 11 levels",
    }.items():
        with pytest.raises(LidwatchError, match=cause):
            labels(text)


def test_users_text_stays_text_in_a_report(tmp_path):
    text, figure = r"=<script>$\oops$", new_figure(1)
    figure.suptitle(escape_mathtext(text))
    earlier = ReportSection("", [ResultTable("Earlier", ["a"], [])])
    write_experiment_report(ExperimentReport("", "", True, [earlier]), tmp_path)
    section = ReportSection(
        text, [text, ResultPlot(figure, text), ResultTable("Who", ["a", "b"], [[text, np.nan]])]
    )
    page = write_experiment_report(
        ExperimentReport(text, text, False, [section]), tmp_path
    ).read_text()
    assert "<script>" not in page and "&lt;script&gt;" in page
    (table,) = tmp_path.glob("tables/*.csv")
    assert list(csv.reader(table.read_text().splitlines()))[1] == [f"'{text}", ""]
