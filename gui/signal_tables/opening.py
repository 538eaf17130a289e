"""From a table to its review, by way of the mapping dialog."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import LidwatchError
from ...core.signal_tables.preview import Top, read_top
from ...core.signal_tables.review import review_of_table
from ...core.tables.reader import TABLE_SUFFIXES
from ..dialogs.choosers import choose_file
from .dialog import MappingDialog

if TYPE_CHECKING:
    from ..window import MainWindow

TABLE_FILTER = f"Tables ({' '.join(f'*{suffix}' for suffix in TABLE_SUFFIXES)})"


def choose_table(window: "MainWindow") -> None:
    def chosen(path: Path) -> None:
        window.leave(lambda: offer_mapping(window, path))

    choose_file(window, "Open a table of signals", TABLE_FILTER, chosen)


def offer_mapping(window: "MainWindow", path: Path, out: Path | None = None) -> None:
    """No review is open meanwhile, so the start page tells of any failure."""

    def ask(top: Top) -> None:
        dialog = MappingDialog(path, top, window.tasks, window)
        dialog.chosen.connect(make)
        dialog.open()

    def make(mapping: str, video: Path | None) -> None:
        window.start_page.show_waiting(f"Opening {path.name}…")
        task = window.tasks.start("Opening", review_of_table(path, out, video, mapping))
        task.succeeded.connect(window.open)
        task.failed.connect(partial(_explain, window))
        task.cancelled.connect(window.close_review)

    task = window.tasks.start("Opening", read_top(path))
    task.succeeded.connect(ask)
    task.failed.connect(partial(_explain, window))


def _explain(window: "MainWindow", error: LidwatchError) -> None:
    window.start_page.show_choices(str(error))
