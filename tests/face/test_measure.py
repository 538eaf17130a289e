import cv2
import numpy as np
import pytest

from lidwatch.core.demo.film import Camera
from lidwatch.core.demo.script import Pose
from lidwatch.core.face.measure import FaceMeter
from lidwatch.core.face.square import Square


@pytest.fixture(scope="module")
def camera():
    return Camera()


def measure(picture):
    return FaceMeter().measure(np.ascontiguousarray(picture), 0)


def test_a_square_cuts_what_it_maps():
    picture = np.zeros((200, 300), np.uint8)
    square = Square(150.3, 90.7, 120, roll=0.4)
    x, y = square.to_picture(np.array([0.25, -0.125]))
    cv2.circle(picture, (round((x - 0.5) * 16), round((y - 0.5) * 16)), 80, 255, -1, shift=4)
    moments = cv2.moments(square.cut(picture, 32))
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    assert centre + 0.5 == pytest.approx([24, 12], abs=0.15)
    assert square.from_picture(np.array([x, y])) == pytest.approx([0.25, -0.125], abs=1e-5)


@pytest.mark.parametrize(("axis", "name"), list(enumerate(["pitch", "yaw", "roll"])))
def test_head_pose_has_the_documented_signs(camera, axis, name):
    less, more = (measure(camera.picture(Pose(**{name: angle}))) for angle in (-15, 15))
    assert more.head_pose[axis] - less.head_pose[axis] > 12


def test_gaze_follows_the_iris(camera):
    left, right = (measure(camera.picture(Pose(gaze_right=angle))) for angle in (-20, 20))
    assert right.gaze[0] - left.gaze[0] > 15


@pytest.mark.parametrize("shade", [15, 150, 255], ids=["dark lens", "hand", "glare"])
def test_a_covered_eye_is_not_visible_and_the_other_is(camera, shade):
    meter, picture = FaceMeter(), camera.picture(Pose())
    x, y, width, _ = meter.measure(picture, 0).geometry.eyes[0].round().astype(int).tolist()
    cv2.ellipse(picture, (x, y), (round(0.9 * width), round(0.65 * width)), 0, 0, 360, shade, -1)
    hidden, seen = meter.measure(picture, 0.03).visibility
    assert hidden < 0.5 < seen


@pytest.mark.parametrize("name", ["drinking", "frontal", "head_turned", "phone"])
def test_open_eyes_in_real_infrared(data, name):
    found = measure(cv2.imread(data / "cabin" / f"nir_still_{name}.jpg", cv2.IMREAD_GRAYSCALE))
    assert found.visibility.max() > 0.8
    assert found.closed_score[found.visibility.argmax()] < 0
