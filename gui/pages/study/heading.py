"""The heading of a study's page: its name, and the totals of the listed drives."""

from collections.abc import Sequence

from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from ....core.events import MicrosleepCounts
from ....core.study import Drive, DriveStage, Study, StudyTotals
from ....core.study.plots import format_roughly
from ....core.utils import format_count
from ...widgets import NO_VALUE, make_label

TILE_COUNT = 4


class StudyHeading(QWidget):
    """The study's name and folder, beside tiles with the totals of the listed drives."""

    def __init__(self, study: Study) -> None:
        super().__init__()
        where = f"{study.folder}, with reviews in {study.out}" if study.out else str(study.folder)
        self._folder, self._where = where, make_label(where, "dim")
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(36)
        grid.setVerticalSpacing(1)
        grid.setContentsMargins(14, 10, 18, 8)
        grid.setColumnStretch(0, 1)
        for row, label in enumerate((make_label(study.name, "large"), self._where)):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(label, row, 0)
        self._tiles = [
            (make_label(role="large"), make_label(role="dim")) for _ in range(TILE_COUNT)
        ]
        for column, tile in enumerate(self._tiles, 1):
            for row, label in enumerate(tile):
                grid.addWidget(label, row, column)

    def show_totals(self, listed: Sequence[Drive], drive_count: int, blind: bool) -> None:
        marked = {drive.synthetic for drive in listed if drive.cached} == {True}
        self._where.setText(
            f"SIMULATED, with no real driver · {self._folder}" if marked else self._folder
        )
        texts = _describe_totals(listed, drive_count, blind)
        for index, tile in enumerate(self._tiles):
            for row, label in enumerate(tile):
                label.setVisible(index < len(texts))
                label.setText(texts[index][row] if index < len(texts) else "")


def _describe_totals(
    listed: Sequence[Drive], drive_count: int, blind: bool
) -> list[tuple[str, str]]:
    """Return the value and the caption of each tile."""
    totals = StudyTotals.from_drives(listed)
    drives = format_count(drive_count, "drive")
    if len(listed) != drive_count:
        drives = f"{len(listed):,} of {drives}"
    caption = f"{totals.analysed:,} analysed"
    if unread := sum(drive.stage is DriveStage.PENDING for drive in listed):
        caption += f" · {unread:,} still being read"
    elif totals.drivers and not blind:
        caption += f" · {format_count(totals.drivers, 'driver')}"
    if blind or not totals.analysed:
        return [(drives, caption)]
    usable, length = format_roughly(totals.usable_s), format_roughly(totals.length_s)
    possible = totals.possible_microsleeps
    if totals.microsleeps is None:
        value = format_count(possible, "possible microsleep") if possible else NO_VALUE
        microsleeps = value, "too little time to count microsleeps"
    else:
        microsleeps = str(MicrosleepCounts(totals.microsleeps, possible)), "in the usable time"
    return [
        (drives, caption),
        (f"{usable} usable", f"{totals.usable_s / (totals.length_s or 1):.0%} of {length}"),
        microsleeps,
        (f"{totals.reviewed:,} of {totals.queued:,}", "in the queues reviewed"),
    ]
