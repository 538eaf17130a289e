"""Eye close-ups, tone and zoom."""

import numpy as np
import pytest

from lidwatch.core.signals.face.square import Square
from lidwatch.core.signals.imaging.eye_views import FrameCrop, SmoothedEyeTrack
from lidwatch.core.signals.imaging.framing import MAX_ZOOM, Framing
from lidwatch.core.signals.imaging.tone import Tone
from lidwatch.core.signals.signals import FaceGeometry
from lidwatch.core.video.times import FrameTimes

FRAMES = 150
TIMES = FrameTimes(np.arange(FRAMES) / 30)


def still_eyes():
    return np.tile(np.float32([[200, 100, 40, 0.1], [280, 108, 40, 0.1]]), (FRAMES, 1, 1))


def right_eyes(eyes):
    track = SmoothedEyeTrack(TIMES, eyes)
    return np.array([track.at(frame).eyes[0] for frame in range(FRAMES)])


def test_jitter_in_position_size_and_roll_is_smoothed_away():
    eyes = still_eyes()
    eyes += np.random.default_rng(0).normal(size=eyes.shape) * (1, 1, 2, 0.03)
    before, after = (np.diff(it, axis=0).std(axis=0) for it in (eyes[:, 0], right_eyes(eyes)))
    assert (after < before * (0.3, 0.3, 0.05, 0.05)).all()


def test_smoothing_neither_lags_a_move_nor_smears_a_cut():
    eyes = still_eyes()
    eyes[:, :, 0] += 3 * np.arange(FRAMES)[:, None]
    eyes[75:, :, 1] += 300
    error = np.abs(right_eyes(eyes) - eyes[:, 0])
    assert error[10:65].max() < 0.01
    assert error[:, 1].max() < 0.01


def test_a_lost_face_is_looked_for_where_it_last_was():
    eyes = still_eyes()
    eyes[:10] = eyes[50:120] = np.nan
    track = SmoothedEyeTrack(TIMES, eyes)
    assert track.at(9) is None
    assert track.at(119) == track.at(49)
    assert (track.at(119).source_frame, track.at(120).source_frame) == (49, 120)


@pytest.mark.parametrize("found", [True, False])
def test_a_crop_shows_the_eye_level_and_where_the_whole_frame_does(found):
    image = np.zeros((720, 1280, 3), np.uint8)
    image[320:340, 490:510] = 255
    eyes = np.float32([[500, 300, 60, 0], [620, 300, 60, 0]])
    crop = FrameCrop.around_eyes(image, FaceGeometry(None, eyes, None, None) if found else None)
    view = crop.render(Square(500, 300, 100, np.pi / 2), 100, 50)
    rows, columns = np.nonzero(view[..., 0] > 127)
    assert (columns.mean(), rows.mean()) == pytest.approx((79.5, 24.5), abs=0.3)
    assert crop.pixels.size <= image.size / 3


@pytest.mark.parametrize("place", [(-500, -500), (5000, 300), (300, 5000)])
def test_an_eye_outside_the_frame_is_black(place):
    eyes = np.float32([[*place, 60, 0]] * 2)
    image = np.full((720, 1280, 3), 99, np.uint8)
    crop = FrameCrop.around_eyes(image, FaceGeometry(None, eyes, None, None))
    assert not crop.render(Square(*place, 90), 52, 24)[..., :3].any()


@pytest.mark.parametrize("tone", [Tone(brightness=3), Tone(gamma=8), Tone(contrast=3)])
def test_each_control_brings_out_dark_detail_and_leaves_its_input_alone(tone):
    dark = np.random.default_rng(0).integers(0, 20, (90, 160, 1), np.uint8).repeat(4, axis=2)
    dark[..., 3] = 255
    original, shown = dark.copy(), tone.apply(dark, 2)
    assert shown[..., :3].std() > 2 * dark[..., :3].std()
    assert (shown[..., 3] == 255).all()
    assert (dark == original).all()


def test_zoom_keeps_the_point_under_the_pointer_and_the_image_in_view():
    def under(framing, point):
        return (np.array(point) - framing.corner) / framing.scale

    whole = Framing((1280, 720), (640, 360))
    close = whole.zoomed(4, (100, 300))
    assert under(close, (100, 300)) == pytest.approx(under(whole, (100, 300)))
    assert close.dragged(1e5, 1e5).corner == (0, 0)
    assert close.zoomed(1e-3, (0, 0)).corner == whole.corner
    assert close.zoomed(1e3, (0, 0)).zoom == MAX_ZOOM
