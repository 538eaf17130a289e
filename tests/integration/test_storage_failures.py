"""Full disks, lost shares, changed videos and newer formats lose nothing."""

import os
import shutil
import sqlite3
from contextlib import closing

import h5py
import pytest
from click.testing import CliRunner
from support.numbered_video import numbered_video
from support.storage_failures import away, contents, cut_short, full_disk
from support.stored_reviews import REVIEW, STORED_REVIEWS

from lidwatch.cli.main import main
from lidwatch.core.exchange.clips.cutting import Clip, plan_clips, write_clips
from lidwatch.core.review.analysis import analyse, rerun, rerun_or_rebuild
from lidwatch.core.review.review import Review
from lidwatch.core.signals.store import StoredSignals, load_signals
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.sources.video_file import load_video

IMPORT = "import", "drive.mp4", "kss.csv", "--yes"
CHANGES = IMPORT, ("rerun", "drive.mp4"), ("analyze", "drive.mp4", "--driver-id", "x")
CLIPS = "export", "drive.mp4.lidwatch", "--clips", "clips"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(STORED_REVIEWS / "format-1" / "drive.mp4", tmp_path)
    (tmp_path / "kss.csv").write_text("time_s,kss\n5,3\n")
    return shutil.copytree(STORED_REVIEWS / "format-1" / REVIEW, tmp_path / "drive.mp4.lidwatch")


def failure(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 1
    return result.stderr.splitlines()[-1]


def test_a_full_disk_is_named_by_each_command(folder):
    Review.open(folder).close()
    before = contents(folder.parent)
    with full_disk():
        for command in *CHANGES, ("export", "drive.mp4", "--events", "events.csv"):
            assert failure(*command).endswith(("disk is full", "no space left on device"))
    assert contents(folder.parent) == before


def test_each_command_says_that_another_program_has_the_review(folder):
    with Review.open(folder):
        for command in CHANGES:
            assert "open for editing somewhere else" in failure(*command)


@pytest.mark.parametrize("newer", ["review.sqlite", "with a log ahead", "signals.h5", "states.h5"])
def test_a_newer_review_is_left_byte_for_byte(folder, newer):
    if newer.endswith(".h5"):
        with h5py.File(folder / newer, "r+") as file:
            file.attrs["format_version"] = 99
    else:
        with closing(sqlite3.connect(shutil.copy(folder / "review.sqlite", "newer"))) as database:
            database.execute("PRAGMA user_version = 99")
            if newer == "with a log ahead":
                database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE more (column)")
                shutil.copy("newer-wal", folder / "review.sqlite-wal")
            shutil.copy("newer", folder / "review.sqlite")
    before = contents(folder), folder.stat().st_mtime_ns
    for command in *CHANGES, CLIPS, ("agreement", "drive.mp4"):
        assert "made by a newer Lidwatch (format 99)" in failure(*command)
    CliRunner().invoke(main, ["export", ".", "--summary", "summary.csv"], catch_exceptions=False)
    assert (contents(folder), folder.stat().st_mtime_ns) == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda video: video.rename("elsewhere.mp4"), "no such file"),
        (lambda video: numbered_video(video, 150), "replaced or changed"),
        (cut_short, "replaced or changed"),
    ],
    ids=["moved", "replaced", "cut short"],
)
def test_no_clip_is_made_of_other_footage_but_tables_are_still_exported(folder, change, cause):
    review, video = Review.open(folder, read_only=True), folder.with_name("drive.mp4")
    plan = plan_clips(
        review.state.open_recording(), [Clip(100, 149, "late")], folder.with_name("clips")
    )
    before = contents(folder)
    change(video)
    assert cause in failure(*CLIPS)
    assert (cause if video.exists() else "not found") in failure(*IMPORT)
    with pytest.raises(LidwatchError, match=r"drive\.mp4: (cannot read|the file has changed)"):
        finish(write_clips(plan, {}))
    assert not list(folder.parent.glob("clips/*"))
    assert CliRunner().invoke(main, [*CLIPS[:2], "--events", "events.csv"]).exit_code == 0
    assert contents(folder) == before


def test_frames_cut_off_during_an_analysis_are_not_stored_as_faceless(tmp_path):
    recording = load_video(numbered_video(tmp_path / "drive.mkv", 30))
    with Review.for_recording(recording) as review:
        job = analyse(recording, review.folder)
        next(job)
        cut_short(recording.path)
        with pytest.raises(LidwatchError, match="has changed since it was opened"):
            finish(job)
        assert load_signals(review.folder) is None


@pytest.mark.skipif(os.name == "nt", reason="Windows renames no folder with an open file")
def test_an_analysis_stops_while_its_share_is_away_and_then_goes_on(tmp_path):
    recording = load_video(numbered_video(tmp_path / "drive.mp4", 10))
    with Review.for_recording(recording, tmp_path / "share") as review:
        job = analyse(recording, review.folder)
        next(job)
        with away(tmp_path / "share"), pytest.raises(LidwatchError, match="cannot write"):
            finish(job)
        finish(analyse(recording, review.folder))
        review.reload()
        assert review.state.up_to_date


def test_an_older_copy_put_back_under_an_editor_is_not_damaged(folder):
    with Review.open(folder) as review:
        review.undo()
        shutil.copy(STORED_REVIEWS / "format-1" / REVIEW / "review.sqlite", folder)
        with pytest.raises(LidwatchError, match="another program has changed"):
            review.undo()
    assert Review.open(folder).state.revision == review.state.revision - 1


def test_a_rerun_rebuilds_signals_whose_damage_opening_does_not_see(tmp_path):
    recording = load_video(numbered_video(tmp_path / "drive.mp4", 10))
    finish(analyse(recording, tmp_path))
    with h5py.File(tmp_path / "signals.h5", "r+") as file:
        file["embedding"] = file.pop("embedding")[..., :-1]
    assert load_signals(tmp_path).is_complete
    with pytest.raises(LidwatchError, match="is damaged"):
        finish(rerun(tmp_path))
    finish(rerun_or_rebuild(recording, tmp_path))
    assert StoredSignals.load(tmp_path).signals.is_complete
