"""The controls that choose a queue's view. A drive's queue and a study's have the same ones."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QMenu, QToolButton, QVBoxLayout, QWidget

from ....core.events import EventStatus
from ....core.review.queue import ItemKind, QueueScope, QueueSort, QueueView
from ...widgets import SELECTION, format_duration_ms, make_label

LENGTH_FILTERS_MS = 300, 500, 1000, 2000
CONFIDENCE_FILTERS = 0.9, 0.75, 0.6
SCOPES = {
    QueueScope.FINDINGS: (
        "Findings",
        "What could change the conclusion: microsleeps, possible ones,\n"
        "long or suspicious unseen stretches, and warnings with no event",
    ),
    QueueScope.BLINKS: (
        "Blinks",
        "Blinks, suspected misses, looks down, yawns and nods, the most doubtful first",
    ),
    QueueScope.EVERYTHING: ("All", "Every row, with tags and brief unseen stretches"),
}


class FilterBar(QWidget):
    """A button for each scope, the Filter menu, and a line that names any filter in force."""

    chosen = Signal(QueueView)

    def __init__(self, list_kinds: Callable[[], Sequence[ItemKind]], *extra: QWidget) -> None:
        """`list_kinds` gives the kinds to offer, tags included. `extra` widgets end the row."""
        super().__init__()
        self._view = QueueView()
        self._list_kinds = list_kinds
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.description = make_label(role="dim", wrap=True)
        self.scope_buttons: dict[QueueScope, QToolButton] = {}
        row = QHBoxLayout()
        row.setSpacing(2)
        for scope, (text, tooltip) in SCOPES.items():
            self.scope_buttons[scope] = button = make_button(text, tooltip)
            button.setCheckable(True)
            button.clicked.connect(lambda _=False, scope=scope: self.chosen.emit(QueueView(scope)))
            row.addWidget(button)
        row.addStretch()
        self.filter_button = make_button("Filter", "Filter and sort the rows")
        self.filter_button.clicked.connect(self.open_menu)
        for widget in self.filter_button, *extra:
            row.addWidget(widget)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(row)
        layout.addWidget(self.description)
        self.show_view(self._view)

    def show_view(self, view: QueueView) -> None:
        self._view = view
        for scope, button in self.scope_buttons.items():
            button.setChecked(scope is view.scope and not view.kinds)
        self.description.setText(describe_view(view))
        self.description.setVisible(view != QueueView(view.scope))

    def open_menu(self) -> None:
        self.menu.popup(self.filter_button.mapToGlobal(self.filter_button.rect().bottomLeft()))

    def _fill_menu(self) -> None:
        menu, view = self.menu, self._view
        for submenu in menu.findChildren(QMenu):
            submenu.deleteLater()
        menu.clear()
        kinds = menu.addMenu("&Kind")
        self._add_choices(kinds, "kinds", {"Any": frozenset()})
        for kind in self._list_kinds():
            text = kind.label[:1].upper() + kind.label[1:].replace("&", "&&")
            self._add_toggle(kinds, text, kind in view.kinds, kinds=view.kinds ^ {kind})
        lengths = {f"Over {format_duration_ms(ms)}": ms for ms in LENGTH_FILTERS_MS}
        statuses = {status.capitalize(): status for status in EventStatus}
        limits = {f"Under {limit:.0%}": limit for limit in CONFIDENCE_FILTERS}
        orders = {sort.capitalize(): sort for sort in QueueSort}
        self._add_choices(menu.addMenu("&Length"), "longer_than_ms", {"Any": 0, **lengths})
        self._add_choices(menu.addMenu("&Status"), "status", {"Any": None, **statuses})
        self._add_choices(menu.addMenu("&Confidence"), "confidence_below", {"Any": None, **limits})
        menu.addSeparator()
        order = menu.addMenu("&Order")
        self._add_choices(order, "sort", orders)
        order.addSeparator()
        self._add_toggle(order, "Reversed", view.reverse, reverse=not view.reverse)
        menu.addAction("&Reset", partial(self.chosen.emit, QueueView(view.scope)))

    def _add_choices(self, menu: QMenu, field: str, choices: Mapping[str, object]) -> None:
        """Add an item for each value of one field of `QueueView`."""
        for text, value in choices.items():
            self._add_toggle(menu, text, getattr(self._view, field) == value, **{field: value})

    def _add_toggle(self, menu: QMenu, text: str, checked: bool, **changes: object) -> None:
        action = menu.addAction(text, partial(self.chosen.emit, replace(self._view, **changes)))
        action.setCheckable(True)
        action.setChecked(checked)


def describe_view(view: QueueView) -> str:
    """Describe a filter and order in words, as in "Blinks, over 300 ms, by start"."""
    sort = (
        "doubt" if (view.scope, view.sort) == (QueueScope.BLINKS, QueueSort.PRIORITY) else view.sort
    )
    parts = [
        ", ".join(sorted(kind.label for kind in view.kinds)) or SCOPES[view.scope][0],
        view.status,
        view.longer_than_ms and f"over {format_duration_ms(view.longer_than_ms)}",
        view.confidence_below and f"confidence under {view.confidence_below:.0%}",
        f"by {sort}" + (" reversed" if view.reverse else ""),
    ]
    text = ", ".join(part for part in parts if part)
    return text[:1].upper() + text[1:]


def make_button(text: str = "", tooltip: str = "") -> QToolButton:
    """Return a flat button that leaves the keyboard where it is."""
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tooltip)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.setStyleSheet(f"QToolButton:checked {{ background: {SELECTION.name()}; }}")
    return button
