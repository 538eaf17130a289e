import os

import h5py
import pytest
from support.frame_folders import frame_folder

from lidwatch.core.study.batch.discovery import find_recordings, is_study
from lidwatch.core.study.batch.runner import expand_inputs
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.sources import write_drive


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def found(folder):
    return [path.relative_to(folder).as_posix() for path in finish(find_recordings(folder))]


def test_recordings_of_every_kind_and_nothing_else(tmp_path):
    touch(tmp_path, "day10/a.MP4", "day9/a.mkv", "day9/a_1.jpg", "day9/a_2.jpg", "p/1.ts", "p/2.ts")
    touch(tmp_path, "._a.mp4", ".trash/b.mp4", "__MACOSX/c.mp4", "notes.csv", "logo/logo1.png")
    touch(tmp_path, "renamed/review.sqlite", "renamed/signals.h5", "new.mp4.lidwatch/index.h5")
    clip = "clips/a-0a1b2c{}_00h00m01.500s_{}"
    touch(tmp_path, clip.format("", "microsleep.mp4"), "clips/a-0a1b2c-masked-burned_reel.mp4")
    touch(tmp_path, *(clip.format("-masked", f"frame{n}.png") for n in range(3)))
    touch(tmp_path, "damaged.h5", "signals.json", "broken.drive")
    frame_folder(tmp_path / "night" / "frames")
    write_drive(tmp_path / "day.drive", [tmp_path / "p/1.ts", tmp_path / "p/2.ts"])
    for name, inside in {"pictures": "images", "can_bus": "speed", "signals": "ear"}.items():
        with h5py.File(tmp_path / f"{name}.h5", "w") as file:
            file[inside] = [0]
            file.attrs["format"] = "Lidwatch signals export" if name == "signals" else ""
    assert sorted(found(tmp_path)) == [
        *("broken.drive", "damaged.h5", "day.drive", "day10/a.MP4", "day9/a.mkv"),
        *("night/frames", "pictures.h5"),
    ]
    assert found(tmp_path).index("day9/a.mkv") < found(tmp_path).index("day10/a.MP4")


def test_frames_and_reviews_are_no_studies(tmp_path):
    frames = frame_folder(tmp_path / "frames")
    touch(tmp_path, "frames/preview.mp4", "review/review.sqlite", "logo1.png", "logo2.png")
    assert is_study(tmp_path)
    assert not any(map(is_study, [frames, tmp_path / "review", frames / "preview.mp4"]))
    assert finish(expand_inputs([frames, tmp_path])) == [frames]


def test_links_give_each_recording_once_and_never_lead_upwards(tmp_path):
    touch(tmp_path, "study/z/a.mp4", "elsewhere/b.mp4", "outside.mp4")
    study = tmp_path / "study"
    links = {"z/loop": study, "up": tmp_path, "again": study / "z", "more": tmp_path / "elsewhere"}
    try:
        for name, target in {**links, "self": study / "self"}.items():
            (study / name).symlink_to(target, target_is_directory=True)
    except OSError:
        pytest.skip("needs the right to make links")
    assert found(study) == ["more/b.mp4", "z/a.mp4"]


def test_a_folder_that_cannot_be_read_is_not_passed_over(tmp_path, monkeypatch):
    touch(tmp_path, "locked/a.mp4")
    scandir = os.scandir

    def refusing(path):
        if path == tmp_path / "locked":
            raise PermissionError(13, "")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert found(tmp_path) == ["locked"]


def test_a_folder_with_no_recording_is_an_error(tmp_path):
    with pytest.raises(LidwatchError, match="no recording in this folder"):
        finish(expand_inputs([tmp_path]))
