"""The unsettled disagreements as Qt wants them."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from ...core.agreement.comparison import Comparison
from ...core.eyes.states import Span
from ..panels.table import Index, Role, TableModel
from ..session import Session
from ..text import length, short_time
from ..theme import STATE_COLOURS

WIDEST = {"Start": "0:00:00.0", "Length": "000.00 s", "First": "unknown", "Second": "unknown"}


class DisagreementTable(TableModel):
    def __init__(self, session: Session, comparison: Comparison, parent: QWidget) -> None:
        super().__init__(WIDEST, parent)
        self._times, self._comparison = session.times, comparison
        self.pairs = comparison.now
        self.first = self.last = np.zeros(0, np.intp)

    def refresh(self) -> None:
        self.pairs = self._comparison.now
        self.first, self.last = self._comparison.unsettled()
        self.reset_rows(len(self.first))

    def frames(self, row: int) -> Span:
        return int(self.first[row]), int(self.last[row])

    def data(self, index: Index, role: int = 0) -> Any:
        if role not in (Role.DisplayRole, Role.ForegroundRole):
            return None
        (first, last), column = self.frames(index.row()), index.column()
        if column >= 2:
            state = self.pairs.chiefly(first, last)[column - 2]
            return state.label if role == Role.DisplayRole else STATE_COLOURS[state].lighter(125)
        start_s, end_s = self._times.starts[first], self._times.ends[last]
        text = length(1000 * (end_s - start_s)) if column else short_time(start_s, 1)
        return text if role == Role.DisplayRole else None
