"""Train one network on one split, as in section 3.4.3 of Lindberg and Claesson (2021)."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from ....signals import IndexArray
from ....sleepiness import KSS, ORS
from ....sleepiness.models import (
    Float32Array,
    LongClosureRule,
    Scaling,
    TemporalModel,
    group_channels,
    stack_windows,
)
from ....utils import Job, Progress
from ..scores import Floats
from ..windows import DriverSplit
from .examples import SequenceExamples, compute_level_weights, draw_validation_split
from .networks import NETS, initialise_weights
from .options import NetworkSettings
from .results import FitArrays, assemble_model, list_levels

BATCH_SIZE = 16
MAX_GRADIENT_NORM = 1.0
PATIENCE = 5
"""Training stops after this many epochs with no better validation loss."""
VALIDATION_BATCH_STEPS = 16_000


class TrainingBudget(NamedTuple):
    """The most epochs to run, and the most windows to draw for each."""

    epochs: int
    epoch_windows: int


def fit_network(
    examples: SequenceExamples,
    net: str,
    settings: NetworkSettings,
    split: DriverSplit,
    budget: TrainingBudget,
    seed: int,
) -> Job[FitArrays]:
    """Train a network with early stopping, and predict for the split's test drivers.

    If the split has no test drivers, the weights are returned instead: see `FitArrays`.
    """
    torch.set_num_threads(1)  # The folds run in parallel, and one thread keeps sums repeatable.
    windows = examples.windows
    inner = draw_validation_split(windows, split.train, seed)
    train_rows, validation_rows = inner.select_rows(windows)
    scaling = Scaling.fit(examples.values[examples.select_steps(inner.train)], examples.channels)
    values, levels = scaling(examples.values), list_levels(examples.target)
    classes = torch.from_numpy(np.searchsorted(levels, windows.value))
    random, steps = np.random.default_rng(seed), settings.window_s * examples.rate_hz
    module = NETS[net](len(examples.channels), settings.hidden, settings.layers, len(levels))
    initialise_weights(module, steps, random)
    adam = torch.optim.Adam(module.parameters(), settings.learning_rate, fused=True)

    def compute_logits(rows: IndexArray) -> torch.Tensor:
        return module(torch.from_numpy(stack_windows(values, examples.rows[rows], steps)))

    train_weights = compute_level_weights(windows.value[train_rows])
    validation_weights = compute_level_weights(windows.value[validation_rows])
    losses, errors, best_weights = [], [], {}
    for epoch in range(budget.epochs):
        progress = Progress("Training", epoch, budget.epochs)
        batches = math.ceil(min(budget.epoch_windows, len(train_rows)) / BATCH_SIZE)
        for rows in random.choice(train_rows, (batches, BATCH_SIZE), p=train_weights):
            yield progress
            adam.zero_grad()
            cross_entropy(compute_logits(rows), classes[rows]).backward()
            torch.nn.utils.clip_grad_norm_(module.parameters(), MAX_GRADIENT_NORM)
            adam.step()

        parts, size = [], max(VALIDATION_BATCH_STEPS // steps, 1)
        for first in range(0, len(validation_rows), size):
            yield progress
            with torch.no_grad():
                parts.append(compute_logits(validation_rows[first : first + size]))
        logits = torch.cat(parts)
        entropies = cross_entropy(logits, classes[validation_rows], reduction="none").numpy()
        residuals = logits.softmax(1).numpy() @ levels - windows.value[validation_rows]
        losses.append(validation_weights @ entropies)
        errors.append(validation_weights @ residuals**2)
        if np.argmin(losses) == epoch:
            best_weights = {name: w.numpy().copy() for name, w in module.state_dict().items()}
        elif epoch - np.argmin(losses) >= PATIENCE:
            break

    if examples.has_moments:
        # Sleepy moments are rare, so a net that learned from equal numbers would cry wolf.
        counts = np.bincount(classes.numpy()[train_rows], minlength=len(levels)) + 1
        best_weights["head.bias"] += np.log(counts / counts.sum()).astype(np.float32)
    history: FitArrays = {"losses": np.array(losses), "errors": np.array(errors)}
    # For a user's own labels, it is not known which end of the scale is the sleepy one.
    sleepiest = windows.value[train_rows].max() if examples.target in (ORS, KSS) else levels[0]
    rule = np.array(LongClosureRule.fit(examples.closures_s[train_rows], sleepiest))
    arrays = {**best_weights, "usual": scaling.usual, "gain": scaling.gain, "closure_rule": rule}
    if not split.test:
        return history | arrays
    model = assemble_model(examples, net, settings, arrays)
    _, test_rows = split.select_rows(windows)
    predicted = yield from _predict_with_ablations(model, values, examples.rows[test_rows])
    predicted += model.long_closure_rule.correction(predicted, examples.closures_s[test_rows])
    return history | {"predicted": predicted[0], "ablated": predicted[1:]}


def _predict_with_ablations(
    model: TemporalModel, values: Float32Array, rows: IndexArray
) -> Job[Floats]:
    """Predict with every input, and then with each group of channels fixed at its typical value.

    This runs the stored NumPy form of the network. The result has shape (1 + groups, windows).
    """
    first = rows.min()
    values, rows = values[first : rows.max()], rows - first
    groups, predicted = group_channels(model.channels), []
    for active in [True, *(~columns for columns in groups.values())]:
        inputs, batches = values * active, []
        for start in range(0, len(rows), model.batch_size):
            yield Progress("Testing", len(predicted), len(groups) + 1)
            batches.append(model.probabilities(inputs, rows[start : start + model.batch_size]))
        predicted.append(np.concatenate(batches) @ model.levels)
    return np.array(predicted)
