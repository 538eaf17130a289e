"""However a frame is reached, it is the frame that plain decoding gives."""

import csv
import pickle
import zlib
from contextlib import closing

import av
import numpy as np
import pytest
from support.numbered_video import number_in, numbered_video, uneven_times

from lidwatch.core.video.ffmpeg.container import ANY_METADATA
from lidwatch.core.video.ffmpeg.decoder import VideoDecoder
from lidwatch.core.video.ffmpeg.packets import PacketDecoder
from lidwatch.core.video.sources.video_file import load_video

COUNT = 90
EVEN = np.arange(COUNT) / 30
UNEVEN = uneven_times(COUNT)
B_FRAMES = {"x264-params": "bframes=3:b-adapt=0:keyint=20:scenecut=0"}
OPEN_GOP = {"x264-params": "bframes=3:b-adapt=0:keyint=18:scenecut=0:open-gop=1"}
REFRESH = {"x264-params": "bframes=0:keyint=15:intra-refresh=1:scenecut=0"}
HEVC = {"codec": "libx265", "options": {"x265-params": "keyint=18:min-keyint=18:log-level=0"}}


def in_pairs(packet):
    packet.pts = packet.dts = packet.pts // 4000 * 4000


def in_stored_order(packet):
    packet.pts = packet.dts = packet.dts + 4000


GENERATED = {
    "b_frames.mp4": {"options": B_FRAMES},
    "b_frames.mkv": {"options": B_FRAMES},
    "b_frames.avi": {"options": B_FRAMES},
    "b_frames.flv": {"options": B_FRAMES},
    "open_gop.mp4": {"options": OPEN_GOP},
    "open_gop.ts": {"options": OPEN_GOP},
    "long_gop.mp4": {"options": {"x264-params": "keyint=infinite:scenecut=0"}},
    "intra_refresh.mp4": {"options": REFRESH},
    "intra_refresh.ts": {"options": REFRESH},
    "interlaced.ts": {"options": {"x264-params": "interlaced=1:keyint=20"}},
    "fragments.mp4": {"options": B_FRAMES, "muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "variable.mp4": {"options": B_FRAMES, "times": UNEVEN},
    "variable.mkv": {"options": B_FRAMES, "times": UNEVEN},
    "late_start.mp4": {"options": B_FRAMES, "times": EVEN + 7},
    "late_start.ts": {"options": B_FRAMES, "times": UNEVEN + 1000},
    "clock_wraps.ts": {"options": B_FRAMES, "times": EVEN + 2**33 / 90_000 - 1.5},
    "repeated_stamps.mkv": {"options": {"bf": "0", "g": "15"}, "restamp": in_pairs},
    "guessed_stamps.mp4": {"options": B_FRAMES, "restamp": in_stored_order},
    "no_stamps.h264": {"options": B_FRAMES},
    "no_stamps.hevc": HEVC,
    "hevc.mp4": HEVC,
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"g": "20", "cpu-used": "8"}},
    "xvid.avi": {"codec": "mpeg4", "options": {"bf": "2", "g": "12"}},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"bf": "2", "g": "12"}},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
}


def wandering(count, jumps):
    """The ends, some jumps, and steps back from them."""
    targets = [count - 1, 1, *np.random.default_rng(0).integers(count, size=jumps).tolist()]
    return [n for target in targets for n in (target, target - 1) if 0 <= n < count]


def checksum(frame):
    plane = frame.planes[0]
    rows = np.frombuffer(plane, np.uint8).reshape(frame.height, -1)
    return zlib.crc32(rows[::4, : frame.width].tobytes())


