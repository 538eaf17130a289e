"""Named arrays and a JSON description in one HDF5 file, checksummed and replaced atomically."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from .errors import LidwatchError
from .files import replacing

CHUNK_ROWS = 2048


class DamagedFileError(LidwatchError):
    pass


@dataclass(frozen=True)
class StoredArrays:
    _file: h5py.File
    about: dict[str, Any]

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
        return array[rows]


@dataclass(frozen=True)
class ArraysFormat:
    name: str
    version: int

    def write(self, path: Path, arrays: Mapping[str, NDArray[Any]], about: dict[str, Any]) -> None:
        # Built in memory, because HDF5 does not survive a full disk cleanly.
        image = io.BytesIO()
        with h5py.File(image, "w") as file:
            file.attrs["format"] = np.bytes_(self.name)
            file.attrs["format_version"] = self.version
            described = {"about": np.frombuffer(json.dumps(about).encode(), np.uint8), **arrays}
            for name, array in described.items():
                chunks = (min(len(array), CHUNK_ROWS), *array.shape[1:]) if array.size else None
                file.create_dataset(name, data=array, chunks=chunks, fletcher32=bool(chunks))
        with replacing(path) as draft:
            draft.write_bytes(image.getbuffer())

    @contextmanager
    def reading(self, path: Path) -> Iterator[StoredArrays]:
        """Whatever is missing or misshapen inside the block is reported as damage."""
        try:
            with h5py.File(path, "r", locking=False) as file:
                if file.attrs["format"] != self.name.encode():
                    raise KeyError("format")
                if np.asarray(file.attrs["format_version"]).item() > self.version:
                    raise LidwatchError(f"{path}: was written by a newer Lidwatch")
                about = json.loads(StoredArrays(file, {}).read("about").tobytes())
                yield StoredArrays(file, about)
        except PermissionError as error:
            raise LidwatchError(f"{path}: cannot read: permission denied") from error
        except (OSError, KeyError, IndexError, ValueError, TypeError, RuntimeError) as error:
            raise DamagedFileError(f"{path}: is damaged, or is not a {self.name} file") from error
