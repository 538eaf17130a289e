"""The panels and the help."""

from .action import Action, Menu, always

# fmt: off
MENU: Menu = [
    Action("keys", "Show the keys", "? F1", lambda w: w.show_keys(), always, "keys"),
]
