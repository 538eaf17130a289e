"""Choosing the parts of a drive, and their order."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QPushButton, QWidget

from ...core.errors import LidwatchError
from ...core.sources.drive import write_drive
from ...core.sources.folder import natural_key
from ...core.sources.kinds import DRIVE_SUFFIX
from ..dialogs.choosers import VIDEO_FILTER, choose_files, choose_folder
from ..dialogs.question import Question


class JoinDialog(Question):
    def __init__(self, parent: QWidget, joined: Callable[[Path], object]) -> None:
        text = (
            "The parts play end to end, in this order, as one drive."
            " A small file beside the first lists them; no video is copied."
        )
        super().__init__(parent, "Join recordings", text, "Join", self._join)
        self._joined = joined
        self.parts = QListWidget()
        self.parts.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.parts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        row = QHBoxLayout()
        row.setSpacing(8)
        actions: dict[str, Callable[[], object]] = {
            "Add files…": lambda: choose_files(self, "Add parts", VIDEO_FILTER, self.add),
            "Add a folder…": lambda: choose_folder(self, "Add frames", lambda f: self.add([f])),
            "Up": lambda: self._move(-1),
            "Down": lambda: self._move(1),
            "Remove": lambda: self.parts.takeItem(self.parts.currentRow()),
        }
        for name, do in actions.items():
            row.addWidget(button := QPushButton(name, autoDefault=False))
            button.clicked.connect(lambda _=False, do=do: do())
        self.form.addRow(self.parts)
        self.form.addRow(row)
        self.add_field("Name of the drive")

    def add(self, paths: list[Path]) -> None:
        self.parts.addItems(sorted(map(str, paths), key=natural_key))
        if paths and not self.fields[0].text():
            self.fields[0].setText(f"{Path(self.parts.item(0).text()).stem}-joined")

    def _move(self, step: int) -> None:
        row = self.parts.currentRow()
        if row >= 0 and 0 <= row + step < self.parts.count():
            self.parts.insertItem(row + step, self.parts.takeItem(row))
            self.parts.setCurrentRow(row + step)

    def _join(self, name: str) -> None:
        parts = [Path(self.parts.item(row).text()) for row in range(self.parts.count())]
        if len(parts) < 2 or not name:
            raise LidwatchError("Add two parts or more, and name the drive")
        path = parts[0].parent / f"{name.removesuffix(DRIVE_SUFFIX)}{DRIVE_SUFFIX}"
        write_drive(path, parts)
        self._joined(path)
