"""Correcting frames and events by key and by dragging."""

from support.reviews import letters, listed

from lidwatch.core.review.review import Review
from lidwatch.core.review.storage.log import ReviewLog
from lidwatch.core.utils.errors import LidwatchError


def test_keys_typed_ahead_of_the_decoder_land_on_their_own_frames(reviewing):
    reviewing.press("1", "Right", "2", "Right", "U", "Right", "0", settle=False)
    assert letters(reviewing.review)[:5] == "pC?.."
    assert reviewing.review.state.corrected[:5].tolist() == [True] * 4 + [False]
    assert reviewing.dialog() is None


def test_a_range_takes_one_edit_and_is_then_cleared(reviewing):
    reviewing.go_to(150)
    reviewing.press("I", "Right", "Right", "Right", "O", "B")
    assert ("blink", 150, 153, "edited") in listed(reviewing.review)
    assert reviewing.session.range is None
    reviewing.press("I", "Esc")
    assert reviewing.session.range is None


def test_a_lone_mark_covers_only_its_frame(reviewing):
    reviewing.go_to(10)
    reviewing.press("I", "End", "U")
    assert reviewing.review.state.corrected.nonzero()[0].tolist() == [10]


def test_confirm_delete_and_undo_from_elsewhere(reviewing):
    reviewing.press("Down", "C", "Down", "Del")
    assert list(reviewing.review.state.events.status) == ["confirmed", "rejected", "unreviewed"]
    assert "0 microsleeps" in reviewing.queue_panel.summary.text()
    reviewing.press("End", "Ctrl+Z")
    assert reviewing.frame() == 90
    assert "1 microsleep " in reviewing.queue_panel.summary.text()


def test_brackets_lengthen_and_shorten_a_blink(reviewing):
    reviewing.go_to(27)
    reviewing.press("[")
    reviewing.go_to(33)
    reviewing.press("]")
    assert listed(reviewing.review)[0] == ("blink", 27, 33, "edited")


def test_keys_leave_a_distant_event_alone(reviewing):
    reviewing.go_to(160)
    reviewing.press("[", "]", "X", "C")
    assert reviewing.review.undo_text is None
    assert "no event" in reviewing.status()


def test_dragging_an_edge_resizes_in_one_step(reviewing):
    lane = reviewing.timeline.state_lane
    start, end = reviewing.on_timeline(4, lane), reviewing.on_timeline(5, lane)
    reviewing.click(reviewing.timeline, start)
    assert reviewing.review.undo_text is None
    reviewing.drag(reviewing.timeline, start, end)
    assert listed(reviewing.review)[1] == ("microsleep", 90, 149, "edited")
    reviewing.press("Ctrl+Z")
    assert reviewing.review.undo_text is None


def test_the_choice_in_the_list_survives_an_edit(reviewing):
    reviewing.click_row(0)
    reviewing.press("Home", "B")
    assert [event.start_frame for event in reviewing.session.selected_events] == [90]


def test_an_edit_that_cannot_be_stored_is_not_shown_and_says_why(reviewing, monkeypatch):
    def full(*_):
        raise LidwatchError("<b>review.sqlite</b>: cannot write: no space left on device")

    monkeypatch.setattr(ReviewLog, "append", full)
    reviewing.press("2")
    assert not reviewing.review.state.corrected.any()
    assert reviewing.notices.failure.isVisible()
    assert "<b>review.sqlite</b>: cannot write" in reviewing.notices.failure.message.text()
    assert reviewing.dialog() is None


def test_a_review_open_elsewhere_can_be_watched_but_not_changed(analyst, analysed_video):
    with Review.open(analysed_video.with_name("drive.mp4.lidwatch")):
        analyst.open(analysed_video)
        analyst.press("Right", "2")
    assert analyst.frame() == 1
    assert not analyst.review.state.corrected.any()
    assert "somewhere else" in analyst.notices.read_only.message.text()
