"""Opening recordings and the demo, and what is shown when that fails."""

import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel
from support.numbered_video import numbered_video

from lidwatch.core.review.review import Review
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import Progress
from lidwatch.gui.app import launch
from lidwatch.gui.widgets.messages import show_unexpected_error

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Qt needs no check elsewhere")


@pytest.mark.parametrize("content", [b"", b"not a video", None])
def test_a_bad_file_is_named_and_leaves_nothing_behind(analyst, tmp_path, content):
    path = tmp_path / "notes.mp4"
    if content is not None:
        path.write_bytes(content)
    analyst.window.open(path)
    analyst.wait_for_jobs()
    assert "notes.mp4" in analyst.navigator.start_page.failure.text()
    assert not analyst.navigator.start_page.folder_button.isVisible()
    assert not list(tmp_path.glob("*.lidwatch"))


def test_another_place_is_offered_where_the_review_cannot_be_made(analyst, tmp_path):
    path = numbered_video(tmp_path / "drive.mp4", 5)
    (tmp_path / "drive.mp4.lidwatch").write_text("a file in the way")
    (tmp_path / "elsewhere").mkdir()
    analyst.window.open(path)
    analyst.wait_for_jobs()
    page = analyst.navigator.start_page
    assert "cannot create the review" in page.failure.text()
    assert "--out" not in page.failure.text()
    analyst.click(page.folder_button)
    analyst.dialog().setDirectory(str(tmp_path / "elsewhere"))
    analyst.dialog().accept()
    analyst.wait(lambda: analyst.navigator.has_review)
    assert analyst.review.folder.parent == tmp_path / "elsewhere"


def test_a_cancelled_analysis_resumes_and_no_face_is_reported(analyst, tmp_path):
    analyst.open(numbered_video(tmp_path / "road.mp4", 120))
    assert analyst.analyser.running
    assert not analyst.notices.notice.isVisible()
    analyst.press("cancel")
    analyst.wait_for_jobs()
    assert not analyst.review.state.signals.is_complete
    assert analyst.notices.notice.button.isVisible()
    analyst.click(analyst.notices.notice.button)
    analyst.wait_for_jobs()
    assert "No face was found" in analyst.notices.notice.message.text()
    assert analyst.eyes.readouts.read_values()["EAR"].note == "no face"


@pytest.mark.parametrize("during", ["opening", "analysis"])
def test_closing_during_a_job_frees_the_review(analyst, tmp_path, during):
    path = numbered_video(tmp_path / "road.mp4", 120)
    if during == "analysis":
        analyst.open(path)
        analyst.press("Space")
    else:
        analyst.window.open(path)
        analyst.window.tasks.running[0]._thread.join()
    analyst.window.close()
    analyst.qtbot.wait(10)
    assert not analyst.navigator.has_review
    with Review.open(tmp_path / "road.mp4.lidwatch") as review:
        assert not review.read_only


def test_the_demo_button_draws_with_progress_and_then_opens(analyst, analysed_video, monkeypatch):
    def drawing(folder):
        yield Progress("Drawing", 1, 2)
        return analysed_video

    monkeypatch.setattr("lidwatch.core.video.demo.make_demo", drawing)
    analyst.click(analyst.navigator.start_page.buttons["demo"])
    assert "Drawing" in analyst.navigator.start_page.hint.text()
    analyst.wait(lambda: analyst.navigator.has_review)
    assert analyst.review.state.name == "drive.mp4"


def test_no_label_reads_its_text_as_markup(reviewing):
    formats = {label.textFormat() for label in reviewing.window.findChildren(QLabel)}
    assert formats == {Qt.TextFormat.PlainText}


def test_an_unexpected_error_is_shown_once_and_in_words(analyst):
    for _ in range(2):
        show_unexpected_error(ZeroDivisionError("division by zero"))
    box = analyst.dialog()
    assert "division by zero" in box.text()
    assert "ZeroDivisionError" in box.detailedText()
    box.close()
    assert analyst.dialog() is None


@pytest.fixture
def on_x11(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.delenv("DISPLAY", raising=False)


@linux_only
def test_a_missing_display_is_reported(on_x11):
    with pytest.raises(LidwatchError, match="no display"):
        launch.check_display()


@linux_only
def test_a_missing_library_is_named_with_its_package(on_x11, monkeypatch):
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.setitem(launch.XCB_LIBRARIES, "libxcb-absent.so.0", "libxcb-absent0")
    with pytest.raises(LidwatchError, match=r"libxcb-absent\.so\.0.*install.*libxcb-absent0"):
        launch.check_display()
