"""Read and write a study's tags: the kinds of event that a team defines for itself.

The definitions are in one file, which serves every review in its folder and below. A review stores
only the names that are marked in it, so it stays whole wherever it is moved.
"""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from ..eyes import EventKind
from ..eyes.kinds import MAX_TAG_LENGTH
from ..utils import LidwatchError, NewerFormatError, atomic_write, wrap_os_error
from .storage.folder import is_review

TAGS_FILE = "lidwatch-tags.json"
FORMAT_VERSION = 1
TAG_COLOURS = "#56b4e9", "#e6c229", "#cc79a7", "#8fd14f", "#ff9d8a", "#a0a7ff", "#4fd8d0", "#d9a066"
"""Offered to new tags in turn."""
UNDEFINED_COLOUR = "#a8a8a8"
TAG_KEYS = (*"3456789DW", *(f"Shift+{letter}" for letter in "ABDEFGHQRTVWY"))
"""The keys that the window leaves free for tags."""


class Tag(Struct, frozen=True, forbid_unknown_fields=True):
    """A kind of event that a team has defined. The field names are the stored keys."""

    name: str
    key: str = ""
    """One of `TAG_KEYS`, or empty if it is marked from the menu alone."""
    colour: str = UNDEFINED_COLOUR
    """As "#rrggbb"."""

    @property
    def kind(self) -> EventKind:
        return EventKind.tag(self.name)


class _TagsFile(Struct):
    format: Literal["Lidwatch tags"]
    version: int
    tags: msgspec.Raw


def find_tags_file(folder: Path) -> Path | None:
    """Return the nearest file of tags in a folder or above it, if there is one."""
    folder = Path(os.path.abspath(folder))  # noqa: PTH100 (it also removes "..")
    paths = (each / TAGS_FILE for each in chain([folder], folder.parents))
    return next(filter(os.path.isfile, paths), None)


def load_tags(folder: Path) -> tuple[Tag, ...]:
    """Return the tags that are defined for a study's folder or a review's."""
    if not (path := find_tags_file(folder)):
        return ()
    try:
        with wrap_os_error(path, "read"):
            stored = msgspec.json.decode(path.read_text("utf-8-sig"), type=_TagsFile)
        if stored.version > FORMAT_VERSION:
            raise NewerFormatError(path, stored.version)
        return _check_tags(msgspec.json.decode(stored.tags, type=list[Tag]))
    except (ValueError, RecursionError) as error:
        raise LidwatchError(f"{path}: cannot read the tags: {error}") from error


def save_tags(folder: Path, tags: Iterable[Tag]) -> Path:
    """Define the tags for every review in a folder and below it, and return their file."""
    try:
        checked = _check_tags(list(tags))
    except ValueError as error:
        raise LidwatchError(f"The tags were not changed: {error}") from error
    stored = _TagsFile("Lidwatch tags", FORMAT_VERSION, msgspec.Raw(msgspec.json.encode(checked)))
    with atomic_write(folder / TAGS_FILE, make_folder=False) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(stored)) + b"\n")
    return folder / TAGS_FILE


def choose_tags_folder(folder: Path, study: Path | None = None) -> Path:
    """Return the folder whose tags serve a study or a review: the nearest that has any.

    If none has, it is the study's folder: `study` if the review is in it, or else its parent.
    """
    folder = Path(os.path.abspath(folder))  # noqa: PTH100
    if path := find_tags_file(folder):
        return path.parent
    if study and folder.is_relative_to(study := Path(os.path.abspath(study))):  # noqa: PTH100
        return study
    return folder.parent if is_review(folder) else folder


def define_tag(folder: Path, name: str, key: str | None = None, colour: str = "") -> Tag:
    """Add a tag to those of a study or a review, or change the key or colour of one."""
    tags = load_tags(folder)
    if old := find_tag(tags, name):
        tag = new_tag(old.name, (), old.key if key is None else key, colour or old.colour)
        tags = [tag if each is old else each for each in tags]
    else:
        tags = [*tags, tag := new_tag(name, tags, key, colour)]
    save_tags(choose_tags_folder(folder), tags)
    return tag


def undefine_tag(folder: Path, name: str) -> None:
    """Remove a tag from those of a study or a review. Its marks stay."""
    tags = load_tags(folder)
    if not (old := find_tag(tags, name)):
        raise LidwatchError(f"{folder}: no tag is named {name}")
    save_tags(choose_tags_folder(folder), [each for each in tags if each is not old])


def new_tag(name: str, others: Sequence[Tag], key: str | None = None, colour: str = "") -> Tag:
    """Return a tag with, unless they are given, the first key and colour that `others` leave."""
    if key is None:
        key = next((each for each in TAG_KEYS if all(tag.key != each for tag in others)), "")
    used = [tag.colour for tag in others]
    return Tag(" ".join(name.split()), key.title(), colour or min(TAG_COLOURS, key=used.count))


def find_tag(tags: Iterable[Tag], name: str) -> Tag | None:
    """Return the tag of this name, in any letter case."""
    wanted = " ".join(name.split()).casefold()
    return next((tag for tag in tags if tag.name.casefold() == wanted), None)


def _check_tags(tags: Sequence[Tag]) -> tuple[Tag, ...]:
    """Return the tags. Raise `ValueError`, naming the first fault, if they cannot be used."""
    for number, tag in enumerate(tags):
        earlier = tags[:number]
        if not EventKind.is_tag_name(tag.name):
            raise ValueError(
                f"{tag.name!r} cannot name a tag; use 1 to {MAX_TAG_LENGTH} letters, digits,"
                " spaces and hyphens"
            )
        if find_tag(earlier, tag.name):
            raise ValueError(f"two tags are named {tag.name}")
        if tag.key and tag.key not in TAG_KEYS:
            raise ValueError(f"{tag.key} is not free for a tag; choose from {', '.join(TAG_KEYS)}")
        if tag.key and any(other.key == tag.key for other in earlier):
            raise ValueError(f"two tags have the key {tag.key}")
        if not re.fullmatch("#[0-9a-fA-F]{6}", tag.colour):
            raise ValueError(f"the colour of {tag.name} is not written like {TAG_COLOURS[0]}")
    return tuple(tags)
