from datetime import datetime

import pytest
from support.camera_files import merge_streams, numbered_part
from support.frame_folders import frame_folder, opened
from support.numbered_video import numbered_video


def answer(analyst, *texts):
    for field, text in zip(analyst.dialog().fields, texts, strict=True):
        field.setText(text)
    analyst.press("Return")


def wait_for_width(analyst, width):
    analyst.wait(lambda: analyst.navigator.has_review and analyst.session.recording.width == width)


@pytest.mark.slow
def test_the_frame_rate_is_asked_for_once(analyst, tmp_path):
    folder = frame_folder(tmp_path / "frames")
    analyst.window.open(folder)
    analyst.wait(analyst.dialog)
    answer(analyst, "")
    assert "Type a rate" in analyst.dialog().failure.text()
    answer(analyst, "12,5")
    analyst.wait(lambda: analyst.navigator.has_review)
    analyst.wait_for_jobs()
    for path in folder, analyst.review.folder:
        analyst.open(path)
        analyst.go_to(11)
        assert analyst.session.recording.fps == 12.5

    analyst.navigator.close_review()
    moved = folder.rename(tmp_path / "moved")
    analyst.window.open(tmp_path / "frames.lidwatch")
    analyst.wait(lambda: analyst.navigator.start_page.recording_found)
    analyst.navigator.start_page.recording_found(moved / "cam_3_1.pgm")
    analyst.wait(lambda: analyst.navigator.has_review)
    assert analyst.review.state.recording_path == moved


def test_parts_are_joined_in_natural_order(analyst, tmp_path):
    analyst.press("join")
    analyst.dialog().add([numbered_video(tmp_path / f"{n}.mp4", n) for n in (10, 9)])
    analyst.press("Return")
    analyst.wait(lambda: analyst.navigator.has_review)
    assert [len(part.times) for part in analyst.session.recording.parts] == [9, 10]


def test_a_drive_is_trimmed_timed_converted_and_restored(reviewing, tmp_path):
    reviewing.press("trim")
    answer(reviewing, "0:02", "150")
    assert reviewing.review.state.events.kind.tolist() == ["microsleep"]
    reviewing.press("clock")
    answer(reviewing, "2024-03-31 14:05:30")
    reviewing.press("convert")
    reviewing.dialog().accept()
    reviewing.wait_for_jobs()
    converted = opened(tmp_path / "drive.h5")
    assert (len(converted.times), converted.clock_start) == (91, datetime(2024, 3, 31, 14, 5, 32))
    reviewing.press("trim")
    answer(reviewing, "", "")
    assert len(reviewing.review.state.events) == 3


def test_the_clock_is_corrected_against_the_picture_for_a_whole_camera(analyst, tmp_path):
    first, second = (numbered_part(tmp_path / f"{n}.mp4", 0, 30, 600 * n) for n in range(2))
    analyst.open(first)
    analyst.go_to(20)
    assert not analyst.review.state.clock_confirmed
    analyst.press("clock")
    dialog = analyst.dialog()
    assert dialog.fields[0].text() == "2024-03-04 14:05:32"
    assert not dialog.picture.pixmap().isNull()
    dialog.fields[0].setText("2024-03-04 15:05:32")
    analyst.wait(dialog.confirm_all.isVisible)
    analyst.click(dialog.confirm_all)
    analyst.wait(lambda: not analyst.dialog())
    assert analyst.review.state.confirmed_clock_start == datetime(2024, 3, 4, 15, 5, 30)
    analyst.open(second)
    assert analyst.review.state.confirmed_clock_start == datetime(2024, 3, 4, 15, 15, 30)


def test_the_picture_is_turned_and_going_back_turns_it_back(analyst, tmp_path):
    analyst.open(numbered_part(tmp_path / "a.mp4", 0, 5))
    analyst.wait_for_jobs()
    analyst.review.add_blink(1, 2)
    analyst.press("rotate_right")
    wait_for_width(analyst, 48)
    analyst.wait_for_jobs()
    assert (analyst.review.state.up_to_date, len(analyst.review.state.events)) == (True, 1)
    analyst.analyser.go_back()
    wait_for_width(analyst, 64)


def test_another_stream_is_chosen(analyst, tmp_path):
    videos = (numbered_part(tmp_path / f"{w}.mp4", 0, 3, size=(w, 16)) for w in (32, 64))
    analyst.open(merge_streams(tmp_path / "two.mp4", *videos))
    analyst.press("choose_stream", "Return")
    wait_for_width(analyst, 64)
    assert analyst.review.folder.name == "two.mp4.2.lidwatch"


def test_a_dash_cams_folder_is_grouped_on_approval_and_joined_from_a_selection(analyst, tmp_path):
    for stamp in "140530", "140532", "190000":
        numbered_part(tmp_path / "card" / f"20240304_{stamp}_NI.mp4", 0, 20)
    analyst.window.open(tmp_path / "card")
    analyst.wait(analyst.dialog)
    assert [len(group.files) for group in analyst.dialog().groups] == [2]
    analyst.press("Return")
    page = analyst.navigator.study_session.page
    names = ["2024-03-04_14-05-30.drive", "20240304_190000_NI.mp4"]
    analyst.wait(lambda: sorted(drive.name for drive in page.listed) == names)
    page.drives.table.selectAll()
    analyst.press("join")
    assert analyst.dialog().parts.count() == 3
    analyst.press("Return")
    analyst.wait(lambda: analyst.navigator.has_review)
    assert [seam.gap_s > 0 for seam in analyst.session.recording.seams] == [False, True]
