"""What a study ends in. Light enough for the window to import."""

from dataclasses import dataclass
from pathlib import Path

from ...model_store.model_file import ModelFile


@dataclass(frozen=True)
class Outcome:
    headline: str
    beats_baseline: bool
    report: Path
    model: ModelFile | None
    key: str
    """The model's, in the store. Empty if there is none."""
