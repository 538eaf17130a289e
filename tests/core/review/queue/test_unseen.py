"""Which unseen stretches and warnings get a row, and the verdicts on them."""

import numpy as np
import pytest
from support.reviews import CURRENT, analysed, letters, model_of, review_of

from lidwatch.core.eyes import EyeState
from lidwatch.core.review import AttachOptions, Review, attach, set_attachment_rules
from lidwatch.core.review.queue import QueueScope, QueueView, ReviewQueue, verdicts
from lidwatch.core.utils import finish
from lidwatch.core.video import FrameTimes

FRAMES, AT = 1800, 300


def drive(text, at=AT):
    return ("." * at + text).ljust(FRAMES, ".")


def analyse(review, states, cause="no face", **fields):
    """Show made-up results, whose unknown frames have this cause."""
    model = model_of(states, provenance=CURRENT, **fields)
    lost = model.state == EyeState.UNKNOWN
    pose, light = np.zeros((FRAMES, 3), np.float32), np.full(FRAMES, 120, np.float32)
    pose[lost] = {"hidden": 0, "turned away": 70}.get(cause, np.nan)
    light[lost] = 1 if cause == "too dark" else 120
    visibility = np.repeat(~lost[:, None], 2, axis=1).astype(np.float32)
    columns = {"head_pose": pose, "visibility": visibility, "brightness": light}
    review.show_results(analysed(review.state.times, **columns), model)
    return review


def missing_after(frame, gap_s):
    starts = np.arange(FRAMES) / 30
    starts[frame + 1 :] += gap_s
    return FrameTimes(starts)


@pytest.fixture
def review(tmp_path):
    with review_of(tmp_path, drive("")) as review:
        yield review


def labels(review, scope=QueueScope.FINDINGS):
    queue = ReviewQueue(review.state)
    queue.arrange(QueueView(scope))
    return [queue.items.label(item) for item in queue.rows]


@pytest.mark.parametrize(
    ("cause", "frames"), [("too dark", 15), ("no face", 90), ("hidden", 150), ("turned away", 300)]
)
def test_how_long_is_long_depends_on_the_cause_which_the_row_gives(review, cause, frames):
    assert labels(analyse(review, drive("?" * frames), cause)) == []
    assert labels(analyse(review, drive("?" * (frames + 1)), cause)) == [f"unseen ({cause})"]


@pytest.mark.parametrize(
    ("text", "has_row"),
    [
        ("pp" + "?" * 20, True),
        ("?" * 20 + "Cpp", True),
        ("CCCC" + "?" * 11 + "CCCC", True),
        ("CCCCCC" + "?" * 6 + "CCCCCC", True),
        ("pC" + "?" * 6 + "Cp", False),  # A tracker loses the eyes in every blink.
        ("pCCp" + "." * 10 + "?" * 30, False),
    ],
)
def test_a_short_stretch_has_a_row_if_it_could_complete_a_microsleep(review, text, has_row):
    queue = ReviewQueue(analyse(review, drive(text)).state)
    assert queue.items.suspicious[queue.rows].tolist() == [True] * has_row


def test_a_microsleep_gains_a_second_row_only_if_much_may_be_missing(review):
    assert labels(analyse(review, drive("C" * 30 + "?" * 12))) == ["microsleep"]
    assert labels(analyse(review, drive("C" * 30 + "." * 30 + "?" * 20)))[1] == "unseen (no face)"


def test_a_short_stretch_with_a_nod_comes_before_a_long_one(review):
    states = drive("?" * 200 + "." * 400 + "?" * 12)
    queue = ReviewQueue(analyse(review, states, nods=[(AT + 585, AT + 599)]).state)
    assert queue.items.first[queue.rows].tolist() == [AT + 600, AT]


def test_flickers_make_one_row_whose_verdict_spares_the_frames_that_were_seen(review):
    queue = ReviewQueue(analyse(review, drive(("?" * 20 + "pppp") * 8)).state)
    assert queue.items.interval(queue.rows.item()) == (AT, AT + 187)
    verdicts.label_items(review, queue.items, queue.rows, EyeState.OPEN)
    assert letters(review) == drive(("." * 20 + "pppp") * 8)
    assert ReviewQueue(review.state).progress_text == "1 of 1 reviewed"


def test_a_brief_stretch_is_one_filter_away(review):
    analyse(review, drive("?" * 70))
    assert [labels(review, scope) for scope in QueueScope] == [[], [], ["unseen (no face)"]]


@pytest.mark.parametrize(("gap_s", "text"), [(5, ""), (0.4, "pCCCCCp")])
def test_missing_frames_have_a_row_whose_verdict_is_stored_and_labels_none(tmp_path, gap_s, text):
    states = drive(text)
    with analyse(review_of(tmp_path, states, missing_after(AT + 3, gap_s)), states) as review:
        queue = ReviewQueue(review.state)
        assert labels(review) == ["unseen (not recorded)"]
        assert queue.items.duration_ms[queue.rows] == pytest.approx([1000 * gap_s])
        assert not len(verdicts.filter_could_be_sleep(queue.items, queue.rows))
        verdicts.confirm_items(review, queue.items, queue.rows)
        assert not review.state.corrected.any()
    with Review.open(review.folder) as again:
        assert ReviewQueue(analyse(again, states).state).progress_text == "1 of 1 reviewed"
        again.undo()
        assert ReviewQueue(again.state).waiting == 1


def test_what_is_trimmed_or_left_out_for_low_speed_has_no_row(review, tmp_path):
    analyse(review, drive("C" * 60 + "?" * 200 + "." * 640 + "C" * 30 + "." * 200 + "?" * 200))
    assert len(labels(review)) == 4
    speed = tmp_path / "speed.csv"
    rows = (f"{second},{0 if second < 25 else 80}" for second in range(61))
    speed.write_text("\n".join(["time_s,speed (km/h)", *rows]))
    finish(attach(review, speed))
    set_attachment_rules(review, min_speed_kmh=10)
    review.trim(0, 1400)
    assert labels(review, QueueScope.EVERYTHING) == ["microsleep"]


def test_a_warning_with_no_microsleep_has_a_row_and_takes_a_verdict(review, tmp_path):
    analyse(review, drive("C" * 30))
    log = tmp_path / "warnings.csv"
    log.write_text("time_s,type\n10.5,drowsy\n30,drowsy\n45,lane\n")
    finish(attach(review, log, AttachOptions("warnings")))
    queue = ReviewQueue(review.state)
    assert labels(review) == ["microsleep", "warning (drowsy)", "warning (lane)"]
    verdicts.reject_items(review, queue.items, queue.rows[:2], "")
    verdicts.confirm_items(review, queue.items, queue.rows[2:])
    judged = {frames: each.status for frames, each in review.state.warning_verdicts.items()}
    assert judged == {(900, 900): "rejected", (1350, 1350): "confirmed"}
    queue.update(review.state)
    # Nothing explains the first warning any more.
    assert queue.items.first[queue.rows[queue.items.waiting[queue.rows]]].tolist() == [315]
    assert not review.state.corrected[330:].any()
