"""Many small perceptrons trained side by side, since one at a time is nearly all overhead."""

from itertools import pairwise

import numpy as np

from ...impairment.classifiers import Arrays, Rows, logistic

UNITS, STEPS = 8, 60
RATE, DECAY = 0.05, 0.5
"""Adam's step, and the penalty on squared weights against the summed loss."""


def fit_perceptrons(hidden: int, sets: list[Rows], seed: int) -> list[Arrays]:
    """Each set holds the normal examples, then as many impaired ones. No set affects another."""
    longest, inputs = max(2 * each.shape[1] for each in sets), sets[0].shape[2]
    # Sets are padded to one length, and only the rows that are `present` count.
    rows = np.zeros((len(sets), longest, inputs), np.float32)
    impaired, present = np.zeros((2, len(sets), longest, 1), np.float32)
    for number, examples in enumerate(sets):
        half = examples.shape[1]
        rows[number, : 2 * half] = np.concatenate(examples)
        impaired[number, half : 2 * half] = present[number, : 2 * half] = 1

    # The last row of a layer is its bias.
    shapes = [(before + 1, after) for before, after in pairwise([inputs, *[UNITS] * hidden, 1])]
    random = np.random.default_rng(seed)
    start = np.concatenate([random.normal(0, a**-0.5, a * b) for a, b in shapes])
    values = np.tile(start.astype(np.float32), (len(sets), 1))
    slope, momentum, power = np.zeros((3, *values.shape), np.float32)
    edges = np.cumsum([a * b for a, b in shapes])[:-1]
    layers, slopes = (
        [
            part.reshape(-1, *shape)
            for part, shape in zip(np.split(flat, edges, 1), shapes, strict=True)
        ]
        for flat in (values, slope)
    )
    for step in range(1, STEPS + 1):
        seen = [rows]
        for layer in layers[:-1]:
            seen.append(np.tanh(seen[-1] @ layer[:, :-1] + layer[:, -1:]))
        error = (logistic(seen[-1] @ layers[-1][:, :-1] + layers[-1][:, -1:]) - impaired) * present
        for depth in reversed(range(len(layers))):
            weights = layers[depth][:, :-1]
            slopes[depth][:, :-1] = seen[depth].mT @ error + DECAY * weights
            slopes[depth][:, -1:] = present.mT @ error
            if depth:
                error = (error @ weights.mT) * (1 - seen[depth] ** 2)
        # Adam, with its usual decay rates of 0.9 and 0.999.
        momentum += 0.1 * (slope - momentum)
        power += 0.001 * (slope**2 - power)
        rate = RATE * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        values -= rate * momentum / (np.sqrt(power) + 1e-8)
    return [
        {f"weights{depth}": layer[number, :-1] for depth, layer in enumerate(layers)}
        | {f"bias{depth}": layer[number, -1] for depth, layer in enumerate(layers)}
        for number in range(len(sets))
    ]
