"""Possible microsleeps and look-downs: what they count in, and what each edit makes of them."""

import numpy as np
import pytest
from support.reviews import CURRENT, analysed, letters, listed, model_of, rerun, review_of, steady

from lidwatch.core.events.definitions import MICROSLEEP_PRESETS, Definitions
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review import edits
from lidwatch.core.review.changes import EventChanges
from lidwatch.core.review.queue import verdicts
from lidwatch.core.review.queue.items import STATUSES
from lidwatch.core.review.queue.queue import ReviewQueue
from lidwatch.core.review.queue.view import QueueScope, QueueView
from lidwatch.core.review.review import Review
from lidwatch.core.signals.intervals import Intervals

FRAMES = 400
POSSIBLE, LOOK_DOWN = "possible_microsleep", "look_down"


def drive(*parts, **found):
    """Return the arguments of `model_of`: forty seconds of open eyes, but for these letters."""
    states = ["."] * FRAMES
    for first, text in parts:
        states[first : first + len(text)] = text
    return {"states": "".join(states), "provenance": CURRENT, **found}


def doubtful(first=100, last=129):
    return drive((first, "?" * (last - first + 1)), possible=[(first, last, 0.4)])


GLANCING = drive((100, "?" * 30), look_downs=[(100, 129, 0.8)])
ASLEEP = drive((100, "C" * 30))
AWAKE = drive()


@pytest.fixture
def make(tmp_path):
    return lambda model: review_of(tmp_path, times=steady(FRAMES, 10), **model)


@pytest.fixture
def review(make):
    return make(doubtful())


def rows(queue):
    items = queue.items
    return [(items.kind_of(n), *items.interval(n), STATUSES[items.status[n]]) for n in queue.rows]


def queued(review, **view):
    queue = ReviewQueue(review.state)
    queue.arrange(QueueView(**view))
    return rows(queue)


def metrics(state):
    window = np.zeros(1), np.full(1, 40.0)
    return [
        *state.perclos([399]),
        *state.ors([399]),
        state.usable_share,
        *state.features(*window)[0],
    ]


@pytest.mark.parametrize("model", [doubtful(), GLANCING])
def test_a_lowering_is_in_no_metric(make, model):
    review = make(model)
    with_event = review.state
    assert with_event.microsleep_counts == (0, int(model is not GLANCING))
    without = rerun(review, **drive((100, "?" * 30))).state
    np.testing.assert_array_equal(metrics(with_event), metrics(without))


def test_confirming_makes_a_microsleep_in_one_step_that_survives_a_restart(review):
    review.confirm(review.state.events)
    review.close()
    review = rerun(Review.open(review.folder), **doubtful())
    assert listed(review) == [("microsleep", 100, 129, "confirmed")]
    assert str(review.state.microsleep_counts) == "1 microsleep, 0 possible"
    assert review.state.events[0].confidence == pytest.approx(0.4)
    assert review.state.perclos([399]) == pytest.approx([7.5])
    assert review.state.ors([399]) > 2
    review.undo()
    assert (listed(review), review.undo_text) == ([(POSSIBLE, 100, 129, "unreviewed")], None)
    review.redo()
    assert listed(review) == [("microsleep", 100, 129, "confirmed")]


@pytest.mark.parametrize("defined_first", [False, True])
@pytest.mark.parametrize("preset", [*MICROSLEEP_PRESETS.values(), {"microsleep_ms": 60_000}])
def test_it_is_a_microsleep_under_any_threshold(make, preset, defined_first):
    review = make(doubtful(100, 105))
    steps = [
        lambda: review.confirm(review.state.events),
        lambda: review.set_definitions(Definitions(**preset)),
    ]
    for step in steps[:: -1 if defined_first else 1]:
        step()
    assert listed(review) == [("microsleep", 100, 105, "confirmed")]
    review.reject(review.state.events)
    assert listed(review) == [("microsleep", 100, 105, "rejected")]
    review.confirm(review.state.events)
    review.resize(review.state.events[0], 100, 106)
    assert listed(review) == [("microsleep", 100, 106, "edited")]
    review.resize(review.state.events[0], 100, 101)
    assert listed(review) == [("blink", 100, 101, "edited")]


def test_confirming_joins_the_closure_that_leads_into_it_so_one_sleep_counts_once(make):
    review = make(drive((90, "ppCCCCCCCC" + "?" * 30), possible=[(100, 129)]))
    review.confirm([review.state.events[1]])
    assert listed(review) == [("microsleep", 90, 129, "confirmed")]
    assert letters(review)[89:131] == ".pp" + "C" * 38 + "."


