from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from support.corrected_reviews import (
    BLINKS,
    GLINTS,
    SHALLOW,
    SLEEP,
    close_shallow,
    erring_review,
    events_at,
    frames_of,
)

from lidwatch.cli.main import main
from lidwatch.core.eyes.classification import classify
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.model_store import ModelSource, ModelStore
from lidwatch.core.signals.store import load_signals
from lidwatch.core.training.corrections.labelled_frames import LabelledFrames
from lidwatch.core.training.corrections.retrain import retrain_classifier
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish

OTHER_NET = ["eye_net.tflite 000000000000"]


@pytest.fixture
def review(tmp_path):
    with erring_review(tmp_path) as review:
        yield review


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("LIDWATCH_MODELS", str(tmp_path / "models"))
    return ModelStore()


def retrained(*reviews):
    return finish(retrain_classifier([review.folder for review in reviews]))


def states_under(classifier, review):
    return classify(load_signals(review.folder, embedding=True), classifier).state


def test_corrections_carry_over_to_frames_that_nobody_reviewed(review):
    close_shallow(review)
    retraining = retrained(review)
    expected = review.state.model.state.copy()
    assert (expected[frames_of(SHALLOW)] == EyeState.PARTIAL).all()
    expected[frames_of(SHALLOW)] = EyeState.CLOSED
    assert (states_under(retraining.classifier, review) == expected).all()
    assert retraining.comparison.verdict.startswith("Better: wrong on 0 of 40")
    assert "48 would change" in retraining.comparison.remarks[0]


def test_a_reviewer_who_only_rejects_keeps_the_real_closures(review):
    review.reject(events_at(review, GLINTS[:5]))
    states = states_under(retrained(review).classifier, review)
    assert (states[frames_of(GLINTS)] == EyeState.OPEN).all()
    assert (states[frames_of([*BLINKS, SLEEP])] == EyeState.CLOSED).all()


def test_rejecting_every_event_does_not_teach_that_eyes_never_close(review):
    review.reject(list(review.state.events))
    retraining = retrained(review)
    assert (states_under(retraining.classifier, review) == review.state.model.state).all()
    assert not retraining.comparison.better


def test_no_correction_unlearns_a_long_closure_that_both_measures_agree_on(review):
    review.reject(events_at(review, [*GLINTS, *BLINKS[1:], SLEEP]))
    review.confirm(events_at(review, BLINKS[:1]))
    states = states_under(retrained(review).classifier, review)
    assert (states[frames_of(BLINKS[1:])] == EyeState.OPEN).mean() > 0.9
    assert (states[frames_of([SLEEP])] == EyeState.CLOSED).all()


def test_a_reviewer_who_only_confirms_changes_nothing_and_is_told_so(review):
    review.confirm(events_at(review, [*BLINKS, SLEEP]))
    retraining = retrained(review)
    assert (states_under(retraining.classifier, review) == review.state.model.state).all()
    assert retraining.comparison.verdict.startswith("No better")
    assert "reviewed as open or partial" in retraining.comparison.remarks[-1]


def test_an_interval_is_never_scored_by_a_model_that_learned_from_it(review):
    review.reject(events_at(review, GLINTS[:1]))
    review.confirm(events_at(review, [SLEEP]))
    assert retrained(review, review).comparison.rows[0] == ("Open", 8, 8, 8)


def test_undone_unknown_and_few_corrections_are_too_little(review):
    review.set_eye_state(30, 34, EyeState.CLOSED)
    review.set_eye_state(300, 400, EyeState.UNKNOWN)
    review.set_eye_state(600, 700, EyeState.OPEN)
    review.undo()
    with pytest.raises(LidwatchError, match=r"too little.*\(now 5\).*\(now 1\)"):
        retrained(review)


def test_a_long_interval_is_divided_but_never_inside_a_closure(review):
    review.set_eye_state(0, 699, EyeState.OPEN)
    review.set_eye_state(290, 320, EyeState.CLOSED)
    intervals = LabelledFrames.from_review(review.folder).intervals
    assert [(frames[0], frames[-1]) for frames in intervals] == [(0, 320), (321, 599), (600, 699)]


def test_reviews_are_pooled(review, tmp_path):
    with erring_review(tmp_path / "other") as other:
        close_shallow(review, 2)
        close_shallow(other, 2)
        assert retrained(review, other).comparison.rows[-1][:3] == ("All", 32, 32)


def test_signals_of_another_eye_net_are_refused(review, tmp_path):
    close_shallow(review)
    with erring_review(tmp_path / "other", OTHER_NET) as other:
        with pytest.raises(LidwatchError, match="another version of the eye net"):
            retrained(review, other)
        with pytest.raises(LidwatchError, match="another version of the eye net"):
            states_under(retrained(review).classifier, other)


@pytest.mark.parametrize("corrupt", [lambda w: w[1:], lambda w: w * np.nan, lambda w: w + 1e30])
def test_unfit_weights_are_refused_by_name(review, store, tmp_path, corrupt):
    close_shallow(review)
    model = retrained(review).to_model_file("Mine")
    replace(model, arrays={"weights": corrupt(model.arrays["weights"])}).save(tmp_path / "bad")
    with pytest.raises(LidwatchError, match="bad: is damaged"):
        store.import_file(tmp_path / "bad")


def train(review, *options):
    arguments = ["train", "corrections", str(review.folder), *options]
    return CliRunner().invoke(main, arguments, catch_exceptions=False).output


def test_the_command_keeps_a_model_only_if_it_is_accepted_and_better(review, store):
    review.confirm(events_at(review, BLINKS[:5]))
    assert "No better" in train(review, "--accept")
    close_shallow(review)
    assert "Use --accept" in train(review)
    assert not store.folder.exists()
    output = train(review, "--accept", "--name", "Night shift")
    (entry,) = [entry for entry in store.entries() if entry.source is ModelSource.USER]
    assert entry.card.name == "Night shift"
    assert entry.key in output
    states = states_under(store.classifier(entry.key), review)
    assert (states[frames_of(SHALLOW)] == EyeState.CLOSED).all()
