"""One thing that the window can do, and when it can."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtGui import QAction, QKeySequence

from ...core.eyes.states import EyeState
from ..widgets.theme import load_symbol

if TYPE_CHECKING:
    from ..app.window import MainWindow

Condition = Callable[["MainWindow"], bool]


def always(_: "MainWindow") -> bool:
    return True


def reviewing(window: "MainWindow") -> bool:
    return window.has_review


def editable(window: "MainWindow") -> bool:
    return window.has_review and not window.workspace.review.read_only


def steerable(window: "MainWindow") -> bool:
    return window.has_review and window.workspace.analyser.configurable


def comparable(window: "MainWindow") -> bool:
    return window.has_review and window.workspace.review.previous_settings is not None


def on_study(window: "MainWindow") -> bool:
    return window.on_study


def on_unblinded_study(window: "MainWindow") -> bool:
    return window.on_study and not window.study_session.blind


class InStudy(NamedTuple):
    """What an action of one drive does for many, while the study is on show."""

    run: Callable[["MainWindow"], object]
    when: Condition = on_unblinded_study


@dataclass(frozen=True)
class Action:
    name: str
    text: str
    keys: str
    """In Qt's portable spelling, parted by spaces. Ctrl is Command on macOS."""
    run: Callable[["MainWindow"], object]
    when: Condition = reviewing
    symbol: str | EyeState | None = None
    caption: str = ""
    """The shorter text of its toolbar button."""
    repeats: bool = False
    """Holding the key does it again and again."""
    checked: Condition | None = None
    """Makes it a toggle, and says whether it is on. Asked only in a review, or in its study."""
    in_study: InStudy | None = None

    def meant_in(self, window: "MainWindow") -> "Action | InStudy":
        return self.in_study if self.in_study and window.on_study else self

    @property
    def shortcuts(self) -> list[QKeySequence]:
        return [QKeySequence(key) for key in self.keys.split()]

    @property
    def keys_shown(self) -> str:
        native = QKeySequence.SequenceFormat.NativeText
        return "  or  ".join(key.toString(native) for key in self.shortcuts)

    def build(self, window: "MainWindow") -> QAction:
        action = QAction(self.text, window)
        action.setShortcuts(self.shortcuts)
        action.setAutoRepeat(self.repeats)
        action.setIconText(self.caption or self.text)
        action.setToolTip(f"{self.text.rstrip('…')}  ({self.keys_shown})")
        if self.symbol is not None:
            action.setIcon(load_symbol(self.symbol))
        action.setCheckable(self.checked is not None)
        action.triggered.connect(lambda: self.meant_in(window).run(window))
        # Those that repeat must stay quick, and what they change is announced anyway.
        if self.checked or not self.repeats:
            action.triggered.connect(window.refresh_actions)
        return action


Menu = list[Action | None]
"""`None` draws a line."""
