"""Long lowerings of the lids, in made-up signals of the eye net and of a tracker's table."""

from dataclasses import replace

import numpy as np
import pytest
from support.drawn_signals import blank_signals

from lidwatch.core.events import Runs, find_blinks
from lidwatch.core.eyes import EventKind, EyeState, classify
from lidwatch.core.eyes.classifiers import EarThresholds, TemporalClassifier
from lidwatch.core.signals import Signals
from lidwatch.core.video.times import FrameTimes

OPEN, PARTIAL, CLOSED, UNKNOWN = EyeState
POSSIBLE, LOOK_DOWN = EventKind.POSSIBLE_MICROSLEEP, EventKind.LOOK_DOWN


class Drive:
    """Signals as the eye net gives them, of a driver who blinks at 1 s."""

    def __init__(self, fps=30, seconds=16, blinks=True):
        self.t = np.arange(round(seconds * fps)) / fps
        self.signals = blank_signals(FrameTimes(self.t))
        self.signals.visibility[:] = 1
        self.signals.gaze[:] = self.signals.head_pose[:] = self.signals.mouth[:] = 0
        self.signals.ear_per_eye[:] = 0.3
        self.signals.closed_score[:] = self.signals["lowered_score"][:] = -4.5
        if blinks:
            self.lower(1, 1.12)

    def ramp(self, start_s, end_s, rise_s=0.08, fall_s=0.15):
        return np.minimum((self.t - start_s) / rise_s, (end_s - self.t) / fall_s).clip(-1, 0) + 1

    def lower(self, start_s, end_s, covered=0.9, score=4.0, eye=slice(None)):
        share = self.ramp(start_s, end_s)[:, None]
        self.signals.ear_per_eye[:, eye] -= (0.3 * covered * share).astype(np.float32)
        self.signals.closed_score[:, eye] += ((score + 4.5) * share**2).astype(np.float32)
        self.signals["lowered_score"][:, eye] += (9 * covered * share).astype(np.float32)
        return self

    def turn(self, start_s, end_s, pitch=0, yaw=0, over_s=0.3):
        self.signals.head_pose[:, :2] += np.outer(
            self.ramp(start_s, end_s, over_s, 0.3), (pitch, yaw)
        )
        return self

    def lose(self, start_s, end_s):
        self.signals.visibility[self.between(start_s, end_s)] = 0
        return self

    def between(self, start_s, end_s):
        return (self.t >= start_s) & (self.t < end_s)

    def classify(self, *classifier):
        self.model = classify(self.signals, *classifier)
        return self

    def states(self, start_s, end_s):
        return set(self.model.state[self.between(start_s, end_s)].tolist())

    def found(self, kind):
        return [(self.t[first], self.t[last]) for first, last in self.model.intervals(kind)]

    @property
    def blinks(self):
        return find_blinks(Runs.from_codes(self.model.state, self.signals.times))

    @property
    def microsleeps(self):
        long = self.blinks.closed_s > 0.5
        return list(zip(self.blinks.start_s[long], self.blinks.end_s[long], strict=True))


def about(*intervals):
    return [pytest.approx(interval, abs=0.3) for interval in intervals]


@pytest.mark.parametrize("fps", [10, 15, 24, 30, 60])
def test_a_blink_and_a_microsleep_are_the_same_at_any_frame_rate(fps):
    drive = Drive(fps).lower(5, 7).classify()
    assert drive.microsleeps == about((5, 7))
    assert drive.blinks.duration_s[0] == pytest.approx(0.33, abs=0.1)
    assert drive.model.confidence[drive.between(5.1, 6.9)].min() > 0.8
    assert not drive.found(POSSIBLE)


@pytest.mark.parametrize("score", [4, 1.5])
def test_a_driver_whose_eyes_are_never_open_is_asleep(score):
    drive = Drive(seconds=9, blinks=False).lower(-1, 10, score=score).classify()
    assert drive.microsleeps == about((0, 9))


