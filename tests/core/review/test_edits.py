"""Labels and verdicts, and how they survive re-runs and restarts."""

from dataclasses import replace

import numpy as np
import pytest
from support.reviews import analysed, letters, listed, recording_at, rerun, review_of, steady

from lidwatch.core.events.definitions import Definitions
from lidwatch.core.events.events import RejectionReason
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.review import Review
from lidwatch.core.utils.errors import LidwatchError

BLINK = "......pCCCp........."
WIDER = "....ppCCCCCCp......."
MUCH_WIDER = "......pCCCCCCCCCCCp."


def test_a_reviewers_frame_is_never_bridged_or_dropped(tmp_path):
    review = review_of(tmp_path, ".CCCCC.....")
    assert review.set_eye_state(3, 3, EyeState.OPEN) == (3, 3)
    review.set_eye_state(9, 9, EyeState.PARTIAL)
    assert listed(review) == [
        ("blink", 1, 2, "edited"),
        ("blink", 4, 5, "edited"),
        ("half_blink", 9, 9, "edited"),
    ]
    assert np.flatnonzero(review.state.corrected).tolist() == [3, 9]


@pytest.mark.parametrize("later", [BLINK, WIDER, "." * 20])
@pytest.mark.parametrize("verdict", ["confirm", "reject"])
def test_a_verdict_survives_a_rerun_with_its_edges(tmp_path, verdict, later):
    review = review_of(tmp_path, BLINK)
    getattr(review, verdict)(review.state.events)
    shown = letters(review)
    rerun(review, later)
    assert listed(review) == [("blink", 6, 10, f"{verdict}ed")]
    assert letters(review) == shown == (BLINK if verdict == "confirm" else "." * 20)


@pytest.mark.parametrize("verdict", ["confirm", "reject"])
def test_much_more_closure_beside_a_verdict_is_put_before_the_reviewer(tmp_path, verdict):
    review = review_of(tmp_path, BLINK)
    getattr(review, verdict)(review.state.events)
    rerun(review, MUCH_WIDER)
    assert listed(review) == [("blink", 6, 10, f"{verdict}ed"), ("blink", 11, 18, "unreviewed")]


@pytest.mark.parametrize("interval", [(7, 9), (5, 11), (9, 14)])
def test_a_resized_blink_keeps_its_edges(tmp_path, interval):
    review = review_of(tmp_path, BLINK)
    review.resize(review.state.events[0], *interval)
    assert listed(review) == listed(rerun(review, WIDER)) == [("blink", *interval, "edited")]


def test_confirming_leaves_a_bridged_closure_whole_and_its_closed_time_alone(tmp_path):
    review = review_of(tmp_path, "..CCC.CCC??CCC..")
    review.confirm(review.state.events)
    rerun(review, "." * 16)
    assert listed(review) == [("long_blink", 2, 13, "confirmed")]
    assert review.state.events[0].closed_ms == pytest.approx(300)


def test_a_rejection_takes_a_reason_afterwards_and_can_be_reversed(tmp_path):
    states = "." * 100 + "p" + "C" * 20 + "." * 79
    review = review_of(tmp_path, states)
    (event,) = review.state.events
    review.reject([event])
    assert review.state.perclos([199]) == pytest.approx([0])
    review.reject([event], RejectionReason.GLARE)
    (rejected,) = review.state.events
    assert (rejected.kind, rejected.status, rejected.reason) == ("microsleep", "rejected", "glare")
    assert letters(review) == "." * 100 + "?" * 21 + "." * 79
    review.confirm([rejected])
    assert (letters(review), listed(review)) == (states, [("microsleep", 100, 120, "confirmed")])


def test_a_rejection_stays_listed_until_a_blink_covers_it(tmp_path):
    review = review_of(tmp_path, BLINK)
    review.reject(review.state.events)
    review.add_blink(8, 9)
    assert listed(review) == [("blink", 6, 10, "rejected"), ("blink", 8, 9, "edited")]
    review.add_blink(5, 10)
    assert listed(review) == [("blink", 5, 10, "edited")]