@pytest.mark.parametrize(("reason", "seen"), [("", "."), ("looking down", "."), ("glare", "?")])
def test_a_rejection_stays_listed_and_opens_only_eyes_that_were_seen(review, reason, seen):
    visibility = np.ones((FRAMES, 2), np.float32)
    visibility[110:130] = 0
    signals = analysed(review.state.times, visibility=visibility, ear_per_eye=0.3 * visibility)
    review.show_results(signals, model_of(**doubtful()))
    (event,) = review.state.events
    review.reject([event], "not visible")
    review.reject([event], reason)
    assert listed(review) == queued(review) == [(POSSIBLE, 100, 129, "rejected")]
    assert review.state.events[0].reason == reason
    assert letters(review)[100:130] == seen * 10 + "?" * 20
    assert review.state.microsleep_counts == (0, 0)
    review.confirm(review.state.events)
    assert listed(review) == [("microsleep", 100, 129, "confirmed")]


@pytest.mark.parametrize("later", [doubtful(98, 131), GLANCING, ASLEEP, AWAKE])
@pytest.mark.parametrize(
    ("model", "verdict", "kind"),
    [
        (doubtful(), "confirm", "microsleep"),
        (doubtful(), "reject", POSSIBLE),
        (GLANCING, "confirm", LOOK_DOWN),
        (ASLEEP, "confirm", "microsleep"),
        (ASLEEP, "reject", "microsleep"),
    ],
)
def test_a_verdict_stands_alone_whatever_a_rerun_finds_there(make, model, verdict, kind, later):
    review = make(model)
    getattr(review, verdict)(review.state.events)
    rerun(review, **later)
    assert (
        listed(review)
        == queued(review, scope=QueueScope.EVERYTHING)
        == [(kind, 100, 129, f"{verdict}ed")]
    )


def test_a_verdict_on_it_leaves_the_briefest_blink_beside_it(make):
    review = make(drive((99, "C" + "?" * 30), look_downs=[(100, 129)]))
    review.confirm([review.state.events[1]])
    assert listed(review) == [("blink", 99, 99, "unreviewed"), (LOOK_DOWN, 100, 129, "confirmed")]


def test_much_more_doubt_beside_a_verdict_is_put_before_the_reviewer(review):
    review.reject(review.state.events)
    rerun(review, **doubtful(100, 149))
    assert listed(review) == [(POSSIBLE, 100, 129, "rejected"), (POSSIBLE, 130, 149, "unreviewed")]


def test_rejecting_a_look_down_hides_no_sleep_that_a_rerun_finds(make):
    review = make(GLANCING)
    review.reject(review.state.events)
    assert listed(review) == [(LOOK_DOWN, 100, 129, "rejected")]
    assert rerun(review, **doubtful()).state.microsleep_counts == (0, 1)
    assert rerun(review, **ASLEEP).state.microsleep_counts == (1, 0)


@pytest.mark.parametrize(
    ("later", "change", "text"),
    [
        (ASLEEP, "moved", "possible microsleep is now microsleep"),
        (GLANCING, "moved", "possible microsleep is now look down"),
        (AWAKE, "lost", "possible microsleep lost"),
        (doubtful(105, 140), "moved", "possible microsleep of 3.00 s is now 3.60 s"),
    ],
)
def test_a_rerun_says_what_became_of_it(review, later, change, text):
    changes = EventChanges(review.state.events, rerun(review, **later).state.events)
    assert [each.type for each in changes] == [change]
    assert str(changes[0]).startswith(text)


@pytest.mark.parametrize("interval", [(110, 119), (90, 140), (120, 150)])
@pytest.mark.parametrize(("model", "kind"), [(doubtful(), POSSIBLE), (GLANCING, LOOK_DOWN)])
def test_a_resized_lowering_keeps_its_edges_and_is_still_not_counted(make, model, kind, interval):
    review = make(model)
    review.resize(review.state.events[0], *interval)
    assert listed(review) == listed(rerun(review, **ASLEEP)) == [(kind, *interval, "edited")]
    assert review.state.perclos([399]) == [0]


@pytest.mark.parametrize("model", [doubtful(), ASLEEP])
def test_an_edited_microsleep_or_possible_one_still_awaits_a_verdict(make, model):
    review = make(model)
    review.resize(review.state.events[0], 95, 129)
    queue = ReviewQueue(review.state)
    assert (len(queue), queue.reviewed, queue.next_unreviewed()) == (1, 0, 0)


def test_resizing_it_over_a_microsleep_leaves_that_counted(make):
    review = make(drive((100, "?" * 30), (135, "C" * 10), possible=[(100, 129)]))
    review.resize(review.state.events[0], 100, 140)
    assert listed(review) == [
        (POSSIBLE, 100, 134, "edited"),
        ("microsleep", 135, 144, "unreviewed"),
    ]


def test_its_halves_take_verdicts_of_their_own_and_can_be_merged(review):
    review.apply(lambda findings: edits.split(findings, findings.events[0], 110))
    assert listed(review) == [(POSSIBLE, 100, 109, "edited"), (POSSIBLE, 111, 129, "edited")]
    review.apply(lambda findings: edits.merge(findings, list(findings.events)))
    assert listed(review) == [(POSSIBLE, 100, 129, "edited")]
    review.undo()
    first, second = review.state.events
    review.reject([first])
    review.confirm([second])
    assert listed(review) == [
        (POSSIBLE, 100, 109, "rejected"),
        ("microsleep", 111, 129, "confirmed"),
    ]


