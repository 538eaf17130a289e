"""`lidwatch models`"""

from pathlib import Path

import click

from ..core.errors import LidwatchError
from ..core.store.store import ModelStore
from .terminal import PATH, ask_before_replacing, overwrite_option


@click.group("models")
def command() -> None:
    """List, import, export and remove eye-state classifiers."""


@command.command("list")
def list_() -> None:
    """Every classifier on this machine, by key."""
    entries = ModelStore().entries()
    width = max(len(entry.key) for entry in entries)
    for entry in entries:
        about = f"unusable: {entry.fault}" if entry.fault else entry.card.name
        click.echo(f"{entry.key:{width}}  {entry.source:8}  {_printable(about)}")


@command.command()
@click.argument("key")
def show(key: str) -> None:
    """A model's card."""
    entry = ModelStore().entry(key)
    if entry.fault:
        raise LidwatchError(entry.fault)
    click.echo(_printable(entry.description))


@command.command("import")
@click.argument("file", type=PATH)
def import_(file: Path) -> None:
    """Check a model file, copy it into the store, and print its key."""
    click.echo(ModelStore().import_file(file))


@command.command()
@click.argument("key")
@click.argument("file", type=PATH)
@overwrite_option
def export(key: str, file: Path, overwrite: bool) -> None:
    """Write a model to a file that holds data only."""
    ask_before_replacing([file], overwrite)
    ModelStore().export(key, file)
    click.echo(file)


@command.command()
@click.argument("key")
@click.confirmation_option(prompt="Remove this model for good?", help="Remove without asking.")
def remove(key: str) -> None:
    """Delete one of your models. The states that it made stay in their reviews."""
    ModelStore().remove(key)


def _printable(text: str) -> str:
    """A stranger's card must not send commands to the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else " " for each in text)
