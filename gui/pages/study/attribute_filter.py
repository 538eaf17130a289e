"""The controls that filter a study by its attributes, and group its results by one."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QWidget

from ....core.study.groups import Grouping

MAX_BUTTON_TEXT = 34


class AttributeFilterButton(QPushButton):
    """A menu of every attribute's values. Ticking some keeps only the drives that have them."""

    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("Filter by attribute")
        self.wanted: dict[str, set[str]] = {}
        self._groupings: Mapping[str, Grouping] = {}
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._fill_menu)
        self._show_wanted()

    def set_groupings(self, groupings: Mapping[str, Grouping]) -> None:
        """Offer these attributes, and forget the choices of any other."""
        self._groupings = groupings
        self.wanted = {name: each for name, each in self.wanted.items() if name in groupings}
        self._show_wanted()

    def toggle_value(self, name: str, label: str) -> None:
        wanted = self.wanted | {name: self.wanted.get(name, set()) ^ {label}}
        self._set_wanted({name: labels for name, labels in wanted.items() if labels})

    def clear(self) -> None:
        self._set_wanted({})

    @property
    def conditions(self) -> list[str]:
        """The filter in words, as in "shift is night"."""
        return [
            f"{name} is {' or '.join(label or 'empty' for label in sorted(labels))}"
            for name, labels in self.wanted.items()
        ]

    def _set_wanted(self, wanted: dict[str, set[str]]) -> None:
        self.wanted = wanted
        self._show_wanted()
        self.changed.emit()

    def _show_wanted(self) -> None:
        text = ", ".join(self.conditions) or "Any attributes"
        self.setText(
            _escape(text if len(text) <= MAX_BUTTON_TEXT else f"{text[:MAX_BUTTON_TEXT]}…")
        )

    def _fill_menu(self) -> None:
        menu = self.menu()
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()
        menu.addAction("Any attributes", self.clear).setEnabled(bool(self.wanted))
        menu.addSeparator()
        for name, grouping in self._groupings.items():
            submenu = menu.addMenu(_escape(name))
            for group, label in enumerate(grouping.labels):
                action = submenu.addAction(_escape(grouping.title(group)))
                action.setCheckable(True)
                action.setChecked(label in self.wanted.get(name, ()))
                action.triggered.connect(
                    lambda _, name=name, label=label: self.toggle_value(name, label)
                )


class GroupByBox(QComboBox):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, frame=False)
        self.setAccessibleName("Group the results by")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)

    @property
    def attribute(self) -> str:
        """The chosen attribute, or "" for none."""
        return self.currentData() or ""

    def set_names(self, names: tuple[str, ...]) -> None:
        if names == tuple(map(self.itemData, range(1, self.count()))) and self.count():
            return
        chosen = self.attribute
        self.clear()
        self.addItem("Not grouped", "")
        for name in names:
            self.addItem(f"By {name}", name)
        self.setCurrentIndex(max(self.findData(chosen), 0))


def _escape(text: str) -> str:
    """Keep an ampersand from marking a mnemonic."""
    return text.replace("&", "&&")
