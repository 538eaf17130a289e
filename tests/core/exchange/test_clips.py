import csv
import json
import os
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
import pytest
from support.numbered_video import SIZE, number_in, numbered_image, numbered_video, uneven_times

from lidwatch.core.exchange.clips.cutting import Clip, plan_clips, write_clips
from lidwatch.core.exchange.clips.file_names import sanitise_file_name
from lidwatch.core.exchange.clips.rendering import ClipStyle, RenderOptions
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.sources.video_file import load_video
from lidwatch.core.video.writer import VideoWriter


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "night drive.mp4"
    return load_video(numbered_video(path, 300, options={"preset": "veryfast"}))


def export(recording, clips, folder, *leads):
    return finish(write_clips(plan_clips(recording, clips, folder, *leads), {"model": "drawn"}))


def play(path):
    with av.open(path) as container:
        frames = list(container.decode(video=0))
        images = [frame.to_ndarray(format="rgb24") for frame in frames]
        return images, [frame.time for frame in frames], container.duration / av.time_base


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("first", "last", "leads", "expected"),
    [
        (100, 130, (), range(40, 191)),
        (100, 130, (0, 0), range(100, 131)),
        (100, 100, (0, 0), range(100, 101)),
        (100, 130, (0.01, 0.5), range(99, 146)),
        (10, 280, (), range(300)),
    ],
)
def test_a_clip_has_exactly_the_frames_asked_for(drive, tmp_path, first, last, leads, expected):
    path, *_ = export(drive, [Clip(first, last, "microsleep")], tmp_path, *leads)
    images, _, duration = play(path)
    assert [number_in(image) for image in images] == list(expected)
    assert duration == pytest.approx(len(expected) / 30, abs=1e-4)


def test_a_variable_rate_keeps_its_timing(tmp_path):
    times = uneven_times(120)
    recording = load_video(numbered_video(tmp_path / "a.mkv", times=times + 3))
    path, *_ = export(recording, [Clip(33, 90, "range")], tmp_path, 0, 0)
    images, clip_times, duration = play(path)
    assert [number_in(image) for image in images] == list(range(33, 91))
    assert clip_times == pytest.approx(times[33:91] - times[33], abs=1e-4)
    assert duration == pytest.approx(times[91] - times[33], abs=1e-4)


def test_a_clip_is_upright_even_sized_and_ready_to_stream(tmp_path):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3)
        stream.set_display_rotation(90)

    source = numbered_video(
        tmp_path / "a.mp4", 9, size=(129, 97), pix_fmt="yuv444p", prepare=prepare
    )
    path, *_ = export(load_video(source), [Clip(5, 6, "blink")], tmp_path, 0, 0)
    with av.open(path) as container:
        stream, frame = container.streams.video[0], next(container.decode(video=0))
        assert (stream.codec_context.name, frame.format.name) == ("h264", "yuv420p")
        assert (frame.width, frame.height, frame.rotation) == (98, 388, 0)
        assert float(stream.sample_aspect_ratio) == 1
        assert number_in(np.rot90(frame.to_ndarray(format="gray"), -1)) == 5
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


@pytest.mark.slow
def test_clips_of_awkward_containers_start_and_end_on_their_frames(data, tmp_path):
    for source in sorted((data / "containers").iterdir()):
        recording = load_video(source)
        path, *_ = export(recording, [Clip(7, 8, "range")], tmp_path, 0, 0)
        images, _, duration = play(path)
        assert duration == pytest.approx(
            recording.times.ends[8] - recording.times.starts[7], abs=1e-4
        )
        with recording.reader() as reader:
            near = [image[::4, ::4].astype(int) for image in reader.frames(6, 10)]
        for place, image in zip((1, 2), images, strict=True):
            errors = [np.mean((image[::4, ::4] - other) ** 2) for other in near]
            assert errors[place] <= min(errors) + 0.5 < 100, source


def test_the_synthetic_mark_is_carried_over(drive, tmp_path):
    with VideoWriter(tmp_path / "drawn.mp4", *SIZE, synthetic=True) as writer:
        writer.write(numbered_image(0), 0)
    for recording, marked in [(load_video(tmp_path / "drawn.mp4"), True), (drive, False)]:
        path, *_ = export(recording, [Clip(0, 0, "blink")], tmp_path, 0, 0)
        assert load_video(path).synthetic == marked


def test_the_index_lists_the_clips_in_order_of_time(drive, tmp_path):
    plan = plan_clips(drive, [Clip(270, 284, "blink"), Clip(45, 59, "microsleep")], tmp_path, 1, 1)
    assert not any(tmp_path.iterdir())
    first, second, index, provenance = finish(write_clips(plan, {"model": "drawn"}))
    assert sorted(tmp_path.iterdir()) == plan.paths
    assert first.name == f"night_drive-{drive.fingerprint[:6]}_00h00m01.500s_microsleep.mp4"
    assert [",".join(row.values()) for row in rows_of(index)] == [
        f"{first.name},microsleep,45,59,1.5000,2.0000,15,89,0.5000,3.0000,,00:00:01.500,,,0,0.0000,,",
        f"{second.name},blink,270,284,9.0000,9.5000,240,299,8.0000,10.0000,,00:00:09.000,,,0,0.0000,,",
    ]
    made = {"lead_in_s": 1, "lead_out_s": 1, "burned_in": False, "masked": False}
    made |= {"blurred": False, "with_driver_id": False, "with_cameras": False}
    assert json.loads(provenance.read_text()) == {"model": "drawn", "clips": made}


