from pathlib import Path

from lidwatch.core.training.choices import IMPAIRMENT, TrainingChoices
from lidwatch.core.training.drive_list import ListedDrive, make_unique_titles


def test_namesakes_are_told_apart_by_their_folders():
    folders = "t/ann/cam/face.mp4", "t/bo/cam/face.mp4", "t/bo/cam/road.mp4"
    drives = [ListedDrive(Path(f"{folder}.lidwatch"), Path(folder).name) for folder in folders]
    assert list(map(Path, make_unique_titles(drives))) == [
        Path(name) for name in ("ann/cam/face.mp4", "bo/cam/face.mp4", "road.mp4")
    ]


def test_each_experiment_gets_only_the_choices_that_are_on_show():
    left = {"labels": '"old labels.csv"', "tests": "pvt.csv", "indices": "i.csv", "window_s": 60}
    forest = TrainingChoices(target="KSS", **left).options
    assert (forest.target, forest.labels, forest.window_s) == ("KSS", None, 60)
    net = TrainingChoices("tcn", "labels", full=True, **left).options
    assert (net.net, net.labels, net.window_s) == ("tcn", Path("old labels.csv"), None)
    ready = TrainingChoices(IMPAIRMENT, source="indices", **left)
    assert (ready.options.tests, ready.options.threshold) == (Path("i.csv"), None)
    assert not ready.needs_drives
