"""Reading a zip archive (a model, a workbook, an .npz) in memory that its size bears out."""

import math
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import MALFORMED, LidwatchError
from .untrusted import readable_file_size

MAX_COMPRESSION_RATIO = 100
ALWAYS_ALLOWED_BYTES = 5_000_000
METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
"""The others are unpacked whole, however little is asked for."""
ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    SyntaxError,
    TokenError,
    *MALFORMED,
)
"""What a damaged archive raises, or the XML, JSON or arrays in it."""


class Archive(zipfile.ZipFile):
    """Members are only ever read into memory, so their names lead nowhere."""

    @classmethod
    def open_checked(cls, path: Path, max_bytes: int, remedy: str = "") -> "Archive":
        packed = readable_file_size(path)
        archive = cls(path)
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > max_bytes:
            cause = f"unpacks to over {max_bytes // 10**6:,} MB"
        elif unpacked > max(ALWAYS_ALLOWED_BYTES, MAX_COMPRESSION_RATIO * packed):
            cause = f"unpacks to over {MAX_COMPRESSION_RATIO} times its size"
        elif any(member.compress_type not in METHODS for member in archive.infolist()):
            cause = "is damaged, or is packed by another method than deflate"
        else:
            return archive
        archive.close()
        raise LidwatchError(f"{path}: {cause}{remedy}")

    def read(self, name: str | zipfile.ZipInfo, pwd: bytes | None = None) -> bytes:
        """Unpacks no more than the member declares, which reading to its end would."""
        info = self.getinfo(name) if isinstance(name, str) else name
        with self.open(info, pwd=pwd) as member:
            return member.read(info.file_size)

    def read_array(self, name: str) -> NDArray[Any]:
        """NumPy makes room for what the header declares, so that is checked first."""
        npy = np.lib.format
        with self.open(name) as member:
            short = npy.read_magic(member) == (1, 0)
            read_header = npy.read_array_header_1_0 if short else npy.read_array_header_2_0
            shape, _, kind = read_header(member)
            room = self.getinfo(name).file_size - member.tell()
            if math.prod(shape) * kind.itemsize != room or not kind.itemsize:
                raise ValueError(f"{name} is not of the size that it declares")
            member.seek(0)
            return npy.read_array(member, allow_pickle=False)
