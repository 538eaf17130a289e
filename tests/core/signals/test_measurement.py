"""Measuring the face and eyes in drawn and real frames."""

import cv2
import numpy as np
import pytest
from support.face_measurement import measured

from lidwatch.core.signals.face.eye_net import EyeNet
from lidwatch.core.signals.face.lids import eye_centre
from lidwatch.core.signals.face.measurement import FaceMeasurer
from lidwatch.core.signals.face.mediapipe_nets import FaceDetector, Mesh
from lidwatch.core.signals.face.seats import FaceFinder, find_seats
from lidwatch.core.signals.face.square import Square
from lidwatch.core.video.demo.render import DriverRenderer
from lidwatch.core.video.demo.script import DriverPose
from lidwatch.core.video.sources.video_file import load_video


@pytest.fixture(scope="module")
def camera():
    return DriverRenderer()


def test_a_square_crops_what_it_maps():
    image = np.zeros((200, 300), np.uint8)
    square = Square(150.3, 90.7, 120, roll=0.4)
    x, y = square.to_image(np.array([0.25, -0.125]))
    cv2.circle(image, (round((x - 0.5) * 16), round((y - 0.5) * 16)), 80, 255, -1, shift=4)
    moments = cv2.moments(square.crop(image, 32))
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    assert centre + 0.5 == pytest.approx([24, 12], abs=0.15)
    assert square.from_image(np.array([x, y])) == pytest.approx([0.25, -0.125], abs=1e-5)


@pytest.mark.parametrize(("axis", "name"), list(enumerate(["pitch", "yaw", "roll"])))
def test_head_pose_has_the_documented_signs(camera, axis, name):
    less, more = (measured(camera.render(DriverPose(**{name: angle}))) for angle in (-15, 15))
    assert more.head_pose[axis] - less.head_pose[axis] > 12


def test_gaze_follows_the_iris(camera):
    left, right = (measured(camera.render(DriverPose(gaze_right=angle))) for angle in (-20, 20))
    assert right.gaze[0] - left.gaze[0] > 15


@pytest.mark.parametrize("shade", [15, 150, 255], ids=["dark lens", "hand", "glare"])
def test_a_covered_eye_is_not_visible_and_the_other_is(camera, shade):
    measurer, image = FaceMeasurer(), camera.render(DriverPose())
    x, y, width, _ = measured(image, 0, measurer).eyes[0].round().astype(int).tolist()
    cv2.ellipse(image, (x, y), (round(0.9 * width), round(0.65 * width)), 0, 0, 360, shade, -1)
    hidden, seen = measured(image, 0.03, measurer).visibility
    assert hidden < 0.5 < seen


@pytest.mark.parametrize("name", ["drinking", "frontal", "head_turned", "phone"])
def test_open_eyes_in_real_infrared(data, name):
    found = measured(cv2.imread(data / "cabin" / f"nir_still_{name}.jpg", cv2.IMREAD_GRAYSCALE))
    assert found.visibility.max() > 0.8
    assert found.closed_score[found.visibility.argmax()] < 0


def batch_and_frames(camera, poses):
    """Measured as one batch, and each frame by itself."""
    images, times = [camera.render(pose) for pose in poses], np.arange(len(poses)) / 30
    batched, single = FaceMeasurer(), FaceMeasurer()
    batched.measure(images[:1], times[:1])
    frames = [measured(*shot, single) for shot in zip(images, times, strict=True)]
    return batched.measure(images[1:], times[1:]), frames[1:]


def test_a_blink_of_one_frame_is_seen_in_the_middle_of_a_batch(camera):
    batch, frames = batch_and_frames(camera, [DriverPose(covered=n == 5) for n in range(13)])
    assert np.flatnonzero((batch["closed_score"] > 0).all(axis=1)).tolist() == [4]
    assert batch["ear_per_eye"] == pytest.approx(
        np.array([frame.ear_per_eye for frame in frames]), abs=0.03
    )


def test_the_eyes_are_followed_through_a_jolt_that_ends_where_it_began(camera):
    heights = 14 * np.sin(np.linspace(0, np.pi, 13)) ** 2
    batch, frames = batch_and_frames(camera, [DriverPose(y=height) for height in heights.tolist()])
    centres = np.array([frame.eyes[:, :2] for frame in frames])
    assert np.ptp(centres[..., 1], axis=0).min() > 10
    assert batch["eyes"][..., :2] == pytest.approx(centres, abs=2.5)


def test_a_black_frame_in_the_middle_of_a_batch_has_no_face(camera):
    images, times = [camera.render(DriverPose())] * 13, np.arange(13) / 30
    images[5], measurer = np.zeros_like(images[5]), FaceMeasurer()
    measurer.measure(images[:1], times[:1])
    batch = measurer.measure(images[1:], times[1:])
    for name in "face", "eyes", "ear_per_eye":
        assert np.flatnonzero(np.isnan(batch[name]).reshape(12, -1).all(axis=1)).tolist() == [4]


