"""Read the CSV files of OpenFace 1 and 2, and convert their columns to signals."""

import re
from array import array
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...utils import Job, LidwatchError, Progress
from ...utils.tables import MAX_ROWS, InputTable, read_blocks
from ..signals import LidMeasure
from ..specs import ACTION_UNITS, CLOSED_SCORE, GEOMETRY, OPEN_SCORE
from . import faces, row_times
from .column_names import find_eye_columns
from .mapping import ColumnMapping
from .profiles import UNKNOWN_TRACKER
from .table_signals import READING_TASK, TableSignals

EYE_LANDMARKS = (36, 41, 40, 39, 38, 37), (45, 46, 47, 42, 43, 44)
"""Right and left, each from the outer corner along the lower lid and back along the upper."""
INNER_LIPS = 62, 66
USED_LANDMARKS = (*EYE_LANDMARKS[0], *EYE_LANDMARKS[1], *INNER_LIPS)
OUTLINE_POINTS = 16
FACE_SIDE, FACE_DROP = 3.2, 0.5
"""The square round the face, and its centre below the eyes, in distances between the eyes."""

REQUIRED_COLUMNS = "frame", "timestamp", "confidence", "success"
LANDMARKS = [f"{axis}_{point}" for point in USED_LANDMARKS for axis in "xy"]
POSE = ["pose_rx", "pose_ry", "pose_rz"]
GAZE = [f"gaze_{eye}_{axis}" for eye in "01" for axis in "xyz"]
EYE_CORNERS = [f"{axis}_{point}" for point in (36, 39, 42, 45) for axis in "xy"]
PLACE = "pose_tx", "pose_ty", "pose_tz"
BLINK = "au45_r"
OWN_COLUMN = re.compile(r"au\d+_[rc]|[xy]_\d+")
MAX_MEASUREMENT = 1e9
ACTION_UNIT = re.compile(r"au\d+_[rc]")
MIN_CONFIDENCE = 0.75
CLOSED_AU45 = 2.2
"""The intensity of AU45, out of 5, at the deepest point of an ordinary blink."""


@dataclass(frozen=True, eq=False)
class _Rows:
    """Measurements, with a column for each name."""

    names: list[str]
    values: NDArray[np.float32]

    def columns(self, names: list[str]) -> NDArray[np.float32]:
        return self.values[:, [self.names.index(name) for name in names]]

    @property
    def tracked(self) -> NDArray[np.bool_]:
        success, confidence = self.columns(["success", "confidence"]).T
        return (success == 1) & (confidence >= MIN_CONFIDENCE)


def is_openface(header: list[str]) -> bool:
    """Return whether a header has the columns that every OpenFace file has."""
    has_own_columns = any(OWN_COLUMN.fullmatch(name.replace(" ", "_")) for name in header)
    return set(REQUIRED_COLUMNS) <= set(header) and (
        has_own_columns or not find_eye_columns(header)
    )


def read_openface(
    table: InputTable, mapping: ColumnMapping, max_rows: int | None = None
) -> Job[TableSignals]:
    """Read the driver's rows. Frames that are absent or badly tracked become NaN."""
    # The 2D landmarks, x_0 and on, differ from the 3D ones only in letter case.
    spelled = [name.replace(" ", "_") for name in table.header]
    table = replace(
        table, header=spelled, allow_duplicate_columns=True, small_columns=("confidence",)
    )
    header, warnings = set(table.header), []
    units = [name for name in table.header if ACTION_UNIT.fullmatch(name)]
    groups = ["success", "confidence"], LANDMARKS, POSE, GAZE, *([name] for name in PLACE), units
    names = [name for group in groups if header.issuperset(group) for name in group]
    if LANDMARKS[0] not in names:
        if BLINK not in names:
            raise LidwatchError(
                f"{table.path}: has neither landmarks nor AU45_r, so it has no eyelid"
                " data; run OpenFace with -2Dfp and -aus"
            )
        warnings.append("The file has no landmarks: there is no EAR, and eye states are from AU45.")
    rows, lines, (frames, slots, stamps) = yield from _read_rows(
        table, names, mapping, max_rows, warnings
    )
    frames = row_times.check_frames(table, "frame", frames, lines)
    slots = np.nan_to_num(slots).clip(0, MAX_ROWS).astype(np.int64)
    if is_live := frames[0] == frames[-1]:  # From a webcam, OpenFace numbers no frames.
        frames = np.cumsum(np.append(True, (np.diff(stamps) != 0) | (np.diff(slots) <= 0)))
    time_s = _time_frames(table, frames, slots, stamps, lines, mapping.fps, warnings)
    chosen, face = _choose_driver(table, rows, frames, slots, mapping.face, warnings)

    # OpenFace counts from 1, and a file that was cut out of a longer one keeps its numbers.
    first = min(int(frames[0]), 1)
    lead_rows = int(frames[0]) - first if len(time_s) > 1 else 0
    time_s = row_times.extend_to_first_frame(time_s, lead_rows)
    values = np.full((frames[-1] + 1 - first, len(names)), np.nan, np.float32)
    values[frames[chosen] - first] = rows.values[chosen]
    rows = _Rows(names, values)
    provenance = {
        "tool": "OpenFace",
        "face": face,
        ACTION_UNITS: [_original_spelling(n) for n in units],
    }
    measure = LidMeasure.OPENFACE if LANDMARKS[0] in names else LidMeasure.AU45
    columns = _to_signal_columns(rows, units)
    if "z_0" in header and table.header.count("x_0") == 1:  # 3D landmarks only: not in pixels.
        columns = {name: column for name, column in columns.items() if name not in GEOMETRY}
    first_frame = None if is_live else first - 1
    return TableSignals(
        table.path, measure, time_s, columns, first_frame, provenance, warnings, lead_rows
    )


