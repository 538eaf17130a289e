"""The lid measures, and the shipped model of lapse risk that reads them."""

from dataclasses import replace

import numpy as np
import pytest
from support.reviews import review_of, steady

from lidwatch.core.review import LoadedModel, ModelStore
from lidwatch.core.review.prediction import truncate_blinks_at_window_ends
from lidwatch.core.sleepiness.lid_features import LidFeatures
from lidwatch.core.sleepiness.models import LogisticModel
from lidwatch.core.utils import LidwatchError

END = np.array([120.0])


def blinking(folder, closing_s=0.1, closed_s=0.03, fps=30, shut=(0, 0), **fields):
    """Two minutes and a bit with a blink every 4 s, which opens half as fast as it closes."""
    times = steady(125 * fps, fps)
    knots = np.cumsum([1, closing_s, closed_s, 2 * closing_s])
    openness = np.interp(times.starts % 4, knots, [1, 0, 0, 1]).astype(np.float32)
    openness[(shut[0] <= times.starts) & (times.starts < shut[1])] = 0
    states = np.select([openness < 0.2, openness < 0.7], [2, 1]).astype(np.int8)
    folder.mkdir(exist_ok=True)
    return review_of(folder, states, times, openness=openness, **fields)


def risk(review, end_s=END):
    return ModelStore().predictor("lapse_risk").predict(review.state, end_s)


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_speeds_are_in_eye_heights_a_second_at_any_frame_rate(tmp_path, fps):
    found = LidFeatures(blinking(tmp_path, 0.2, fps=fps).state).between(np.zeros(1), END)
    assert found["closing_speed"] == pytest.approx(5, rel=0.05)
    assert found["reopening_speed"] == pytest.approx(2.5, rel=0.05)
    assert found["rate"] == pytest.approx(15)


def test_the_risk_rises_with_slow_blinks_and_while_the_eyes_stay_closed(tmp_path):
    quick, slow = risk(blinking(tmp_path / "a")), risk(blinking(tmp_path / "b", 0.3, 0.3))
    assert quick < 0.2 and slow > 3 * quick
    during = risk(blinking(tmp_path / "c", shut=(100, 125)), np.array([99.9, 101, 103, 110, 124]))
    assert (np.diff(during) > 0).all() and during[-1] > 0.5


def test_it_reads_nothing_after_its_window_and_follows_corrections(tmp_path):
    review = blinking(tmp_path / "a", shut=(119, 124))
    assert risk(review) == pytest.approx(risk(blinking(tmp_path / "b", shut=(119, 120))))
    view, _ = next(truncate_blinks_at_window_ends(review.state, END, 180))
    assert ModelStore().predictor("lapse_risk").predict(view, END) == pytest.approx(risk(review))
    before = risk(review)
    review.reject([review.state.events.at(3600)])
    assert risk(review) < before / 1.5


def test_it_has_no_value_without_enough_time_or_frames(tmp_path):
    assert np.isnan(risk(blinking(tmp_path / "a"), np.array([29.0, 30, 200]))).tolist() == [1, 0, 1]
    with pytest.raises(LidwatchError, match="at least 14 frames a second"):
        risk(blinking(tmp_path / "b", fps=10))


def test_a_review_uses_it_beside_the_estimate_and_explains_it(tmp_path):
    review = blinking(tmp_path, 0.3, 0.3)
    review.use_predictor(model := LoadedModel.load("lapse_risk"))
    (prediction,) = review.state.other_predictions
    assert prediction.ref.column == "predicted_lapse_risk" and "not ORS" in model.verdict
    assert review.state.training_caveat(prediction) == ""
    attribution, value = model.predictor.attribute(review.state, 120), risk(review).item()
    effects = [each.effect for each in attribution.contributions]
    assert attribution.baseline + sum(effects) == pytest.approx(value)
    assert attribution.low < value < attribution.high
    with pytest.raises(LidwatchError, match="cannot be removed"):
        ModelStore().remove("lapse_risk")


def test_a_file_whose_parts_do_not_fit_is_refused():
    file, _ = ModelStore().predictor_with_file("lapse_risk")
    for arrays, settings in [
        ({"weights": file.arrays["weights"][:, 1:]}, {}),
        ({"usual": file.arrays["usual"] * np.nan}, {}),
        ({}, {"measures": ["pulse", *file.settings["measures"][1:]]}),
        ({}, {"window_s": 30}),
    ]:
        changed = replace(file, arrays=file.arrays | arrays, settings=file.settings | settings)
        with pytest.raises(ValueError):
            LogisticModel.from_file(changed)
