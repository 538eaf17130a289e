"""Correcting frames and events."""

from typing import TYPE_CHECKING

from ...core.eyes.states import EyeState
from .action import Action, Menu, editable

if TYPE_CHECKING:
    from ..app.window import MainWindow


def _undoable(window: "MainWindow") -> bool:
    if not editable(window):
        return False
    study_queue = window.study_queue
    return window.workspace.review.undo_text is not None or bool(
        study_queue and study_queue.can_go_back
    )


def _set_state(state: EyeState, key: str) -> Action:
    return Action(
        f"set_{state.label}",
        f"Set the frame or range to {state.label}",
        key,
        lambda w: w.workspace.triage.verdict_keys.set_eye_state(state),
        editable,
        state,
        state.label.capitalize(),
    )


# fmt: off
MENU: Menu = [
    Action("undo", "Undo", "Ctrl+Z", lambda w: (w.study_queue or w.workspace.editor).undo(),
           _undoable, "undo", repeats=True),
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
    Action("start_here", "Make the event start here", "[",
           lambda w: w.workspace.editor.move_start_here(), editable),
    Action("end_here", "Make the event end here", "]",
           lambda w: w.workspace.editor.move_end_here(), editable),
    Action("split", "Split the event at this frame", "S",
           lambda w: w.workspace.editor.split(), editable),
    Action("merge", "Merge with the next event, or those in the range", "M",
           lambda w: w.workspace.editor.merge(), editable),
]