def test_eyes_that_look_closed_are_never_open_whatever_ear_says():
    drive = Drive(seconds=9, blinks=False).lower(-1, 10, covered=0.3).classify()
    assert drive.states(0, 9) <= {CLOSED, UNKNOWN}
    assert drive.microsleeps + drive.found(POSSIBLE) == about((0, 9))


def test_a_closure_is_whole_although_the_score_wavers_and_the_head_then_drops():
    drive = Drive().lower(5, 9).turn(6.5, 9, pitch=-25, over_s=1)
    drive.signals.closed_score[drive.between(6.4, 7)] = -2.5
    drive.lose(7.5, 7.7).classify()
    assert drive.microsleeps == about((5, 9))
    assert len(drive.found(EventKind.NOD)) == 1


def test_a_deep_glance_with_the_head_is_a_look_down_and_no_nod():
    drive = (
        Drive().lower(5, 6.2, covered=0.85, score=0.5).turn(5, 6.2, pitch=-20, yaw=15).classify()
    )
    assert drive.found(LOOK_DOWN) == about((5, 6.2))
    assert drive.states(5.1, 6.1) == {UNKNOWN}
    assert drive.microsleeps == drive.found(POSSIBLE) == drive.found(EventKind.NOD) == []


def test_a_shallow_glance_is_a_look_down_with_open_eyes():
    drive = Drive().lower(5, 7, covered=0.5, score=-3).turn(5, 7, pitch=-15).classify()
    assert drive.found(LOOK_DOWN) == about((5, 7))
    assert drive.states(5.2, 6.8) == {OPEN}


def test_a_glance_down_and_aside_does_not_lengthen_the_blink_that_ends_it():
    drive = Drive(blinks=False).lower(5, 6, covered=0.5, score=-3).lower(6.1, 6.2)
    drive.turn(5, 6, pitch=-4, yaw=10).classify()
    assert drive.found(LOOK_DOWN) == about((5, 6))
    assert drive.blinks.duration_s.tolist() == [pytest.approx(0.35, abs=0.15)]


def test_a_lowering_that_cannot_be_settled_is_possible_and_enters_no_figure():
    drive = Drive().lower(5, 6.5, score=2.5).turn(5, 6.5, pitch=-20).classify()
    assert drive.found(POSSIBLE) == about((5, 6.5))
    assert 0.1 < drive.model.detections[POSSIBLE][0].confidence < 0.7
    assert drive.states(4.95, 6.6) == {UNKNOWN}
    assert len(drive.blinks.start_s) == 1


def test_eyes_that_look_closed_for_seconds_are_never_dismissed():
    drive = Drive().lower(5, 10, score=0.5).turn(5, 10, pitch=-25, yaw=30).classify()
    assert drive.found(POSSIBLE) == about((5, 10))


@pytest.mark.parametrize("from_table", [False, True])
@pytest.mark.parametrize(("closed_until_s", "end_s"), [(5.6, 7.35), (7.6, 7.7)])
def test_eyes_that_close_and_are_then_lost_are_possible(from_table, closed_until_s, end_s):
    drive = Drive().lower(5, closed_until_s).lose(5.35, 7.35)
    if from_table:
        for name in "closed_score", "lowered_score", "head_pose", "gaze":
            drive.signals[name][:] = np.nan
    assert drive.classify().found(POSSIBLE) == about((5, end_s))
    assert drive.microsleeps == []


def test_the_lost_time_between_two_microsleeps_is_possible():
    drive = Drive().lower(3, 13).lose(4, 12).classify()
    assert drive.microsleeps == about((3, 4), (12, 13))
    assert drive.found(POSSIBLE) == about((4, 12))


@pytest.mark.parametrize(("closed_until_s", "expected"), [(10.7, [(5, 5.35)]), (5.1, [])])
def test_eyes_that_close_before_missing_rows_are_possible(closed_until_s, expected):
    drive = Drive().lower(5, closed_until_s)
    rows = ~drive.between(5.35, 10.35)
    columns = {name: column[rows] for name, column in drive.signals.columns.items()}
    drive.t = drive.t[rows]
    drive.signals = replace(drive.signals, times=FrameTimes(drive.t), columns=columns)
    assert drive.classify().found(POSSIBLE) == about(*expected)


