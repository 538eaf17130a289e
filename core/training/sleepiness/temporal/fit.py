"""Training one net on one split, as in section 3.4.3 of Lindberg and Claesson (2021)."""

import math
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from ....sleepiness.models.long_closures import LongClosureRule
from ....sleepiness.models.temporal import TemporalModel
from ....sleepiness.models.temporal_inputs import (
    Float32Array,
    Rows,
    Scaling,
    group_channels,
    stack_windows,
)
from ....sleepiness.predictor import KSS, ORS
from ....utils.jobs import Job, Progress
from ..windows import DriverSplit
from .examples import SequenceExamples, compute_level_weights, draw_validation_split
from .networks import NETS, initialise_weights
from .options import NetworkSettings
from .results import FitArrays, assemble_model, list_levels

BATCH = 16
GRADIENT_NORM = 1.0
PATIENCE = 5
VALIDATION_STEPS = 16_000
"""In a batch that is only scored."""


class TrainingBudget(NamedTuple):
    epochs: int
    epoch_windows: int


def fit_network(
    examples: SequenceExamples,
    net: str,
    setting: NetworkSettings,
    split: DriverSplit,
    budget: TrainingBudget,
    seed: int,
) -> Job[FitArrays]:
    """The tested drivers' predictions or, if nobody is tested, the weights. Yields each batch."""
    torch.set_num_threads(1)  # The folds are what runs in parallel, and sums keep one order.
    windows, inner = examples.windows, draw_validation_split(examples.windows, split.train, seed)
    learning, validating = inner.select_rows(windows)
    scaling = Scaling.fit(examples.values[examples.select_steps(inner.train)], examples.channels)
    values, levels = scaling(examples.values), list_levels(examples.target)
    classes = torch.from_numpy(np.searchsorted(levels, windows.value))
    random, steps = np.random.default_rng(seed), setting.window_s * examples.rate_hz
    module = NETS[net](len(examples.channels), setting.hidden, setting.layers, len(levels))
    initialise_weights(module, steps, random)
    adam = torch.optim.Adam(module.parameters(), setting.learning_rate, fused=True)

    def scores(rows: Rows) -> torch.Tensor:
        return module(torch.from_numpy(stack_windows(values, examples.rows[rows], steps)))

    chance, weight = (
        compute_level_weights(windows.value[learning]),
        compute_level_weights(windows.value[validating]),
    )
    losses, errors, best = [], [], {}
    for epoch in range(budget.epochs):
        progress = Progress("Training", epoch, budget.epochs)
        batches = math.ceil(min(budget.epoch_windows, len(learning)) / BATCH)
        for rows in random.choice(learning, (batches, BATCH), p=chance):
            yield progress
            adam.zero_grad()
            cross_entropy(scores(rows), classes[rows]).backward()
            torch.nn.utils.clip_grad_norm_(module.parameters(), GRADIENT_NORM)
            adam.step()
        parts, size = [], max(VALIDATION_STEPS // steps, 1)
        for first in range(0, len(validating), size):
            yield progress
            with torch.no_grad():
                parts.append(scores(validating[first : first + size]))
        found = torch.cat(parts)
        losses.append(weight @ cross_entropy(found, classes[validating], reduction="none").numpy())
        errors.append(weight @ (found.softmax(1).numpy() @ levels - windows.value[validating]) ** 2)
        if np.argmin(losses) == epoch:
            best = {name: tensor.numpy().copy() for name, tensor in module.state_dict().items()}
        elif epoch - np.argmin(losses) >= PATIENCE:
            break

    fitted: FitArrays = {"losses": np.array(losses), "errors": np.array(errors)}
    # Of a team's own labels, nobody has said which end is the sleepy one.
    sleepiest = windows.value[learning].max() if examples.target in (ORS, KSS) else levels[0]
    shut_eyes = np.array(LongClosureRule.fit(examples.closures_s[learning], sleepiest))
    arrays = {**best, "usual": scaling.usual, "gain": scaling.gain, "shut_eyes": shut_eyes}
    if not split.test:
        return fitted | arrays
    model, tested = assemble_model(examples, net, setting, arrays), split.select_rows(windows)[1]
    figures = yield from _predict_with_ablations(model, values, examples.rows[tested])
    figures += model.long_closure_rule.correction(figures, examples.closures_s[tested])
    return fitted | {"predicted": figures[0], "without": figures[1:]}


def _predict_with_ablations(
    model: TemporalModel, values: Float32Array, tested: Rows
) -> Job[NDArray[np.float64]]:
    """By the stored form of the net: as it is, then with each group of channels held as usual."""
    first = tested.min()
    values, tested = values[first : tested.max()], tested - first
    groups, figures = group_channels(model.channels), []
    for kept in [True, *(~columns for columns in groups.values())]:
        shown, chances = values * kept, []
        for start in range(0, len(tested), model.batch_size):
            yield Progress("Testing", len(figures), len(groups) + 1)
            chances.append(model.probabilities(shown, tested[start : start + model.batch_size]))
        figures.append(np.concatenate(chances) @ model.levels)
    return np.array(figures)
