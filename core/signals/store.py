"""The table of times as a review's files hold it.

`signals.h5`: the measurements of every frame analysed so far.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..utils.arrays_file import CHUNK_ROWS, ArraysFormat, StoredArrays
from ..utils.errors import LidwatchError
from ..video.times import FrameTimes
from .face.eye_net import EMBEDDING_SIZE
from .signals import SHAPES, FaceGeometry, LidMeasure, Signals

MAX_RECORDING_DAYS = 31
MAX_FPS = 10_000


def validate_frame_times(starts: NDArray[Any]) -> FrameTimes:
    """Windows are laid out in time, so absurd times would ask for absurd memory."""
    if starts.ndim != 1 or starts.dtype != np.float64:
        raise ValueError("the frame times are not a list of numbers")
    if not (starts[0] == 0 and (starts[1:] > starts[:-1]).all()):
        raise ValueError("the frame times do not rise from 0")
    times = FrameTimes(starts)
    if starts[-1] > MAX_RECORDING_DAYS * 86_400 or times.interval < 1 / MAX_FPS:
        raise ValueError(
            f"the frame times span over {MAX_RECORDING_DAYS} days, or come at over {MAX_FPS:,} a second"
        )
    return times


SIGNALS_FILE = "signals.h5"
SIGNALS_FORMAT = ArraysFormat("Lidwatch signals", version=1)

# Lids and irises are kept as offsets from the eye's centre, where half precision is plenty.
COLUMNS: dict[str, tuple[tuple[int, ...], type]] = {
    **{name: (shape, np.float32) for name, shape in SHAPES.items()},
    "face": ((4,), np.float32),
    "eyes": ((2, 4), np.float32),
    "lids": ((2, 16, 2), np.float16),
    "irises": ((2, 3), np.float16),
    "embedding": ((2, EMBEDDING_SIZE), np.float16),
}
GEOMETRY = "face", "eyes", "lids", "irises"
ACTION_UNITS = "action_units"
"""A column that only OpenFace gives. The origin lists the units' names under the same key."""


@dataclass(eq=False)
class StoredSignals:
    """The columns in memory: all that an analysis fills in, or those that a table gave."""

    times: FrameTimes
    provenance: dict[str, Any]
    columns: dict[str, NDArray[Any]]
    analysed: int = 0

    @classmethod
    def empty(cls, times: FrameTimes, provenance: dict[str, Any]) -> "StoredSignals":
        columns = {
            name: np.full((len(times), *shape), np.nan, dtype)
            for name, (shape, dtype) in COLUMNS.items()
        }
        return cls(times, provenance, columns)

    @classmethod
    def load(cls, folder: Path) -> "StoredSignals":
        with SIGNALS_FORMAT.open(folder / SIGNALS_FILE) as stored:
            table = cls.empty(validate_frame_times(stored.read("time_s")), _origin(stored))
            table.analysed = len(stored.read("visibility"))
            for name, column in table.columns.items():
                _fill(column[: table.analysed], stored, name)
            return table

    @property
    def signals(self) -> Signals:
        columns = {
            name: self.columns[name] if name in self.columns else _nothing(name, len(self.times))
            for name in (*SHAPES, "embedding")
        }
        return Signals(self.times, self.analysed, provenance=self.provenance, **columns)

    def extend(self, columns: Mapping[str, NDArray[Any]]) -> None:
        rows = slice(self.analysed, self.analysed + len(columns["face"]))
        for name, column in self.columns.items():
            column[rows] = columns[name]
        self.analysed = rows.stop

    def save(self, folder: Path) -> None:
        measured = {name: column[: self.analysed] for name, column in self.columns.items()}
        SIGNALS_FORMAT.write(
            folder / SIGNALS_FILE, {"time_s": self.times.starts, **measured}, self.provenance
        )


def load_signals(folder: Path, embedding: bool = False) -> Signals | None:
    """The signals without the bulky geometry and, unless it is asked for, the embedding."""
    if not (folder / SIGNALS_FILE).exists():
        return None
    with SIGNALS_FORMAT.open(folder / SIGNALS_FILE) as stored:
        times, analysed = (
            validate_frame_times(stored.read("time_s")),
            len(stored.read("visibility")),
        )
        signals = replace(Signals.unmeasured(times), analysed=analysed, origin=_origin(stored))
        for name in SHAPES:
            _fill(getattr(signals, name)[:analysed], stored, name)
        if not embedding:
            return signals
        if signals.table_measure:
            return replace(signals, embedding=_nothing("embedding", len(times)))
        features = np.full((len(times), 2, EMBEDDING_SIZE), np.nan, np.float16)
        _fill(features[:analysed], stored, "embedding")
        return replace(signals, embedding=features)


def load_action_units(folder: Path) -> NDArray[np.float32]:
    with SIGNALS_FORMAT.open(folder / SIGNALS_FILE) as stored:
        shape = len(stored.read("time_s")), len(stored.metadata[ACTION_UNITS])
        return stored.read(ACTION_UNITS).reshape(shape)


def _origin(stored: StoredArrays) -> dict[str, Any]:
    """The parts that are acted on must be what they are taken for."""
    origin = stored.metadata
    if "measure" in origin:
        LidMeasure(origin["measure"])
    for names in origin.get("models", []), origin.get(ACTION_UNITS, []):
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            raise TypeError("not a list of names")
    return origin


def _fill(column: NDArray[Any], stored: StoredArrays, name: str) -> None:
    """Another tool's signals have only the columns that it measures."""
    if name in stored or "measure" not in stored.metadata:
        column[:] = stored.read(name).reshape(column.shape)


def _nothing(name: str, frames: int) -> NDArray[Any]:
    """A column of NaN that takes no memory."""
    shape, dtype = COLUMNS[name]
    return np.broadcast_to(np.array(np.nan, dtype), (frames, *shape))


class GeometryReader:
    """Reads the geometry a block at a time, and keeps no file open that would stop a new one."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / SIGNALS_FILE
        self._block: tuple[int, list[NDArray[np.float32]]] | None = None

    def clear_cache(self) -> None:
        self._block = None

    def at(self, frame: int) -> FaceGeometry | None:
        number, row = divmod(frame, CHUNK_ROWS)
        block = self._block
        if block is None or block[0] != number:
            block = self._block = number, self._read(number)
        _, columns = block
        if not columns or row >= len(columns[0]):
            return None
        face, eyes, lids, irises = (column[row] for column in columns)
        if np.isnan(face[0]):
            return None
        centres = eyes[:, :2]
        return FaceGeometry(
            face, eyes, lids + centres[:, None], irises + np.pad(centres, ((0, 0), (0, 1)))
        )

    def _read(self, number: int) -> list[NDArray[np.float32]]:
        rows = slice(number * CHUNK_ROWS, (number + 1) * CHUNK_ROWS)
        try:
            with SIGNALS_FORMAT.open(self._path) as stored:
                count = len(stored.read("face", rows))
                return [
                    stored.read(name, rows).astype(np.float32).reshape(count, *COLUMNS[name][0])
                    for name in GEOMETRY
                ]
        except LidwatchError:
            return []  # The picture is worth showing without its overlay.
