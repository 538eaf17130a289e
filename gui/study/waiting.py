"""The queue across all drives as Qt wants it."""

from typing import Any

from PySide6.QtWidgets import QWidget

from ...core.queue.items import DOUBTFUL, Topic
from ...core.study.rounds import Rounds
from ...core.study.view import figure
from ..panels.table import Index, Role, TableModel, alignment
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


class WaitingTable(TableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(WIDEST, parent, NUMBERS)
        self.rounds = Rounds([])

    def show(self, rounds: Rounds) -> None:
        self.rounds = rounds
        self.reset_rows(len(rounds))

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Role.DisplayRole, Role.ForegroundRole):
            return alignment(index.column() in NUMBERS) if role == Role.TextAlignmentRole else None
        item, drive = self.rounds.items[index.row()], self.rounds.drive(index.row())
        topic, confidence = Topic(item["topic"]), float(item["confidence"])
        tint = SLEEP if topic is Topic.MICROSLEEP else TEXT
        text, colour = (
            (topic.label, tint),
            (length(item["duration_ms"]), tint),
            (sureness(confidence), DOUBT if confidence < DOUBTFUL else DIM),
            (short_time(float(item["start_s"]), 1), TEXT),
            (figure(drive, "driver_id"), TEXT),
            (drive.name, TEXT),
        )[index.column()]
        return text if role == Role.DisplayRole else colour
