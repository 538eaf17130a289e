"""Store named arrays with JSON metadata in one HDF5 file, checksummed and replaced atomically.

A file may come from anyone, so reading checks for all that could crash or hang the HDF5 library,
exhaust memory or lead into another file.
"""

import errno
import io
import json
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Protocol

import h5py
import numpy as np
from numpy.typing import NDArray

from .errors import MALFORMED, LidwatchError, NewerFormatError
from .files import atomic_write, is_irregular

CHUNK_ROWS = 2048
BLOCK_ROWS = 32 * CHUNK_ROWS
"""How many rows of a large array are copied at a time."""
CHECKSUM_BYTES = 4
METADATA_DATASET = "about"
MAX_JSON_DEPTH = 20
LAYOUT = "v110", "v110"
"""The oldest HDF5 file layout that also checksums its internal structures."""
HDF5_ERRORS = OSError, RuntimeError, *MALFORMED
"""What h5py raises on a damaged file."""
_DAMAGE_CODES = errno.EINVAL, errno.ENOENT
"""A damaged address, or no file. After any other system error the file may well be whole."""


class DamagedFileError(LidwatchError):
    """A stored file is corrupt, or is not in the expected format."""


class Rows(Protocol):
    """An array, or something on disk that gives one a slice of rows at a time."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype: ...

    def __getitem__(self, rows: slice, /) -> NDArray[Any]: ...


class _DeferringFile(io.FileIO):
    """A file that raises a failure to write only on exit: HDF5 does not survive a full disk."""

    error: OSError | None = None

    def write(self, content: Any, /) -> int:
        rest = memoryview(content).cast("B")
        size = len(rest)
        with self._deferring():
            while rest and not self.error:
                rest = rest[super().write(rest) :]
        return size

    def truncate(self, size: int | None = None, /) -> int:
        with self._deferring():
            return super().truncate(size)
        return 0

    def __exit__(self, *_: object) -> None:
        self.close()
        if self.error:
            raise self.error

    @contextmanager
    def _deferring(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = self.error or error


@dataclass(frozen=True)
class StoredArrays:
    """The contents of an open arrays file. Iterating over it gives the arrays' names."""

    _file: h5py.File
    metadata: dict[str, Any]

    def __contains__(self, name: str) -> bool:
        return name in self._file

    def __iter__(self) -> Iterator[str]:
        return map(str, self._file)

    def read(self, name: str, rows: slice = slice(None)) -> NDArray[Any]:
        """Return `rows` of an array. If it is missing, the file is reported as damaged."""
        # HDF5 can point into other files, which an untrusted file must not make us read.
        if not isinstance(self._file.get(name, getlink=True), h5py.HardLink):
            raise KeyError(name)
        array = self._file[name]
        if not isinstance(array, h5py.Dataset) or array.external or array.is_virtual:
            raise KeyError(name)
        if not _is_safe_to_read(array, rows, self._file.id.get_filesize()):
            raise ValueError(f"{name} is not a plain array")
        return array[rows]


