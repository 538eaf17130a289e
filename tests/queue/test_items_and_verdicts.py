from dataclasses import replace

import numpy as np
import pytest
from reviews import analysed, letters, model_of, review_of

from lidwatch.core.events.definitions import MICROSLEEP_PRESETS, Definitions
from lidwatch.core.events.events import Status
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.queue import verdicts
from lidwatch.core.queue.dips import Dips
from lidwatch.core.queue.items import STATUSES, Topic
from lidwatch.core.queue.merging import to_merge
from lidwatch.core.queue.progress import reviewed_spans
from lidwatch.core.queue.queue import Queue
from lidwatch.core.queue.view import Sort, View
from lidwatch.core.review import edits
from lidwatch.core.review.review import Review

SURE, DOUBTED, SLEEP, HIDDEN, NAP, MISSED, AWAY, GLANCE = 30, 60, 100, 140, 300, 420, 500, 650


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
    (AWAY, "?" * 90),
    (GLANCE, "?" * 60),
)


def analyse(review, states=STATES):
    model = model_of(states)
    model.confidence[DOUBTED : DOUBTED + 5] = 0.55
    ear = np.array([0.3, 0.18, 0.06, np.nan], np.float32)[model_of(STATES).state]
    ear[MISSED : MISSED + 5] = 0.2, 0.1, 0.08, 0.1, 0.2
    both = np.column_stack([ear, ear])
    review.adopt(analysed(review.times, ear_per_eye=both, visibility=np.ones_like(both)), model)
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


def test_the_default_view_leads_with_microsleeps_and_what_hides_their_end(review):
    assert starts(Queue(review)) == [SLEEP, NAP, HIDDEN, MISSED, DOUBTED, AWAY]


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        (View(everything=True, sort=Sort.START), [SURE, DOUBTED, SLEEP, HIDDEN, NAP, MISSED, AWAY]),
        (View(topics=frozenset({Topic.BLINK})), [DOUBTED, SURE]),
        (View(over_ms=1000, sort=Sort.LENGTH, reverse=True), [SLEEP, HIDDEN, AWAY]),
        (View(less_sure_than=0.75), [DOUBTED]),
        (View(status=Status.CONFIRMED), []),
        (View(sort=Sort.CONFIDENCE), [DOUBTED, SLEEP, NAP, HIDDEN, MISSED, AWAY]),
        (View(sort=Sort.KIND), [DOUBTED, SLEEP, NAP, MISSED, HIDDEN, AWAY]),
    ],
)
def test_filters_and_orders(review, view, expected):
    queue = Queue(review)
    queue.arrange(view)
    assert starts(queue) == expected


@pytest.mark.parametrize("sort", Sort)
def test_rows_hold_still_under_verdicts_and_resizing(review, sort):
    queue = Queue(review)
    queue.arrange(View(status=Status.UNREVIEWED, sort=sort))
    before = starts(queue)
    verdicts.reject(review, queue.items, on(queue, SLEEP), "")
    queue.update()
    verdicts.confirm(review, queue.items, on(queue, MISSED, AWAY))
    review.resize(review.events.at(NAP), NAP + 2, NAP + 4)
    queue.update()
    assert starts(queue) == [NAP + 2 if start == NAP else start for start in before]
    assert queue.reviewed == 4


def test_edits_do_not_look_for_dips_again(review, monkeypatch):
    queue = Queue(review)
    monkeypatch.delattr(Dips, "of")
    review.add_blink(MISSED, MISSED + 4)
    queue.update()
    assert Topic.SUSPECTED_MISS not in queue.items.topic


def test_verdicts_of_every_topic_are_one_step(review):
    queue = Queue(review)
    verdicts.confirm(review, queue.items, queue.rows)
    queue.update()
    assert statuses(queue) == ["confirmed"] * 6
    assert queue.next_unreviewed() is None
    assert letters(review)[MISSED - 1 : MISSED + 6] == ".pCCCp."
    review.undo()
    assert review.undo_text is None
    assert not len(reviewed_spans(review))


@pytest.mark.parametrize("preset", MICROSLEEP_PRESETS.values())
def test_every_verdict_survives_a_rerun_a_preset_and_reopening(review, preset):
    queue = Queue(review)
    verdicts.confirm(review, queue.items, on(queue, NAP, AWAY))
    verdicts.reject(review, queue.items, on(queue, SLEEP, MISSED), "looking down")
    verdicts.label(review, queue.items, on(queue, HIDDEN), EyeState.OPEN)
    review.set_definitions(replace(Definitions(), **preset))
    review.close()
    with Review.open(review.folder) as again:
        analyse(again, drive((SLEEP - 1, "C" * 111), (MISSED, "C" * 6), (AWAY, "C" * 90)))
        assert letters(again) == drive((NAP, "C" * 20), (AWAY, "?" * 90))
        queue = Queue(again)
        queue.arrange(View(sort=Sort.START))
        assert dict(zip(starts(queue), statuses(queue), strict=True)) == {
            SURE: "unreviewed",  # Lost by the new model, so now suspected misses.
            DOUBTED: "unreviewed",
            SLEEP: "rejected",
            NAP: "confirmed",
            MISSED: "rejected",
            AWAY: "confirmed",
        }
        assert again.events.at(SLEEP).reason == "looking down"


def test_rejecting_a_false_microsleep_lowers_perclos(review):
    queue, before = Queue(review), review.perclos([719])[0]
    verdicts.reject(review, queue.items, on(queue, SLEEP), "")
    assert review.perclos([719])[0] == pytest.approx(before * 26 / 66)


def test_confirming_a_stretch_spares_what_was_labelled_in_it(review):
    review.set_state(AWAY, AWAY + 9, EyeState.OPEN)
    queue = Queue(review)
    verdicts.confirm(review, queue.items, on(queue, AWAY + 20))
    assert letters(review)[AWAY : AWAY + 90] == "." * 10 + "?" * 80
    assert reviewed_spans(review).tolist() == [[AWAY, AWAY + 89]]


@pytest.mark.parametrize(("frame", "span"), [(NAP + 8, (NAP, NAP + 19)), (260, (250, 280))])
def test_merging_mends_a_split(review, frame, span):
    review.adopt(review.signals, replace(review.model, yawns=[(250, 280)]))

    def there():
        return [(e.start_frame, e.end_frame) for e in review.events.overlapping(*span)]

    review.apply(lambda found: edits.split(found, review.events.at(frame), frame))
    assert there() == [(span[0], frame - 1), (frame + 1, span[1])]
    review.apply(lambda found: edits.merge(found, to_merge(review.events, None, span[0])))
    assert there() == [span]
    assert letters(review) == STATES
    assert to_merge(review.events, None, SURE - 1) == []


def test_a_long_closure_rejected_for_glare_gains_no_second_row(review):
    queue = Queue(analyse(review, drive((SLEEP, "C" * 120))))
    before = starts(queue)
    verdicts.reject(review, queue.items, on(queue, SLEEP), "glare")
    queue.update()
    assert starts(queue) == before
