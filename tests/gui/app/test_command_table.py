import runpy
from pathlib import Path

from PySide6.QtWidgets import QLabel

from lidwatch.gui.actions.table import ACTIONS

DOCS = Path(__file__).parents[2] / "docs"


def lines_of(sheet):
    return {label.text() for label in sheet.area.widget().findChildren(QLabel)}


def test_the_manual_has_the_table_of_keys():
    page = runpy.run_path(str(DOCS / "make_keys.py"))["page"]()
    assert (DOCS / "keys.md").read_text(encoding="utf-8") == page, "run docs/make_keys.py"


def test_every_action_has_keys_of_its_own(qapp):
    keys = [key.toString() for action in ACTIONS.values() for key in action.shortcuts]
    assert all(action.shortcuts for action in ACTIONS.values())
    assert all(keys)
    assert len(set(keys)) == len(keys)


def test_the_sheet_lists_every_action_and_is_searched(analyst):
    analyst.press("?")
    sheet = analyst.dialog()
    assert {action.text.rstrip("…") for action in ACTIONS.values()} <= lines_of(sheet)
    assert analyst.window.rect().contains(sheet.rect())
    assert sheet.area.horizontalScrollBar().maximum() == 0
    analyst.press("U")
    assert lines_of(sheet) == {"Edit", "U", ACTIONS["set_unknown"].text}
    analyst.press("N", "D", "O")
    assert "Undo" in lines_of(sheet)
    assert "Redo" not in lines_of(sheet)
    analyst.press("Q")
    assert any("No action" in line for line in lines_of(sheet))
    analyst.press("Esc")
    assert analyst.dialog() is None


def test_every_action_is_in_a_menu_and_its_tooltip_names_its_keys(analyst):
    window = analyst.window
    listed = {item for menu in window.menuBar().actions() for item in menu.menu().actions()}
    for name, command in window.commands.items():
        assert command in listed
        assert ACTIONS[name].keys_shown in command.toolTip()


def test_without_a_review_only_the_ways_in_and_out_are_live(analyst):
    live = {name for name, command in analyst.window.commands.items() if command.isEnabled()}
    assert live == {
        *("open", "open_study", "open_frames", "join", "open_signals", "open_review", "demo"),
        *("quit", "train", "models", "predictors", "full_screen", "keys"),
    }