@dataclass(frozen=True)
class ArraysFormat:
    """One kind of arrays file, identified by the name and version that are stored in it.

    Adding an array needs no new version: old readers ignore it, and new ones check for it first.
    """

    name: str
    version: int

    def write(self, path: Path, arrays: Mapping[str, Rows], metadata: dict[str, Any]) -> None:
        """Write numeric arrays and JSON-serialisable metadata into an existing folder."""
        # A missing folder may be on a disconnected share, and must not be created again.
        with (
            atomic_write(path, make_folder=False) as draft,
            _DeferringFile(draft, "w+") as raw,
            h5py.File(raw, "w", libver=LAYOUT) as file,
        ):
            file.attrs["format"] = np.bytes_(self.name)
            file.attrs["format_version"] = self.version
            encoded = np.frombuffer(json.dumps(metadata).encode(), np.uint8)
            for name, array in {METADATA_DATASET: encoded, **arrays}.items():
                if raw.error:
                    break
                count, *row = shape = array.shape
                chunks = (min(count, CHUNK_ROWS), *row) if all(shape) else None
                dataset = file.create_dataset(
                    name, shape, array.dtype, chunks=chunks, fletcher32=bool(chunks)
                )
                for first in range(0, count if chunks else 0, BLOCK_ROWS):
                    rows = slice(first, first + BLOCK_ROWS)
                    dataset[rows] = array[rows]

    def refuse_newer(self, path: Path) -> None:
        """Raise `NewerFormatError` if a newer Lidwatch wrote the file. Damage is ignored."""
        with suppress(DamagedFileError), self.open(path):
            pass

    @contextmanager
    def open(self, path: Path) -> Iterator[StoredArrays]:
        """Open a file to read. A `MALFORMED` error inside the block becomes `DamagedFileError`."""
        if is_irregular(path):
            raise DamagedFileError(f"{path}: is a link or a special file, not a {self.name} file")
        try:
            # Given a path, HDF5 refuses a file that this process has open with other options.
            with path.open("rb", buffering=0) as raw, h5py.File(raw, "r", locking=False) as file:
                if _read_attribute(file, "format") != self.name.encode():
                    raise KeyError("format")
                if (version := _read_attribute(file, "format_version")) > self.version:
                    raise NewerFormatError(path, version)
                metadata = json.loads(StoredArrays(file, {}).read(METADATA_DATASET).tobytes())
                if not isinstance(metadata, dict) or _nesting_depth(metadata) > MAX_JSON_DEPTH:
                    raise TypeError(METADATA_DATASET)
                yield StoredArrays(file, metadata)
        except HDF5_ERRORS as error:
            if isinstance(error, OSError) and error.errno and error.errno not in _DAMAGE_CODES:
                cause = os.strerror(error.errno).lower()
                raise LidwatchError(f"{path}: cannot read: {cause}") from error
            raise DamagedFileError(f"{path}: is damaged, or is not a {self.name} file") from error


def has_short_chunk(array: h5py.Dataset, rows: slice, min_bytes: int) -> bool:
    """Return whether any chunk of `rows` is stored in under `min_bytes`, which can crash HDF5."""
    if not (chunks := array.chunks):
        return False
    corners = [range(0, side, step) for side, step in zip(array.shape, chunks, strict=True)]
    first, stop, _ = rows.indices(len(array))
    corners[0] = range(first - first % chunks[0], stop, chunks[0])
    # Asking for a chunk's size walks the whole index. Reading it into a small buffer does not.
    small_buffer, dataset = bytearray(min_bytes - 1), array.id
    for corner in product(*corners):
        with suppress(*HDF5_ERRORS):
            dataset.read_direct_chunk(corner, out=small_buffer)
            return True
    return False


def _is_safe_to_read(array: h5py.Dataset, rows: slice, file_bytes: int) -> bool:
    """Check that the array is numeric and fully stored, so a small file is never a large array."""
    properties = array.id.get_create_plist()
    filters = {properties.get_filter(number)[0] for number in range(properties.get_nfilters())}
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
    array.id.chunk_iter(chunks.append)  # For all rows, one walk of the index is faster.
    return all(chunk.size >= whole_bytes for chunk in chunks)


def _read_attribute(file: h5py.File, name: str) -> Any:
    """Read an integer or a fixed-length string. A damaged variable-length one can hang HDF5."""
    stored = file.attrs.get_id(name)
    if stored.shape != () or stored.dtype.kind not in "iuS":
        raise TypeError(name)
    return np.asarray(file.attrs[name]).item()


def _nesting_depth(value: object) -> int:
    if not isinstance(value, dict | list):
        return 0
    children = value.values() if isinstance(value, dict) else value
    return 1 + max(map(_nesting_depth, children), default=0)
