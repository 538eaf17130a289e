"""The starting state for each run of the kill test, and the checks after the kill."""

import json
import os
import re
import shutil
import sqlite3
import time
import zipfile
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import h5py
import numpy as np

from lidwatch.core.exchange.clips.cutting import plan_clips, write_clips
from lidwatch.core.exchange.clips.event_filter import EventFilter, make_clips
from lidwatch.core.exchange.clips.rendering import RenderOptions
from lidwatch.core.exchange.exporting.formats import FORMATS
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review import define_tag, load_cameras, load_tags, prepare_blind_review
from lidwatch.core.review.analysis import analyse
from lidwatch.core.review.model_store import FOLDER_VARIABLE, ModelStore
from lidwatch.core.review.review import Review
from lidwatch.core.review.storage import ReviewLog
from lidwatch.core.review.storage.database import FORMAT_VERSION
from lidwatch.core.sleepiness import RatingScale
from lidwatch.core.study import open_review
from lidwatch.core.study.pipeline import analyse_file
from lidwatch.core.utils import files
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.render import render_drive
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure
from lidwatch.core.video.sources import join_recordings
from lidwatch.core.video.sources.video_file import load_video

from .kills_victim import ATTACHED, OTHER_REVIEWS, PARTS, REVIEW, SEAT, TAGS, view_of

DRIVE = DriveScript(4, [ScriptedClosure(0.5), ScriptedClosure(1.6, hold=0.9), ScriptedClosure(3.3)])
FPS = 20
EXPORTS = "drive-export"
STORED = Path(__file__).parents[2] / "tests" / "data" / "reviews" / "format-1"
SPEED_ROWS = 2000


def half_written(home: Path, work: str) -> list[Path]:
    """Drafts of files and folders, and SQLite's journal for the work that is all edits."""
    found = []
    if work in ("editing", "importing", "tagging", "rating", "migrating", "attaching"):
        found += (home / OTHER_REVIEWS.get(work, REVIEW)).glob("*-journal")
    for folder in ".", REVIEW, EXPORTS, "models":
        with suppress(FileNotFoundError):
            found += [path for path in (home / folder).iterdir() if files.DRAFT.match(path.name)]
    return [path for path in found if work != "joining" or path.is_dir()]


