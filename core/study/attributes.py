"""Read, store and apply a study's table of attributes, such as each drive's shift or route.

A row that names a recording is about that drive. One with only a driver id is about all of that
driver's drives, where they have no value of their own.
"""

import csv
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from ..exchange.csv_file import escape_formula, unescape_formula
from ..utils import LidwatchError, atomic_write, fold_text, format_count, normalise_id
from ..utils.tables import DRIVER_COLUMNS, RECORDING_COLUMNS, find_column, read_table
from .drive import Drive
from .groups import Grouping
from .subjects import DriveFinder, Subject

ATTRIBUTES_FILE = "lidwatch-attributes.csv"
KEY_COLUMNS = "driver_id", "recording"
MAX_ATTRIBUTES = 100

AttributeFilter = Mapping[str, Collection[str]]
"""For some attributes, the groups to keep, by their labels."""


@dataclass(frozen=True)
class AttributeTable:
    """The attributes as a file holds them, including rows about drives that are not there."""

    names: tuple[str, ...] = ()
    rows: Mapping[Subject, Mapping[str, str]] = field(default_factory=dict)
    """Empty cells are left out."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a table with a column for the driver, the recording or both."""
        table = read_table(path, _is_header, expected="a driver_id or a recording column")
        keys = [find_column(table.header, names) for names in (DRIVER_COLUMNS, RECORDING_COLUMNS)]
        names = {
            column: unescape_formula(table.name_of(column))
            for column in table.header
            if column and column not in keys
        }
        if len(names) > MAX_ATTRIBUTES:
            raise table.error(table.header_row, f"there may be {MAX_ATTRIBUTES} attributes at most")
        rows: dict[Subject, dict[str, str]] = {}
        first_seen: dict[tuple[str, str], tuple[Subject, int]] = {}
        for row in table:
            cells = {
                column: " ".join(unescape_formula(row.text(column)).replace("\0", "").split())
                if column
                else ""
                for column in (*keys, *names)
            }
            subject = Subject(*(cells[key] for key in keys))
            values = {name: cells[column] for column, name in names.items() if cells[column]}
            if not str(subject):
                raise row.error("has neither a driver id nor a recording; fill it in")
            subject, line = first_seen.setdefault(subject.key, (subject, row.line))
            known = rows.setdefault(subject, {})
            for name, value in values.items():
                if normalise_id(known.setdefault(name, value)) != normalise_id(value):
                    raise row.error(
                        f"{name} of {subject} is {value} here, but {known[name]} in row {line};"
                        " to tell a driver's drives apart, add a recording column"
                    )
        return cls(tuple(names.values()), rows)

    @classmethod
    def read_to_import(cls, path: Path) -> Self:
        """Read a user's table, and refuse one that would add nothing."""
        if not any((table := cls.read(path)).rows.values()):
            cause = "holds no attribute; add a column such as shift beside the driver or recording"
            raise LidwatchError(f"{path}: {cause}")
        return table

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the table that a study keeps in `folder`. Without one, there are no attributes."""
        path = folder / ATTRIBUTES_FILE
        return cls.read(path) if path.is_file() else cls()

    def save(self, folder: Path) -> None:
        rows = [
            (*subject, *(values.get(name, "") for name in self.names))
            for subject, values in self.rows.items()
            if values
        ]
        # With the mark of UTF-8, since this file is there to be opened in a spreadsheet.
        with (
            atomic_write(folder / ATTRIBUTES_FILE) as draft,
            draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
        ):
            lines = (*KEY_COLUMNS, *self.names), *rows
            csv.writer(file).writerows(map(escape_formula, line) for line in lines)

    def merged(self, other: "AttributeTable") -> "AttributeTable":
        """Add another table's attributes and rows. Its values win, and "" removes one."""
        names = {fold_text(name): name for name in reversed((*self.names, *other.names))}
        subjects = {subject.key: subject for subject in self.rows}
        rows = {subject: dict(values) for subject, values in self.rows.items()}
        for subject, values in other.rows.items():
            row = rows.setdefault(subjects.get(subject.key, subject), {})
            row |= {names[fold_text(name)]: value for name, value in values.items()}
        ordered = dict.fromkeys(names[fold_text(name)] for name in (*self.names, *other.names))
        kept = {s: {n: v for n, v in values.items() if v} for s, values in rows.items()}
        return AttributeTable(tuple(ordered), kept)

    def with_attribute(self, name: str) -> "AttributeTable":
        """Add an attribute that has no values yet."""
        name = " ".join(name.split())
        if not name or _is_header([name.lower()]):
            raise LidwatchError("Type the name of an attribute, such as shift or glasses")
        if fold_text(name) in map(fold_text, self.names):
            raise LidwatchError(f"There is an attribute {name} already")
        return AttributeTable((*self.names, name), self.rows)

    def without_attribute(self, name: str) -> "AttributeTable":
        rows = {
            s: {n: v for n, v in values.items() if n != name} for s, values in self.rows.items()
        }
        return AttributeTable(tuple(each for each in self.names if each != name), rows)


