"""Find any command by typing a few words, and run it."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...core.utils import fold_text
from ..widgets import ACCENT, DIM, Commands, Role, make_label

LIST_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown
NO_MATCH = "No command matches. Try fewer words."


def find_commands(commands: Commands, query: str) -> list[str]:
    """Return the ids of the commands whose text or menu has every word of a query.

    Those that can be used now come first, and then those in which the words come earliest.
    """
    words = fold_text(query).split()
    ranks: dict[str, tuple[bool, int]] = {}
    for id, action in commands.items():
        text = fold_text(f"{commands.get_command(id).text} {commands.get_path(id)}")
        if id != "search" and all(word in text for word in words):
            ranks[id] = not action.isEnabled(), sum(map(text.index, words))
    return sorted(ranks, key=ranks.__getitem__)


class CommandSearch(QDialog):
    """A field over a list of the matching commands, each with its menu and its key."""

    def __init__(self, commands: Commands, parent: QWidget) -> None:
        super().__init__(parent)
        self._commands = commands
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Search for a command")
        self.field = QLineEdit(placeholderText="Type what you want to do, such as trim or report")
        self.field.installEventFilter(self)
        self.field.textChanged.connect(self._show_matches)
        self.field.returnPressed.connect(lambda: self._run(self.matches.currentItem()))
        self.matches = QTreeWidget(columnCount=3)
        self.matches.setRootIsDecorated(False)
        self.matches.setHeaderHidden(True)
        self.matches.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.matches.itemClicked.connect(self._run)
        header = self.matches.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.no_match = make_label(NO_MATCH, "dim")
        layout = QVBoxLayout(self)
        for widget in self.field, self.no_match, self.matches:
            layout.addWidget(widget)
        self.resize(720, 420)
        commands.refresh()
        self._show_matches("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if pressed and isinstance(event, QKeyEvent) and event.key() in LIST_KEYS:
            return QApplication.sendEvent(self.matches, event)
        return False

    def _show_matches(self, query: str) -> None:
        commands = self._commands
        self.matches.clear()
        for id in find_commands(commands, query):
            tick = "  \N{CHECK MARK}" if commands[id].isChecked() else ""
            cells = [commands.get_command(id).text + tick, commands.get_path(id)]
            item = QTreeWidgetItem(self.matches, [*cells, commands.key_of(id)])
            item.setData(0, Role.UserRole, id)
            item.setDisabled(not commands[id].isEnabled())
            if not item.isDisabled():
                item.setForeground(1, DIM)
                item.setForeground(2, ACCENT)
        first = self.matches.topLevelItem(0)
        if first and not first.isDisabled():
            self.matches.setCurrentItem(first)
        self.no_match.setVisible(first is None)

    def _run(self, item: QTreeWidgetItem | None) -> None:
        if item and not item.isDisabled():
            id = item.data(0, Role.UserRole)
            self.accept()
            if id in self._commands:  # A lane's command goes when its lane does.
                self._commands[id].trigger()
