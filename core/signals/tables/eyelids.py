"""Read a table of times with the EAR, lid distance or closure of one eye or both."""

import re
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...utils import Job, LidwatchError, Progress
from ...utils.tables import (
    DRIVER_COLUMNS,
    MAX_MAGNITUDE,
    Block,
    InputTable,
    TimeReader,
    cells,
    find_column,
    read_blocks,
)
from ...video import FrameTimes
from ..intervals import Mask
from ..series import Series, estimate_noise
from ..signals import LidMeasure
from . import lost_tracking, row_times
from .column_names import marks_loss
from .direction import closure_to_aperture, rises_in_blinks
from .layout import Layout
from .mapping import MappingNeededError
from .table_signals import READING_TASK, TableSignals

MIN_STILL_S, NOISE_RANGE_SD = 15, 10
"""Lids are still if, for this long, their whole range is within so many standard deviations."""
STILL_LIDS = (
    "The lids never move in this table, and a distance alone does not tell open from closed."
    " Check that the right columns were chosen."
)
TRACKING_WORDS = {
    **dict.fromkeys(("valid", "ok", "good", "tracked", "tracking", "found", "detected"), 1.0),
    **dict.fromkeys(("face", "facefound", "facedetected", "success"), 1.0),
    **dict.fromkeys(("invalid", "bad", "lost", "missing", "failed", "noface", "facelost"), 0.0),
    **dict.fromkeys(("nottracked", "nottracking", "notfound", "notdetected", "notvalid"), 0.0),
    **dict.fromkeys(("nofacedetected", "nofacefound", "facenotfound", "trackinglost"), 0.0),
}
"""In lower case, with nothing between the words."""
QUALITY_WORDS = {
    **TRACKING_WORDS,
    **dict.fromkeys((*cells.TRUE_WORDS, "high", "medium"), 1.0),
    **dict.fromkeys((*cells.FALSE_WORDS, "low"), 0.0),
    **dict.fromkeys((word.replace("-", "") for word in cells.MISSING), np.nan),
}


@dataclass(eq=False)
class _Rows:
    """The columns that were read, with an entry for each row."""

    lines: NDArray[np.int64]
    position: NDArray[np.float64]
    """The time in seconds, or else the frame."""
    values: dict[str, NDArray[np.float32]]

    def where(self, keep: Mask) -> "_Rows":
        if keep.all():
            return self
        values = {name: column[keep] for name, column in self.values.items()}
        return _Rows(self.lines[keep], self.position[keep], values)


def read_eyelids(
    table: InputTable, layout: Layout, video: FrameTimes | None, max_rows: int | None = None
) -> Job[TableSignals]:
    """Read a layout's columns. Lost tracking becomes NaN, and rows of events are left out."""
    mapping, profile, warnings = layout.mapping, layout.profile, []
    fps = mapping.fps or (1 / video.interval if video else 0)
    if not (fps or mapping.time):
        raise MappingNeededError(
            f"{table.path}: has no column of times; give its frame rate with --fps, or its video"
        )
    _check_one_driver(table)
    layout = _with_status_column(table, layout)
    table = table.with_small_columns(mapping.eyes)
    times = row_times.open_times(table, mapping, profile) if mapping.time else None
    rows = yield from _read_rows(table, layout, times, max_rows, warnings)
    has_value = np.logical_or.reduce([np.isfinite(rows.values[eye]) for eye in mapping.eyes])
    if times or layout.frame:
        rows = rows.where(row_times.find_samples(rows.position, has_value))
    if len(rows.lines) < 2:
        raise LidwatchError(f"{table.path}: has fewer than two rows of signals")
    clock = first_frame = None
    if times:
        row_times.spread_rounded(mapping.time, rows.position, warnings)
        keep = row_times.make_rising(table, mapping.time, rows.position, rows.lines, warnings)
        rows = rows.where(keep)
        time_s = rows.position
        clock = row_times.read_clock(times, time_s[0], profile, warnings)
    else:
        rows = _fill_frames(table, layout.frame, rows, video) if layout.frame else rows
        time_s, first_frame = np.arange(len(rows.lines)) / fps, None if mapping.fps else 0

    interval_s = float(np.median(np.diff(time_s)))
    aperture = np.full((len(time_s), 2), np.nan, np.float32)
    for eye in range(len(mapping.eyes)):
        yield Progress(READING_TASK, 1000, 1000)
        aperture[:, eye] = _to_aperture(rows, layout, eye, interval_s, warnings)
    _check_values(table, layout, rows, aperture, interval_s, warnings)
    is_distance = mapping.measure == LidMeasure.EYELID
    long_enough = time_s[-1] - time_s[0] > MIN_STILL_S and np.isfinite(aperture).any()
    if still := is_distance and long_enough and all(map(_is_only_noise, aperture.T)):
        warnings.append(STILL_LIDS)
    visibility = np.isfinite(aperture) & (not still)
    columns = {"ear_per_eye": aperture, "visibility": visibility.astype(np.float32)}
    provenance: dict[str, Any] = {"tool": profile.name, "columns": list(mapping.eyes)}
    if quality := sorted({name for names in layout.quality for name in names}):
        provenance["quality"] = quality
    signals = TableSignals(
        table.path, mapping.measure, time_s, columns, first_frame, provenance, warnings
    )
    signals.clock_start, signals.is_dated = clock, bool(times and times.zero)
    return signals


