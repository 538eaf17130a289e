"""What to export, and where."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from ...core.exchange.choice import clips_of, standing
from ...core.exchange.clips import Clip
from ..session import Session
from ..text import label, span_name
from .choosers import choose_folder

LONGEST_LEAD_S = 600
TABLES = {
    "frames": "Frames: EAR, eye state, PERCLOS and ORS estimate of each",
    "events": "Events: each blink and microsleep, with its status",
    "windows": "Windows: blink features over each stretch of time",
}


class ExportDialog(QDialog):
    """A form, to which a subclass adds rows, above the folder and the buttons."""

    def __init__(self, title: str, session: Session, folder: Path, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(580)
        self._suggested = folder
        self.folder_field = QLineEdit(str(folder))
        self.folder_field.textChanged.connect(self._check)
        browse = QPushButton("Choose…", autoDefault=False)
        browse.clicked.connect(lambda: choose_folder(self, "Export to", self._set_folder))
        self._folder_row = QHBoxLayout()
        self._folder_row.addWidget(self.folder_field)
        self._folder_row.addWidget(browse)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.export_button = buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)

        self.form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        layout = QVBoxLayout(self)
        layout.setSpacing(14)
        layout.setContentsMargins(18, 18, 18, 14)
        layout.addLayout(self.form)
        if not session.review.signals.complete:
            warning = "The analysis is not finished: frames that it has not reached are unknown."
            layout.addWidget(label(warning, "failure", wrap=True))
        layout.addWidget(buttons)

    @property
    def folder(self) -> Path:
        """A name without a path goes beside the suggested folder."""
        return self._suggested.parent / Path(self.folder_field.text().strip()).expanduser()

    def has_something(self) -> bool:
        raise NotImplementedError

    def _finish_form(self) -> None:
        self.form.addRow("Folder", self._folder_row)
        self.export_button.setDefault(True)
        self._check()

    def _set_folder(self, folder: Path) -> None:
        self.folder_field.setText(str(folder))

    def _check(self) -> None:
        named = bool(self.folder_field.text().strip())
        self.export_button.setEnabled(named and self.has_something())


class ClipsDialog(ExportDialog):
    def __init__(
        self, session: Session, folder: Path, leads_s: tuple[float, float], parent: QWidget
    ) -> None:
        super().__init__("Export clips", session, folder, parent)
        microsleeps, chosen = clips_of(standing(session.review.events)), clips_of(session.chosen)
        span = session.range
        self.microsleeps = QRadioButton(f"Every microsleep not rejected ({len(microsleeps)})")
        self.chosen = QRadioButton(f"The events chosen in the list ({len(chosen)})")
        self.range = QRadioButton(f"The range ({span_name(span) if span else 'none is marked'})")
        self._choices = {
            self.microsleeps: microsleeps,
            self.chosen: chosen,
            self.range: [Clip(*span, "range")] if span else [],
        }
        for choice, clips in self._choices.items():
            self.form.addRow("Clips of" if choice is self.microsleeps else " ", choice)
            choice.setEnabled(bool(clips))
        if first := next((choice for choice, clips in self._choices.items() if clips), None):
            first.setChecked(True)
        self.lead_in, self.lead_out = map(_seconds, leads_s)
        self.form.addRow("Lead-in", self.lead_in)
        self.form.addRow("Lead-out", self.lead_out)
        self._finish_form()

    @property
    def clips(self) -> list[Clip]:
        return next((clips for choice, clips in self._choices.items() if choice.isChecked()), [])

    @property
    def leads_s(self) -> tuple[float, float]:
        return self.lead_in.value(), self.lead_out.value()

    def has_something(self) -> bool:
        return bool(self.clips)


class TablesDialog(ExportDialog):
    def __init__(self, session: Session, folder: Path, parent: QWidget) -> None:
        super().__init__("Export tables", session, folder, parent)
        self.boxes = {table: QCheckBox(text) for table, text in TABLES.items()}
        for row, box in enumerate(self.boxes.values()):
            box.setChecked(True)
            box.toggled.connect(self._check)
            self.form.addRow(" " if row else "CSV of", box)
        self._finish_form()

    @property
    def tables(self) -> list[str]:
        return [table for table, box in self.boxes.items() if box.isChecked()]

    def has_something(self) -> bool:
        return bool(self.tables)


def _seconds(value: float) -> QDoubleSpinBox:
    field = QDoubleSpinBox(suffix=" s", decimals=1, singleStep=0.5, maximum=LONGEST_LEAD_S)
    field.setValue(value)
    field.setMaximumWidth(100)
    return field
