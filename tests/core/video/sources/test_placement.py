import json
from contextlib import closing

import numpy as np
import pytest
from support.camera_files import START, merge_streams, numbered_part, write_video
from support.frame_folders import opened
from support.numbered_video import number_in

from lidwatch.core.utils import LidwatchError, finish
from lidwatch.core.video import FrameCache
from lidwatch.core.video.sources import join_recordings, read_recording


def joined(folder, *parts):
    """Join parts at 10 fps, each given as its first frame, its length and its clock's seconds."""
    paths = [numbered_part(folder / f"{n}.mp4", *part) for n, part in enumerate(parts)]
    finish(join_recordings(folder / "all.drive", paths))
    return opened(folder / "all.drive")


def numbers(drive):
    with drive.reader() as reader:
        return [number_in(image) for image in reader.frames()]


@pytest.mark.parametrize("first", [30, 26, 35, 38, 8])
def test_an_overlap_is_found_to_the_frame_though_clocks_count_seconds(tmp_path, first):
    drive = joined(tmp_path, (0, 40, 0), (first, 80 - first, first // 10))
    assert numbers(drive) == list(range(80))
    assert drive.times.starts == pytest.approx(np.arange(80) / 10)
    assert [(seam.frame, round(10 * seam.overlap_s)) for seam in drive.seams] == [(40, 40 - first)]
    assert not drive.warnings
    with closing(FrameCache(drive)) as cache:
        assert [number_in(cache.frame(n)) for n in (41, 40, 39)] == [41, 40, 39]


def test_a_gap_is_a_hole_and_later_parts_keep_their_times(tmp_path):
    drive = joined(tmp_path, (0, 21, 0), (60, 20, 6), (900, 20, 8 + 13 * 60))
    assert drive.times.starts[[21, 41]] == pytest.approx([6, 8 + 13 * 60])
    assert drive.times.before_holes.tolist() == [20, 40]
    assert [seam.gap_s for seam in drive.seams] == pytest.approx([3.9, 780])
    assert (drive.clock_start, drive.warnings) == (START, ())


def test_rounded_clocks_make_no_gap_or_overlap_in_unbroken_footage(tmp_path):
    drive = joined(tmp_path, *((23 * n, 23, int(0.6 + 2.3 * n)) for n in range(6)))
    assert numbers(drive) == list(range(6 * 23))
    assert drive.times.starts == pytest.approx(np.arange(6 * 23) / 10)


def test_losses_of_under_a_second_do_not_add_up(tmp_path):
    drive = joined(tmp_path, *((30 * n, 24, 3 * n) for n in range(8)))
    assert np.abs(drive.times.starts[::24] - 3 * np.arange(8)).max() < 1


def test_a_gap_restores_the_clock_after_the_frame_rate_has_drifted(tmp_path):
    """By the pictures each part starts 3.5 s after the last, and by the clocks 4 s."""
    drive = joined(tmp_path, *((35 * n, 40, 4 * n) for n in range(7)), (400, 10, 60))
    assert numbers(drive) == [*range(250), *range(400, 410)]
    assert drive.times.starts[-10] == pytest.approx(60)


@pytest.mark.parametrize("second_s", [0, 1, -500])
def test_clocks_that_cannot_be_right_cost_no_footage(tmp_path, second_s):
    drive = joined(tmp_path, (0, 80, 0), (80, 80, second_s))
    assert numbers(drive) == list(range(160))
    assert drive.times.duration == pytest.approx(16)
    assert "joined end to end" in drive.warnings[0]


def test_files_that_are_stamped_at_their_ends_are_recognised(tmp_path):
    drive = joined(tmp_path, (0, 30, 3), (30, 80, 11), (110, 20, 13))
    assert drive.times.starts == pytest.approx(np.arange(130) / 10)
    assert (drive.clock_start, drive.warnings) == (START, ())


def test_a_still_scene_overlaps_as_the_clocks_say_and_a_copy_is_shown_once(tmp_path):
    still = [np.full((48, 64), 90, np.uint8)] * 40
    paths = [write_video(tmp_path / f"{n}.mp4", still, s, 10) for n, s in enumerate([0, 3, 3, 7])]
    finish(join_recordings(tmp_path / "all.drive", paths))
    drive = opened(tmp_path / "all.drive")
    assert drive.times.starts == pytest.approx(np.arange(110) / 10)
    assert [seam.name for seam in drive.seams] == ["1.mp4", "3.mp4"]


def test_streams_of_different_rates_lose_the_same_overlap(tmp_path):
    paths = []
    for start in 0, 3:
        streams = [
            numbered_part(tmp_path / f"{fps}.mp4", start * fps, 4 * fps, fps=fps)
            for fps in (20, 10)
        ]
        paths.append(merge_streams(tmp_path / f"20240304_14053{start}.mp4", *streams))
    finish(join_recordings(tmp_path / "all.drive", paths))
    for stream, count in enumerate([140, 70]):
        drive = finish(read_recording(tmp_path / "all.drive", stream=stream))
        assert numbers(drive) == list(range(count))


def test_format_1_still_plays_end_to_end_and_is_never_rewritten(tmp_path):
    paths = [numbered_part(tmp_path / f"{n}.mp4", 30 * n, 40, 3 * n) for n in range(2)]
    text = json.dumps({"format": "Lidwatch drive", "version": 1, "parts": ["0.mp4", "1.mp4"]})
    (path := tmp_path / "old.drive").write_text(text)
    finish(join_recordings(path, paths))
    assert path.read_text() == text
    assert numbers(opened(path)) == [*range(40), *range(30, 70)]
    assert opened(path).clock_start == START


@pytest.mark.parametrize("part", [{"gap_s": -1}, {"gap_s": 1e9}, {"overlap_s": 9.9}])
def test_an_impossible_placement_is_refused(tmp_path, part):
    numbered_part(tmp_path / "a.mp4", 0, 5)
    listed = {"version": 2, "parts": [{"path": "a.mp4"}, {"path": "a.mp4", **part}]}
    (tmp_path / "a.drive").write_text(json.dumps(listed))
    with pytest.raises(LidwatchError, match=r"a\.drive"):
        opened(tmp_path / "a.drive")
