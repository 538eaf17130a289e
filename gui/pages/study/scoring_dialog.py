"""Let the user change each number behind the scoring of a warning system."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFormLayout, QHBoxLayout, QLineEdit, QWidget

from ....core.study.validation import OWN, SETTINGS, Setting, ValidationSettings
from ....core.utils import LidwatchError
from ....core.utils.tables import cells
from ...widgets import FormDialog, make_label


class ScoringDialog(FormDialog):
    """Stores the settings in the study's folder, and stays open if they are refused."""

    def __init__(self, folder: Path, settings: ValidationSettings, parent: QWidget) -> None:
        super().__init__(parent, "The numbers of the scoring")
        self._folder = folder
        self.fields: dict[Setting, QLineEdit | QCheckBox] = {}
        kss_form = QFormLayout(horizontalSpacing=14, verticalSpacing=4)
        self.form.setVerticalSpacing(4)
        self.form.addRow(make_label("Against confirmed closures", "heading"))
        kss_form.addRow(make_label("Against KSS", "heading"))
        for setting in SETTINGS:
            self.fields[setting] = field = QCheckBox() if setting.kind is bool else QLineEdit()
            field.setFixedWidth(130)
            (kss_form if setting.of_kss else self.form).addRow(setting.label, field)
        forms = QHBoxLayout()
        forms.setSpacing(28)
        forms.addLayout(self.form)
        forms.addLayout(kss_form)
        self.failure = make_label(role="failure", wrap=True)
        self.column.addLayout(forms)
        self.column.addWidget(self.failure)
        defaults = self.buttons.addButton(self.buttons.StandardButton.RestoreDefaults)
        defaults.clicked.connect(lambda: self._fill(ValidationSettings()))
        self.add_buttons("Score")
        self._fill(settings)

    def accept(self) -> None:
        try:
            values = {setting.name: self._read(setting) for setting in self.fields}
            given = {name: value for name, value in values.items() if value is not None}
            ValidationSettings().changed(**given).save(self._folder)
        except LidwatchError as error:
            self.failure.setText(str(error))
        else:
            super().accept()

    def _fill(self, settings: ValidationSettings) -> None:
        for setting, field in self.fields.items():
            if isinstance(field, QCheckBox):
                field.setChecked(getattr(settings, setting.name))
            else:
                field.setPlaceholderText(setting.format(ValidationSettings()))
                field.setText(setting.format(settings).removesuffix(OWN))

    def _read(self, setting: Setting) -> Any:
        """Return a field's value, or None if it is empty."""
        if isinstance(field := self.fields[setting], QCheckBox):
            return field.isChecked()
        if not (text := field.text().strip()):
            return None
        if setting.kind is tuple:
            return [name for part in text.split(",") if (name := part.strip())]
        parse = cells.parse_integer if setting.kind is int else cells.parse_number
        try:
            return parse(text, cells.NumberFormat("," if "," in text else "."))
        except ValueError as error:
            raise LidwatchError(f"{setting.label}: {text!r} {error}") from None
