"""Exports from the window: ask what and where, ask before overwriting, write in the background."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ..core.errors import LidwatchError, explained
from ..core.exchange.clips import LEAD_S, Clip, plan_clips, write_clips
from ..core.exchange.origin import origin_of
from ..core.exchange.tables import table_paths, write_events, write_frames, write_windows
from ..core.jobs import Job
from .dialogs.export import ClipsDialog, TablesDialog
from .dialogs.messages import ask_to_replace
from .session import Session
from .tasks import Tasks
from .text import counted

TABLE_WRITERS = {"frames": write_frames, "events": write_events, "windows": write_windows}


class Exporter:
    def __init__(self, session: Session, tasks: Tasks, parent: QWidget) -> None:
        self._session = session
        self._review = session.review
        self._tasks = tasks
        self._parent = parent
        # Beside the review folder, which is a place known to be writable.
        name = f"{session.recording.path.stem}-export"
        self._folder = self._review.folder.resolve().with_name(name)
        self._leads_s = LEAD_S, LEAD_S

    def clips(self) -> None:
        dialog = ClipsDialog(self._session, self._folder, self._leads_s, self._parent)
        dialog.accepted.connect(
            lambda: self._export_clips(dialog.clips, dialog.folder, dialog.leads_s)
        )
        dialog.open()

    def tables(self) -> None:
        dialog = TablesDialog(self._session, self._folder, self._parent)
        dialog.accepted.connect(lambda: self._export_tables(dialog.tables, dialog.folder))
        dialog.open()

    def _export_clips(self, clips: list[Clip], folder: Path, leads_s: tuple[float, float]) -> None:
        self._folder, self._leads_s = folder, leads_s
        origin = origin_of(self._review)
        try:
            plan = plan_clips(self._session.recording, clips, folder, *leads_s)
        except LidwatchError as error:
            self._fail(error)
            return

        def write_all() -> Job[str]:
            yield from write_clips(plan, origin)
            earlier = len(plan.leftovers())
            return f", which also holds {counted(earlier, 'earlier clip')}" if earlier else ""

        self._write(counted(len(clips), "clip"), plan.paths, write_all)

    def _export_tables(self, tables: list[str], folder: Path) -> None:
        self._folder = folder
        review = self._review.snapshot()
        stem = self._session.recording.path.stem
        targets = {table: folder / f"{stem}-{table}.csv" for table in tables}

        def write_all() -> Job[str]:
            for table, path in targets.items():
                yield from TABLE_WRITERS[table](review, path)
            return ""

        paths = [path for target in targets.values() for path in table_paths(target)]
        self._write(counted(len(tables), "table"), paths, write_all)

    def _write(self, what: str, paths: Sequence[Path], job: Callable[[], Job[str]]) -> None:
        """The job returns what to add to the word that it has finished."""
        told, folder = self._session.told, self._folder

        def start() -> None:
            task = self._tasks.start(f"Exporting {what}", job())
            task.lost_if_stopped = True
            task.succeeded.connect(lambda note: told.emit(f"Exported {what} to {folder}{note}"))
            task.succeeded.connect(self._session.succeeded)
            task.cancelled.connect(lambda: told.emit("Export cancelled; finished files are kept"))
            task.failed.connect(self._fail)

        try:
            with explained(folder, "read"):
                existing = [path for path in paths if path.exists()]
        except LidwatchError as error:
            self._fail(error)
            return
        if existing:
            ask_to_replace(self._parent, existing, start)
        else:
            start()

    def _fail(self, error: LidwatchError) -> None:
        self._session.failed.emit(f"The export stopped. {error}")
