"""The options of a training experiment, each shown only where it applies."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from ....core.training import (
    CORES,
    EXPERIMENTS,
    IMPAIRMENT,
    INDICES,
    LABELS,
    LSTM,
    TABLE_COLUMNS,
    TCN,
    TESTS,
    TrainingChoices,
)
from ....core.training.eye_options import EyeLabels
from ....core.training.sleepiness import WINDOWS_S
from ....core.utils.tables import TABLE_SUFFIXES
from ...widgets import Advanced, choose_file, make_label, read_preference, write_preference

FILTER = f"Tables ({' '.join(f'*{suffix}' for suffix in sorted(TABLE_SUFFIXES))});;All files (*)"
TARGETS = {
    "ORS": "ORS ratings",
    "KSS": "KSS ratings",
    LABELS: "A table of labels",
}
SOURCES = {TESTS: "The drives and their reaction tests", INDICES: "An existing table of indices"}
FRAMES = {
    EyeLabels.CHECKED.value: "Checked events and 1 s around",
    EyeLabels.LABELLED.value: "Labelled frames alone",
    EyeLabels.ALL.value: "Every frame: all was reviewed",
}
INPUTS = {
    "face": "Eyes, gaze, head, brows and lips",
    "eyes": "Eyes only",
    "action-units": "Action units",
}
WINDOWS = {0: ""} | {seconds: f"{seconds} s" for seconds in WINDOWS_S}
WIDTH = 380
MAX_NAME_LENGTH = 80
CHOICES_KEY = "training"


class TrainingForm(QWidget):
    """The form of options. It starts from those that were last saved."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setFixedWidth(WIDTH)
        chosen = _load_choices()
        self.experiment = self._make_combo_box(
            {key: it.title for key, it in EXPERIMENTS.items()}, chosen.study
        )
        self.full = QCheckBox("Search the settings (slow)")
        self.full.setChecked(chosen.full)
        self.about = make_label(role="dim", wrap=True)
        self.target = self._make_combo_box(TARGETS, chosen.target)
        self.source = self._make_combo_box(SOURCES, chosen.source)
        self.frames = self._make_combo_box(FRAMES, chosen.frames)
        self.tables = {kind: QLineEdit(getattr(chosen, kind)) for kind in TABLE_COLUMNS}
        self.inputs = self._make_combo_box(INPUTS, chosen.inputs)
        self.window_s = self._make_combo_box(WINDOWS, chosen.window_s)
        self.window_s.setToolTip("How far back each prediction looks")
        self.threshold = QDoubleSpinBox(maximum=0.99, singleStep=0.05, value=chosen.threshold)
        self.threshold.setSpecialValueText("Found by ANOVA")
        self.threshold.setToolTip("The normalised PVT score above which a test counts as impaired")
        self.drop_first_test = QCheckBox("Leave out each first test, as practice")
        self.drop_first_test.setChecked(chosen.drop_first_test)
        self.drop_first_test.setToolTip(
            "The published study does. Keep it if it is each person's only rested test"
        )
        self.name = QLineEdit(chosen.name, placeholderText="Optional", maxLength=MAX_NAME_LENGTH)
        self.seed = QSpinBox(maximum=999_999, value=chosen.seed)
        self.seed.setToolTip("The same seed and drives give the same model")
        self.jobs = QSpinBox(minimum=1, maximum=CORES, value=chosen.jobs, suffix=f" of {CORES}")

        self._form = form = QFormLayout(self, horizontalSpacing=12, verticalSpacing=7)
        self._research = research = QFormLayout(horizontalSpacing=12, verticalSpacing=7)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("E&xperiment", self.experiment)
        form.addRow(" ", self.about)
        form.addRow("&Learn from", self.target)
        form.addRow("&Learn from", self.source)
        form.addRow("&Learn from", self.frames)
        self._table_rows = {kind: self._add_table_row(kind) for kind in TABLE_COLUMNS}
        form.addRow("&Name", self.name)
        research.addRow(self.full)
        research.addRow("&Inputs", self.inputs)
        research.addRow("&Window", self.window_s)
        research.addRow("Thr&eshold", self.threshold)
        research.addRow(self.drop_first_test)
        research.addRow("Seed", self.seed)
        research.addRow("Cores", self.jobs)
        self.advanced = Advanced(research)
        self.advanced.button.setChecked(chosen.full or chosen.drop_first_test)
        form.addRow(self.advanced)

        for check_box in self.full, self.drop_first_test:
            check_box.toggled.connect(self._refresh)
        for field in self.name, *self.tables.values():
            field.textChanged.connect(self._refresh)
        for box in self.threshold, self.seed, self.jobs:
            box.valueChanged.connect(self._refresh)
        self._refresh()

    @property
    def choices(self) -> TrainingChoices:
        return TrainingChoices(
            study=self.experiment.currentData(),
            target=self.target.currentData(),
            source=self.source.currentData(),
            frames=self.frames.currentData(),
            labels=self.tables[LABELS].text(),
            tests=self.tables[TESTS].text(),
            indices=self.tables[INDICES].text(),
            full=self.full.isChecked(),
            window_s=self.window_s.currentData(),
            inputs=self.inputs.currentData(),
            threshold=self.threshold.value(),
            drop_first_test=self.drop_first_test.isChecked(),
            name=self.name.text(),
            seed=self.seed.value(),
            jobs=self.jobs.value(),
        )

    def save(self) -> None:
        """Store the options in the user's preferences."""
        for name, value in asdict(self.choices).items():
            write_preference(f"{CHOICES_KEY}/{name}", value)

    def take_table(self, path: Path) -> bool:
        """Use a dropped file as the experiment's table, and return whether it fits."""
        kind = self.choices.table_kind
        if kind is None or path.suffix.lower() not in TABLE_SUFFIXES:
            return False
        self.tables[kind].setText(str(path))
        return True

    def _make_combo_box(self, entries: Mapping[Any, str], chosen: object) -> QComboBox:
        box = QComboBox()
        for value, text in entries.items():
            box.addItem(text, value)
        box.setCurrentIndex(max(box.findData(chosen), 0))
        box.currentIndexChanged.connect(self._refresh)
        return box

    def _add_table_row(self, kind: str) -> QWidget:
        field, browse = self.tables[kind], QPushButton("Choose…", autoDefault=False)
        field.setAccessibleName("Table")
        field.setToolTip(f"It has {TABLE_COLUMNS[kind]}")
        field.setAcceptDrops(False)  # It would take a dropped file as a URL.
        browse.clicked.connect(
            lambda: choose_file(self, "Choose the table", FILTER, lambda p: field.setText(str(p)))
        )
        row = QWidget()
        layout = QHBoxLayout(row)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(field)
        layout.addWidget(browse)
        self._form.addRow("Table", row)
        return row

    def _refresh(self) -> None:
        chosen = self.choices
        experiment, is_impairment = EXPERIMENTS[chosen.study], chosen.study == IMPAIRMENT
        is_sleepiness = not (is_impairment or chosen.trains_eyes)
        self.about.setText(
            experiment.full_description if chosen.searches else experiment.quick_description
        )
        self.window_s.setItemText(0, f"Default ({experiment.default_window_s} s)")
        shown = {
            self.target: is_sleepiness,
            self.source: is_impairment,
            self.frames: chosen.trains_eyes,
            self.inputs: chosen.study in (LSTM, TCN),
            self.window_s: is_sleepiness and not chosen.searches,
            self.full: bool(experiment.full_description),
            self.threshold: is_impairment,
            self.drop_first_test: is_impairment,
            self.jobs: not chosen.trains_eyes,
        } | {row: kind == chosen.table_kind for kind, row in self._table_rows.items()}
        for widget, visible in shown.items():
            form = self._research if self._research.indexOf(widget) >= 0 else self._form
            form.setRowVisible(widget, visible)
        self.changed.emit()


def _load_choices() -> TrainingChoices:
    defaults = asdict(TrainingChoices())
    return TrainingChoices(
        **{name: read_preference(f"{CHOICES_KEY}/{name}", defaults[name]) for name in defaults}
    )
