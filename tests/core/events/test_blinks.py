"""Finding blinks in eye states, and giving each its kind."""

import numpy as np
import pytest
from support.reviews import findings_of, listed, rerun, review_of, steady

from lidwatch.core.events.definitions import MICROSLEEP_PRESETS, Definitions
from lidwatch.core.eyes.kinds import EventKind
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.video.times import FrameTimes


def events_of(states, times=None, **options):
    return findings_of(states, times, **options).events


def intervals_of(states, times=None):
    return [(event.start_frame, event.end_frame) for event in events_of(states, times)]


@pytest.mark.parametrize("rounded", [False, True])
@pytest.mark.parametrize("fps", [30, 30000 / 1001])
@pytest.mark.parametrize(
    ("blink", "kinds"),
    [
        ("C", ["blink"] * 3),
        ("C" * 9, ["blink"] * 3),
        ("C" * 10, ["long_blink"] * 3),
        ("C" * 15, ["long_blink"] * 3),
        ("p" + "C" * 15, ["long_blink", "microsleep", "long_blink"]),
        ("C" * 16, ["microsleep", "microsleep", "long_blink"]),
        ("C" * 30, ["microsleep", "microsleep", "long_blink"]),
        ("C" * 31, ["microsleep"] * 3),
        ("ppp", ["half_blink"] * 3),
        ("p" * 10, ["half_long_blink"] * 3),
        ("p" * 16, ["half_microsleep", "half_microsleep", "half_long_blink"]),
    ],
)
def test_kind_under_each_preset(blink, kinds, fps, rounded):
    states = f"..{blink}.."
    times = FrameTimes(steady(len(states), fps).starts.round(3 if rounded else 9))
    for preset, kind in zip(MICROSLEEP_PRESETS.values(), kinds, strict=True):
        assert events_of(states, times, definitions=Definitions(**preset)).kind.tolist() == [kind]


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        ("....", []),
        ("?", []),
        (".pp.", []),
        (".CC..CC.", [(1, 6)]),
        (".CC...CC.", [(1, 2), (6, 7)]),
        (".Cp.pC.", [(1, 5)]),
        (".ppp.ppp.", [(1, 3), (5, 7)]),
        (".CC.ppp.", [(1, 2), (4, 6)]),
        (".C" + "?" * 9 + "C.", [(1, 11)]),
        (".C" + "?" * 10 + "C.", [(1, 1), (12, 12)]),
        (".C??..?C.", [(1, 7)]),
        (".C.?.?.C.", [(1, 1), (7, 7)]),
    ],
)
def test_what_joins_and_what_is_dropped(states, expected):
    assert intervals_of(states) == expected


def test_bridged_frames_are_not_closed_time():
    (event,) = events_of(".pCCC..CCC???CCCp.")
    assert (event.duration_ms, event.closed_ms) == pytest.approx((16_000 / 30, 300))
    assert (event.start_s, event.end_s) == pytest.approx((1 / 30, 17 / 30))
    assert not event.cut_off


def test_a_hole_parts_a_closure_and_adds_no_time():
    starts = np.arange(10) / 30
    starts[5:] += 4
    events = events_of("..CCCCCC..", FrameTimes(starts))
    assert events.duration_ms == pytest.approx([100, 100])
    assert events.cut_off.all()


def stalled_after(frame, frames, stall_s=0.4):
    starts = np.arange(frames) / 30
    starts[frame + 1 :] += stall_s
    return FrameTimes(starts)


@pytest.mark.parametrize("preset", MICROSLEEP_PRESETS.values())
@pytest.mark.parametrize(("frame", "duration_ms"), [(4, 600), (7, 200)])
def test_a_stall_is_not_closed_time_and_makes_no_microsleep(frame, duration_ms, preset):
    found = findings_of("..CCCCCC" + "." * 22, stalled_after(frame, 30), Definitions(**preset))
    (event,) = found.events
    assert (event.duration_ms, event.closed_ms) == pytest.approx((duration_ms, 200))
    assert event.kind is not EventKind.MICROSLEEP
    assert found.runs.usable.between(np.zeros(1), np.full(1, 9)) == pytest.approx([1])


def test_a_stall_does_not_make_two_microsleeps_of_one():
    (event,) = events_of(".." + "C" * 60 + "..", stalled_after(30, 64))
    assert (event.kind, event.closed_ms) == (EventKind.MICROSLEEP, pytest.approx(2000))


