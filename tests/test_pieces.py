"""However a recording is shared out or interrupted, the signals are the same."""

import threading
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest
from drives import filmed
from ground_truth import true_states

from lidwatch.core.analysis.analyse import TASK, analyse, load_results
from lidwatch.core.demo.script import Closure, Drive
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.face.seats import Seats
from lidwatch.core.face.square import Square
from lidwatch.core.face.track import Track
from lidwatch.core.jobs import finish
from lidwatch.core.signals import pieces
from lidwatch.core.signals.store import SignalTable
from lidwatch.core.video.recording import open_recording

# A closure lies across the first join, and an absence across the second.
DRIVE = Drive(4, [Closure(0.6, 0.1, 0.6, 0.1), Closure(3.3)], absences=[(1.8, 2.3)])


@pytest.fixture(scope="module", autouse=True)
def pieces_of_a_second():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pieces, "PIECE_S", 1.0)
        patch.setattr(pieces, "LONGEST_PIECE_S", 1.0)
        yield


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return open_recording(filmed(DRIVE, tmp_path_factory.mktemp("drive") / "d.mp4"))


@pytest.fixture(scope="module")
def alone(recording, tmp_path_factory):
    finish(analyse(recording, folder := tmp_path_factory.mktemp("alone")))
    return folder


def assert_same(one, other):
    one, other = SignalTable.load(one), SignalTable.load(other)
    assert one.origin == other.origin
    for name, column in one.columns.items():
        np.testing.assert_array_equal(column, other.columns[name], name)


def test_pieces_hold_every_frame_once_wherever_they_are_resumed(recording):
    all_pieces = pieces.pieces_of(recording)
    assert len(all_pieces) == 4
    assert [frame for piece in all_pieces for frame in piece] == list(range(len(recording.times)))
    assert pieces.pieces_of(recording, all_pieces[2].start) == all_pieces[2:]


def test_every_frame_has_its_own_state_across_the_joins(recording, alone):
    state, truth = load_results(alone)[1].state, true_states(DRIVE, recording.times.starts)
    for kind in EyeState.CLOSED, EyeState.UNKNOWN:
        assert (state[truth == kind] == kind).all()
    assert np.mean(state == truth) > 0.9


def test_the_number_of_workers_changes_nothing(recording, alone, tmp_path):
    finish(analyse(recording, tmp_path, workers=3))
    assert_same(tmp_path, alone)


def test_a_cancelled_analysis_resumes_where_it_stopped(recording, alone, tmp_path):
    threads, job = threading.active_count(), analyse(recording, tmp_path, workers=2)
    next(progress for progress in job if progress.stored)
    job.close()
    assert threading.active_count() == threads
    signals, model = load_results(tmp_path)
    assert 0 < signals.analysed < len(recording.times)
    assert (model.state[signals.analysed :] == EyeState.UNKNOWN).all()

    steps = list(analyse(recording, tmp_path))
    assert {step.task for step in steps} == {TASK}
    assert steps[0].done >= signals.analysed
    assert all(before.done <= after.done for before, after in pairwise(steps))
    assert_same(tmp_path, alone)


def test_a_piece_that_began_on_another_face_does_not_carry_on():
    seat, beside = Square(100, 100, 80), Square(190, 100, 80)
    seats = Seats(seat)
    following = Track(seats, True, seat, 1.0, None, 1.0)
    watching = Track(seats, False, None, 0.0, (beside,), 1.0)
    assert Track(seats, True, seat._replace(x=104)).carries_on(following)
    assert not Track(seats, True, beside).carries_on(following)
    assert not Track(seats, True, beside).carries_on(watching)
    assert not Track(seats, others=()).carries_on(watching)


def test_large_pictures_are_held_a_few_at_a_time(recording, monkeypatch):
    frames = range(3, len(recording.times))
    assert max(map(len, pieces.strides_of(recording, frames))) > 3
    monkeypatch.setattr(pieces, "STRIDE_PIXELS", 3 * recording.width * recording.height)
    strides = pieces.strides_of(recording, frames)
    assert (len(strides[0]), max(map(len, strides))) == (1, 3)
    assert [frame for stride in strides for frame in stride] == list(frames)


def test_measuring_a_piece_again_sends_no_reader_back(recording, tmp_path, monkeypatch):
    """Where keyframes are rare, time would grow with the square of the length."""
    starts, measure = defaultdict(list), pieces.PieceMeter.measure

    def noting(meter, frames, *rest):
        starts[meter].append(frames.start)
        return measure(meter, frames, *rest)

    monkeypatch.setattr(pieces.PieceMeter, "measure", noting)
    monkeypatch.setattr(Track, "carries_on", lambda now, before: False)
    finish(analyse(recording, tmp_path))
    assert sum(map(len, starts.values())) == 7
    assert all(a < b for each in starts.values() for a, b in pairwise(each))
