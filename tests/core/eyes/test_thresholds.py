"""Classifying by EAR alone."""

import numpy as np
import pytest
from support.drawn_signals import aperture, without_images

from lidwatch.core.eyes.classification import classify
from lidwatch.core.eyes.classifiers.thresholds import EarThresholds, FusionClassifier
from lidwatch.core.eyes.states import EyeState

pytestmark = pytest.mark.filterwarnings("error")
STARTS = np.arange(900) / 30
OPENING = aperture(STARTS, [(3, 3.1), (10, 12), (20, 20.1)])


def assert_follows(model, opening):
    assert (model.state[opening == 0] == EyeState.CLOSED).all()
    assert (model.state[opening == 1] == EyeState.OPEN).all()
    assert model.openness == pytest.approx(opening, abs=0.03)
    assert (model.confidence[opening == 1] > 0.9).all()


@pytest.mark.parametrize("classifier", [EarThresholds(), FusionClassifier()])
@pytest.mark.parametrize(("shut", "wide"), [(0.1, 0.3), (0, 4), (0, 0.009), (20, 900)])
def test_ear_or_a_distance_in_any_unit_is_enough(classifier, shut, wide):
    signals = without_images(STARTS, shut + (wide - shut) * OPENING)
    assert_follows(classify(signals, classifier), OPENING)


def test_a_true_distance_is_closed_when_four_fifths_are_covered():
    opening = np.select([STARTS < 25, STARTS < 27], [OPENING, 0.25], 0.15)
    state = classify(without_images(STARTS, 4 * opening), EarThresholds()).state
    assert state[[780, 850]].tolist() == [EyeState.PARTIAL, EyeState.CLOSED]


@pytest.mark.parametrize("shut_s", [5, 27])
def test_a_recording_may_start_with_the_eyes_shut(shut_s):
    opening = aperture(STARTS, [(0, shut_s)])
    assert_follows(classify(without_images(STARTS, 4 * opening), EarThresholds()), opening)


def test_spikes_do_not_pass_for_the_open_eye():
    distance = 4 * OPENING
    distance[::100] = 60
    assert classify(without_images(STARTS, distance)).provenance["open_ear"] == [4, 4]


def test_frames_marked_fully_open_set_the_scale():
    opening = np.where(STARTS < 0.3, 1, 0.55 * OPENING)
    model = classify(without_images(STARTS, 4 * opening), EarThresholds(), [(0, 5)])
    assert model.state[[3, 200, 330]].tolist() == [0, 1, 2]


def test_only_unmeasured_frames_are_unknown_and_one_eye_will_do():
    seen = (STARTS < 14) | (STARTS > 16)
    signals = without_images(STARTS, 4 * OPENING, seen)
    signals.visibility[:, 0] = 0
    assert ((classify(signals, EarThresholds()).state != EyeState.UNKNOWN) == seen).all()
    unseen = without_images(STARTS, OPENING, seen=False)
    assert (classify(unseen, EarThresholds()).state == EyeState.UNKNOWN).all()


@pytest.mark.parametrize(
    ("closed", "wide", "open_s"), [(0.08, 0.3, 2), (0.4, 9, 2), (0.08, 0.3, 0)]
)
def test_eyes_that_are_nearly_always_closed_are_not_taken_for_open(closed, wide, open_s):
    starts = np.arange(30 * (200 + open_s)) / 30
    noise = np.random.default_rng(0).normal(0, wide / 100, len(starts))
    state = classify(without_images(starts, np.where(starts < 200, closed, wide) + noise)).state
    assert (state[starts < 200] == EyeState.CLOSED).all()
    assert (state[starts > 200.2] == EyeState.OPEN).all()


def test_a_second_of_wild_values_is_not_taken_for_the_open_eye():
    starts = np.arange(6000) / 30
    ear = np.where(starts // 1 == 50, 30, 4 * aperture(starts, [(3, 3.1), (120, 120.1)]))
    assert (classify(without_images(starts, ear)).state[3000:3300] == EyeState.OPEN).all()
