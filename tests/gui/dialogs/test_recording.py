from datetime import datetime

import pytest
from support.frame_folders import frame_folder, opened
from support.numbered_video import numbered_video


def answer(analyst, *texts):
    for field, text in zip(analyst.dialog().fields, texts, strict=True):
        field.setText(text)
    analyst.press("Return")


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
