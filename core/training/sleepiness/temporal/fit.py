"""Training one net on one split, as in section 3.4.3 of Lindberg and Claesson (2021)."""

import math
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy

from ....jobs import Job, Progress
from ....sleepiness.models.channels import groups_of
from ....sleepiness.models.shut_eyes import ShutEyes
from ....sleepiness.models.steps import Rows, Scaling, Values, batch
from ....sleepiness.models.temporal import Temporal
from ....sleepiness.predictor import KSS, ORS
from ..splits import Split
from .examples import Examples
from .networks import NETS, initialise
from .options import Setting
from .trained import Fitted, assemble, levels_of
from .validation import validation_split, weights_of

BATCH = 16
GRADIENT_NORM = 1.0
PATIENCE = 5
VALIDATION_STEPS = 16_000
"""In a batch that is only scored."""


class Budget(NamedTuple):
    epochs: int
    epoch_windows: int


def fit(
    examples: Examples, net: str, setting: Setting, split: Split, budget: Budget, seed: int
) -> Job[Fitted]:
    """The tested drivers' predictions or, if nobody is tested, the weights. Yields each batch."""
    torch.set_num_threads(1)  # The folds are what runs in parallel, and sums keep one order.
    windows, inner = examples.windows, validation_split(examples.windows, split.learned, seed)
    learning, validating = inner.rows(windows)
    scaling = Scaling.of(examples.values[examples.steps_of(inner.learned)], examples.channels)
    values, levels = scaling(examples.values), levels_of(examples.target)
    classes = torch.from_numpy(np.searchsorted(levels, windows.value))
    random, steps = np.random.default_rng(seed), setting.window_s * examples.rate_hz
    module = NETS[net](len(examples.channels), setting.hidden, setting.layers, len(levels))
    initialise(module, steps, random)
    adam = torch.optim.Adam(module.parameters(), setting.learning_rate, fused=True)

    def scores(rows: Rows) -> torch.Tensor:
        return module(torch.from_numpy(batch(values, examples.rows[rows], steps)))

    chance, weight = weights_of(windows.value[learning]), weights_of(windows.value[validating])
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

    fitted: Fitted = {"losses": np.array(losses), "errors": np.array(errors)}
    # Of a team's own labels, nobody has said which end is the sleepy one.
    sleepiest = windows.value[learning].max() if examples.target in (ORS, KSS) else levels[0]
    shut_eyes = np.array(ShutEyes.beyond(examples.closures_s[learning], sleepiest))
    arrays = {**best, "usual": scaling.usual, "gain": scaling.gain, "shut_eyes": shut_eyes}
    if not split.tested:
        return fitted | arrays
    model, tested = assemble(examples, net, setting, arrays), split.rows(windows)[1]
    figures = yield from _test(model, values, examples.rows[tested])
    figures += model.shut_eyes.rise(figures, examples.closures_s[tested])
    return fitted | {"predicted": figures[0], "without": figures[1:]}


def _test(model: Temporal, values: Values, tested: Rows) -> Job[NDArray[np.float64]]:
    """By the stored form of the net: as it is, then with each group of channels held as usual."""
    first = tested.min()
    values, tested = values[first : tested.max()], tested - first
    groups, figures = groups_of(model.channels), []
    for kept in [True, *(~columns for columns in groups.values())]:
        shown, chances = values * kept, []
        for start in range(0, len(tested), model.batch_size):
            yield Progress("Testing", len(figures), len(groups) + 1)
            chances.append(model.probabilities(shown, tested[start : start + model.batch_size]))
        figures.append(np.concatenate(chances) @ model.levels)
    return np.array(figures)