class Scenario:
    """A drawn drive, and the outcome of each kind of work on it when nobody interferes."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._model = scratch, scratch / "model"
        os.environ[FOLDER_VARIABLE] = str(scratch / "home" / "models")
        video = self._model / "drive.mp4"
        finish(render_drive(DRIVE, video, DRIVE.times(FPS)))
        self._states = {}
        for driver, out in (SEAT, scratch / "seated"), (None, None):
            folder = finish(analyse_file(video, out, driver=driver)).folder
            self._states[driver] = Review.open(folder, read_only=True).state.model.state
        with Review.open(self._model / REVIEW) as review:
            review.confirm(review.state.events)
            review.set_eye_state(15, 28, EyeState.OPEN)
            prepare_blind_review(review.state, rater="Ann")
            self._old_log = list(ReviewLog(STORED / "review").entries())
            self.logged = defaultdict(
                lambda: 2, analysing=0, rating=0, migrating=len(self._old_log)
            )
            frames = np.arange(len(review.state.times))
            self._labels = [review.state.states, frames // 5 % 2 * 2, 2 - frames // 5 % 2 * 2]
            self._whole = _export_all(review, scratch / "whole")
        for number, states in enumerate(self._labels[1:]):
            rows = "".join(f"{n},{EyeState(state).label}\n" for n, state in enumerate(states))
            (self._model / f"labels{number}.csv").write_text(f"frame,eye_state\n{rows}")
        for name in TAGS:
            define_tag(self._model, name)
        self._write_files_to_attach()
        self._parts = shutil.copytree(self._model, scratch / "parts")
        self._joined = self._join_unbroken(scratch / "joined")

    def _write_files_to_attach(self) -> None:
        speed, warnings, road = (self._model / name for name in ATTACHED)
        times_s = np.linspace(0, 4, SPEED_ROWS)
        speed.write_text("time_s,speed_kmh\n" + "".join(f"{t},{50 + t}\n" for t in times_s))
        warnings.write_text("time_s,warning\n2.2,beep\n")
        finish(render_drive(DriveScript(4, []), road, DRIVE.times(5)))

    def _join_unbroken(self, scratch: Path) -> object:
        """Review a second part, and return the work that a join of the two must hold."""
        script, later = DriveScript(2, [ScriptedClosure(0.5, hold=0.9)]), self._parts / PARTS[1]
        finish(render_drive(script, later, script.times(FPS)))
        with Review.open(finish(analyse_file(later)).folder) as review:
            review.confirm(review.state.events)
            review.add_tag(TAGS[0], 30, 35)
            review.rate(RatingScale.ORS, 0, 39, 3)
            review.add_note(3, 4, "In the second part")
        drive = shutil.copytree(self._parts, scratch) / "joined.drive"
        finish(join_recordings(drive, [scratch / name for name in PARTS]))
        return _work_in(drive)

    def copy_for(self, work: str) -> Path:
        if work == "migrating":
            return shutil.copytree(STORED, self._scratch / "home" / STORED.name).parent
        if work == "joining":
            return shutil.copytree(self._parts, self._scratch / "home")
        unseen = shutil.ignore_patterns(REVIEW) if work == "analysing" else None
        return shutil.copytree(self._model, self._scratch / "home", ignore=unseen)

    def check(self, work: str, home: Path, shown: tuple[Any, ...]) -> None:
        for drive in home.glob("*.drive"):
            assert _work_in(drive) == self._joined, f"{drive.name} lacks some of its parts' work"
        with Review.open(home / OTHER_REVIEWS.get(work, REVIEW)) as review:
            assert not review.read_only, "the review is still locked"
            assert shown[0] <= review.state.revision, "an edit that was shown is missing"
            assert _view_at(review.folder, shown[0]) == shown, "the edits are not those shown"
            assert not any("damaged" in notice for notice in review.state.notices), (
                review.state.notices
            )
            if work == "importing":
                whole = any(np.array_equal(review.state.states, each) for each in self._labels)
                assert whole, "an import is half there"
            if work in ("analysing", "retraining"):
                self._check_goes_on(review, work)
            if work == "attaching":
                _check_attachments(review)
            if work == "migrating":
                self._check_migration(review)
            review.add_note(1, 1, "It can be edited again.")
        if work == "tagging":
            assert tuple(tag.name for tag in load_tags(home)) == TAGS, "a tag's definition is lost"
        errors = [entry.error for entry in ModelStore().entries()] if work == "retraining" else []
        assert not any(errors), errors
        for path in (home / EXPORTS).glob("*"):
            if not files.DRAFT.fullmatch(path.name):
                assert _contents(path) == self._whole[path.name], f"{path.name} is not whole"
                lacks_origin = path.suffix == ".csv" and not Path(f"{path}.origin.json").exists()
                assert not lacks_origin, f"{path.name} has no origin"
        _check_drafts_go(home)

    def _check_migration(self, review: Review) -> None:
        entries, old = review.history(), self._old_log
        assert entries[: len(old)] == old, "the old log has changed"
        with closing(sqlite3.connect(review.folder / "review.sqlite")) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
        assert version == (1 if entries == old else FORMAT_VERSION), "it is half migrated"

    def _check_goes_on(self, review: Review, work: str) -> None:
        finish(analyse(review.state.open_recording(), review.folder))
        review.reload()
        assert review.state.up_to_date, "the analysis cannot be finished"
        if work == "analysing":
            same = np.array_equal(
                review.state.model.state, self._states[review.state.settings.driver]
            )
            assert same, "the resumed analysis differs from an unbroken one"


def _check_attachments(review: Review) -> None:
    """Whatever is attached, now or after any number of undo steps, can be read whole."""
    while True:
        for channel in review.state.attachments.channels:
            values = channel.values_at(np.array([0.5, 3.5]))
            assert np.allclose(values, [50.5, 53.5], atol=0.01), "an attached signal is not whole"
        assert not (problems := finish(load_cameras(review.state)).problems), problems
        if not review.state.attachments.items or review.undo_text is None:
            return
        review.undo()


def _work_in(drive: Path) -> object:
    """Open a joined drive as the window does, and return the work that it took over."""
    review, _ = finish(open_review(drive, None))
    with review:
        state = review.state
        made = state.findings.verdicts, state.ratings, state.notes, state.up_to_date
        return state.states.tobytes(), state.findings.codes.tobytes(), *made


def _view_at(folder: Path, logged: int) -> tuple[Any, ...]:
    """Without a last change that was stored but not yet shown."""
    copy = folder.with_name("copy.lidwatch")
    copy.mkdir()
    with closing(sqlite3.connect(shutil.copy(folder / "review.sqlite", copy))) as log, log:
        log.execute("DELETE FROM log WHERE number > ?", [logged])
    return view_of(Review.open(copy, read_only=True))


def _check_drafts_go(home: Path) -> None:
    """From the review as it is opened; from elsewhere with the first write a day later."""
    for draft in half_written(home, "exporting"):
        assert draft.parent.name != REVIEW, "a draft is left in the review"
        os.utime(draft, (0, time.time() - files.ABANDONED_AFTER_S - 1))
        with files.atomic_write(draft.with_name("next")) as other:
            other.touch()
        assert not draft.exists(), "a draft is left for ever"


def _export_all(review: Review, folder: Path) -> dict[str, object]:
    for format in FORMATS.values():
        for ending in format.endings:
            finish(format.plan(review.state, folder / f"drive{ending}").job)
    clips = make_clips(EventFilter().select(review.state.events))
    finish(
        write_clips(
            plan_clips(
                review.state.open_recording(), clips, folder, options=RenderOptions(review.state)
            ),
            {},
        )
    )
    whole = {path.name: _contents(path) for path in folder.iterdir()}
    assert None not in whole.values()
    return whole


def _contents(path: Path) -> object:
    """What tells a whole file, leaving out its dates and paths. None if it cannot be read."""
    with suppress(Exception):
        match path.suffix:
            case ".csv":
                return path.read_bytes()
            case ".json":
                return type(json.loads(path.read_bytes()))
            case ".mp4":
                clip = load_video(path)
                return len(clip.times), clip.warnings
            case ".eaf":
                return len(list(ElementTree.parse(path).iter()))
            case ".xlsx":
                with zipfile.ZipFile(path) as book:
                    return book.testzip(), book.namelist()
            case ".h5":
                with h5py.File(path) as file:
                    return list(file)
            case ".html" | ".pdf":
                return re.findall(rb"(</html>|%%EOF)\s*\Z", path.read_bytes())[0]
    return None
