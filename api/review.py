"""Analyse a recording or open its review, and read it as arrays and tables."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..core.exchange import build_provenance, find_existing_files
from ..core.exchange.exporting import FORMATS, TABLES
from ..core.review import Review as EditableReview
from ..core.review import ReviewState
from ..core.review.storage import find_review
from ..core.signals import MEASURED_SIGNALS
from ..core.study import RecordingOptions, analyse_file
from ..core.utils import LidwatchError, Progress, finish

AnyPath = str | PathLike[str]
Item = TypeVar("Item")


class Review:
    """A review as it was when it was opened. Every array is a copy that is yours to change."""

    def __init__(self, state: ReviewState) -> None:
        self._state = state

    def __repr__(self) -> str:
        review = self._state
        return f"<Review of {review.name}: frames {len(review.times)}, events {len(review.events)}>"

    @property
    def folder(self) -> Path:
        """The review folder."""
        return self._state.folder

    @property
    def driver_id(self) -> str:
        """The driver's id, or an empty string if none has been set."""
        return self._state.driver_id

    @property
    def notices(self) -> list[str]:
        """Warnings to read before trusting the results, such as an unfinished analysis."""
        return self._state.notices

    @property
    def needs_measuring_again(self) -> bool:
        """Whether an earlier Lidwatch made the results. `analyse` can renew them."""
        return self._state.upgrade is not None

    @property
    def origin(self) -> dict[str, Any]:
        """The provenance: the recording, models and definitions behind the results."""
        return deepcopy(build_provenance(self._state))

    @property
    def time_s(self) -> NDArray[np.float64]:
        """When each frame begins, in seconds from the first."""
        return self._state.times.starts.copy()

    @property
    def ear(self) -> NDArray[np.float32]:
        """The eye aspect ratio of each frame; NaN where no eye is visible."""
        return self._state.signals.ear.copy()

    @property
    def states(self) -> NDArray[np.int8]:
        """The `EyeState` of each frame, with the reviewer's corrections."""
        return self._state.states.copy()

    def signals(self) -> dict[str, NDArray[np.float32]]:
        """Return the measured signals by name, each with a row for each frame."""
        return {spec.name: self._state.signals[spec.name].copy() for spec in MEASURED_SIGNALS}

    def table(self, name: str) -> dict[str, NDArray[Any]]:
        """Return the unrounded columns of frames, events, windows, notes, ratings or history."""
        table = _look_up(TABLES, name, "table")
        columns = table.get_columns(self._state, table.get_rows(self._state))
        return {title: column.values.copy() for title, column in columns.items()}

    def export(self, format: str, path: AnyPath, *, overwrite: bool = False) -> Path:
        """Write one export to `path`, and return the path.

        `format` is a table's name, for CSV, or another option of `lidwatch export`.
        """
        path = Path(path).expanduser()
        planned = _look_up(FORMATS, format, "format").plan(self._state, path)
        if not overwrite and find_existing_files(planned.paths):
            raise LidwatchError(f"{path}: already exists; pass overwrite=True to replace it")
        finish(planned.job)
        return path


def open_review(path: AnyPath) -> Review:
    """Read a review folder, or the review beside a recording. It may be open in a window."""
    with EditableReview.open(find_review(Path(path).expanduser()), read_only=True) as review:
        return Review(review.state)


def analyse(
    path: AnyPath,
    out: AnyPath | None = None,
    *,
    classifier: str | None = None,
    driver_id: str | None = None,
    predictors: Sequence[str] | str = (),
    measure_again: bool = False,
    progress: Callable[[Progress], object] = lambda _: None,
) -> Review:
    """Analyse a recording as `lidwatch analyze` does, and return its review.

    Finished work is kept, unfinished work resumes, and corrections are never changed.
    With `measure_again`, results that an earlier Lidwatch made are renewed.
    """
    folder = None if out is None else Path(out).expanduser()
    keys = (predictors,) if isinstance(predictors, str) else tuple(predictors)
    options = RecordingOptions(
        driver_id=None if driver_id is None else str(driver_id), predictors=keys
    )
    job = analyse_file(
        Path(path).expanduser(), folder, classifier, options=options, measure_again=measure_again
    )
    return open_review(finish(job, progress).folder)


def _look_up(choices: Mapping[str, Item], name: str, noun: str) -> Item:
    if name not in choices:
        raise LidwatchError(f"{name}: there is no such {noun}; choose from {', '.join(choices)}")
    return choices[name]
