"""Read and write `signals.h5`, the measurements of every frame analysed so far."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..utils import BLOCK_ROWS, CHUNK_ROWS, ArraysFormat, LidwatchError, StoredArrays
from ..video import FrameTimes
from .intervals import IndexArray
from .signals import FaceGeometry, LidMeasure, Signals
from .specs import ACTION_UNITS, GEOMETRY, MEASURED_SIGNALS, SIGNALS, STORED_SIGNALS, SignalSpec
from .spilled_column import SpilledColumn

SIGNALS_FILE = "signals.h5"
SIGNALS_FORMAT = ArraysFormat("Lidwatch signals", version=1)
MAX_RECORDING_DAYS = 31
MAX_FPS = 10_000
AHEAD = "ahead"
"""The array of the frames that were measured out of turn, and the prefix of their signals."""
BULKY = "eyes", "lids", "irises", "embedding"
"""Four fifths of what is measured, and little of it is read again while measuring."""


@dataclass(eq=False)
class StoredSignals:
    """The contents of `signals.h5` in memory, which an analysis fills from the first frame on."""

    times: FrameTimes
    provenance: dict[str, Any]
    columns: dict[str, NDArray[Any]]
    """By signal name, with a row for each frame. Another tool's table gives only some."""
    analysed: int = 0
    ahead: IndexArray = field(default_factory=lambda: np.empty(0, np.intp))
    """The later frames that have been measured out of turn, in order."""
    spilled: dict[str, SpilledColumn] = field(default_factory=dict)
    """The signals that are kept on disk instead."""

    @classmethod
    def empty(
        cls, times: FrameTimes, provenance: dict[str, Any], spill_to: Path | None = None
    ) -> "StoredSignals":
        """Allocate every stored signal, with no frame measured.

        With `spill_to`, the bulky ones are kept in temporary files in that folder.
        """
        signals = cls(times, provenance, {})
        for spec in STORED_SIGNALS:
            signals._allocate(spec, spill_to)
        return signals

    @classmethod
    def load(
        cls, folder: Path, specs: Iterable[SignalSpec] = STORED_SIGNALS, spill: bool = False
    ) -> "StoredSignals":
        """Read these signals from a review folder. One that the file lacks is all NaN.

        With `spill`, the bulky ones are kept in temporary files there.
        """
        with SIGNALS_FORMAT.open(folder / SIGNALS_FILE) as stored:
            times = validate_frame_times(stored.read("time_s"))
            # Every source measures visibility, so its length is the number of frames analysed.
            analysed, ahead = len(stored.read("visibility")), _read_ahead(stored)
            if analysed > len(times) or ((ahead < analysed) | (ahead >= len(times))).any():
                raise ValueError("the measured frames are out of range")
            signals = cls(times, _read_provenance(stored), {}, analysed, ahead)
            for spec in specs:
                is_stored = spec.name in stored
                if not is_stored and "measure" in signals.provenance:
                    # Nothing is added to a table's signals, so those that it lacks take no memory.
                    signals.columns[spec.name] = spec.placeholder(len(times))
                    continue
                signals._allocate(spec, folder if spill else None)
                if is_stored:
                    signals._read(stored, spec)
            return signals

    @property
    def signals(self) -> Signals:
        """The measurements, and the embedding unless it is spilled, sharing these arrays."""
        columns = {"embedding": SIGNALS["embedding"].placeholder(len(self.times))}
        for name, column in self.columns.items():
            if name != ACTION_UNITS and name not in GEOMETRY:
                columns[name] = column
        return Signals(self.times, self.analysed, columns, self.provenance, self.ahead)

    def column(self, name: str) -> NDArray[Any] | SpilledColumn:
        """Return a signal, wherever it is kept."""
        return self.spilled[name] if name in self.spilled else self.columns[name]

    def extend(self, columns: Mapping[str, NDArray[Any]]) -> None:
        """Add the rows of the next frames. A signal that is not given stays NaN."""
        rows = slice(self.analysed, self.analysed + len(columns["visibility"]))
        for name, values in columns.items():
            self.column(name)[rows] = values
        self.analysed, self.ahead = rows.stop, self.ahead[self.ahead >= rows.stop]

    def add_ahead(self, first: int, columns: Mapping[str, NDArray[Any]]) -> None:
        """Add the rows of later frames, from `first` on, until `extend` reaches them."""
        frames = first + np.arange(len(columns["visibility"]))
        for name, values in columns.items():
            self.column(name)[frames] = values
        self.ahead = np.union1d(self.ahead, frames)

    def save(self, folder: Path) -> None:
        """Replace the folder's `signals.h5` atomically."""
        arrays = {
            "time_s": self.times.starts,
            **{name: column[: self.analysed] for name, column in self.columns.items()},
            **{name: column.head(self.analysed) for name, column in self.spilled.items()},
        }
        if len(self.ahead):
            arrays[AHEAD] = self.ahead
            for name, column in (self.columns | self.spilled).items():
                arrays[f"{AHEAD}_{name}"] = column[self.ahead]
        SIGNALS_FORMAT.write(folder / SIGNALS_FILE, arrays, self.provenance)

    def _allocate(self, spec: SignalSpec, spill_to: Path | None) -> None:
        if spill_to and spec.name in BULKY:
            self.spilled[spec.name] = SpilledColumn(spec, len(self.times), spill_to)
        else:
            self.columns[spec.name] = spec.allocate(len(self.times))

    def _read(self, stored: StoredArrays, spec: SignalSpec) -> None:
        column = self.column(spec.name)
        # A spilled signal is never in memory all at once.
        step = BLOCK_ROWS if isinstance(column, SpilledColumn) else len(column)
        for first in range(0, self.analysed, step):
            stop = min(first + step, self.analysed)
            rows = slice(None) if stop - first == self.analysed else slice(first, stop)
            column[first:stop] = stored.read(spec.name, rows).reshape(stop - first, *spec.shape)
        if len(self.ahead):
            values = stored.read(f"{AHEAD}_{spec.name}")
            column[self.ahead] = values.reshape(len(self.ahead), *spec.shape)


