"""The built-in ORS estimate."""

from dataclasses import replace

import numpy as np
import pytest
from support.drawn_signals import without_images
from support.reviews import findings_of, review_of, steady

from lidwatch.core.events.definitions import Definitions
from lidwatch.core.eyes.classification import classify
from lidwatch.core.eyes.kinds import EventKind
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.eyes.store import load_states, save_states
from lidwatch.core.sleepiness.ors import LEVELS, nearest_level
from lidwatch.core.sleepiness.ratings import LEVEL_DESCRIPTIONS, RatingScale


def drive(*closures_s, fps=30, seconds=180, blink_s=0.15):
    """A blink every 4 s, and closures 12 s apart."""
    states = np.zeros(seconds * fps, np.int8)
    blinks = [(start_s, blink_s) for start_s in range(1, seconds, 4)]
    for start_s, length_s in blinks + [(13 + 12 * n, s) for n, s in enumerate(closures_s)]:
        states[start_s * fps : round((start_s + length_s) * fps)] = 2
    return states


def estimate(states, fps=30, **options):
    found = findings_of(states, steady(len(states), fps), **options)
    return found.ors.between(np.zeros(1), found.times.ends[-1:])


@pytest.mark.parametrize("fps", [15, 30, 60])
@pytest.mark.parametrize(
    ("closures_s", "blink_s", "level"),
    [
        ([], 0.15, 0),
        ([], 0.465, 1),
        ([0.6], 0.15, 1),
        ([0.6, 0.6], 0.15, 2),
        ([0.6] * 3, 0.15, 3),
        ([1.0], 0.465, 2),
        ([1.0], 0.15, 2),
        ([1.0, 1.4], 0.15, 2),
        ([1.0] * 4, 0.15, 3),
        ([1.2] * 7, 0.15, 3),
        ([3.0], 0.15, 4),
        ([2.5, 2.5], 0.15, 4),
    ],
)
def test_follows_the_wording_of_the_scale(closures_s, blink_s, level, fps):
    assert (
        nearest_level(estimate(drive(*closures_s, fps=fps, blink_s=blink_s), fps).ors[0]) == level
    )


def test_it_is_the_sum_of_its_terms():
    found = estimate(drive(2.0))
    assert found.measures[:2, 0] == pytest.approx([1, 0.5])
    assert found.ors == pytest.approx(found.points.sum())


def test_closing_the_eyes_for_longer_never_lowers_it():
    rng, states, values = np.random.default_rng(0), drive(), []
    for _ in range(60):
        start = 30 * (1 + 4 * rng.integers(44))
        states[start : start + rng.integers(1, 80)] = 2
        values.append(estimate(states).ors[0])
    assert (np.diff(values) > -1e-9).all()
    assert values[-1] > values[0] + 1


def test_a_closure_counts_by_what_has_elapsed(tmp_path):
    review = review_of(tmp_path, "." * 5400 + "C" * 7200)
    values = review.state.ors(5399 + np.array([0, 15, 30, 120, 7200]))
    assert [nearest_level(value) for value in values] == [0, 0, 2, 4, 4]


def test_it_needs_half_a_minute_and_forgets_after_three(tmp_path):
    review = review_of(tmp_path, drive(3.0, seconds=200))
    assert np.isnan(review.state.ors([898])[0])
    assert review.state.ors([899, 5399, 5999]) == pytest.approx([4, 3.8, 0], abs=0.1)


def test_three_listed_microsleeps_in_65_s_are_repeated_microsleeps(tmp_path):
    review = review_of(tmp_path, drive(0.6, 0.55, 0.65, seconds=65))
    assert review.state.microsleep_counts.microsleeps == 3
    assert nearest_level(review.state.ors([1949])[0]) == 3
    review.reject([review.state.events.at(400)])
    assert nearest_level(review.state.ors([1949])[0]) == 2


