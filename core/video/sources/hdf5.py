"""Open frames in an HDF5 file as a recording, with times and ratings from a JSON file."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np

from ...utils import (
    CHECKSUM_BYTES,
    HDF5_ERRORS,
    Job,
    LidwatchError,
    Progress,
    has_short_chunk,
    readable_file_size,
)
from ..recording import Recording
from ..times import MAX_FRAMES, read_start_clock
from .metadata import collect_ratings, common_driver_id, metadata_path, read_metadata
from .stills import (
    StillDecoder,
    combine_fingerprint,
    interpolate_times,
    is_supported_image,
    sample_frames,
)

IMAGES_DATASET = "images"
MAX_CHUNK_BYTES = 1 << 29


class Hdf5Decoder(StillDecoder):
    """Reads images from one stacked dataset, or from a group with a dataset for each id.

    The stack or group is called `images`. If there is none, the file's root is the group.
    """

    def __init__(self, path: Path, ids: list[int]) -> None:
        self._path, self._ids = path, ids
        self._exit_stack = ExitStack()
        self._images: h5py.Group | h5py.Dataset | None = None

    def close(self) -> None:
        self._images = None
        self._exit_stack.close()

    def samples(self, number: int) -> np.ndarray | None:
        image_id, images = self._ids[number], self._open_images()
        if isinstance(images, h5py.Group):
            array, row = _get_member(self._path, images, str(image_id)), ()
        else:
            array, row = images, (image_id,)
        if not (isinstance(array, h5py.Dataset) and array.shape) or row >= array.shape[:1]:
            raise LidwatchError(f"{self._path}: has no image {image_id}, which its metadata lists")
        shape = array.shape[len(row) :]
        shape = shape[:2] if shape[2:] == (1,) else shape
        try:
            readable = is_supported_image(shape, array.dtype) and not _lacks_checksum(array, row)
            return array[row].reshape(shape) if readable else None
        except HDF5_ERRORS:
            return None

    def _open_images(self) -> h5py.Group | h5py.Dataset:
        if self._images is None:
            file = self._exit_stack.enter_context(_open_file(self._path))
            self._images = _find_images(self._path, file)
        return self._images


@dataclass(frozen=True, eq=False, kw_only=True)
class Hdf5Recording(Recording):
    """A recording that is an HDF5 file. `ids` are its image ids, in frame order."""

    ids: list[int] = field(repr=False)

    def decoder(self, threads: bool = True) -> Hdf5Decoder:
        return Hdf5Decoder(self.path, self.ids)


def read_hdf5(path: Path) -> Job[Hdf5Recording]:
    """Open an HDF5 file and the metadata beside it."""
    yield Progress("Reading the metadata", 0, 0)
    with _open_file(path) as file:
        try:
            tags = {name: _read_tag(file, name) for name in ("creation_time", "synthetic")}
        except HDF5_ERRORS as error:
            raise LidwatchError(f"{path}: is damaged") from error
        _check_image_count(path, file)
    images = read_metadata(metadata_path(path))
    ids = [image.image_id for image in images]
    stamps = np.array([image.timestamp for image in images], np.float64)
    times, warnings = interpolate_times(metadata_path(path), stamps)
    with closing(Hdf5Decoder(path, ids)) as decoder:
        display, digest = sample_frames(path, decoder, len(ids))
    if tags["creation_time"] is None:
        warnings += ("Its creation_time is not text of a fixed length, so it gives no clock time.",)
    driver_id, driver_warnings = common_driver_id(image.driver_id for image in images)
    return Hdf5Recording(
        path=path.absolute(),
        times=times,
        synthetic=tags["synthetic"] == "True",
        warnings=(*warnings, *driver_warnings),
        fingerprint=combine_fingerprint([digest], times),
        display=display,
        clock_start=read_start_clock({"creation_time": tags["creation_time"] or ""}),
        ratings=tuple(collect_ratings(images)),
        driver_id=driver_id,
        ids=ids,
    )


def _check_image_count(path: Path, file: h5py.File) -> None:
    """Refuse a file of too many images, without reading any or their metadata."""
    images = _find_images(path, file)
    with suppress(*HDF5_ERRORS):  # Reading an image reports the damage.
        if len(images) > MAX_FRAMES:
            raise LidwatchError(f"{path}: an HDF5 file may hold {MAX_FRAMES:,} images at most")


def _find_images(path: Path, file: h5py.File) -> h5py.Group | h5py.Dataset:
    images = _get_member(path, file, IMAGES_DATASET)
    return file if images is None else images


def _get_member(path: Path, group: h5py.Group, name: str) -> h5py.Group | h5py.Dataset | None:
    """Return a member of a group, refusing links, which could lead into other files."""
    link_error = LidwatchError(f"{path}: {name} is a link or lies in another file")
    try:
        if (link := group.get(name, getlink=True)) is None:
            return None
        if not isinstance(link, h5py.HardLink):
            raise link_error
        member = group[name]
        if not isinstance(member, h5py.Dataset):
            return member if isinstance(member, h5py.Group) else None
        if member.external or member.is_virtual:
            raise link_error
        if math.prod(member.chunks or ()) * member.dtype.itemsize > MAX_CHUNK_BYTES:
            raise LidwatchError(f"{path}: {name} is stored in chunks of over 512 MB")
        return member
    except HDF5_ERRORS as error:
        raise LidwatchError(f"{path}: is damaged") from error


def _lacks_checksum(array: h5py.Dataset, row: tuple[int, ...]) -> bool:
    """Return whether a chunk is too short to hold its checksum, which would crash HDF5."""
    rows = slice(row[0], row[0] + 1) if row else slice(None)
    return array.fletcher32 and has_short_chunk(array, rows, CHECKSUM_BYTES + 1)


def _read_tag(file: h5py.File, name: str) -> str | None:
    """Return an attribute as text, or None if its length is variable: damage there hangs HDF5."""
    if name not in file.attrs:
        return ""
    if file.attrs.get_id(name).dtype.kind not in "Sb":
        return None
    value = file.attrs[name]
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


@contextmanager
def _open_file(path: Path) -> Iterator[h5py.File]:
    readable_file_size(path)
    try:
        file = h5py.File(path, "r", locking=False)
    except HDF5_ERRORS as error:
        raise LidwatchError(f"{path}: is not an HDF5 file, or is damaged") from error
    with file:
        yield file