def test_any_label_gives_its_own_file_and_stays_text(drive, tmp_path):
    labels = ["=1+1", "../up", "a/b:c", "A/B:C", "", "眠" * 200, "-2+3", "@x"]
    *clips, index, _ = export(drive, [Clip(5, 5, label) for label in labels], tmp_path, 0, 0)
    assert len({path.name.casefold() for path in clips}) == len(labels)
    assert all(path.is_file() and path.parent == tmp_path for path in clips)
    kinds = [row["kind"] for row in rows_of(index)]
    assert kinds == ["'=1+1", *labels[1:-2], "'-2+3", "'@x"]


def test_no_name_is_a_device_on_windows():
    names = ["con.1", "NUL", "Com1.a.b", "lpt²", ".aux.", "conin$.x", "console.1", "com10"]
    safe = ["con_1", "NUL_", "Com1_a.b", "lpt²_", "aux_", "conin$_x", "console.1", "com10"]
    assert [sanitise_file_name(name, 60) for name in names] == safe
    assert sanitise_file_name("console", 3) == "con_"


def test_a_name_leaves_half_of_a_windows_path_to_its_folder(tmp_path):
    recording = load_video(numbered_video(tmp_path / f"{'x' * 150}.mp4", 5))
    review = SimpleNamespace(
        trim_range=(0, 4), recording_path=recording.path, signals_folder=tmp_path / "review"
    )
    clips = [Clip(0, 1, "y" * 200)] * 100
    plan = plan_clips(
        recording,
        clips,
        tmp_path,
        options=RenderOptions(review, ClipStyle(burned=True, blurred=True)),
    )
    assert max(len(path.name) for path in plan.paths) <= 130


def test_two_recordings_of_one_name_share_no_file(drive, tmp_path):
    other = load_video(numbered_video(tmp_path / drive.path.name, 5))
    plans = [plan_clips(each, [Clip(0, 1, "blink")], tmp_path) for each in (drive, other)]
    assert not set(plans[0].paths) & set(plans[1].paths)


def test_the_recording_is_never_written_over(drive, tmp_path):
    clips = [Clip(0, 1, "blink")]
    os.link(drive.path, plan_clips(drive, clips, tmp_path).paths[0])
    with pytest.raises(LidwatchError, match="the recording itself"):
        plan_clips(drive, clips, tmp_path)


@pytest.mark.parametrize(
    ("first", "last", "lead"), [(-1, 5, 0), (5, 300, 0), (6, 5, 0), (5, 6, -1), (5, 6, np.nan)]
)
def test_impossible_clips_are_refused(drive, tmp_path, first, last, lead):
    with pytest.raises(LidwatchError, match="night drive"):
        plan_clips(drive, [Clip(first, last, "range")], tmp_path, lead)


def test_cancelling_leaves_only_whole_clips(drive, tmp_path):
    plan = plan_clips(drive, [Clip(0, 9, "blink"), Clip(100, 199, "blink")], tmp_path, 0, 0)
    job = write_clips(plan, {})
    assert next(progress for progress in job if progress.done == 80).total == 110
    job.close()
    assert list(tmp_path.iterdir()) == plan.paths[:1]
    assert len(play(plan.paths[0])[0]) == 10


def test_an_earlier_export_stays_whole_until_the_new_one_is_complete(drive, tmp_path):
    clips = [Clip(0, 9, "blink"), Clip(100, 119, "blink")]
    before = {path: path.read_bytes() for path in export(drive, clips, tmp_path, 0, 0)}
    job = write_clips(plan_clips(drive, clips, tmp_path, 0, 0.1), {})
    next(progress for progress in job if progress.done == 20)
    job.close()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    export(drive, clips, tmp_path, 0, 0.1)
    assert set(tmp_path.iterdir()) == set(before)
    assert all(path.read_bytes() != old for path, old in before.items())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("last", [1, 299])
def test_a_full_disk_is_named_and_leaves_nothing(drive, tmp_path, monkeypatch, last):
    monkeypatch.setattr("secrets.token_hex", lambda _: "full")
    (tmp_path / ".full.lidwatch-part").symlink_to("/dev/full")
    with pytest.raises(LidwatchError, match=r"range\.mp4: cannot write: no space left on device$"):
        export(drive, [Clip(0, last, "range")], tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_folder_that_cannot_be_made_is_named(drive, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LidwatchError, match="cannot write"):
        export(drive, [Clip(0, 1, "range")], tmp_path / "file" / "clips")


def test_a_reel_keeps_every_frame_and_time_and_its_index_finds_each_clip(tmp_path):
    times = uneven_times(120)
    recording = load_video(numbered_video(tmp_path / "a.mkv", times=times))
    clips = [Clip(70, 79, "blink"), Clip(10, 29, "yawn"), Clip(25, 34, "blink")]
    reel, index, _ = export(recording, clips, tmp_path, 0, 0, None, True)
    images, reel_times, _ = play(reel)
    frames = [*range(10, 30), *range(25, 35), *range(70, 80)]
    assert [number_in(image) for image in images] == frames
    assert np.diff(reel_times) == pytest.approx(np.diff(times)[frames[:-1]], abs=1e-4)
    rows = rows_of(index)
    assert [int(row["file_start_frame"]) for row in rows] == [0, 20, 30]
    starts = [reel_times[frame] for frame in (0, 20, 30)]
    assert [float(row["file_start_s"]) for row in rows] == pytest.approx(starts, abs=1e-3)


def test_a_reel_cancelled_in_its_second_clip_leaves_nothing(drive, tmp_path):
    clips = [Clip(0, 9, "blink"), Clip(100, 199, "blink")]
    job = write_clips(plan_clips(drive, clips, tmp_path, 0, 0, reel=True), {})
    next(progress for progress in job if progress.done == 20)
    job.close()
    assert not any(tmp_path.iterdir())