def _check_one_driver(table: InputTable) -> None:
    column = find_column(table.header, DRIVER_COLUMNS)
    drivers = {text.casefold() for text in table.sample_column(column)} if column else ()
    if len(drivers) > 1:
        cause = f"{column} names more than one person; save a table for each"
        raise LidwatchError(f"{table.path}: {cause}")


def _with_status_column(table: InputTable, layout: Layout) -> Layout:
    """Add a column such as "status" to those of quality, if its words are about tracking."""
    column = find_column(table.header, ("status", "state", "face", "face_status"))
    words = set(map(_join_words, table.sample_column(column))) if column else set()
    if layout.mapping.quality or not words or not words <= TRACKING_WORDS.keys():
        return layout
    return replace(layout, quality=tuple((*names, column) for names in layout.quality))


def _join_words(text: str) -> str:
    return re.sub(r"[\s_-]", "", text.lower())


def _read_rows(
    table: InputTable,
    layout: Layout,
    times: TimeReader | None,
    max_rows: int | None,
    warnings: list[str],
) -> Job[_Rows]:
    eyes, quality = layout.mapping.eyes, {name for names in layout.quality for name in names}
    worded = sorted(name for name in quality if not table.is_numeric(name))
    numeric = [*eyes, *sorted(quality.difference(worded))]
    order = times.numbers if times else list(filter(None, [layout.frame]))
    sensor, event = (find_column(table.header, [name]) for name in ("sensor", "event"))
    texts = [*worded, *(times.texts if times else ()), *filter(None, (sensor, event))]
    parts: dict[str, list[NDArray[np.float32]]] = defaultdict(list)
    lines, positions, eye_sensors = [], [], _find_eye_sensors(table, sensor, eyes)
    blocks = read_blocks(
        table, [*order, *numeric], texts, notices=warnings, keep_empty=not layout.is_ordered
    )
    with closing(blocks):
        for block in blocks:
            yield Progress(READING_TASK, round(1000 * block.fraction_read), 1000)
            values = {name: block.numbers[name] for name in numeric}
            values |= {name: _read_flags(table, block, name) for name in worded}
            foreign = np.zeros(len(block.lines), bool)
            if eye_sensors:
                foreign = np.array([text not in eye_sensors for text in block.texts[sensor]])
            elif event and layout.is_ordered:
                foreign = np.array(list(map(bool, block.texts[event])))
            keep = ~foreign | np.isfinite([values[eye] for eye in eyes]).any(axis=0)
            position = times.read(block) if times else block.numbers.get(layout.frame, block.lines)
            lines.append(block.lines[keep])
            positions.append(position[keep])
            for name, column in values.items():
                usable = np.where(np.abs(column) < MAX_MAGNITUDE, column, np.nan)
                parts[name].append(usable[keep].astype(np.float32))
            if max_rows and sum(map(len, lines)) >= max_rows:
                break
    if not lines:
        raise row_times.no_rows_error(table)
    values = {name: np.concatenate(parts.pop(name))[:max_rows] for name in list(parts)}
    return _Rows(np.concatenate(lines)[:max_rows], np.concatenate(positions)[:max_rows], values)


def _find_eye_sensors(table: InputTable, sensor: str, eyes: tuple[str, ...]) -> set[str]:
    """Return what a column of sensors says in the rows that have an eye's value."""
    rows = table.sample if sensor else ()
    return {row.text(sensor) for row in rows if not all(map(row.is_missing, eyes))}


def _read_flags(table: InputTable, block: Block, column: str) -> NDArray[np.float64]:
    """Read a column of words such as "True" and "Invalid" as 1 and 0."""
    texts = block.texts[column]
    meanings = {text: QUALITY_WORDS.get(_join_words(text)) for text in dict.fromkeys(texts)}
    for text, meaning in meanings.items():
        if meaning is None:
            cause = f"{column} {text[:40]!r} is neither valid nor invalid"
            error = table.error(block.lines[texts.index(text)], cause)
            raise MappingNeededError(f"{error}; to pass over the column, map quality=none")
    return np.fromiter(map(meanings.__getitem__, texts), float, len(texts))


