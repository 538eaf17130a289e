import numpy as np
from support.numbered_video import number_in

from lidwatch.gui.viewer.painting import qimage_to_array


def test_keys_move_the_playhead(reviewing):
    for keys, frame in (
        ("Right . . Left", 2),
        ("Left ,", 0),
        ("Shift+Right Shift+Right Shift+Left", 30),
        ("End Right ,", 298),
        ("End Home", 0),
        ("Down Down Down Down Up", 90),
    ):
        reviewing.go_to(0)
        reviewing.press(*keys.split())
        assert reviewing.frame() == frame, keys


def test_an_unlit_frame_shows_the_lit_picture_before_it_and_says_so(reviewing):
    review, unlit = reviewing.review, (np.arange(300) % 2).astype(np.float32)
    review.show_results(review.state.signals.with_columns(unlit=unlit), review.state.model)
    for frame, picture, caption in (51, 50, "unlit"), (52, 52, "0.30"):
        reviewing.go_to(frame)
        assert number_in(qimage_to_array(reviewing.player.decoded.image)[..., 0]) == picture
        assert reviewing.eyes.views[0].caption == caption


def test_keys_stay_live_when_the_list_has_the_focus(reviewing):
    reviewing.click_row(0)
    assert reviewing.frame() == 90
    assert reviewing.queue_panel.table.hasFocus()
    reviewing.press("Right", "U", "Home")
    assert reviewing.review.state.corrected.nonzero()[0].tolist() == [91]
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


def test_the_whole_drive_takes_the_zoomed_view_anywhere(reviewing):
    reviewing.press("+", "+", "+")
    reviewing.click(reviewing.overview, reviewing.on_timeline(9.015, view=reviewing.overview))
    assert reviewing.frame() == 270
    assert reviewing.viewport.start_s < 9 < reviewing.viewport.end_s


def test_a_missing_value_is_a_dash_with_its_reason(reviewing):
    early = reviewing.eyes.readouts.read_values()
    assert early["PERCLOS"].value == early["ORS estimate"].value == "\N{EN DASH}"
    assert "needs 3 s" in early["PERCLOS"].note
    assert "needs 30 s" in early["ORS estimate"].note
    reviewing.go_to(299)
    perclos = reviewing.eyes.readouts.read_values()["PERCLOS"]
    assert perclos.value == f"{100 * 38 / 300:.1f}%"
    assert "100% usable" in perclos.note
