"""What cabin cameras do to their pictures, each on the drawn driver.

The clean drive has blinks at 0.6 and 2.3 s, and a microsleep from 3.6 to 5.0 s.
"""

import av
import cv2
import numpy as np
import pytest
from support.camera_files import FPS, drawn_images, write_video
from support.numbered_video import encode

from lidwatch.core.eyes import EventKind, EyeState
from lidwatch.core.review import Review
from lidwatch.core.review.queue import ReviewQueue
from lidwatch.core.signals import ChangeKind, Unseen
from lidwatch.core.signals.face import DriverChoice
from lidwatch.core.study import analyse_file
from lidwatch.core.utils import finish
from lidwatch.core.video.demo import DriverPose, DriverRenderer

CLEAN = ["blink", "blink", "microsleep"]
SHUT, MID_BLINK = slice(76, 94), 14
LOSSY = {"preset": "veryfast", "crf": "26", "g": "25"}


def state_of(folder):
    with Review.open(folder, read_only=True) as review:
        return review.state


@pytest.fixture
def analysed(tmp_path):
    def analyse(images, driver=None, name="drive.mp4", **settings):
        video = write_video(tmp_path / name, images, **settings)
        return state_of(finish(analyse_file(video, driver=driver)).folder)

    return analyse


def kinds(state):
    return [event.kind.value for event in state.events]


def microsleeps(state):
    found = [event for event in state.events if event.kind is EventKind.MICROSLEEP]
    return pytest.approx([s for event in found for s in (event.start_s, event.end_s)], abs=0.2)


def warped(image, zoom=1.0, right=0, height=1.0):
    matrix = np.array([[zoom, 0, 160 * (1 - zoom) + right], [0, zoom * height, 0]], float)
    matrix[1, 2] = 100 * (1 - zoom * height)
    return cv2.warpAffine(image, matrix, image.shape[::-1])


def test_a_frozen_picture_is_unknown_and_queued(analysed):
    images = drawn_images()
    state = analysed([*images[:60], *[images[60]] * 50, *images[110:]], options=LOSSY)
    assert kinds(state) == ["blink", "blink"]
    assert (state.states[65:108] == EyeState.UNKNOWN).all()
    assert state.signals.footage.main_reason((65, 108)) is Unseen.FROZEN
    assert "The picture is frozen" in "".join(state.notices)
    assert len(state.signals.footage.frozen) == 1
    assert len(ReviewQueue(state).rows) == 1


@pytest.mark.parametrize("frames", [9, 60])
def test_a_picture_that_freezes_in_a_blink_is_no_microsleep(analysed, frames):
    images = drawn_images()[:66]
    state = analysed([*images[:MID_BLINK], *[images[MID_BLINK]] * frames, *images[MID_BLINK:]])
    assert "microsleep" not in kinds(state)
    assert len(state.events) == len(analysed(images, name="clean.mp4").events)
    assert state.signals.footage.frozen.duration_s.sum() == pytest.approx(frames / FPS, abs=0.11)


def test_a_camera_that_freezes_again_and_again_invents_no_microsleep(analysed):
    images = drawn_images()[:66]
    repeats = {MID_BLINK: 16, 31: 16, 48: 16}
    state = analysed([im for n, im in enumerate(images) for _ in range(repeats.get(n, 1))])
    assert "microsleep" not in kinds(state)
    assert state.signals.footage.frozen.duration_s == pytest.approx([0.75] * 3, abs=0.21)


