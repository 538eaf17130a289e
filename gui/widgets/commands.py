"""Commands: what the menus, keys and toolbar buttons do.

A `Command` is plain data: an id, a text and keys. The `CommandRegistry` makes a Qt action for
each. Controllers then attach behaviour through a `Commands` scope:

    commands.bind("confirm", self.confirm, enabled=session.is_editable)

A command with no binding is disabled. Of several, the latest in an active scope wins, so a page
can override the window's binding for as long as it is open.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from PySide6.QtCore import QObject, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar, QToolButton, QWidget

from ...core.eyes import EyeState
from .theme import load_symbol

Condition = Callable[[], bool]
TOOLBAR_ICON_SIZE = QSize(18, 18)
MACOS_KEYS = {
    *("Ctrl+H", "Ctrl+M", "Ctrl+Tab", "Ctrl+Shift+Tab", "Ctrl+Space", "Ctrl+`", "Ctrl+,"),
    *("Ctrl+.", "Ctrl+?", "Ctrl+Shift+Q", "Ctrl+Shift+3", "Ctrl+Shift+4", "Ctrl+Shift+5", "F11"),
}
"""Keys that macOS takes, or gives one meaning in every program. Ctrl stands for Command."""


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


@dataclass(frozen=True)
class Menu:
    """A menu or a submenu."""

    title: str
    items: Sequence["Command | Menu | None"] = ()
    """From the top. None is a separator."""
    group: str = ""
    """The commands that are added to this group at run time follow the items."""

    def walk(self, path: str = "") -> Iterator[tuple[str, "Command | Menu"]]:
        """Yield this menu and everything in it, each with the path of its menu."""
        path = f"{path} > {self.title}" if path else self.title
        yield path, self
        for item in self.items:
            if isinstance(item, Menu):
                yield from item.walk(path)
            elif item:
                yield path, item


def find_key_clash(key: str) -> str:
    """Return why a key is unfit for a shortcut on some platform, or "" if it is fit."""
    sequence = QKeySequence(key)
    modifiers = sequence[0].keyboardModifiers()  # pyright: ignore[reportIndexIssue]
    if modifiers & Qt.KeyboardModifier.AltModifier:
        return f"{key} types a character: Ctrl+Alt is AltGr on Windows, and Alt is Option on macOS"
    if modifiers & Qt.KeyboardModifier.MetaModifier or sequence.toString() in MACOS_KEYS:
        return f"{key} belongs to the operating system"
    return ""


class _Binding(NamedTuple):
    scope: "Commands"
    handler: Callable[[], object]
    enabled: Condition | None
    checked: Condition | None


class CommandRegistry(QObject):
    """One window's Qt actions, and the handlers that are bound to them."""

    refreshed = Signal()
    """The actions were brought up to date, because the application's state may have changed."""

    def __init__(self, menus: Iterable[Menu], window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.table: dict[str, Command] = {}
        self.actions: dict[str, QAction] = {}
        self.bindings: dict[str, list[_Binding]] = {}
        self.paths: dict[str, str] = {}
        """By id, the menu that holds each command, such as "View > Lanes"."""
        self.group_paths: dict[str, str] = {}
        self.groups: dict[str, str] = {}
        """By id, the group of each command that was added at run time."""
        for menu in menus:
            for path, item in menu.walk():
                if isinstance(item, Command):
                    self.add(item, path)
                elif item.group:
                    self.group_paths[item.group] = path

    def add(self, command: Command, path: str) -> None:
        self.table[command.id], self.paths[command.id] = command, path
        self.bindings[command.id] = []
        self.actions[command.id] = action = self._make_action(command)
        self._window.addAction(action)

    def remove(self, id: str) -> None:
        action = self.actions.pop(id)
        action.setVisible(False)  # Its keys and buttons go now, and not once it is deleted.
        action.setShortcuts([])
        action.deleteLater()
        for by_id in self.table, self.paths, self.bindings, self.groups:
            del by_id[id]

    def refresh(self) -> None:
        """Enable and check each action as its binding's conditions say."""
        for id, action in self.actions.items():
            binding = self._find_binding(id)
            action.setEnabled(bool(binding and (not binding.enabled or binding.enabled())))
            if self.table[id].checkable:
                action.setChecked(bool(binding and binding.checked and binding.checked()))
        self.refreshed.emit()

    def _find_binding(self, id: str) -> _Binding | None:
        for binding in reversed(self.bindings[id]):
            if binding.scope.active:
                return binding
        return None

    def _make_action(self, command: Command) -> QAction:
        # A lone & would mark a mnemonic.
        action = QAction(command.text.replace("&", "&&"), self, enabled=False)
        action.setShortcuts(command.shortcuts)
        action.setShortcutVisibleInContextMenu(True)
        action.setAutoRepeat(command.repeats)
        action.setCheckable(command.checkable)
        action.setIconText(command.caption or command.text)
        action.setToolTip(command.plain_text + (f"  ({command.key_label})" if command.keys else ""))
        # Left to itself, macOS moves an item into the application's menu if its text looks right.
        role = QAction.MenuRole
        action.setMenuRole(role.QuitRole if command.id == "quit" else role.NoRole)
        if command.symbol is not None:
            action.setIcon(load_symbol(command.symbol))
            action.setIconVisibleInMenu(not command.checkable)  # It would hide the tick.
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
        self._added: list[str] = []
        self._inner_scopes: list[Commands] = []
        self._outer: Commands | None = None

    def __getitem__(self, id: str) -> QAction:
        return self._registry.actions[id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._registry.actions)

    def __len__(self) -> int:
        return len(self._registry.actions)

    @property
    def active(self) -> bool:
        return self._active()

    # Attaching behaviour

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
        if self._outer is not None and not any(
            scope is self for scope in self._outer._inner_scopes
        ):
            self._outer._inner_scopes.append(self)

    def add(
        self,
        command: Command,
        handler: Callable[[], object],
        *,
        group: str,
        enabled: Condition | None = None,
        checked: Condition | None = None,
    ) -> None:
        """Add and bind a command that is not in the table. It lasts until `release`."""
        if command.id in self:
            raise ValueError(f"{command.id}: there is already a command with this id")
        self._registry.add(command, self._registry.group_paths[group])
        self._registry.groups[command.id] = group
        self._added.append(command.id)
        self.bind(command.id, handler, enabled=enabled, checked=checked)
        self[command.id].setEnabled(not enabled or enabled())
        self[command.id].setChecked(bool(checked and checked()))

    def new_scope(self, active: Condition = lambda: True) -> "Commands":
        """Return a scope whose bindings are ignored while `active()` is false.

        It can be released alone, and is released with this one.
        """
        scope = Commands(self._registry, active)
        scope._outer = self
        self._inner_scopes.append(scope)
        return scope

    def release(self) -> None:
        """Remove this scope's commands and bindings, which uncovers any earlier bindings."""
        while self._inner_scopes:
            self._inner_scopes[-1].release()
        while self._added:
            self._registry.remove(self._added.pop())
        for bindings in self._registry.bindings.values():
            bindings[:] = [each for each in bindings if each.scope is not self]
        if (outer := self._outer) is not None:
            outer._inner_scopes = [each for each in outer._inner_scopes if each is not self]

    def refresh(self) -> None:
        """Re-evaluate which commands are enabled and checked, in every scope."""
        self._registry.refresh()

    # Looking commands up

    def get_command(self, id: str) -> Command:
        return self._registry.table[id]

    def get_path(self, id: str) -> str:
        """Return the menu that holds a command, such as "View > Lanes"."""
        return self._registry.paths[id]

    def describe(self, id: str) -> str:
        """Return where a command is, for a message: "Analysis > Re-run the classifiers"."""
        return f"{self.get_path(id)} > {self.get_command(id).plain_text}"

    def key_of(self, id: str) -> str:
        """Return a command's first key as this platform writes it, or "" if it has none."""
        return self[id].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def find_key(self, key: str) -> Command | None:
        """Return the command that a key triggers."""
        wanted = QKeySequence(key)
        return next((it for it in self._registry.table.values() if wanted in it.shortcuts), None)

    def list_group(self, group: str) -> list[str]:
        """Return the ids of the commands that were added to a group."""
        return [id for id, its_group in self._registry.groups.items() if its_group == group]

    # Menus and toolbars

    def fill_menu(self, widget: QMenu, menu: Menu) -> None:
        """Add a menu's items. A submenu with a group is filled again each time that it opens."""
        widget.clear()
        for item in menu.items:
            if isinstance(item, Menu):
                self.add_submenu(widget, item)
            elif item:
                widget.addAction(self[item.id])
            else:
                widget.addSeparator()
        widget.addActions([self[id] for id in self.list_group(menu.group)])

    def add_submenu(self, parent: QMenu, menu: Menu) -> None:
        """Add a submenu, which is hidden while it is empty."""
        widget = parent.addMenu(menu.title)
        self.fill_menu(widget, menu)
        if menu.group:

            def refill() -> None:
                self.fill_menu(widget, menu)
                widget.menuAction().setVisible(not widget.isEmpty())

            parent.aboutToShow.connect(refill)

    def show_menu(
        self, items: Iterable[str | Menu | None], position: QPoint, parent: QWidget
    ) -> QMenu:
        """Pop up a menu of the enabled commands among `items`. None is a separator."""
        self.refresh()
        menu = QMenu(parent)
        menu.aboutToHide.connect(menu.deleteLater)
        for item in items:
            if item is None:
                menu.addSeparator()
            elif isinstance(item, Menu):
                self.add_submenu(menu, item)
            elif self[item].isEnabled():
                menu.addAction(self[item])
        menu.popup(position)
        return menu

    def make_menu(self, title: str, ids: Iterable[str] = (), group: str = "") -> Menu:
        """Return a submenu for `show_menu`."""
        return Menu(title, [self.get_command(id) for id in ids], group)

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
