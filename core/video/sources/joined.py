"""Play the parts of a drive that the camera split as one recording."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...utils import LidwatchError
from ..recording import DecodedFrame, Decoder, Recording, Seam
from ..times import MAX_DURATION_S, FrameTimes
from .drive_file import DriveFile, Part
from .metadata import common_driver_id
from .placement import find_start_clocks
from .stills import combine_fingerprint

MAX_CLOCK_ERROR_S = 5
"""Clock times in files are rough, so only a part that is further from its own is reported."""
STREAM_LENGTHS_DIFFER_S = 1


@dataclass(frozen=True, eq=False)
class PlacedPart:
    """A part of a joined drive, and where its frames lie in it."""

    recording: Recording
    first: int
    """The drive's number of the first frame that this part shows."""
    skipped: int
    """How many of its own frames come before that one."""

    @property
    def offset(self) -> int:
        """What to add to one of its frame numbers to get the drive's."""
        return self.first - self.skipped


class PartsDecoder(Decoder):
    """Decodes the parts as one recording, with only one part open at a time."""

    def __init__(self, parts: Sequence[PlacedPart], threads: bool) -> None:
        self._parts, self._threads = parts, threads
        self._firsts = [part.first for part in parts]
        self._part, self._decoder = parts[0], parts[0].recording.decoder(threads)

    def close(self) -> None:
        self._decoder.close()

    def step_towards(self, number: int) -> DecodedFrame:
        part = self._parts[max(bisect_right(self._firsts, number) - 1, 0)]
        if part is not self._part:
            self._decoder.close()
            self._part, self._decoder = part, part.recording.decoder(self._threads)
        while True:
            reached, frame = self._decoder.step_towards(number - part.offset)
            if reached >= part.skipped:
                return reached + part.offset, frame


@dataclass(frozen=True, eq=False, kw_only=True)
class JoinedDrive(Recording):
    """A recording made of other recordings. A gap between two is a hole in its times."""

    placed: tuple[PlacedPart, ...]

    @property
    def parts(self) -> tuple[Recording, ...]:
        return tuple(part.recording for part in self.placed)

    def decoder(self, threads: bool = True) -> PartsDecoder:
        return PartsDecoder(self.placed, threads)

    @property
    def keyframes(self) -> NDArray[np.integer]:
        each = (np.maximum(p.recording.keyframes + p.offset, p.first) for p in self.placed)
        return np.unique(np.concatenate(list(each)))


def check_joinable(parts: Sequence[Recording]) -> None:
    """Raise `LidwatchError` unless the parts' pictures have one size and rotation."""
    first = parts[0]
    for part in parts:
        if replace(part.display, sensor_bits=first.display.sensor_bits) != first.display:
            raise LidwatchError(f"{part.path}: differs from {first.path.name} in size or rotation")


def join_parts(path: Path, listed: DriveFile, parts: Sequence[Recording]) -> JoinedDrive:
    """Join the opened parts of a `.drive` file into one recording."""
    check_joinable(parts)
    hashes = [part.fingerprint.encode() for part in parts]
    shown = [pair for pair in zip(parts, listed.parts, strict=True) if _adds_frames(path, *pair)]
    parts, entries = zip(*shown, strict=True)
    skips = [entry.count_repeats(part.times) for part, entry in shown]
    starts, zeros_s, end_s = [], [], 0.0
    for part, entry, skip in zip(parts, entries, skips, strict=True):
        zeros_s.append(end_s + entry.gap_s - part.times.starts.item(skip))
        starts.append(part.times.starts[skip:] + zeros_s[-1])
        end_s = zeros_s[-1] + part.times.duration
    if end_s > MAX_DURATION_S:
        raise LidwatchError(f"{path}: a drive may span a week at most")
    times = FrameTimes(np.concatenate(starts))
    firsts = accumulate(map(len, starts[:-1]), initial=0)
    placed = tuple(map(PlacedPart, parts, firsts, skips))
    seams = tuple(
        Seam(p.first, p.recording.path.name, entry.gap_s, p.recording.times.starts.item(p.skipped))
        for p, entry in zip(placed[1:], entries[1:], strict=True)
    )
    clocks = find_start_clocks(parts)
    driver_id, driver_warnings = common_driver_id(part.driver_id for part in parts)
    warnings = (
        *(f"{part.path.name}: {warning}" for part in parts for warning in part.warnings),
        *_compare_with_clocks(parts, clocks, zeros_s),
        *driver_warnings,
    )
    other_streams = (camera._replace(path=path.absolute()) for camera in parts[0].side_cameras)
    return JoinedDrive(
        path=path.absolute(),
        times=times,
        synthetic=any(part.synthetic for part in parts),
        warnings=warnings,
        fingerprint=combine_fingerprint(hashes, times),
        display=max(parts, key=lambda part: part.display.sensor_bits or 16).display,
        clock_start=clocks[0],
        clock_from_name=parts[0].clock_from_name,
        fps=next((part.fps for part in parts if part.fps), None),
        has_own_times=all(part.has_own_times for part in parts),
        ratings=tuple(
            (scale, max(start + part.offset, part.first), end + part.offset, value)
            for part in placed
            for scale, start, end, value in part.recording.ratings
            if end >= part.skipped
        ),
        driver_id=driver_id,
        stream=parts[0].stream,
        stream_count=min(part.stream_count for part in parts),
        side_cameras=(*other_streams, *listed.cameras),
        seams=seams,
        placed=placed,
    )


def restore_reviewed_times(recording: Recording, times: FrameTimes, fingerprint: str) -> Recording:
    """Return a drive with a review's `times`, if its parts at those times have this fingerprint.

    An earlier Lidwatch timed some parts otherwise, such as one whose clock restarts.
    """
    if not isinstance(recording, JoinedDrive) or len(times) != len(recording.times):
        return recording
    hashes = [part.fingerprint.encode() for part in recording.parts]
    end_to_end = not any(seam.gap_s or seam.overlap_s for seam in recording.seams)
    if end_to_end and combine_fingerprint(hashes, times) == fingerprint:
        return replace(recording, times=times, fingerprint=fingerprint)
    return recording


def _adds_frames(drive: Path, part: Recording, entry: Part) -> bool:
    """Return False for a part that is skipped whole, as a camera's locked copy of a file is."""
    if entry.overlap_s > part.times.duration + STREAM_LENGTHS_DIFFER_S:
        raise LidwatchError(f"{part.path}: is shorter than when {drive.name} was written")
    return entry.count_repeats(part.times) < len(part.times)


def _compare_with_clocks(
    parts: Sequence[Recording], clocks: Sequence[datetime | None], zeros_s: Sequence[float]
) -> Iterator[str]:
    """Yield one warning if some parts do not lie where their clocks would put them."""
    misses = []
    for number in range(1, len(parts)):
        before, clock = clocks[number - 1], clocks[number]
        if before and clock:
            apart_s = (clock - before).total_seconds()
            if abs(apart_s - zeros_s[number] + zeros_s[number - 1]) > MAX_CLOCK_ERROR_S:
                misses.append((number, apart_s - parts[number - 1].times.duration))
    if misses:
        number, gap_s = misses[0]
        more = f" The same goes for {len(misses) - 1:,} more." if misses[1:] else ""
        yield (
            f"By their clocks, {parts[number].path.name} starts {abs(gap_s):,.0f} s"
            f" {'after' if gap_s > 0 else 'before'} {parts[number - 1].path.name} ends. They are"
            f" joined end to end, so later clock times may be wrong.{more}"
        )
