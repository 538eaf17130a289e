"""Working through the queue."""

from typing import TYPE_CHECKING

from ...core.events.events import RejectionReason
from .action import Action, InStudy, Menu, editable, on_study

if TYPE_CHECKING:
    from ..app.window import MainWindow
    from ..panels.queue.cursor import QueueCursor
    from ..panels.queue.verdicts import VerdictController


def _cursor(window: "MainWindow") -> "QueueCursor":
    return window.workspace.triage.shown()


def _verdicts(window: "MainWindow") -> "VerdictController":
    return window.workspace.triage.verdict_keys


def _reason(reason: RejectionReason, key: str) -> Action:
    return Action(
        f"reject_{reason.name.lower()}",
        f"Reject as, or give the reason, {reason}",
        key,
        lambda w: _verdicts(w).give_reason(reason),
        editable,
    )


# fmt: off
MENU: Menu = [
    Action("next_row", "Next row", "N",
           lambda w: (w.study_queue or _cursor(w)).step(1), repeats=True,
           in_study=InStudy(lambda w: w.study_session.review_all())),
    Action("previous_row", "Previous row", "P",
           lambda w: (w.study_queue or _cursor(w)).step(-1), repeats=True),
    Action("select_down", "Select the next row too", "Shift+N",
           lambda w: _cursor(w).step(1, extend=True), repeats=True),
    Action("select_up", "Select the previous row too", "Shift+P",
           lambda w: _cursor(w).step(-1, extend=True), repeats=True),
    Action("select_all", "Select every row", "Ctrl+A", lambda w: _cursor(w).select_all()),
    Action("loop_items", "Loop the chosen item", "R", lambda w: _cursor(w).toggle_looping(),
           caption="Loop", checked=lambda w: w.workspace.triage.cursor.looping),
    None,
    Action("confirm", "Confirm", "C", lambda w: _verdicts(w).confirm(),
           editable, "tick", "Confirm"),
    Action("reject", "Reject", "X Del Backspace", lambda w: _verdicts(w).reject(),
           editable, "cross", "Reject"),
    _reason(RejectionReason.LOOKING_DOWN, "H"),
    _reason(RejectionReason.GLARE, "G"),
    _reason(RejectionReason.NOT_VISIBLE, "V"),
    None,
    Action("show_everything", "Show the sure ordinary blinks too", "Q",
           lambda w: _cursor(w).toggle("everything"),
           checked=lambda w: w.workspace.triage.cursor.view.show_all),
    Action("filter_queue", "Filter the queue…", "Ctrl+F",
           lambda w: w.workspace.triage.open_filters(), caption="Filter",
           in_study=InStudy(lambda w: w.study_session.page.focus_filter(), on_study)),
    Action("next_order", "Sort by the next column", "Shift+Q", lambda w: _cursor(w).sort_by_next()),
    Action("reverse_order", "Reverse the order", "Shift+R", lambda w: _cursor(w).toggle("reverse")),
]
