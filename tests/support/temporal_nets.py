"""An LSTM or a TCN with weights drawn at random."""

import numpy as np

from lidwatch.core.sleepiness.models.long_closures import LongClosureRule
from lidwatch.core.sleepiness.models.temporal_inputs import Scaling
from lidwatch.core.sleepiness.predictor import ORS


def random_model(kind, channels=("closed", "blinks", "openness", "pitch"), layers=2):
    random, hidden = np.random.default_rng(0), 6
    shapes = kind.shapes(len(channels), hidden, layers)
    shapes |= {"head.weight": (5, hidden), "head.bias": (5,)}
    weights = {name: random.normal(0, 0.4, shape).astype("f") for name, shape in shapes.items()}
    for name, array in weights.items():
        if "bias_ih" in name:
            array[hidden : 2 * hidden] += 3  # So that the cells remember the whole window.
    scaling = Scaling(np.zeros(len(channels), "f"), np.full(len(channels), 2, "f"))
    return kind(
        ORS,
        60,
        1,
        channels,
        hidden,
        layers,
        np.arange(5.0),
        scaling,
        weights,
        LongClosureRule(10, 4),
    )