@pytest.mark.parametrize("fps", [30, 120])
@pytest.mark.parametrize("back_s", [0.1, 0.21, 0.38])
def test_a_face_that_returns_is_measured_at_once_after_few_searches(
    camera, monkeypatch, fps, back_s
):
    face, times, measurer = camera.render(DriverPose()), np.arange(0, 0.41, 1 / fps), FaceMeasurer()
    away = (times > 0) & (times < back_s)
    images = [np.zeros_like(face) if is_away else face for is_away in away]
    measurer.measure(images[:1], times[:1])
    searched, find = set(), FaceDetector.find

    def count_and_find(detector, image, area):
        searched.add(measurer.tracker.state.now_s)
        return find(detector, image, area)

    monkeypatch.setattr(FaceDetector, "find", count_and_find)
    batch = measurer.measure(images[1:], times[1:])
    assert np.isnan(batch["ear_per_eye"]).all(axis=1).tolist() == away[1:].tolist()
    assert 1 < len(searched) <= 5


def test_a_jump_of_the_image_within_a_batch_does_not_lower_the_lids(data):
    with load_video(data / "cabin" / "closure_frontal.mp4").luma_reader() as reader:
        images, times, measurer = list(reader.frames(0, 13)), np.arange(13) / 30, FaceMeasurer()
    images[5:8] = [np.roll(image, len(image) // 3, axis=0) for image in images[5:8]]
    before = measurer.measure(images[:1], times[:1])["ear_per_eye"]
    assert (measurer.measure(images[1:], times[1:])["ear_per_eye"] > 0.8 * before).all()


def test_ear_is_measured_in_every_frame_of_a_batch(camera):
    covered = [0, 0.1, 0.45, 0, 0.3, 0.6, 0.15, 0.5, 0, 0.25, 0.7, 0.05, 0]
    batch, _ = batch_and_frames(camera, [DriverPose(covered=share) for share in covered])
    ear = batch["ear_per_eye"].mean(axis=1)
    assert ear / ear[-1] == pytest.approx(1 - np.array(covered[1:]), abs=0.12)


def test_a_mirrored_camera_reads_the_same_with_the_eyes_swapped(camera):
    image = camera.render(DriverPose(covered=0.3, gaze_right=15))
    plain, mirrored = measured(image), measured(image[:, ::-1])
    assert mirrored.ear_per_eye[::-1] == pytest.approx(plain.ear_per_eye, abs=0.02)
    assert mirrored.gaze[0] == pytest.approx(-plain.gaze[0], abs=4)


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_eye_net_finds_an_eye_that_is_off_the_centre_of_its_square(camera, mirrored):
    image = camera.render(DriverPose())
    eye = Square(*measured(image).eyes[int(mirrored)].tolist())
    lids = EyeNet().measure([image], [eye.moved(0.25, -0.2)], [mirrored]).lids
    assert eye_centre(lids[0]) == pytest.approx([-0.25, 0.2], abs=0.06)


@pytest.mark.parametrize("covered", [0, 1])
def test_an_eye_of_twelve_pixels_is_read(camera, covered):
    image = camera.render(DriverPose(covered=covered))
    found = measured(cv2.resize(image, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA))
    assert found.eyes[:, 2] == pytest.approx(12, abs=1.5)
    assert (found.closed_score > 0).tolist() == [bool(covered)] * 2


def test_a_head_that_lies_on_its_side_is_found(camera):
    turn = cv2.getRotationMatrix2D((320, 240), 80, 1)
    image = cv2.warpAffine(camera.render(DriverPose(covered=1)), turn, (640, 480))
    (mesh,) = FaceFinder().find(image)
    assert np.degrees(mesh.square.roll) == pytest.approx(-80, abs=8)


@pytest.fixture(scope="module")
def mesh(camera):
    return FaceFinder().find(camera.render(DriverPose()))[0]


def test_something_that_only_just_passes_for_a_face_is_not_the_driver(mesh):
    headrest = Mesh(mesh.points * 1.2 + (250, 0, 0), presence=0.5)
    seats = find_seats([[mesh, headrest]] * 3, 1280, 480)
    assert seats.driver == pytest.approx(mesh.square)


def test_a_large_faint_face_on_its_side_is_not_the_driver(mesh):
    x, y, z = mesh.points.T
    sleeve = Mesh(2.7 * np.column_stack([y, -x, z]) + (0, 1100, 0), presence=1)
    seats = find_seats([[mesh, sleeve], [mesh]] * 4, 1280, 480)
    assert seats.driver == pytest.approx(mesh.square)


def test_a_face_that_is_found_twice_is_not_its_own_passenger(mesh):
    again = Mesh(mesh.points + np.array([0, -0.55 * mesh.square.side, 0]), presence=19)
    assert find_seats([[mesh], [mesh, again], [mesh]], 640, 480).others == []


def test_a_sleeping_face_is_held_when_glare_makes_the_mesh_doubt_it(data):
    with load_video(data / "cabin" / "closure_glasses_nod.mp4").reader(grey=True) as reader:
        images = [cv2.convertScaleAbs(reader.frame(n), alpha=2.2) for n in range(30, 210, 4)]
    measurer = FaceMeasurer()
    frames = [measured(image, n / 15, measurer) for n, image in enumerate(images)]
    # The mesh alone accepts the face in under half of these frames.
    assert np.mean([frame.closed_score.max() > 0 for frame in frames[12:]]) > 0.85


def test_a_face_that_has_gone_is_not_held(camera):
    measurer = FaceMeasurer()
    assert np.isfinite(measured(camera.render(DriverPose(lean=0.4)), 0, measurer).face).all()
    assert np.isnan(measured(camera.render(DriverPose(lean=1)), 0.03, measurer).face).all()