@pytest.mark.parametrize("order", [1, -1], ids=["at the end", "at the start"])
def test_a_freeze_at_either_end_of_a_calm_picture_is_no_microsleep(analysed, order):
    calm = [image // 3 + 60 for image in drawn_images()[: MID_BLINK + 1]]
    state = analysed([*calm, *[calm[-1]] * 30][::order], options={"qp": "0"})
    assert "microsleep" not in kinds(state)
    assert "The picture is frozen" in "".join(state.notices)


def test_a_clip_of_one_picture_is_unseen(analysed):
    state = analysed([drawn_images()[SHUT.start]] * 90)
    assert "microsleep" not in kinds(state)
    assert state.usable_share < 0.05


def test_a_closure_in_a_dark_and_still_picture_is_only_a_possible_microsleep(analysed):
    dark = [image // 5 for image in drawn_images()[:40]]
    state = analysed([*dark[:MID_BLINK], *[dark[MID_BLINK]] * 30, *dark[MID_BLINK:]], options=LOSSY)
    assert kinds(state) == ["possible_microsleep"]


def test_the_end_of_a_freeze_is_no_change_of_driver(analysed):
    images = drawn_images()
    state = analysed([*[warped(images[0], 1.1, 15, height=0.85)] * 50, *images[:60]])
    assert len(state.signals.footage.frozen) == 1
    assert ChangeKind.DRIVER not in [change.kind for change in state.signals.footage.changes]


def test_a_stall_in_a_blink_is_no_microsleep(tmp_path):
    images = drawn_images()[:66]
    times = np.arange(66) / FPS + 0.44 * (np.arange(66) > MID_BLINK)
    frames = (av.VideoFrame.from_ndarray(image, "gray") for image in images)
    video = encode(tmp_path / "stall.mp4", frames, times, (320, 240), fps=FPS)
    found = kinds(state_of(finish(analyse_file(video)).folder))
    assert "blink" in found
    assert "microsleep" not in found


def test_a_still_sleeper_in_a_clean_picture_is_not_frozen(analysed):
    camera, covered = DriverRenderer(), np.interp(np.arange(120), [20, 26, 100, 106], [0, 1, 1, 0])
    drawn = {c: cv2.resize(camera.render(DriverPose(c)), (320, 240)) for c in set(covered)}
    state = analysed([drawn[c] for c in covered], options=LOSSY)
    assert microsleeps(state) == [1.1, 5.2]
    assert state.notices == []


def test_padded_video_is_read_at_its_true_rate(analysed):
    swaying = [warped(im, right=4 * np.sin(n / 6)) for n, im in enumerate(drawn_images())]
    # Every fifth picture shows the second blink twice over, which would add up to a microsleep.
    pictures = [*swaying[:45:5], swaying[48], swaying[48], *swaying[55:70:5]]
    state = analysed([image for image in pictures for _ in range(6)], fps=24)
    assert "microsleep" not in kinds(state)
    assert "its true frame rate is 4 fps, not 24" in "".join(state.notices)


def test_a_moment_near_the_lens_does_not_decide_who_the_driver_is(analysed):
    images = drawn_images()
    state = analysed([*(warped(image, 2.6) for image in images[:8]), *images[8:]])
    assert microsleeps(state) == [3.6, 5.0]


@pytest.mark.parametrize("move", [{"right": 95}, {"zoom": 1.9}], ids=["knocked", "zoomed"])
def test_the_driver_is_followed_when_the_camera_moves(analysed, move):
    images = drawn_images()
    state = analysed([*images, *(warped(image, **move) for image in images)])
    assert microsleeps(state) == [3.6, 5.0, 9.6, 11.0]
    assert [change.frame for change in state.signals.footage.changes] == [len(images)]


def test_another_driver_is_marked_and_calibrated_afresh(analysed):
    images = drawn_images()
    table = (255 * np.linspace(0, 1, 256) ** 1.6).astype(np.uint8)
    narrow_eyed = [cv2.LUT(warped(image, 1.1, 15, height=0.72), table) for image in images]
    state = analysed([*images, *narrow_eyed])
    assert state.signals.footage.changes == ((len(images), ChangeKind.DRIVER),)
    assert kinds(state) == CLEAN * 2
    assert "The driver seems to change at 00:00:06.0." in state.notices


def test_a_head_that_turns_in_jerks_is_not_another_driver(data, tmp_path):
    state = state_of(finish(analyse_file(data / "cabin" / "nir_head_turns.avi", tmp_path)).folder)
    assert not state.signals.footage.changes


def test_a_second_face_is_said_whichever_is_chosen(analysed):
    images = drawn_images()
    both = [
        np.hstack([image[:, 60:260], images[n % 8][:, 60:260]]) for n, image in enumerate(images)
    ]
    for x, found in (100, CLEAN), (300, []):
        state = analysed(both, DriverChoice(x, 110))
        assert kinds(state) == found
        assert "There are 2 faces" in "".join(state.notices)


def test_trimming_chooses_the_driver_again(tmp_path):
    images, empty = drawn_images(), np.zeros((240, 200), np.uint8)
    sleeper = [warped(image, 0.8)[:, 60:260] for image in images]
    together = [np.hstack([images[n % 8][:, 60:260], sleeper[n % 8]]) for n in range(160)]
    alone = [np.hstack([empty, image]) for image in sleeper]
    video = write_video(tmp_path / "drive.mp4", [*together, *alone])
    folder = finish(analyse_file(video)).folder
    assert kinds(state_of(folder)) == []
    with Review.open(folder) as review:
        review.trim(len(together))
    finish(analyse_file(video))
    assert microsleeps(state_of(folder)) == [11.6, 13.0]


@pytest.mark.parametrize(("period", "gain"), [(2, 0.25), (3, 0.0)])
def test_a_strobed_camera_is_read_from_its_lit_frames(analysed, period, gain):
    gains = [gain, 1, gain][:period]
    state = analysed(
        [(image * each).astype(np.uint8) for image in drawn_images() for each in gains],
        fps=FPS * period,
    )
    assert kinds(state) == CLEAN
    assert f"lights 20 of its {FPS * period} frames" in "".join(state.notices)


@pytest.mark.parametrize(("gain", "noise"), [(0.12, 2), (0.05, 4), (0.5, 30), (2.5, 0), (6, 0)])
def test_closed_eyes_in_bad_light_are_never_open(analysed, gain, noise):
    rng = np.random.default_rng(0)
    lit = [image * gain + rng.normal(0, noise, image.shape) for image in drawn_images()[40:]]
    state = analysed([image.clip(0, 255).astype(np.uint8) for image in lit])
    assert EyeState.OPEN not in state.states[SHUT.start - 40 : SHUT.stop - 40]


def test_a_small_face_in_a_washed_out_picture_may_be_a_passengers(analysed):
    def behind_a_white_driver(image):
        picture = np.full((640, 640), 255, np.uint8)
        picture[:180, :240] = cv2.resize(image, (240, 180))
        return picture

    state = analysed([behind_a_white_driver(image) for image in drawn_images()[:10]])
    assert "not a passenger's" in "".join(state.notices)
