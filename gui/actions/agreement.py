"""Labelling blind as a second reviewer, and settling the disagreements."""

from typing import TYPE_CHECKING

from ...core.review.blind import is_blind
from .action import Action, InStudy, Menu, editable, on_study, reviewing

if TYPE_CHECKING:
    from ..app.window import MainWindow
    from ..panels.agreement.second_reviewer import SecondReviewer


def blind(window: "MainWindow") -> bool:
    if reviewing(window):
        return is_blind(window.workspace.review)
    return window.has_study and window.study_session.blind


def _reviewer(window: "MainWindow") -> "SecondReviewer":
    return window.workspace.second_reviewer


def _compared(window: "MainWindow") -> bool:
    return reviewing(window) and _reviewer(window).comparable


def _settling(window: "MainWindow") -> bool:
    return editable(window) and _reviewer(window).panel is not None


# fmt: off
MENU: Menu = [
    Action("blind", "Label blind, as the second reviewer", "Ctrl+Shift+B",
           lambda w: _reviewer(w).toggle_blind(),
           lambda w: blind(w) or (reviewing(w) and not w.workspace.analyser.running),
           checked=blind, in_study=InStudy(lambda w: w.study_session.toggle_blind(), on_study)),
    Action("rest_open", "Blind: the rest of the range is open", "A",
           lambda w: _reviewer(w).label_rest_open(), lambda w: editable(w) and blind(w)),
    Action("agreement", "Show the agreement of the two reviewers", "Ctrl+Shift+A",
           lambda w: _reviewer(w).show_agreement(), _compared),
    Action("next_disagreement", "Next disagreement", "Ctrl+Shift+D",
           lambda w: _reviewer(w).show_agreement(lambda it: it.next()), _compared),
    Action("keep_first", "Keep the first reviewer's labels", "Shift+A",
           lambda w: _reviewer(w).show_agreement(lambda it: it.keep_first()), _settling,
           caption="Keep the first's"),
    Action("take_second", "Take the second reviewer's labels", "Ctrl+Shift+S",
           lambda w: _reviewer(w).show_agreement(lambda it: it.take_second()), _settling,
           caption="Take the second's"),
]
