"""Read zip archives (models, workbooks, .npz) with size limits, to guard against zip bombs."""

import copy
import math
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .errors import MALFORMED, LidwatchError
from .untrusted import readable_file_size

MAX_COMPRESSION_RATIO = 100
ALWAYS_ALLOWED_BYTES = 5_000_000
"""An archive that unpacks to no more than this may have any compression ratio."""
METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
"""`zipfile` unpacks the other methods whole, however few bytes are asked for."""
BLOCK_BYTES = 1 << 18
ARCHIVE_ERRORS = (
    *MALFORMED,
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError),
    RuntimeError,  # An encrypted member, or a zip feature that Python lacks.
    *(SyntaxError, TokenError),  # Bad XML, or a bad .npy header.
)
"""What reading a damaged archive raises, or reading the XML, JSON or arrays in it."""


class Archive(zipfile.ZipFile):
    """A zip file with size checks. Members are never extracted, so their names cannot do harm."""

    @classmethod
    def open_checked(cls, path: Path, max_bytes: int, remedy: str = "") -> Self:
        """Open an archive unless it declares too much content. `remedy` ends the error message."""
        packed = readable_file_size(path)
        archive = cls(path)
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > max_bytes:
            cause = f"unpacks to over {max_bytes // 10**6:,} MB"
        elif unpacked > max(ALWAYS_ALLOWED_BYTES, MAX_COMPRESSION_RATIO * packed):
            cause = f"unpacks to over {MAX_COMPRESSION_RATIO} times its size"
        elif any(member.compress_type not in METHODS for member in archive.infolist()):
            cause = "is damaged, or is compressed by a method other than deflate"
        else:
            return archive
        archive.close()
        raise LidwatchError(f"{path}: {cause}{remedy}")

    def verify_sizes(self) -> None:
        """Raise `BadZipFile` if any member unpacks to more than it declares.

        Call this before giving the file to a library that reads members without a limit.
        """
        for member in self.infolist():
            # `zipfile` stops at the declared size, so allow one more byte and see if it comes.
            enlarged = copy.copy(member)
            enlarged.file_size += 1
            size = 0
            with self.open(enlarged) as file:
                while block := file.read(BLOCK_BYTES):
                    size += len(block)
            if size > member.file_size:
                raise zipfile.BadZipFile(f"{member.filename} is larger than it declares")

    def read(self, name: str | zipfile.ZipInfo, pwd: bytes | None = None) -> bytes:
        """Return a member's bytes, unpacking no more than it declares (unlike `ZipFile.read`)."""
        info = self.getinfo(name) if isinstance(name, str) else name
        with self.open(info, pwd=pwd) as member:
            return member.read(info.file_size)

    def read_array(self, name: str) -> NDArray[Any]:
        """Read an .npy member. Its declared shape is checked before NumPy allocates it."""
        npy = np.lib.format
        with self.open(name) as member:
            is_version_1 = npy.read_magic(member) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_version_1 else npy.read_array_header_2_0
            shape, _, dtype = read_header(member)
            data_bytes = self.getinfo(name).file_size - member.tell()
            if math.prod(shape) * dtype.itemsize != data_bytes or not dtype.itemsize:
                raise ValueError(f"{name} is not of the size that it declares")
            member.seek(0)
            return npy.read_array(member, allow_pickle=False)
