"""Ask before closing would lose work: a job that cannot resume, or a half-typed note."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from ...core.review import Review
from ...core.utils import LidwatchError
from ..widgets import Task, ask_to_confirm


class UnsavedWork(NamedTuple):
    """The wording of the question about work that closing would lose."""

    title: str
    question: str
    verb: str


def find_unsaved_work(jobs: Iterable[Task], review: Review | None) -> UnsavedWork | None:
    """Return what closing would lose, if anything.

    A half-typed note is stored by this call, so it counts only if storing it fails.
    """
    for task in jobs:
        if task.lost_if_stopped:
            return UnsavedWork("Stop?", f"{task.title} has not finished. Stop it?", "Stop")
    try:
        if review:
            review.flush()
    except LidwatchError as error:
        question = f"The note that you were typing cannot be saved. {error}\n\nDiscard it?"
        return UnsavedWork("Discard the note?", question, "Discard")
    return None


def confirm_discard(
    parent: QWidget, unsaved: UnsavedWork | None, *steps: Callable[[], object]
) -> None:
    """Run the steps in order: at once, or after the user agrees to lose `unsaved`."""

    def run_steps() -> None:
        for step in steps:
            step()

    if unsaved:
        ask_to_confirm(parent, *unsaved, run_steps)
    else:
        run_steps()
