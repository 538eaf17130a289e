"""From choosing a file to the one edit that imports it."""

from pathlib import Path
from typing import TYPE_CHECKING

from ...core.exchange.importing.contents import Contents
from ...core.exchange.importing.plan import Plan
from ...core.exchange.importing.reading import read_contents
from ..dialogs.choosers import choose_file
from .dialog import ImportDialog

if TYPE_CHECKING:
    from ..window import MainWindow

KINDS = "Ratings and labels (*.csv *.tsv *.txt *.xlsx *.xlsm *.eaf *.json);;All files (*)"


def choose_import(window: "MainWindow") -> None:
    choose_file(window, "Import ratings or labels", KINDS, lambda path: import_file(window, path))


def import_file(window: "MainWindow", path: Path) -> None:
    workspace = window.workspace

    def ask(contents: Contents) -> None:
        dialog = ImportDialog(workspace.review, contents, window.tasks, workspace)
        dialog.agreed.connect(apply)
        dialog.open()

    def apply(plan: Plan) -> None:
        workspace.editor.edit(lambda: plan.apply(workspace.review), f"Imported {path.name}")

    task = window.tasks.start(f"Reading {path.name}", read_contents(path))
    task.succeeded.connect(ask)
    task.failed.connect(lambda why: workspace.session.failed.emit(f"Nothing was imported. {why}"))