@pytest.mark.parametrize(
    ("first", "last", "state", "expected"),
    [
        (100, 129, EyeState.OPEN, []),
        (100, 129, EyeState.CLOSED, [("microsleep", 100, 129)]),
        (102, 127, EyeState.CLOSED, [("microsleep", 102, 127)]),
        (100, 129, EyeState.UNKNOWN, [(POSSIBLE, 100, 129)]),
        (100, 109, EyeState.OPEN, [(POSSIBLE, 110, 129)]),
        (
            110,
            110,
            EyeState.CLOSED,
            [(POSSIBLE, 100, 109), ("blink", 110, 110), (POSSIBLE, 111, 129)],
        ),
    ],
)
def test_labels_settle_the_frames_that_they_give_a_known_state(
    review, first, last, state, expected
):
    review.set_eye_state(first, last, state)
    assert [row[:3] for row in listed(review)] == expected
    assert not [row for row in queued(review) if row[0] == "unseen"]


def test_one_label_never_silences_a_short_one(make):
    review = make(doubtful(100, 105))
    review.set_eye_state(102, 102, EyeState.CLOSED)
    assert review.state.microsleep_counts == (0, 1)


def test_a_trim_keeps_the_part_inside_and_a_verdict_on_it_leaves_the_rest(review):
    review.trim(0, 114)
    assert listed(review) == [(POSSIBLE, 100, 114, "unreviewed")]
    assert review.state.events[0].cut_off
    assert review.state.events[0].confidence == pytest.approx(0.4)
    review.confirm(review.state.events)
    review.trim()
    assert listed(review) == [
        ("microsleep", 100, 114, "confirmed"),
        (POSSIBLE, 115, 129, "unreviewed"),
    ]


def test_the_queue_has_them_straight_after_the_microsleeps_and_lists_no_time_twice(make):
    model = drive(
        (10, "?" * 40),
        (60, "p" * 30),
        (100, "?" * 80),
        (200, "?" * 6),
        (300, "C" * 6),
        possible=[(100, 129, 0.3), (200, 205, 0.6)],
        look_downs=[(10, 49, 0.5)],
    )
    review, ear = make(model), np.full((FRAMES, 2), 0.3, np.float32)
    ear[10:50] = ear[100:130] = 0.05
    signals = analysed(review.state.times, ear_per_eye=ear, visibility=np.ones_like(ear))
    review.show_results(signals, model_of(**model))
    expected = [
        ("microsleep", 300, 305),
        (POSSIBLE, 100, 129),
        (POSSIBLE, 200, 205),
        ("unseen", 130, 179),
    ]
    assert [row[:3] for row in queued(review)] == expected
    blinks = [row[:3] for row in queued(review, scope=QueueScope.BLINKS)]
    assert blinks == [(LOOK_DOWN, 10, 49), ("half_microsleep", 60, 89)]


def test_a_row_stays_in_its_place_when_it_becomes_a_microsleep(make):
    review = make(drive((100, "?" * 30), (200, "?" * 9), possible=[(100, 129), (200, 208)]))
    queue = ReviewQueue(review.state)
    queue.select(1, 1)
    verdicts.confirm_items(review, queue.items, queue.selected_items)
    queue.update(review.state)
    assert rows(queue) == [
        (POSSIBLE, 100, 129, "unreviewed"),
        ("microsleep", 200, 208, "confirmed"),
    ]
    assert queue.current_row == 1


@pytest.mark.parametrize("model", [GLANCING, drive((100, "?" * 30)), drive((100, "p" * 30))])
def test_whatever_was_really_sleep_becomes_a_microsleep_in_one_step(make, model):
    review = make(model)
    items, before = ReviewQueue(review.state).items, listed(review)
    verdicts.confirm_as_microsleeps(
        review, items, verdicts.filter_could_be_sleep(items, np.arange(1))
    )
    assert queued(review, scope=QueueScope.EVERYTHING) == [("microsleep", 100, 129, "confirmed")]
    review.undo()
    assert listed(review) == before


def test_a_yawn_or_a_normal_blink_could_not_be_sleep(make):
    items = ReviewQueue(make(drive((10, "CCC"), yawns=[(100, 150)])).state).items
    assert (len(items), len(verdicts.filter_could_be_sleep(items, np.arange(2)))) == (2, 0)


def test_a_microsleep_has_the_probability_of_its_closure(make):
    confidence = np.full(FRAMES, 0.5, np.float32)
    confidence[102:110] = 0.875
    review = make(drive((100, "ppCCCCCCCCpp"), confidence=confidence))
    assert review.state.events.confidence.tolist() == [0.875]


@pytest.mark.parametrize("seed", range(5))
def test_subtracting_intervals_agrees_with_masks(seed):
    one, other = np.random.default_rng(seed).random((2, 200)) < [[0.8], [0.1 * seed]]
    left = Intervals.from_mask(one).subtract(Intervals.from_mask(other))
    assert left.pairs == Intervals.from_mask(one & ~other).pairs
