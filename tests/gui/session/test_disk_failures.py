"""Editing while the disk is full, the folder is gone or the recording changes."""

import os

import pytest
from support.numbered_video import numbered_video
from support.reviews import letters
from support.storage_failures import away, contents, cut_short, full_disk

from lidwatch.core.review.review import Review
from lidwatch.core.review.storage import database

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows moves no file that is open")
EDITS = "set_open", "add_blink", "confirm", "reject", "split", "undo", "rate_2"


def failure(analyst):
    banner = analyst.notices.failure
    return banner.message.text() if banner.isVisible() else ""


@pytest.mark.parametrize(
    ("mishap", "cause"), [(lambda _: full_disk(), "the disk is full"), (away, "folder is gone")]
)
def test_no_edit_is_shown_until_it_can_be_stored(reviewing, mishap, cause):
    review, notes = reviewing.review, reviewing.annotations.notes
    reviewing.press("2")
    reviewing.go_to(100)
    reviewing.qtbot.wait(20)  # A verdict is taken only on what has been drawn.
    shown, status = (
        (review.state.findings, review.state.ratings, len(review.history_steps)),
        reviewing.status(),
    )
    with mishap(review.folder):
        for name in EDITS:
            reviewing.notices.failure.set_message("")
            reviewing.window.commands[name].trigger()
            assert "was not made" in failure(reviewing) and cause in failure(reviewing), name
            assert (review.state.findings, review.state.ratings, len(review.history_steps)) == shown
            assert (reviewing.status(), reviewing.player.target) == (status, 100)
        reviewing.press("T")
        notes.field.setPlainText("Typed meanwhile")
        reviewing.press("Return")
        assert not review.state.notes
    reviewing.press("Return", "1")
    assert not failure(reviewing)
    stored = Review.open(review.folder, read_only=True)
    assert letters(stored) == letters(review)
    assert (stored.state.revision, stored.state.notes[0].text) == (3, "Typed meanwhile")


def test_a_note_that_cannot_be_stored_is_not_dropped_unasked(reviewing):
    reviewing.press("T")
    reviewing.annotations.notes.field.setPlainText("Half typed")
    folder = reviewing.review.folder
    with full_disk():
        assert not reviewing.window.close()
        assert "the disk is full" in reviewing.dialog().text()
        reviewing.press("Esc")
    assert reviewing.window.close()
    assert [note.text for note in Review.open(folder).state.notes] == ["Half typed"]


@pytest.mark.parametrize(
    "mishap",
    [lambda video: video.unlink(), lambda video: numbered_video(video, 299), cut_short],
    ids=["moved", "replaced", "cut short"],
)
def test_a_recording_that_changes_is_reported_and_plays_once_it_is_back(
    reviewing, analysed_video, mishap
):
    footage = analysed_video.read_bytes()
    mishap(analysed_video)
    reviewing.player.seek(280)
    reviewing.wait(lambda: "drive.mp4: " in failure(reviewing))
    assert reviewing.player.frame == 0
    analysed_video.write_bytes(footage)
    reviewing.go_to(281)


def test_a_newer_review_is_refused_untouched(analyst, analysed_video, monkeypatch):
    monkeypatch.setattr(database, "FORMAT_VERSION", 0)
    folder = analysed_video.with_name("drive.mp4.lidwatch")
    (folder / "review.lock").unlink(missing_ok=True)
    before = contents(folder.parent)
    for path in analysed_video, folder:
        analyst.window.open(path)
        analyst.wait_for_jobs()
        assert "made by a newer Lidwatch" in analyst.navigator.start_page.failure.text()
    assert contents(folder.parent) == before
