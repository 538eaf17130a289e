"""Tell the kind of a recording from its path."""

import os
from pathlib import Path

HDF5_SUFFIXES = ".h5", ".hdf5"
DRIVE_SUFFIX = ".drive"


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (never raises)


def is_hdf5(path: Path) -> bool:
    return path.suffix.lower() in HDF5_SUFFIXES


def is_drive(path: Path) -> bool:
    """Return whether the path is that of a `.drive` file, which joins several recordings."""
    return path.suffix.lower() == DRIVE_SUFFIX


def is_several_files(path: Path) -> bool:
    """Return whether a recording has several files, and so must be opened to fingerprint it."""
    return is_folder(path) or is_hdf5(path) or is_drive(path)
