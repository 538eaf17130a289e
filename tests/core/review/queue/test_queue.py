"""The queue's items, order and verdicts."""

from dataclasses import replace

import numpy as np
import pytest
from support.reviews import analysed, letters, model_of, review_of

from lidwatch.core.events.definitions import MICROSLEEP_PRESETS, Definitions
from lidwatch.core.events.events import EventStatus
from lidwatch.core.eyes.kinds import EventKind
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review import Tag, edits, save_tags
from lidwatch.core.review.queue import verdicts
from lidwatch.core.review.queue.items import STATUSES, GapKind
from lidwatch.core.review.queue.queue import ReviewQueue, reviewed_intervals
from lidwatch.core.review.queue.unseen import UnseenStretches
from lidwatch.core.review.queue.verdicts import events_to_merge
from lidwatch.core.review.queue.view import QueueScope, QueueSort, QueueView
from lidwatch.core.review.review import Review

SURE, DOUBTED, SLEEP, HIDDEN, NAP, MISSED, AWAY, GLANCE = 30, 60, 100, 140, 300, 420, 500, 650

BLINKS, EVERYTHING = QueueScope.BLINKS, QueueScope.EVERYTHING


def drive(*parts):
    states = ["."] * 720
    for first, text in parts:
        states[first : first + len(text)] = text
    return "".join(states)


STATES = drive(
    (SURE, "pCCCp"),
    (DOUBTED, "pCCCp"),
    (SLEEP, "C" * 40),
    (HIDDEN, "?" * 70),
    (NAP, "C" * 20),
    (AWAY, "?" * 100),
    (GLANCE, "?" * 65),
)


def analyse(review, states=STATES):
    model = model_of(states)
    model.confidence[DOUBTED : DOUBTED + 5] = 0.55
    ear = np.array([0.3, 0.18, 0.06, np.nan], np.float32)[model_of(STATES).state]
    ear[MISSED : MISSED + 5] = 0.2, 0.1, 0.08, 0.1, 0.2
    both = np.column_stack([ear, ear])
    pose = np.column_stack([0 * ear] * 3)
    columns = {"ear_per_eye": both, "visibility": np.ones_like(both), "head_pose": pose}
    review.show_results(analysed(review.state.times, **columns), model)
    return review


@pytest.fixture
def review(tmp_path):
    with analyse(review_of(tmp_path, STATES)) as review:
        yield review


def starts(queue):
    return queue.items.first[queue.rows].tolist()


def statuses(queue):
    return [STATUSES[status] for status in queue.items.status[queue.rows]]


def on(queue, *frames):
    return np.array([queue.items.at(frame) for frame in frames])


def test_the_default_view_holds_only_what_could_change_the_conclusion(review):
    assert starts(ReviewQueue(review.state)) == [SLEEP, NAP, HIDDEN, AWAY]


def test_sure_and_long_closures_come_before_doubtful_ones(review):
    model = model_of(drive((30, "C" * 20), (100, "C" * 90), (300, "C" * 30), (500, "C" * 40)))
    model.confidence[100:190], model.confidence[500:540] = 0.62, 0.7
    review.show_results(review.state.signals, model)
    assert starts(ReviewQueue(review.state)) == [300, 30, 100, 500]


def test_tags_are_filtered_and_merged_like_other_events(review, tmp_path):
    save_tags(tmp_path, [Tag("phone"), Tag("eating")])
    review.reload_tags()
    for name, first in ("phone", 10), ("eating", 10), ("phone", 25):
        review.add_tag(name, first, first + 9)
    queue = ReviewQueue(review.state)
    assert (len(queue), queue.waiting) == (4, 4)
    queue.arrange(QueueView(kinds=frozenset({EventKind.tag("phone")})))
    assert [queue.items.label(item) for item in queue.rows] == ["phone", "phone"]
    assert (starts(queue), queue.waiting) == ([10, 25], 0)
    assert np.isnan(queue.items.confidence[queue.items.is_tag]).all()
    assert not len(reviewed_intervals(review.state))
    assert [each.start_frame for each in events_to_merge(review.state.events, (5, 28), 0)] == [
        10,
        25,
    ]


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        (QueueView(BLINKS), [MISSED, DOUBTED, SURE]),
        (
            QueueView(EVERYTHING, sort=QueueSort.START),
            [SURE, DOUBTED, SLEEP, HIDDEN, NAP, MISSED, AWAY, GLANCE],
        ),
        (QueueView(kinds=frozenset({EventKind.BLINK})), [DOUBTED, SURE]),
        (
            QueueView(longer_than_ms=1000, sort=QueueSort.LENGTH, reverse=True),
            [SLEEP, HIDDEN, AWAY],
        ),
        (QueueView(BLINKS, confidence_below=0.75), [DOUBTED]),
        (QueueView(status=EventStatus.CONFIRMED), []),
        (QueueView(BLINKS, sort=QueueSort.CONFIDENCE), [DOUBTED, SURE, MISSED]),
        (QueueView(BLINKS, sort=QueueSort.KIND), [SURE, DOUBTED, MISSED]),
    ],
)
def test_filters_and_orders(review, view, expected):
    queue = ReviewQueue(review.state)
    queue.arrange(view)
    assert starts(queue) == expected


