"""What can be chosen about a study of the LSTM or the TCN."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ....sleepiness.models.limits import TEMPORAL_LIMITS
from ....utils.errors import LidwatchError
from ..forest.options import WINDOWS_S

INPUTS = "face", "eyes", "action-units"
LEARNING_RATE_LIMITS = 1e-6, 1


class NetworkSettings(NamedTuple):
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
"""The LSTM's is Table 3.7 of Lindberg and Claesson. They give none for the TCN."""


@dataclass(frozen=True)
class TemporalOptions:
    net: str = "lstm"
    """One of `USUAL`."""
    name: str = ""
    """The model's. If it is empty, the model is named after its target."""
    target: str = "ORS"
    """ORS or KSS."""
    labels: Path | None = None
    """A table of one value for each drive, to learn in place of ratings."""
    inputs: str = "face"
    """One of `INPUTS`. Of its channels, those that every drive has are read."""
    eye_state: bool = True
    """Whether the corrected eye states are read too. The source proposes that, but did without."""
    rate_hz: int = 1
    """Steps a second. The source used 30."""
    full: bool = False
    """Search the grid inside each split. Any of the next four that is given stays fixed."""
    window_s: int | None = None
    """One of `WINDOWS_S`."""
    hidden: int | None = None
    layers: int | None = None
    learning_rate: float | None = None
    epochs: int = 30
    """At the most."""
    epoch_windows: int = 512
    """Drawn for each epoch, or as many as there are if that is fewer."""
    seed: int = 0
    jobs: int = -1
    """Processes; -1 is one for each core."""

    def __post_init__(self) -> None:
        for name, choices in ("net", DEFAULT_SETTINGS), ("inputs", INPUTS), ("window_s", WINDOWS_S):
            if getattr(self, name) not in (*choices, None):
                raise LidwatchError(f"{name} must be one of {', '.join(map(str, choices))}")
        for name, (least, most) in (
            TEMPORAL_LIMITS | {"learning_rate": LEARNING_RATE_LIMITS}
        ).items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise LidwatchError(f"{name} must be from {least} to {most}, not {value}")
        if min(self.epochs, self.epoch_windows) < 1:
            raise LidwatchError("training needs at least one epoch of one window")

    @property
    def grid(self) -> list[NetworkSettings]:
        """Those to choose among."""
        axes = GRIDS[self.net] if self.full else [(value,) for value in DEFAULT_SETTINGS[self.net]]
        given = (getattr(self, name) for name in NetworkSettings._fields)
        chosen = ((value,) if value else axis for value, axis in zip(given, axes, strict=True))
        return [NetworkSettings._make(values) for values in product(*chosen)]
