"""A review as arrays and tables."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..core.analysis.by_path import Stated, analyse_file
from ..core.errors import LidwatchError
from ..core.exchange.exporting.columns import TABLES
from ..core.exchange.exporting.formats import FORMATS
from ..core.exchange.exporting.origin import origin_of
from ..core.exchange.exporting.planned import in_the_way
from ..core.jobs import Progress, finish
from ..core.review import review as editable
from ..core.review.snapshot import Snapshot
from ..core.review.storage.folder import find_review
from ..core.signals.signals import SHAPES

Place = str | PathLike[str]
Item = TypeVar("Item")


class Review:
    """A review as it was when it was opened. Every array is a copy that is yours to change."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._review = snapshot

    def __repr__(self) -> str:
        review = self._review
        return f"<Review of {review.name}: frames {len(review.times)}, events {len(review.events)}>"

    @property
    def folder(self) -> Path:
        return self._review.folder

    @property
    def driver_id(self) -> str:
        """Empty if nobody has said who was driving."""
        return self._review.driver_id

    @property
    def notices(self) -> list[str]:
        """What to know before trusting the figures, such as that the analysis is unfinished."""
        return self._review.notices

    @property
    def origin(self) -> dict[str, Any]:
        """The recording, models and definitions behind the figures."""
        return deepcopy(origin_of(self._review))

    @property
    def time_s(self) -> NDArray[np.float64]:
        """When each frame begins."""
        return self._review.times.starts.copy()

    @property
    def ear(self) -> NDArray[np.float32]:
        """The eye aspect ratio of each frame; NaN where no eye is visible."""
        return self._review.signals.ear.copy()

    @property
    def states(self) -> NDArray[np.int8]:
        """The `EyeState` of each frame, with the reviewer's corrections."""
        return self._review.states.copy()

    def signals(self) -> dict[str, NDArray[np.float32]]:
        """What was measured, with a row for each frame."""
        return {name: getattr(self._review.signals, name).copy() for name in SHAPES}

    def table(self, name: str) -> dict[str, NDArray[Any]]:
        """The columns of frames, events, windows, notes, ratings or history, not rounded."""
        table = _named(TABLES, name, "table")
        columns = table.columns(self._review, table.rows(self._review))
        return {title: column.values.copy() for title, column in columns.items()}

    def export(self, format: str, path: Place, *, overwrite: bool = False) -> Path:
        """`format` is a table's name, for CSV, or another option of `lidwatch export`."""
        path = Path(path).expanduser()
        planned = _named(FORMATS, format, "format").plan(self._review, path)
        if not overwrite and in_the_way(planned.paths):
            raise LidwatchError(f"{path}: already exists; pass overwrite=True to replace it")
        finish(planned.job)
        return path


def open_review(path: Place) -> Review:
    """Read a review folder, or the review beside a recording. It may be open in a window."""
    with editable.Review.open(find_review(Path(path).expanduser()), read_only=True) as review:
        return Review(review.snapshot())


def analyse(
    path: Place,
    out: Place | None = None,
    *,
    classifier: str | None = None,
    driver_id: str | None = None,
    predictors: Sequence[str] | str = (),
    progress: Callable[[Progress], object] = lambda _: None,
) -> Review:
    """As `lidwatch analyze`: finished work is kept, unfinished work resumes, corrections stay."""
    folder = None if out is None else Path(out).expanduser()
    keys = (predictors,) if isinstance(predictors, str) else tuple(predictors)
    stated = Stated(driver_id=None if driver_id is None else str(driver_id), predictors=keys)
    job = analyse_file(Path(path).expanduser(), folder, classifier, stated=stated)
    return open_review(finish(job, progress).folder)


def _named(choices: Mapping[str, Item], name: str, noun: str) -> Item:
    if name not in choices:
        raise LidwatchError(f"{name}: there is no such {noun}; choose from {', '.join(choices)}")
    return choices[name]
