from datetime import datetime

import cv2
import numpy as np
import pytest
from support.frame_folders import frame_folder, opened, shown

from lidwatch.core.review.review import Review
from lidwatch.core.review.storage.folder import find_review, find_stated_fps
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.sources import NoFrameRateError
from lidwatch.core.video.sources.opening import read_recording


@pytest.mark.parametrize(
    ("suffix", "kind", "gain"),
    [
        *((suffix, np.uint8, 1) for suffix in ("pgm", "JPG", "png", "tif")),
        *(("pgm", np.uint16, 257), ("png", np.uint16, 16), ("tiff", np.uint16, 257)),
    ],
)
def test_frames_come_in_natural_order_at_any_depth(tmp_path, suffix, kind, gain):
    folder = frame_folder(tmp_path / "kör 道", 12, f"bild {{}}.{suffix}", kind=kind, gain=gain)
    (folder / f"._bild 0.{suffix}").write_bytes(b"left by another system")
    recording = opened(folder, 50)
    assert shown(recording) == list(range(12))
    assert recording.times.starts == pytest.approx(np.arange(12) / 50)


def test_colours_are_kept_and_a_damaged_frame_is_black(tmp_path):
    cv2.imwrite(str(tmp_path / "0.png"), np.full((8, 8, 3), (0, 0, 200), np.uint8))
    (tmp_path / "1.png").touch()
    with opened(tmp_path, 30).reader() as reader:
        assert [image[0, 0].tolist() for image in reader.frames()] == [[200, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    "table",
    [
        "frame_number,frame_time\n101,30.1\n102,30.2\n103,\n105,30.5\n",
        "frame,time_ms\n1,100\n2,200\n5,500\n0,\n",
        "Camera 1\n\nImage_Name;Timestamp\ncam_105_1.PGM;0,5\ncam_101_1.PGM;0,1\n",
        "time_s\n0\n0.1\nNaN\n0.3\n0.4\n0.5\n",
    ],
)
def test_a_table_times_the_frames_and_its_gaps_are_interpolated(tmp_path, table):
    (frame_folder(tmp_path, 6, first=100) / "times.csv").write_text(table)
    (tmp_path / "ratings.csv").write_text("time_s,ors\n0.3,2\n")
    recording = opened(tmp_path, fps=25)
    assert recording.times.starts == pytest.approx(np.arange(6) / 10)
    assert "interpolated" in recording.warnings[0]


def test_clock_times_in_the_table_give_the_clock(tmp_path):
    table = "frame,time\n0,\n1,2024-03-31 14:05:30.1\n2,2024-03-31 14:05:30.2\n"
    (frame_folder(tmp_path, 3) / "times.csv").write_text(table)
    assert opened(tmp_path).clock_start == datetime(2024, 3, 31, 14, 5, 30)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("frame,time\n0,0\n1,0.2\n2,0.1\n", "row 4: cam_2_1.pgm is no later"),
        ("frame,time\n0,0\n0,0.1\n", "row 3: cam_0_1.pgm has a time in row 2"),
        ("frame,time\n0,0\n1,33\n2,67\n", "another unit"),
        ("frame,time\n70,0\n71,0.1\n", "70 to 71 do not match the 3 image files"),
        ("time\n0\n0.1\n", "2 times for 3 images"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, table, cause):
    (frame_folder(tmp_path, 3) / "times.csv").write_text(table)
    with pytest.raises(LidwatchError, match=rf"times\.csv: .*{cause}"):
        opened(tmp_path)


def test_the_rate_is_never_guessed_and_is_remembered_only_for_the_same_frames(tmp_path):
    folder = frame_folder(tmp_path / "frames")
    with pytest.raises(NoFrameRateError):
        opened(folder)
    Review.for_recording(opened(folder, 59.94)).close()
    assert finish(read_recording(folder, None, find_stated_fps(folder, None))).fps == 59.94

    moved = folder.rename(tmp_path / "moved")
    with Review.open(tmp_path / "frames.lidwatch") as review:
        review.relink(finish(review.state.load_recording(moved)))
        assert shown(review.state.open_recording()) == list(range(12))
    frame_folder(moved.rename(folder), gain=2)
    with pytest.raises(NoFrameRateError):
        finish(read_recording(folder, None, find_stated_fps(folder, None)))


def test_another_rate_gets_another_review(tmp_path):
    folder = frame_folder(tmp_path / "frames")
    for fps in 30, 60:
        Review.for_recording(opened(folder, fps)).close()
    assert find_review(folder).name == "frames.2.lidwatch"
    assert finish(read_recording(folder, None, find_stated_fps(folder, None))).fps == 60
