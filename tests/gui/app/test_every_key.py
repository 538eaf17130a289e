"""Press every key, and trigger most other commands, and check that each has its own visible effect.

Each case starts in the shared ten-second review with the playhead on frame 100, inside the
microsleep of frames 90 to 119. A new key fails here until `EFFECTS` says what it does.

Building a window costs far more than a case, so the cases that `restore` can take back share one.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import reduce
from typing import NamedTuple

import numpy as np
import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QDialog
from support.predictors import forest
from support.reviews import letters, listed, model_of

from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.blind import prepare_blind_review
from lidwatch.core.review.queue import QueueScope, QueueView
from lidwatch.core.review.review import Review
from lidwatch.core.signals.face.driver_choice import DriverChoice
from lidwatch.core.utils.jobs import Progress
from lidwatch.gui.app.command_table import COMMANDS
from lidwatch.gui.widgets.preferences import write_preference

EFFECT_TIMEOUT_MS = 20_000


class Effect(NamedTuple):
    """After the `setup` steps, the command must make `observe` return `expected`."""

    observe: Callable
    expected: object
    setup: tuple


def effect(observe, expected, *setup):
    """`observe` may be a dotted path from the analyst. A step is a key, a frame or a function."""
    return Effect(attribute(observe) if isinstance(observe, str) else observe, expected, setup)


# What can be observed.


def attribute(path):
    return lambda analyst: reduce(getattr, path.split("."), analyst)


def dialog_title(analyst):
    shown = [dialog for dialog in analyst.window.findChildren(QDialog) if dialog.isVisible()]
    return shown[-1].windowTitle() if shown else None


def opens(title, *setup):
    return effect(dialog_title, title, *setup)


def says(text, *setup):
    return effect(lambda analyst: text in analyst.status(), True, *setup)


def focuses(path, *setup):
    def has_focus(analyst):
        widget, focused = attribute(path)(analyst), QApplication.focusWidget()
        return widget is focused or widget.isAncestorOf(focused)

    return effect(has_focus, True, *setup)


def moves_to(frame, *setup):
    return effect("player.target", frame, *setup)


def eye_state(frame):
    return lambda analyst: letters(analyst.review)[frame]


def events(analyst):
    return [(first, last) for _, first, last, _ in listed(analyst.review)]


def verdict(analyst):
    microsleep = analyst.review.state.events[1]
    return microsleep.status, microsleep.reason


def count_rows(analyst):
    return analyst.queue_panel.table.model().rowCount()


def selected_rows(analyst):
    return analyst.workspace.queue.cursor.queue.selected.nonzero()[0].tolist()


def ratings(analyst):
    return [(rating.scale, rating.value) for rating in analyst.review.state.ratings]


def visible_seconds(analyst):
    return round(analyst.viewport.start_s, 1), round(analyst.viewport.end_s, 1)


def is_zoomed_in(analyst):
    return analyst.video.framing.zoom > 1


def models_tab(analyst):
    return analyst.dialog() and analyst.dialog().tabs.currentIndex()


def uses_a_model(analyst):
    return analyst.review.state.ors_prediction is not None


def backlog_length(analyst):
    return len(analyst.navigator.study_session.backlog)


def hides_dock(title):
    return effect(lambda analyst: analyst.docks[title].isHidden(), True)


# Steps that prepare a case.


def settings(**changes):
    return lambda analyst: analyst.review.configure(
        replace(analyst.review.state.settings, **changes)
    )


def view_seconds(start_s, end_s):
    return lambda analyst: analyst.viewport.show(start_s, end_s - start_s)


def list_every_row(analyst):
    analyst.workspace.queue.cursor.set_view(QueueView(QueueScope.EVERYTHING))


def hide_queue(analyst):
    analyst.docks["Queue"].hide()


def look(analyst):
    """Wait as a person would, since a verdict is taken only on what has been drawn."""
    analyst.frame()
    analyst.qtbot.wait(20)


def zoom_video(analyst):
    analyst.video.zoom(6)


def brighten(analyst):
    analyst.display.set_adjustment("brightness", 2)


def set_clock(analyst):
    analyst.review.set_clock(datetime(2026, 3, 1, 23, 59, 55))


def wait_for_face(analyst):
    analyst.wait(lambda: analyst.display.locate_eyes(100))


def reopen_read_only(analyst):
    review = Review.open(analyst.review.folder, read_only=True)
    analyst.show_review(review, analyst.session.recording)


def start_endless_job(analyst):
    def endless():
        while True:
            time.sleep(0.005)
            yield Progress("Waiting", 0, 0)

    analyst.window.tasks.start("Waiting", endless())


def label_blind(analyst):
    """The second reviewer calls the microsleep open, which is the only disagreement."""
    with Review.open(prepare_blind_review(analyst.review.state)) as blind:
        blind.label_rest_open(80, 130)
    analyst.open(analyst.session.recording.path)


def rerun_with_changes(analyst):
    """Re-run after all events were lost, so that each of the three is a change."""
    folder, state = analyst.review.folder, analyst.review.state
    save_states(folder, model_of("." * len(state.times), provenance=state.model.provenance))
    analyst.review.reload()
    analyst.press("Ctrl+R")
    analyst.wait_for_jobs()


def change_at_playhead(analyst):
    starts = [change.event.start_frame for change in analyst.review.rerun_changes()]
    return starts.index(analyst.player.target) if analyst.player.target in starts else None


def use_earlier_rules(analyst):
    state = analyst.review.state
    save_states(state.folder, replace(state.model, provenance={"settings": None}))
    analyst.review.reload()


def choose_a_model(analyst):
    analyst.predictions.choose(forest())
    analyst.wait(lambda: uses_a_model(analyst))


def remember_a_model(analyst):
    write_preference("predictors", {forest(): "Fleet forest"})
    analyst.open(analyst.session.recording.path)


def open_study(analyst):
    """Open the drive's folder, with a second, unanalysed recording that is selected."""
    folder, navigator = analyst.session.recording.path.parent, analyst.navigator
    (folder / "new.mp4").write_bytes(b"")
    analyst.window.open(folder)
    analyst.wait(lambda: navigator.on_study and navigator.study_session.page.listed)
    page = navigator.study_session.page
    page.drives.select({folder / "new.mp4"}, None)
    analyst.wait(lambda: not any(drive.pending for drive in page.listed))


