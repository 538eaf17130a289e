"""Possible microsleeps and look-downs in the window: the keys, the counts and the colours."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from support.reviews import CURRENT, letters, listed, model_of

from lidwatch.core.eyes.kinds import EventKind
from lidwatch.core.signals.imaging.pixel_columns import PixelColumns
from lidwatch.gui.pages.recent import load_recent
from lidwatch.gui.timeline.bands import render_overview_band, render_state_band
from lidwatch.gui.viewer.readouts import read_eye_state


@pytest.fixture
def doubting(reviewing):
    """The microsleep on frame 90, a possible one on 140, and a look-down on 230."""
    review = reviewing.review
    states = letters(review)[:140] + "?" * 30 + letters(review)[170:]
    found = {"possible": [(140, 169, 0.4)], "look_downs": [(230, 279, 0.9)]}
    review.show_results(review.state.signals, model_of(states, provenance=CURRENT, **found))
    reviewing.session.changed.emit()
    reviewing.settle()
    return reviewing


def work(analyst, *keys):
    for key in keys:
        analyst.press(key)
        analyst.frame()


def test_confirming_moves_it_from_the_second_number_to_the_first(doubting):
    panel = doubting.queue_panel
    assert "1 microsleep, 1 possible" in panel.summary.text()
    work(doubting, "N", "N")
    assert panel.target_label.text() == "Possible microsleep, 1.00 s"
    assert read_eye_state(doubting.review.state, 150).note == "possible microsleep"
    work(doubting, "C")
    assert "2 microsleeps, 0 possible" in panel.summary.text()
    assert panel.progress.text() == "1 of 2 reviewed"
    work(doubting, "Ctrl+Z")
    doubting.navigator.close_review()
    assert "1 microsleep, 1 possible" in load_recent()[0].summary


@pytest.mark.parametrize(("key", "kind"), [("Shift+C", "microsleep"), ("H", "look_down")])
def test_one_key_settles_a_look_down(doubting, key, kind):
    doubting.go_to(240)
    work(doubting, key)
    assert listed(doubting.review)[-1] == (kind, 230, 279, "confirmed")


def test_a_frame_that_is_trimmed_off_says_so(doubting):
    doubting.review.trim(0, 145)
    assert read_eye_state(doubting.review.state, 150).note == "trimmed off"


def test_a_normal_blink_is_not_made_a_microsleep(doubting):
    doubting.go_to(32)
    work(doubting, "Shift+C")
    assert doubting.review.undo_text is None
    assert "longer than a blink" in doubting.status()


@pytest.mark.parametrize("render", [render_state_band, render_overview_band])
def test_it_is_striped_in_its_own_colour_until_it_has_a_verdict(doubting, render):
    def rows_in_its_colour():
        state = doubting.review.state
        band = render(state, PixelColumns.across(state.times, 0, state.times.duration, 300))
        colour = list(bytes.fromhex(EventKind.POSSIBLE_MICROSLEEP.spec.colour[1:]))
        rows, columns = np.nonzero((band[..., :3] == colour).all(axis=2))
        assert set(columns) <= set(range(139, 171))
        return np.unique(rows)

    assert (np.diff(rows_in_its_colour()) > 1).sum() >= 2
    doubting.go_to(150)
    work(doubting, "X")
    assert not len(rows_in_its_colour())


def test_the_clips_dialog_says_that_it_is_left_out_and_offers_it(doubting):
    doubting.press("Ctrl+E")
    dialog = doubting.dialog()
    assert dialog.matching.text().endswith("(1); 1 possible microsleep is left out")
    doubting.click(dialog.kinds[EventKind.POSSIBLE_MICROSLEEP], QPoint(8, 8))
    assert dialog.matching.text().endswith("(2)")
    doubting.press("Esc")
