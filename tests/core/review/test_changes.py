"""The events that a re-run changes, and the settings behind it."""

import pytest
from support.reviews import analysed, findings_of, model_of, review_of

from lidwatch.core.review.changes import EventChanges
from lidwatch.core.review.review import Review
from lidwatch.core.review.settings import AnalysisSettings
from lidwatch.core.signals.face.driver_choice import DriverChoice
from lidwatch.core.utils.errors import LidwatchError


def told(changes):
    return [(change.type, change.event.start_frame) for change in changes]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("..CCC.............", "..CCC.............", []),
        ("..CCC.............", "............CCC...", [("lost", 2), ("gained", 12)]),
        ("..CCC.............", "...CCC............", [("moved", 3)]),
        ("..CCCC............", "..pppp............", [("moved", 2)]),
        ("..CCCCCCCCCCCCC...", "..CCC.......CCC...", [("moved", 12), ("gained", 2)]),
    ],
)
def test_events_are_gained_lost_or_moved(before, after, expected):
    assert told(EventChanges(findings_of(before).events, findings_of(after).events)) == expected


def test_a_yawn_is_never_taken_for_a_blink_that_moved():
    changes = EventChanges(
        findings_of("..CCC...").events, findings_of("." * 8, yawns=[(1, 6)]).events
    )
    assert str(changes) == "events gained 1, lost 1, moved 0"


def test_the_figures_come_first_and_then_the_changes_by_importance(tmp_path):
    def drive(*parts):
        return "".join(part.ljust(300, ".") for part in parts)

    before = drive("", "CCC", "C" * 30, "C" * 12, "C" * 20, "")
    after = drive(".CCCC", "CCCC", "C" * 33, "C" * 18, "C" * 20, "C" * 45)
    with review_of(tmp_path, before) as review:
        review.show_results(analysed(review.state.times), model_of(after), model_of(before))
        summary = review.rerun_summary()
    lines = summary.lines()
    assert lines[0] == "microsleeps: 2 -> 4"
    assert "PERCLOS: 3.6% -> 6.9%" in lines
    assert "usable time: 100%, as before" in lines
    assert "usable" not in summary.headline
    ors = summary.figures[-2]
    assert float(ors.after) == pytest.approx(max(review.state.ors(range(900, 1800))), abs=0.051)
    assert float(ors.before) < float(ors.after)
    assert [line.partition(" ")[2] for line in lines[-5:]] == [
        "microsleep gained, 1.50 s",
        "long blink is now microsleep, 600 ms",
        "microsleep of 1.00 s is now 1.10 s",
        "blink gained, 133 ms",
        "blink of 100 ms is now 133 ms",
    ]


def test_what_the_reviewer_has_settled_does_not_change(tmp_path):
    before = "..CCC.......CCC.......CCC..."
    with review_of(tmp_path, before) as review:
        review.confirm([review.state.events[0]])
        review.reject([review.state.events[1]])
        review.show_results(
            analysed(review.state.times), model_of("." * len(before)), model_of(before)
        )
        assert told(review.rerun_changes()) == [("lost", 22)]


def test_frames_without_a_visible_eye_cannot_be_marked_fully_open(tmp_path):
    with review_of(tmp_path, "?" * 20) as review:
        with pytest.raises(LidwatchError, match="no eye is visible"):
            review.mark_fully_open(2, 9)
        assert review.history() == []


def test_marks_outside_the_recording_are_damage(tmp_path):
    with review_of(tmp_path, "." * 20) as review:
        review.configure(AnalysisSettings(fully_open=((5, 99),)))
    with pytest.raises(LidwatchError, match="damaged"):
        Review.open(review.folder)


def test_the_warning_about_another_driver_goes_with_the_edits_that_it_was_about(tmp_path):
    def warned():
        return any("another choice of driver" in notice for notice in review.state.notices)

    with review_of(tmp_path, "." * 20) as review:
        review.add_blink(2, 4)
        review.configure(AnalysisSettings(driver=DriverChoice(10, 10)))
        assert warned()
        review.undo()
        assert not warned()
        review.redo()
        assert warned()
        review.undo()
        review.add_blink(8, 9)
        assert not warned()