def open_drive_of_study(analyst):
    analyst.open(analyst.navigator.study_session.study.folder / "drive.mp4")


def queue_selected(analyst):
    session = analyst.navigator.study_session
    session.backlog.add(session.page.selected)


def study_analysis_failed(analyst):
    return [path.name for path in analyst.navigator.study_session.backlog.failures]


EFFECTS = {
    # File
    "open": opens("Open a recording"),
    "open_study": opens("Open a folder of recordings"),
    "open_frames": opens("Open a folder of frames"),
    "join": opens("Join recordings"),
    "open_signals": opens("Open a table of signals"),
    "open_review": opens("Open a review folder"),
    "demo": effect(
        lambda analyst: analyst.navigator.has_review and not analyst.session.range, True, "I"
    ),
    "trim": opens("Trim the drive"),
    "clock": opens("Clock time"),
    "driver_id": opens("Driver id"),
    "convert": opens("Convert to HDF5"),
    "import_labels": opens("Import ratings or labels"),
    "export_clips": opens("Export clips"),
    "export_still": opens("Export a still of frame 100"),
    "export_plots": opens("Export an image of the plots"),
    "export_tables": opens("Export tables and labels"),
    "export_report": opens("Export a report"),
    "try_editing": effect("review.read_only", False, reopen_read_only),
    "close": effect("navigator.has_review", False),
    "quit": effect(lambda analyst: analyst.window.isVisible(), False),
    # Edit
    "undo": effect(eye_state(100), "C", "0"),
    "redo": effect(eye_state(100), ".", "0", "Ctrl+Z"),
    "mark_in": effect("session.range", (100, 110), 110, "O", 100),
    "mark_out": effect("session.range", (95, 100), 95, "I", 100),
    "clear_range": effect("session.range", None, "I"),
    "set_open": effect(eye_state(100), "."),
    "set_partial": effect(eye_state(100), "p"),
    "set_closed": effect(eye_state(10), "C", 10),
    "set_unknown": effect(eye_state(100), "?"),
    "add_blink": effect(events, [(10, 10), (30, 35), (90, 119), (200, 205)], 10),
    "start_here": effect(events, [(30, 35), (100, 119), (200, 205)]),
    "end_here": effect(events, [(30, 35), (90, 100), (200, 205)]),
    "split": effect(events, [(30, 35), (90, 99), (101, 119), (200, 205)]),
    "merge": effect(events, [(30, 35), (90, 119), (200, 205)], "S"),
    # Queue
    "next_row": effect(selected_rows, [1], list_every_row, "N"),
    "previous_row": effect(selected_rows, [0], list_every_row, "N", "N"),
    "select_down": effect(selected_rows, [1, 2], list_every_row, "N", "N"),
    "select_up": effect(selected_rows, [0, 1], list_every_row, "N", "N"),
    "select_all": effect(selected_rows, [0, 1, 2], list_every_row),
    "loop_items": effect("player.looped", (75, 135), "N"),
    "confirm": effect(verdict, ("confirmed", "")),
    "confirm_microsleep": effect("review.undo_text", "Confirm microsleep as sleep"),
    "reject": effect(verdict, ("rejected", "")),
    "reject_looking_down": effect(verdict, ("rejected", "looking down")),
    "reject_glare": effect(verdict, ("rejected", "glare")),
    "reject_not_visible": effect(verdict, ("rejected", "not visible")),
    "gallery": effect("workspace.covered", True),
    "fix_blinks": effect(count_rows, 2),
    "filter_queue": effect(lambda analyst: analyst.queue_panel.filters.menu.isVisible(), True),
    # Playback
    "play": effect("player.rate", 1),
    "reverse": effect("player.rate", -1),
    "pause": effect("player.rate", 0, "loop"),
    "forward": effect("player.rate", 2, "loop"),
    "slower": effect("player.speed", 0.5),
    "faster": effect("player.speed", 2),
    "normal_speed": effect("player.speed", 1, ">"),
    "loop": effect("player.looped", (100, 110), "I", 110, "O"),
    "previous_frame": moves_to(99),
    "next_frame": moves_to(101),
    "second_back": moves_to(70),
    "second_on": moves_to(130),
    "previous_event": moves_to(90, 150),
    "next_event": moves_to(200),
    "first_frame": moves_to(0),
    "last_frame": moves_to(299),
    "go_to": focuses("transport.go_to_field"),
    "last_edit": moves_to(100, "0", 10),
    # Timeline
    "zoom_in": effect("viewport.span_s", 2, view_seconds(2, 6)),
    "zoom_out": effect("viewport.span_s", 8, view_seconds(2, 6)),
    "zoom_all": effect(visible_seconds, (0, 10), view_seconds(2, 6)),
    "zoom_here": effect(visible_seconds, (2, 5)),
    "clock_time": effect(lambda analyst: analyst.transport.time_switch.text(), "clock", set_clock),
    # Image
    "zoom_face": effect("video.follows_face", True, wait_for_face),
    "zoom_video_in": effect(is_zoomed_in, True),
    "zoom_video_out": effect(is_zoomed_in, False, "zoom_video_in"),
    "fit_video": effect(is_zoomed_in, False, zoom_video),
    "adjust_picture": effect(lambda analyst: analyst.video.controls.reset.isVisible(), True),
    "reset_tone": effect("display.tone.is_neutral", True, brighten),
    "overlays": effect("display.overlays", False),
    # Review
    "next_unrated": moves_to(0),
    **{f"rate_{level}": effect(ratings, [("ORS", level)]) for level in range(5)},
    "remove_ors": effect(ratings, [], "Ctrl+2"),
    "enter_kss": focuses("annotations.ratings.kss"),
    "remove_kss": effect(ratings, [], "enter_kss", "7", "Return"),
    "explain_ors": effect(lambda analyst: analyst.annotations.explanation.isVisible(), True),
    "write_note": focuses("annotations.notes.field"),
    "notes": focuses("annotations.notes.table", "T", "A", "Return"),
    "thresholds": focuses("annotations.definitions.threshold"),
    "history": focuses("annotations.history.table"),
    "reviewer_name": opens("Your name"),
    "blind": effect("review.state.blind", True),
    "rest_open": effect(eye_state(100), ".", "blind", 100),
    "agreement": effect(lambda analyst: bool(analyst.second_reviewer.panel), True, label_blind),
    "next_disagreement": moves_to(90, label_blind),
    "keep_first": says("Settled the closure", "C", label_blind, "next_disagreement", look),
    "take_second": effect(eye_state(100), ".", label_blind, "next_disagreement", look),
    # Analysis
    "analyse": effect("review.state.up_to_date", True, settings(fully_open=((0, 3),))),
    "rerun": says("re-run"),
    "measure_again": effect("review.state.upgrade", None, use_earlier_rules),
    "models": effect(models_tab, 0),
    "retrain": opens("Retrain from my corrections"),
    "choose_driver": effect(lambda analyst: analyst.picker.isVisible(), True),
    "automatic_driver": effect(
        "review.state.settings.driver", None, settings(driver=DriverChoice(0, 0, 50, 50, None))
    ),
    "fully_open": effect("review.state.settings.fully_open", ((10, 10),), 10),
    "clear_fully_open": effect(
        "review.state.settings.fully_open", (), settings(fully_open=((4, 6),))
    ),
    "previous_change": effect(change_at_playhead, 0, rerun_with_changes, 0, *["next_change"] * 2),
    "next_change": effect(change_at_playhead, 1, rerun_with_changes, 0, "next_change"),
    "go_back": effect(events, [], rerun_with_changes),
    "cancel": effect("navigator.jobs", [], start_endless_job),
    "train": opens("Train a model on my drivers"),
    "predictors": effect(models_tab, 1),
    "predictors_as_before": effect(uses_a_model, True, remember_a_model),
    "ors_estimate": effect(uses_a_model, False, choose_a_model),
    # Study
    "show_study": effect("navigator.on_study", True, open_study, open_drive_of_study),
    "study_lists": effect(
        lambda analyst: analyst.navigator.study_session.page.tabs.currentIndex(), 1, open_study
    ),
    "review_all": effect("navigator.has_review", True, open_study),
    "analyse_all": effect(study_analysis_failed, ["new.mp4"], open_study),
    "analyse_selected": effect(study_analysis_failed, ["new.mp4"], open_study),
    "unqueue": effect(backlog_length, 0, open_study, queue_selected),
    # View
    "focus_queue_panel": focuses("queue_panel"),
    "show_queue_panel": hides_dock("Queue"),
    "show_eyes_panel": hides_dock("Eyes"),
    "show_timeline_panel": hides_dock("Timeline"),
    "show_drive_panel": hides_dock("Drive"),
    "unlock_panels": effect(lambda analyst: analyst.docks["Queue"].titleBarWidget(), None),
    "reset_layout": effect(lambda analyst: analyst.docks["Queue"].isHidden(), False, hide_queue),
    "full_screen": effect(lambda analyst: analyst.window.isFullScreen(), True),
    "keys": opens("Keys"),
    "search": opens("Search for a command"),
}


