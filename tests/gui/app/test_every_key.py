"""Presses every key in the table. An action that cannot be reached fails here until it can."""

import time
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication

from lidwatch.core.review.blind import is_blind
from lidwatch.core.review.review import Review
from lidwatch.core.signals.face.driver_choice import DriverChoice
from lidwatch.core.utils.jobs import Progress
from lidwatch.gui.actions.table import MENUS


def keys(*presses):
    def prepare(analyst):
        for key in presses:
            analyst.press(key)
            analyst.wait_for_jobs()

    return prepare


def settings(**changes):
    def prepare(analyst):
        analyst.review.configure(replace(analyst.review.settings, **changes))

    return prepare


def read_only(analyst):
    review = Review.open(analyst.review.folder, read_only=True)
    analyst.window.enter(review, analyst.session.recording)


def busy(analyst):
    def endless():
        while True:
            time.sleep(0.005)
            yield Progress("Waiting", 0, 0)

    analyst.window.tasks.start("Waiting", endless())


def compared(analyst):
    keys("Ctrl+Shift+B", "Home", "2")(analyst)
    analyst.open(analyst.session.recording.path)
    keys("Ctrl+Shift+A")(analyst)


def studying(analyst):
    folder = analyst.session.recording.path.parent
    (folder / "new.mp4").write_bytes(b"")
    analyst.window.open(folder)
    analyst.wait(lambda: analyst.window.on_study and analyst.window.study_session.page.listed)
    page = analyst.window.study_session.page
    page.drives.select({folder / "new.mp4"}, None)
    analyst.wait(lambda: not any(drive.pending for drive in page.listed))


def in_a_study(analyst):
    video = analyst.session.recording.path
    studying(analyst)
    analyst.open(video)


def queued(analyst):
    studying(analyst)
    analyst.window.study_session.backlog.add(analyst.window.study_session.page.selected)


# What makes an action live, for those that are not in a review that has just been opened.
PREPARATIONS = {
    "try_editing": read_only,
    "undo": keys("2"),
    "redo": keys("1", "Ctrl+Z"),
    "rest_open": keys("Ctrl+Shift+B"),
    "agreement": compared,
    "next_disagreement": compared,
    "keep_first": compared,
    "take_second": compared,
    "analyse": settings(fully_open=((0, 3),)),
    "automatic_driver": settings(driver=DriverChoice(0, 0, 50, 50, None)),
    "clear_fully_open": settings(fully_open=((4, 6),)),
    "previous_change": keys("Ctrl+R"),
    "next_change": keys("Ctrl+R"),
    "go_back": keys("Ctrl+R"),
    "cancel": busy,
    "show_study": in_a_study,
    **dict.fromkeys(["study_lists", "review_all", "analyse_all", "analyse_selected"], studying),
    "unqueue": queued,
}


def dismiss():
    while over := QApplication.activePopupWidget() or QApplication.activeModalWidget():
        over.close()


def settle(analyst, video):
    """Back to a review that can be edited, with nothing asked, running or being typed."""
    dismiss()
    analyst.wait_for_jobs()
    analyst.window.showNormal()
    if analyst.window.has_study:
        analyst.window.close_study()
    if not analyst.window.has_review or analyst.review.read_only or is_blind(analyst.review):
        analyst.open(video)
    analyst.player.pause()
    analyst.picker.stop()
    analyst.video.setFocus()


@pytest.mark.parametrize("menu", MENUS)
def test_each_key_fires_its_own_action_without_a_fault(
    reviewing, analysed_video, monkeypatch, menu
):
    def demo(folder):
        yield Progress("Drawing", 1, 1)
        return analysed_video

    monkeypatch.setattr("lidwatch.core.video.demo.drowsy_drive.make_demo", demo)
    window, fired = reviewing.window, []
    for name, command in window.commands.items():
        command.triggered.connect(lambda _=False, name=name: fired.append(name))
    for action in filter(None, MENUS[menu]):
        for key in action.keys.split():
            reviewing.go_to(100)
            if not window.commands[action.name].isEnabled():
                assert action.name in PREPARATIONS, "say there how it becomes live"
                PREPARATIONS[action.name](reviewing)
                window.refresh_actions()
            fired.clear()
            reviewing.press(key)
            assert fired == [action.name], key
            settle(reviewing, analysed_video)
