"""Rated windows, splits by driver, the baselines, and tables of labels."""

import numpy as np
import pytest

from lidwatch.core.training.experiment.drives import TrainingDrive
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
from lidwatch.core.video.times import FrameTimes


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
    intervals = {
        "a": RatedInterval(0, 300, 0),
        "b": RatedInterval(0, 900, 1),
        "c": RatedInterval(0, 300, 4),
    }
    windows = RatedWindows.concatenate(
        [slide_windows(name, [each], 180) for name, each in intervals.items()]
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
    values = [label.value for (label,) in targets.labels.values()]
    assert (targets.target.name, values) == ("tired", [0, 1, 1])
    remarks = labels("recording,driver,tired,remarks,weather\nb,7,0,,wet\nc,8,1,2 naps,dry")
    assert remarks.target.name == "tired"
    for text, cause in {
        "review,tired\na.mp4,1": "could be any of",
        "review,tired\nb,1\nb.mp4,0": "another value",
        "review,tired\nb,1\nmon/aa.mp4,0": "row 3.*mon/aa.mp4 is none of the drives",
        "review,tired\nb,yes": "not a number",
        "review,tired,age\nb,1,30": "one column of values",
        "review,time_s,tired\nb,40,1\nb,0:40,0": "row 3.*another value",
        "review,start_s,tired\nb,40,1": "start_s and end_s for intervals",
        "review,start_s,end_s,tired\nb,40,10,1": "end_s is not after start_s",
        "review,start_s,end_s,tired\nb,0,60,1\nb,50,90,0": "row 3.*overlaps row 2",
        "review,tired\nz,1": "no value to any",
        "review,tired\nb,1\nc,90": "over 11 levels",
    }.items():
        with pytest.raises(LidwatchError, match=cause):
            labels(text)