def test_every_key_has_an_expected_effect():
    assert {command.id for command in COMMANDS.values() if command.keys} <= EFFECTS.keys()


def prepare(analyst, step):
    if isinstance(step, int):
        analyst.go_to(step)
    elif isinstance(step, str):
        analyst.press(step)
        analyst.wait_for_jobs()
    else:
        step(analyst)


def restore(analyst):
    """Take back what a case of `SHARING` did."""
    player, cursor = analyst.player, analyst.workspace.queue.cursor
    while analyst.review.undo_text:
        analyst.window.commands["undo"].trigger()
    if cursor.looping:
        cursor.toggle_looping()
    cursor.set_view(QueueView())
    cursor.select_many(np.zeros(len(cursor.queue), bool), None)
    player.loop(None)
    player.set_speed(1)
    analyst.go_to(10)  # So that the next case's frame is drawn anew.
    analyst.session.clear_range()
    analyst.viewport.show_all()
    analyst.video.fit()
    analyst.video.setFocus()


def check_effect(analyst, id, key):
    (observe, expected, setup), commands, fired = EFFECTS[id], analyst.window.commands, []
    for step in (100, *setup):
        prepare(analyst, step)
    commands.refresh()  # Some steps change the review behind the window's back.
    listener = commands[id].triggered.connect(lambda: fired.append(id))
    assert observe(analyst) != expected, f"{id} would pass without the command"
    analyst.press(key or id)
    QObject.disconnect(listener)
    assert fired == [id], f"{key} did not trigger {id}"

    def has_effect():
        assert observe(analyst) == expected, f"{id}: {analyst.status()}"

    analyst.qtbot.waitUntil(has_effect, timeout=EFFECT_TIMEOUT_MS)
    while popup := QApplication.activePopupWidget() or QApplication.activeModalWidget():
        popup.close()


