"""A closure inside a yawn is not a microsleep, unless it outlasts it or the reviewer says so."""

import numpy as np
import pytest
from support.reviews import CURRENT, rerun, review_of, steady

from lidwatch.core.events.definitions import MICROSLEEP_PRESETS, Definitions
from lidwatch.core.exchange.clips.event_filter import EventFilter
from lidwatch.core.review.edits import confirm_as_microsleep
from lidwatch.core.review.review import Review
from lidwatch.core.sleepiness.blink_features import BLINK_FEATURE_NAMES

YAWN = {"yawns": [(100, 159)], "provenance": CURRENT}


def closed(first=110, last=139, letter="C"):
    return ("." * first + letter * (last - first + 1)).ljust(400, ".")


@pytest.fixture
def make(tmp_path):
    return lambda states, **found: review_of(tmp_path, states, steady(400, 10), **found)


@pytest.fixture
def review(make):
    return make(closed(), **YAWN)


def closure(review):
    (event,) = review.state.events.where(review.state.events.is_blink)
    return event


def verdict(review):
    return closure(review).kind, closure(review).status


def counted(review):
    """Whether the count, the clips, the blink features and the ORS estimate have a microsleep."""
    state = review.state
    features = state.features(np.zeros(1), np.full(1, 40.0))[0]
    return {
        state.microsleep_counts.microsleeps == 1,
        len(EventFilter().select(state.events)) == 1,
        features[BLINK_FEATURE_NAMES.index("microsleep_count")] == 1,
        state.ors([399])[0] > 2,
    }


@pytest.mark.parametrize("preset", MICROSLEEP_PRESETS.values())
@pytest.mark.parametrize(("letter", "kind"), [("C", "long_blink"), ("p", "half_long_blink")])
def test_it_is_a_long_blink_everywhere(make, preset, letter, kind):
    review = make(closed(letter=letter), **YAWN)
    review.set_definitions(Definitions(**preset))
    assert (closure(review).kind, closure(review).in_yawn, counted(review)) == (kind, True, {False})


@pytest.mark.parametrize(
    ("first", "last", "asleep"),
    [(100, 164, False), (96, 163, False), (100, 165, True), (94, 150, True), (150, 250, True)],
)
def test_sleep_before_or_after_a_yawn_is_counted_whole(make, first, last, asleep):
    review = make(closed(first, last), **YAWN)
    event = closure(review)
    assert (event.start_frame, event.end_frame, event.in_yawn) == (first, last, not asleep)
    assert counted(review) == {asleep}


def test_sleep_between_two_yawns_is_counted(make):
    review = make(closed(100, 200), yawns=[(100, 140), (160, 200)], provenance=CURRENT)
    assert counted(review) == {True}


def test_rejecting_the_yawn_makes_it_a_microsleep(review):
    review.reject([review.state.events[0]])
    assert (verdict(review), counted(review)) == (("microsleep", "unreviewed"), {True})
    review.undo()
    assert counted(review) == {False}


def test_confirmed_as_it_is_it_stays_a_long_blink_until_the_yawn_is_rejected(review):
    review.reject([closure(review)])
    assert verdict(review) == ("long_blink", "rejected")
    review.confirm([closure(review)])
    review.close()
    review = Review.open(review.folder)
    for found in {"provenance": CURRENT}, YAWN:
        rerun(review, closed(), **found)
        assert (verdict(review), counted(review)) == (("long_blink", "confirmed"), {False})
    review.reject([review.state.events[0]])
    assert counted(review) == {True}


def test_confirmed_as_a_microsleep_it_stays_one_through_later_edits(review):
    review.apply(lambda findings: confirm_as_microsleep(findings, 110, 139))
    assert (verdict(review), counted(review)) == (("microsleep", "confirmed"), {True})
    assert closure(review).in_yawn
    review.resize(closure(review), 111, 139)
    assert (verdict(review), counted(review)) == (("microsleep", "edited"), {True})
    review.reject([closure(review)])
    review.confirm([closure(review)])
    assert (verdict(review), counted(review)) == (("microsleep", "confirmed"), {True})


def test_a_trim_through_the_yawn_makes_no_microsleep(review):
    review.trim(105, 399)
    assert (len(review.state.events), verdict(review)) == (1, ("long_blink", "unreviewed"))


def test_states_from_the_older_rules_keep_their_microsleep_until_a_rerun(make):
    review = make(closed(), yawns=YAWN["yawns"])
    assert (closure(review).in_yawn, review.state.microsleep_counts) == (True, (1, None))
    assert review.state.ors([399]) == [0]
    assert rerun(review, closed(), **YAWN).state.microsleep_counts == (0, 0)


def test_a_microsleep_confirmed_before_the_rerun_stays_one(make):
    review = make(closed(), yawns=YAWN["yawns"])
    review.confirm([closure(review)])
    rerun(review, closed(), **YAWN)
    assert (verdict(review), counted(review)) == (("microsleep", "confirmed"), {True})
    review.resize(closure(review), 110, 141)
    assert verdict(review) == ("microsleep", "edited")
