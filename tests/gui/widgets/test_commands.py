"""Binding handlers to commands, and which binding wins."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from lidwatch.gui.widgets.commands import Command, CommandRegistry, Commands, Menu

TABLE = Command("save", "Save…", "Ctrl+S"), Command("grid", "Show the grid", checkable=True)


@pytest.fixture
def commands(qapp):
    window = QWidget()
    yield Commands(CommandRegistry([Menu("File", [*TABLE, Menu("Tags", group="tags")])], window))


def test_a_command_is_enabled_only_while_it_is_bound_and_its_condition_holds(commands):
    def is_enabled():
        commands.refresh()
        return commands["save"].isEnabled()

    unsaved = []
    assert not is_enabled()
    commands.bind("save", unsaved.clear, enabled=lambda: bool(unsaved))
    assert not is_enabled()
    unsaved.append("edit")
    assert is_enabled()
    commands["save"].trigger()
    assert not unsaved
    assert not commands["save"].isEnabled(), "running a command refreshes them all"


def test_the_latest_active_binding_wins_until_it_is_released(commands):
    def save():
        commands.refresh()
        commands["save"].trigger()

    calls, active = [], False
    commands.bind("save", lambda: calls.append("window"))
    page = commands.new_scope(active=lambda: active)
    page.bind("save", lambda: calls.append("page"))
    save()
    active = True
    save()
    page.release()
    save()
    assert calls == ["window", "page", "window"]


def test_a_disabled_binding_does_not_fall_back_to_an_earlier_one(commands):
    commands.bind("save", list)
    commands.new_scope().bind("save", list, enabled=lambda: False)
    commands.refresh()
    assert not commands["save"].isEnabled()


def test_a_toggle_shows_its_controllers_state_even_if_the_change_was_refused(commands):
    commands.bind("grid", lambda: None, checked=lambda: True)
    commands.refresh()
    commands["grid"].trigger()
    assert commands["grid"].isChecked()


def test_a_mistaken_binding_fails_at_once(commands):
    with pytest.raises(KeyError, match="svae"):
        commands.bind("svae", list)
    with pytest.raises(ValueError, match="grid"):
        commands.bind("grid", list)
    with pytest.raises(ValueError, match="save"):
        commands.bind("save", list, checked=bool)


def test_a_tooltip_names_the_keys_if_there_are_any(commands):
    assert commands["save"].toolTip() == f"Save  ({TABLE[0].key_label})"
    assert commands["grid"].toolTip() == "Show the grid"


def test_an_added_command_lasts_until_its_scope_or_the_outer_one_is_released(commands):
    calls, page = [], commands.new_scope()
    tags = page.new_scope()
    for release in tags.release, page.release:
        tags.add(Command("phone", "Phone", "D"), lambda: calls.append(1), group="tags")
        assert commands.describe(commands.find_key("d").id) == "File > Tags > Phone"
        commands["phone"].trigger()
        release()
        assert "phone" not in commands
        assert commands.find_key("D") is None
    assert calls == [1, 1]


def test_a_context_menu_leaves_out_disabled_commands_and_empty_submenus(commands, qtbot):
    qtbot.addWidget(parent := QWidget())
    commands.bind("save", list)
    items = ["save", "grid", commands.make_menu("Tags", group="tags")]
    menu = commands.show_menu(items, QPoint(), parent)
    assert [action.text() for action in menu.actions() if action.isVisible()] == ["Save…"]
    menu.close()
