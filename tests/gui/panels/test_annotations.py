from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from lidwatch.core.review.review import Review
from lidwatch.core.review.storage.log import ReviewLog
from lidwatch.core.utils.errors import LidwatchError


def type_text(analyst, text):
    QTest.keyClicks(analyst.window.focusWidget(), text)


def cells(table, column, role=Qt.ItemDataRole.DisplayRole):
    model = table.model()
    return [model.index(row, column).data(role) for row in range(model.rowCount())]


def notes(analyst):
    return [note[:3] for note in analyst.review.state.notes]


def test_one_key_rates_the_interval(reviewing):
    panel = reviewing.annotations.ratings
    reviewing.go_to(100)
    reviewing.press("Y")
    assert (reviewing.frame(), cells(panel.table, 2)) == (0, ["not rated"])
    for value, key in enumerate(["Ctrl+0", "Ctrl+1", "Ctrl+2", "Ctrl+3", "Ctrl+4"]):
        reviewing.press(key)
        assert cells(panel.table, 2) == [f"ORS {value}"]
    reviewing.click(panel.levels[2])
    assert [button.isChecked() for button in panel.levels] == [False, False, True, False, False]
    reviewing.press("remove_ors")
    assert reviewing.review.state.ratings == ()
    reviewing.press("Ctrl+Z", "Y")
    assert reviewing.status() == "Every period is rated"


def test_kss_is_typed_and_covers_the_time_before(reviewing):
    reviewing.go_to(149)
    reviewing.press("enter_kss", "1", "2", "0")
    assert reviewing.annotations.ratings.kss_description.text() == "Unable to stay awake"
    reviewing.press("Return")
    assert reviewing.review.state.ratings == (("KSS", 0, 149, 0, 5, 10),)
    assert not reviewing.review.state.corrected.any()
    reviewing.press("remove_kss")
    assert reviewing.review.state.ratings == ()


def test_a_note_is_written_found_edited_and_removed(reviewing):
    table = reviewing.annotations.notes.table
    reviewing.go_to(100)
    reviewing.press("T")
    type_text(reviewing, "<b>x 2")
    reviewing.press("Shift+Return", "C", "Return")
    assert notes(reviewing) == [(90, 119, "<b>x 2\nc")]
    assert cells(table, 2) == ["<b>x 2 c"]
    assert "&lt;b&gt;" in cells(table, 2, Qt.ItemDataRole.ToolTipRole)[0]
    reviewing.go_to(10)
    reviewing.press("I", "Right", "O", "T", "A", "Return", "notes", "Down")
    assert reviewing.frame() == 90
    reviewing.press("Return", "Backspace", "D", "Return")
    assert notes(reviewing) == [(10, 11, "a"), (90, 119, "<b>x 2\nd")]
    reviewing.press("notes", "Del")
    assert notes(reviewing) == [(10, 11, "a")]
    assert not reviewing.review.state.corrected.any()


def test_half_typed_text_is_kept_on_closing(reviewing, analysed_video):
    reviewing.go_to(32)
    reviewing.press("T", "H", "Esc")
    reviewing.go_to(250)
    reviewing.press("T", "I")
    reviewing.navigator.close_review()
    reviewing.open(analysed_video)
    assert notes(reviewing) == [(30, 35, "hi")]


def test_a_note_that_cannot_be_stored_stays_in_its_field(reviewing, monkeypatch):
    def full(*_):
        raise LidwatchError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(ReviewLog, "append", full)
        reviewing.press("T", "A", "Return")
    assert (notes(reviewing), reviewing.annotations.notes.field.toPlainText()) == ([], "a")
    reviewing.press("Return")
    assert notes(reviewing) == [(0, 0, "a")]


def test_definitions_change_live_and_are_kept(reviewing):
    review, panel = reviewing.review, reviewing.annotations.definitions
    perclos = review.state.perclos([299])[0]
    panel.perclos.textActivated.emit("Without normal blinks (P80)")
    panel.microsleep.textActivated.emit("Over 1 s fully closed")
    assert review.state.perclos([299])[0] < perclos
    assert review.state.events.at(100).kind == "long_blink"
    reviewing.press("thresholds", "8", "0", "0", "Return")
    assert review.state.events.at(100).kind == "microsleep"
    assert panel.microsleep.currentIndex() == -1
    assert panel.outcome.text().startswith("1 microsleep ")
    with Review.open(review.folder, read_only=True) as again:
        assert again.state.definitions == review.state.definitions
        assert again.state.definitions.microsleep_ms == 800


def test_the_history_names_the_reviewer_and_goes_to_the_place(
    reviewing, analysed_video, monkeypatch
):
    monkeypatch.delenv("LIDWATCH_REVIEWER")
    monkeypatch.setenv("XDG_STATE_HOME", str(analysed_video.parent))
    reviewing.go_to(50)
    reviewing.press("2", "reviewer_name", "B", "O", "Return")
    reviewing.navigator.close_review()
    reviewing.open(analysed_video)
    reviewing.press("Ctrl+1", "history", "Down", "Down")
    table = reviewing.annotations.history.table
    assert cells(table, 1) == ["bo", "Test analyst"]
    assert cells(table, 2) == ["Rate ORS 1", "Set closed"]
    assert cells(table, 3) == ["0:00.0", "0:01.7"]
    assert reviewing.frame() == 50


def test_the_estimate_explains_itself_but_not_while_blind(reviewing, monkeypatch):
    monkeypatch.setattr("lidwatch.core.sleepiness.ors.MIN_USABLE_S", 2)
    panel = reviewing.annotations.explanation
    reviewing.press("explain_ors")
    assert panel.isVisible()
    assert panel.terms.text().startswith("Needs 2 s usable")
    reviewing.go_to(149)
    reviewing.wait(lambda: "microsleeps" in panel.terms.text())
    assert f"{reviewing.review.state.ors([149])[0]:.1f}" in panel.heading.text()
    assert "s usable" in panel.confidence.text()
    reviewing.press("blind")
    reviewing.wait_for_jobs()
    reviewing.go_to(149)
    reviewing.press("explain_ors")
    panel = reviewing.annotations.explanation
    assert "blind" in panel.terms.text()
    assert (panel.heading.text(), panel.confidence.text()) == ("No ORS estimate", "")


def test_notes_follow_the_switch_to_clock_time(reviewing):
    reviewing.review.set_clock(datetime(2024, 5, 1, 23, 59, 58))
    reviewing.go_to(100)
    reviewing.press("T", "A", "Return")
    shown = cells(reviewing.annotations.notes.table, 0)
    reviewing.press("clock_time")
    assert {*shown, *cells(reviewing.annotations.notes.table, 0)} == {"00:00:01.0", "0:03.0"}
