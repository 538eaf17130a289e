"""Retraining learns a driver's looks down, and is never called better if it loses sleep."""

from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from support.corrected_reviews import (
    BLINKS,
    FRAMES,
    GLANCES,
    SLEEPS,
    events_at,
    frames_of,
    glancing_review,
    store_analysis,
)
from support.drives import render_video, reviewed
from support.earlier_reviews import earlier_review
from support.reviews import recording_at, steady

from lidwatch.cli.main import main
from lidwatch.core.eyes.classifiers.retrained import (
    FEATURE_COUNT,
    RetrainedClassifier,
    eye_net_version,
)
from lidwatch.core.eyes.kinds import EventKind
from lidwatch.core.eyes.states import Detection, EyeState
from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.review.review import Review
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.study.pipeline import rerun_review
from lidwatch.core.training.corrections import retrain
from lidwatch.core.training.corrections.closure_checks import Outcome, measure_drawn_closures
from lidwatch.core.training.corrections.retrain import retrain_classifier
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure

pytestmark = pytest.mark.slow


@pytest.fixture
def review(tmp_path):
    with glancing_review(tmp_path) as review:
        yield review


def retrained(review):
    return finish(retrain_classifier([review.folder]))


def counted_after(retraining, review):
    """Use the model on the review, and return where its microsleeps then start."""
    review.close()
    finish(rerun_review(review.folder, ModelStore().add(retraining.to_model_file("Mine"))))
    with Review.open(review.folder) as reopened:
        events = reopened.state.events.not_rejected
    return events.start_frame[events.kind == "microsleep"].tolist()


def starts(intervals):
    return [first for first, _ in intervals]


def assert_not_kept(review):
    output = CliRunner().invoke(main, ["train", "corrections", str(review.folder), "--accept"])
    assert "Not safe" in output.stdout
    assert "Not kept." in output.stdout
    assert not list(ModelStore().folder.iterdir())


def test_like_glances_stop_being_counted_and_microsleeps_do_not(review):
    assert review.state.microsleep_counts.microsleeps == len(GLANCES + SLEEPS)
    review.reject(events_at(review, GLANCES[:3]), "looking down")
    review.confirm(events_at(review, SLEEPS[:1]))
    retraining = retrained(review)
    comparison = retraining.comparison
    assert comparison.verdict.startswith("Better")
    assert ("Looking down", 120, 120, 0) in comparison.rows
    remarks = " ".join(comparison.remarks)
    assert "counted as microsleeps go from 3 to 0" in remarks
    assert "Of 7 unreviewed microsleeps, 5 would no longer be counted" in remarks
    assert counted_after(retraining, review) == starts(SLEEPS)


@pytest.mark.parametrize("kind", [EventKind.POSSIBLE_MICROSLEEP, EventKind.LOOK_DOWN])
def test_rejected_possible_microsleeps_and_confirmed_look_downs_teach_too(review, kind):
    model, taught = review.state.model, GLANCES[:3]
    for first, last in taught:
        model.state[first : last + 1] = EyeState.UNKNOWN
    found = [Detection(*each, 0.5) for each in taught]
    save_states(review.folder, replace(model, detections={kind: found}))
    review.reload()
    if kind is EventKind.LOOK_DOWN:
        review.confirm(events_at(review, taught))
    else:
        review.reject(events_at(review, taught), "looking down")
    assert counted_after(retrained(review), review) == starts(SLEEPS)


def test_a_rejection_for_another_reason_teaches_no_glance(review):
    review.reject(events_at(review, GLANCES[:3]))
    assert retrained(review).classifier.glances is None


def test_glances_that_look_just_like_closures_are_not_learned(tmp_path):
    with glancing_review(tmp_path, glances=()) as review:
        review.reject(events_at(review, GLANCES[:5]), "looking down")
        retraining = retrained(review)
        assert not retraining.comparison.better
        assert counted_after(retraining, review) == starts(GLANCES[5:] + SLEEPS)


def test_a_lowering_far_longer_than_any_glance_is_still_counted(tmp_path):
    long = 1330, 1480
    with Review.for_recording(recording_at(tmp_path / "drive.mp4", steady(FRAMES))) as review:
        store_analysis(review, shallow=(), glints=[*GLANCES, long], sleeps=())
        review.reject(events_at(review, GLANCES[:3]), "looking down")
        assert counted_after(retrained(review), review) == [long[0]]


def test_eyes_that_look_far_more_closed_than_any_glance_are_still_counted(review):
    stored = StoredSignals.load(review.folder)
    stored.columns["closed_score"][frames_of(GLANCES[-1:])] += 3
    stored.save(review.folder)
    review.reject(events_at(review, GLANCES[:3]), "looking down")
    assert counted_after(retrained(review), review) == starts(GLANCES[-1:] + SLEEPS)


