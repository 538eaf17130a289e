import shutil

import numpy as np
import pytest
from support.attachments import attached, write_rows
from support.numbered_video import number_in, numbered_video, uneven_times

from lidwatch.core.attachments import Mark, ReadOptions, align_by_marks
from lidwatch.core.review import Review, attaching
from lidwatch.core.utils import LidwatchError, finish
from lidwatch.core.video.sources import load_video


@pytest.fixture
def review(tmp_path):
    (tmp_path / "day").mkdir()
    with Review.for_recording(load_video(numbered_video(tmp_path / "day" / "drive.mp4"))) as review:
        yield review


def cameras(review):
    return finish(attaching.load_cameras(review.state))


def shown(view, times_s):
    with view.reader() as reader:
        images = [reader.image_at(time_s) for time_s in times_s]
    return [None if image is None else number_in(image) for image in images]


def test_a_camera_at_uneven_times_shows_its_own_frame_and_none_in_a_hole(review, tmp_path):
    times = np.append(uneven_times(10), 1.4 + uneven_times(4))
    attached(review, numbered_video(tmp_path / "road.mp4", times=times), offset_s=0.2)
    (view,) = cameras(review).views
    assert shown(view, 0.2 + times + 0.004) == list(range(14))
    assert shown(view, [0.19, 1.5, 1.99]) == [None] * 3


def test_a_tile_of_the_driver_s_own_file_is_a_camera(review):
    with pytest.raises(LidwatchError, match="is the driver's view itself"):
        attached(review, review.state.recording_path)
    with pytest.raises(LidwatchError, match="not inside its picture of 128x96"):
        attached(review, review.state.recording_path, read=ReadOptions(tile=(64, 0, 65, 96)))
    attached(review, review.state.recording_path, read=ReadOptions(tile=(0, 0, 128, 48)))
    (view,) = cameras(review).views
    assert view.size == (128, 48)
    assert shown(view, [1]) == [30]


def test_cameras_are_aligned_by_their_clocks(tmp_path):
    def filmed(name, clock):
        def stamp(stream):
            stream.container.metadata["creation_time"] = f"2024-03-04T{clock}Z"

        return numbered_video(tmp_path / name, 90, prepare=stamp)

    with Review.for_recording(load_video(filmed("drive.mp4", "10:00:01"))) as review:
        review.set_clock(review.state.clock_start.replace(hour=11))
        assert attached(review, filmed("road.mp4", "10:00:00")).alignment.offset_s == -1
        late = filmed("late.mp4", "10:20:00")
        with pytest.raises(LidwatchError, match="does not overlap the drive"):
            attached(review, late)
        assert attached(review, late, offset_s=0.5).alignment.offset_s == 0.5


def test_three_cameras_at_most_and_the_same_one_only_once(review, tmp_path):
    paths = [numbered_video(tmp_path / f"{count}.mp4", count) for count in range(2, 6)]
    for path in *paths[:3], paths[0]:
        attached(review, path)
    with pytest.raises(LidwatchError, match="has 3 other cameras"):
        attached(review, paths[3])
    attaching.detach(review, paths[1])
    attached(review, paths[3])
    assert [view.name for view in cameras(review).views] == ["2.mp4", "4.mp4", "5.mp4"]


@pytest.mark.parametrize("move", ["folder", "rename", "beside the recording", "away"])
def test_a_camera_is_found_after_a_move_and_a_missing_one_blocks_nothing(review, tmp_path, move):
    road = numbered_video(tmp_path / "road.mp4", 20)
    attached(review, road, offset_s=1)
    attached(review, write_rows(tmp_path / "warnings.csv", "time_s", [[1]]))
    (tmp_path / "warnings.csv").unlink()
    review.close()
    folder, far = review.folder, tmp_path / "far" / "away"
    far.mkdir(parents=True)
    if move == "folder":
        shutil.move(road, far)
        folder = (tmp_path / "day").rename(far / "day") / folder.name
    else:
        parent = {"rename": tmp_path, "away": far}.get(move, tmp_path / "day")
        moved = road.rename(parent / ("front.mp4" if move == "rename" else road.name))
        numbered_video(road, 21)  # Other footage takes its name.
    with Review.open(folder) as review:
        assert len(review.state.attachments.warnings) == 1
        if move == "away":
            assert cameras(review).views == ()
            assert "road.mp4 is missing or has changed" in cameras(review).problems[0]
            attached(review, moved)
        assert shown(cameras(review).views[0], [1.5]) == [15]


def test_two_marks_correct_for_drift_and_unlike_moments_are_refused():
    alignment = align_by_marks([Mark(10, 4), Mark(3610, 3604.36)])
    assert alignment.to_drive(1810) == pytest.approx(1804.18)
    with pytest.raises(LidwatchError, match="more than a clock drifts"):
        align_by_marks([Mark(10, 4), Mark(70, 84)])
