"""The drawing must pass for a face with models that have only seen real ones."""

import numpy as np
import pytest
from support.face_measurement import measured
from support.ground_truth import true_states

from lidwatch.core.eyes.states import EyeState
from lidwatch.core.signals.face.measurement import FaceMeasurer
from lidwatch.core.video.demo.render import DriverRenderer
from lidwatch.core.video.demo.script import DriverPose, DriveScript


@pytest.fixture(scope="module")
def camera():
    return DriverRenderer()


def measure(camera, poses):
    meter = FaceMeasurer()
    return [measured(camera.render(pose), n / 30, meter) for n, pose in enumerate(poses)]


def test_ear_falls_steadily_as_the_lids_close(camera):
    covered = np.linspace(0, 1, 6)
    ears = np.array([m.ear_per_eye for m in measure(camera, map(DriverPose, covered))])
    assert (np.diff(ears, axis=0) < 0).all()
    assert (ears / ears[0]).mean(axis=1) == pytest.approx(1 - covered, abs=0.2)


@pytest.mark.parametrize(
    "head", [DriverPose(), DriverPose(yaw=-15, roll=5), DriverPose(pitch=-24, y=26)]
)
def test_the_eyes_look_visible_and_open_or_closed(camera, head):
    awake, asleep = measure(camera, [head, head._replace(covered=1)])
    assert (awake.closed_score < 0).all()
    assert (asleep.closed_score > 0).all()
    assert min(*awake.visibility, *asleep.visibility) > 0.5


def test_head_gaze_and_mouth_are_measured_as_drawn(camera):
    poses = [
        DriverPose(),
        DriverPose(pitch=-20),
        DriverPose(yaw=15),
        DriverPose(roll=8),
        DriverPose(gaze_right=15),
        DriverPose(mouth=1),
    ]
    rest, nod, turn, tilt, glance, yawn = measure(camera, poses)
    assert nod.head_pose[0] < rest.head_pose[0] - 8
    assert turn.head_pose[1] > rest.head_pose[1] + 5
    assert tilt.head_pose[2] == pytest.approx(8, abs=2)
    assert glance.gaze[0] - rest.gaze[0] == pytest.approx(15, abs=6)
    assert rest.mouth < 0.05 < 0.3 < yawn.mouth


def test_the_face_is_missing_exactly_when_the_script_says(camera):
    drive = DriveScript(2, absences=[(0.8, 1.2)])
    missing = [np.isnan(m.face[0]) for m in measure(camera, drive.poses(drive.times()))]
    assert missing == (true_states(drive, drive.times()) == EyeState.UNKNOWN).tolist()