def _fill_frames(table: InputTable, column: str, rows: _Rows, video: FrameTimes | None) -> _Rows:
    """Return a row for every frame, with NaN where there was none.

    Frames keep their numbers if those fit the video. Otherwise they are a camera's own count.
    """
    if not np.ptp(rows.position):  # A live recording numbers no frames.
        return rows
    first = rows.position[0]
    is_numbered = video is not None and first > 1 and rows.position[-1] <= len(video)
    counted = rows.position if is_numbered else rows.position - first
    frames = row_times.check_frames(table, column, counted, rows.lines)
    if (repeated := np.diff(frames) == 0).any():
        row = int(repeated.argmax()) + 1
        raise table.error(rows.lines[row], f"frame {rows.position[row]:.0f} has more than one row")
    count = frames[-1] + 1
    filled = _Rows(np.zeros(count, np.int64), np.arange(count, dtype=float), {})
    for name, values in rows.values.items():
        filled.values[name] = np.full(count, np.nan, np.float32)
        filled.values[name][frames] = values
    return filled


def _to_aperture(
    rows: _Rows, layout: Layout, eye: int, interval_s: float, warnings: list[str]
) -> Series:
    """Return one eye's values so that they fall as the lids close, with NaN where it was lost."""
    mapping, profile = layout.mapping, layout.profile
    name = mapping.eyes[eye]
    values, is_closure = rows.values[name], mapping.measure == LidMeasure.CLOSURE
    for column in layout.quality[eye]:
        quality = rows.values[column]
        if marks_loss(column):
            lost = quality >= 0.5
        elif lost_tracking.is_validity_code(column, quality):
            lost = quality >= 2
        else:
            lost = lost_tracking.find_poor_quality(quality, profile.min_quality)
        is_of_gaze = profile.quality_is_of_gaze and column.startswith("validity")
        if is_of_gaze and not mapping.quality:
            lost = lost_tracking.without_closures(lost, values)
        elif not mapping.quality and lost.any():
            aperture = closure_to_aperture(values) if is_closure else values
            if (hidden := lost_tracking.find_hidden_closures(lost, aperture, interval_s)).any():
                lost &= ~hidden
                warnings.append(
                    f"The column {column} drops in most blinks, so it is passed over wherever"
                    f" {name} shows the lids close and open again."
                )
        if lost.all():
            warnings.append(f"The column {column} marks {name} as lost in every row.")
        values = np.where(lost, np.nan, values)
    if is_closure:
        values = closure_to_aperture(values)
    marks = lost_tracking.find_marks(values, interval_s, mapping.measure == LidMeasure.EAR)
    if (stuck := marks & (rows.values[name] >= 0)).any():
        value = rows.values[name][stuck.argmax()]
        warnings.append(
            f"{name} jumps to or sticks at a constant, such as {value:g}, for"
            f" {stuck.sum() * interval_s:.1f} s in all. That is taken for lost tracking."
        )
    return np.where(marks, np.nan, values.clip(0))


def _check_values(
    table: InputTable,
    layout: Layout,
    rows: _Rows,
    aperture: Series,
    interval_s: float,
    warnings: list[str],
) -> None:
    """Raise if the columns hold no eye, or if their names and their shape point different ways."""
    eyes, is_closure = layout.mapping.eyes, layout.mapping.measure == LidMeasure.CLOSURE
    if not is_closure and not any((rows.values[eye] > 0).any() for eye in eyes):
        raise MappingNeededError(
            f"{table.path}: no value of {' or '.join(eyes)} is above 0;"
            " choose the columns that hold EAR or the distance between the lids"
        )
    shapes = {rises_in_blinks(eye, interval_s) for eye in aperture.T}
    if True not in shapes or False in shapes:
        return
    named, shaped = ("rises", "falls") if is_closure else ("falls", "rises")
    doubt = f"{eyes[0]} should be a signal that {named} as the lids close, but it {shaped} briefly"
    if layout.is_guessed:
        raise MappingNeededError(
            f"{table.path}: {doubt}; say which way it points in a mapping: closure={eyes[0]} if it"
            f" is high when shut, or eyelid={eyes[0]} if it is low"
        )
    warnings.append(f"{doubt}, as if in blinks. Check which way it points.")


def _is_only_noise(aperture: Series) -> bool:
    """Return whether one eye's values show no movement of the lids, or there are none."""
    seen = aperture[np.isfinite(aperture)]
    return len(seen) < 2 or bool(np.ptp(seen) < NOISE_RANGE_SD * estimate_noise(seen))
