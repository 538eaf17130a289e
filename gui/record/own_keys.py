"""Keys that a field or a list keeps for itself."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

Key = Qt.Key


class OwnKeys(QObject):
    """Keeps some keys for a widget while it has the focus, ahead of the window's shortcuts.

    A key with None does what it does in any such widget. Esc gives the keyboard back.
    """

    def __init__(self, widget: QWidget, keys: Mapping[Key, Callable[[], object] | None]) -> None:
        super().__init__(widget)
        own = {Key.Key_Up: None, Key.Key_Down: None, Key.Key_Escape: widget.clearFocus, **keys}
        self._keys = {**own, Key.Key_Enter: own.get(Key.Key_Return)}
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() not in self._keys:
            return False
        if event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        if event.type() == QEvent.Type.KeyPress and (run := self._keys[Key(event.key())]):
            run()
            return True
        return False
