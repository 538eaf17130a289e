"""`Intervals`, checked against sets of frames."""

import numpy as np
import pytest

from lidwatch.core.signals.intervals import Intervals, hysteresis
from lidwatch.core.video.times import FrameTimes

STEADY = FrameTimes(np.arange(12) / 10)
WITH_HOLE = FrameTimes(np.arange(12) / 10 + 5 * (np.arange(12) > 3))


def mask(text):
    return np.array([letter == "#" for letter in text], bool)


def random_intervals(rng):
    first = rng.integers(0, 40, rng.integers(0, 6))
    return Intervals(first, first + rng.integers(0, 8, len(first)))


def frames_of(intervals):
    return [set(range(first, last + 1)) for first, last in intervals]


def test_runs_are_split_at_holes_only_if_there_are_times():
    marked = mask("#.#####...##")
    assert Intervals.from_mask(marked).pairs == [(0, 0), (2, 6), (10, 11)]
    assert Intervals.from_mask(marked, WITH_HOLE).pairs == [(0, 0), (2, 3), (4, 6), (10, 11)]
    split = Intervals.from_mask(marked, split_before=mask("#....#......"))
    assert split.pairs == [(0, 0), (2, 4), (5, 6), (10, 11)]
    assert Intervals.from_mask(mask("")).pairs == []


def test_comparisons_agree_with_sets_in_any_order():
    rng = np.random.default_rng(0)
    for _ in range(300):
        some, others = random_intervals(rng), random_intervals(rng)
        mine, theirs = frames_of(some), frames_of(others)
        covered = set().union(*theirs)
        assert some.overlaps(others).tolist() == [bool(each & covered) for each in mine]
        assert some.within(others).tolist() == [any(a <= b for b in theirs) for a in mine]
        inside = others.contains(np.arange(50))
        assert set(np.flatnonzero(inside)) == set(others.indices) == covered
        assert others.union().pairs == Intervals.from_mask(inside).pairs


def test_intervals_are_widened_truncated_and_merged_by_time():
    found = Intervals.from_mask(mask(".###..#...##"), STEADY)
    assert found.duration_s == pytest.approx([0.3, 0.1, 0.2])
    assert found.widened(0.2, 0.1).pairs == [(0, 4), (4, 7), (8, 11)]
    assert found.truncated(0.1).pairs == [(1, 2), (6, 6), (10, 11)]
    assert found.merged(0.25).mask.tolist() == mask(".######...##").tolist()


def test_time_is_not_guessed_for_intervals_without_it():
    with pytest.raises(ValueError, match="no frame times"):
        Intervals.from_pairs([(1, 2)]).merged(1)


def test_hysteresis_grows_cores_through_allowed_frames_only():
    grown = hysteresis(mask("....#......."), mask("######.#..##"), STEADY, 0.3)
    assert grown.pairs == [(1, 5)]
