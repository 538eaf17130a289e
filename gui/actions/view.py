"""The panels and the help."""

from typing import TYPE_CHECKING

from .action import Action, Menu, always

if TYPE_CHECKING:
    from ..app.window import MainWindow

PANELS = {"Queue": "F2", "Eyes": "F3", "Timeline": "F4", "Record": "F5"}


def _show_keys(window: "MainWindow") -> None:
    from ..app.key_sheet import KeySheet  # It reads the table that this is part of.

    KeySheet(window).open()


def _go_to(panel: str, key: str) -> Action:
    name = panel.lower()
    return Action(
        f"focus_{name}_panel",
        f"Go to the {name} panel",
        key,
        lambda w: w.workspace.docks.focus(panel),
    )


def _show(panel: str, key: str) -> Action:
    return Action(
        f"show_{panel.lower()}_panel",
        f"Show the {panel.lower()} panel",
        f"Shift+{key}",
        lambda w: w.workspace.docks.toggle(panel),
        checked=lambda w: w.workspace.docks.is_shown(panel),
    )


# fmt: off
MENU: Menu = [
    *(_go_to(panel, key) for panel, key in PANELS.items()),
    Action("focus_video", "Go to the video", "F6", lambda w: w.workspace.focus_video()),
    None,
    *(_show(panel, key) for panel, key in PANELS.items()),
    None,
    Action("unlock_panels", "Unlock the panels, to move them", "F8",
           lambda w: w.workspace.docks.toggle_lock(), checked=lambda w: w.workspace.docks.unlocked),
    Action("reset_layout", "Reset the layout", "Ctrl+Shift+L",
           lambda w: w.workspace.reset_layout()),
    Action("full_screen", "Enter or leave full screen", "F11", lambda w: w.toggle_full_screen(),
           always),
    None,
    Action("keys", "Show the keys", "? F1", _show_keys, always, "keys"),
]
