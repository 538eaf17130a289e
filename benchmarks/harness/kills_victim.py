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

from lidwatch.core.review import define_tag
from lidwatch.core.review.review import Review
from lidwatch.core.review.storage import log
from lidwatch.core.review.storage.log import LogEntry, ReviewLog
from lidwatch.core.signals.face.driver_choice import DriverChoice
from lidwatch.core.study import footage
from lidwatch.core.utils import files
from lidwatch.gui.app.application import create_application
from lidwatch.gui.app.window import MainWindow
from lidwatch.gui.dialogs.importing import import_file
from lidwatch.gui.panels.annotations.notes import NotesPanel
from lidwatch.gui.panels.attachments.controller import AttachmentController
from lidwatch.gui.session.analyser import Analyser

SEAT = DriverChoice(120, 40, 400, 400)
EDITS = "set_open", "set_partial", "set_closed", "set_unknown", "add_blink", "confirm", "reject"
EDITS += "start_here", "end_here", "undo", "redo", "rate_1", "rate_3", "remove_ors", "note"
TAGS = "phone", "eating"
ATTACHED = "speed.csv", "warnings.csv", "road.mp4"
PARTS = "drive.mp4", "later.mp4"
REVIEW = "drive.mp4.lidwatch"
OTHER_REVIEWS = {"rating": f"{REVIEW}/rater-Ann", "migrating": "format-1/review"}
"""The review that a kind of work is done in, if that is not `REVIEW`."""


def view_of(review: Review) -> tuple[Any, ...]:
    """All of the reviewer's work that a window has to show."""
    found = review.state.findings
    made = (
        found.codes.tobytes(),
        found.verdicts,
        review.state.ratings,
        review.state.notes,
        review.state.definitions,
        review.state.records,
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

    def __init__(self, window: MainWindow, path: Path, seed: int, killer: Connection) -> None:
        self.window, self.home = window, Path(os.environ["TMPDIR"])
        self.random, self.killer = random.Random(seed), killer
        window.open(path)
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

    def tagging(self, _: int) -> None:
        self.busy(True)
        if self.random.random() < 0.2:
            define_tag(self.home, TAGS[0], colour=f"#{self.random.randrange(1 << 24):06x}")
        self.edit((*(f"tag_{name}" for name in TAGS * 2), "remove_tag", "undo", "redo"))

    def rating(self, _: int) -> None:
        self.busy(True)
        self.edit((*(f"rate_{level}" for level in range(5)), "remove_ors", "undo", "redo"))

    def migrating(self, _: int) -> None:
        self.busy(True)
        self.edit(("rate_1", "set_closed", "note"), range(10, 100))

    def attaching(self, _: int) -> None:
        controller = self.workspace.findChild(AttachmentController)
        attached = {
            each.name: each for each in self.workspace.session.review.state.attachments.items
        }
        self.busy(True)
        if (name := self.random.choice((*ATTACHED, ATTACHED[0], "undo"))) == "undo":
            self.window.commands["undo"].trigger()
        elif name in attached:
            controller.remove(attached[name])
        else:
            controller.attach(self.home / name)
        self.idle()

    def joining(self, turn: int) -> None:
        dialog, navigator = self.dialog("join"), self.window.navigator
        dialog.parts.clear()
        dialog.add([self.home / name for name in PARTS])
        dialog.fields[0].setText(name := f"joined{turn}.drive")
        self.busy(True)
        dialog.accept()
        self.wait(lambda: navigator.review and navigator.review.state.name == name)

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
    os.environ.update(TMPDIR=str(home), XDG_STATE_HOME=str(home), LIDWATCH_REVIEWER="victim")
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
    operator = Operator(window, home / OTHER_REVIEWS.get(work, "drive.mp4"), seed, killer)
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


def _join_in_place(stall: Callable[[], object]) -> None:
    def begun(review: Review, recording: Any, _: object) -> Any:
        review.folder.rename(review.folder.with_name(f"{recording.path.name}.lidwatch"))
        stall()

    footage.carry_over_work = begun


def _migrate_apart(stall: Callable[[], object]) -> None:
    def apart(_: Path, database: Any) -> None:
        database.execute("COMMIT")
        stall()

    log.migrate = apart


SABOTAGE = {
    "editing": _store_late,
    "importing": _import_in_halves,
    "exporting": _write_in_place,
    "joining": _join_in_place,
    "migrating": _migrate_apart,
}
"""Defects that the checks are there to catch. Each stalls at its worst moment, to be killed."""
