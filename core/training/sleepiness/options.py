"""The options that all sleepiness experiments share."""

from dataclasses import dataclass
from pathlib import Path

from ..experiment.base import ExperimentOptions

WINDOWS_S = (30, 60, 120, 180, 240)
"""The window lengths that a sleepiness model may use."""


@dataclass(frozen=True, kw_only=True)
class SleepinessOptions(ExperimentOptions):
    """What a sleepiness model learns to predict."""

    target: str = "ORS"
    """The rating scale: ORS or KSS."""
    labels: Path | None = None
    """A table of values for drives, intervals or moments, to learn in place of ratings."""
