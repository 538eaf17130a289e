"""The options of a batch analysis, and the outcome for each of its recordings."""

import traceback
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from ...utils import LidwatchError, error_log, explain_low_memory
from ..pipeline import AnalysisSummary, DriverOption, RecordingOptions


@dataclass(frozen=True)
class BatchRequest:
    """The options for every recording. One that is not given stays as each review has it."""

    out: Path | None = None
    classifier: str | None = None
    driver: DriverOption | None = None
    options: RecordingOptions = field(default_factory=RecordingOptions)
    measure_again: bool = False
    """Whether to renew the results that an earlier Lidwatch made."""

    def with_absolute_paths(self) -> Self:
        """Return a copy that means the same in a process with another working folder."""
        out, video = self.out, self.options.video
        options = replace(self.options, video=video and video.absolute())
        return replace(self, out=out and out.absolute(), options=options)


@dataclass(frozen=True)
class RecordingDone:
    """A recording that has been analysed."""

    path: Path
    summary: AnalysisSummary
    skipped: bool = False
    """Whether its review was left as it is."""


@dataclass(frozen=True)
class RecordingFailed:
    """A recording that could not be analysed."""

    path: Path
    message: str
    """One line that names the file and the cause."""

    @classmethod
    def from_error(cls, path: Path, error: Exception) -> Self:
        """Describe an error in one line, and log it if it is unexpected."""
        error = explain_low_memory(error, "the analysis")
        cause = str(error)
        if not isinstance(error, LidwatchError):
            stack = traceback.extract_tb(error.__traceback__)  # Empty if it came from a worker.
            where = f" in {stack[-1].name}" if stack else ""
            logged = error_log.describe_log_location(error_log.log_error(error))
            cause = f"unexpected {type(error).__name__}{where}: {cause}. {logged}"
        cause = " ".join(cause.splitlines())
        named = cause.startswith((f"{path}:", f"{path.absolute()}:"))
        return cls(path, cause if named else f"{path}: {cause}")


RecordingOutcome = RecordingDone | RecordingFailed
