"""What a model learns to give: a rating scale, or a value that a table gives to whole drives."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...review.state import ReviewState
from ...sleepiness.predictor import MAX_SCALE_END, Target
from ...sleepiness.ratings import LEVEL_DESCRIPTIONS, RatingScale
from ...utils.errors import LidwatchError
from ...utils.tables.reader import InputRow, read_table
from ...utils.text import fold_text
from ...utils.untrusted import make_printable
from ..experiment.drives import TrainingDrive, format_names

NAME_COLUMNS = ("review", "recording")
MAX_LEVELS = 11


class RatedInterval(NamedTuple):
    start_s: float
    end_s: float
    value: int


@dataclass(frozen=True)
class TrainingTarget:
    target: Target
    labels: dict[Path, int] | None = None
    """By review folder. None if the reviews' own ratings are learned."""

    @classmethod
    def load(cls, scale: str, table: Path | None, drives: Sequence[TrainingDrive]) -> Self:
        """A table has a column `review` or `recording`, and one more, which names the target."""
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
        return np.arange(int(self.target.low), int(self.target.high) + 1)

    def find_intervals(self, review: ReviewState) -> list[RatedInterval]:
        """Trimmed time is in none of them."""
        first_s, last_s = review.trim_range_s
        if self.labels is not None:
            value = self.labels.get(review.folder)
            return [] if value is None else [RatedInterval(first_s, last_s, value)]
        return [
            RatedInterval(max(rating.start_s, first_s), min(rating.end_s, last_s), rating.value)
            for rating in review.ratings
            if rating.scale == self.target.name
        ]


def _read_labels(path: Path, drives: Sequence[TrainingDrive]) -> tuple[str, dict[Path, int]]:
    table = read_table(
        path,
        lambda names: len(names) > 1 and any(name in names for name in NAME_COLUMNS),
        expected="a column review or recording and a column of values",
    )
    named = next(name for name in NAME_COLUMNS if name in table.header)
    others = [name for name in table.header if name and name not in NAME_COLUMNS]
    if len(others) != 1:
        found = f"{len(others)}: {format_names(others)}" if others else "none"
        raise table.error(table.header_row, f"needs one column of values, but has {found}")
    labels: dict[Path, int] = {}
    unlisted, strays = list(drives), []
    for row in table:
        if row.is_missing(named) and row.is_missing(others[0]):
            continue
        if (drive := _find_named_drive(row, named, drives)) is None:
            strays.append(row)
            continue
        unlisted = [other for other in unlisted if other is not drive]
        if not row.is_missing(others[0]):
            if abs(value := row.integer(others[0])) > MAX_SCALE_END:
                raise row.error(f"{others[0]} is beyond {MAX_SCALE_END:,.0f}")
            if labels.setdefault(drive.folder, value) != value:
                raise row.error(f"{drive.name} has another value in an earlier row")
    # A table may list more drives than are studied, but with one missing too a name is mistyped.
    if labels and strays and unlisted:
        raise strays[0].error(
            f"{strays[0].text(named)} is none of the drives, and no row names"
            f" {format_names(drive.name for drive in unlisted)}; mend the name, or list that drive"
            " with no value"
        )
    if not labels:
        raise LidwatchError(
            f"{path}: gives no value to any of the drives, such as {drives[0].name}"
        )
    return make_printable(others[0]), labels


def _find_named_drive(
    row: InputRow, column: str, drives: Sequence[TrainingDrive]
) -> TrainingDrive | None:
    """By its review or its recording, with as many folders before it as tell it from namesakes."""
    # A Windows path is parted at either kind of slash.
    typed = PureWindowsPath(fold_text(row.text(column))).parts
    if not typed:
        raise row.error(f"{column} is empty")

    def called(drive: TrainingDrive, name: str) -> bool:
        parts = tuple(map(fold_text, (*drive.folder.absolute().parent.parts, name)))
        wanted = [part for part in typed if part != "\\"]
        return list(parts[-len(wanted) :]) == wanted

    found = [d for d in drives if called(d, d.name) or called(d, d.folder.name)]
    found = found or [d for d in drives if called(d, Path(d.name).stem)]
    if len(found) > 1:
        folders = format_names(drive.folder for drive in found)
        raise row.error(f"{row.text(column)} could be any of {folders}; put its folder before it")
    return found[0] if found else None
