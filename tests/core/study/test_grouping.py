import shutil
from datetime import timedelta

import numpy as np
import pytest
from click.testing import CliRunner
from support.camera_files import START, drawn_images, numbered_part, write_video
from support.numbered_video import number_in

from lidwatch.cli.group import command
from lidwatch.core.review import Review, attach_camera, load_cameras
from lidwatch.core.study import Study, find_camera_files, open_or_create_review
from lidwatch.core.study.batch import expand_inputs
from lidwatch.core.utils import finish

# The seconds at which the minutes of two drives start. The first overlaps by 1 s for a while,
# and has gaps of 4 s and of 13 minutes; the second starts after a stop of an hour.
FIRST = np.cumsum([0, *[59] * 10, *[60] * 9, 64, *[60] * 9, 14 * 60, *[60] * 9]).tolist()
SECOND = [FIRST[-1] + 3660 + 60 * minute for minute in range(20)]


def dash_cam_file(folder, start_s, ending, seconds=60):
    """Write two frames a second, which show the half seconds since `START`."""
    name = f"{START + timedelta(seconds=start_s):%Y%m%d_%H%M%S}_{ending}.mp4"
    return numbered_part(folder / name, 2 * start_s, 2 * seconds, fps=2, size=(32, 16))


def group(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)))


@pytest.mark.slow
def test_120_minutes_from_two_cameras_become_the_right_drives_at_the_right_times(tmp_path):
    for number, start_s in enumerate(FIRST + SECOND):
        mode = "E" if number == 25 else "N"
        cabin = dash_cam_file(tmp_path, start_s, f"{mode}I")
        shutil.copy(cabin, cabin.with_name(cabin.name.replace("I.", "F.")))
    assert len(list(tmp_path.iterdir())) == 120
    refused = group(tmp_path)
    assert (refused.exit_code, list(tmp_path.glob("*.drive"))) == (1, [])
    assert "cabin, 40 files (beside it: front, 40 files); 2 gaps, 13:04 in all" in refused.output
    assert group(tmp_path, "--yes").exit_code == 0

    drives = finish(Study(tmp_path).list_drives())
    for drive, starts in zip(drives, (FIRST, SECOND), strict=True):
        with Review.open(drive.review) as review:
            state = review.state
        true_s = np.unique([start + np.arange(120) / 2 for start in starts])
        assert state.clock_start == START + timedelta(seconds=starts[0])
        assert state.times.starts + starts[0] == pytest.approx(true_s)
        recording, (front,) = state.open_recording(), finish(load_cameras(state)).views
        assert (len(recording.seams), front.name) == (len(starts) - 1, "Front")
        with recording.reader() as reader, front.reader() as beside:
            for frame in (seam.frame for seam in recording.seams[::3]):
                images = reader.frame(frame), beside.image_at(state.times.starts[frame])
                assert [number_in(image) for image in images] == [2 * true_s[frame]] * 2
    assert "no files that are still apart" in group(tmp_path).output


def test_the_front_camera_follows_an_overlap_that_only_the_cabin_s_pictures_show(tmp_path):
    for number, (second, first) in enumerate([(30, 0), (34, 34), (38, 74)]):
        numbered_part(tmp_path / f"20240304_1405{second}_NI.mp4", first, 40)
        if number != 0:  # The front starts later, and its pictures do not repeat.
            numbered_part(tmp_path / f"20240304_1405{second}_NF.mp4", 100 * number, 40)
    assert group(tmp_path, "--yes").exit_code == 0
    with Review.open(next(tmp_path.glob("*.lidwatch"))) as review:
        (front,) = finish(load_cameras(review.state)).views
    with front.reader() as beside:
        assert [number_in(beside.image_at(s)) for s in (4.0, 8.0)] == [106, 206]


def test_the_camera_that_sees_a_face_is_the_drivers(tmp_path):
    for stamp in "140530", "140531":
        numbered_part(tmp_path / f"20240304_{stamp}_0001_N_A.mp4", 0, 10)
        write_video(tmp_path / f"20240304_{stamp}_0001_N_B.mp4", drawn_images()[:2], fps=2)
    grouping = finish(find_camera_files(tmp_path))
    assert [each.lens for each in grouping.split()] == ["b"]
    assert [each.lens for each in grouping.split(lens=grouping.find_lens("A"))] == ["a"]


def test_vehicles_stay_apart_and_an_unfinished_file_is_a_gap(tmp_path):
    for truck in "truck1", "truck2":
        for second in 30, 32, 34:
            numbered_part(tmp_path / f"{truck}_20240304_1405{second}.mp4", 10 * second, 20)
    (tmp_path / "truck2_20240304_140532.mp4").write_bytes(b"\0\0\0\x10ftypisom\0\0\0\0")
    groups = finish(find_camera_files(tmp_path)).split()
    assert [(each.name, len(each.parts), each.gaps_s) for each in groups] == [
        ("truck1_2024-03-04_14-05-30", 3, []),
        ("truck2_2024-03-04_14-05-30", 2, [2]),
    ]


def test_counted_files_are_grouped_by_their_metadata_until_the_format_changes(tmp_path):
    for number, size in enumerate([(64, 48), (64, 48), (32, 16), (32, 16)]):
        numbered_part(tmp_path / f"GRMN000{number}.MP4", 20 * number, 20, 2 * number, size=size)
    assert [len(each.parts) for each in finish(find_camera_files(tmp_path)).split()] == [2, 2]


def test_short_counters_need_a_lens_in_the_name(tmp_path):
    for number in range(2):
        for name in "cabin", "front", "subject":
            numbered_part(tmp_path / f"{name}_0{number}.mp4", 20 * number, 20, 2 * number)
    (found,) = finish(find_camera_files(tmp_path)).split()
    assert (found.lens, found.lenses, len(found.files)) == ("cabin", ["cabin", "front"], 4)
    assert [file.path.stem for _, (file,), _ in found.list_parts()] == ["front_00", "front_01"]


def test_other_peoples_drives_are_not_taken_for_parts(tmp_path):
    for number, name in enumerate(["ann", "bo"]):
        numbered_part(tmp_path / f"named/20240304_140{number}00_{name}.mp4", 0, 5)
        numbered_part(tmp_path / f"converted/subj000{number}.mp4", 0, 30, number)
    assert not finish(find_camera_files(tmp_path)).split()


def test_an_attached_road_view_is_no_drive_of_its_own(tmp_path):
    cabin, road = (numbered_part(tmp_path / f"{name}.mp4", 0, 5) for name in ("cabin", "road"))
    with finish(open_or_create_review(cabin))[0] as review:
        finish(attach_camera(review, road, offset_s=0, name="Road"))
    assert finish(expand_inputs([tmp_path])) == [cabin]
    study = Study(tmp_path)
    finish(study.read_drives())
    assert [drive.name for drive in finish(study.list_drives())] == ["cabin.mp4"]
