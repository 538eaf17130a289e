"""However a recording is shared out or interrupted, the signals are the same."""

import multiprocessing
import threading
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from support.drives import render_video
from support.ground_truth import true_states

from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.analysis import TASK, analyse, load_signals_and_states
from lidwatch.core.signals import extraction, measurer_pool, segments
from lidwatch.core.signals.face.seats import Seating, Seats
from lidwatch.core.signals.face.square import Square
from lidwatch.core.signals.face.tracking import TrackerState
from lidwatch.core.signals.imaging.eye_views import SmoothedEyeTrack
from lidwatch.core.signals.store import GeometryReader, StoredSignals
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure
from lidwatch.core.video.sources.video_file import load_video

# A closure lies across the first join, and an absence across the second.
DRIVE = DriveScript(
    4, [ScriptedClosure(0.6, 0.1, 0.6, 0.1), ScriptedClosure(3.3)], absences=[(1.8, 2.3)]
)


@pytest.fixture(scope="module", autouse=True)
def segments_of_a_second():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(segments, "SEGMENT_S", 1.0)
        patch.setattr(segments, "MAX_SEGMENT_S", 1.0)
        yield


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return load_video(render_video(DRIVE, tmp_path_factory.mktemp("drive") / "d.mp4"))


@pytest.fixture(scope="module")
def alone(recording, tmp_path_factory):
    finish(analyse(recording, folder := tmp_path_factory.mktemp("alone")))
    return folder


def assert_same(one, other):
    one, other = StoredSignals.load(one), StoredSignals.load(other)
    assert one.provenance == other.provenance
    for name, column in one.columns.items():
        np.testing.assert_array_equal(column, other.columns[name], name)


def test_segments_hold_every_frame_once_wherever_they_are_resumed(recording):
    all_segments = segments.split_into_segments(recording)
    assert len(all_segments) == 4
    assert [frame for segment in all_segments for frame in segment] == list(
        range(len(recording.times))
    )
    assert segments.split_into_segments(recording, all_segments[2].start) == all_segments[2:]


def test_every_frame_has_its_own_state_across_the_joins(recording, alone):
    state, truth = (
        load_signals_and_states(alone)[1].state,
        true_states(DRIVE, recording.times.starts),
    )
    for kind in EyeState.CLOSED, EyeState.UNKNOWN:
        assert (state[truth == kind] == kind).all()
    assert np.mean(state == truth) > 0.9


def test_the_number_of_workers_changes_nothing(recording, alone, tmp_path):
    finish(analyse(recording, tmp_path, workers=3))
    assert_same(tmp_path, alone)


def test_workers_in_other_processes_change_nothing(recording, alone, tmp_path, monkeypatch):
    monkeypatch.setattr(measurer_pool, "MAX_THREADS", 0)
    monkeypatch.setattr(measurer_pool, "FRAMES_PER_PROCESS", 10)
    job = analyse(recording, tmp_path, workers=2)
    assert max(len(multiprocessing.active_children()) for _ in job) == 2
    assert not multiprocessing.active_children()
    assert_same(tmp_path, alone)


def test_a_worker_of_a_scripts_own_pool_uses_threads_alone(recording, alone, tmp_path, monkeypatch):
    monkeypatch.setattr(measurer_pool, "MAX_THREADS", 1)
    monkeypatch.setattr(measurer_pool, "FRAMES_PER_PROCESS", 10)
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    finish(analyse(recording, tmp_path, workers=4))
    assert_same(tmp_path, alone)


def test_a_cancelled_analysis_resumes_where_it_stopped(recording, alone, tmp_path):
    threads, job = threading.active_count(), analyse(recording, tmp_path, workers=2)
    next(progress for progress in job if progress.stored)
    job.close()
    assert threading.active_count() == threads
    signals, model = load_signals_and_states(tmp_path)
    assert 0 < signals.analysed < len(recording.times)
    assert (model.state[signals.analysed :] == EyeState.UNKNOWN).all()

    steps = list(analyse(recording, tmp_path))
    assert {step.task for step in steps} == {TASK}
    assert steps[0].done >= signals.analysed
    assert all(before.done <= after.done for before, after in pairwise(steps))
    assert_same(tmp_path, alone)


