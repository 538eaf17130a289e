"""Group a dash camera's many short files into drives, by their names and times."""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate, count, pairwise
from pathlib import Path
from typing import NamedTuple

from ..signals.face import measure_face_prominence
from ..utils import Job, LidwatchError, Progress, format_count, format_timecode
from ..video import Recording, SideCamera
from ..video.sources import (
    DRIVE_SUFFIX,
    CameraName,
    check_joinable,
    is_several_files,
    natural_key,
    parse_camera_name,
    place_beside,
    place_parts,
    probe_video,
    read_recording,
    write_drive,
)
from .batch.discovery import find_recordings
from .footage import open_or_create_review

BREAK_S = 15 * 60
"""A stop of this long ends a drive. Shorter ones, as for fuel, are gaps in it."""
GAP_S = 2
"""Clock times in files are rough, so the proposal counts only longer gaps."""
FILES_TO_LOOK_AT = 3


class CameraFile(NamedTuple):
    """One of a dash camera's files."""

    path: Path
    name: CameraName
    start: datetime
    end: datetime
    format: tuple[object, ...]


@dataclass(frozen=True)
class DriveGroup:
    """The files of one proposed drive, in order of time."""

    files: Sequence[CameraFile]
    lens: str
    """The lens that faces the driver."""

    @property
    def lenses(self) -> list[str]:
        return sorted({file.name.lens for file in self.files})

    def files_of(self, lens: str) -> list[CameraFile]:
        return [file for file in self.files if file.name.lens == lens]

    @property
    def parts(self) -> list[CameraFile]:
        """The files that show the driver."""
        return self.files_of(self.lens)

    @property
    def name(self) -> str:
        """The name of its `.drive` file, without the ending."""
        first = self.parts[0]
        return "_".join(filter(None, [first.name.device, f"{first.start:%Y-%m-%d_%H-%M-%S}"]))

    @property
    def length_s(self) -> float:
        return (max(file.end for file in self.parts) - self.parts[0].start).total_seconds()

    @property
    def gaps_s(self) -> list[float]:
        """The length of each time in which the driver was not recorded."""
        return [gap_s for *_, gap_s in self.list_parts() if gap_s]

    def list_parts(self) -> list[tuple[CameraFile, list[CameraFile], float]]:
        """Return each part, the other lenses' files that start nearest, and the gap before it."""
        parts = self.parts
        beside: list[list[CameraFile]] = [[] for _ in parts]
        halfway = [one.start + (other.start - one.start) / 2 for one, other in pairwise(parts)]
        for file in (each for each in self.files if each.name.lens != self.lens):
            beside[bisect_left(halfway, file.start)].append(file)
        ends = accumulate((part.end for part in parts), max, initial=parts[0].end)
        gaps = ((part.start - end).total_seconds() for part, end in zip(parts, ends, strict=False))
        return list(zip(parts, beside, (gap * (gap >= GAP_S) for gap in gaps), strict=True))

    def describe_files(self, lens: str) -> str:
        files = format_count(len(self.files_of(lens)), "file")
        return f"{name_lens(lens)}, {files}" if len(self.lenses) > 1 else files

    def describe_others(self) -> str:
        return "; ".join(self.describe_files(lens) for lens in self.lenses if lens != self.lens)

    def describe_gaps(self) -> str:
        gaps = self.gaps_s
        return (
            f"{format_count(len(gaps), 'gap')}, {format_length(sum(gaps))} in all" if gaps else ""
        )

    def __str__(self) -> str:
        others = self.describe_others()
        files = self.describe_files(self.lens) + (f" (beside it: {others})" if others else "")
        facts = format_length(self.length_s), files, self.describe_gaps()
        return f"{self.name}: {'; '.join(filter(None, facts))}"


class Device(NamedTuple):
    """The files of one dash camera, in order of time."""

    files: Sequence[CameraFile]
    lenses: Sequence[str]
    """With the likeliest to face the driver first."""


