"""Ask how to read a file that was refused, and how speed and warnings bear on the figures."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from ....core.attachments import (
    KMH_PER_UNIT,
    MAX_SPEED_KMH,
    MAX_TOLERANCE_S,
    AttachmentKind,
    Attachments,
    ReadOptions,
    parse_tile,
)
from ....core.attachments.readers import LOG_SUFFIXES
from ....core.review import AttachOptions
from ....core.utils import LidwatchError
from ....core.utils.tables import TIME_UNITS_S
from ...widgets import FormDialog, make_label

AUTOMATIC = "Automatic"
MAX_OFFSET_S = 1e10
MAX_TYPES = 12
FIELD_OF_OPTION = {
    "--as": "Holds",
    "--offset": "Offset",
    "--from-start": "Start with the drive",
    "--time-column": "Time column",
    "--time-unit": "Time unit",
    "--utc-offset": "Drive's time zone",
    "--column": "Columns",
    "--stream": "Stream",
    "--tile": "Tile",
    "--fps": "Frame rate",
    "--speed-unit": "Its unit",
    "--speed": "Speed signal",
}


def name_fields(error: LidwatchError) -> str:
    """Return a refusal, with the dialog's fields in place of the command line's options."""
    options = "|".join(FIELD_OF_OPTION)
    return re.sub(rf"(?<![\w-])({options})\b", lambda it: f"“{FIELD_OF_OPTION[it[1]]}”", str(error))


def make_spin_box(
    low: float, high: float, value: float, suffix: str, decimals: int = 1, lowest_text: str = ""
) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=decimals, suffix=suffix)
    box.setKeyboardTracking(False)
    box.setRange(low, high)
    box.setValue(value)
    box.setSpecialValueText(lowest_text)
    return box


def _make_choice(choices: Iterable[str], chosen: str | None) -> QComboBox:
    box = QComboBox()
    box.addItem(AUTOMATIC, "")
    for choice in choices:
        box.addItem(choice, choice)
    box.setCurrentIndex(max(box.findData(chosen or ""), 0))
    return box


class AttachDialog(FormDialog):
    """Shows why a file was refused, with the settings that may get it attached."""

    def __init__(
        self,
        parent: QWidget,
        path: Path,
        error: LidwatchError,
        tried: AttachOptions,
        attach: Callable[[AttachOptions], object],
    ) -> None:
        super().__init__(parent, f"Attach {path.name}", width=520)
        self._attach, self._name, read = attach, tried.name, tried.read
        cause = name_fields(error).replace(str(path.absolute()), path.name)
        self.failure = make_label(cause, "failure", wrap=True)
        self.kind = _make_choice([each.value for each in AttachmentKind], tried.kind)
        self.offset = make_spin_box(-MAX_OFFSET_S, MAX_OFFSET_S, tried.offset_s or 0, " s", 3)
        self.offset.setToolTip("Added to the file's times")
        self.from_start = QCheckBox("Start with the drive, ignoring the file's clock")
        self.from_start.setChecked(tried.from_start)
        self.time_column = QLineEdit(read.time_column, placeholderText=AUTOMATIC)
        self.time_unit = _make_choice(TIME_UNITS_S, read.time_unit)
        zone = -15 if read.utc_offset_h is None else read.utc_offset_h
        self.zone = make_spin_box(-15, 14, zone, " h from UTC", 2, AUTOMATIC)
        self.columns = QLineEdit(
            ", ".join(read.columns), placeholderText="All, or names with commas"
        )
        self.stream = QSpinBox(minimum=1, maximum=99, value=(read.stream or 0) + 1)
        tile = ",".join(map(str, read.tile or ()))
        self.tile = QLineEdit(tile, placeholderText="The whole picture, or X,Y,W,H in pixels")
        self.fps = make_spin_box(0, 1000, read.fps or 0, " fps", 3, "The file's own")
        if path.suffix.lower() in LOG_SUFFIXES:
            rows = {"--as": self.kind, "--time-column": self.time_column}
            rows |= {"--time-unit": self.time_unit, "--column": self.columns}
        else:
            rows = {"--stream": self.stream, "--tile": self.tile, "--fps": self.fps}
        rows |= {"--utc-offset": self.zone, "--offset": self.offset}
        for option, field in rows.items():
            self.form.addRow(FIELD_OF_OPTION[option], field)
        self.form.addRow("", self.from_start)
        self.column.addWidget(self.failure)
        self.column.addLayout(self.form)
        self.add_buttons("Attach")

    def accept(self) -> None:
        try:
            tile = parse_tile(self.tile.text())
        except LidwatchError as error:
            self.failure.setText(str(error))
            return
        read = ReadOptions(
            stream=self.stream.value() - 1 or None,
            tile=tile,
            fps=self.fps.value() or None,
            time_column=self.time_column.text().strip(),
            time_unit=self.time_unit.currentData(),
            utc_offset_h=self.zone.value() if self.zone.value() >= -14 else None,
            columns=tuple(filter(None, map(str.strip, self.columns.text().split(",")))),
        )
        options = AttachOptions(
            self.kind.currentData() or None,
            self.offset.value() or None,
            self.from_start.isChecked(),
            name=self._name,
            read=read,
        )
        super().accept()
        self._attach(options)


class RulesDialog(FormDialog):
    """Sets the speed below which time is left out, and when a warning answers a microsleep."""

    def __init__(
        self, parent: QWidget, attached: Attachments, submit: Callable[..., object]
    ) -> None:
        """`submit` gets fields of `AttachmentRules`, and raises `LidwatchError` to refuse them."""
        super().__init__(parent, "Speed and warnings", width=460)
        self._submit, rules = submit, attached.rules
        self.speed = _make_choice([each.name for each in attached.channels], rules.speed_channel)
        if likely := attached.likely_speed:
            self.speed.setItemText(0, AUTOMATIC + f" ({likely.name})" * (not rules.speed_channel))
        self.unit = _make_choice(KMH_PER_UNIT, rules.speed_unit)
        self.unit.setItemText(0, "As in the file")
        self.min_speed = make_spin_box(0, MAX_SPEED_KMH, rules.min_speed_kmh, " km/h", 0, "Nothing")
        self.early = make_spin_box(0, MAX_TOLERANCE_S, rules.early_s, " s before its start", 2)
        self.late = make_spin_box(0, MAX_TOLERANCE_S, rules.late_s, " s after its end", 2)
        self.in_time = make_spin_box(
            0, MAX_TOLERANCE_S, rules.in_time_s or 0, " s after its start", 2, "Its end"
        )
        self.types: dict[str, QCheckBox] = {}
        if attached.channels or rules.min_speed_kmh:
            self.form.addRow("Speed signal", self.speed)
            self.form.addRow("Its unit", self.unit)
            self.form.addRow("Leave out time below", self.min_speed)
        if attached.has_warnings:
            self.form.addRow("A microsleep is warned from", self.early)
            self.form.addRow("to", self.late)
            self.form.addRow("In time until", self.in_time)
            self._add_types(sorted(set(attached.all_warnings.type)), set(attached.warnings.type))
        self.failure = make_label(role="failure", wrap=True)
        self.failure.hide()
        self.column.addLayout(self.form)
        self.column.addWidget(self.failure)
        self.add_buttons("Apply")

    def accept(self) -> None:
        changes: dict[str, Any] = {
            "speed_channel": self.speed.currentData(),
            "speed_unit": self.unit.currentData(),
            "min_speed_kmh": self.min_speed.value(),
            "early_s": self.early.value(),
            "late_s": self.late.value(),
            "in_time_s": self.in_time.value() or None,
        }
        chosen = tuple(type_ for type_, box in self.types.items() if box.isChecked())
        if self.types:
            changes["warning_types"] = () if len(chosen) == len(self.types) else chosen
        try:
            if self.types and not chosen:
                raise LidwatchError("Tick at least one type of warning.")
            self._submit(**changes)
        except LidwatchError as error:
            self.failure.setText(name_fields(error))
            self.failure.show()
        else:
            super().accept()

    def _add_types(self, types: list[str], counted: set[str]) -> None:
        if 1 < len(types) <= MAX_TYPES:
            column = QVBoxLayout()
            for type_ in types:
                self.types[type_] = box = QCheckBox(type_.replace("&", "&&") or "No type")
                box.setChecked(type_ in counted)
                column.addWidget(box)
            self.form.addRow("Types that count", column)
