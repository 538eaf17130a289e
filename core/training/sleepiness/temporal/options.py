"""The options of the LSTM and TCN experiments, and the grid of settings that they search."""

from dataclasses import KW_ONLY, dataclass
from itertools import product
from typing import NamedTuple

from ....sleepiness.models import TEMPORAL_LIMITS
from ....utils import LidwatchError
from ..options import WINDOWS_S, SleepinessOptions

INPUTS = "face", "eyes", "action-units"
LEARNING_RATE_LIMITS = 1e-6, 1


class NetworkSettings(NamedTuple):
    """The hyperparameters of one network: a point of the grid."""

    window_s: int
    hidden: int
    layers: int
    """Stacked LSTMs, or the TCN's residual blocks."""
    learning_rate: float


DEFAULT_SETTINGS = {
    "lstm": NetworkSettings(120, 32, 1, 0.01),
    "tcn": NetworkSettings(120, 16, 4, 0.01),
}
GRIDS = {
    "lstm": ((30, 120), (64, 512), (1, 2), (0.001, 0.01)),
    "tcn": ((30, 120), (16, 64), (2, 4), (0.001, 0.01)),
}
"""The values of each setting. The LSTM's are Table 3.7 of Lindberg and Claesson (2021)."""


@dataclass(frozen=True)
class TemporalOptions(SleepinessOptions):
    """Which network to train, on which inputs and for how long.

    The full experiment searches the grid inside each split. Any of the four fields of
    `NetworkSettings` that is given here stays fixed.
    """

    net: str = "lstm"
    """A key of `DEFAULT_SETTINGS`."""
    _: KW_ONLY
    inputs: str = "face"
    """One of `INPUTS`. Only those of its channels that every drive has are used."""
    eye_state: bool = True
    """Whether the corrected eye states are an input too. The published LSTM did without them."""
    rate_hz: int = 1
    """Time steps a second; 30 as published."""
    window_s: int | None = None
    """One of `WINDOWS_S`."""
    hidden: int | None = None
    layers: int | None = None
    learning_rate: float | None = None
    epochs: int = 30
    """The most that are run; training may stop early."""
    epoch_windows: int = 512
    """The most windows that are drawn for one epoch."""

    def __post_init__(self) -> None:
        for name, choices in ("net", DEFAULT_SETTINGS), ("inputs", INPUTS), ("window_s", WINDOWS_S):
            if getattr(self, name) not in (*choices, None):
                raise LidwatchError(f"{name} must be one of {', '.join(map(str, choices))}")
        limits = TEMPORAL_LIMITS | {"learning_rate": LEARNING_RATE_LIMITS}
        for name, (low, high) in limits.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise LidwatchError(f"{name} must be from {low} to {high}, not {value}")
        if min(self.epochs, self.epoch_windows) < 1:
            raise LidwatchError("training needs at least one epoch of one window")

    @property
    def experiment(self) -> str:
        return self.net

    @property
    def worker_modules(self) -> tuple[str, ...]:
        return ("torch",)

    @property
    def grid(self) -> list[NetworkSettings]:
        """The settings to choose among. The quick experiment has only one."""
        axes = GRIDS[self.net] if self.full else [(value,) for value in DEFAULT_SETTINGS[self.net]]
        fixed = (getattr(self, name) for name in NetworkSettings._fields)
        values = ((value,) if value else axis for value, axis in zip(fixed, axes, strict=True))
        return [NetworkSettings._make(point) for point in product(*values)]
