"""Which clips, still or plots to export, how they look, and where they go."""

import math
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QGridLayout,
    QHBoxLayout,
    QRadioButton,
    QWidget,
)

from ...core.clips.choice import NOT_REJECTED, Wanted, clips_of
from ...core.clips.clips import LEAD_S, Clip
from ...core.events.events import Kind, Status
from ...core.eyes.states import Span
from ..exporting.dialog import ExportDialog
from ..session import Session
from ..text import label, span_name

LONGEST_S = 600
BOXES_ACROSS, INDENT = 4, 22


@dataclass(frozen=True)
class PreviousChoices:
    """What one export hands on to the next."""

    folder: Path
    leads_s: tuple[float, float] = LEAD_S, LEAD_S
    burned: bool = False
    masked: bool = False
    reel: bool = False


class PlotsDialog(ExportDialog):
    def __init__(
        self, session: Session, span: Span, previous: PreviousChoices, parent: QWidget
    ) -> None:
        super().__init__("Export a picture of the plots", session, previous.folder, parent)
        self.form.addRow("Plots of", label(f"What the timeline shows: {span_name(span)}"))


class PictureDialog(ExportDialog):
    def _add_look(self, previous: PreviousChoices) -> None:
        self.burned = QCheckBox("Burn in time, eye state and the EAR trace, under the picture")
        self.masked = QCheckBox("Mask all but the eyes; black where the face is not found")
        self.burned.setChecked(previous.burned)
        self.masked.setChecked(previous.masked)
        self.form.addRow("Picture", self.burned)
        self.form.addRow(" ", self.masked)


class StillDialog(PictureDialog):
    def __init__(
        self, session: Session, frame: int, previous: PreviousChoices, parent: QWidget
    ) -> None:
        super().__init__(f"Export a still of frame {frame}", session, previous.folder, parent)
        self._add_look(previous)


class CuttingDialog(PictureDialog):
    @property
    def wanted(self) -> Wanted:
        kinds = [kind for kind, box in self.kinds.items() if box.isChecked()]
        statuses = [status for status, box in self.statuses.items() if box.isChecked()]
        return Wanted(kinds, statuses, self.shortest.value(), self.longest.value() or math.inf)

    def _add_cutting(self, previous: PreviousChoices, reel: str) -> None:
        self.lead_in, self.lead_out = map(_seconds, previous.leads_s)
        self.form.addRow("Lead-in", self.lead_in)
        self.form.addRow("Lead-out", self.lead_out)
        self._add_look(previous)
        self.reel = QCheckBox(reel)
        self.reel.setChecked(previous.reel)
        self.form.addRow("Files", self.reel)

    def _filters(self, indent: int = INDENT) -> QWidget:
        self.kinds = {kind: QCheckBox(kind.label) for kind in Kind}
        self.statuses = {status: QCheckBox(status.value) for status in Status}
        self.shortest, self.longest = _seconds(0), _seconds(0)
        self.longest.setSpecialValueText("any")
        self._filter_panel = QWidget()
        grid = QGridLayout(self._filter_panel)
        grid.setContentsMargins(indent, 0, 0, 4)
        for place, (value, box) in enumerate((self.kinds | self.statuses).items()):
            box.setChecked(value in (Kind.MICROSLEEP, *NOT_REJECTED))
            box.toggled.connect(self._recount)
            row, column = divmod(place, BOXES_ACROSS)
            grid.addWidget(box, row, column + 1)
        lengths = QHBoxLayout()
        for part in (self.shortest, label("to"), self.longest):
            lengths.addWidget(part)
        lengths.addStretch()
        for field in (self.shortest, self.longest):
            field.setDecimals(2)
            field.valueChanged.connect(self._recount)
        last = grid.rowCount()
        for row, text in ((0, "Kind"), (last - 1, "Status"), (last, "Length")):
            grid.addWidget(label(text), row, 0)
        grid.addLayout(lengths, last, 1, 1, BOXES_ACROSS)
        return self._filter_panel

    def _recount(self) -> None:
        self._check()


class ClipsDialog(CuttingDialog):
    def __init__(self, session: Session, previous: PreviousChoices, parent: QWidget) -> None:
        super().__init__("Export clips", session, previous.folder, parent)
        self._events, span = session.review.events, session.range
        chosen = clips_of(session.chosen)
        self.matching = QRadioButton()
        self.chosen = QRadioButton(f"The events chosen in the list ({len(chosen)})")
        self.range = QRadioButton(f"The range ({span_name(span) if span else 'none is marked'})")
        self._fixed = {self.chosen: chosen, self.range: [Clip(*span, "range")] if span else []}
        self.form.addRow("Clips of", self.matching)
        self.form.addRow(" ", self._filters())
        for choice, clips in self._fixed.items():
            self.form.addRow(" ", choice)
            choice.setEnabled(bool(clips))

        self._add_cutting(previous, "Join the clips into one reel")

        offered = {self.matching: self._matches(), **self._fixed}
        if any(event.status is Status.REJECTED for event in session.chosen):
            offered[self.chosen] = []  # Never by default.
        next((choice for choice in offered if offered[choice]), self.matching).setChecked(True)
        for choice in offered:
            choice.toggled.connect(self._recount)
        self._recount()

    @property
    def clips(self) -> list[Clip]:
        fixed = (clips for choice, clips in self._fixed.items() if choice.isChecked())
        return next(fixed, None) or self._matches()

    def has_something(self) -> bool:
        return bool(self.clips)

    def _matches(self) -> list[Clip]:
        return clips_of(self.wanted.among(self._events))

    def _recount(self) -> None:
        self.matching.setText(f"Every event like this ({len(self._matches())})")
        self._filter_panel.setEnabled(self.matching.isChecked())
        self._check()


def _seconds(value: float) -> QDoubleSpinBox:
    field = QDoubleSpinBox(suffix=" s", decimals=1, singleStep=0.5, maximum=LONGEST_S)
    field.setValue(value)
    field.setMaximumWidth(100)
    return field