@pytest.mark.parametrize("seed", range(60))
def test_any_mix_of_closures_and_losses_leaves_no_closed_eye_open(seed):
    random = np.random.default_rng(seed)
    drive, closed = Drive(fps=random.choice([10, 30, 60]), blinks=False), []
    for start_s in random.choice([-1, 4, 9, 14], random.integers(4), replace=False):
        closed.append((start_s, start_s + random.choice([0.2, 0.6, 3])))
        drive.lower(*closed[-1])
        if random.random() < 0.6:
            drive.lose(start_s + random.uniform(0, 3), start_s + random.uniform(2, 20))
    drive.classify()
    assert all(OPEN not in drive.states(*interval) for interval in closed)


def test_a_head_that_drops_out_of_view_as_the_eyes_close_is_possible():
    drive = Drive().lower(5, 5.4).turn(5.2, 12, pitch=-30).lose(5.25, 12).classify()
    assert drive.found(POSSIBLE) == about((5, 8.25))


def test_open_eyes_that_are_lost_and_a_blink_in_a_turn_away_are_not():
    drive = Drive().lose(3, 5).lower(8, 8.3).lose(8.1, 11).turn(8.1, 11, yaw=50).classify()
    assert drive.found(POSSIBLE) == []


def test_eyes_that_are_hard_to_see_but_keep_looking_closed_are_possible():
    drive = Drive().lower(5, 9)
    drive.signals.visibility[drive.between(4, 10)] = 0.4
    assert drive.classify().found(POSSIBLE) == about((5, 9))


def test_quick_blinks_do_not_add_up_to_a_microsleep():
    drive = Drive(blinks=False)
    for start_s in 5, 5.55, 6.1:
        drive.lower(start_s, start_s + 0.25)
    assert len(drive.classify().blinks.start_s) == 3
    assert drive.microsleeps == []


def test_a_stall_of_the_camera_is_not_counted_as_closed_time():
    drive = Drive().lower(5, 5.25)
    times = FrameTimes(np.where(drive.t > 5.11, drive.t + 0.44, drive.t))
    drive.signals = Signals(times, len(times), drive.signals.columns)
    assert drive.classify().microsleeps == []


def test_a_wink_is_not_a_microsleep():
    drive = Drive().lower(5, 6.2, eye=slice(0, 1)).classify()
    assert drive.states(5.1, 6.1) == {UNKNOWN}
    assert drive.found(LOOK_DOWN) == []


@pytest.mark.parametrize("classifier", [TemporalClassifier(), EarThresholds()])
def test_every_classifier_gets_the_same_judgement_of_a_glance(classifier):
    drive = Drive().lower(5, 6, score=2).turn(5, 6, pitch=-25, yaw=25).lower(10, 12)
    assert drive.classify(classifier).microsleeps == about((10, 12))


def test_a_fast_head_turn_is_not_a_half_blink():
    def dip():
        return Drive(blinks=False).lower(5, 5.1, covered=0.5, score=-2)

    assert len(dip().classify().blinks.start_s) == 1
    assert len(dip().turn(5.25, 9, yaw=35, over_s=0.35).classify().blinks.start_s) == 0


def test_a_yawn_with_the_head_thrown_back_is_found_though_little_of_the_mouth_is_seen():
    drive = Drive().lower(5, 8).turn(5.3, 8, pitch=35)
    drive.signals.mouth[drive.between(5.3, 6.2)] = 0.19
    assert drive.classify().found(EventKind.YAWN) == about((5, 8.1))
    assert drive.found(POSSIBLE) == []


def test_a_sleeper_whose_mouth_hangs_open_is_not_yawning():
    drive = Drive().lower(5, 12)
    drive.signals.mouth[drive.between(6, 12)] = 0.3
    assert drive.classify().found(EventKind.YAWN) == []
    assert drive.microsleeps == about((5, 12))
