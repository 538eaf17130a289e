"""Finding the chunks of an HDF5 array that would crash the library if they were read.

Named arrays and a JSON description in one HDF5 file, checksummed and replaced atomically.
"""

import io
import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from .errors import MALFORMED, LidwatchError, NewerFormatError
from .files import atomic_write, is_irregular

CHECKSUM_BYTES = 4


def has_short_chunk(array: h5py.Dataset, rows: slice, min_bytes: int) -> bool:
    """Whether any chunk that holds those rows is stored in fewer bytes than that."""
    if not (chunks := array.chunks):
        return False
    corners = [range(0, side, step) for side, step in zip(array.shape, chunks, strict=True)]
    first, stop, _ = rows.indices(len(array))
    corners[0] = range(first - first % chunks[0], stop, chunks[0])
    # Asking for a chunk's size walks the whole index. Offering it too little room does not.
    too_little, stored = bytearray(min_bytes - 1), array.id
    for corner in product(*corners):
        with suppress(OSError, *MALFORMED):
            stored.read_direct_chunk(corner, out=too_little)
            return True
    return False


CHUNK_ROWS = 2048
MAX_JSON_DEPTH = 20
LAYOUT = "v110", "v110"
"""The oldest in which HDF5 checksums its own bookkeeping too."""


class DamagedFileError(LidwatchError):
    pass


@dataclass(frozen=True)
class StoredArrays:
    _file: h5py.File
    metadata: dict[str, Any]

    def __contains__(self, name: str) -> bool:
        return name in self._file

    def __iter__(self) -> Iterator[str]:
        return map(str, self._file)

    def read(self, name: str, rows: slice = slice(None)) -> NDArray[Any]:
        # HDF5 can point into other files, which one from a stranger must not make us read.
        if not isinstance(self._file.get(name, getlink=True), h5py.HardLink):
            raise KeyError(name)
        array = self._file[name]
        if not isinstance(array, h5py.Dataset) or array.external or array.is_virtual:
            raise KeyError(name)
        if not _is_plain(array, rows, self._file.id.get_filesize()):
            raise ValueError(f"{name} is not a plain array")
        return array[rows]


@dataclass(frozen=True)
class ArraysFormat:
    name: str
    version: int

    def write(
        self, path: Path, arrays: Mapping[str, NDArray[Any]], metadata: dict[str, Any]
    ) -> None:
        # Built in memory, because HDF5 does not survive a full disk cleanly.
        image = io.BytesIO()
        with h5py.File(image, "w", libver=LAYOUT) as file:
            file.attrs["format"] = np.bytes_(self.name)
            file.attrs["format_version"] = self.version
            described = {"about": np.frombuffer(json.dumps(metadata).encode(), np.uint8), **arrays}
            for name, array in described.items():
                chunks = (min(len(array), CHUNK_ROWS), *array.shape[1:]) if array.size else None
                file.create_dataset(name, data=array, chunks=chunks, fletcher32=bool(chunks))
        # A folder that has gone is on a share that is away, and must not be made anew.
        with atomic_write(path, make_folder=False) as draft:
            draft.write_bytes(image.getbuffer())

    def refuse_newer(self, path: Path) -> None:
        with suppress(DamagedFileError), self.open(path):
            pass

    @contextmanager
    def open(self, path: Path) -> Iterator[StoredArrays]:
        """Whatever is missing or misshapen inside the block is reported as damage."""
        if is_irregular(path):
            raise DamagedFileError(f"{path}: is a link or a special file, not a {self.name} file")
        try:
            with h5py.File(path, "r", locking=False) as file:
                if _attribute(file, "format") != self.name.encode():
                    raise KeyError("format")
                if (version := _attribute(file, "format_version")) > self.version:
                    raise NewerFormatError(path, version)
                about = json.loads(StoredArrays(file, {}).read("about").tobytes())
                if not isinstance(about, dict) or _depth(about) > MAX_JSON_DEPTH:
                    raise TypeError("about")
                yield StoredArrays(file, about)
        except PermissionError as error:
            raise LidwatchError(f"{path}: cannot read: permission denied") from error
        except (OSError, *MALFORMED) as error:
            raise DamagedFileError(f"{path}: is damaged, or is not a {self.name} file") from error


def _is_plain(array: h5py.Dataset, rows: slice, file_bytes: int) -> bool:
    """Every byte that is declared must be in the file, so a small file is never a large array."""
    plan = array.id.get_create_plist()
    filters = {plan.get_filter(number)[0] for number in range(plan.get_nfilters())}
    chunk_bytes = math.prod(array.chunks or ()) * array.dtype.itemsize
    declared_bytes = math.prod(array.shape) * array.dtype.itemsize
    return (
        array.dtype.kind in "biuf"
        and filters <= {h5py.h5z.FILTER_FLETCHER32}
        and chunk_bytes <= file_bytes
        and declared_bytes <= array.id.get_storage_size() <= file_bytes
        and _has_whole_chunks(array, rows, chunk_bytes + (CHECKSUM_BYTES if filters else 0))
    )


def _has_whole_chunks(array: h5py.Dataset, rows: slice, whole_bytes: int) -> bool:
    if not array.chunks or rows != slice(None):
        return not has_short_chunk(array, rows, whole_bytes)
    chunks = []
    array.id.chunk_iter(chunks.append)  # For all rows, one walk of the index is the quicker.
    return all(chunk.size >= whole_bytes for chunk in chunks)


def _attribute(file: h5py.File, name: str) -> Any:
    """One number or fixed string. Damage to those of varying length can make HDF5 loop."""
    stored = file.attrs.get_id(name)
    if stored.shape != () or stored.dtype.kind not in "iuS":
        raise TypeError(name)
    return np.asarray(file.attrs[name]).item()


def _depth(value: object) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
