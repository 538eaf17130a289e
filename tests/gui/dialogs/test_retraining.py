import pytest
from support.corrected_reviews import (
    FRAMES,
    GLANCES,
    SHALLOW,
    close_shallow,
    erring_review,
    events_at,
    store_analysis,
)
from support.numbered_video import numbered_video

from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.review import Review
from lidwatch.core.video.sources.video_file import load_video


@pytest.fixture
def erring(analyst, tmp_path, monkeypatch):
    monkeypatch.setenv("LIDWATCH_MODELS", str(tmp_path / "models"))
    video = numbered_video(tmp_path / "drive.mp4", FRAMES)
    with Review.for_recording(load_video(video)) as review:
        store_analysis(review)
    analyst.open(video)
    return analyst


def retrain(analyst, *others):
    analyst.press("retrain")
    for folder in others:
        analyst.dialog().add(folder)
    analyst.click(analyst.dialog().retrain_button)
    analyst.wait_for_jobs()
    return analyst.dialog()


@pytest.mark.slow
def test_only_accepting_changes_the_store_and_the_review(erring, tmp_path):
    close_shallow(erring.review)
    unreviewed = SHALLOW[-1][0]
    outcome = retrain(erring)
    assert outcome.verdict.text().startswith("Better")
    erring.press("Return")
    assert erring.dialog() is outcome
    erring.click(outcome.discard_button)
    assert not (tmp_path / "models").exists()
    assert erring.review.state.states[unreviewed] == EyeState.PARTIAL

    outcome = retrain(erring)
    outcome.name_field.setText("Night shift")
    erring.click(outcome.accept_button)
    erring.wait_for_jobs()
    assert erring.review.state.model.provenance["classifier"]["name"] == "Night shift"
    assert erring.review.state.states[unreviewed] == EyeState.CLOSED


@pytest.mark.slow
def test_the_dialog_says_which_microsleep_an_unsafe_model_loses(erring):
    review = store_analysis(erring.review, shallow=(), glints=GLANCES, sleeps=())
    review.reject(events_at(review, GLANCES[:4]), "looking down")
    review.confirm(events_at(review, GLANCES[4:5]))
    outcome = retrain(erring)
    assert "Not safe: it loses 1 confirmed microsleep (drive.mp4 at 0:17" in outcome.verdict.text()
    assert "may miss sleep" in outcome.accept_button.text()
    outcome.reject()


@pytest.mark.slow
def test_too_little_is_said_and_another_review_makes_up_for_it(erring, tmp_path):
    failures = []
    erring.session.failed.connect(failures.append)
    assert retrain(erring) is None
    assert "too little to learn from" in failures[0]
    with erring_review(tmp_path / "other") as other:
        close_shallow(other)
    outcome = retrain(erring, other.folder)
    assert outcome.name == "Retrained on 2 reviews"
    outcome.reject()