def _read_rows(
    table: InputTable,
    names: list[str],
    mapping: ColumnMapping,
    max_rows: int | None,
    warnings: list[str],
) -> Job[tuple[_Rows, row_times.Lines, NDArray[np.float64]]]:
    """Return the measurements, each row's number, and its frame, face_id and time."""
    timed = replace(mapping, time="timestamp", unit=mapping.unit or "s")
    times = row_times.open_times(table, timed, UNKNOWN_TRACKER)
    keys = ["frame", *{"face_id"}.intersection(table.header), *times.numbers]
    values, lines, labels = array("f"), [], []
    with closing(read_blocks(table, [*keys, *names], times.texts, notices=warnings)) as blocks:
        for block in blocks:
            yield Progress(READING_TASK, round(1000 * block.fraction_read), 1000)
            measured = np.column_stack([block.numbers[name] for name in names])
            measured[~(np.abs(measured) < MAX_MEASUREMENT)] = np.nan
            values.frombytes(measured.astype(np.float32).tobytes())
            slots = block.numbers.get("face_id", np.zeros(len(block.lines)))
            labels.append(np.stack([block.numbers["frame"], slots, times.read(block)]))
            lines.append(block.lines)
            if max_rows and sum(map(len, lines)) >= max_rows:
                break
    if not lines:
        raise row_times.no_rows_error(table)
    matrix = np.frombuffer(values, np.float32).reshape(-1, len(names))[:max_rows]
    return _Rows(names, matrix), np.concatenate(lines)[:max_rows], np.hstack(labels)[:, :max_rows]


def _time_frames(
    table: InputTable,
    frames: NDArray[np.int64],
    slots: NDArray[np.int64],
    stamps: row_times.Times,
    lines: row_times.Lines,
    fps: float | None,
    warnings: list[str],
) -> row_times.Times:
    """Return the time of every frame from the file's first to its last."""
    order = np.lexsort((slots, frames))
    if (twice := (np.diff(frames[order]) == 0) & (np.diff(slots[order]) == 0)).any():
        row = int(order[int(twice.argmax()) + 1])
        raise table.error(lines[row], f"frame {frames[row]} has two rows for one face_id")
    every_frame = np.arange(frames[0], frames[-1] + 1)
    if fps:
        return (every_frame - 1) / fps
    rows = np.flatnonzero(np.diff(frames, prepend=-1))
    time_s = stamps[rows]
    keep = row_times.make_rising(table, "timestamp", time_s, lines[rows], warnings)
    known, time_s = frames[rows][keep], time_s[keep]
    if known[-1] < frames[-1] and len(known) > 1:
        end_s = time_s[-1] + (frames[-1] - known[-1]) * np.ptp(time_s) / np.ptp(known)
        known, time_s = np.append(known, frames[-1]), np.append(time_s, end_s)
    return np.interp(every_frame, known, time_s)


