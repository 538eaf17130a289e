"""A group whose subcommands are modules, each imported only when it is asked for."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click


class LazyGroup(click.Group):
    def __init__(self, *args: Any, package: str, names: Sequence[str], **options: Any) -> None:
        """Each of `names` is a module of `package` with a `command` in it."""
        super().__init__(*args, **options)
        self._package = package
        self._names = names

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._names:
            return None
        return import_module(f".{cmd_name.replace('-', '_')}", self._package).command
