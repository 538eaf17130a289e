"""Working through the study's queue: each row is brought up in its own drive's window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from ....core.events.runs import IndexArray
from ....core.review.queue.items import QueueItems
from ....core.study.drive import Drive
from ....core.study.opening import OpenedReview, close_opened, open_review_folder
from ....core.study.queue import StudyQueue, count_edits_since, set_rejection_reason
from ....core.utils.errors import LidwatchError
from ....core.utils.text import format_count
from ...panels.notices import Banner, DisabledShortcut
from ...widgets.preferences import read_reviewer_name
from ...widgets.tasks import Task

if TYPE_CHECKING:
    from ...app.window import MainWindow
    from .session import StudySession


class StudyQueueController(QObject):
    def __init__(self, rounds: StudyQueue, session: "StudySession", window: "MainWindow") -> None:
        super().__init__(session)
        self.rounds, self.row = rounds, 0
        self.arriving = False
        self.strip: Banner | None = None
        self._session, self._window = session, window
        self._drive: Drive | None = None
        self._opening: Task | None = None
        self._passed_over: dict[Drive, str] = {}
        self._give_reason_there: Callable[[str], None] | None = None
        """Takes the reason for a rejection in the drive that has just been left."""
        self._logged = 0
        """The length of the open drive's log when this visit began."""
        self._visits: list[tuple[int, int]] = []
        """For each earlier visit that left an edit: its last row, and its `_logged`."""
        # The verdict keys are switched off until the first drive has opened.
        self._stand_ins = [
            DisabledShortcut(window.commands[name], session.page, window.say_too_soon)
            for name in ("confirm", "reject")
        ]

    @property
    def moving(self) -> bool:
        return self._opening is not None

    @property
    def can_go_back(self) -> bool:
        return bool(self._visits)

    def go_on(self, start: int | None = None) -> None:
        """To the next row that has no verdict."""
        self._follow()
        row = self.rounds.find_next_unreviewed((self.row if start is None else start) - 1)
        if row is None:
            self._finish()
        else:
            self._visit(row, lambda: self.go_on(row) if self.rounds.done[row] else self._show(row))

    def step(self, direction: int) -> None:
        if self.moving:
            self._window.say_too_soon()
            return
        rows = range(self.row + direction, len(self.rounds) if direction > 0 else -1, direction)
        row = next((row for row in rows if not self.rounds.skipped[row]), None)
        if row is None:
            self._window.tell(f"No {'later' if direction > 0 else 'earlier'} row in the study")
        else:
            self._visit(row, lambda: self._show(row))

    def undo(self) -> None:
        """The last edit may be in the drive before, and an older one here must not go instead."""
        window = self._window
        if count_edits_since(window.workspace.review, self._logged) > 0 or not self._visits:
            self._cancel_opening()
            window.workspace.editor.undo()
        elif self.moving:
            window.say_too_soon()
        else:
            row, logged = self._visits[-1]

            def undo_there() -> None:
                self._visits.pop()
                self._logged, self._give_reason_there = logged, None
                self._show(row)
                window.workspace.editor.undo()

            self._visit(row, undo_there, lambda: self._visits.pop())

    def close(self) -> None:
        self._cancel_opening()
        for stand_in in self._stand_ins:
            stand_in.deleteLater()
        self.deleteLater()

    def _visit(
        self, row: int, then: Callable[[], object], otherwise: Callable[[], object] | None = None
    ) -> None:
        window, drive = self._window, self.rounds.get_drive(row)
        self._cancel_opening()
        if drive is self._drive:
            then()
        elif task := window.tasks.unresumable:
            window.tell(f"{task.title} has to finish before the next drive. Then press N")
        else:
            job = self._session.opening(drive.path, open_review_folder(drive.path))
            self._opening = task = window.tasks.start(f"Opening {drive.name}", job, close_opened)
            refuse = partial(self._pass_over, drive, otherwise or (lambda: self.go_on(row)))
            task.succeeded.connect(partial(self._arrive, task, drive, then, refuse))
            task.failed.connect(lambda error: self._claim(task) and refuse(str(error)))
            task.cancelled.connect(lambda: self._claim(task))

    def _claim(self, task: Task) -> bool:
        """Whether this is still the drive that is waited for."""
        wanted = task is self._opening
        self._opening = None if wanted else self._opening
        return wanted

    def _cancel_opening(self) -> None:
        if task := self._opening:
            self._opening = None
            task.cancel()

    def _arrive(
        self,
        task: Task,
        drive: Drive,
        then: Callable[[], object],
        refuse: Callable[[str], None],
        opened: OpenedReview,
    ) -> None:
        window, review = self._window, opened[0]
        if not self._claim(task) or window.tasks.unresumable:
            review.close()
            return
        if reason := review.read_only_reason:
            review.close()
            refuse(f"{drive.name}: {reason}")
            return
        former = window.workspace if self._drive else None
        said, rejection = window.statusBar().currentMessage(), None
        if former:
            rejection = former.triage.verdict_keys.last_rejection
            if count_edits_since(former.review, self._logged) > 0:
                self._visits.append((self.row, self._logged))
        self.arriving = True
        window.enter(*opened)
        self.arriving = False
        self._drive, self._logged, workspace = drive, review.logged, window.workspace
        cursor, verdict_keys = workspace.triage.cursor, workspace.triage.verdict_keys
        cursor.looping, verdict_keys.study_queue = (
            bool(former and former.triage.cursor.looping),
            self,
        )
        cursor.rows_changed.connect(self._follow)
        cursor.moved.connect(self._follow)
        self.strip = Banner("prompt", "Back to the study", window.leave)
        workspace.notices.add_banner(self.strip)
        self._follow()
        window.tell(said)
        if former and rejection:
            self._give_reason_there = partial(self._explain, former.review.folder, *rejection)
        then()
        window.refresh_actions()

    def _explain(self, folder: Path, items: QueueItems, chosen: IndexArray, reason: str) -> None:
        job = set_rejection_reason(folder, items, chosen, reason, read_reviewer_name())
        task = self._session.tasks.start("Giving the reason", job)
        task.lost_if_stopped = True
        done = f"Gave “{reason}” as the reason for the rejection in {folder.stem}"
        task.succeeded.connect(lambda _: self._window.tell(done))
        task.failed.connect(self._fail)

    def _fail(self, error: LidwatchError) -> None:
        if self._window.has_review:
            self._window.workspace.session.failed.emit(f"The reason was not given. {error}")

    def _show(self, row: int) -> None:
        triage = self._window.workspace.triage
        item = self.rounds.find_item(triage.shown().queue.items, row)
        if item is None:
            self._window.tell("That row is no longer in this drive")
        else:
            triage.verdict_keys.show_item(item)
        if give := self._give_reason_there:
            self._give_reason_there = None
            triage.verdict_keys.offer_reason(give)
        self.row = row
        self._describe()

    def _follow(self) -> None:
        if self._drive and self._session.queue is self and not self.arriving:
            cursor = self._window.workspace.triage.cursor
            items, item = cursor.queue.items, cursor.active_item
            self.rounds.update_done(self._drive, items)
            row = None if item is None else self.rounds.find_row(self._drive, items, item)
            self.row = self.row if row is None else row
            self._describe()

    def _pass_over(self, drive: Drive, then: Callable[[], object], why: str) -> None:
        self._passed_over[drive] = why
        self.rounds.skip_drive(drive)
        self._session.say_failures("No verdicts", list(self._passed_over.values()))
        self._describe()
        then()

    def _finish(self) -> None:
        if self._drive:
            self._window.workspace.player.loop(None)
            rest = "else " if self._passed_over else ""
            self._window.tell(f"Everything {rest}in the study's queue is reviewed")
        else:
            self._session.come_back()

    def _describe(self) -> None:
        if self.strip and self._drive:
            rounds, passed = self.rounds, format_count(len(self._passed_over), "drive")
            parts = [
                f"Study queue: row {self.row + 1:,} of {len(rounds):,}",
                f"{int(rounds.done.sum()):,} reviewed",
                f"{passed} passed over" if self._passed_over else "",
                self._drive.name,
            ]
            self.strip.set_message(" · ".join(filter(None, parts)))
