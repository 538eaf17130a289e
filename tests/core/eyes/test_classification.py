"""Made-up signals without a lowered score, as of an earlier net. Each test moves one thing."""

import numpy as np
import pytest
from support.drawn_signals import blank_signals

from lidwatch.core.eyes.calibration import calibrate
from lidwatch.core.eyes.classification import classify
from lidwatch.core.eyes.kinds import EventKind
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.video.times import FrameTimes

OPEN, PARTIAL, CLOSED, UNKNOWN = EyeState
FPS = 30


def at(start_s, end_s):
    return slice(round(start_s * FPS), round(end_s * FPS))


def driver(seconds=20):
    frames = seconds * FPS
    signals = blank_signals(FrameTimes(np.arange(frames) / FPS))
    signals.visibility[:] = 1
    signals.gaze[:] = signals.head_pose[:] = signals.mouth[:] = 0
    return lower(signals, slice(None), 0)


def lower(signals, frames, closure, eye=slice(None)):
    signals.ear_per_eye[frames, eye] = 0.3 * (1 - 0.7 * closure)
    signals.closed_score[frames, eye] = -4.5 + 9 * closure
    return signals


def states(signals, frames=slice(None), **settings):
    return set(classify(signals, **settings).state[frames].tolist())


def test_a_recording_may_start_with_the_eyes_shut_and_stay_so_for_most_of_it():
    signals = lower(driver(), at(0, 19), 1)
    assert states(signals, at(0, 19)) == {CLOSED}
    assert states(signals, at(19, 20)) == {OPEN}
    assert states(lower(driver(), slice(None), 1)) == {CLOSED}


def test_the_open_eye_does_not_sink_over_an_hour_of_heavy_lids():
    signals = lower(driver(3600), at(180, 3600), 0.58)
    assert calibrate(signals).ear[0] == pytest.approx(0.3)
    assert states(signals, at(3000, 3100)) == {PARTIAL}


def test_a_change_of_light_is_not_a_closure():
    signals = driver(120)
    signals.closed_score[at(60, 120)] = -0.5
    assert states(signals) == {OPEN}


def test_the_analysts_fully_open_overrides_the_estimate():
    signals = lower(driver(), at(0, 19.5), 0.45)
    assert states(signals, at(2, 18)) == {OPEN}
    assert states(signals, at(2, 18), fully_open=[(590, 595)]) == {PARTIAL}


def test_the_visible_eye_decides_and_with_none_the_state_is_unknown():
    signals = lower(driver(), at(2, 4), 1, eye=0)
    signals.visibility[at(2, 4), 0] = 0.1
    signals.visibility[at(6, 8)] = 0.1
    lower(signals, at(10, 10.3), 1, eye=1)
    assert states(signals, at(2, 4)) == {OPEN}
    assert states(signals, at(6, 8)) == {UNKNOWN}
    assert states(signals, at(10, 10.3)) == {CLOSED}


def test_a_lens_that_passes_for_an_eye_now_and_then_stays_unknown():
    signals = driver()
    signals.visibility[:] = np.random.default_rng(0).uniform(0.1, 0.9, signals.visibility.shape)
    assert states(signals) == {UNKNOWN}


@pytest.mark.parametrize("angles", ["head_pose", "gaze"])
def test_looking_down_is_not_a_half_microsleep(angles):
    assert states(lower(driver(), at(5, 7), 0.5), at(5, 7)) == {PARTIAL}
    signals = lower(driver(), at(5, 7), 0.5)
    getattr(signals, angles)[at(5, 7), int(angles == "gaze")] = -18
    model = classify(signals)
    assert set(model.state) == {OPEN}
    assert model.confidence[at(5, 7)].max() < model.confidence[at(10, 12)].min()


@pytest.mark.parametrize("head_drops_s", [5, 6])
def test_shut_eyes_are_closed_though_the_head_drops_and_that_is_a_nod(head_drops_s):
    signals = lower(driver(), at(5, 8), 0.95)
    signals.head_pose[at(head_drops_s, 8), 0] = -15
    model = classify(signals)
    assert set(model.state[at(5.1, 7.9)]) == {CLOSED}
    assert np.divide(model.intervals(EventKind.NOD), FPS).tolist() == [
        pytest.approx([head_drops_s, 8], abs=0.2)
    ]


@pytest.mark.parametrize(
    ("shut_until_s", "aside_s", "state"),
    [(6, (5, 6), UNKNOWN), (6, (6, 12), CLOSED), (9, (5, 9), CLOSED)],
    ids=["with the lids", "slumped after them", "too long for a look"],
)
def test_only_a_brief_turn_with_the_lids_is_a_look_aside(shut_until_s, aside_s, state):
    signals = lower(driver(40), at(5, shut_until_s), 0.95)
    signals.head_pose[at(*aside_s), 1] = 30
    assert states(signals, at(5.1, shut_until_s - 0.1)) == {state}


def test_eyes_that_look_shut_over_open_lids_are_unknown():
    signals = driver()
    signals.closed_score[at(5, 7)] = 3
    assert states(signals, at(5, 7)) == {UNKNOWN}


def test_a_held_mouth_is_a_yawn_and_speech_is_not():
    signals = driver()
    signals.mouth[at(2, 6)] = 0.35
    signals.mouth[at(10, 20)] = 0.3 * (np.arange(10 * FPS) % 8 < 4)
    yawns = classify(signals).intervals(EventKind.YAWN)
    assert np.divide(yawns, FPS).tolist() == [pytest.approx([2, 6], abs=0.2)]
