"""What cameras do to their files, each on the drawn driver."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from support.camera_files import FPS, drawn_images, events_of, merge_streams, write_video
from support.camera_files import numbered_part as road_video
from support.frame_folders import opened

from lidwatch.cli.main import main
from lidwatch.core.attachments import AttachmentKind
from lidwatch.core.review import Review
from lidwatch.core.signals.face import find_rotation
from lidwatch.core.study import Study, analyse_file, open_review
from lidwatch.core.utils import LidwatchError, finish
from lidwatch.core.video.sources import load_video


def analyze(*arguments, fails=False):
    result = CliRunner().invoke(main, ["analyze", *map(str, arguments), "--jobs", "1"])
    assert result.exit_code == fails, result.output
    return result.output


def state_of(folder):
    with Review.open(folder, read_only=True) as review:
        return review.state


def analysed(path):
    return state_of(finish(analyse_file(path)).folder)


def assert_same_events(state, clean):
    assert state.events.kind.tolist() == clean.events.kind.tolist()
    assert state.events.start_s == pytest.approx(clean.events.start_s, abs=0.06)
    assert state.events.end_s == pytest.approx(clean.events.end_s, abs=0.06)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    state = analysed(write_video(tmp_path_factory.mktemp("clean") / "a.mp4", drawn_images()))
    assert [kind for kind, *_ in events_of(state)] == ["blink", "blink", "microsleep"]
    assert (state.rotation, state.revision) == (0, 0)
    return state


def bare_video(path):
    options = {"preset": "ultrafast", "x265-params": "log-level=0:vui-timing-info=0:pools=none"}
    return write_video(path, drawn_images(), codec="libx265", options=options | {"crf": "18"})


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_turned_camera_is_found_and_shown_upright(tmp_path, quarters):
    images = drawn_images()[:24]
    path = write_video(tmp_path / "a.mp4", [np.rot90(image, quarters) for image in images])
    review, recording = finish(open_review(path, None))
    review.close()
    assert review.state.rotation == 90 * quarters
    for upright in recording, state_of(review.folder).open_recording():
        with upright.luma_reader() as reader:
            assert np.abs(reader.frame(3).astype(int) - images[3]).mean() < 4


def test_a_head_that_lolls_for_most_of_the_drive_is_no_turned_camera(tmp_path):
    def loll(image, degrees):
        turn = cv2.getRotationMatrix2D((160, 120), degrees, 1)
        return cv2.warpAffine(image, turn, (320, 240), borderMode=cv2.BORDER_REPLICATE)

    images = [
        loll(image, min(max(n - 4, 0) * 20, 80)) for n, image in enumerate(drawn_images()[:24])
    ]
    assert finish(find_rotation(opened(write_video(tmp_path / "a.mp4", images)))) == 0


@pytest.mark.slow
def test_a_rotation_can_be_overridden_and_corrections_stay(tmp_path, clean):
    path = write_video(tmp_path / "a.mp4", [np.rot90(image, 2) for image in drawn_images()])
    folder = tmp_path / "a.mp4.lidwatch"
    analyze(path, "--rotate", "0")
    with Review.open(folder) as review:
        review.add_note(3, 5, "Dark")
    assert "up to date" in analyze(path)
    assert "upside down" in analyze(path, "--rotate", "auto")
    assert_same_events(state := state_of(folder), clean)
    assert (state.rotation, len(state.notes)) == (180, 1)


@pytest.mark.slow
def test_the_drivers_stream_is_found_and_the_road_is_beside_it(tmp_path, clean):
    road = road_video(tmp_path / "road.mkv", 0, 60)
    (study := tmp_path / "study").mkdir()
    path = merge_streams(study / "two.mp4", road, clean.recording_path)
    state = analysed(path)
    assert events_of(state) == events_of(clean)
    assert (state.recording_info.stream, state.open_recording().width) == (1, 320)
    assert [each.name for each in state.attachments.of_kind(AttachmentKind.CAMERA)] == ["Stream 1"]
    assert "has no video stream 3: it has 2" in analyze(path, "--stream", "3", fails=True)
    assert "No face was found" in analyze(path, "--stream", "1")
    (drive,) = finish(Study(study).list_drives())
    assert drive.review.name == "two.mp4.2.lidwatch"


@pytest.mark.slow
def test_a_bare_stream_needs_its_rate_and_another_rate_keeps_the_verdicts(tmp_path, clean):
    path = bare_video(tmp_path / "a.hevc")
    assert "--fps" in analyze(path, fails=True)
    assert not list(tmp_path.glob("*.lidwatch"))
    analyze(path, "--fps", FPS / 2)
    with Review.open(tmp_path / "a.hevc.lidwatch") as review:
        assert review.state.times.duration == pytest.approx(12)
        review.confirm([review.state.events[-1]])
    analyze(path, "--fps", FPS)
    assert "a.hevc.2.lidwatch" in analyze(path)
    assert_same_events(state := state_of(tmp_path / "a.hevc.2.lidwatch"), clean)
    assert state.events[-1].status == "confirmed"
    assert len(finish(Study(tmp_path).list_drives())) == 1


def test_a_review_that_assumed_a_rate_still_opens_at_that_rate(tmp_path):
    path = write_video(
        tmp_path / "a.mjpeg", drawn_images()[:5], codec="mjpeg", pix_fmt="yuvj420p", options={}
    )
    with Review.for_recording(replace(load_video(path, 25), fps=None, warnings=())) as old:
        old.add_blink(1, 2)
    assert "25 fps, which may have been a guess" in "".join(old.state.notices)
    for given in path, old.folder:
        review, recording = finish(open_review(given, None))
        review.close()
        assert (review.folder, recording.times.duration) == (old.folder, pytest.approx(0.2))


def test_a_rate_given_for_timed_frames_is_said_to_be_unused(tmp_path):
    path = road_video(tmp_path / "a.mp4", 0, 3)
    assert "frame rate is not used" in analyze(path, "--fps", "5")


@pytest.mark.parametrize("back_s", [0.2, 70])
def test_a_clock_that_steps_back_runs_on(tmp_path, clean, back_s):
    halves = []
    for half, start_s in (drawn_images()[:80], 80), (drawn_images()[80:], 84 - back_s):
        muxing = {"output_ts_offset": str(start_s)}
        halves.append(write_video(tmp_path / "half.ts", half, muxing=muxing).read_bytes())
    (path := tmp_path / "a.ts").write_bytes(b"".join(halves))
    state = analysed(path)
    assert state.times.starts == pytest.approx(clean.times.starts)
    assert_same_events(state, clean)
    assert [notice[:43] for notice in state.notices] == [
        "The camera's timestamps go back at 00:00:04"
    ]


def test_pictures_over_the_limit_are_refused_by_their_size(tmp_path):
    (tmp_path / "a.y4m").write_bytes(b"YUV4MPEG2 W8192 H4608 F25:1 C420jpeg\nFRAME\n")
    (frames := tmp_path / "frames").mkdir()
    cv2.imwrite(str(frames / "1.jpg"), np.zeros((4608, 8192), np.uint8))
    shutil.copy(frames / "1.jpg", tmp_path / "a.mjpeg")
    for name in "a.y4m", "a.mjpeg", "frames":
        with pytest.raises(LidwatchError, match=rf"{name}: .*8192x4608 .* 36 megapixels"):
            finish(open_review(tmp_path / name, None, fps=25))


@pytest.mark.slow
def test_bad_footage_stops_no_batch_and_loses_no_work(tmp_path, clean):
    shutil.copytree(clean.folder.parent, tmp_path, dirs_exist_ok=True)
    with Review.open(folder := tmp_path / "a.mp4.lidwatch") as review:
        review.confirm([review.state.events[-1]])
    whole = (tmp_path / "a.mp4").read_bytes()
    (tmp_path / "b.mp4").write_bytes(whole)
    (tmp_path / "a.mp4").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "c.drive").write_text('{"parts": ["gone.mp4"]}')
    write_video(
        tmp_path / "d.mjpeg", drawn_images()[:3], codec="mjpeg", pix_fmt="yuvj420p", options={}
    )
    assert "4 recordings: 1 analysed, 0 up to date, 3 failed" in analyze(tmp_path, fails=True)
    assert state_of(folder).events[-1].status == "confirmed"