@pytest.mark.parametrize("sort", QueueSort)
def test_rows_hold_still_under_verdicts_and_resizing(review, sort):
    queue = ReviewQueue(review.state)
    queue.arrange(QueueView(EVERYTHING, status=EventStatus.UNREVIEWED, sort=sort))
    before = starts(queue)
    verdicts.reject_items(review, queue.items, on(queue, SLEEP), "")
    queue.update(review.state)
    verdicts.confirm_items(review, queue.items, on(queue, MISSED, AWAY))
    review.resize(review.state.events.at(NAP), NAP + 2, NAP + 4)
    queue.update(review.state)
    assert starts(queue) == [NAP + 2 if start == NAP else start for start in before]
    assert queue.reviewed == 4


def test_edits_do_not_look_for_dips_or_unseen_stretches_again(review, monkeypatch):
    queue = ReviewQueue(review.state)
    assert queue.items.of_kinds(GapKind.SUSPECTED_MISS).any()
    monkeypatch.delattr("lidwatch.core.review.queue.misses._ear_relative_to_open")
    monkeypatch.delattr(UnseenStretches, "find")
    review.add_blink(MISSED, MISSED + 4)
    queue.update(review.state)
    assert not queue.items.of_kinds(GapKind.SUSPECTED_MISS).any()


def test_verdicts_of_every_kind_are_one_step(review):
    queue = ReviewQueue(review.state)
    queue.arrange(QueueView(EVERYTHING))
    verdicts.confirm_items(review, queue.items, queue.rows)
    queue.update(review.state)
    assert statuses(queue) == ["confirmed"] * 8
    assert queue.next_unreviewed() is None
    assert letters(review)[MISSED - 1 : MISSED + 6] == ".pCCCp."
    review.undo()
    assert review.undo_text is None
    assert not len(reviewed_intervals(review.state))


@pytest.mark.parametrize("preset", MICROSLEEP_PRESETS.values())
def test_every_verdict_survives_a_rerun_a_preset_and_reopening(review, preset):
    queue = ReviewQueue(review.state)
    verdicts.confirm_items(review, queue.items, on(queue, NAP, AWAY))
    verdicts.reject_items(review, queue.items, on(queue, SLEEP, MISSED), "looking down")
    verdicts.label_items(review, queue.items, on(queue, HIDDEN), EyeState.OPEN)
    review.set_definitions(replace(Definitions(), **preset))
    review.close()
    with Review.open(review.folder) as again:
        analyse(again, drive((SLEEP - 1, "C" * 111), (MISSED, "C" * 6), (AWAY, "C" * 100)))
        assert letters(again) == drive((NAP, "C" * 20), (AWAY, "?" * 100))
        queue = ReviewQueue(again.state)
        queue.arrange(QueueView(EVERYTHING, sort=QueueSort.START))
        assert dict(zip(starts(queue), statuses(queue), strict=True)) == {
            SURE: "unreviewed",  # Lost by the new model, so now suspected misses.
            DOUBTED: "unreviewed",
            SLEEP: "rejected",
            NAP: "confirmed",
            MISSED: "rejected",
            AWAY: "confirmed",
        }
        assert again.state.events.at(SLEEP).reason == "looking down"


def test_rejecting_a_false_microsleep_lowers_perclos(review):
    queue, before = ReviewQueue(review.state), review.state.perclos([719])[0]
    verdicts.reject_items(review, queue.items, on(queue, SLEEP), "")
    assert review.state.perclos([719])[0] == pytest.approx(before * 26 / 66)


def test_an_edited_microsleep_is_not_marked_reviewed_before_its_verdict(review):
    review.resize(review.state.events.at(SLEEP), SLEEP - 3, SLEEP + 39)
    assert not len(reviewed_intervals(review.state))
    review.confirm([review.state.events.at(SLEEP)])
    assert reviewed_intervals(review.state).pairs == [(SLEEP - 3, SLEEP + 39)]


def test_confirming_an_unknown_interval_spares_what_was_labelled_in_it(review):
    review.set_eye_state(AWAY, AWAY + 9, EyeState.OPEN)
    queue = ReviewQueue(review.state)
    verdicts.confirm_items(review, queue.items, on(queue, AWAY + 20))
    assert letters(review)[AWAY : AWAY + 100] == "." * 10 + "?" * 90
    assert reviewed_intervals(review.state).pairs == [(AWAY, AWAY + 99)]


@pytest.mark.parametrize(("frame", "interval"), [(NAP + 8, (NAP, NAP + 19)), (260, (250, 280))])
def test_merging_mends_a_split(review, frame, interval):
    review.show_results(review.state.signals, model_of(STATES, yawns=[(250, 280)]))

    def there():
        return [(e.start_frame, e.end_frame) for e in review.state.events.overlapping(*interval)]

    review.apply(lambda found: edits.split(found, review.state.events.at(frame), frame))
    assert there() == [(interval[0], frame - 1), (frame + 1, interval[1])]
    review.apply(
        lambda found: edits.merge(found, events_to_merge(review.state.events, None, interval[0]))
    )
    assert there() == [interval]
    assert letters(review) == STATES
    assert events_to_merge(review.state.events, None, SURE - 1) == []


def test_a_long_closure_rejected_for_glare_gains_no_second_row(review):
    queue = ReviewQueue(analyse(review, drive((SLEEP, "C" * 120))).state)
    before = starts(queue)
    verdicts.reject_items(review, queue.items, on(queue, SLEEP), "glare")
    queue.update(review.state)
    assert starts(queue) == before
