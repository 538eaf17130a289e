"""Everything the window can do, as one table behind menus, keys, tooltips, help and the manual."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence

from ..core.eyes.states import EyeState
from .theme import symbol

if TYPE_CHECKING:
    from .window import MainWindow

Condition = Callable[["MainWindow"], bool]


def always(_: "MainWindow") -> bool:
    return True


def reviewing(window: "MainWindow") -> bool:
    return window.has_review


def editable(window: "MainWindow") -> bool:
    return window.has_review and not window.workspace.review.read_only


def comparable(window: "MainWindow") -> bool:
    return window.has_review and window.workspace.review.settings_before is not None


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
            action.setIcon(symbol(self.symbol))
        action.triggered.connect(lambda: self.run(window))
        return action


def _set_state(state: EyeState, key: str) -> Action:
    return Action(
        f"set_{state.label}",
        f"Set the frame or range to {state.label}",
        key,
        lambda w: w.workspace.editor.set_state(state),
        editable,
        state,
        state.label.capitalize(),
    )


# fmt: off
MENUS: dict[str, list[Action | None]] = {
    "File": [
        Action("open", "Open a recording…", "Ctrl+O", lambda w: w.choose_recording(), always,
               "open"),
        Action("open_review", "Open a review folder…", "Ctrl+Shift+O", lambda w: w.choose_review(),
               always),
        Action("demo", "Open the demo", "Ctrl+D", lambda w: w.leave(w.open_demo), always),
        None,
        Action("export_clips", "Export clips…", "Ctrl+E", lambda w: w.workspace.exporter.clips(),
               symbol="clips", caption="Export clips"),
        Action("export_tables", "Export tables…", "Ctrl+Shift+E",
               lambda w: w.workspace.exporter.tables(), symbol="table", caption="Export tables"),
        None,
        Action("close", "Close the review", "Ctrl+W", lambda w: w.leave()),
        Action("quit", "Quit", "Ctrl+Q", lambda w: w.close(), always),
    ],
    "Edit": [
        Action("undo", "Undo", "Ctrl+Z", lambda w: w.workspace.editor.undo(),
               lambda w: editable(w) and w.workspace.review.undo_text is not None, "undo",
               repeats=True),
        Action("redo", "Redo", "Ctrl+Shift+Z Ctrl+Y", lambda w: w.workspace.editor.redo(),
               lambda w: editable(w) and w.workspace.review.redo_text is not None, "redo",
               repeats=True),
        None,
        Action("mark_in", "Start the range here", "I", lambda w: w.workspace.session.mark_in(),
               symbol="in"),
        Action("mark_out", "End the range here", "O", lambda w: w.workspace.session.mark_out(),
               symbol="out"),
        Action("clear_range", "Clear the range", "Esc", lambda w: w.workspace.escape()),
        None,
        _set_state(EyeState.OPEN, "0"),
        _set_state(EyeState.PARTIAL, "1"),
        _set_state(EyeState.CLOSED, "2"),
        _set_state(EyeState.UNKNOWN, "U"),
        None,
        Action("add_blink", "Add a blink on the frame or range", "B",
               lambda w: w.workspace.editor.add_blink(), editable, "add", "Add blink"),
        Action("confirm", "Confirm the event", "C", lambda w: w.workspace.editor.confirm(),
               editable, "tick", "Confirm"),
        Action("reject", "Delete the event (it stays listed as rejected)", "X Del Backspace",
               lambda w: w.workspace.editor.reject(), editable, "cross", "Delete"),
        Action("start_here", "Make the event start here", "[",
               lambda w: w.workspace.editor.start_here(), editable),
        Action("end_here", "Make the event end here", "]",
               lambda w: w.workspace.editor.end_here(), editable),
    ],
    "Playback": [
        Action("play", "Play or pause", "Space", lambda w: w.workspace.player.toggle(),
               symbol="play"),
        Action("reverse", "Play backwards, then faster", "J",
               lambda w: w.workspace.player.shuttle(-1)),
        Action("pause", "Pause", "K", lambda w: w.workspace.player.pause()),
        Action("forward", "Play forwards, then faster", "L",
               lambda w: w.workspace.player.shuttle(1)),
        None,
        Action("previous_frame", "Previous frame", "Left ,", lambda w: w.workspace.player.step(-1),
               symbol="back", repeats=True),
        Action("next_frame", "Next frame", "Right .", lambda w: w.workspace.player.step(1),
               symbol="forward", repeats=True),
        Action("second_back", "One second back", "Shift+Left",
               lambda w: w.workspace.player.skip(-1), repeats=True),
        Action("second_on", "One second on", "Shift+Right", lambda w: w.workspace.player.skip(1),
               repeats=True),
        Action("previous_event", "Previous event", "Up",
               lambda w: w.workspace.session.jump_to_event(-1), symbol="previous", repeats=True),
        Action("next_event", "Next event", "Down", lambda w: w.workspace.session.jump_to_event(1),
               symbol="next", repeats=True),
        Action("first_frame", "First frame", "Home", lambda w: w.workspace.player.seek(0)),
        Action("last_frame", "Last frame", "End",
               lambda w: w.workspace.player.seek(len(w.workspace.session.times))),
    ],
    "View": [
        Action("zoom_in", "Zoom the timeline in", "+ =", lambda w: w.workspace.viewport.zoom(1 / 2),
               repeats=True),
        Action("zoom_out", "Zoom the timeline out", "-", lambda w: w.workspace.viewport.zoom(2),
               repeats=True),
        Action("zoom_all", "Show the whole recording", "F",
               lambda w: w.workspace.viewport.show_all()),
    ],
    "Analysis": [
        Action("analyse", "Resume the analysis", "Ctrl+Shift+R",
               lambda w: w.workspace.analyser.analyse(),
               lambda w: reviewing(w) and w.workspace.analyser.can_analyse),
        Action("rerun", "Re-run the classifiers", "Ctrl+R", lambda w: w.workspace.analyser.rerun(),
               lambda w: reviewing(w) and w.workspace.analyser.can_rerun, "again", "Re-run"),
        Action("models", "Choose or manage the classifiers…", "Ctrl+L", lambda w: w.show_models(),
               always),
        Action("retrain", "Retrain from my corrections…", "Ctrl+T",
               lambda w: w.workspace.retrainer.retrain(),
               lambda w: reviewing(w) and w.workspace.analyser.can_rerun),
        None,
        Action("choose_driver", "Choose the driver", "D", lambda w: w.workspace.picker.start(),
               editable),
        Action("automatic_driver", "Choose the driver automatically", "Shift+D",
               lambda w: w.workspace.analyser.choose_driver(None),
               lambda w: editable(w) and w.workspace.review.settings.driver is not None),
        Action("fully_open", "Mark the frame or range as fully open", "W",
               lambda w: w.workspace.analyser.mark_fully_open(), editable),
        Action("clear_fully_open", "Clear the fully open marks", "Shift+W",
               lambda w: w.workspace.analyser.clear_fully_open(),
               lambda w: editable(w) and bool(w.workspace.review.settings.fully_open)),
        None,
        Action("previous_change", "Previous change of the re-run", "Shift+Up",
               lambda w: w.workspace.lists.step_through_changes(-1), comparable, repeats=True),
        Action("next_change", "Next change of the re-run", "Shift+Down",
               lambda w: w.workspace.lists.step_through_changes(1), comparable, repeats=True),
        Action("go_back", "Go back to before the re-run", "Ctrl+B", lambda w: w.workspace.go_back(),
               lambda w: reviewing(w) and w.workspace.analyser.can_go_back, "undo", "Go back"),
        None,
        Action("cancel", "Cancel the latest background job", "Ctrl+.",
               lambda w: w.tasks.cancel_newest(), lambda w: bool(w.tasks.running)),
    ],
    "Help": [
        Action("keys", "Show the keys", "? F1", lambda w: w.show_keys(), always, "keys"),
    ],
}
"""`None` draws a line in the menu."""

TOOLBAR = [
    "open", "undo", "redo", None,
    "set_open", "set_partial", "set_closed", "set_unknown", None,
    "add_blink", "confirm", "reject", None,
    "rerun", None,
    "export_clips", "export_tables", None,
    "keys",
]
TRANSPORT = [
    "previous_event", "previous_frame", "play", "next_frame", "next_event", None,
    "mark_in", "mark_out",
]
# fmt: on

ACTIONS = {action.name: action for entries in MENUS.values() for action in entries if action}