def check_against_plain_decoding(path, jumps):
    with av.open(path, **ANY_METADATA) as container:
        container.streams.video[0].thread_type = "AUTO"
        plain = [(checksum(frame), frame.time) for frame in container.decode(video=0)]
    checksums, times = zip(*plain, strict=True)
    recording = load_video(path)
    assert recording.warnings == (), path
    assert recording.times.starts == pytest.approx(np.sort(times) - min(times), abs=1e-9), path
    assert (np.diff(recording.times.starts) > 0).all(), path
    count, keyframes = len(plain), recording.index.keyframes
    # Real files are dear to decode, so go early in a group of pictures, and over its edge.
    edge = int(keyframes[len(keyframes) // 2])
    targets = [edge + 2, edge + 1, edge, edge - 1, *wandering(count, jumps)[2:], count - 1]
    with closing(VideoDecoder(path, recording.index)) as decoder:
        for number in (n for n in targets if 0 <= n < count):
            assert checksum(decoder.frame(number)) == checksums[number], (path, number)
    return recording


@pytest.mark.parametrize("name", GENERATED)
def test_generated_video(tmp_path, name):
    settings = GENERATED[name]
    recording = load_video(numbered_video(tmp_path / name, COUNT, **settings))
    times = settings.get("times", EVEN)
    bare = name.endswith((".h264", ".hevc"))
    assert ["bare stream" in warning for warning in recording.warnings] == ([True] if bare else [])
    assert recording.times.starts[0] == 0
    assert recording.times.starts == pytest.approx(times - times[0], abs=0.0011)
    with recording.reader(grey=True) as reader:
        assert [number_in(image) for image in reader.frames()] == list(range(COUNT))
        for number in [*range(45, 15, -1), *wandering(COUNT, 8)]:
            assert number_in(reader.frame(number)) == number


@pytest.mark.slow
def test_awkward_containers(data):
    paths = sorted((data / "containers").iterdir())
    assert len(paths) >= 9
    for path in paths:
        check_against_plain_decoding(path, jumps=0)


@pytest.mark.slow
def test_cabin_recordings(data):
    paths = sorted((data / "cabin").iterdir())
    assert len(paths) >= 14
    for path in paths:
        check_against_plain_decoding(path, jumps=0)


@pytest.mark.slow
def test_blink_clips_have_their_frames_and_their_labels_fall_on_them(data):
    clips = list(csv.DictReader((data / "blinks" / "clips.csv").read_text().splitlines()))
    blinks = list(csv.DictReader((data / "blinks" / "blinks.csv").read_text().splitlines()))
    starts = {}
    for clip in clips[::9]:
        check_against_plain_decoding(data / "blinks" / clip["file"], jumps=0)
    for clip in clips:
        recording = load_video(data / "blinks" / clip["file"])
        assert recording.warnings == ()
        assert len(recording.times) == int(clip["decoded_frames"])
        starts[recording.path.stem] = recording.times.starts
    exact = []
    for blink in blinks:
        times = starts[blink.pop("clip")]
        for label in map(float, filter(None, blink.values())):
            # The labellers saw a dropped frame as a repeat, so a label may be whole periods late.
            periods = (label - times[times < label + 1e-4][-1]) / np.diff(times).min()
            assert periods == pytest.approx(round(periods), abs=0.01)
            exact.append(round(periods) == 0)
    assert np.mean(exact) > 0.9


def test_joined_recordings_whose_clock_starts_again_run_on(tmp_path):
    part = numbered_video(tmp_path / "part.ts", 40, options=B_FRAMES).read_bytes()
    (tmp_path / "joined.ts").write_bytes(part * 3)
    recording = load_video(tmp_path / "joined.ts")
    assert recording.times.starts == pytest.approx(np.arange(120) / 30)
    with recording.reader() as reader:
        for number in wandering(120, 20):
            assert number_in(reader.frame(number)) == number % 40


def test_frames_cut_by_an_edit_list_are_not_counted(tmp_path):
    path = numbered_video(tmp_path / "trimmed.mp4", times=EVEN - 7 / 30, options=B_FRAMES)
    recording = check_against_plain_decoding(path, jumps=20)
    with recording.reader() as reader:
        assert number_in(reader.frame(0)) == 7


@pytest.mark.parametrize("name", ["b_frames.mp4", "hevc.mp4", "open_gop.ts", "mjpeg.avi"])
def test_opening_decodes_only_the_ends(tmp_path, monkeypatch, name):
    path = numbered_video(tmp_path / name, 200, size=(64, 48), **GENERATED[name])
    decode, seen = PacketDecoder.decode, []

    def counting(self, first=0):
        for item in decode(self, first):
            seen.append(item.packet)
            yield item

    monkeypatch.setattr(PacketDecoder, "decode", counting)
    assert len(load_video(path).times) == 200
    assert 0 < len(seen) < 40


def test_a_recording_can_be_sent_to_another_process(tmp_path):
    recording = pickle.loads(pickle.dumps(load_video(numbered_video(tmp_path / "a.mp4", 20))))
    with recording.reader() as reader:
        assert [number_in(image) for image in reader.frames(17, 99)] == [17, 18, 19]
        for outside in (-1, 20):
            with pytest.raises(IndexError):
                reader.frame(outside)
