"""A file's tiers to tick, and the state that each of their labels stands for."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QHeaderView, QTreeWidget, QTreeWidgetItem

from ...core.exchange.importing.choices import SKIP, Choices, likely_tiers, meanings
from ...core.exchange.importing.contents import Contents
from ...core.eyes.states import EyeState
from ..theme import DIM

LABELS_SHOWN = 50
"""Of each tier. One with more holds free text, and a box for each would hold the window up."""
UNTICKED_STYLE = f"QTreeView::indicator:unchecked {{ border: 1px solid {DIM.name()}; }}"
OFFERED = {**{state.label: state for state in EyeState}, SKIP: None}


class MappingTable(QTreeWidget):
    changed = Signal()

    def __init__(self, contents: Contents) -> None:
        super().__init__()
        self.setHeaderLabels(["Tier and label", "Count", "Eye state"])
        self.setAccessibleName("Tiers and labels")
        self.setStyleSheet(UNTICKED_STYLE)
        self.setColumnWidth(2, 130)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.mapping: dict[str, EyeState | None] = {}
        """Only what the user has chosen."""
        self.rows: dict[str, QTreeWidgetItem] = {}
        self.boxes: dict[str, list[QComboBox]] = {}
        known, likely = meanings(contents, Choices()), likely_tiers(contents, Choices())
        for tier, texts in contents.tiers().items():
            self.rows[tier] = row = QTreeWidgetItem(self, [tier, f"{texts.total():,}"])
            ticked = likely == [tier]
            row.setCheckState(0, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
            row.setExpanded(ticked)
            for text, count in texts.most_common(LABELS_SHOWN):
                box = QComboBox(placeholderText="choose…")
                box.addItems(list(OFFERED))
                box.setCurrentIndex(
                    list(OFFERED.values()).index(known[text]) if text in known else -1
                )
                box.currentTextChanged.connect(lambda word, text=text: self._map(text, word))
                self.boxes.setdefault(text, []).append(box)
                self.setItemWidget(QTreeWidgetItem(row, [text, f"{count:,}"]), 2, box)
        self.itemChanged.connect(self._tick)

    @property
    def tiers(self) -> tuple[str, ...]:
        return tuple(tier for tier, row in self.rows.items() if _ticked(row))

    def _tick(self, row: QTreeWidgetItem) -> None:
        row.setExpanded(_ticked(row))
        self.changed.emit()

    def _map(self, text: str, word: str) -> None:
        self.mapping[text] = OFFERED[word]
        for box in self.boxes[text]:
            box.setCurrentText(word)
        self.changed.emit()


def _ticked(row: QTreeWidgetItem) -> bool:
    return row.checkState(0) is Qt.CheckState.Checked
