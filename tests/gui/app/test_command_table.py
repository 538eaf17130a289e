"""The table of commands, and the menus, help and manual page that are made from it."""

import runpy
import subprocess
import sys
from pathlib import Path

from PySide6.QtWidgets import QLabel

from lidwatch.gui.app import command_table
from lidwatch.gui.app.command_table import COMMANDS, MENUS
from lidwatch.gui.timeline import lane_table

DOCS = Path(__file__).parents[3] / "docs"


def lines_of(sheet):
    return {label.text() for label in sheet.area.widget().findChildren(QLabel)}


def test_the_manual_has_the_table_of_keys():
    page = runpy.run_path(str(DOCS / "make_keys.py"))["render_page"]()
    assert (DOCS / "keys.md").read_text(encoding="utf-8") == page, "run docs/make_keys.py"


def test_every_key_is_valid_and_belongs_to_one_command(qapp):
    keys = [key.toString() for command in COMMANDS.values() for key in command.shortcuts]
    assert all(keys)
    assert len(set(keys)) == len(keys)


def test_no_id_is_used_twice():
    assert [command.id for menu in MENUS.values() for command in menu if command] == list(COMMANDS)


def test_a_new_lane_gets_a_toggle_without_a_key_after_the_others(monkeypatch):
    new = lane_table.LaneToggle("pupil", "pupil size", shown_at_first=False)
    monkeypatch.setattr("lidwatch.gui.timeline.LANE_TOGGLES", [new, *lane_table.LANE_TOGGLES])
    table = runpy.run_path(command_table.__file__, run_name="lidwatch.gui.app.reloaded")
    toggles = [command for command in table["TIMELINE_MENU"] if command and command.checkable]
    assert [toggle.keys for toggle in toggles[:9]] == [f"Ctrl+{n}" for n in range(1, 10)]
    assert (toggles[9].id, toggles[9].text, toggles[9].keys) == (
        "lane_pupil",
        "Lane: pupil size",
        "",
    )


def test_the_sheet_lists_every_command_and_is_searched(analyst):
    analyst.press("?")
    sheet = analyst.dialog()
    assert {command.plain_text for command in COMMANDS.values()} <= lines_of(sheet)
    assert analyst.window.rect().contains(sheet.rect())
    assert sheet.area.horizontalScrollBar().maximum() == 0
    analyst.press("U")
    assert lines_of(sheet) == {"Edit", "U", COMMANDS["set_unknown"].text}
    analyst.press("N", "choose_driver", "O")
    assert "Undo" in lines_of(sheet)
    assert "Redo" not in lines_of(sheet)
    analyst.press("Q")
    assert any("No command" in line for line in lines_of(sheet))
    analyst.press("Esc")
    assert analyst.dialog() is None


def test_every_command_is_in_a_menu_and_its_tooltip_names_its_keys(analyst):
    window = analyst.window
    listed = {item for menu in window.menuBar().actions() for item in menu.menu().actions()}
    assert window.commands.keys() == COMMANDS.keys()
    for id, action in window.commands.items():
        assert action in listed
        assert COMMANDS[id].key_label in action.toolTip()


def test_without_a_review_only_the_ways_in_and_out_are_enabled(analyst, analysed_video):
    def enabled():
        return {id for id, action in analyst.window.commands.items() if action.isEnabled()}

    expected = {
        *("open", "open_study", "open_frames", "join", "open_signals", "open_review", "demo"),
        *("quit", "train", "models", "predictors", "full_screen", "keys"),
    }
    assert enabled() == expected
    analyst.open(analysed_video)
    analyst.press("Ctrl+W")
    assert enabled() == expected


def test_the_window_starts_without_the_panels_or_their_libraries():
    script = "import sys, lidwatch.gui.app.window; print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    loaded = set(result.stdout.split())
    assert "lidwatch.gui.app.command_table" in loaded, result.stderr
    late = {"lidwatch.gui.pages.workspace", "lidwatch.gui.pages.study.session"}
    assert not loaded & {"pyqtgraph", "scipy", "sklearn", "matplotlib", *late}
