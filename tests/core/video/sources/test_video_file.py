"""Files that are not videos, are cut short or are damaged, and names that FFmpeg could misread."""

import os
import re
import shutil
import wave

import av
import cv2
import numpy as np
import psutil
import pytest
from support.numbered_video import number_in, numbered_image, numbered_video

from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.video.sources.opening import read_recording
from lidwatch.core.video.sources.video_file import load_video

GOP = 20
H264 = {"options": {"x264-params": f"bframes=2:b-adapt=0:keyint={GOP}:scenecut=0"}}
SHORT_CLUSTERS = {"cluster_time_limit": "300"}
KINDS = {
    "h264.mp4": {**H264, "muxing": {"movflags": "faststart"}},
    "fragments.mp4": {**H264, "muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "hevc.mp4": {
        "codec": "libx265",
        "options": {"x265-params": f"keyint={GOP}:min-keyint={GOP}:log-level=0"},
        "muxing": {"movflags": "faststart"},
    },
    "h264.mkv": H264,
    "h264.ts": H264,
    "h264.avi": H264,
    "xvid.avi": {"codec": "mpeg4", "options": {"g": str(GOP)}},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
}


def refusal(path):
    with pytest.raises(LidwatchError) as caught:
        load_video(path)
    message = str(caught.value)
    assert message.startswith(f"{path}: ") and "\n" not in message
    return message.removeprefix(f"{path}: ")


def extents(path):
    with av.open(path) as container:
        return [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]


def overwrite(path, start, size):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(bytes(size))


