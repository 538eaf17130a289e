"""Where the preferences are kept, and what happens when that file is unfit."""

import json
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings

from lidwatch.gui.widgets.preferences import read_preference, write_preference


@pytest.fixture
def ini():
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "lidwatch", "window")


def test_the_preferences_of_an_ini_file_are_carried_over(ini):
    ini.setValue("places", json.dumps({"/share/a, b": "/home/Zoë"}))
    ini.setValue("layouts/side by side", json.dumps("AAAA"))
    ini.setValue("damaged", "{")
    ini.sync()
    write_preference("clock_time", True)
    Path(ini.fileName()).unlink()
    assert read_preference("places", {}) == {"/share/a, b": "/home/Zoë"}
    assert read_preference("layouts/side by side", "") == "AAAA"
    assert read_preference("clock_time", False)


@pytest.mark.parametrize("damage", [b"", b"[1]", b"\xff{"])
def test_a_damaged_file_gives_the_defaults_and_is_replaced(ini, damage):
    write_preference("a", 1)
    path = Path(ini.fileName()).with_suffix(".json")
    path.write_bytes(damage)
    assert read_preference("a", 0) == 0
    write_preference("a", 2)
    assert read_preference("a", 0) == 2
    assert list(path.parent.iterdir()) == [path]


def test_a_folder_that_cannot_be_made_is_no_error(ini):
    Path(ini.fileName()).parent.write_text("a file is in the way")
    write_preference("a", 1)
    assert read_preference("a", 0) == 0
