import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from support.studies import make_study


@pytest.fixture
def window(analyst, tmp_path):
    window = analyst.window
    window.open(make_study(tmp_path))
    analyst.wait(lambda: window.on_study and window.study_session.page.listed)
    analyst.wait(lambda: not any(drive.pending for drive in window.study_session.page.listed))
    return window


def test_a_verdict_that_comes_while_the_first_drive_opens_is_said_not_to_be_taken(analyst, window):
    analyst.press("C")
    assert not window.cue.isVisible()
    window.commands["next_row"].trigger()
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_C)
    assert window.cue.isVisible()
    analyst.wait(lambda: window.has_review and analyst.player.frame >= 100)
    assert analyst.review.undo_text is None
    analyst.press("C")
    assert analyst.review.undo_text == "Confirm microsleep"


def test_a_key_that_comes_while_the_next_drive_opens_is_said_not_to_be_taken(analyst, window):
    for key, frame in ("N", 100), ("C", 300):
        analyst.press(key)
        analyst.wait(lambda frame=frame: window.has_review and analyst.player.frame >= frame)
    window.commands["confirm"].trigger()
    for name in "reject", "next_row":
        assert not window.cue.isVisible()
        window.commands[name].trigger()
        assert window.cue.isVisible()
        if name == "reject":
            window.cue.hide()
    analyst.wait(lambda: analyst.review.name == "b.mp4")
    assert window.cue.isVisible()
    assert analyst.review.undo_text is None