def _choose_driver(
    table: InputTable,
    rows: _Rows,
    frames: NDArray[np.int64],
    slots: NDArray[np.int64],
    requested: int | None,
    warnings: list[str],
) -> tuple[NDArray[np.intp], int]:
    """Return the driver's tracked rows, and the face_id of the first of them.

    The driver first had the `requested` face_id, or else is the nearest and longest in view.
    """
    tracked = np.flatnonzero(rows.tracked)
    ids = np.unique(slots).tolist()
    if requested is not None and requested not in ids:
        listed = ", ".join(map(str, ids[:10]))
        raise LidwatchError(f"{table.path}: has no face {requested}, only {listed}")
    slots, head_mm = slots[tracked], np.zeros((len(tracked), 3), np.float32)
    if not (slots == requested if requested is not None else slots >= 0).any():
        return tracked[:0], ids[0] if requested is None else requested
    for axis, name in enumerate(PLACE):
        if name in rows.names:
            head_mm[:, axis] = rows.columns([name])[tracked, 0]
    centres = None
    if LANDMARKS[0] in rows.names:
        corners = np.ascontiguousarray(rows.columns(EYE_CORNERS)[tracked]).view(np.complex64)
        centres = corners.reshape(-1, 2, 2).mean(axis=2)
    places = faces.to_places(head_mm, centres)
    people = faces.identify_people(frames[tracked], slots, places)
    if requested is None:
        driver = np.bincount(people, 1 / np.fmax(head_mm[:, 2], 1)).argmax()
    else:
        driver = people[(slots == requested).argmax()]
    face = int(slots[(people == driver).argmax()])
    if people.any() and requested is None:
        how = "followed by position" if places.any() else "though no position shows if ids swap"
        warnings.append(
            f"The file has {people.max() + 1} faces. Face {face}, the nearest and longest in view,"
            f" is used as the driver, {how}; a mapping can choose another."
        )
    return tracked[people == driver], face


def _to_signal_columns(rows: _Rows, units: list[str]) -> dict[str, NDArray[Any]]:
    seen = np.repeat(rows.tracked[:, None], 2, axis=1)
    columns: dict[str, NDArray[Any]] = {"visibility": seen.astype(np.float32)}
    if units:
        columns[ACTION_UNITS] = rows.columns(units)
    if BLINK in units:
        # AU45 is judged from the eyes' appearance, so it takes the eye net's place and scale.
        closure = rows.columns([BLINK, BLINK]) / CLOSED_AU45
        columns["closed_score"] = OPEN_SCORE + (CLOSED_SCORE - OPEN_SCORE) * closure
    if LANDMARKS[0] in rows.names:
        columns |= measure_landmarks(
            np.ascontiguousarray(rows.columns(LANDMARKS)).view(np.complex64)
        )
    if POSE[0] in rows.names:
        columns["head_pose"] = np.degrees(rows.columns(POSE)) * np.array([-1, -1, 1], np.float32)
    if GAZE[0] in rows.names:
        right, down, away = rows.columns(GAZE).reshape(-1, 2, 3).sum(axis=1).T
        gaze = np.degrees(np.column_stack([np.arctan2(right, -away), np.arctan2(-down, -away)]))
        # OpenFace gives the gaze relative to the camera.
        columns["gaze"] = gaze - (columns["head_pose"][:, [1, 0]] if "head_pose" in columns else 0)
    return columns


def _original_spelling(unit: str) -> str:
    return "AU" + unit.removeprefix("au")


def measure_landmarks(points: NDArray[np.complex64]) -> dict[str, NDArray[np.floating]]:
    """Compute EAR, mouth opening and geometry from the `USED_LANDMARKS` of each frame.

    A point is the complex number x + iy, in pixels.
    """
    lids, lips = points[:, :12].reshape(-1, 2, 6), points[:, 12:]
    widths = np.abs(lids[..., 0] - lids[..., 3])
    gaps = np.abs(lids[..., [5, 4]] - lids[..., [1, 2]]).mean(axis=2)
    centres = (lids[..., 0] + lids[..., 3]) / 2
    across = centres[:, 1] - centres[:, 0]
    middle, roll = centres.mean(axis=1) + 1j * FACE_DROP * across, np.angle(across)
    outline = _resample_outline(lids - centres[..., None])
    rolls = np.broadcast_to(roll[:, None], widths.shape)
    return {
        "ear_per_eye": gaps / np.where(widths > 0, widths, np.nan),
        "mouth": np.abs(lips[:, 0] - lips[:, 1]) / np.where(across != 0, np.abs(across), np.nan),
        "face": np.column_stack([middle.real, middle.imag, FACE_SIDE * np.abs(across), roll]),
        "eyes": np.stack([centres.real, centres.imag, widths, rolls], axis=2),
        "lids": np.stack([outline.real, outline.imag], axis=3, dtype=np.float16),
        "irises": np.zeros((len(points), 2, 3), np.float16),
    }


def _resample_outline(corners: NDArray[np.complexfloating]) -> NDArray[np.complexfloating]:
    """Resample an eye's six landmarks to as many points as the `lids` signal has."""
    position = np.arange(OUTLINE_POINTS, dtype=np.float32) * 6 / OUTLINE_POINTS
    before, fraction = position.astype(int), position % 1
    return corners[..., before] * (1 - fraction) + corners[..., (before + 1) % 6] * fraction