def test_a_lone_brief_microsleep_reads_2_for_a_minute_and_never_awake(tmp_path):
    state = review_of(tmp_path, drive(0.6, seconds=200)).state
    values = state.ors(30 * np.array([40, 73, 75, 192, 195]))
    assert [nearest_level(value) for value in values] == [2, 2, 1, 1, 0]


@pytest.mark.parametrize(("closures_s", "level"), [([], 0), ([1.0], 2)])
def test_little_usable_time_widens_the_range_and_not_the_count(closures_s, level):
    widths = []
    for seen_s in 40, 90, 180:
        states = drive(*closures_s)
        states[30 * seen_s :] = 3
        found = estimate(states)
        (low, high), value = found.likely_range[:, 0], found.ors[0]
        assert nearest_level(value) == level and low <= value <= high
        widths.append(high - low)
    assert widths[0] > widths[1] > widths[2] == pytest.approx(0) and widths[0] > 0.9


def test_the_range_lets_brief_microsleeps_go_on_at_the_rate_seen():
    found = estimate(drive(0.6, 0.6, seconds=45))
    assert [nearest_level(end) for end in found.likely_range[:, 0]] == [2, 3]


def test_yawns_rejections_and_presets_do_not_raise_it(tmp_path):
    review = review_of(tmp_path, drive(3.0, 0.9), yawns=[(380, 490)])
    before = review.state.ors([5399])
    review.set_definitions(Definitions(microsleep_ms=1000, perclos_counts_blinks=False))
    assert review.state.ors([5399]) == before
    assert before == pytest.approx(estimate(drive(0.15, 0.9)).ors, abs=0.01)
    review.reject([review.state.events.at(750)])
    assert review.state.ors([5399]) == pytest.approx([0])
    review.reject([review.state.events.at(380)])
    assert nearest_level(review.state.ors([5399])[0]) == 4


def test_a_flurry_of_quick_blinks_is_no_long_closure():
    flurry, flicker = drive(3.0), drive(3.0)
    flurry[390:480] = [2, 2, 2, 2, 1, 1, 1, 1, 1] * 10
    flicker[420], flicker[440:446] = 1, 3
    assert estimate(flurry).measures[:2, 0].tolist() == [0, 0]
    assert estimate(flicker).ors[0] > 3


def test_blinking_often_is_not_blinking_slowly():
    seldom, often = drive(blink_s=0.5), drive(blink_s=0.5)
    often[60:] |= seldom[:-60]
    assert estimate(often).measures[2] == pytest.approx(estimate(seldom).measures[2])


def test_one_closed_eye_is_only_a_possible_microsleep():
    signals = without_images(np.arange(5400) / 30, np.where(drive(3.0, 3.0), 0, 4))
    signals.ear_per_eye[390:480, 1] = 4
    model = classify(signals)
    assert model.intervals(EventKind.POSSIBLE_MICROSLEEP) == [(390, 479)]
    assert model.state[[400, 760]].tolist() == [EyeState.UNKNOWN, EyeState.CLOSED]


def test_one_closed_eye_counts_only_once_a_reviewer_confirms_it(tmp_path):
    signals = without_images(np.arange(5400) / 30, np.where(drive(3.0, 3.0), 0, 4))
    save_states(tmp_path, replace(classify(signals), one_eyed=[(390, 479)]))
    model = load_states(tmp_path)
    review = review_of(tmp_path, model.state, one_eyed=model.one_eyed)
    assert review.state.events.at(400).kind == "microsleep"
    review.reject([review.state.events.at(760)])
    assert nearest_level(review.state.ors([5399])[0]) == 0
    review.confirm([review.state.events.at(400)])
    assert nearest_level(review.state.ors([5399])[0]) == 4


def test_the_estimate_names_a_level_as_the_observer_reads_it():
    for level, name in enumerate(LEVELS):
        assert LEVEL_DESCRIPTIONS[RatingScale.ORS][level].lower().startswith(name)
