import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from support.studies import make_study


@pytest.fixture
def window(analyst, tmp_path):
    window = analyst.window
    window.open(make_study(tmp_path))
    analyst.wait(lambda: window.navigator.on_study and window.navigator.study_session.page.listed)
    analyst.wait(
        lambda: not any(drive.pending for drive in window.navigator.study_session.page.listed)
    )
    return window


@pytest.mark.slow
def test_a_verdict_that_comes_while_the_first_drive_opens_is_said_not_to_be_taken(analyst, window):
    analyst.press("C")
    assert not window.toast.isVisible()
    window.commands["next_row"].trigger()
    QTest.keyClick(window.focusWidget(), Qt.Key.Key_C)
    assert window.toast.isVisible()
    analyst.wait(lambda: window.navigator.has_review and analyst.player.frame >= 100)
    assert analyst.review.undo_text is None
    analyst.press("C")
    assert analyst.review.undo_text == "Confirm microsleep"


@pytest.mark.slow
def test_a_key_that_comes_while_the_next_drive_opens_is_said_not_to_be_taken(analyst, window):
    for key, frame in ("N", 100), ("C", 300):
        analyst.press(key)
        analyst.wait(
            lambda frame=frame: window.navigator.has_review and analyst.player.frame >= frame
        )
    window.commands["confirm"].trigger()
    for name in "reject", "next_row":
        assert not window.toast.isVisible()
        window.commands[name].trigger()
        assert window.toast.isVisible()
        if name == "reject":
            window.toast.hide()
    analyst.wait(lambda: analyst.review.state.name == "b.mp4")
    assert window.toast.isVisible()
    assert analyst.review.undo_text is None
