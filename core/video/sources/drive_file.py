"""Read and write `.drive` files, which list the parts of a drive in JSON.

Format 1 names the parts, which play end to end. Format 2 adds the gap or overlap before each, and
the drive's other cameras.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from ...utils import (
    MALFORMED,
    LidwatchError,
    atomic_write,
    is_relative_name,
    regular_file_size,
    wrap_os_error,
)
from ..recording import SideCamera
from ..times import MAX_DURATION_S, FrameTimes
from .kinds import DRIVE_SUFFIX, is_drive

FORMAT, VERSION = "Lidwatch drive", 2
MAX_BYTES, MAX_PARTS = 4 * 10**6, 5000


@dataclass(frozen=True)
class Part:
    """One file of a drive, and how it follows the one before."""

    path: Path
    gap_s: float = 0.0
    """How long nothing was recorded before it."""
    overlap_s: float = 0.0
    """How much of its start the part before has shown. A file's streams may differ in rate."""

    def count_repeats(self, times: FrameTimes) -> int:
        """Return how many frames lie in the overlap, given the times of one of its streams."""
        return int(times.starts.searchsorted(self.overlap_s - times.interval / 2))


@dataclass(frozen=True)
class DriveFile:
    """The contents of a `.drive` file."""

    parts: Sequence[Part]
    cameras: Sequence[SideCamera] = ()


class _Version(msgspec.Struct):
    version: float = VERSION


class _StoredPart(msgspec.Struct):
    path: str
    gap_s: Annotated[float, Meta(ge=0, le=MAX_DURATION_S)] = 0.0
    overlap_s: Annotated[float, Meta(ge=0, le=MAX_DURATION_S)] = 0.0


class _StoredCamera(msgspec.Struct):
    name: str
    path: str
    offset_s: Annotated[float, Meta(ge=-MAX_DURATION_S, le=MAX_DURATION_S)] = 0.0


class _Stored(msgspec.Struct, omit_defaults=True):
    parts: Annotated[list[str | _StoredPart], Meta(min_length=1)]
    cameras: list[_StoredCamera] = []


def check_drive_name(path: Path, parts: Sequence[Path]) -> bool:
    """Raise `LidwatchError` unless `path` can join these parts. Return whether it does already."""
    if not is_drive(path):
        raise LidwatchError(f"{path}: the name of a joined drive must end in {DRIVE_SUFFIX}")
    if len(parts) > MAX_PARTS:
        raise LidwatchError(f"{path}: a drive may have {MAX_PARTS:,} parts at most")
    for part in parts:
        with wrap_os_error(part, "read"):
            part.stat()
        if is_drive(part):
            raise LidwatchError(f"{part}: is a joined drive itself; name its parts instead")
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        return False
    # Replacing the list would leave its review without a recording.
    if [each.resolve() for each in read_drive(path)] != [each.resolve() for each in parts]:
        raise LidwatchError(f"{path}: already joins other parts; choose another name")
    return True


def write_drive(
    path: Path, parts: Sequence[Path | Part], cameras: Sequence[SideCamera] = ()
) -> None:
    """Write a `.drive` file. One that joins these parts already is kept, as its review needs it.

    A part that is given as a path follows the one before directly.
    """
    placed = [part if isinstance(part, Part) else Part(part) for part in parts]
    if check_drive_name(path, [part.path for part in placed]):
        return

    def name(target: Path) -> str:
        try:
            return Path(os.path.relpath(target.resolve(), path.parent.resolve())).as_posix()
        except ValueError:
            raise LidwatchError(f"{path}: must be on the same disk as its parts") from None

    stored = _Stored(
        [_StoredPart(name(p.path), round(p.gap_s, 6), round(p.overlap_s, 6)) for p in placed],
        [_StoredCamera(each.name, name(each.path), round(each.offset_s, 6)) for each in cameras],
    )
    listed: dict[str, Any] = {"format": FORMAT, "version": VERSION, **msgspec.to_builtins(stored)}
    with atomic_write(path) as draft:
        draft.write_text(json.dumps(listed, indent=2) + "\n", encoding="utf-8")


def read_drive_file(path: Path) -> DriveFile:
    """Read a `.drive` file of either format."""
    regular_file_size(path)
    with wrap_os_error(path, "read"), path.open("rb") as file:
        text = file.read(MAX_BYTES)
    try:
        listed = json.loads(text)  # Unlike msgspec, it accepts a byte order mark.
        if msgspec.convert(listed, _Version).version > VERSION:
            raise LidwatchError(f"{path}: was written by a newer Lidwatch; upgrade to open it")
        stored = msgspec.convert(listed, _Stored)
    except MALFORMED as error:
        raise LidwatchError(f"{path}: is not JSON with a list of parts") from error
    if len(stored.parts) > MAX_PARTS:
        raise LidwatchError(f"{path}: a drive may have {MAX_PARTS:,} parts at most")

    def locate(name: str, is_part: bool) -> Path:
        # An untrusted file must not lead to a server, nor back to itself.
        if not is_relative_name(name) or (is_part and is_drive(Path(name))):
            raise LidwatchError(f"{path}: {name!r:.200} is not a relative path to a recording")
        return path.parent / name

    entries = (_StoredPart(each) if isinstance(each, str) else each for each in stored.parts)
    parts = [Part(locate(each.path, True), each.gap_s, each.overlap_s) for each in entries]
    cameras = [
        SideCamera(each.name, locate(each.path, False), None, each.offset_s)
        for each in stored.cameras
    ]
    return DriveFile([Part(parts[0].path), *parts[1:]], cameras)


def read_drive(path: Path) -> list[Path]:
    """Return the paths of the parts in a `.drive` file, in order."""
    return [part.path for part in read_drive_file(path).parts]
