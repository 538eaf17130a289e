"""A `ReviewState` never changes, and a blind one holds nothing of the model's."""

import shutil
from dataclasses import FrozenInstanceError, fields
from datetime import datetime

import numpy as np
import pytest
from support.predictors import forest
from support.reviews import letters, review_of
from support.stored_reviews import REVIEW, STORED_REVIEWS

from lidwatch.core.events.definitions import Definitions
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.predictors import LoadedModel
from lidwatch.core.review.review import Review
from lidwatch.core.review.settings import AnalysisSettings
from lidwatch.core.review.state import ReviewState
from lidwatch.core.review.storage.log import LogAction, ReviewLog
from lidwatch.core.sleepiness.ratings import RatingScale
from lidwatch.core.utils.errors import LidwatchError

STATES = "......pCCCp........." * 3
CHANGES = {
    "label": lambda review: review.set_eye_state(0, 12, EyeState.OPEN),
    "verdict": lambda review: review.reject(review.state.events, "glare"),
    "rating": lambda review: review.rate(RatingScale.KSS, 0, 20, 7),
    "note": lambda review: review.add_note(1, 2, "sun"),
    "trim": lambda review: review.trim(15, 40),
    "clock": lambda review: review.set_clock(datetime(2024, 1, 1)),
    "driver id": lambda review: review.set_driver_id("7"),
    "definitions": lambda review: review.set_definitions(Definitions(microsleep_ms=900)),
    "settings": lambda review: review.configure(AnalysisSettings("ear")),
    "predictor": lambda review: review.use_predictor(LoadedModel.load(forest())),
}


def describe(state):
    annotations = state.ratings, state.notes, state.clock_start, state.driver_id
    settings = state.trim_range, state.definitions, state.settings, state.predictions
    corrections = state.findings.codes.tolist(), dict(state.findings.verdicts)
    return *annotations, *settings, *corrections


@pytest.fixture
def review(tmp_path):
    with review_of(tmp_path, STATES) as review:
        yield review


@pytest.fixture
def stored(tmp_path):
    """A review folder of format 1, with a second reviewer's folder in it."""
    return shutil.copytree(STORED_REVIEWS / "format-1", tmp_path / "copy") / REVIEW


@pytest.mark.parametrize("change", CHANGES.values(), ids=list(CHANGES))
def test_a_change_makes_a_new_state_and_leaves_the_old_one_alone(review, change):
    old = review.state
    before = describe(old)
    change(review)
    assert (describe(old), letters(old), old.revision) == (before, STATES, 0)
    assert describe(review.state) != before
    assert review.state.revision == 1


def test_a_state_cannot_be_set_and_reading_it_changes_nothing(review):
    review.use_predictor(LoadedModel.load(forest()))
    review.add_blink(1, 2)
    state = review.state
    before = dict(vars(state))
    for name in dir(state):
        getattr(state, name)
    assert vars(state).keys() == before.keys()
    assert all(vars(state)[name] is value for name, value in before.items())
    with pytest.raises(FrozenInstanceError):
        state.driver_id = "7"


def test_a_review_does_not_mirror_its_state(review):
    names = {field.name for field in fields(ReviewState)} | set(dir(ReviewState))
    mirrored = {name for name in names if not name.startswith("_") and hasattr(review, name)}
    assert mirrored == {"folder"}


def test_parts_that_a_change_does_not_touch_stay_the_same_objects(review):
    old = review.state
    review.add_note(1, 2, "sun")
    noted = review.state
    review.add_blink(1, 2)
    assert noted.findings is old.findings
    assert review.state.notes is noted.notes
    assert review.state.model is old.model


@pytest.mark.parametrize("linked", [False, True])
def test_a_second_reviewers_folder_opens_blind(stored, tmp_path, linked):
    folder, main = stored / "second-reviewer", Review.open(stored, read_only=True).state
    if linked:
        (tmp_path / "link").symlink_to(folder)
    state = Review.open(tmp_path / "link" if linked else folder, read_only=True).state
    assert (state.blind, main.blind) == (True, False)
    assert (state.trim_range, state.clock_start) == (main.trim_range, main.clock_start)
    assert state.recording_path == main.recording_path
    np.testing.assert_array_equal(state.signals.ear, main.signals.ear)
    assert (state.model.state == EyeState.UNKNOWN).all()
    hidden = state.model.confidence, state.signals.closed_score, state.signals.visibility
    assert all(np.isnan(values).all() for values in hidden)
    assert (state.notes, state.driver_id, state.model.provenance) == ((), "", {})


@pytest.mark.parametrize("name", ["trim", "clock", "settings", "predictor"])
def test_a_blind_review_refuses_what_belongs_to_the_main_one(stored, name):
    with Review.open(stored / "second-reviewer") as blind:
        before = blind.state
        with pytest.raises(LidwatchError, match=r"first review's|labelling blind"):
            CHANGES[name](blind)
        assert blind.state is before


def test_a_model_in_a_blind_log_is_not_used(stored):
    folder, ref = stored / "second-reviewer", LoadedModel.load(forest()).ref
    log = ReviewLog(folder)
    details = {"model": ref.to_json(), "used": True}
    log.append(log.last_entry()[0] + 1, "second", LogAction.PREDICT, details)
    assert Review.open(folder, read_only=True).state.predictions == ()


def test_a_blind_review_follows_the_main_trim_on_reloading(stored):
    with Review.open(stored) as main, Review.open(stored / "second-reviewer") as blind:
        main.trim(40, 100)
        blind.reload()
        assert blind.state.trim_range == (40, 100)
        assert np.flatnonzero(blind.state.labelled).tolist() == list(range(40, 81))
