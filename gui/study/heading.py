"""Above a study's table: its name, and what the listed drives add up to."""

from collections.abc import Sequence

from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from ...core.study.drive import Drive, Stage
from ...core.study.study import Study
from ...core.study.view import Totals
from ...core.wording import counted
from ..text import NO_FIGURE, label


class Heading(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        where = f"{study.folder}, with reviews in {study.out}" if study.out else str(study.folder)
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(36)
        grid.setVerticalSpacing(1)
        grid.setContentsMargins(14, 10, 18, 8)
        grid.setColumnStretch(0, 1)
        for row, text in enumerate((label(study.name, "figure"), label(where, "dim"))):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(text, row, 0)
        self.tiles = [(label(role="figure"), label(role="dim")) for _ in range(4)]
        for column, tile in enumerate(self.tiles, 1):
            for row, text in enumerate(tile):
                grid.addWidget(text, row, column)

    def show_totals(self, listed: Sequence[Drive], everything: int, blind: bool) -> None:
        totals = Totals.of(listed)
        recordings = counted(everything, "recording")
        if len(listed) != everything:
            recordings = f"{len(listed):,} of {recordings}"
        drivers = f" · {counted(totals.drivers, 'driver')}" if totals.drivers and not blind else ""
        unread = sum(drive.stage is Stage.PENDING for drive in listed)
        rest = f" · {unread:,} still being read" if unread else drivers
        texts = [(recordings, f"{totals.analysed:,} analysed{rest}")]
        if totals.analysed and not blind:
            share, count = totals.usable_s / totals.length_s, totals.microsleeps
            texts += [
                (f"{_hours(totals.usable_s)} usable", f"{share:.0%} of {_hours(totals.length_s)}"),
                (NO_FIGURE, "too little time to count microsleeps")
                if count is None
                else (counted(count, "microsleep"), "in the usable time"),
                (f"{totals.reviewed:,} of {totals.queued:,}", "in the queues reviewed"),
            ]
        for place, tile in enumerate(self.tiles):
            for row, text in enumerate(tile):
                text.setVisible(place < len(texts))
                text.setText(texts[place][row] if place < len(texts) else "")


def _hours(seconds: float) -> str:
    if seconds >= 3600:
        return f"{seconds / 3600:,.1f} h"
    return f"{seconds / 60:.0f} min" if seconds >= 120 else f"{seconds:.0f} s"
