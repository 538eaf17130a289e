"""Edit the review's definitions of a microsleep and of PERCLOS."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QComboBox, QFormLayout, QSpinBox

from ....core.events import (
    MICROSLEEP_PRESETS,
    MICROSLEEP_RANGE_MS,
    PERCLOS_PRESETS,
    PERCLOS_WINDOW_RANGE_S,
)
from ....core.review import RULE_DESCRIPTIONS, describe_definitions
from ....core.utils import format_count
from ...session import Session
from ...widgets import TEXT, Commands, make_label
from .base import MARGINS, AnnotationPanel, Key, KeyOverrides

Presets = Mapping[str, Mapping[str, Any]]


class DefinitionsPanel(AnnotationPanel):
    """Presets and thresholds, which apply as soon as they change."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        rules = {
            text.capitalize(): {"microsleep_rule": rule} for rule, text in RULE_DESCRIPTIONS.items()
        }
        self._choices: dict[QComboBox, Presets] = {}
        self._numbers: dict[QSpinBox, str] = {}
        self.microsleep = self._make_preset_box(MICROSLEEP_PRESETS)
        self.rule = self._make_preset_box(rules)
        self.threshold = self._make_spin_box("microsleep_ms", MICROSLEEP_RANGE_MS, 50, " ms")
        self.perclos = self._make_preset_box(PERCLOS_PRESETS)
        self.perclos_window = self._make_spin_box(
            "perclos_window_s", PERCLOS_WINDOW_RANGE_S, 10, " s"
        )
        self.outcome = make_label(role="dim", wrap=True)

        form = QFormLayout()
        form.setContentsMargins(*MARGINS)
        form.setSpacing(6)
        form.addRow(make_label("Microsleep", "heading"))
        form.addRow("Preset", self.microsleep)
        form.addRow("Longer than", self.threshold)
        form.addRow("Measured", self.rule)
        form.addRow(make_label("PERCLOS", "heading"))
        form.addRow("Preset", self.perclos)
        form.addRow("Window", self.perclos_window)
        form.addRow(self.outcome)
        self._column.addLayout(form)
        self._column.addStretch()
        self.setEnabled(not self._review.read_only)

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("thresholds", self.edit, enabled=self._session.is_editable)

    def edit(self) -> None:
        """Focus the microsleep threshold."""
        self.reveal()
        self.threshold.setFocus()
        self.threshold.selectAll()

    def refresh(self) -> None:
        for box, presets in self._choices.items():
            box.setCurrentIndex(self._find_active(presets))
        for field, name in self._numbers.items():
            value = round(getattr(self._review.state.definitions, name))
            if value != field.value():  # Setting it again would wipe what is being typed.
                with QSignalBlocker(field):
                    field.setValue(value)
        state = self._review.state
        microsleeps, possible = state.microsleep_counts
        text = f"{format_count(microsleeps, 'microsleep')} by this definition"
        if fixed := int(state.findings.overrides.always_microsleep.sum()):
            text += f" or, for {fixed:,}, by a verdict"
        if possible is not None:
            text += f", and {possible:,} possible"
        self.outcome.setText(f"{text}. Corrections and verdicts are kept.")

    def _find_active(self, presets: Presets) -> int:
        """Return the index of the preset that matches the review, or -1."""
        now = self._review.state.definitions
        matches = [replace(now, **fields) == now for fields in presets.values()]
        return matches.index(True) if any(matches) else -1

    def _define(self, fields: Mapping[str, Any]) -> None:
        previous = self._review.state.definitions
        definitions = replace(previous, **fields)
        if definitions != previous:
            done = describe_definitions(previous, definitions).replace("Define", "Defined", 1)
            if not self._change(lambda: self._review.set_definitions(definitions), done):
                self.refresh()

    def _make_preset_box(self, presets: Presets) -> QComboBox:
        box = QComboBox(placeholderText="Custom", minimumContentsLength=12)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        palette = box.palette()
        palette.setColor(QPalette.ColorRole.PlaceholderText, TEXT)
        box.setPalette(palette)
        box.addItems(list(presets))
        box.textActivated.connect(lambda name: self._define(presets[name]))
        KeyOverrides(box, {})
        self._choices[box] = presets
        return box

    def _make_spin_box(self, name: str, limits: tuple[int, int], step: int, unit: str) -> QSpinBox:
        field = QSpinBox(suffix=unit, singleStep=step)
        field.setRange(*limits)
        field.setKeyboardTracking(False)
        field.setCorrectionMode(QSpinBox.CorrectionMode.CorrectToNearestValue)
        field.setToolTip(f"From {limits[0]} to {limits[1]}{unit}")
        field.valueChanged.connect(lambda value: self._define({name: value}))
        KeyOverrides(field, {Key.Key_Return: field.clearFocus})
        self._numbers[field] = name
        return field
