"""The LSTM of Lindberg and Claesson (2021) and the TCN that they propose, as stored models."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ...errors import LidwatchError
from ...events.tally import Seconds
from ...review.snapshot import Snapshot
from ...store.model_file import Card, ModelFile
from ..perclos import enough_usable
from ..predictor import Account, Target
from . import nets
from .channels import is_channel
from .limits import LIMITS
from .steps import TOLERANCE_S, Rows, Scaling, Steps, Values, batch
from .temporal_account import account

LARGEST_WEIGHT = 1e4
BATCH_VALUES = 2_000_000
"""How many numbers a layer may hold at once, which bounds the memory for any length of drive."""


@dataclass(frozen=True, eq=False)
class Temporal:
    """Classifies a window, and gives the mean of the levels, weighted by their probabilities."""

    KIND: ClassVar[str]
    shapes: ClassVar[Callable[[int, int, int], nets.Shapes]]
    forward: ClassVar[Callable[[nets.Weights, int, Values, Rows], Values]]

    target: Target
    window_s: float
    rate_hz: int
    channels: tuple[str, ...]
    hidden: int
    layers: int
    levels: NDArray[np.float64]
    scaling: Scaling
    weights: nets.Weights

    def to_file(self, card: Card, verdict: str) -> ModelFile:
        settings = {
            name: getattr(self, name) for name in ("window_s", "rate_hz", "hidden", "layers")
        }
        settings |= {"target": asdict(self.target), "channels": list(self.channels)}
        arrays = {"levels": self.levels, **asdict(self.scaling), **self.weights}
        return ModelFile(self.KIND, card, arrays, settings | {"verdict": verdict})

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        try:
            return cls._read(model.settings, model.arrays)
        except (KeyError, TypeError, OverflowError) as error:
            raise ValueError(f"{error} is missing or malformed") from error

    @classmethod
    def _read(cls, settings: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> Self:
        target, channels = Target.from_json(settings["target"]), tuple(settings["channels"])
        window_s, rate_hz, hidden, layers = (
            _whole(settings, name) for name in ("window_s", "rate_hz", "hidden", "layers")
        )
        levels = arrays["levels"].astype(float)
        if not (all(map(is_channel, channels)) and 0 < len(set(channels)) == len(channels) <= 100):
            raise ValueError("the channels are unknown or repeated")
        if levels.ndim != 1 or not 2 <= len(levels) <= 100 or not (np.diff(levels) > 0).all():
            raise ValueError("the levels do not rise")
        if not target.low <= levels[0] < levels[-1] <= target.high:
            raise ValueError("the levels are off the scale")
        shapes = cls.shapes(len(channels), hidden, layers)
        shapes |= {"head.weight": (len(levels), hidden), "head.bias": levels.shape}
        shapes |= dict.fromkeys(("usual", "gain"), (len(channels),))
        if shapes | {"levels": levels.shape} != {name: a.shape for name, a in arrays.items()}:
            raise ValueError("the arrays do not fit the settings")
        if not all((np.abs(arrays[name].astype(float)) <= LARGEST_WEIGHT).all() for name in shapes):
            raise ValueError("a weight is not a number, or is absurdly large")
        weights = {name: arrays[name].astype(np.float32) for name in shapes}
        scaling = Scaling(weights.pop("usual"), weights.pop("gain"))
        return cls(target, window_s, rate_hz, channels, hidden, layers, levels, scaling, weights)

    def probabilities(self, values: Values, windows: Rows) -> NDArray[np.float64]:
        """Of each level, for windows of rows of scaled values."""
        size = self.batch_size
        scores = np.empty((len(windows), len(self.levels)))
        with np.errstate(over="ignore", invalid="ignore"):
            for first in range(0, len(windows), size):
                rows = slice(first, first + size)
                top = type(self).forward(self.weights, self.layers, *batch(values, windows[rows]))
                scores[rows] = top @ self.weights["head.weight"].T + self.weights["head.bias"]
        if not np.isfinite(scores).all():
            raise LidwatchError(f"this {self.target.name} model is damaged: its figures overflow")
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def predict(self, review: Snapshot, end_s: Seconds) -> NDArray[np.float64]:
        steps = self._steps(review)
        windows = steps.windows(end_s - self.window_s, end_s)
        usable_s = enough_usable(review.findings.runs, end_s - self.window_s, end_s)
        known = np.isfinite(usable_s) & (windows[:, 1] > windows[:, 0])
        known &= end_s <= review.kept_s[1] + TOLERANCE_S
        distinct, which = np.unique(windows[known], axis=0, return_inverse=True)
        chances = self.probabilities(self.scaling(steps.values), distinct)
        figures = np.full(len(end_s), np.nan)
        figures[known] = (chances @ self.levels).clip(*self.levels[[0, -1]])[which.ravel()]
        return figures

    def account(self, review: Snapshot, end_s: float) -> Account:
        steps = self._steps(review)
        rows = slice(*steps.windows(np.array([end_s - self.window_s]), np.array([end_s]))[0])
        return account(
            self, Steps(steps.names, self.rate_hz, steps.numbers[rows], steps.values[rows])
        )

    @property
    def batch_size(self) -> int:
        return max(BATCH_VALUES // round(self.window_s * self.rate_hz * self._width), 1)

    @property
    def _width(self) -> int:
        """The numbers that a pass holds for each step of a window."""
        return max(self.hidden, len(self.channels))

    def _steps(self, review: Snapshot) -> Steps:
        steps = Steps.of(review, self.channels, self.rate_hz)
        if steps.lacking:
            raise LidwatchError(
                f"{review.name}: this model reads signals that the review does not have:"
                f" {', '.join(steps.lacking)}"
            )
        return steps


class Lstm(Temporal):
    KIND = "sleepiness-lstm"
    shapes = staticmethod(nets.lstm_shapes)
    forward = staticmethod(nets.lstm)

    @property
    def _width(self) -> int:
        # Only the newest state is held, and wide batches are what make the loop over steps cheap.
        return len(self.channels) + 8 * self.hidden // round(self.window_s * self.rate_hz)


class Tcn(Temporal):
    KIND = "sleepiness-tcn"
    shapes = staticmethod(nets.tcn_shapes)
    forward = staticmethod(nets.tcn)


def _whole(settings: dict[str, Any], name: str) -> int:
    value, (least, most) = settings[name], LIMITS[name]
    if isinstance(value, bool) or not least <= value <= most or value != int(value):
        raise ValueError(f"{name} is not a whole number from {least} to {most}")
    return int(value)
