"""Analysing drawn drives into a review folder."""

import numpy as np
import pytest
from support.drives import render_video, reviewed
from support.ground_truth import true_events
from support.reviews import steady

from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.analysis import analyse, load_signals_and_states
from lidwatch.core.signals import store
from lidwatch.core.signals.store import GeometryReader, StoredSignals
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure
from lidwatch.core.video.sources.video_file import load_video

DRIVE = DriveScript(
    7,
    [
        ScriptedClosure(0.6, 0.06, 0.06, 0.09),
        ScriptedClosure(1.52, 0.1, 0.22, 0.16),
        ScriptedClosure(2.71, 0.06, 0.09, 0.07, depth=0.58),
        ScriptedClosure(3.63, 0.2, 0.9, 0.3),
    ],
    absences=[(6.2, 7)],
)
KINDS = ["blink", "long_blink", "half_blink", "microsleep"]
UNEVEN = np.append(0, np.cumsum(np.random.default_rng(0).choice([1 / 60, 1 / 30, 1 / 20], 207)))


@pytest.fixture(scope="module")
def at_60_fps(tmp_path_factory):
    return reviewed(
        render_video(DRIVE, tmp_path_factory.mktemp("drive") / "d.mp4", DRIVE.times(60))
    )


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    drive = DriveScript(2, [ScriptedClosure(0.8)])
    return load_video(render_video(drive, tmp_path_factory.mktemp("short") / "d.mp4"))


@pytest.mark.slow
def test_the_drawn_closures_are_found_where_they_were_drawn(at_60_fps):
    assert at_60_fps.state.events.kind.tolist() == KINDS
    drawn = zip(DRIVE.closures, true_events(DRIVE), strict=True)
    for event, (closure, truth) in zip(at_60_fps.state.events, drawn, strict=True):
        assert (event.start_s, event.end_s) == pytest.approx((closure.start, closure.end), abs=0.06)
        assert event.closed_ms == pytest.approx(1000 * truth.closed_s, abs=40)
    assert (at_60_fps.state.states[at_60_fps.state.times.starts >= 6.2] == EyeState.UNKNOWN).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "times", [DRIVE.times(15), DRIVE.times(30), UNEVEN], ids=["15", "30", "uneven"]
)
def test_the_frame_rate_moves_no_event_by_more_than_a_frame(at_60_fps, times, tmp_path):
    review = reviewed(render_video(DRIVE, tmp_path / "d.mp4", times))
    assert review.state.events.kind.tolist() == KINDS
    frame_s = np.diff(times).max() + 1e-3
    assert review.state.events.start_s == pytest.approx(at_60_fps.state.events.start_s, abs=frame_s)
    assert review.state.events.end_s == pytest.approx(at_60_fps.state.events.end_s, abs=frame_s)


@pytest.mark.parametrize("name", ["signals.h5", "states.h5"])
def test_damaged_machine_output_is_rebuilt(short, tmp_path, name):
    finish(analyse(short, tmp_path))
    before = load_signals_and_states(tmp_path)[1].state
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-100])
    with pytest.raises(LidwatchError, match=f"{name}: is damaged"):
        load_signals_and_states(tmp_path)
    finish(analyse(short, tmp_path))
    np.testing.assert_array_equal(load_signals_and_states(tmp_path)[1].state, before)


def test_signals_of_a_newer_format_are_left_alone(short, tmp_path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(store, "SIGNALS_FORMAT", store.ArraysFormat(store.SIGNALS_FORMAT.name, 99))
        StoredSignals.empty(short.times, {}).save(tmp_path)
    before = (tmp_path / "signals.h5").read_bytes()
    with pytest.raises(LidwatchError, match="newer Lidwatch"):
        finish(analyse(short, tmp_path))
    assert (tmp_path / "signals.h5").read_bytes() == before


@pytest.mark.slow
def test_stored_lids_lie_on_the_eyes_and_follow_the_blink(at_60_fps):
    reader = GeometryReader(at_60_fps.folder)
    opened, closed = (reader.at(at_60_fps.state.times.frame_at(time_s)) for time_s in (0.2, 4.3))
    assert opened.lids.mean(axis=1) == pytest.approx(opened.eyes[:, :2], abs=4)
    assert (np.ptp(closed.lids[..., 1], axis=1) < 0.7 * np.ptp(opened.lids[..., 1], axis=1)).all()
    assert reader.at(len(at_60_fps.state.times) - 1) is None


def test_an_hour_of_signals_takes_under_60_megabytes():
    row = sum(column.nbytes for column in StoredSignals.empty(steady(1), {}).columns.values())
    assert 0 < (row + 8) * 30 * 3600 < 60e6