def load_signals(folder: Path, embedding: bool = False) -> Signals | None:
    """Read a review's measurements, and the embedding if asked. None if it has no signals yet."""
    if not (folder / SIGNALS_FILE).exists():
        return None
    if not embedding:
        stored = StoredSignals.load(folder, MEASURED_SIGNALS)
        return Signals(
            stored.times, stored.analysed, stored.columns, stored.provenance, stored.ahead
        )
    with SIGNALS_FORMAT.open(folder / SIGNALS_FILE) as file:
        # Hours of NaN would be bulky too, so a file without an embedding gets the placeholder.
        extra = [SIGNALS["embedding"]] if "embedding" in file else []
    return StoredSignals.load(folder, [*MEASURED_SIGNALS, *extra]).signals


def load_action_units(folder: Path) -> NDArray[np.float32]:
    """Read OpenFace's action units: a row for each frame and a column for each unit."""
    with SIGNALS_FORMAT.open(folder / SIGNALS_FILE) as stored:
        shape = len(stored.read("time_s")), len(stored.metadata[ACTION_UNITS])
        return stored.read(ACTION_UNITS).reshape(shape)


def validate_frame_times(starts: NDArray[Any]) -> FrameTimes:
    """Check frame times that were read from a file, and raise `ValueError` if they are unusable.

    Windows are laid out in time, so absurd times would ask for absurd amounts of memory.
    """
    if starts.ndim != 1 or starts.dtype != np.float64:
        raise ValueError("the frame times are not a list of numbers")
    if not (starts[0] == 0 and (starts[1:] > starts[:-1]).all()):
        raise ValueError("the frame times do not rise from 0")
    times = FrameTimes(starts)
    if starts[-1] > MAX_RECORDING_DAYS * 86_400 or times.interval < 1 / MAX_FPS:
        raise ValueError(
            f"the frame times span over {MAX_RECORDING_DAYS} days,"
            f" or come at over {MAX_FPS:,} a second"
        )
    return times


class _CheckedProvenance(msgspec.Struct):
    """The parts of the provenance that the program acts on, with the types that they must have."""

    measure: LidMeasure | msgspec.UnsetType = msgspec.UNSET
    models: list[str] = []
    action_units: list[str] = []
    faces: int = 1


def _read_provenance(stored: StoredArrays) -> dict[str, Any]:
    msgspec.convert(stored.metadata, _CheckedProvenance)
    return stored.metadata


def _read_ahead(stored: StoredArrays) -> IndexArray:
    ahead = stored.read(AHEAD) if AHEAD in stored else np.empty(0, np.intp)
    if ahead.ndim != 1 or ahead.dtype.kind != "i" or (np.diff(ahead) < 1).any():
        raise ValueError("the frames measured out of turn are not in order")
    return ahead.astype(np.intp)


def read_rows(stored: StoredArrays, name: str, column: NDArray[Any], first: int = 0) -> None:
    """Fill a column, whose rows start at frame `first`, with what has been measured of a signal."""
    values = stored.read(name, slice(first, first + len(column)))
    column[: len(values)] = values.reshape(len(values), *column.shape[1:])
    ahead = _read_ahead(stored)
    rows = slice(*np.searchsorted(ahead, (first, first + len(column))).tolist())
    if len(frames := ahead[rows]):
        values = stored.read(f"{AHEAD}_{name}", rows)
        column[frames - first] = values.reshape(len(frames), *column.shape[1:])


class GeometryReader:
    """Reads the face geometry of any frame, for the overlay.

    It caches one block of frames, and keeps no file open, so an analysis can replace the file.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / SIGNALS_FILE
        self._block: tuple[int, dict[str, NDArray[np.float32]]] | None = None

    def clear_cache(self) -> None:
        self._block = None

    def at(self, frame: int) -> FaceGeometry | None:
        """Return a frame's geometry, or None if no face is stored for it."""
        number, row = divmod(frame, CHUNK_ROWS)
        block = self._block
        if block is None or block[0] != number:
            block = self._block = number, self._read_block(number)
        _, columns = block
        if not columns or np.isnan(columns["face"][row, 0]):
            return None
        parts = {name: column[row] for name, column in columns.items()}
        centres = parts["eyes"][:, :2]
        parts["lids"] = parts["lids"] + centres[:, None]
        parts["irises"] = parts["irises"] + np.pad(centres, ((0, 0), (0, 1)))
        return FaceGeometry(**parts)

    def _read_block(self, number: int) -> dict[str, NDArray[np.float32]]:
        try:
            with SIGNALS_FORMAT.open(self._path) as stored:
                block = {name: SIGNALS[name].allocate(CHUNK_ROWS).astype("f4") for name in GEOMETRY}
                for name, column in block.items():
                    if name in stored:
                        read_rows(stored, name, column, number * CHUNK_ROWS)
                return block
        except LidwatchError:
            return {}  # The video is worth showing without its overlay.
