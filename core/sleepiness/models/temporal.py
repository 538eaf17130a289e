"""Predict sleepiness with the LSTM of Lindberg and Claesson (2021), or their proposed TCN."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ...signals import IndexArray, Seconds
from ...utils import LidwatchError, ModelCard, ModelFile
from ..drive_data import DriveData
from ..perclos import usable_time_or_nan
from ..predictor import Attribution, Target
from . import nets
from .forest import MIN_USABLE_S
from .limits import TEMPORAL_LIMITS
from .long_closures import LongClosureRule, longest_closure
from .temporal_attribution import TemporalExplainer
from .temporal_inputs import (
    STEP_TOLERANCE_S,
    Float32Array,
    Scaling,
    StepSeries,
    is_channel,
    missing_channels,
    stack_windows,
)

MAX_WEIGHT = 1e4
BATCH_VALUES = 500_000
"""How many numbers a layer may hold at once, which bounds the memory for any length of drive."""


@dataclass(frozen=True, eq=False)
class TemporalModel:
    """A `Predictor` that classifies a window, and returns the probability-weighted mean level."""

    KIND: ClassVar[str]
    shapes: ClassVar[Callable[[int, int, int], nets.Shapes]]
    forward: ClassVar[Callable[[nets.Weights, int, Float32Array], Float32Array]]

    target: Target
    window_s: float
    rate_hz: int
    channels: tuple[str, ...]
    hidden: int
    layers: int
    levels: NDArray[np.float64]
    scaling: Scaling
    weights: nets.Weights
    long_closure_rule: LongClosureRule

    def to_file(self, card: ModelCard, verdict: str) -> ModelFile:
        settings = {
            name: getattr(self, name) for name in ("window_s", "rate_hz", "hidden", "layers")
        }
        settings |= {"target": asdict(self.target), "channels": list(self.channels)}
        arrays = {"levels": self.levels, **asdict(self.scaling), **self.weights}
        arrays["shut_eyes"] = np.array(self.long_closure_rule, np.float32)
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
            _read_whole_number(settings, name)
            for name in ("window_s", "rate_hz", "hidden", "layers")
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
        shapes |= dict.fromkeys(("usual", "gain"), (len(channels),)) | {"shut_eyes": (2,)}
        if shapes | {"levels": levels.shape} != {name: a.shape for name, a in arrays.items()}:
            raise ValueError("the arrays do not fit the settings")
        if not all((np.abs(arrays[name].astype(float)) <= MAX_WEIGHT).all() for name in shapes):
            raise ValueError("a weight is not a number, or is absurdly large")
        weights = {name: arrays[name].astype(np.float32) for name in shapes}
        scaling = Scaling(weights.pop("usual"), weights.pop("gain"))
        rule = LongClosureRule(*weights.pop("shut_eyes").tolist())
        if rule.from_s < 0 or rule.level not in levels:
            raise ValueError("the rule for long closures is off the scale")
        sizes = window_s, rate_hz, channels, hidden, layers
        return cls(target, *sizes, levels, scaling, weights, rule)

    def probabilities(self, values: Float32Array, windows: IndexArray) -> NDArray[np.float64]:
        """Return the probability of each level, for windows given as rows of scaled values."""
        size = self.batch_size
        scores = np.empty((len(windows), len(self.levels)))
        with np.errstate(over="ignore", invalid="ignore"):
            for first in range(0, len(windows), size):
                rows = slice(first, first + size)
                top = type(self).forward(
                    self.weights, self.layers, stack_windows(values, windows[rows], self.length)
                )
                scores[rows] = top @ self.weights["head.weight"].T + self.weights["head.bias"]
        if not np.isfinite(scores).all():
            raise LidwatchError(
                f"this {self.target.name} model is damaged: its output overflows; train it again"
            )
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def predict(self, drive: DriveData, end_s: Seconds) -> NDArray[np.float64]:
        start_s = np.maximum(end_s - self.window_s, drive.trim_range_s[0])
        usable_s = usable_time_or_nan(drive.findings.runs, start_s, end_s)
        known = usable_s >= min(MIN_USABLE_S, self.window_s / 2) - STEP_TOLERANCE_S
        known &= end_s <= drive.trim_range_s[1] + STEP_TOLERANCE_S
        start_s, end_s = start_s[known], end_s[known]
        steps = self._steps(drive, *((start_s.min(), end_s.max()) if known.any() else (0, 0)))
        windows = steps.windows(start_s, end_s)
        distinct, which = np.unique(windows, axis=0, return_inverse=True)
        probabilities = self.probabilities(self.scaling(steps.values), distinct)
        predictions = np.full(len(known), np.nan)
        by_net = (probabilities @ self.levels)[which.ravel()]
        closures_s = longest_closure(drive, start_s, end_s)
        predictions[known] = by_net + self.long_closure_rule.correction(by_net, closures_s)
        return predictions.clip(*self.levels[[0, -1]])

    def attribute(self, drive: DriveData, end_s: float) -> Attribution:
        start_s = math.ceil(end_s - self.window_s - STEP_TOLERANCE_S)
        window = self._steps(drive, start_s, math.floor(end_s + STEP_TOLERANCE_S))
        closure_s = longest_closure(drive, np.array([end_s - self.window_s]), np.array([end_s]))
        explainer = TemporalExplainer(
            self.probabilities, self.levels, self.scaling, self.target, self.long_closure_rule
        )
        return explainer.attribute(window, closure_s)

    @property
    def length(self) -> int:
        """The length of a window, in steps."""
        return round(self.window_s * self.rate_hz)

    @property
    def batch_size(self) -> int:
        """How many windows are run at once."""
        return max(BATCH_VALUES // self._values_per_window, 1)

    @property
    def _values_per_window(self) -> int:
        """How many numbers a layer holds for each window."""
        return self.length * max(self.hidden, len(self.channels))

    def _steps(self, drive: DriveData, start_s: float, end_s: float) -> StepSeries:
        if missing := missing_channels(drive, self.channels):
            raise LidwatchError(
                f"{drive.name}: the model reads signals that this review does not have:"
                f" {', '.join(missing)}"
            )
        return StepSeries.from_drive(drive, self.channels, self.rate_hz, start_s, end_s)


class Lstm(TemporalModel):
    """A temporal model with a long short-term memory network."""

    KIND = "sleepiness-lstm"
    shapes = staticmethod(nets.lstm_shapes)
    forward = staticmethod(nets.lstm)

    @property
    def _values_per_window(self) -> int:
        return self.length * len(self.channels) + 8 * self.hidden


class Tcn(TemporalModel):
    """A temporal model with a temporal convolutional network."""

    KIND = "sleepiness-tcn"
    shapes = staticmethod(nets.tcn_shapes)
    forward = staticmethod(nets.tcn)


def _read_whole_number(settings: dict[str, Any], name: str) -> int:
    value, (least, most) = settings[name], TEMPORAL_LIMITS[name]
    if isinstance(value, bool) or not least <= value <= most or value != int(value):
        raise ValueError(f"{name} is not a whole number from {least} to {most}")
    return int(value)