@dataclass(frozen=True)
class Grouping:
    """The dash cameras in a folder, whose files can be split into drives."""

    devices: Sequence[Device]

    @property
    def lenses(self) -> list[str]:
        return sorted({lens for device in self.devices for lens in device.lenses})

    def find_lens(self, typed: str) -> str:
        """Return the lens that the user has named."""
        for lens in self.lenses:
            if typed.casefold() in (lens, name_lens(lens).casefold()):
                return lens
        known = ", ".join(map(name_lens, self.lenses)) or "none"
        raise LidwatchError(f"There is no camera {typed}: the files are of {known}")

    def split(self, break_s: float = BREAK_S, lens: str | None = None) -> list[DriveGroup]:
        """Return the drives of more than one file. `lens` is the driver's, where there is one."""
        return [
            group
            for files, lenses in self.devices
            for run in _split_at_breaks(files, break_s)
            for group in _pair_lenses(run, [lens, *lenses])
            if len(group.files) > 1
        ]


class JoinedGroups(NamedTuple):
    """The `.drive` files that were written, and a sentence on each file that was left out."""

    drives: list[Path]
    problems: list[str]


def name_lens(lens: str) -> str:
    """Return a lens as it is shown to the user."""
    return f"camera {lens.upper()}" if 0 < len(lens) < 3 else lens or "main"


def format_length(seconds: float) -> str:
    return format_timecode(round(seconds), 0, short=True)


def find_camera_files(
    folder: Path, fps: float | None = None, find_driver: bool = True
) -> Job[Grouping]:
    """Find the files under a folder that may be parts of drives, and read their times.

    Files that are joined already are left out, and so are those that cannot be read. `fps` is for
    bare streams. Without `find_driver`, no picture is read, so the driver's lens is a guess.
    """
    by_device = defaultdict[tuple[Path, str], list[tuple[Path, CameraName]]](list)
    for path in (yield from find_recordings(folder)):
        if (name := parse_camera_name(path)).in_series and not is_several_files(path):
            by_device[name.folder, name.device].append((path, name))
    devices = []
    for named in (each for each in by_device.values() if len(each) > 1):
        files = yield from _read_headers(named, fps)
        devices.append(Device(files, (yield from _rank_lenses(files, fps, find_driver))))
    return Grouping(devices)


def join_groups(
    groups: Sequence[DriveGroup], out: Path | None = None, fps: float | None = None
) -> Job[JoinedGroups]:
    """Write each group's `.drive` file, and start its review with the work on its parts."""
    joined = JoinedGroups([], [])
    for done, group in enumerate(groups):
        yield Progress("Joining the drives", done, len(groups))
        try:
            path = yield from _join_group(group, fps, joined.problems)
            joined.drives.append(path)
            review, _ = yield from open_or_create_review(path, out, fps)
            review.close()
        except LidwatchError as error:
            joined.problems.append(str(error))
    return joined


def _read_headers(
    named: Sequence[tuple[Path, CameraName]], fps: float | None
) -> Job[list[CameraFile]]:
    files = []
    for done, (path, name) in enumerate(named):
        yield Progress("Reading the files' times", done, len(named))
        with suppress(LidwatchError):  # It stays a drive of its own, whose row gives the cause.
            header = probe_video(path)
            if start := header.clock_start:
                length_s = (
                    header.duration_s or (yield from read_recording(path, fps)).times.duration
                )
                end = start + timedelta(seconds=length_s)
                files.append(CameraFile(path, name, start, end, header.format))
    return sorted(files, key=lambda file: (file.start, natural_key(file.path.name)))


def _split_at_breaks(files: Iterable[CameraFile], break_s: float) -> Iterator[list[CameraFile]]:
    """Yield the runs of files between long stops, and between files that cannot be joined."""
    run: list[CameraFile] = []
    latest: dict[str, CameraFile] = {}
    end = datetime.min
    for file in files:
        follows = file.name.lens not in latest or _can_follow(latest[file.name.lens], file)
        if run and (not follows or (file.start - end).total_seconds() >= break_s):
            # Another lens's file of the same moment may have come just before this one.
            early = [
                each
                for each in run[1:]
                if each.name.lens != file.name.lens
                and (file.start - each.start).total_seconds() < GAP_S
            ]
            yield run[: len(run) - len(early)]
            run, latest = early, {each.name.lens: each for each in early}
        run.append(file)
        latest[file.name.lens], end = file, max(end, file.end)
    yield run


