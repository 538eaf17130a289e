import random

import numpy as np
import pytest
from numbered_video import number_in
from PySide6.QtCore import QPoint

from lidwatch.core.video.times import timecode


def number_on_screen(video):
    image = video.grab(video.picture_rect().toRect()).toImage()
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    return number_in(pixels[..., :3])


@pytest.mark.parametrize(
    ("keys", "frame"),
    [
        ("Right . . Left", 2),
        ("Left ,", 0),
        ("Shift+Right Shift+Right Shift+Left", 30),
        ("End Right ,", 298),
        ("End Home", 0),
        ("Down Down Down Down Up", 90),
    ],
)
def test_keys_move_the_playhead(reviewing, keys, frame):
    reviewing.press(*keys.split())
    assert reviewing.frame() == frame


def test_keys_stay_live_when_the_list_has_the_focus(reviewing):
    reviewing.click_row(0)
    assert reviewing.frame() == 90
    assert reviewing.events.table.hasFocus()
    reviewing.press("Right", "U", "Home")
    assert reviewing.review.corrected.nonzero()[0].tolist() == [91]
    assert reviewing.frame() == 0


def test_shuttle_doubles_its_speed_and_stops_at_either_end(reviewing):
    reviewing.press(*"LLLLLL")
    assert reviewing.player.rate == 16
    reviewing.wait(lambda: reviewing.player.rate == 0)
    assert reviewing.frame() == 299
    reviewing.press("J", "J")
    assert reviewing.player.rate == -2
    reviewing.wait(lambda: reviewing.player.frame < 299)
    reviewing.press("K")
    assert reviewing.player.rate == 0
    reviewing.press(*"JJJJJ")
    reviewing.wait(lambda: reviewing.player.rate == 0)
    assert reviewing.frame() == 0


def test_picture_overlay_and_readouts_show_one_frame_whatever_is_done(reviewing):
    chance, timeline = random.Random(1), reviewing.timeline
    for _ in range(40):
        if chance.random() < 0.4:
            reviewing.click(timeline, reviewing.on_timeline(chance.uniform(0, 9.9)))
        else:
            reviewing.press(chance.choice(["Left", "Right", "Up", "Down", "Space", "J"]))
        reviewing.qtbot.wait(chance.randrange(4))
        frame = number_on_screen(reviewing.video)
        assert reviewing.player.still.geometry.face[0] == frame
        assert reviewing.transport.frame.text().split()[1] == str(frame)
        assert reviewing.transport.timecode.text() == timecode(frame / 30)
        ear = reviewing.eyes.readouts.readings()["EAR"].figure
        assert ear == f"{reviewing.review.signals.ear[frame]:.3f}"


def test_dragging_scrubs_and_the_overview_goes_anywhere(reviewing):
    start, end = reviewing.on_timeline(1), reviewing.on_timeline(5.015)
    reviewing.drag(reviewing.timeline, start, end)
    assert reviewing.frame() == 150

    reviewing.press("+", "+", "+")
    area = reviewing.overview.area
    reviewing.click(reviewing.overview, QPoint(round(area.left() + 0.9015 * area.width()), 15))
    assert reviewing.frame() == 270
    assert reviewing.viewport.start_s < 9 < reviewing.viewport.end_s


def test_a_missing_figure_is_a_dash_with_its_reason(reviewing):
    early = reviewing.eyes.readouts.readings()
    assert early["PERCLOS"].figure == early["ORS estimate"].figure == "\N{EN DASH}"
    assert "needs 3 s" in early["PERCLOS"].note
    assert "needs 30 s" in early["ORS estimate"].note
    reviewing.go_to(299)
    perclos = reviewing.eyes.readouts.readings()["PERCLOS"]
    assert perclos.figure == f"{100 * 38 / 300:.1f}%"
    assert "100% usable" in perclos.note
