"""The starting state for each run of the kill test, and the checks after the kill."""

import json
import os
import re
import shutil
import sqlite3
import time
import zipfile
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
from lidwatch.core.review.analysis import analyse
from lidwatch.core.review.model_store import FOLDER_VARIABLE, ModelStore
from lidwatch.core.review.review import Review
from lidwatch.core.study.pipeline import analyse_file
from lidwatch.core.utils import files
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.render import render_drive
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure
from lidwatch.core.video.sources.video_file import load_video

from .kills_victim import SEAT, view_of

DRIVE = DriveScript(4, [ScriptedClosure(0.5), ScriptedClosure(1.6, hold=0.9), ScriptedClosure(3.3)])
FPS = 20
REVIEW, EXPORTS = "drive.mp4.lidwatch", "drive-export"


def half_written(home: Path, work: str) -> list[Path]:
    """SQLite's journal for the work that is all edits, and drafts for the rest."""
    if work in ("editing", "importing"):
        return list((home / REVIEW).glob("*-journal"))
    found = []
    for folder in REVIEW, EXPORTS, "models":
        with suppress(FileNotFoundError):
            found += [path for path in (home / folder).iterdir() if files.DRAFT.match(path.name)]
    return found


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
            self.logged = dict.fromkeys(("editing", "retraining", "importing", "exporting"), 2)
            self.logged["analysing"] = 0
            frames = np.arange(len(review.state.times))
            self._labels = [review.state.states, frames // 5 % 2 * 2, 2 - frames // 5 % 2 * 2]
            self._whole = _export_all(review, scratch / "whole")
        for number, states in enumerate(self._labels[1:]):
            rows = "".join(f"{n},{EyeState(state).label}\n" for n, state in enumerate(states))
            (self._model / f"labels{number}.csv").write_text(f"frame,eye_state\n{rows}")

    def copy_for(self, work: str) -> Path:
        unseen = shutil.ignore_patterns(REVIEW) if work == "analysing" else None
        return shutil.copytree(self._model, self._scratch / "home", ignore=unseen)

    def check(self, work: str, home: Path, shown: tuple[Any, ...]) -> None:
        with Review.open(home / REVIEW) as review:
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
            review.add_note(0, 0, "It can be edited again.")
        errors = [entry.error for entry in ModelStore().entries()] if work == "retraining" else []
        assert not any(errors), errors
        for path in (home / EXPORTS).glob("*"):
            if not files.DRAFT.fullmatch(path.name):
                assert _contents(path) == self._whole[path.name], f"{path.name} is not whole"
                lacks_origin = path.suffix == ".csv" and not Path(f"{path}.origin.json").exists()
                assert not lacks_origin, f"{path.name} has no origin"
        _check_drafts_go(home)

    def _check_goes_on(self, review: Review, work: str) -> None:
        finish(analyse(review.state.open_recording(), review.folder))
        review.reload()
        assert review.state.up_to_date, "the analysis cannot be finished"
        if work == "analysing":
            same = np.array_equal(
                review.state.model.state, self._states[review.state.settings.driver]
            )
            assert same, "the resumed analysis differs from an unbroken one"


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
