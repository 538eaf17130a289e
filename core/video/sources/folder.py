"""Open a folder with one image file for each frame as a recording."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ...utils import Job, LidwatchError, Progress, wrap_os_error
from ...utils.tables import TABLE_SUFFIXES
from ..recording import Recording
from ..times import MAX_FRAMES, PLAUSIBLE_YEARS, FrameTimes
from .stills import (
    NoFrameRateError,
    StillDecoder,
    check_image_size,
    combine_fingerprint,
    constant_rate_times,
    interpolate_times,
    read_image,
    sample_frames,
)
from .timestamps import find_timestamps, read_timestamps

IMAGE_FORMATS = {
    "pgm": "PGM",
    "jpg": "JPG",
    "jpeg": "JPG",
    "png": "PNG",
    "tif": "TIFF",
    "tiff": "TIFF",
}
LISTING_TASK = "Listing the frames"
REPORT_EVERY = 2000
DIGITS = re.compile(r"[0-9]+")


def natural_key(name: str) -> str:
    """Return a sort key that puts 9 before 10. It is a string, which is fast to compare."""
    return DIGITS.sub(lambda digits: digits[0].zfill(20), name.casefold())


def is_frame_file(path: Path) -> bool:
    return path.suffix[1:].lower() in IMAGE_FORMATS


class FolderDecoder(StillDecoder):
    """Reads the image files of a folder."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        self._folder, self._names = folder, names

    def close(self) -> None:
        """Do nothing, as no file stays open."""

    def samples(self, number: int) -> np.ndarray | None:
        path = self._folder / self._names[number]
        samples = read_image(path, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
        return samples[..., ::-1] if samples is not None and samples.ndim == 3 else samples


@dataclass(frozen=True, eq=False, kw_only=True)
class FrameFolder(Recording):
    """A recording that is a folder of images. `names` are its files, in frame order."""

    names: list[str] = field(repr=False)

    def decoder(self, threads: bool = True) -> FolderDecoder:
        return FolderDecoder(self.path, self.names)


def read_folder(path: Path, fps: float | None, rates: Mapping[str, float]) -> Job[FrameFolder]:
    """Open a folder, timed by its table, else by `fps`, else by its entry in `rates`."""
    path = Path(os.path.abspath(path))  # noqa: PTH100 ("." and ".." have no name to go by)
    names, tables, warnings = yield from _list_files(path)
    names = yield from _sort_naturally(names)
    check_image_size(path / names[0], path)
    display, digest = sample_frames(path, FolderDecoder(path, names), len(names))
    clock_start = None
    if table := find_timestamps(tables):
        stamps, clock_of_zero = yield from read_timestamps(table, names)
        times, interpolated = interpolate_times(table.path, stamps)
        fps, warnings = None, (*warnings, *interpolated)
        clock_start = clock_of_zero and _find_start_clock(clock_of_zero, stamps, times)
    else:
        if fps is None:
            fps = _find_earlier_rate(path, digest, len(names), rates)
        times = constant_rate_times(path, len(names), fps)
    return FrameFolder(
        path=path,
        times=times,
        synthetic=False,
        warnings=warnings,
        fingerprint=combine_fingerprint([digest], times),
        display=display,
        clock_start=clock_start,
        fps=fps,
        has_own_times=fps is None,
        names=names,
    )


def _find_start_clock(
    clock_of_zero: datetime, stamps_s: NDArray[np.float64], times: FrameTimes
) -> datetime | None:
    """Return the date and time of frame 0, which may have no timestamp of its own."""
    first = int(np.nanargmin(stamps_s))
    with suppress(OverflowError):
        clock = clock_of_zero + timedelta(seconds=stamps_s[first] - times.starts[first])
        if clock.year in PLAUSIBLE_YEARS:
            return clock
    return None


def _find_earlier_rate(path: Path, digest: bytes, count: int, rates: Mapping[str, float]) -> float:
    for fingerprint, rate in reversed(list(rates.items())):
        if fingerprint == combine_fingerprint([digest], constant_rate_times(path, count, rate)):
            return rate
    raise NoFrameRateError(path, "has no table of timestamps")


def _list_names(path: Path) -> Job[list[str]]:
    """Return the names of a folder's files. It does no more, so that too many are refused soon."""
    names, seen = [], 0
    with wrap_os_error(path, "read"), os.scandir(path) as entries:
        while batch := list(islice(entries, REPORT_EVERY)):
            yield Progress(LISTING_TASK, seen, 0)
            if (seen := seen + len(batch)) > MAX_FRAMES + 1:  # One may be the table of times.
                raise LidwatchError(f"{path}: a folder may hold {MAX_FRAMES:,} files at most")
            names += [each.name for each in batch if each.name[0] != "." and each.is_file()]
    return names


def _list_files(path: Path) -> Job[tuple[list[str], list[Path], tuple[str, ...]]]:
    """Return the images of the commonest format, the tables, and a warning about other images."""
    images, tables = defaultdict[str, list[str]](list), []
    listed = yield from _list_names(path)
    for done, name in enumerate(listed):
        if not done % REPORT_EVERY:
            yield Progress(LISTING_TASK, done, len(listed))
        stem, _, suffix = name.lower().rpartition(".")
        if not stem or stem.startswith("~$"):
            continue
        if suffix in IMAGE_FORMATS:
            images[IMAGE_FORMATS[suffix]].append(name)
        elif f".{suffix}" in TABLE_SUFFIXES:
            tables.append(path / name)
    if not images:
        raise LidwatchError(
            f"{path}: is a folder with no review and no PGM, JPG, PNG or TIFF in it"
        )
    kind = max(sorted(images), key=lambda kind: len(images[kind]))
    names = images.pop(kind)
    others = f"The frames are the {kind} files; the {' and '.join(sorted(images))} are left out."
    return names, sorted(tables), (others,) if images else ()


def _sort_naturally(names: list[str]) -> Job[list[str]]:
    keyed = []
    for start in range(0, len(names), REPORT_EVERY):
        yield Progress("Ordering the frames", start, len(names))
        keyed += [(natural_key(name), name) for name in names[start : start + REPORT_EVERY]]
    return [name for _, name in sorted(keyed)]
