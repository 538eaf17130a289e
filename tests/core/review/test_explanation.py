"""The terms and the range of the ORS estimate."""

from dataclasses import replace

import numpy as np
import pytest
from support.reviews import review_of

from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.explanation import explain_ors

ONE_MICROSLEEP = "." * 900 + "C" * 30 + "." * 4470


def trusting(review, confidence):
    sure = np.full(len(review.state.times), confidence, np.float32)
    review.show_results(review.state.signals, replace(review.state.model, confidence=sure))
    return review


def test_the_terms_add_up_and_the_largest_comes_first(tmp_path):
    review = trusting(review_of(tmp_path, "." * 900 + "C" * 84 + ("." * 97 + "CCC") * 50), 0.95)
    assert explain_ors(review.state, 100) is None
    for frame in 5399, 930 + 5000:
        found = explain_ors(review.state, frame)
        assert found.terms[0][0].name == "long closures"
        assert sum(points for *_, points in found.terms) == pytest.approx(found.ors)
        assert [found.low, found.high] == pytest.approx([review.state.ors([frame])[0]] * 2)


def test_a_doubtful_event_widens_the_range_until_it_is_reviewed(tmp_path):
    review = trusting(review_of(tmp_path, ONE_MICROSLEEP), 0.6)
    found = explain_ors(review.state, 5399)
    assert (found.low_confidence_events, found.low, found.high) == pytest.approx((1, 0, found.ors))
    review.confirm([review.state.events.at(910)])
    found = explain_ors(review.state, 5399)
    assert (found.low_confidence_events, found.low) == pytest.approx((0, found.ors))


def test_unknown_time_could_hide_a_closure(tmp_path):
    review = trusting(review_of(tmp_path, ONE_MICROSLEEP), 0.95)
    review.set_eye_state(3000, 3119, EyeState.UNKNOWN)
    found = explain_ors(review.state, 5399)
    assert (found.usable_s, found.high) == pytest.approx((176, 4))
    assert found.low <= found.ors < 2.5
