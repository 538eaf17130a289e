from pathlib import Path

from PySide6.QtWidgets import QLabel

from lidwatch.gui.actions.table import ACTIONS, MENUS

MANUAL = Path(__file__).parents[2] / "docs" / "window.md"


def test_the_manual_has_the_table_of_keys():
    rows = [
        f"| {menu} | {' '.join(f'`{key}`' for key in action.keys.split())} "
        f"| {action.text.rstrip('…')} |"
        for menu, entries in MENUS.items()
        for action in filter(None, entries)
    ]
    table = "\n".join(["| Menu | Keys | Action |", "|---|---|---|", *rows])
    assert f"\n{table}\n\n" in MANUAL.read_text(encoding="utf-8") + "\n", f"expected:\n{table}"


def test_every_action_has_keys_of_its_own(qapp):
    keys = [key.toString() for action in ACTIONS.values() for key in action.shortcuts]
    assert all(action.shortcuts for action in ACTIONS.values())
    assert all(keys)
    assert len(set(keys)) == len(keys)


def test_the_sheet_lists_every_action(analyst):
    analyst.press("?")
    shown = {label.text() for label in analyst.dialog().findChildren(QLabel)}
    assert {action.text.rstrip("…") for action in ACTIONS.values()} <= shown
    analyst.press("Esc")


def test_without_a_review_only_the_ways_in_and_out_are_live(analyst):
    live = {name for name, command in analyst.window.commands.items() if command.isEnabled()}
    assert live == {"open", "open_review", "demo", "quit", "models", "keys"}