def test_frozen_frames_make_no_microsleep_from_open_to_open():
    definitions = Definitions(**MICROSLEEP_PRESETS["Over 500 ms from open to open"])
    (event,) = events_of(".pCCC????????CCCp.", definitions=definitions)
    assert event.kind is EventKind.LONG_BLINK


def test_a_camera_that_slows_down_has_not_stalled():
    starts = np.cumsum([0] + [1 / 30] * 60 + [0.25] * 19)
    (event,) = events_of("." * 66 + "CCCC" + "." * 10, FrameTimes(starts))
    assert event.closed_ms == pytest.approx(1000)


@pytest.mark.parametrize("verdict", ["confirm", "reject"])
@pytest.mark.parametrize("later", ["..pppppCCCCCppppppp", "......pCCCCCCpppppp"])
def test_a_judged_blink_does_not_come_back_on_its_tail(tmp_path, verdict, later):
    with review_of(tmp_path, "......pCCCp".ljust(30, ".")) as review:
        getattr(review, verdict)(review.state.events)
        assert listed(rerun(review, later.ljust(30, "."))) == [("blink", 6, 10, f"{verdict}ed")]


def test_an_edit_is_no_verdict_on_a_microsleep(tmp_path):
    with review_of(tmp_path, "..CCC...." + "C" * 30 + "....CCC...") as review:
        for event in list(review.state.events)[:2]:
            review.resize(event, event.start_frame, event.end_frame + 1)
        events = review.state.events
        assert events.reviewed.tolist() == [each.reviewed for each in events] == [1, 0, 0]
        review.confirm([events[1]])
        assert review.state.events.reviewed.tolist() == [True, True, False]


def test_unknown_time_and_the_ends_cut_a_closure_off():
    events = events_of("CC....CC....CC?....?CC....CC")
    assert events.cut_off.tolist() == [True, False, True, True, True]


@pytest.mark.parametrize("intervals", [[1 / 12], [1 / 30], [1 / 60], [0.02, 0.05, 0.033]])
def test_the_frame_rate_does_not_matter(intervals):
    starts = np.append(0, np.cumsum(np.resize(intervals, 600)))
    states = np.zeros(len(starts), np.int8)
    for start_s, end_s, state in (1, 1.2, 2), (3, 3.41, 2), (5, 6.5, 2), (8, 8.2, 1):
        states[(starts >= start_s) & (starts < end_s)] = state
    events = events_of(states, FrameTimes(starts))
    assert events.kind.tolist() == ["blink", "long_blink", "microsleep", "half_blink"]
    assert events.start_s == pytest.approx([1, 3, 5, 8], abs=max(intervals) + 1e-6)


def test_a_closure_mostly_inside_a_yawn_keeps_its_kind_and_is_marked():
    states = "." * 10 + "C" * 20 + "." * 10 + "C" * 60 + "." * 10
    events = events_of(states, yawns=[(5, 50)], nods=[(60, 105)])
    assert events.kind.tolist() == ["yawn", "microsleep", "microsleep", "nod"]
    assert events.in_yawn.tolist() == [False, True, False, False]
    assert events[3].closed_ms == pytest.approx(40_000 / 30)


def test_confidence_is_the_mean_over_the_frames_with_the_lids_down():
    confidence = np.array([1, 0.5, 0.9, np.nan, 0.7, 1], np.float32)
    assert events_of(".pC?C.", confidence=confidence)[0].confidence == pytest.approx(0.7)


def test_finding_events_by_frame():
    events = events_of("..CC....CC....", yawns=[(7, 12)])
    assert [events.at(frame).kind for frame in (3, 7, 8)] == [
        EventKind.BLINK,
        EventKind.YAWN,
        EventKind.BLINK,
    ]
    assert (events.after(2).start_frame, events.before(7).start_frame) == (7, 2)
    assert events.at(5) is events.after(8) is events.before(2) is None


@pytest.mark.parametrize("wrong", [{"microsleep_ms": 0}, {"perclos_window_s": float("nan")}])
def test_senseless_definitions_are_refused(wrong):
    with pytest.raises(LidwatchError, match="must be from"):
        Definitions(**wrong)
