"""Check the arguments that several of the API's functions take."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from ..core.exchange import find_existing_files
from ..core.eyes import EventKind
from ..core.review import ReviewState
from ..core.utils import LidwatchError

AnyPath = str | PathLike[str]
Item = TypeVar("Item")


def look_up(choices: Mapping[Any, Item], name: object, noun: str) -> Item:
    """Return the choice of this name, or raise an error that lists the names."""
    if name not in choices:
        names = ", ".join(each for each in choices if isinstance(each, str))
        remedy = f"choose from {names}" if names else "it has none"
        raise LidwatchError(f"{name}: there is no such {noun}; {remedy}")
    return choices[name]


def parse_kinds(names: Iterable[str] | str, review: ReviewState) -> list[EventKind]:
    """Return the kinds of event, or the review's tags, that the table of events names so."""
    kinds = {kind.value: kind for kind in (*EventKind, *review.tag_kinds)}
    return [look_up(kinds, name, "kind") for name in ([names] if isinstance(names, str) else names)]


def refuse_existing(paths: Sequence[Path], overwrite: bool) -> None:
    """Raise an error if any of these files exists, unless it may be replaced."""
    if not overwrite and (existing := find_existing_files(paths)):
        raise LidwatchError(f"{existing[0]}: already exists; pass overwrite=True to replace it")
