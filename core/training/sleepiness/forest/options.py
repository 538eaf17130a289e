"""What can be chosen about a study of the ORS forest."""

from dataclasses import dataclass
from pathlib import Path

WINDOWS_S = (30, 60, 120, 180, 240)


@dataclass(frozen=True)
class ForestOptions:
    name: str = ""
    """The model's. If it is empty, the model is named after its target."""
    target: str = "ORS"
    """ORS or KSS."""
    labels: Path | None = None
    """A table of one value for each drive, to learn in place of ratings."""
    window_s: int = 180
    """One of `WINDOWS_S`. The full study searches them all instead."""
    full: bool = False
    """The nested study with methods A to D. It needs Optuna, and the rest are its budget."""
    trials: int = 30
    """For each search. The source ran 250, and 1,000 for method D."""
    most_trees: int = 100
    """The source tried up to 1,000."""
    repeats: int = 3
    """Of each score, with the balancing drawn afresh. The source made 10."""
    seed: int = 0
    jobs: int = -1
    """Processes; -1 is one for each core."""
