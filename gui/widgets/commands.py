"""Commands: what the menus, keys and toolbar buttons do.

A `Command` is plain data: an id, a text and keys. The `CommandRegistry` makes a Qt action for
each. Controllers then attach behaviour through a `Commands` scope:

    commands.bind("confirm", self.confirm, enabled=session.is_editable)

A command with no binding is disabled. Of several, the latest in an active scope wins, so a page
can override the window's binding for as long as it is open.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from PySide6.QtCore import QObject, QSize, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QToolBar, QToolButton

from ...core.eyes import EyeState
from .theme import load_symbol

Condition = Callable[[], bool]
TOOLBAR_ICON_SIZE = QSize(18, 18)


@dataclass(frozen=True)
class Command:
    """How one menu item looks, and which keys trigger it."""

    id: str
    text: str
    keys: str = ""
    """In Qt's portable spelling, separated by spaces. Ctrl is Command on macOS."""
    _: KW_ONLY
    symbol: str | EyeState | None = None
    """Its icon, as `load_symbol` takes it."""
    caption: str = ""
    """A shorter text for its toolbar button. Without one, the button shows only the icon."""
    repeats: bool = False
    """Whether holding the key down triggers it repeatedly."""
    checkable: bool = False

    @property
    def shortcuts(self) -> list[QKeySequence]:
        return [QKeySequence(key) for key in self.keys.split()]

    @property
    def key_label(self) -> str:
        """Its keys as this platform writes them. Empty if it has none."""
        native = QKeySequence.SequenceFormat.NativeText
        return "  or  ".join(key.toString(native) for key in self.shortcuts)

    @property
    def plain_text(self) -> str:
        """Its text without the ellipsis that marks a dialog in a menu."""
        return self.text.rstrip("…")


class _Binding(NamedTuple):
    scope: "Commands"
    handler: Callable[[], object]
    enabled: Condition | None
    checked: Condition | None


class CommandRegistry(QObject):
    """One window's Qt actions, and the handlers that are bound to them."""

    refreshed = Signal()
    """The actions were brought up to date, because the application's state may have changed."""

    def __init__(self, table: Iterable[Command], parent: QObject) -> None:
        super().__init__(parent)
        self.table = {command.id: command for command in table}
        self.actions = {id: self._make_action(command) for id, command in self.table.items()}
        self.bindings: dict[str, list[_Binding]] = {id: [] for id in self.table}

    def refresh(self) -> None:
        """Enable and check each action as its binding's conditions say."""
        for id, action in self.actions.items():
            binding = self._find_binding(id)
            action.setEnabled(bool(binding and (not binding.enabled or binding.enabled())))
            if action.isCheckable():
                action.setChecked(bool(binding and binding.checked and binding.checked()))
        self.refreshed.emit()

    def _find_binding(self, id: str) -> _Binding | None:
        return next((each for each in reversed(self.bindings[id]) if each.scope.active), None)

    def _make_action(self, command: Command) -> QAction:
        action = QAction(command.text, self, enabled=False)
        action.setShortcuts(command.shortcuts)
        action.setAutoRepeat(command.repeats)
        action.setCheckable(command.checkable)
        action.setIconText(command.caption or command.text)
        action.setToolTip(command.plain_text + (f"  ({command.key_label})" if command.keys else ""))
        if command.symbol is not None:
            action.setIcon(load_symbol(command.symbol))
        action.triggered.connect(lambda: self._run(command))
        return action

    def _run(self, command: Command) -> None:
        try:
            if binding := self._find_binding(command.id):
                binding.handler()
        finally:
            # Repeating commands must stay quick, and what they change is announced by a signal.
            if command.checkable or not command.repeats:
                self.refresh()


class Commands(Mapping[str, QAction]):
    """A window's Qt actions by id, and a scope of bindings that are released together."""

    def __init__(self, registry: CommandRegistry, active: Condition = lambda: True) -> None:
        self._registry = registry
        self._active = active

    def __getitem__(self, id: str) -> QAction:
        return self._registry.actions[id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._registry.actions)

    def __len__(self) -> int:
        return len(self._registry.actions)

    @property
    def active(self) -> bool:
        return self._active()

    def bind(
        self,
        id: str,
        handler: Callable[[], object],
        *,
        enabled: Condition | None = None,
        checked: Condition | None = None,
    ) -> None:
        """Make a command call `handler`. `checked` is required for a toggle, and only for one."""
        if self._registry.table[id].checkable != (checked is not None):
            raise ValueError(f"{id}: pass `checked` if, and only if, the command is checkable")
        self._registry.bindings[id].append(_Binding(self, handler, enabled, checked))

    def new_scope(self, active: Condition = lambda: True) -> "Commands":
        """Return an independent scope, whose bindings are ignored while `active()` is false."""
        return Commands(self._registry, active)

    def release(self) -> None:
        """Remove this scope's bindings, which uncovers any earlier ones."""
        for bindings in self._registry.bindings.values():
            bindings[:] = [each for each in bindings if each.scope is not self]

    def refresh(self) -> None:
        """Re-evaluate which commands are enabled and checked, in every scope."""
        self._registry.refresh()

    def fill_toolbar(self, bar: QToolBar, ids: Iterable[str | None]) -> None:
        """Add a button for each command, and a separator for each None."""
        bar.setMovable(False)
        bar.setIconSize(TOOLBAR_ICON_SIZE)
        for id in ids:
            if id is None:
                bar.addSeparator()
            else:
                self.add_button(bar, id)

    def add_button(self, bar: QToolBar, id: str, before: str | None = None) -> None:
        """Add a command's button at the end of a toolbar, or before that of another command."""
        if before:
            bar.insertAction(self[before], self[id])
        else:
            bar.addAction(self[id])
        button = bar.widgetForAction(self[id])
        if self._registry.table[id].caption and isinstance(button, QToolButton):
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