def test_without_closed_eyes_to_compare_with_no_glance_is_learned(review):
    review.reject(events_at(review, GLANCES[:3]), "looking down")
    review.reject(events_at(review, BLINKS), "glare")
    assert "No glance was learned" in " ".join(retrained(review).comparison.remarks)


def test_losing_a_confirmed_microsleep_in_its_fold_is_never_better(review):
    shallow = [(first + 95, first + 102) for first, _ in GLANCES]
    store_analysis(review, shallow=shallow, glints=GLANCES, sleeps=SLEEPS)
    for interval in shallow:
        review.set_eye_state(*interval, EyeState.CLOSED)
    review.reject(events_at(review, GLANCES[:2]), "looking down")
    review.confirm(events_at(review, GLANCES[6:7]))
    retraining = retrained(review)
    _, _, before, after = retraining.comparison.rows[-1]
    assert after < 0.9 * before, "by its frames alone it would be better"
    assert "loses 1 confirmed microsleep (drive.mp4 at 0:25" in retraining.comparison.verdict
    assert "NOT SAFE" in retraining.to_model_file("").card.method
    assert_not_kept(review)


def test_losing_a_confirmed_microsleep_in_the_final_model_alone_is_never_better(
    review, monkeypatch
):
    review.reject(events_at(review, GLANCES[:2]), "looking down")
    review.confirm(events_at(review, SLEEPS[:1]))
    fit = retrain.fit_glance_matcher

    def swapped_when_final(examples):
        matcher, final = fit(examples), len(examples) == 4
        swapped = replace(matcher, glances=matcher.closures, closures=matcher.glances)
        return swapped if final else matcher

    monkeypatch.setattr(retrain, "fit_glance_matcher", swapped_when_final)
    assert "loses 1 confirmed microsleep" in retrained(review).comparison.verdict


def test_a_model_that_rejects_this_drivers_closed_eyes_fails_the_spliced_closures(tmp_path):
    """Nothing is confirmed, but some blinks look just like what was rejected."""
    with Review.for_recording(recording_at(tmp_path / "drive.mp4", steady(FRAMES))) as review:
        store_analysis(review, shallow=(), glints=[*GLANCES, *BLINKS[1::2]], sleeps=())
        review.reject(events_at(review, GLANCES[:3]), "looking down")
        verdict = retrained(review).comparison.verdict
        assert "built-in closures (this driver's closed eyes, brief" in verdict
        assert_not_kept(review)


def test_the_default_counts_every_drawn_closure():
    for each in finish(measure_drawn_closures()):
        outcomes = dict(zip(each.names, each.default_outcomes, strict=True))
        assert outcomes == dict.fromkeys(each.names, Outcome.COUNTED)


def test_the_linear_term_cannot_open_eyes_that_are_never_seen_open():
    _, throughout = finish(measure_drawn_closures())
    # Lids this far apart leave the closure to appearance, as in poor footage.
    signals = throughout.signals.with_columns(ear_per_eye=throughout.signals.ear_per_eye * 0 + 0.15)
    weights = np.zeros((FEATURE_COUNT, 2))
    weights[0] = -20
    opener = RetrainedClassifier(weights, eye_net_version(signals))
    assert [kept for _, kept in replace(throughout, signals=signals).check(opener)] == [True]


def test_a_model_taught_to_reject_closures_fails_the_drawn_ones(tmp_path):
    """The reviewer takes every true closure for a look down, and a squint for closed eyes."""
    closures = [ScriptedClosure(start, hold=1.2) for start in (1, 4, 7)]
    drive = DriveScript(11, [*closures, ScriptedClosure(9.5, hold=0.4, depth=0.5)], seed=3)
    folder = reviewed(render_video(drive, tmp_path / "drive.mp4", drive.times(15))).folder
    with Review.open(folder) as review:
        events = review.state.events
        review.reject(events.where(events.kind == "microsleep"), "looking down")
        review.set_eye_state(144, 149, EyeState.CLOSED)
        assert "built-in closures (the drawn driver" in retrained(review).comparison.verdict
        assert_not_kept(review)


def test_a_review_by_the_earlier_net_is_checked_on_its_own_closures(tmp_path):
    with Review.open(earlier_review(tmp_path)) as review:
        review.set_eye_state(112, 128, EyeState.OPEN)
        comparison = retrained(review).comparison
    assert comparison.safety.closures
    assert "could not be checked on the drawn driver" in " ".join(comparison.remarks)


@pytest.mark.parametrize(
    "damage",
    [
        {"glances": np.zeros((3, 5))},
        {"closures": np.full((3, 32), np.nan)},
        {"longest_glance_s": np.array([1e9])},
    ],
)
def test_unfit_examples_are_refused_by_name(review, tmp_path, damage):
    review.reject(events_at(review, GLANCES[:3]), "looking down")
    model = retrained(review).to_model_file("Mine")
    replace(model, arrays=model.arrays | damage).save(tmp_path / "bad")
    with pytest.raises(LidwatchError, match="bad: is damaged"):
        ModelStore().import_file(tmp_path / "bad")