def _can_follow(before: CameraFile, after: CameraFile) -> bool:
    """Return whether two files of one lens can be consecutive parts.

    Files that were converted in a batch have times that are much closer than their lengths. The
    shorter length is allowed for, since the times may be those of their ends.
    """
    shorter = min(before.end - before.start, after.end - after.start)
    plausible = after.name.clock is not None or after.start - before.start >= shorter / 2
    return plausible and before.format == after.format


def _pair_lenses(files: list[CameraFile], ranked: list[str | None]) -> Iterator[DriveGroup]:
    """Yield the driver's lens with those that recorded alongside it, and so on for the rest.

    The ending that is taken for a lens may be a person's name, which only the times tell.
    """
    while files:
        lens = min((file.name.lens for file in files), key=ranked.index)
        own = [file for file in files if file.name.lens == lens]
        paired = {
            file.name.lens
            for file in files
            if file.name.lens == lens or any(o.start < file.end and file.start < o.end for o in own)
        }
        yield DriveGroup([file for file in files if file.name.lens in paired], lens)
        files = [file for file in files if file.name.lens not in paired]


def _rank_lenses(files: Sequence[CameraFile], fps: float | None, look: bool) -> Job[list[str]]:
    """Return a device's lenses, with the likeliest to face the driver first."""
    faces = dict.fromkeys(sorted({file.name.lens for file in files}), 0.0)
    if look and len(faces) > 1 and "cabin" not in faces:
        for lens in faces:
            own = [file.path for file in files if file.name.lens == lens]
            chosen = own[:: -(-len(own) // FILES_TO_LOOK_AT)]
            for path in chosen:
                with suppress(LidwatchError):
                    recording = yield from read_recording(path, fps)
                    faces[lens] += (yield from measure_face_prominence(recording)) / len(chosen)
    return sorted(faces, key=lambda lens: (lens != "cabin", -faces[lens], lens in ("front", "")))


def _join_group(group: DriveGroup, fps: float | None, problems: list[str]) -> Job[Path]:
    folder = group.parts[0].name.folder
    if not (parts := (yield from _read_parts(group.parts, fps, problems))):
        raise LidwatchError(f"{group.name}: none of its files can be read")
    path = _choose_name(folder, group.name)
    placed, cameras, side_drives = (yield from place_parts(parts)), [], {}
    for lens in (lens for lens in group.lenses if lens != group.lens):
        if others := (yield from _read_parts(group.files_of(lens), fps, problems)):
            side = others[0].path
            side_parts, offset_s = yield from place_beside(others, parts, placed)
            if others[1:]:
                side = _choose_name(folder, f"{path.stem}-{lens or 'main'}")
                side_drives[side] = side_parts
            name = name_lens(lens)
            cameras.append(SideCamera(name[0].upper() + name[1:], side, None, offset_s))
    # Written only now, so that cancelling leaves no view of the road as a drive of its own.
    for side, side_parts in side_drives.items():
        write_drive(side, side_parts)
    write_drive(path, placed, cameras)
    return path


def _read_parts(
    files: Sequence[CameraFile], fps: float | None, problems: list[str]
) -> Job[list[Recording]]:
    """Open the files that can be joined. Any other becomes a gap."""
    parts: list[Recording] = []
    for done, file in enumerate(files):
        yield Progress("Opening the parts", done, len(files))
        try:
            part = yield from read_recording(file.path, fps)
            check_joinable([*parts[:1], part])
            parts.append(part)
        except LidwatchError as error:
            problems.append(f"{error}; it is left out")
    return parts


def _choose_name(folder: Path, name: str) -> Path:
    paths = (folder / f"{name}{f'.{n}' if n > 1 else ''}{DRIVE_SUFFIX}" for n in count(1))
    return next(path for path in paths if not os.path.lexists(path))
