"""How every export is written: after asking before a file is replaced, and in the background."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from ...core.errors import LidwatchError
from ...core.exchange.exporting.planned import Planned
from ...core.jobs import Job
from ..dialogs.messages import ask_to_replace
from ..tasks import Tasks

Say = Callable[[str], object]
Then = Callable[[Any], object]


class ExportWriter:
    def __init__(self, parent: QWidget, tasks: Tasks, tell: Say, warn: Say) -> None:
        self._parent, self._tasks, self._tell, self._warn = parent, tasks, tell, warn

    def write(self, what: str, replaced: Sequence[Path], job: Job[Any], then: Then) -> None:
        if replaced:
            ask_to_replace(self._parent, replaced, lambda: self.start(what, job, then))
        else:
            self.start(what, job, then)

    def start(self, what: str, job: Job[Any], then: Then) -> None:
        """`then` is given what the job returns."""
        task = self._tasks.start(f"Exporting {what}", job)
        task.lost_if_stopped = True
        task.succeeded.connect(then)
        task.cancelled.connect(lambda: self._tell("Export cancelled; finished files are kept"))
        task.failed.connect(lambda error: self.fail(error))

    def fail(self, error: LidwatchError) -> None:
        self._warn(f"The export stopped. {error}")


def paths_of(exports: Sequence[Planned]) -> list[Path]:
    return [path for export in exports for path in export.paths]


def in_turn(exports: Sequence[Planned]) -> Job[None]:
    for export in exports:
        yield from export.job
