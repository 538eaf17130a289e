from itertools import pairwise

import numpy as np
import pytest
from support.ground_truth import true_events, true_states

from lidwatch.core.events.definitions import Definitions
from lidwatch.core.eyes.kinds import EventKind
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.video.demo.drowsy_drive import make_drowsy_script
from lidwatch.core.video.demo.script import DriverPose, DriveScript, ScriptedClosure, ScriptedGlance

OPEN, PARTIAL, CLOSED, UNKNOWN = EyeState


def test_states_follow_the_share_covered():
    depths = [0.34, 0.36, 0.79, 0.81]
    drive = DriveScript(
        6, [ScriptedClosure(n, hold=0.5, depth=d) for n, d in enumerate(depths)], [(5, 6)]
    )
    states = true_states(drive, np.arange(6) + 0.3)
    assert states.tolist() == [OPEN, PARTIAL, PARTIAL, CLOSED, OPEN, UNKNOWN]


def test_a_closure_may_be_instant():
    drive = DriveScript(3, [ScriptedClosure(1, closing=0, hold=0.7, opening=0)])
    assert true_events(drive) == [pytest.approx((1, 1.7, 0.7), abs=0.0011)]


def test_overlapping_closures_are_one_event_and_an_absence_cuts_it_off():
    drive = DriveScript(
        4, [ScriptedClosure(1, 0, 1, 0), ScriptedClosure(1.5, 0, 2, 0)], absences=[(3, 4)]
    )
    assert true_events(drive) == [pytest.approx((1, 3, 2))]


def test_only_closures_are_events():
    drive = DriveScript(
        9, yawns=[(1, 4)], nods=[(4, 6)], glances=[ScriptedGlance(6, 9, up=-60)], droop=0.9
    )
    assert drive.covered([8])[0] > 0.2
    assert true_events(drive) == []


def test_the_driver_does_the_same_at_every_frame_rate():
    drive = make_drowsy_script()
    assert drive.poses(drive.times(60))[::4] == drive.poses(drive.times(15))


def test_the_seed_decides_the_movement():
    first, again, other = (DriveScript(2, seed=seed).poses([0, 1]) for seed in (1, 1, 2))
    assert first == again != other
    assert DriveScript(2, movement=0).poses([0, 1]) == [DriverPose(), DriverPose()]


@pytest.mark.parametrize("seed", range(3))
def test_the_drowsy_driver_starts_alert_and_ends_in_microsleeps(seed):
    drive = make_drowsy_script(seed)
    start_s, end_s, closed_s = np.array(true_events(drive)).T
    kinds = Definitions().classify_blinks(end_s - start_s, closed_s)
    assert len(kinds) == len(drive.closures)
    assert all(before.end < after.start for before, after in pairwise(drive.closures))
    assert set(kinds) == {kind for kind in EventKind if kind.is_blink}
    assert set(kinds[start_s < 60]) == {EventKind.BLINK, EventKind.HALF_BLINK}
    assert (kinds[start_s > 120] == EventKind.MICROSLEEP).sum() == 4
