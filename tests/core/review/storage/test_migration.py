"""A review of format 1 changes only when it is edited, and colleagues can edit any review."""

import os
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest
from support.reviews import listed, review_of
from support.stored_reviews import REVIEW, STORED_REVIEWS

from lidwatch import api
from lidwatch.core.eyes import save_states
from lidwatch.core.review import Review, prepare_blind_review
from lidwatch.core.review.storage import LogAction, ReviewLog
from lidwatch.core.review.storage.database import connect
from lidwatch.core.utils import LidwatchError

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a umask")


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(STORED_REVIEWS / "format-1", tmp_path / "old") / REVIEW


def version(folder):
    with closing(sqlite3.connect(folder / "review.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path: path.read_bytes() for path in files}


def test_opening_reading_and_exporting_change_nothing(old, tmp_path):
    before = contents(old)
    with Review.open(old) as review:
        review.relink(review.state.open_recording())
    review = api.open_review(old)
    review.export("xlsx", tmp_path / "all.xlsx")
    assert review.agreement()["microsleeps_judged"] == 0
    assert review.clock_confirmed
    assert contents(old) == before


def test_the_first_edit_raises_the_format_and_keeps_all_the_rest(old):
    with Review.open(old) as review:
        history, events, clock = review.history(), listed(review), review.state.clock_start
        review.set_clock(None)
    assert (version(old), version(old / "second-reviewer")) == (2, 1)
    with Review.open(old) as review:
        assert (review.history()[:-1], listed(review)) == (history, events)
        assert review.state.clock_start is None
        review.undo()
        assert review.state.confirmed_clock_start == clock


def test_an_edit_that_is_refused_does_not_raise_the_format(old):
    with pytest.raises(LidwatchError, match="another program"):
        ReviewLog(old).append(1, "late", LogAction.IDENTIFY, {"driver_id": ""})
    assert version(old) == 1


@posix_only
@pytest.mark.parametrize(
    ("folder", "before", "after"),
    [(0o775, 0o644, 0o664), (0o755, 0o644, 0o644), (0o775, 0o600, 0o600)],
)
def test_migrating_lets_in_the_group_that_may_write_to_the_folder(old, folder, before, after):
    old.chmod(folder)
    (old / "review.sqlite").chmod(before)
    with Review.open(old) as review:
        review.set_conclusion("Fit")
    assert stat.S_IMODE((old / "review.sqlite").stat().st_mode) == after


@posix_only
@pytest.mark.parametrize("umask", [0o002, 0o077])
def test_every_file_of_a_review_follows_the_umask(tmp_path, umask):
    previous = os.umask(umask)
    try:
        with review_of(tmp_path, "..CC..") as review:
            save_states(review.folder, review.state.model)
            prepare_blind_review(review.state, rater="Ann")
            with connect(review.folder / "review.sqlite", "write") as database:
                database.execute("BEGIN")
                database.execute("DELETE FROM recording")
                modes = {path: path.stat().st_mode for path in review.folder.rglob("*")}
    finally:
        os.umask(previous)
    assert {"review.sqlite-journal", "review.lock"} <= {path.name for path in modes}
    for path, mode in modes.items():
        assert stat.S_IMODE(mode) == (0o777 if stat.S_ISDIR(mode) else 0o666) & ~umask, path
