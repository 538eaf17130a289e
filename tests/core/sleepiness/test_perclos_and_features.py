"""PERCLOS and the 36 blink features."""

import numpy as np
import pytest
from support.reviews import findings_of, review_of, steady

from lidwatch.core.events.definitions import Definitions
from lidwatch.core.sleepiness.blink_features import BLINK_FEATURE_NAMES, compute_blink_features
from lidwatch.core.video.times import FrameTimes


def test_perclos_is_closed_time_over_usable_time(tmp_path):
    review = review_of(tmp_path, "." * 90 + "C" * 30 + "?" * 90 + "p" * 30)
    assert review.state.perclos([239]) == pytest.approx([20])
    assert review.state.perclos_usable([239]) == pytest.approx([5 / 8])
    assert review.state.usable_share == pytest.approx(5 / 8)


def test_perclos_looks_back_a_minute(tmp_path):
    review = review_of(tmp_path, "C" * 180 + "." * 1800)
    assert review.state.perclos([1799, 1889, 1979]) == pytest.approx([10, 5, 0])


def test_too_little_usable_time_gives_no_value(tmp_path):
    review = review_of(tmp_path, "." * 600 + "?" * 1800)
    values = review.state.perclos([88, 89, 1949, 1950, 2399])
    assert np.isfinite(values).tolist() == [False, True, True, False, False]


def test_a_hole_is_not_usable(tmp_path):
    starts = np.arange(240) / 30
    starts[120:] += 8
    review = review_of(tmp_path, "C" * 120 + "." * 120, FrameTimes(starts))
    assert (review.state.perclos([239])[0], review.state.usable_share) == pytest.approx((50, 0.5))


def test_the_preset_leaves_out_normal_blinks(tmp_path):
    review = review_of(tmp_path, ("." * 50 + "C" * 9 + "." * 50 + "C" * 15).ljust(300, "."))
    assert review.state.perclos([299]) == pytest.approx([8])
    review.set_definitions(Definitions(perclos_counts_blinks=False))
    assert review.state.perclos([299]) == pytest.approx([5])


def features_of(states, start_s, end_s, **options):
    overrides = findings_of(states, steady(len(states), 10), **options).overrides
    (row,) = compute_blink_features(overrides, np.array([start_s]), np.array([end_s]))
    return dict(zip(BLINK_FEATURE_NAMES, row, strict=True))


def test_the_36_features():
    states = "..C..pCp..ppCCpp..pp".ljust(100, ".") + "CCC."
    features = features_of(states, 0.0, 10.0, definitions=Definitions(microsleep_ms=1000))
    expected = {
        "blink_count": 2,
        "blink_mean_ms": 200,
        "blink_variance_ms2": 10_000,
        "long_blink_count": 0,
        "long_blink_mean_ms": np.nan,
        "microsleep_count": 1,
        "microsleep_median_ms": 600,
        "half_blink_count": 1,
        "closing_mean_ms": 100,
        "opening_median_ms": 100,
        "all_blinks_count": 4,
        "longest_blink_ms": 600,
        "closed_ms": 400,
        "partial_ms": 800,
        "perclos": 4,
        "half_perclos": 8,
    }
    assert len(features) == 36
    assert {name: features[name] for name in expected} == pytest.approx(expected, nan_ok=True)


def test_a_phase_that_was_not_seen_is_not_measured():
    features = features_of("..????Cpp".ljust(100, "."), 0.0, 10.0)
    assert np.isnan(features["closing_mean_ms"])
    assert features["opening_mean_ms"] == pytest.approx(200)


def test_a_window_that_is_hardly_usable_has_no_features():
    assert np.isnan(list(features_of(".C.".ljust(100, "?"), 0.0, 10.0).values())).all()
