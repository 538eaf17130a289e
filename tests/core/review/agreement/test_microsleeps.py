"""A second reviewer's verdicts on closures, compared as events and settled."""

import pytest
from support.reviews import CURRENT, listed, review_of, steady

from lidwatch.core.eyes import save_states
from lidwatch.core.review import Review, SecondVerdict, prepare_blind_review
from lidwatch.core.review.agreement import (
    MicrosleepComparison,
    ReviewerComparison,
    give_second_verdict,
    list_closures_to_judge,
    settle_closure,
    summarise_agreement,
    tabulate_verdicts,
)

CLOSURES = [(20, 49), (70, 99), (120, 149), (170, 199)]
STATES = ("." * 20 + "C" * 30) * 3 + "." * 20 + "?" * 30 + "." * 50


@pytest.fixture
def review(tmp_path):
    """Three microsleeps, of which the second is rejected, and a possible one with no verdict."""
    fields = {"possible": [(170, 199, 0.5)], "provenance": CURRENT}
    with review_of(tmp_path, STATES, steady(250, 10), **fields) as review:
        save_states(review.folder, review.state.model)
        one, two, three, _ = review.state.events
        review.confirm([one, three])
        review.reject([two], "looking down")
        yield review


def judge(review, verdicts):
    with Review.open(prepare_blind_review(review.state, verdicts=True)) as blind:
        assert (blind.state.judging, len(blind.state.events)) == (True, 0)
        for closure, verdict in zip(list_closures_to_judge(blind.state), verdicts, strict=True):
            give_second_verdict(blind, SecondVerdict(*closure, verdict == "y"))
    return MicrosleepComparison.load(review.state)


def label(review, *closures):
    with Review.open(prepare_blind_review(review.state)) as blind:
        for closure in closures:
            blind.add_blink(*closure)
        blind.label_rest_open(0, 159)


def test_the_list_to_judge_does_not_show_what_the_first_reviewer_said(review):
    review.set_eye_state(120, 149, 0)
    with Review.open(prepare_blind_review(review.state, verdicts=True)) as blind:
        assert list_closures_to_judge(blind.state) == CLOSURES


def test_settling_gives_each_closure_one_verdict_and_leaves_the_agreement(review):
    comparison = judge(review, "yyny")
    before = comparison.list_closures(review.state)
    assert [each.needs_settling for each in before] == [False, True, True, True]
    for closure in before[1:]:
        settle_closure(review, closure, closure.second_says)
    statuses = "confirmed", "confirmed", "rejected", "confirmed"
    assert listed(review) == [
        ("microsleep", *closure, status) for closure, status in zip(CLOSURES, statuses, strict=True)
    ]
    after = comparison.list_closures(review.state)
    assert not any(each.needs_settling for each in after)
    assert tabulate_verdicts(after).confusion.tolist() == [[1, 1], [1, 0]]
    text = str(summarise_agreement(review.state)[0])
    assert "1 of 3 verdicts alike" in text
    assert "no verdict on 1 of them" in text
    review.undo()
    assert comparison.list_closures(review.state)[3] == before[3]


def test_keeping_the_first_verdict_changes_no_event(review):
    comparison, events = judge(review, "nyyn"), listed(review)
    for closure in comparison.list_closures(review.state)[:2]:
        settle_closure(review, closure, closure.first_says)
    assert listed(review) == events
    assert [each.settled for each in comparison.list_closures(review.state)[:2]] == [True, True]


def test_labels_are_compared_as_events_and_an_edge_is_no_disagreement(review):
    label(review, (17, 53), (120, 149))
    closures = MicrosleepComparison.load(review.state).list_closures(review.state)
    assert [each.second_says for each in closures] == [True, False, True, None]
    assert not any(each.needs_settling for each in closures)
    frames = ReviewerComparison(review).current
    assert frames.differing_s(17, 53, review.state.times) == pytest.approx(0.7)


def test_a_microsleep_that_only_the_second_found_can_be_taken(review):
    label(review, (0, 15), (20, 49), (120, 149))
    missed = MicrosleepComparison.load(review.state).list_closures(review.state)[0]
    assert (missed.first_says, missed.second_says) == (False, True)
    settle_closure(review, missed, True)
    assert listed(review)[0] == ("microsleep", 0, 15, "confirmed")


def test_settling_eye_states_leaves_one_final_verdict_on_each_event(review):
    label(review, (17, 53), (72, 101))
    comparison = ReviewerComparison(review)
    for first, last in zip(*comparison.find_unsettled(), strict=True):
        comparison.take_second(int(first), int(last))
    assert listed(review)[:3] == [
        ("microsleep", 17, 53, "confirmed"),
        ("microsleep", 72, 101, "confirmed"),
        ("microsleep", 120, 149, "rejected"),
    ]
    assert not len(comparison.find_unsettled()[0])
