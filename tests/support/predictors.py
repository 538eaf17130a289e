"""Predictors of the real kinds, made by hand or at random so that no experiment need be run."""

import numpy as np

from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.sleepiness.blink_features import BLINK_FEATURE_NAMES
from lidwatch.core.sleepiness.impairment.indices import LID_INDICES
from lidwatch.core.sleepiness.impairment.model import ClassifierFit, ImpairmentModel
from lidwatch.core.sleepiness.models.forest import ForestMember, SleepinessForest
from lidwatch.core.sleepiness.models.long_closures import LongClosureRule
from lidwatch.core.sleepiness.models.temporal import Lstm
from lidwatch.core.sleepiness.models.temporal_inputs import Scaling
from lidwatch.core.sleepiness.predictor import KSS, ORS
from lidwatch.core.utils.model_file import ModelCard
from lidwatch.core.utils.trees import TreeEnsemble

VERDICT = "It does not beat the constant baseline."


def stored(model, name):
    return ModelStore().add(model.to_file(ModelCard(name, "Made up.", "By hand."), VERDICT))


def forest(name="Fleet forest", target=ORS, window_s=60.0):
    """Rises with the longest blink, the time closed and the opening time, in many small steps."""
    limits = {"longest_blink_ms": 4000, "closed_ms": 8000, "opening_mean_ms": 250}
    splits = [
        (BLINK_FEATURE_NAMES.index(n), x)
        for n, top in limits.items()
        for x in np.linspace(0, top, 40)
    ]
    roots = 3 * np.arange(len(splits))
    children = np.full((3 * len(splits), 2), -1)
    children[roots] = roots[:, None] + [1, 2]
    feature, threshold = np.repeat(splits, 3, axis=0).T
    value = np.tile([(target.low + target.high) / 2, target.low, target.high], len(splits))
    trees = TreeEnsemble(
        roots.astype(np.int32),
        children.astype(np.int32),
        feature.astype(np.int32),
        threshold.astype(np.float32),
        np.zeros(len(value), bool),
        value.astype(np.float32)[:, None],
    )
    return stored(
        SleepinessForest(target, [ForestMember(window_s, trees, 100, target.high)], 1.0), name
    )


def impairment(name="Slow reactions"):
    """Its nearest neighbours are made up, with blinks that are longer when impaired."""
    examples = np.random.default_rng(0).normal([[[-1, 0]], [[1, 0]]], size=(2, 20, 2))
    fit = ClassifierFit(np.array([350.0, 12.0]), np.array([100.0, 4.0]), {"examples": examples})
    return stored(ImpairmentModel("knn", list(LID_INDICES)[:2], [fit], 60.0), name)


def lstm(name="Night LSTM", target=KSS, channels=("closed", "blinks", "yaw")):
    random, count = np.random.default_rng(0), len(channels)
    shapes = Lstm.shapes(count, 4, 1) | {"head.weight": (2, 4), "head.bias": (2,)}
    weights = {key: random.normal(0, 1, shape).astype(np.float32) for key, shape in shapes.items()}
    scaling = Scaling(np.zeros(count, np.float32), np.ones(count, np.float32))
    levels = np.array([target.low, target.high], float)
    rule = LongClosureRule(5.0, target.high)
    return stored(Lstm(target, 60, 1, channels, 4, 1, levels, scaling, weights, rule), name)
