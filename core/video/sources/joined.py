"""Join the parts of a drive that the camera split. A `.drive` file lists them in JSON."""

import json
import os
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...utils import (
    MALFORMED,
    LidwatchError,
    atomic_write,
    is_relative_name,
    regular_file_size,
    wrap_os_error,
)
from ..recording import DecodedFrame, Decoder, Recording
from ..times import FrameTimes
from .kinds import DRIVE_SUFFIX, is_drive
from .metadata import common_driver_id
from .stills import combine_fingerprint

FORMAT, VERSION = "Lidwatch drive", 1
MAX_BYTES, MAX_PARTS = 10**6, 5000
MAX_CLOCK_GAP_S = 5
"""Clock times in files are rough, so only a larger gap or overlap between parts is reported."""


class _Version(msgspec.Struct):
    version: float = VERSION


class _Parts(msgspec.Struct):
    parts: Annotated[list[str], msgspec.Meta(min_length=1)]


class PartsDecoder(Decoder):
    """Decodes the parts as one recording, with only one part open at a time."""

    def __init__(self, parts: Sequence[Recording], threads: bool) -> None:
        self._parts, self._firsts, self._threads = parts, _first_frames(parts), threads
        self._part, self._decoder = 0, parts[0].decoder(threads)

    def close(self) -> None:
        self._decoder.close()

    def step_towards(self, number: int) -> DecodedFrame:
        part = max(bisect_right(self._firsts, number) - 1, 0)
        if part != self._part:
            self._decoder.close()
            self._part, self._decoder = part, self._parts[part].decoder(self._threads)
        reached, frame = self._decoder.step_towards(number - self._firsts[part])
        return self._firsts[part] + reached, frame


@dataclass(frozen=True, eq=False, kw_only=True)
class JoinedDrive(Recording):
    """A recording made of other recordings, played end to end."""

    parts: tuple[Recording, ...]

    def decoder(self, threads: bool = True) -> PartsDecoder:
        return PartsDecoder(self.parts, threads)

    @property
    def keyframes(self) -> NDArray[np.integer]:
        placed = zip(self.parts, _first_frames(self.parts), strict=True)
        return np.concatenate([part.keyframes + first for part, first in placed])


def join_parts(path: Path, parts: Sequence[Recording]) -> JoinedDrive:
    """Join opened parts into one recording, with a warning if their clocks do not follow on."""
    first = parts[0]
    for part in parts:
        if replace(part.display, sensor_bits=first.display.sensor_bits) != first.display:
            raise LidwatchError(f"{part.path}: differs from {first.path.name} in size or rotation")
    offsets = accumulate((part.times.duration for part in parts[:-1]), initial=0.0)
    starts = [part.times.starts + offset for part, offset in zip(parts, offsets, strict=True)]
    times = FrameTimes(np.concatenate(starts))
    warnings = [f"{part.path.name}: {warning}" for part in parts for warning in part.warnings]
    for one, other in pairwise(parts):
        if one.clock_start and other.clock_start:
            gap_s = (other.clock_start - one.clock_start).total_seconds() - one.times.duration
            if abs(gap_s) > MAX_CLOCK_GAP_S:
                warnings.append(
                    f"By their clocks, {other.path.name} starts {abs(gap_s):,.0f} s"
                    f" {'after' if gap_s > 0 else 'before'} {one.path.name} ends."
                    " They are joined end to end."
                )
    driver_id, driver_warnings = common_driver_id(part.driver_id for part in parts)
    deepest = max(parts, key=lambda part: part.display.sensor_bits or 16)
    return JoinedDrive(
        path=path.absolute(),
        times=times,
        synthetic=any(part.synthetic for part in parts),
        warnings=(*warnings, *driver_warnings),
        fingerprint=combine_fingerprint((part.fingerprint.encode() for part in parts), times),
        display=deepest.display,
        clock_start=first.clock_start,
        fps=next((part.fps for part in parts if part.fps), None),
        ratings=tuple(
            (scale, offset + start, offset + end, value)
            for part, offset in zip(parts, _first_frames(parts), strict=True)
            for scale, start, end, value in part.ratings
        ),
        driver_id=driver_id,
        parts=tuple(parts),
    )


def write_drive(path: Path, parts: Sequence[Path]) -> None:
    """Write a `.drive` file that lists `parts` by their relative paths."""
    if not is_drive(path):
        raise LidwatchError(f"{path}: the name of a joined drive must end in {DRIVE_SUFFIX}")
    for part in parts:
        with wrap_os_error(part, "read"):
            part.stat()
        if is_drive(part):
            raise LidwatchError(f"{part}: is a joined drive itself; name its parts instead")
    try:
        names = [Path(os.path.relpath(part.resolve(), path.parent.resolve())) for part in parts]
    except ValueError:
        raise LidwatchError(f"{path}: must be on the same disk as its parts") from None
    # Replacing the list would leave its review without a recording.
    if os.path.exists(path) and _resolve_all(read_drive(path)) != _resolve_all(parts):  # noqa: PTH110
        raise LidwatchError(f"{path}: already joins other parts; choose another name")
    listed = {"format": FORMAT, "version": VERSION, "parts": [n.as_posix() for n in names]}
    with atomic_write(path) as draft:
        draft.write_text(json.dumps(listed, indent=2) + "\n", encoding="utf-8")


def read_drive(path: Path) -> list[Path]:
    """Return the paths of the parts in a `.drive` file, in order."""
    regular_file_size(path)
    with wrap_os_error(path, "read"), path.open("rb") as file:
        text = file.read(MAX_BYTES)
    try:
        listed = json.loads(text)  # Unlike msgspec, it accepts a byte order mark.
        if msgspec.convert(listed, _Version).version > VERSION:
            raise LidwatchError(f"{path}: was written by a newer Lidwatch; upgrade to open it")
        names = msgspec.convert(listed, _Parts).parts
    except MALFORMED as error:
        raise LidwatchError(f"{path}: is not JSON with a list of parts") from error
    if len(names) > MAX_PARTS:
        raise LidwatchError(f"{path}: a drive may have {MAX_PARTS:,} parts at most")
    # An untrusted file must not lead to a server, nor back to itself.
    for name in names:
        if not is_relative_name(name) or is_drive(Path(name)):
            raise LidwatchError(f"{path}: {name!r:.200} is not a relative path to a recording")
    return [path.parent / name for name in names]


def _resolve_all(paths: Sequence[Path]) -> list[Path]:
    return [path.resolve() for path in paths]


def _first_frames(parts: Sequence[Recording]) -> list[int]:
    return list(accumulate((len(part.times) for part in parts[:-1]), initial=0))
