from dataclasses import replace

import pytest
from support.numbered_video import number_in, numbered_video, uneven_times

from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.sources import index_cache
from lidwatch.core.video.sources.index_cache import INDEX_FILE, cache_index
from lidwatch.core.video.sources.opening import join_recordings, read_recording
from lidwatch.core.video.sources.video_file import load_video


@pytest.fixture
def recording(tmp_path, monkeypatch):
    monkeypatch.setattr(index_cache, "MIN_FRAMES_TO_CACHE", 1)
    recording = load_video(numbered_video(tmp_path / "drive.mp4", times=uneven_times(40)))
    cache_index(recording, tmp_path)
    return recording


def test_a_cached_index_gives_the_same_recording(recording, tmp_path):
    again = finish(read_recording(recording.path, review=tmp_path))
    assert again.index_cached
    assert (again.display, again.fingerprint) == (recording.display, recording.fingerprint)
    assert again.times.starts.tolist() == recording.times.starts.tolist()
    with again.reader() as reader:
        assert [number_in(reader.frame(n)) for n in (39, 3, 20)] == [39, 3, 20]


def test_a_drives_parts_are_cached_each_by_itself(recording, tmp_path):
    parts = [recording.path, numbered_video(tmp_path / "b.mp4", 5)]
    finish(join_recordings(path := tmp_path / "all.drive", parts))
    cache_index(drive := finish(read_recording(path)), tmp_path)
    again = finish(read_recording(path, review=tmp_path))
    assert all(part.index_cached for part in again.parts)
    assert again.fingerprint == drive.fingerprint
    numbered_video(parts[1], 7)
    assert len(finish(read_recording(path, review=tmp_path)).times) == 47


@pytest.mark.parametrize("problem", ["other footage", "cut short", "out of range"])
def test_an_index_that_does_not_fit_is_passed_over(recording, tmp_path, problem, monkeypatch):
    if problem == "other footage":
        numbered_video(recording.path, 40)
    elif problem == "cut short":
        (tmp_path / INDEX_FILE).write_bytes((tmp_path / INDEX_FILE).read_bytes()[:999])
    else:
        index = replace(recording.index, packet_of=recording.index.packet_of + 1)
        cache_index(replace(recording, index=index), tmp_path)
    monkeypatch.setattr("lidwatch.core.video.ffmpeg.packets.REPORT_EVERY", 10)
    shown = []
    again = finish(read_recording(recording.path, review=tmp_path), shown.append)
    assert "Reading drive.mp4" in {progress.task for progress in shown}
    assert (again.index_cached, len(again.times)) == (False, 40)
