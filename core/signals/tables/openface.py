"""Read the CSV files of OpenFace 1 and 2, and convert their columns to signals."""

import re
from array import array
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...utils import Job, LidwatchError, Progress
from ...utils.tables import MAX_ROWS, InputTable
from ..signals import LidMeasure
from ..specs import ACTION_UNITS, CLOSED_SCORE, GEOMETRY, OPEN_SCORE
from .mapping import ColumnMapping
from .table_signals import PROGRESS_ROWS, READING_TASK, TableSignals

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
DISTANCE, BLINK = "pose_tz", "au45_r"
ACTION_UNIT = re.compile(r"au\d+_[rc]")
MIN_CONFIDENCE = 0.75
CLOSED_AU45 = 2.2
"""The intensity of AU45, out of 5, at the deepest point of an ordinary blink."""


@dataclass(frozen=True, eq=False)
class _Rows:
    frame: NDArray[np.int64]
    face: NDArray[np.int64]
    time_s: NDArray[np.float64]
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
    return set(REQUIRED_COLUMNS) <= set(header)


def read_openface(
    table: InputTable, mapping: ColumnMapping, max_rows: int | None = None
) -> Job[TableSignals]:
    """Read the driver's rows. Frames that are absent or badly tracked become NaN."""
    # The 2D landmarks, x_0 and on, come before the 3D ones, which differ only in letter case.
    table = replace(table, allow_duplicate_columns=True)
    header, warnings = set(table.header), []
    units = [name for name in table.header if ACTION_UNIT.fullmatch(name)]
    groups = ["success", "confidence"], LANDMARKS, POSE, GAZE, [DISTANCE], units
    names = [name for group in groups if header.issuperset(group) for name in group]
    if LANDMARKS[0] not in names:
        if BLINK not in names:
            raise LidwatchError(
                f"{table.path}: has neither landmarks nor AU45_r, so it has no eyelid"
                " data; run OpenFace with -2Dfp and -aus"
            )
        warnings.append("The file has no landmarks: there is no EAR, and eye states are from AU45.")
    rows = yield from _read_rows(table, names, mapping.fps, max_rows, warnings)
    face = _choose_face(table, rows, mapping.face, warnings)

    first, chosen = int(rows.frame[0]), rows.tracked & (rows.face == face)
    frames = np.arange(first, rows.frame[-1] + 1)
    values = np.full((len(frames), len(names)), np.nan, np.float32)
    values[rows.frame[chosen] - first] = rows.values[chosen]
    values[np.isinf(values)] = np.nan
    time_s = np.interp(frames, rows.frame, rows.time_s)
    rows = _Rows(frames, np.full(len(frames), face), time_s, names, values)
    provenance = {
        "tool": "OpenFace",
        "face": face,
        ACTION_UNITS: [_original_spelling(n) for n in units],
    }
    measure = LidMeasure.OPENFACE if LANDMARKS[0] in names else LidMeasure.AU45
    columns = _to_signal_columns(rows, units)
    if "z_0" in header and table.header.count("x_0") == 1:  # 3D landmarks only: not in pixels.
        columns = {name: column for name, column in columns.items() if name not in GEOMETRY}
    return TableSignals(table.path, measure, time_s, columns, first - 1, provenance, warnings)


def _read_rows(
    table: InputTable,
    names: list[str],
    fps: float | None,
    max_rows: int | None,
    warnings: list[str],
) -> Job[_Rows]:
    frames, faces, times, values = array("q"), array("q"), array("d"), array("f")
    has_face_ids, selected = "face_id" in table.header, tuple(names)
    faces_in_frame = set()
    short_row = None  # A short row is allowed only if it is the last.
    for count, row in enumerate(islice(table, max_rows)):
        if count % PROGRESS_ROWS == 0:
            yield Progress(READING_TASK, round(1000 * row.fraction_read), 1000)
        if short_row:
            raise short_row.error(
                f"has {len(short_row.cells)} cells, but the header has {len(table.header)}"
            )
        if len(row.cells) < len(table.header):
            short_row = row
            continue
        frame = row.integer("frame")
        face = row.integer("face_id") if has_face_ids else 0
        if not (0 <= frame <= MAX_ROWS and 0 <= face <= MAX_ROWS):
            raise row.error(f"frame and face_id must be from 0 to {MAX_ROWS:,}")
        time_s = (frame - 1) / fps if fps else row.number("timestamp")
        if frames and frame == frames[-1] and face not in faces_in_frame:
            time_s = times[-1]
        elif frames and frame <= frames[-1]:
            raise row.error(f"frame {frame} comes after frame {frames[-1]}; sort the rows by frame")
        elif times and time_s <= times[-1]:
            raise row.error("the timestamp does not rise; give the frame rate in a mapping: fps=30")
        else:
            faces_in_frame.clear()
        faces_in_frame.add(face)
        frames.append(frame)
        faces.append(face)
        times.append(time_s)
        values.extend(row.measurements(selected))
    if not frames:
        raise LidwatchError(f"{table.path}: has no rows below its header")
    if short_row:
        warnings.append(f"The file is cut short in row {short_row.line:,}, which is left out.")
    matrix = np.frombuffer(values, np.float32).reshape(-1, len(names))
    return _Rows(np.array(frames), np.array(faces), np.array(times), names, matrix)


def _choose_face(table: InputTable, rows: _Rows, requested: int | None, warnings: list[str]) -> int:
    """Return the face that was asked for, or else the one nearest and longest in view."""
    faces = np.unique(rows.face).tolist()
    listed = ", ".join(map(str, faces[:10]))
    if requested is not None:
        if requested not in faces:
            raise LidwatchError(f"{table.path}: has no face {requested}, only {listed}")
        return requested
    distance = rows.columns([DISTANCE])[:, 0] if DISTANCE in rows.names else 1
    face = int(np.bincount(rows.face, rows.tracked / np.fmax(distance, 1)).argmax())
    if len(faces) > 1:
        warnings.append(
            f"The file has the faces {listed}. Face {face}, the nearest and longest in view,"
            " is used as the driver; a mapping can choose another."
        )
    return face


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
