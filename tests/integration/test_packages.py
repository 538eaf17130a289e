"""Each package says what it does, and the names that it exports lazily all exist."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SOURCES = [path for top in ("api", "cli", "core", "gui") for path in (ROOT / top).rglob("*.py")]
STUBS = sorted(path for top in ("core", "gui") for path in (ROOT / top).rglob("__init__.pyi"))


def package_of(path):
    return ".".join(["lidwatch", *path.relative_to(ROOT).parent.parts])


def test_every_module_has_a_docstring():
    assert [p for p in SOURCES if not ast.get_docstring(ast.parse(p.read_bytes()))] == []


@pytest.mark.parametrize("stub", STUBS, ids=package_of)
def test_every_exported_name_can_be_imported(stub):
    package = import_module(package_of(stub))
    assert package.__all__
    assert [name for name in package.__all__ if not hasattr(package, name)] == []
