"""What is asked for every recording of a fleet, and what becomes of each."""

import traceback
from dataclasses import dataclass, field
from pathlib import Path

from ..analysis.by_path import Driver, Stated, Summary
from ..errors import LidwatchError
from ..system import faults


@dataclass(frozen=True)
class Request:
    """A setting that is not given stays as each review has it."""

    out: Path | None = None
    classifier: str | None = None
    driver: Driver | None = None
    stated: Stated = field(default_factory=Stated)


@dataclass(frozen=True)
class Finished:
    path: Path
    summary: Summary
    skipped: bool = False
    """It was up to date."""


@dataclass(frozen=True)
class Failed:
    path: Path
    message: str
    """One line, which names the file."""

    @classmethod
    def because(cls, path: Path, error: Exception) -> "Failed":
        """An error that nobody foresaw is logged too."""
        cause = str(error)
        if not isinstance(error, LidwatchError):
            where = traceback.extract_tb(error.__traceback__)[-1]
            logged = faults.whereabouts(faults.log_fault(error))
            cause = f"unexpected {type(error).__name__} in {where.name}: {cause}. {logged}"
        cause = " ".join(cause.splitlines())
        named = cause.startswith((f"{path}:", f"{path.absolute()}:"))
        return cls(path, cause if named else f"{path}: {cause}")


Outcome = Finished | Failed
