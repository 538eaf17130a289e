"""The eye-state forest and its window of features."""

from dataclasses import replace

import numpy as np
import pytest
from support.drawn_signals import aperture, with_images, without_images

from lidwatch.core.eyes.calibration import calibrate
from lidwatch.core.eyes.classification import classify
from lidwatch.core.eyes.classifiers.forest import EyeForest, FeatureWindow
from lidwatch.core.eyes.normalisation import NormalisedSignals
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.utils.model_file import ModelFile
from lidwatch.core.utils.shipped import MODELS_FOLDER

MODEL = ModelFile.load(MODELS_FOLDER / "eye_forest.lidmodel")
SHUT = [(1, 1.1), (3, 4)]
STARTS = np.arange(180) / 30


def read(window, signals):
    return window.extract(NormalisedSignals(signals, calibrate(signals)))


def test_the_window_reaches_back_and_ahead():
    rows = read(FeatureWindow(4, 1, ("ear",)), with_images(STARTS, aperture(STARTS, SHUT)))
    assert rows[29] * 9 == pytest.approx([9, 7, 5, 3], abs=1e-4)


@pytest.mark.parametrize("fps", [10, 60, 120])
def test_the_window_holds_the_same_moments_at_every_frame_rate(fps):
    starts, window = np.arange(6 * fps) / fps, FeatureWindow(7, 3)
    rows = read(window, with_images(starts, aperture(starts, SHUT)))
    usual = read(window, with_images(STARTS, aperture(STARTS, SHUT)))
    np.testing.assert_allclose(rows[:: fps // 10], usual[::3], atol=1e-5)


@pytest.mark.parametrize("hole", [True, False], ids=["hole", "unknown"])
def test_the_window_stops_at_time_that_was_not_seen(hole):
    after = np.arange(180) >= 150
    seen = hole | (np.arange(180) != 150)
    signals = with_images(STARTS + hole * after, 1.0 - after, seen)
    rows = read(FeatureWindow(10, 5, ("ear",)), signals)
    np.testing.assert_allclose(rows[:150], 1, atol=1e-5)
    np.testing.assert_allclose(rows[150:], 1 / 3, atol=1e-5)


@pytest.mark.parametrize("draw", [with_images, without_images])
def test_the_shipped_forest_tells_open_from_closed(draw):
    opening, forest = aperture(STARTS, SHUT), EyeForest.from_file(MODEL)
    model = classify(draw(STARTS, opening), forest)
    assert model.state[[10, 32, 70, 105, 170]].tolist() == [0, 2, 0, 2, 0]
    assert model.provenance["classifier"] == {"name": "Eye-state forest", "digest": MODEL.digest}
    assert (classify(draw(STARTS, opening, seen=False), forest).state == EyeState.UNKNOWN).all()


@pytest.mark.parametrize(
    "wrong",
    [
        *({"length": length} for length in (0, 1, 10**9, "3", 3.0, None)),
        *({"features": features} for features in ([], ["mouth"], [["ear"]], 4)),
        {"ahead": -1},
    ],
)
def test_unfit_settings_are_refused(wrong):
    with pytest.raises(ValueError):
        EyeForest.from_file(replace(MODEL, settings=MODEL.settings | wrong))


def test_leaves_that_are_not_probabilities_are_refused():
    arrays = MODEL.arrays | {"value": 2 * MODEL.arrays["value"]}
    with pytest.raises(ValueError, match="probabilities"):
        EyeForest.from_file(replace(MODEL, arrays=arrays))
