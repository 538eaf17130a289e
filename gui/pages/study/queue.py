"""Review the queue of a whole study, opening each item's drive when its turn comes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QPushButton

from ....core.review import Review
from ....core.study import (
    Drive,
    OpenedReview,
    StudyQueue,
    close_opened,
    count_edits_since,
    open_review_folder,
)
from ....core.utils import Job, format_count
from ....core.video import Recording
from ...widgets import Banner, Commands, DisabledShortcut, Task, Tasks
from .page import StudyPage

if TYPE_CHECKING:
    from ..workspace import Workspace

ShowReview = Callable[[Review, Recording], Task]
"""Puts an opened review on screen in place of the current one. The task's result is its page."""
Continuation = Callable[["Workspace"], object]
"""What to do in a drive once it is on screen."""


class _Visit(NamedTuple):
    """An earlier stay in a drive that left an edit, to which Undo can return."""

    last_row: int
    revision: int
    """The drive's revision when the stay began."""


class StudyQueueController(QObject):
    """Steps through a `StudyQueue`. While a drive is open, it takes over Next, Previous and Undo.

    A drive that cannot be opened for editing is skipped, and named on the study's page.
    """

    message = Signal(str)
    """Text for the status bar."""
    key_too_early = Signal()
    """A key was ignored, because the next drive had not opened yet."""
    abandoned = Signal()
    """The queue ran out before any drive could be opened."""

    def __init__(
        self,
        queue: StudyQueue,
        page: StudyPage,
        commands: Commands,
        *,
        review_tasks: Tasks,
        run_when_free: Callable[[Path, Job[OpenedReview]], Job[OpenedReview]],
        show_review: ShowReview,
    ) -> None:
        super().__init__(page)
        self._queue, self._page = queue, page
        self._commands = commands.new_scope()
        self._review_tasks = review_tasks
        self._run_when_free, self._show_review = run_when_free, show_review
        self.banner: Banner | None = None
        """Shows the position in the queue, above the open drive's video."""
        self._report_button: QPushButton | None = None
        self._row = 0
        self._drive: Drive | None = None
        self._workspace: Workspace | None = None
        self._revision = 0
        """The open drive's revision when it was opened."""
        self._visits: list[_Visit] = []
        self._opening: Task | None = None
        self._skip_reasons: dict[Drive, str] = {}
        # The verdict keys are disabled until the first drive opens, but must not fail silently.
        self._early_keys = [
            DisabledShortcut(commands[id], page, self.key_too_early.emit)
            for id in ("confirm", "reject")
        ]

    @property
    def moving(self) -> bool:
        """Whether the next drive is being opened."""
        return self._opening is not None

    def advance(self, start: int | None = None) -> None:
        """Go to the next row at which the queue stops, searching from `start` or from here."""
        self._sync_with_drive()
        row = self._queue.find_next(self._row + self._queue.revisits if start is None else start)
        if row is None:
            self._finish()
            return

        def show_unless_done(workspace: "Workspace") -> None:
            # Opening the drive may reveal that the row has had a verdict in the meantime.
            if self._queue.done[row] and not self._queue.revisits:
                self.advance(row)
            else:
                self._show_row(row, workspace)

        self._go_to_drive(row, show_unless_done)

    def close(self) -> None:
        """Stop opening any drive, and give the commands back."""
        self._workspace = None
        self._commands.release()
        self._cancel_opening()
        for shortcut in self._early_keys:
            shortcut.deleteLater()
        self.deleteLater()

    def _step(self, direction: int) -> None:
        if self.moving:
            self.key_too_early.emit()
            return
        rows = range(self._row + direction, len(self._queue) if direction > 0 else -1, direction)
        row = next((row for row in rows if not self._queue.skipped[row]), None)
        if row is None:
            self.message.emit(f"No {'later' if direction > 0 else 'earlier'} row in the study")
        else:
            self._go_to_drive(row, partial(self._show_row, row))

    def _undo(self, workspace: "Workspace") -> None:
        """Undo the latest edit. If that was in an earlier drive, go back there to undo it."""
        if count_edits_since(workspace.session.review, self._revision) > 0 or not self._visits:
            self._cancel_opening()
            workspace.editor.undo()
        elif self.moving:
            self.key_too_early.emit()
        else:
            visit = self._visits[-1]

            def undo_there(earlier: "Workspace") -> None:
                self._visits.pop()
                self._revision = visit.revision
                self._show_row(visit.last_row, earlier)
                earlier.editor.undo()

            self._go_to_drive(visit.last_row, undo_there, if_skipped=self._visits.pop)

    def _go_to_drive(
        self, row: int, then: Continuation, if_skipped: Callable[[], object] | None = None
    ) -> None:
        """Call `then` with a row's drive on screen, opening that first if necessary."""
        drive = self._queue.get_drive(row)
        self._cancel_opening()
        if self._workspace and drive is self._drive:
            then(self._workspace)
        elif task := self._review_tasks.unresumable:
            self.message.emit(f"{task.title} has to finish before the next drive. Then press N")
        else:
            job = self._run_when_free(drive.path, open_review_folder(drive.path))
            task = self._review_tasks.start(f"Opening {drive.name}", job, close_opened)
            self._opening = task
            skip = partial(self._skip, drive, if_skipped or partial(self.advance, row))
            task.succeeded.connect(partial(self._receive, task, drive, then, skip))
            task.failed.connect(lambda error: self._claim(task) and skip(str(error)))
            task.cancelled.connect(lambda: self._claim(task))

    def _claim(self, task: Task) -> bool:
        """Note that an opening task has ended, and return whether it was still awaited."""
        awaited = task is self._opening
        if awaited:
            self._opening = None
        return awaited

    def _cancel_opening(self) -> None:
        if task := self._opening:
            self._opening = None
            task.cancel()

    def _receive(
        self,
        task: Task,
        drive: Drive,
        then: Continuation,
        skip: Callable[[str], None],
        opened: OpenedReview,
    ) -> None:
        review, recording = opened
        if not self._claim(task) or self._review_tasks.unresumable:
            review.close()
        elif reason := review.read_only_reason:
            review.close()
            skip(f"{drive.name}: {reason}")
        else:
            self._switch_to(drive, review, recording, then)

    def _switch_to(
        self, drive: Drive, review: Review, recording: Recording, then: Continuation
    ) -> None:
        """Show a drive in place of the open one, carrying over whether its rows loop."""
        previous, self._workspace = self._workspace, None
        if previous and count_edits_since(previous.session.review, self._revision) > 0:
            self._visits.append(_Visit(self._row, self._revision))
        looping = previous is not None and previous.queue.cursor.looping
        self._commands.release()
        self.banner = None

        def arrive(workspace: "Workspace") -> None:
            if self._claim(task):
                self._enter(drive, workspace, looping)
                then(workspace)
                self._commands.refresh()

        self._opening = task = self._show_review(review, recording)
        task.succeeded.connect(arrive)

    def _enter(self, drive: Drive, workspace: "Workspace", looping: bool) -> None:
        """Give a drive that has come on screen the study's filter, banner and keys."""
        self._workspace = workspace
        self._drive, self._revision = drive, workspace.session.review.state.revision
        cursor = workspace.queue.cursor
        cursor.looping = looping
        cursor.set_view(self._queue.view)
        cursor.rows_changed.connect(self._sync_with_drive)
        cursor.moved.connect(self._sync_with_drive)
        workspace.queue.verdicts.sequence = self
        self.banner = Banner("prompt", "Back to the study", self._commands["show_study"].trigger)
        self._report_button = self.banner.add_button("Study report…", self._export_report)
        workspace.add_banner(self.banner)
        self._bind_commands(workspace)
        self._sync_with_drive()

    def _bind_commands(self, workspace: "Workspace") -> None:
        """Override the bindings that the workspace has just made."""
        self._commands.bind("next_row", partial(self._step, 1))
        self._commands.bind("previous_row", partial(self._step, -1))
        self._commands.bind(
            "undo",
            partial(self._undo, workspace),
            enabled=lambda: workspace.editor.can_undo() or bool(self._visits),
        )

    def _show_row(self, row: int, workspace: "Workspace") -> None:
        """Select a row's item in its drive's own queue."""
        drive_queue = workspace.queue
        drive_queue.reveal()
        item = self._queue.find_item(drive_queue.cursor.queue.items, row)
        if item is None:
            self.message.emit("That row is no longer in this drive")
        else:
            drive_queue.verdicts.show_item(item)
        self._row = row
        self._update_banner()

    def _sync_with_drive(self) -> None:
        """Take over the open drive's verdicts, and its selection if that is one of our rows."""
        if not (self._workspace and self._drive):
            return
        cursor = self._workspace.queue.cursor
        items, item = cursor.queue.items, cursor.active_item
        self._queue.update_done(self._drive, items)
        if item is not None and (row := self._queue.find_row(self._drive, items, item)) is not None:
            self._row = row
        self._update_banner()

    def _skip(self, drive: Drive, then: Callable[[], object], reason: str) -> None:
        self._skip_reasons[drive] = reason
        self._queue.skip_drive(drive)
        self._page.show_failures("No verdicts", list(self._skip_reasons.values()))
        self._update_banner()
        then()

    def _finish(self) -> None:
        if self._workspace:
            self._workspace.session.player.loop(None)
            others = "else " if self._skip_reasons else ""
            ended = f"Everything {others}in the study's queue is reviewed"
            self.message.emit("That was the last row" if self._queue.revisits else ended)
        else:
            self.abandoned.emit()

    def _export_report(self) -> None:
        self._commands["show_study"].trigger()
        if not self._commands["show_study"].isEnabled():  # The user may have chosen to stay.
            self._commands["export_report"].trigger()

    def _update_banner(self) -> None:
        if not (self.banner and self._report_button and self._drive):
            return
        self._report_button.setVisible(bool((self._queue.done | self._queue.skipped).all()))
        parts = [
            f"Study queue: row {self._row + 1:,} of {len(self._queue):,}",
            f"{int(self._queue.done.sum()):,} reviewed",
        ]
        if self._skip_reasons:
            parts.append(f"{format_count(len(self._skip_reasons), 'drive')} skipped")
        self.banner.set_message(" · ".join([*parts, self._drive.name]))