def numbers(recording, order):
    with recording.reader(grey=True) as reader:
        return [number_in(reader.frame(number)) for number in order]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.mp4", b"", "empty"),
        ("notes.mp4", b"not a film\n" * 200, "not a video"),
        ("notes.txt", b"not a film\n" * 200, "not a video"),
        ("noise.avi", np.random.default_rng(0).bytes(50_000), "not a video"),
        ("notes.jpg", b"not an image\n" * 200, "no frame"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in refusal(tmp_path / name)


def test_a_missing_file_and_a_folder(tmp_path):
    assert "no such file" in refusal(tmp_path / "gone.mp4")
    assert "folder" in refusal(tmp_path)


def test_an_unreadable_file(tmp_path, monkeypatch):
    def denied(*_):
        raise PermissionError(13, os.strerror(13))

    path = numbered_video(tmp_path / "locked.mp4", 2)
    monkeypatch.setattr(type(path), "open", denied)  # File modes do not stop an administrator.
    assert "permission denied" in refusal(path)


def test_sound_alone(tmp_path):
    with wave.open(str(tmp_path / "horn.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000))
    assert "sound but no video" in refusal(tmp_path / "horn.wav")


@pytest.mark.parametrize("kept", [0.5, 0.98])
def test_an_mp4_that_lost_its_index(tmp_path, kept):
    path = numbered_video(tmp_path / "unfinished.mp4")
    os.truncate(path, int(path.stat().st_size * kept))
    assert "no index" in refusal(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
    ],
)
def test_playlists_are_not_followed(tmp_path, name, text):
    numbered_video(tmp_path / "other.ts", 10)
    (tmp_path / name).write_text(text)
    with av.open(tmp_path / name) as container:
        assert next(container.decode(video=0)), "FFmpeg left to itself would follow it"
    assert "not a video" in refusal(tmp_path / name)


@pytest.mark.parametrize("stem", ["100% %03d", "водитель 運転 é", "concat:a", "12:30:00", "a?b#c"])
def test_any_name_is_a_local_file(tmp_path, monkeypatch, stem):
    if os.name == "nt" and set(stem) & set(":?"):
        pytest.skip("not a legal name on Windows")
    monkeypatch.chdir(tmp_path)
    shutil.move(numbered_video(tmp_path / "plain.mp4", 3), f"{stem}.mp4")
    (tmp_path / f"{stem}.jpg").write_bytes(cv2.imencode(".jpg", numbered_image(9))[1].tobytes())
    video, still = (
        load_video((tmp_path / f"{stem}{s}").relative_to(tmp_path)) for s in (".mp4", ".jpg")
    )
    monkeypatch.chdir(tmp_path.parent)
    assert numbers(video, [2]) + numbers(still, [0]) == [2, 9]


@pytest.mark.parametrize("name", KINDS)
def test_a_truncated_video_gives_the_frames_it_has(tmp_path, name):
    path = numbered_video(tmp_path / name, 100, **KINDS[name])
    assert load_video(path).warnings == ()
    pos, size = extents(path)[61]
    os.truncate(path, pos + size // 2)
    recording = load_video(path)
    assert len(recording.warnings) == 1 and "cut short" in recording.warnings[0]
    count = len(recording.times)
    assert 59 <= count <= 61
    assert numbers(recording, range(58)) == list(range(58))
    assert None not in numbers(recording, reversed(range(55, count)))


@pytest.mark.parametrize("packet", [3, 40, 46, 98])
@pytest.mark.parametrize("name", ["h264.mp4", "hevc.mp4", "h264.avi", "xvid.avi", "mjpeg.avi"])
def test_a_damaged_frame_keeps_its_place_and_is_black(tmp_path, name, packet):
    path = numbered_video(tmp_path / name, 100, **KINDS[name])
    overwrite(path, *extents(path)[packet])
    recording = load_video(path)
    assert recording.times.starts == pytest.approx(np.arange(100) / 30)
    forwards = numbers(recording, range(100))
    assert numbers(recording, range(99, 0, -3)) == forwards[99:0:-3]
    assert 1 <= forwards.count(None) <= GOP + 4
    assert [(n, seen) for n, seen in enumerate(forwards) if seen not in (n, None)] == []


@pytest.mark.parametrize("packet", [21, 24, 27])
def test_frames_built_on_a_patched_up_image_are_black(tmp_path, packet):
    path = numbered_video(tmp_path / "a.mp4", 60, **H264)
    whole = path.read_bytes()
    pos, size = extents(path)[packet]
    with path.open("r+b") as file:
        file.seek(pos + size // 4)
        file.write(whole[pos - size : pos - size // 4][: size - size // 4])
    seen = numbers(load_video(path), range(60))
    assert seen == [None if packet <= n < 2 * GOP else n for n in range(60)]


@pytest.mark.parametrize("name", ["h264.mkv", "h264.ts", "xvid.avi", "mjpeg.avi"])
def test_frames_lost_with_part_of_the_container_are_reported(tmp_path, name):
    path = numbered_video(tmp_path / name, 100, muxing=SHORT_CLUSTERS, **KINDS[name])
    packets = extents(path)
    overwrite(path, packets[45][0] + 20, packets[56][0] - packets[45][0])
    recording = load_video(path)
    assert len(recording.warnings) == 1 and "damaged" in recording.warnings[0]
    count = len(recording.times)
    forwards = numbers(recording, range(count))
    assert numbers(recording, range(count)[::-3]) == forwards[::-3]
    assert forwards[-1] == 99
    seen = [(n, number) for n, number in enumerate(forwards) if number is not None and n > 65]
    assert all(abs(recording.times.starts[n] - number / 30) < 0.001 for n, number in seen)


@pytest.mark.parametrize("params", ["bframes=0", "bframes=2:b-adapt=0"])
def test_a_bare_stream_warns_that_it_has_no_times_whether_or_not_frames_are_lost(tmp_path, params):
    path = numbered_video(tmp_path / "a.h264", 60, options={"x264-params": f"{params}:keyint=40"})
    (warning,) = load_video(path).warnings
    assert re.search(r"no times of its own.* 30 fps, and lost frames may go unnoticed", warning)
    whole, packets = path.read_bytes(), extents(path)
    path.write_bytes(whole[: packets[20][0]] + whole[packets[27][0] :])
    assert warning in load_video(path).warnings


def test_a_run_of_jpegs_is_a_bare_stream_that_needs_its_rate(tmp_path):
    path = tmp_path / "a.mjpeg"
    path.write_bytes(b"".join(cv2.imencode(".jpg", numbered_image(n))[1] for n in range(40)))
    with pytest.raises(LidwatchError, match="does not state its frame rate"):
        load_video(path)
    video = load_video(path, fps=10)
    assert video.times.duration == pytest.approx(4)
    with video.reader() as reader:
        assert [number_in(reader.frame(n)) for n in (30, 3, 39, 0)] == [30, 3, 39, 0]


@pytest.mark.parametrize("name", ["xvid.avi", "mjpeg.avi"])
def test_frames_lost_from_an_avi_with_no_index_are_reported(tmp_path, name):
    path = numbered_video(tmp_path / name, 60, **KINDS[name])
    packets, content = extents(path), path.read_bytes()
    content = content[: content.rindex(b"idx1")]
    path.write_bytes(b"RIFF" + (len(content) - 8).to_bytes(4, "little") + content[8:])
    assert load_video(path).warnings == ()
    overwrite(path, packets[30][0] - 8, packets[33][0] - packets[30][0])
    (warning,) = load_video(path).warnings
    assert "From about frame 30, numbers and times are too low" in warning


def test_decoding_a_whole_file_on_opening_shows_progress_and_can_be_cancelled(tmp_path):
    path = numbered_video(tmp_path / "a.avi", 160, **KINDS["xvid.avi"])
    assert [(step.done, step.total) for step in read_recording(path)][:2] == [(50, 160), (100, 160)]
    next(job := read_recording(path))
    job.close()
    assert str(path) not in [file.path for file in psutil.Process().open_files()]


def test_a_matroska_file_that_cannot_be_read_to_its_end_is_reported(tmp_path):
    path = numbered_video(tmp_path / "a.mkv", 100, **H264)
    start = extents(path)[30][0]
    overwrite(path, start, path.stat().st_size - start)
    assert "damaged" in load_video(path).warnings[0]


def test_a_file_replaced_after_opening_is_not_read_as_the_old_one(tmp_path):
    recording = load_video(numbered_video(tmp_path / "drive.mp4", 30))
    numbered_video(tmp_path / "drive.mp4", 30, size=(64, 48))
    assert load_video(recording.path).fingerprint != recording.fingerprint
    with pytest.raises(LidwatchError, match="has changed"):
        numbers(recording, [0])


def test_a_copy_has_the_same_fingerprint(tmp_path):
    path = numbered_video(tmp_path / "drive.mp4", 5)
    copy = shutil.copy(path, tmp_path / "copy.mp4")
    assert load_video(copy).fingerprint == load_video(path).fingerprint
