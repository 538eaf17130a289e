"""Ratings, notes, definitions and history."""

from ...core.events.definitions import MICROSLEEP_PRESETS, PERCLOS_PRESETS
from ...core.sleepiness.ratings import LEVEL_DESCRIPTIONS, RatingScale
from .action import Action, Menu, editable


def _rate(value: int, wording: str) -> Action:
    return Action(
        f"rate_{value}",
        f"Rate ORS {value}: {wording.lower()}",
        f"Alt+{value}",
        lambda w: w.workspace.record.ratings.rate(value),
        editable,
    )


# fmt: off
MENU: Menu = [
    Action("next_unrated", "Go to the next stretch to rate", "Y",
           lambda w: w.workspace.record.ratings.next_unrated()),
    *(_rate(*level) for level in LEVEL_DESCRIPTIONS[RatingScale.ORS].items()),
    Action("remove_ors", "Remove the ORS rating here", "Shift+Y",
           lambda w: w.workspace.record.ratings.remove(RatingScale.ORS), editable),
    Action("enter_kss", "Enter a KSS rating given here", "Ctrl+K",
           lambda w: w.workspace.record.ratings.ask_kss(), editable),
    Action("remove_kss", "Remove the KSS rating here", "Ctrl+Shift+K",
           lambda w: w.workspace.record.ratings.remove(RatingScale.KSS), editable),
    Action("explain_ors", "Explain the ORS and predictions here", "Alt+Y",
           lambda w: w.workspace.record.explanation.show_next()),
    None,
    Action("write_note", "Write a note on the range, event or frame", "T",
           lambda w: w.workspace.record.notes.write(), editable),
    Action("notes", "Go through the notes", "Shift+T", lambda w: w.workspace.record.notes.browse()),
    None,
    Action("microsleep_preset", "Next microsleep preset", "Ctrl+M",
           lambda w: w.workspace.record.definitions.next_preset(MICROSLEEP_PRESETS), editable),
    Action("perclos_preset", "Next PERCLOS preset", "Ctrl+P",
           lambda w: w.workspace.record.definitions.next_preset(PERCLOS_PRESETS), editable),
    Action("thresholds", "Set the thresholds", "Ctrl+Shift+M",
           lambda w: w.workspace.record.definitions.edit(), editable),
    None,
    Action("history", "Go through the history", "Ctrl+H",
           lambda w: w.workspace.record.history.browse()),
    Action("reviewer_name", "Set your name", "Ctrl+Shift+H",
           lambda w: w.workspace.record.history.ask_name()),
]
