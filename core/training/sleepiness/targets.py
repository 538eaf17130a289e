"""The values that a sleepiness model learns: the ratings on a scale, or a label for each drive."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...review import ReviewState
from ...sleepiness import LEVEL_DESCRIPTIONS, MAX_SCALE_END, RatingScale, Target
from ...utils import LidwatchError, fold_text, make_printable
from ...utils.tables import InputRow, read_table
from ..experiment.drives import TrainingDrive, format_names

NAME_COLUMNS = ("review", "recording")
MAX_LEVELS = 11


class RatedInterval(NamedTuple):
    """A part of a drive, in seconds, with the value to learn for it."""

    start_s: float
    end_s: float
    value: int


@dataclass(frozen=True)
class TrainingTarget:
    """The scale that a model predicts, and where its true values come from."""

    target: Target
    labels: dict[Path, int] | None = None
    """The value of each drive, by review folder. None if the reviews' ratings are learned."""

    @classmethod
    def load(cls, scale: str, table: Path | None, drives: Sequence[TrainingDrive]) -> Self:
        """Use the labels in `table` if one is given, and otherwise the ratings on `scale`.

        The table has a column `review` or `recording`, and one of whole numbers, whose name becomes
        the target's.
        """
        if table:
            name, labels = _read_labels(table, drives)
            low, high = min(labels.values()), max(labels.values())
            if high - low >= MAX_LEVELS:
                raise LidwatchError(
                    f"{table}: {name:.80} runs from {low} to {high},"
                    f" which is over {MAX_LEVELS} levels"
                )
            return cls(Target(name, low, high), labels)
        if scale.upper() not in list(RatingScale):
            raise LidwatchError(f"{scale}: is not a scale; choose {' or '.join(RatingScale)}")
        levels = LEVEL_DESCRIPTIONS[RatingScale(scale.upper())]
        return cls(Target(scale.upper(), min(levels), max(levels)))

    @property
    def levels(self) -> NDArray[np.int64]:
        """The whole values of the scale, ascending."""
        return np.arange(int(self.target.low), int(self.target.high) + 1)

    def find_intervals(self, state: ReviewState) -> list[RatedInterval]:
        """Return a drive's rated intervals, clipped to its trim range."""
        first_s, last_s = state.trim_range_s
        if self.labels is not None:
            value = self.labels.get(state.folder)
            return [] if value is None else [RatedInterval(first_s, last_s, value)]
        return [
            RatedInterval(max(rating.start_s, first_s), min(rating.end_s, last_s), rating.value)
            for rating in state.ratings
            if rating.scale == self.target.name
        ]


def _read_labels(path: Path, drives: Sequence[TrainingDrive]) -> tuple[str, dict[Path, int]]:
    """Return the name of a table's column of values, and its value for each review folder."""
    table = read_table(
        path,
        lambda names: len(names) > 1 and any(name in names for name in NAME_COLUMNS),
        expected="a column review or recording and a column of values",
    )
    name_column = next(name for name in NAME_COLUMNS if name in table.header)
    others = [name for name in table.header if name and name not in NAME_COLUMNS]
    if len(others) != 1:
        found = f"{len(others)}: {format_names(others)}" if others else "none"
        raise table.error(table.header_row, f"needs one column of values, but has {found}")
    (value_column,) = others
    labels: dict[Path, int] = {}
    unlisted, unmatched_rows = list(drives), []
    for row in table:
        if row.is_missing(name_column) and row.is_missing(value_column):
            continue
        if (drive := _find_named_drive(row, name_column, drives)) is None:
            unmatched_rows.append(row)
            continue
        unlisted = [other for other in unlisted if other is not drive]
        if not row.is_missing(value_column):
            if abs(value := row.integer(value_column)) > MAX_SCALE_END:
                raise row.error(f"{value_column} is beyond {MAX_SCALE_END:,.0f}")
            if labels.setdefault(drive.folder, value) != value:
                raise row.error(f"{drive.name} has another value in an earlier row")
    # Extra rows are allowed, but together with a drive that has no row they suggest a typo.
    if labels and unmatched_rows and unlisted:
        raise unmatched_rows[0].error(
            f"{unmatched_rows[0].text(name_column)} is none of the drives, and no row names"
            f" {format_names(drive.name for drive in unlisted)}; correct the name, or list that"
            " drive with no value"
        )
    if not labels:
        raise LidwatchError(
            f"{path}: gives no value to any of the drives, such as {drives[0].name}"
        )
    return make_printable(value_column), labels


def _find_named_drive(
    row: InputRow, column: str, drives: Sequence[TrainingDrive]
) -> TrainingDrive | None:
    """Find the drive that a row names by its review or recording, perhaps after some folders."""
    # A Windows path splits at either kind of slash.
    typed = PureWindowsPath(fold_text(row.text(column))).parts
    if not typed:
        raise row.error(f"{column} is empty")

    def has_name(drive: TrainingDrive, name: str) -> bool:
        parts = tuple(map(fold_text, (*drive.folder.absolute().parent.parts, name)))
        ending = [part for part in typed if part != "\\"]
        return list(parts[-len(ending) :]) == ending

    found = [d for d in drives if has_name(d, d.name) or has_name(d, d.folder.name)]
    found = found or [d for d in drives if has_name(d, Path(d.name).stem)]
    if len(found) > 1:
        folders = format_names(drive.folder for drive in found)
        raise row.error(f"{row.text(column)} could be any of {folders}; put its folder before it")
    return found[0] if found else None
