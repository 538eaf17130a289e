"""What is asked for every recording of a fleet, and what becomes of each."""

import traceback
from dataclasses import dataclass, field
from pathlib import Path

from ...utils import error_log
from ...utils.errors import LidwatchError
from ..pipeline import AnalysisSummary, DriverOption, RecordingOptions


@dataclass(frozen=True)
class BatchRequest:
    """A setting that is not given stays as each review has it."""

    out: Path | None = None
    classifier: str | None = None
    driver: DriverOption | None = None
    options: RecordingOptions = field(default_factory=RecordingOptions)


@dataclass(frozen=True)
class RecordingDone:
    path: Path
    summary: AnalysisSummary
    skipped: bool = False
    """It was up to date."""


@dataclass(frozen=True)
class RecordingFailed:
    path: Path
    message: str
    """One line, which names the file."""

    @classmethod
    def from_error(cls, path: Path, error: Exception) -> "RecordingFailed":
        """An error that nobody foresaw is logged too."""
        cause = str(error)
        if not isinstance(error, LidwatchError):
            where = traceback.extract_tb(error.__traceback__)[-1]
            logged = error_log.describe_log_location(error_log.log_error(error))
            cause = f"unexpected {type(error).__name__} in {where.name}: {cause}. {logged}"
        cause = " ".join(cause.splitlines())
        named = cause.startswith((f"{path}:", f"{path.absolute()}:"))
        return cls(path, cause if named else f"{path}: {cause}")


RecordingOutcome = RecordingDone | RecordingFailed
