"""Import one table of blinks into all the drives of a study that it names.

It is laid out like `blinks.csv` of the ZJU Eyeblink set: a row has a recording, and the times at
which a blink's first and last frame begin, and those of its closed frames. A `clips.csv` beside it
gives the span that was labelled, in which the eyes are otherwise open.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..exchange.importing import (
    FileContents,
    FileFrames,
    ImportedLabel,
    ImportOptions,
    format_names,
    plan_import,
)
from ..eyes import EyeState
from ..review import Review, label_intervals
from ..utils import Job, LidwatchError, Progress, finish
from ..utils.tables import (
    RECORDING_COLUMNS,
    InputRow,
    NoHeaderError,
    find_column,
    has_columns,
    normalise_name,
    read_table,
)
from ..video import FrameTimes
from .drive import Drive
from .ratings_log import RatingsImport, plan_ratings_import
from .subjects import DriveFinder, Subject

SPANS_FILE = "clips.csv"
NAME_COLUMNS = "clip", *RECORDING_COLUMNS
COLUMNS = {
    EyeState.OPEN: ("labelled_from_s", "labelled_to_s"),
    EyeState.PARTIAL: ("first_s", "last_s"),
    EyeState.CLOSED: ("closed_first_s", "closed_last_s"),
}
"""The columns that give the times of each state. Each state overwrites those before it."""
ROUNDING_S = 0.002


class _Span(NamedTuple):
    """The frames in one state, by the times at which the first and the last begin."""

    state: EyeState
    first_s: float
    last_s: float
    row: InputRow


def holds_blinks(path: Path) -> bool:
    """Return whether a table lists blinks, though it may lack a column."""
    columns = {*COLUMNS[EyeState.PARTIAL], *COLUMNS[EyeState.CLOSED]}
    try:
        read_table(path, lambda header: len(columns & {*map(normalise_name, header)}) > 2)
    except NoHeaderError:
        return False
    return True


def plan_study_import(
    path: Path, drives: Sequence[Drive], options: ImportOptions
) -> Job[RatingsImport]:
    """Plan the import of a table of blinks or of a ratings log, whichever the file is."""
    plan = plan_blinks_import if holds_blinks(path) else plan_ratings_import
    return (yield from plan(path, drives, options))


def plan_blinks_import(
    path: Path, drives: Sequence[Drive], options: ImportOptions
) -> Job[RatingsImport]:
    """Turn a table's blinks into each drive's labels. All are pinned, to outlast any re-run."""
    yield Progress(f"Reading {path.name}", 0, 0)
    rows = _read_rows(path, EyeState.PARTIAL, EyeState.CLOSED)
    spans = [span for row in rows for span in _read_blink(row)]
    warnings = []
    if (spans_file := path.with_name(SPANS_FILE)).is_file():
        spans += [_read_span(row, EyeState.OPEN) for row in _read_rows(spans_file, EyeState.OPEN)]
        warnings.append(f"Between blinks, the spans in {SPANS_FILE} are labelled open.")
    elif options.fill_state is None:
        warnings.append(f"No {SPANS_FILE} is beside it, so frames between blinks are unchanged.")

    finder, by_drive, unknown = DriveFinder(drives), defaultdict(list), set()
    for span in spans:
        name = span.row.text(find_column(span.row.table.header, NAME_COLUMNS))
        if not name:
            raise span.row.error("names no recording; fill it in")
        found = [drives[row] for row in finder.find(Subject("", name)) if drives[row].metrics]
        if len(found) > 1:
            raise span.row.error(f"{name} fits {len(found)} drives; give its path")
        if found:
            by_drive[found[0]].append(span)
        else:
            unknown.add(name)
    if not by_drive:
        cause = f"no drive with a review fits {format_names(unknown)}" if unknown else "it has none"
        raise LidwatchError(f"{path}: no blink can be imported: {cause}")
    if unknown:
        warnings.append(f"Left out, since no drive with a review fits: {format_names(unknown)}.")

    parts, changes, whole = {}, [], replace(options, pin=True, offset_s=0, time_format=None)
    for done, (drive, own) in enumerate(by_drive.items()):
        yield Progress("Comparing the blinks", done, len(by_drive))
        with Review.open(drive.path, read_only=True) as review:
            contents = FileContents(path, _to_labels(own, review.state.times, options))
            plan = finish(plan_import(review.state, contents, whole))
        warnings += plan.warnings
        if not plan.is_empty:
            parts[drive] = contents
            changes.append(f"{drive.name}: {'; '.join(plan.changes)}")
    changes = changes or ["Nothing differs from the reviews."]
    return RatingsImport(whole, parts, changes, list(dict.fromkeys(warnings)))


def _read_rows(path: Path, *states: EyeState) -> list[InputRow]:
    columns = [column for state in states for column in COLUMNS[state]]

    def fits(header: list[str]) -> bool:
        return bool(find_column(header, NAME_COLUMNS)) and has_columns(header, *columns)

    return list(read_table(path, fits, expected=", ".join(["clip", *columns])))


def _find_columns(row: InputRow, state: EyeState) -> list[str]:
    return [find_column(row.table.header, [name]) for name in COLUMNS[state]]


def _read_blink(row: InputRow) -> list[_Span]:
    blink = _read_span(row, EyeState.PARTIAL)
    if all(map(row.is_missing, _find_columns(row, EyeState.CLOSED))):
        return [blink]
    closed = _read_span(row, EyeState.CLOSED)
    if closed.first_s < blink.first_s or closed.last_s > blink.last_s:
        raise row.error("its closed frames lie outside the blink")
    return [blink, closed]


def _read_span(row: InputRow, state: EyeState) -> _Span:
    first, last = _find_columns(row, state)
    span = _Span(state, row.seconds(first), row.seconds(last), row)
    if span.last_s < span.first_s:
        raise row.error(f"{last} is before {first}")
    return span


def _to_labels(
    spans: list[_Span], times: FrameTimes, options: ImportOptions
) -> list[ImportedLabel]:
    states = np.full(len(times), EyeState.UNKNOWN, np.int8)
    for state, first_s, last_s, row in sorted(spans, key=lambda span: span.state):
        first_s, last_s = first_s + options.offset_s, last_s + options.offset_s
        if not (options.crop or (first_s >= -ROUNDING_S and last_s <= times.duration + ROUNDING_S)):
            raise row.error(
                f"lies outside the recording, which lasts {times.duration:.3f} s;"
                " give an offset, or leave out what lies outside"
            )
        first, stop = np.searchsorted(times.starts, (first_s - ROUNDING_S, last_s + ROUNDING_S))
        states[first:stop] = state
    return [
        ImportedLabel(f"frame {first}", "blinks", EyeState(code).label, FileFrames(first, last))
        for first, last, code in label_intervals(0, states)
        if code != EyeState.UNKNOWN
    ]