def test_the_stretch_at_the_playhead_comes_first_and_changes_no_result(
    recording, alone, tmp_path, monkeypatch
):
    monkeypatch.setattr(extraction, "AROUND_PLAYHEAD_S", (-0.2, 1.0))
    last = segments.split_into_segments(recording)[-1]
    closed = int(np.flatnonzero(true_states(DRIVE, recording.times.starts) == EyeState.CLOSED)[-1])
    assert closed in last
    job = analyse(recording, tmp_path, playhead=lambda: closed)
    next(progress for progress in job if progress.stored)
    job.close()
    signals, model = load_signals_and_states(tmp_path)
    assert np.flatnonzero(signals.is_measured).tolist() == list(last)
    assert model.state[closed] == EyeState.CLOSED
    assert (model.state[: last.start] == EyeState.UNKNOWN).all()
    assert GeometryReader(tmp_path).at(closed)
    assert not GeometryReader(tmp_path).at(last.start - 1)
    assert SmoothedEyeTrack.load(tmp_path, recording.times).at(closed).source_frame == closed

    finish(analyse(recording, tmp_path, playhead=lambda: closed))
    assert not len(StoredSignals.load(tmp_path).ahead)
    assert_same(tmp_path, alone)


def test_a_retry_ends_where_the_first_pass_had_caught_up(recording, alone):
    seating = Seating.from_json(StoredSignals.load(alone).provenance)
    frames, measured = segments.split_into_segments(recording)[0], []
    with closing(segments.SegmentMeasurer(recording, seating)) as measurer:
        first = measurer.measure(frames, TrackerState(seating.seats), lambda _: None)
        state = replace(first.first_state, now_s=-0.1, last_s=-0.1)
        start = measurer.measure(frames, state, measured.append, first.states)
    assert 0 < sum(measured) == len(start.frames) < len(frames)
    joined = first.with_start(start)
    assert (joined.frames, joined.last_state) == (frames, first.last_state)
    faces = np.vstack([start.columns["face"], first.columns["face"][sum(measured) :]])
    np.testing.assert_array_equal(joined.columns["face"], faces)


def test_a_segment_that_began_on_another_face_does_not_continue():
    seat, beside = Square(100, 100, 80), Square(190, 100, 80)
    seats = Seats(seat)
    following = TrackerState(seats, True, seat, 1.0, None, 1.0)
    watching = TrackerState(seats, False, None, 0.0, (beside,), 1.0)
    assert TrackerState(seats, True, seat._replace(x=104)).continues_from(following)
    assert not TrackerState(seats, True, beside).continues_from(following)
    assert not TrackerState(seats, True, beside).continues_from(watching)
    assert not TrackerState(seats, others=()).continues_from(watching)


def test_the_trackers_state_is_stored_whole_and_a_damaged_one_is_refused():
    seat, beside = Square(100.5, 100, 80, 0.1), Square(190, 100, 80)
    state = TrackerState(Seats(seat, [beside]), False, seat, 1.0, (beside,), 1.5)
    stored = state.to_json()
    assert stored["seats"] == {"driver": [100.5, 100, 80, 0.1], "others": [[190, 100, 80, 0]]}
    assert TrackerState.from_json(stored) == state
    for damaged in {}, stored | {"last": "here"}, stored | {"now_s": None}:
        with pytest.raises(ValueError):
            TrackerState.from_json(damaged)


def test_large_images_are_held_a_few_at_a_time(recording, monkeypatch):
    frames = range(3, len(recording.times))
    assert max(map(len, segments.split_into_batches(recording, frames))) > 3
    monkeypatch.setattr(segments, "MAX_BATCH_PIXELS", 3 * recording.width * recording.height)
    batches = segments.split_into_batches(recording, frames)
    assert max(map(len, batches)) == 3
    assert [frame for batch in batches for frame in batch] == list(frames)


def test_measuring_a_segment_again_sends_no_reader_back(recording, tmp_path, monkeypatch):
    """Where keyframes are rare, time would grow with the square of the length."""
    starts, measure = defaultdict(list), segments.SegmentMeasurer.measure

    def noting(measurer, frames, *rest):
        starts[measurer].append(frames.start)
        return measure(measurer, frames, *rest)

    monkeypatch.setattr(segments.SegmentMeasurer, "measure", noting)
    monkeypatch.setattr(TrackerState, "continues_from", lambda now, before: False)
    finish(analyse(recording, tmp_path))
    assert sum(map(len, starts.values())) == 7
    assert all(a < b for each in starts.values() for a, b in pairwise(each))
