"""The clock, the conclusion and attachments as undoable edits, and time that is left out."""

from datetime import datetime

import pytest
from support.reviews import letters, listed, recording_at, rerun, review_of, steady

from lidwatch.core.attachments import AttachmentChange, AttachmentRules, Attachments
from lidwatch.core.review import Review
from lidwatch.core.review.storage import store_reviewer_name
from lidwatch.core.signals import Intervals
from lidwatch.core.utils import LidwatchError

NOON = datetime(2024, 3, 4, 12)


def reopened(review):
    return Review.open(review.folder, read_only=True).state


def test_the_files_clock_is_unconfirmed_until_a_reviewer_says_so(tmp_path):
    recording = recording_at(tmp_path / "drive.mp4", steady(9))
    recording.clock_start = NOON
    with Review.for_recording(recording) as review:
        assert (review.state.clock_start, review.state.confirmed_clock_start) == (NOON, None)
        review.set_clock(NOON)
        review.set_clock(NOON.replace(hour=13))
        assert reopened(review).confirmed_clock_start.hour == 13
        review.undo()
        assert reopened(review).confirmed_clock_start == NOON
        review.set_clock(None)
        assert (review.state.clock_start, review.state.clock_confirmed) == (NOON, False)
        assert review.last_edit is None


def test_a_conclusion_is_replaced_removed_and_brought_back(tmp_path):
    with review_of(tmp_path, "....") as review:
        review.reviewer = "Åsa"
        for text in "Fit to drive", "Not fit", "Not fit ", " ":
            review.set_conclusion(text)
        assert (review.state.conclusion, review.state.revision) == (None, 3)
        review.undo()
        conclusion = reopened(review).conclusion
        assert (conclusion.text, conclusion.who) == ("Not fit", "Åsa")


def test_the_reviewer_is_never_the_login_name(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    folder = review_of(tmp_path, "....").folder
    assert Review.open(folder, read_only=True).reviewer == "unnamed reviewer"
    store_reviewer_name(" Åsa\nLind ")
    assert Review.open(folder, read_only=True).reviewer == "Åsa Lind"
    monkeypatch.setenv("LIDWATCH_REVIEWER", "Bo")
    assert Review.open(folder, read_only=True).reviewer == "Bo"


def test_time_that_is_left_out_counts_for_nothing_and_loses_nothing(tmp_path, monkeypatch):
    def slow_frames(attachments):
        return Intervals.from_pairs([(50, 149)] * bool(attachments.rules.min_speed_kmh))

    monkeypatch.setattr(Attachments, "slow_frames", property(slow_frames))
    states = ("." * 20 + "C" * 20 + "." * 10) * 4
    with review_of(tmp_path, states, steady(200, 10), yawns=[(100, 115)]) as review:
        review.confirm([review.state.events.at(70)])
        review.reject([review.state.events.at(120)])
        before = listed(review)
        review.change_attachments(AttachmentChange("", rules=AttachmentRules(min_speed_kmh=20)))
        state = rerun(review, states, yawns=[(100, 115)]).state
        assert listed(state) == [before[0], before[-1]]
        assert letters(state)[50:150] == "?" * 100
        assert (state.duration_s, state.usable_share) == pytest.approx((10, 1))
        with pytest.raises(LidwatchError, match="left out"):
            review.add_blink(60, 62)
        review.undo()
        assert (listed(review), review.state.left_out_s) == (before, 0)
