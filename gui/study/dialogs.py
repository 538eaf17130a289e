"""What to export of a study, of which drives, and where."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QRadioButton, QWidget

from ...core.study.all_clips import Cutting
from ...core.study.drive import Drive
from ...core.wording import counted
from ..clips.dialogs import CuttingDialog, PreviousChoices
from ..exporting.dialog import ExportDialog
from .page import StudyPage


class DriveChoice:
    """The rows of a form that choose among the drives."""

    def __init__(self, dialog: ExportDialog, page: StudyPage, everything: int) -> None:
        self.all = QRadioButton(f"All {counted(everything, 'recording')}")
        self.listed = QRadioButton(f"Those that pass the filter ({len(page.listed):,})")
        self.selected = QRadioButton(f"Those selected ({len(page.selected):,})")
        self._some = {self.listed: page.listed, self.selected: page.selected}
        self.all.setChecked(True)
        self.listed.setEnabled(page.view.filtered and bool(page.listed))
        self.selected.setEnabled(bool(page.selected))
        for title, choice in ("Drives", self.all), (" ", self.listed), (" ", self.selected):
            dialog.form.addRow(title, choice)

    @property
    def drives(self) -> Sequence[Drive] | None:
        """None is all of them, as they are when the export begins."""
        return next((some for choice, some in self._some.items() if choice.isChecked()), None)


class SummaryDialog(ExportDialog):
    def __init__(self, page: StudyPage, everything: int, folder: Path, parent: QWidget) -> None:
        super().__init__("Export the study's summary", None, folder, parent)
        self.which = DriveChoice(self, page, everything)
        self.boxes = {
            ".csv": QCheckBox("CSV: a row for each drive, with its origin beside it"),
            ".xlsx": QCheckBox("Workbook: the same for Excel, with a sheet of origins"),
        }
        self.boxes[".csv"].setChecked(True)
        for title, box in zip(("Summary", " "), self.boxes.values(), strict=True):
            self.form.addRow(title, box)
            box.toggled.connect(self._check)

    @property
    def suffixes(self) -> list[str]:
        return [suffix for suffix, box in self.boxes.items() if box.isChecked()]

    def has_something(self) -> bool:
        return bool(self.suffixes)


class AllClipsDialog(CuttingDialog):
    def __init__(
        self, page: StudyPage, everything: int, previous: PreviousChoices, parent: QWidget
    ) -> None:
        super().__init__("Export the study's clips", None, previous.folder, parent)
        self.which = DriveChoice(self, page, everything)
        self.form.addRow("Clips of", self._filters(indent=0))
        self._add_cutting(previous, "Join the clips of each drive into one reel")

    @property
    def cutting(self) -> Cutting:
        looks = (box.isChecked() for box in (self.burned, self.masked, self.reel))
        return Cutting(self.wanted, (self.lead_in.value(), self.lead_out.value()), *looks)

    def has_something(self) -> bool:
        return bool(self.wanted.kinds and self.wanted.statuses)
