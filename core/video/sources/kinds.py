"""Telling the kinds of recording apart by their paths."""

import os
from pathlib import Path

HDF5_SUFFIXES = ".h5", ".hdf5"
DRIVE_SUFFIX = ".drive"


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (never raises)


def is_hdf5(path: Path) -> bool:
    return path.suffix.lower() in HDF5_SUFFIXES


def is_drive(path: Path) -> bool:
    return path.suffix.lower() == DRIVE_SUFFIX


def is_several_files(path: Path) -> bool:
    """Such a recording's fingerprint is known only once it has been opened."""
    return is_folder(path) or is_hdf5(path) or is_drive(path)