def list_ids(first, last):
    ids = list(EFFECTS)
    return ids[ids.index(first) : ids.index(last) + 1]


SHARING = {
    "dialogs": [*list_ids("open", "open_review"), *list_ids("trim", "export_report")],
    "other dialogs": ["reviewer_name", "models", "retrain", "predictors", "keys", "search"],
    "edit": list_ids("undo", "merge"),
    "queue": [*list_ids("next_row", "reject_not_visible"), "fix_blinks", "filter_queue", "gallery"],
    "playback": list_ids("play", "last_edit"),
    "view": list_ids("zoom_in", "overlays"),
    "review": list_ids("next_unrated", "history"),
    "layout": list_ids("focus_queue_panel", "full_screen"),
}
ALONE = {id: [id] for id in EFFECTS if not any(id in ids for ids in SHARING.values())}


@pytest.mark.slow
@pytest.mark.parametrize("name", SHARING | ALONE)
def test_a_key_has_its_effect(reviewing, analysed_video, monkeypatch, name):
    def demo(folder):
        yield Progress("Drawing", 1, 1)
        return analysed_video

    monkeypatch.setattr("lidwatch.core.video.demo.make_demo", demo)
    for id in (SHARING | ALONE)[name]:
        for key in COMMANDS[id].keys.split() or [None]:
            check_effect(reviewing, id, key)
            if name in SHARING:
                restore(reviewing)