class DriveAttributes:
    """A table of attributes, applied to the drives of a study."""

    def __init__(self, table: AttributeTable, drives: Sequence[Drive]) -> None:
        self.table, self.drives, self._finder = table, drives, DriveFinder(drives)
        self.own: list[dict[str, str]] = [{} for _ in drives]
        """The values that each drive has from rows that name it."""
        self.of_drivers: dict[str, Mapping[str, str]] = {}
        """The values from rows with only a driver id, by its normalised form."""
        self.found: dict[Subject, list[int]] = {}
        """The drives that each row fits. A recording that fits several is applied to none."""
        for subject, values in table.rows.items():
            self.found[subject] = found = self._finder.find(subject)
            if not subject.recording:
                self.of_drivers[subject.key[0]] = values
            elif len(found) == 1:
                self.own[found[0]].update(values)

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """For each attribute, the value of each drive, or ""."""
        if not self.table.names:
            return {}
        inherited = (self.of_drivers.get(driver, {}) for driver in self._finder.driver_keys)
        rows = [{**values, **own} for values, own in zip(inherited, self.own, strict=True)]
        return {name: [row.get(name, "") for row in rows] for name in self.table.names}

    @cached_property
    def groupings(self) -> dict[str, Grouping]:
        return {name: Grouping.from_attribute(name, each) for name, each in self.values.items()}

    @property
    def notices(self) -> list[str]:
        """Sentences on the rows that are applied to no drive."""
        unknown = [subject for subject, found in self.found.items() if not found]
        unclear = [s for s, found in self.found.items() if s.recording and len(found) > 1]
        return [
            f"Attributes that fit {text}: {format_count(len(rows), 'row')}, such as {rows[0]}."
            for rows, text in ((unknown, "no drive"), (unclear, "several drives, so are not used"))
            if rows
        ]

    def describe_import(self, stored: AttributeTable) -> str:
        """Say what merging this table into the `stored` one would change."""
        covered = sum(map(any, zip(*self.values.values(), strict=True)))
        merged = stored.merged(self.table)
        replaced = sum(
            normalise_id(merged.rows[subject][name]) != normalise_id(value)
            for subject, values in stored.rows.items()
            for name, value in values.items()
        )
        return (
            f"Attributes for {covered:,} of {format_count(len(self.drives), 'drive')}:"
            f" {', '.join(self.table.names)}. Values that this replaces: {replaced or 'none'}."
        )

    def list_subjects(self, subject: Subject, drive: int | None) -> list[Subject]:
        """Return the rows to write to for a driver or a drive: those it has, or else a new one."""
        if drive is None:
            return [subject]
        own = [each for each, found in self.found.items() if each.recording and found == [drive]]
        return own or [subject]

    def filter(self, wanted: AttributeFilter) -> list[Drive]:
        """Return the drives that are in one of the wanted groups of each attribute."""
        kept = np.ones(len(self.drives), bool)
        for name, labels in wanted.items():
            if grouping := self.groupings.get(name):
                kept &= np.array([each in labels for each in grouping.labels], bool)[
                    grouping.of_drive
                ]
        return [self.drives[row] for row in np.flatnonzero(kept).tolist()]

    def select(self, wanted: Mapping[str, Collection[str]]) -> list[Drive]:
        """Filter by what a user typed: values or ranges, in any case. A mistake is an error."""
        names, kept = {fold_text(name): name for name in self.values}, list(self.drives)
        for typed, values in wanted.items():
            spaced = typed.replace("_", " ")  # A keyword in Python can hold no space.
            if not (name := names.get(fold_text(typed)) or names.get(fold_text(spaced))):
                known = f"choose from {', '.join(self.values)}" if names else "the study has none"
                raise LidwatchError(f"{typed}: there is no such attribute; {known}")
            grouping, keys = self.groupings[name], set(map(normalise_id, values))
            spellings = [
                {normalise_id(value), normalise_id(grouping.labels[group])}
                for value, group in zip(self.values[name], grouping.of_drive, strict=True)
            ]
            if unknown := keys.difference(*spellings):
                known = ", ".join(filter(None, grouping.labels))
                raise LidwatchError(f"no drive's {name} is {min(unknown)!r}; choose from {known}")
            fitting = {d for d, own in zip(self.drives, spellings, strict=True) if own & keys}
            kept = [drive for drive in kept if drive in fitting]
        return kept


def _is_header(header: list[str]) -> bool:
    return bool(find_column(header, (*DRIVER_COLUMNS, *RECORDING_COLUMNS)))