def test_verdicts_on_yawns_and_nods_leave_the_eyes_alone(tmp_path):
    review = review_of(tmp_path, BLINK, yawns=[(2, 12)], nods=[(5, 8), (15, 16)])
    yawn, nod, _, last_nod = review.state.events
    review.reject([yawn], RejectionReason.NOT_VISIBLE)
    review.confirm([nod])
    review.resize(last_nod, 18, 19)
    review.close()
    review = rerun(Review.open(review.folder), BLINK, yawns=[(1, 13)], nods=[(15, 16)])
    assert listed(review) == [
        ("yawn", 2, 12, "rejected"),
        ("nod", 5, 8, "confirmed"),
        ("blink", 6, 10, "unreviewed"),
        ("nod", 18, 19, "edited"),
    ]
    assert not review.state.corrected.any()
    assert not review.state.events.in_yawn.any()


def test_edits_may_come_before_the_analysis(tmp_path):
    review = Review.for_recording(recording_at(tmp_path / "drive.mp4", steady(20)))
    review.add_blink(15, 16)
    assert letters(review) == "?" * 15 + "CC???"
    assert listed(rerun(review, BLINK)) == [
        ("blink", 6, 10, "unreviewed"),
        ("blink", 15, 16, "edited"),
    ]


def test_undo_redo_and_definitions_survive_a_restart(tmp_path):
    with review_of(tmp_path, BLINK + BLINK) as review:
        review.confirm(review.state.events)
        review.add_blink(0, 1)
        review.set_definitions(Definitions(microsleep_ms=1000))
        assert review.undo() == (0, 1)
    with rerun(Review.open(review.folder), BLINK + BLINK) as review:
        assert (review.undo_text, review.redo_text) == ("Confirm 2 events", "Add blink")
        assert (review.undo(), review.undo()) == ((6, 30), None)
        assert review.state.definitions.microsleep_ms == 1000
        history = review.history()
    assert [entry.action for entry in history] == ["edit", "edit", "define", "undo", "undo"]
    assert all(entry.who and entry.time for entry in history)


def test_a_state_does_not_follow_later_edits(tmp_path):
    review = review_of(tmp_path, BLINK)
    earlier = review.state
    review.set_eye_state(np.int64(0), np.int64(19), EyeState.OPEN)
    assert (letters(earlier), len(earlier.events), len(review.state.events)) == (BLINK, 1, 0)


@pytest.mark.parametrize("interval", [(-1, 3), (5, 4), (0, 20)])
def test_frames_outside_the_recording_are_refused(tmp_path, interval):
    review = review_of(tmp_path, BLINK)
    with pytest.raises(LidwatchError, match="not a range within 0 to 19"):
        review.add_blink(*interval)
    assert review.history() == []


def test_a_closure_that_is_still_being_analysed_takes_no_verdict(tmp_path):
    with review_of(tmp_path, "..CCCC????") as review:
        review.show_results(analysed(review.state.times, analysed=6), review.state.model)
        with pytest.raises(LidwatchError, match="has not reached the end of this blink"):
            review.confirm(review.state.events)


def test_nor_does_one_at_the_start_of_a_stretch_that_was_analysed_out_of_turn(tmp_path):
    with review_of(tmp_path, "???CCC...CC...") as review:
        signals = replace(analysed(review.state.times, analysed=0), ahead=np.arange(3, 14))
        review.show_results(signals, review.state.model)
        cut_off, whole = review.state.events
        review.confirm([whole])
        with pytest.raises(LidwatchError, match="has not reached the start of this blink"):
            review.confirm([cut_off])


def test_an_edge_pulled_outwards_takes_its_ramp_along(tmp_path):
    review = review_of(tmp_path, "......ppCCCp......")
    review.resize(review.state.events[0], 3, 15)
    assert letters(review) == "...ppCCCCCCCCCCp.."
