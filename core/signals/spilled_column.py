"""Keep a bulky signal in a temporary file, so that a long analysis needs little memory."""

import math
import weakref
from collections.abc import Iterator
from copy import copy
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..utils import wrap_os_error
from .intervals import IndexArray
from .specs import SignalSpec


class SpilledColumn:
    """A signal whose rows are read and written by index, like an array's. Unwritten rows are NaN.

    It is not a memory map, which would crash the program if a network share went away.
    """

    def __init__(self, spec: SignalSpec, frames: int, folder: Path) -> None:
        self.shape, self.dtype = (frames, *spec.shape), np.dtype(spec.dtype)
        self._spec, self._folder, self._written = spec, folder, np.zeros(frames, bool)
        self._row_bytes = math.prod(spec.shape) * self.dtype.itemsize
        with wrap_os_error(folder, "write"):
            self._file = TemporaryFile(dir=folder)  # noqa: SIM115 (it lasts as long as the column)
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | IndexArray) -> NDArray[Any]:
        frames = self._list_frames(rows)
        values = self._spec.allocate(len(frames))
        with wrap_os_error(self._folder, "read"):
            for run in self._seek_runs(frames):
                self._file.readinto(values[run].data)
        values[~self._written[frames]] = np.nan
        return values

    def __setitem__(self, rows: slice | IndexArray, values: NDArray[Any]) -> None:
        frames, values = self._list_frames(rows), np.ascontiguousarray(values, self.dtype)
        with wrap_os_error(self._folder, "write"):
            for run in self._seek_runs(frames):
                self._file.write(values[run].data)
            self._file.flush()
        self._written[frames] = True

    def head(self, frames: int) -> Self:
        """Return the first rows, without reading them. They last as long as this column."""
        head = copy(self)
        head.shape = frames, *self._spec.shape
        return head

    def _list_frames(self, rows: slice | IndexArray) -> IndexArray:
        return np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows

    def _seek_runs(self, frames: IndexArray) -> Iterator[slice]:
        """Yield each run of consecutive `frames`, with the file at the first of them."""
        starts = np.flatnonzero(np.diff(frames, prepend=-2) != 1).tolist()
        for first, stop in pairwise([*starts, len(frames)]):
            self._file.seek(int(frames[first]) * self._row_bytes)
            yield slice(first, stop)
