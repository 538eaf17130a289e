"""Finding, locking and reading review folders."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from support.reviews import analysed, letters, model_of, recording_at, review_of, steady

from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.review import Review
from lidwatch.core.review.storage.folder import is_review, review_folder
from lidwatch.core.utils.errors import LidwatchError

TIMES = steady(10)
EDITED = "??CC??????"


def edited(path, out=None, content=b"footage"):
    with Review.for_recording(recording_at(path, TIMES, content), out) as review:
        review.add_blink(2, 3)
    return review.folder


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def execute(folder, statement):
    with closing(sqlite3.connect(folder / "review.sqlite")) as database, database:
        database.execute(statement)


def test_the_folder_is_named_after_the_recording(tmp_path):
    path = tmp_path / "natt kör #1 100%.mp4"
    assert edited(path) == review_folder(path) == tmp_path / f"{path.name}.lidwatch"
    assert is_review(review_folder(path))
    assert not is_review(path)


@pytest.mark.parametrize("content", [b"footage", b"other footage"])
def test_namesakes_never_share_a_review(tmp_path, content):
    out, a, b = tmp_path / "out", tmp_path / "a" / "drive.mp4", tmp_path / "b" / "drive.mp4"
    folders = [edited(a, out), edited(b, out, content)]
    assert [folder.name for folder in folders] == ["drive.mp4.lidwatch", "drive.mp4.2.lidwatch"]
    assert [review_folder(a, out), review_folder(b, out)] == folders


def test_namesakes_that_arrive_together_get_a_review_each(tmp_path):
    paths = [tmp_path / str(number) / "drive.mp4" for number in range(6)]
    with ThreadPoolExecutor(len(paths)) as pool:
        folders = list(pool.map(lambda path: edited(path, tmp_path / "out"), paths))
    assert [Review.open(folder).state.recording_path for folder in folders] == paths


def test_a_replaced_recording_gets_a_new_review_and_the_old_one_is_kept(tmp_path):
    old = edited(tmp_path / "drive.mp4")
    before = contents(old)
    review = Review.for_recording(recording_at(tmp_path / "drive.mp4", TIMES, b"other footage"))
    assert not review.state.corrected.any()
    assert f"kept in {old.name}" in review.state.notices[0]
    assert contents(old) == before


def test_a_moved_or_renamed_pair_still_opens(tmp_path):
    edited(tmp_path / "a" / "drive.mp4")
    moved = (tmp_path / "a").rename(tmp_path / "b")
    assert (
        Review.open(moved / "drive.mp4.lidwatch", True).state.recording_path == moved / "drive.mp4"
    )
    folder = (moved / "drive.mp4.lidwatch").rename(moved / "night.mp4.lidwatch")
    path = (moved / "drive.mp4").rename(moved / "night.mp4")
    assert Review.open(folder, True).state.recording_path == path
    assert letters(Review.for_recording(recording_at(path, TIMES))) == EDITED


def test_a_recording_that_moved_alone_finds_its_review_under_out(tmp_path):
    folder = edited(tmp_path / "a" / "drive.mp4", tmp_path / "out")
    path = (tmp_path / "a").rename(tmp_path / "b") / "drive.mp4"
    Review.for_recording(recording_at(path, TIMES), tmp_path / "out").close()
    review = Review.open(folder)
    assert (review.state.recording_path, letters(review)) == (path, EDITED)
    with pytest.raises(LidwatchError, match="not the footage"):
        review.relink(recording_at(tmp_path / "other.mp4", TIMES, b"other footage"))


def test_a_folder_that_cannot_be_made_points_to_out(tmp_path):
    (tmp_path / "drive.mp4.lidwatch").write_text("in the way")
    with pytest.raises(LidwatchError, match=r"cannot create the review: .*--out"):
        edited(tmp_path / "drive.mp4")


def test_a_second_writer_may_only_read(tmp_path):
    folder = edited(tmp_path / "drive.mp4")
    with Review.open(folder), Review.open(folder) as second:
        assert letters(second) == EDITED
        with pytest.raises(LidwatchError, match="open for editing somewhere else"):
            second.undo()
    assert not Review.open(folder).read_only


def test_reading_takes_no_lock_and_writes_nothing(tmp_path):
    folder = edited(tmp_path / "drive.mp4")
    (tmp_path / "drive.mp4").unlink()
    before = contents(folder)
    with Review.open(folder, read_only=True) as review:
        assert (letters(review), contents(folder)) == (EDITED, before)
        assert not Review.open(folder).read_only


HALF_WRITTEN = """
import pathlib, sqlite3, sys
from lidwatch.core.review.review import Review
review = Review.open(pathlib.Path(sys.argv[1]))
review.add_blink(7, 7)
database = sqlite3.connect(review.folder / "review.sqlite")
database.execute("PRAGMA cache_size = 1")
database.execute("INSERT INTO log VALUES (99, '', '', 'edit', zeroblob(1000000))")
print(flush=True)
input()
"""


def test_a_killed_program_leaves_its_edits_and_no_lock(tmp_path):
    folder = edited(tmp_path / "drive.mp4")
    command = [sys.executable, "-c", HALF_WRITTEN, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        program.stdout.readline()
        program.kill()
    assert (folder / "review.sqlite-journal").exists()
    assert letters(Review.open(folder, read_only=True)) == "??CC???C??"
    assert not Review.open(folder).read_only


def test_a_full_disk_changes_nothing(tmp_path, monkeypatch):
    review, connect = review_of(tmp_path, "..CC.."), sqlite3.connect

    def with_no_room(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 1")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", with_no_room)
        with pytest.raises(LidwatchError, match="the disk is full"):
            review.reject(review.state.events, "a reason too long for the last page " * 500)
    assert (letters(review), review.undo_text) == ("..CC..", None)
    review.reject(review.state.events)
    assert len(review.history()) == 1


def test_a_vanished_folder_changes_nothing(tmp_path):
    review = review_of(tmp_path, "......")
    review.add_blink(2, 3)
    shutil.rmtree(review.folder)
    for change in review.undo, lambda: review.add_blink(0, 5):
        with pytest.raises(LidwatchError, match="folder is gone"):
            change()
    assert (letters(review), review.undo_text) == ("..CC..", "Add blink")
    review.close()
    assert not review.folder.exists()


def test_a_change_behind_the_lock_is_noticed(tmp_path):
    review = review_of(tmp_path, "......")
    execute(review.folder, "INSERT INTO log VALUES (1, '', '', 'undo', '{}')")
    with pytest.raises(LidwatchError, match="another program has changed"):
        review.add_blink(2, 3)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 99", "newer Lidwatch"),
        ("PRAGMA application_id = 5", "not a Lidwatch review"),
        ("DELETE FROM recording", "damaged"),
        ("UPDATE recording SET times = x'00'", "damaged"),
        ("UPDATE log SET details = '[]'", "damaged"),
        ("UPDATE log SET details = replace(details, '3', '300')", "damaged"),
        ("UPDATE log SET action = 'redo'", "damaged"),
        ("DROP TABLE log", "tables have been altered"),
    ],
)
def test_a_newer_or_damaged_review_is_refused_untouched(tmp_path, statement, message):
    folder = edited(tmp_path / "drive.mp4")
    execute(folder, statement)
    before = contents(folder)["review.sqlite"]
    for attempt in lambda: Review.open(folder), lambda: edited(tmp_path / "drive.mp4"):
        with pytest.raises(LidwatchError, match=message):
            attempt()
    assert contents(folder)["review.sqlite"] == before


@pytest.mark.parametrize("name", ["signals.h5", "states.h5"])
def test_damaged_machine_output_is_told_and_keeps_nobody_out(tmp_path, name):
    folder = edited(tmp_path / "drive.mp4")
    save_states(folder, model_of("." * 10))
    (folder / name).write_bytes(b"rubbish")
    review = Review.open(folder)
    (notice,) = review.state.notices
    assert name in notice
    assert letters(review) == (EDITED if name == "states.h5" else "..CC......")
    review.show_results(analysed(TIMES), model_of("." * 10))
    assert review.state.notices == []


@pytest.mark.parametrize(
    ("signals", "notice"),
    [
        ({"analysed": 0}, "not been analysed"),
        ({"analysed": 6}, "unknown from 00:00:00.200 on"),
        ({"head_pose": np.full((10, 3), np.nan)}, "No face was found"),
        ({}, "eyes could not be seen"),
    ],
)
def test_notices(tmp_path, signals, notice):
    recording = recording_at(tmp_path / "drive.mp4", TIMES, warnings=("Cut short.",))
    review = Review.for_recording(recording)
    review.show_results(analysed(TIMES, **signals), model_of("?" * 10))
    warning, about_analysis = review.state.notices
    assert warning == "Cut short."
    assert notice in about_analysis
