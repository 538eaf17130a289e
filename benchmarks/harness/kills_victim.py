"""The process that the kill test kills: the real window, operated without a pause."""

import os
import random
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QSettings, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QMessageBox

from lidwatch.core.review.review import Review
from lidwatch.core.review.storage.log import LogEntry, ReviewLog
from lidwatch.core.signals.face.driver_choice import DriverChoice
from lidwatch.core.utils import files
from lidwatch.gui.app.application import create_application
from lidwatch.gui.app.window import MainWindow
from lidwatch.gui.dialogs.importing import import_file
from lidwatch.gui.panels.annotations.notes import NotesPanel
from lidwatch.gui.session.analyser import Analyser

SEAT = DriverChoice(120, 40, 400, 400)
EDITS = "set_open", "set_partial", "set_closed", "set_unknown", "add_blink", "confirm", "reject"
EDITS += "start_here", "end_here", "undo", "redo", "rate_1", "rate_3", "microsleep_preset", "note"


def view_of(review: Review) -> tuple[Any, ...]:
    """All of the reviewer's work that a window has to show."""
    found = review.state.findings
    made = (
        found.codes.tobytes(),
        found.verdicts,
        review.state.ratings,
        review.state.notes,
        review.state.definitions,
    )
    return (
        review.state.revision,
        *made,
        review.state.settings,
        list(review.history_steps),
        review.undo_text,
    )


class Operator:
    """Tells the killer of each edit as the window shows it, and of each job's start and end."""

    def __init__(self, window: MainWindow, home: Path, seed: int, killer: Connection) -> None:
        self.window, self.home, self.random, self.killer = window, home, random.Random(seed), killer
        window.open(home / "drive.mp4")
        self.wait(lambda: window.navigator.has_review)
        self.workspace = window.navigator.workspace
        self.workspace.session.changed.connect(self.shown)
        self.workspace.session.succeeded.connect(self.shown)
        self.workspace.session.failed.connect(lambda text: killer.send(("error", text)))
        window.tasks.changed.connect(lambda: self.busy(bool(window.tasks.running)))
        self.shown()
        self.busy(bool(window.tasks.running))

    def shown(self) -> None:
        self.killer.send(("shown", view_of(self.workspace.session.review)))

    def busy(self, working: bool) -> None:
        self.killer.send(("busy", working))

    def wait(self, condition: Callable[[], object]) -> None:
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if condition():
                return
            time.sleep(0.002)

    def idle(self) -> None:
        self.wait(lambda: not self.window.tasks.running)

    def dialog(self, action: str = "") -> Any:
        if action:
            self.window.commands[action].trigger()
        self.wait(QApplication.activeModalWidget)
        return QApplication.activeModalWidget()

    def edit(self, names: tuple[str, ...] = EDITS, frames: range | None = None) -> None:
        first = self.random.choice(frames or range(len(self.workspace.session.review.state.times)))
        commands = self.window.commands
        for frame, mark in (first, "mark_in"), (first + self.random.randrange(8), "mark_out"):
            self.workspace.session.player.seek(frame)
            commands[mark].trigger()
        if (name := self.random.choice(names)) == "note":
            notes = self.workspace.findChild(NotesPanel)
            notes.field.setPlainText(f"Note {self.random.random()}")
            notes._finish()
        else:
            commands[name].trigger()
        commands["clear_range"].trigger()
        self.wait(lambda: True)

    def editing(self, _: int) -> None:
        self.busy(True)
        self.edit()

    def analysing(self, turn: int) -> None:
        while self.window.tasks.running:
            self.edit()
            due = time.monotonic() + 0.2
            self.wait(lambda due=due: time.monotonic() > due or not self.window.tasks.running)
        self.workspace.findChild(Analyser).choose_driver(None if turn % 2 else SEAT)

    def retraining(self, _: int) -> None:
        self.edit(("set_open", "set_closed"), range(15, 22))  # Two intervals must stay apart.
        self.dialog("retrain").retrain_button.click()
        self.idle()
        outcome = self.dialog()
        self.busy(True)
        outcome.accept_button.click()
        self.idle()

    def importing(self, turn: int) -> None:
        workspace, path = self.workspace, self.home / f"labels{turn % 2}.csv"
        import_file(workspace, workspace.session, workspace.editor, self.window.tasks, path)
        dialog = self.dialog()
        self.wait(dialog.import_button.isEnabled)
        self.busy(True)
        dialog.import_button.click()
        self.busy(False)

    def exporting(self, _: int) -> None:
        action = self.random.choice(["export_tables", "export_tables", "export_clips"])
        dialog = self.dialog(action)
        if action == "export_tables":
            for ending in self.random.sample(sorted(dialog.boxes), 3):
                dialog.boxes[ending].setChecked(True)
        dialog.export_button.click()
        if isinstance(question := QApplication.activeModalWidget(), QMessageBox):
            next(button for button in question.buttons() if button.text() == "Replace").click()
        self.idle()


def live(work: str, home: Path, seed: int, killer: Connection, sabotage: str | None) -> None:
    os.environ.update(QT_QPA_PLATFORM="offscreen", LIDWATCH_MODELS=str(home / "models"))
    os.environ["TMPDIR"] = str(home)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(home))
    qInstallMessageHandler(lambda *_: None)  # Offscreen, it remarks on every dialog.
    _app = create_application()
    sys.excepthook = lambda *error: killer.send(
        ("error", "".join(traceback.format_exception(*error)))
    )
    if sabotage:
        SABOTAGE[sabotage](lambda: (killer.send(("planted", None)), time.sleep(60)))
    window = MainWindow()
    window.resize(1000, 640)
    window.show()
    operator = Operator(window, home, seed, killer)
    killer.send(("begun", None))
    for turn in count():
        getattr(operator, work)(turn)


def _store_late(stall: Callable[[], object]) -> None:
    def late(_: ReviewLog, number: int, *rest: Any) -> LogEntry:
        if number > 4:
            stall()
        return LogEntry(number, "", *rest)

    ReviewLog.append = late


def _import_in_halves(stall: Callable[[], object]) -> None:
    do = Review._commit

    def halved(review: Review, edit: Any) -> Any:
        do(review, replace(edit, labels=edit.labels[: len(edit.labels) // 2]))
        stall()

    Review._commit = halved


def _write_in_place(stall: Callable[[], object]) -> None:
    def begun(path: Path) -> Any:
        path.parent.mkdir(exist_ok=True)
        path.write_text("frame,time_s")
        stall()

    files._draft_path = begun


SABOTAGE = {"editing": _store_late, "importing": _import_in_halves, "exporting": _write_in_place}
"""Defects that the checks are there to catch. Each stalls at its worst moment, to be killed."""
