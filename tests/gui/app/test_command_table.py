"""The table of commands, and the menus, help and manual page that are made from it."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from lidwatch.gui.app.command_table import COMMANDS, MENUS
from lidwatch.gui.widgets.commands import Command, find_key_clash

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
    ids = [item.id for menu in MENUS for _, item in menu.walk() if isinstance(item, Command)]
    assert ids == list(COMMANDS)


def test_few_commands_have_keys_and_none_clashes_with_altgr_or_macos(qapp):
    with_keys = [command for command in COMMANDS.values() if command.keys]
    assert len(with_keys) <= 65
    keys = [key for command in with_keys for key in command.keys.split()]
    assert [clash for clash in map(find_key_clash, keys) if clash] == []


@pytest.mark.parametrize(
    "key", ["Ctrl+Alt+C", "Alt+Ctrl+Shift+S", "Alt+3", "Ctrl+M", "ctrl+h", "Ctrl+Tab", "Meta+F"]
)
def test_a_clashing_key_is_recognised(qapp, key):
    assert key in find_key_clash(key)


def test_altgr_characters_are_typed_into_a_note_and_trigger_nothing(reviewing):
    fired = []
    for id, action in reviewing.window.commands.items():
        action.triggered.connect(lambda _=False, id=id: fired.append(id))
    reviewing.press("T", *(f"Ctrl+Alt+{letter}" for letter in "ACELNOSXZQ"))
    assert (fired, reviewing.dialog()) == (["write_note"], None)


def test_every_command_is_bound_somewhere():
    gui = DOCS.parent / "gui"
    files = (path for path in gui.rglob("*.py") if path.name != "command_table.py")
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    built_from_parts = "rate_", "set_", "reject_", "show_"
    unbound = [id for id in COMMANDS if f'"{id}"' not in source]
    assert [id for id in unbound if not id.startswith(built_from_parts)] == []


def test_the_sheet_lists_every_key_and_fits_the_window(analyst):
    analyst.press("?")
    sheet = analyst.dialog()
    listed = {command.plain_text for command in COMMANDS.values()} & lines_of(sheet)
    assert listed == {command.plain_text for command in COMMANDS.values() if command.keys}
    assert analyst.window.rect().contains(sheet.rect())
    assert sheet.area.horizontalScrollBar().maximum() == 0
    analyst.press("Esc")
    assert analyst.dialog() is None


def test_the_search_runs_a_command_and_its_typing_edits_nothing(reviewing):
    reviewing.go_to(100)
    reviewing.press("Ctrl+K")
    search = reviewing.dialog()
    QTest.keyClicks(search.field, "no such thing")
    assert search.no_match.isVisible()
    reviewing.press("Return")
    search.field.selectAll()
    QTest.keyClicks(search.field, "FRAME playback")
    found = [search.matches.topLevelItem(row).text(0) for row in range(4)]
    assert found == ["Next frame", "Last frame", "First frame", "Previous frame"]
    reviewing.press("Down", "Return")
    assert (reviewing.dialog(), reviewing.frame(), reviewing.review.undo_text) == (None, 299, None)


def test_the_search_finds_lanes_and_does_not_run_what_is_disabled(reviewing):
    reviewing.press("Ctrl+K")
    QTest.keyClicks(reviewing.dialog().field, "redo")
    reviewing.press("Return")
    reviewing.dialog().field.setText("head pose")
    reviewing.press("Return")
    assert "head" in [lane.key for lane in reviewing.timeline.plots.lanes]


def test_every_command_is_in_a_menu_and_its_tooltip_names_its_keys(reviewing):
    def list_actions(menu):
        for action in menu.actions():
            if submenu := action.menu():
                submenu.aboutToShow.emit()
                yield from list_actions(submenu)
            yield action

    commands, listed = reviewing.window.commands, set(list_actions(reviewing.window.menuBar()))
    assert commands.keys() > COMMANDS.keys()
    for id, action in commands.items():
        assert action in listed
        assert commands.get_command(id).key_label in action.toolTip()


def test_without_a_review_only_the_ways_in_and_out_are_enabled(analyst, analysed_video):
    def enabled():
        return {id for id, action in analyst.window.commands.items() if action.isEnabled()}

    expected = {
        *("open", "open_study", "open_frames", "join", "open_signals", "open_review", "demo"),
        *("quit", "train", "models", "predictors", "full_screen", "keys", "search"),
        *("demo_study", "group_parts"),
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
