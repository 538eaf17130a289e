"""The queue across all drives as Qt wants it."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QWidget

from ...core.queue.items import DOUBTFUL, Topic
from ...core.study.rounds import Rounds
from ...core.study.view import figure
from ..panels.table import ROOT, Index, Role
from ..queue.table import DOUBT, SLEEP
from ..text import length, short_time, sureness
from ..theme import DIM, TEXT

WIDEST = {
    "Kind": "half microsleep      ",
    "Length": "0000 ms",
    "Sure": "  Sure",
    "Start": "   00:00:00.0",
    "Driver": "a driver's id     ",
    "Recording": "",
}
NUMBERS = range(1, 4)


class WaitingTable(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rounds = Rounds([])

    def show(self, rounds: Rounds) -> None:
        self.beginResetModel()
        self.rounds = rounds
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rounds)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(WIDEST)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Role.DisplayRole:
            return list(WIDEST)[section]
        return _alignment(section) if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Role.DisplayRole, Role.ForegroundRole):
            return _alignment(index.column()) if role == Role.TextAlignmentRole else None
        item, drive = self.rounds.items[index.row()], self.rounds.drive(index.row())
        topic, confidence = Topic(item["topic"]), float(item["confidence"])
        colour = SLEEP if topic is Topic.MICROSLEEP else TEXT
        cell = (
            (topic.label, colour),
            (length(item["duration_ms"]), colour),
            (sureness(confidence), DOUBT if confidence < DOUBTFUL else DIM),
            (short_time(float(item["start_s"]), 1), TEXT),
            (figure(drive, "driver_id"), TEXT),
            (drive.name, TEXT),
        )[index.column()]
        return cell[role == Role.ForegroundRole]


def _alignment(column: int) -> int:
    side = Qt.AlignmentFlag.AlignRight if column in NUMBERS else Qt.AlignmentFlag.AlignLeft
    return (side | Qt.AlignmentFlag.AlignVCenter).value
