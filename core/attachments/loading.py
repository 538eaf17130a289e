"""Read a file, place it on the drive's clock, and return the attachment for the review's log."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from ..utils import Job, LidwatchError, Progress
from ..video import Recording
from .alignment import FileClock, NoCommonTimeError, Placement
from .readers import TargetDrive, open_signals, read_warning_log
from .records import Alignment, Attachment, ChannelInfo
from .store import write_store

MARGIN_S = 900.0
"""How much of a longer log is kept on each side of the drive, so that it can be moved a little."""
MAX_WARNINGS = 20_000
PROGRESS_STEPS = 1000


def load_signals(
    path: Path, draft: Attachment, drive: TargetDrive, folder: Path
) -> Job[Attachment]:
    """Copy the part of a file's signals that is near the drive into the review `folder`."""
    task, placement = f"Reading {path.name}", drive.placement
    yield Progress(task, 0, PROGRESS_STEPS)
    source = yield from open_signals(path, draft.options, drive)
    readings = placement.list_readings(path, source.clock, source.first_s)
    kept_s = _kept_range(placement, readings)
    # The same copy always gets the same name, and so is never stored twice.
    name = digest(draft.fingerprint, draft.options, kept_s, drive.driver_id, drive.recording_name)
    first_s, last_s, overlapping = np.inf, -np.inf, set()
    with (
        closing(source.blocks),
        write_store(folder, name, len(source.channels)) as store,
        ThreadPoolExecutor(1) as writing,  # A block is compressed while the next is read.
    ):
        written = writing.submit(lambda: None)
        for time_s, columns, fraction_read in source.blocks:
            first_s, last_s = min(first_s, time_s[0]), max(last_s, time_s[-1])
            for start_s, end_s in map(placement.file_range, readings):
                if np.searchsorted(time_s, end_s, "right") > np.searchsorted(time_s, start_s):
                    overlapping.add(start_s)
            rows = slice(*np.searchsorted(time_s, kept_s))
            kept = {number: each[rows] for number, each in columns.items()}
            written.result()
            written = writing.submit(store.add, time_s[rows], kept)
            yield Progress(task, round(fraction_read * PROGRESS_STEPS), PROGRESS_STEPS)
        written.result()
        if first_s > last_s:
            raise LidwatchError(f"{path}: has no row with a time")
        span_s = float(first_s), float(last_s)
        alignment = placement.choose(path, readings, span_s, lambda start, _: start in overlapping)
        assumed = placement.check_zone(path, source.clock, alignment, span_s)
        channels = tuple(
            ChannelInfo(*each, *limits)
            for number, each in enumerate(source.channels)
            if (limits := store.value_range(number))
        )
        if not channels:
            raise LidwatchError(f"{path}: has no value during the drive")
    return replace(
        draft,
        alignment=alignment,
        span_s=span_s,
        kept_s=_if_partial(kept_s, span_s),
        channels=channels,
        store=name,
        remarks=(*source.remarks, *assumed),
    )


def load_warnings(path: Path, draft: Attachment, drive: TargetDrive) -> Job[Attachment]:
    """Read the warnings near the drive. A log that runs on through the drive may have none."""
    log, placement = (yield from read_warning_log(path, draft.options, drive)), drive.placement
    if log.span_s is None:
        return replace(draft, span_s=None, kept_s=None, warnings=(), remarks=log.remarks)
    span_s = float(log.span_s[0]), float(log.span_s[1])
    readings = placement.list_readings(path, log.clock, span_s[0])
    alignment = placement.choose(path, readings, span_s)
    kept_s = _kept_range(placement, [alignment])
    warnings = tuple(
        (round(float(start_s), 6), round(float(end_s), 6), type_)
        for start_s, end_s, type_ in log.rows
        if end_s >= kept_s[0] and start_s <= kept_s[1]
    )
    if len(warnings) > MAX_WARNINGS:
        raise LidwatchError(
            f"{path}: has {len(warnings):,} rows in the drive, and {MAX_WARNINGS:,} warnings can be"
            " attached; attach it --as signals, or name the column that is 1 during a warning with"
            " --column"
        )
    return replace(
        draft,
        alignment=alignment,
        span_s=span_s,
        kept_s=_if_partial(kept_s, span_s),
        warnings=warnings,
        remarks=(*log.remarks, *placement.check_zone(path, log.clock, alignment, span_s)),
    )


def place_camera(
    recording: Recording, draft: Attachment, placement: Placement, tagged: Placement | None = None
) -> Attachment:
    """Align a camera. `tagged` has the clock in the driver's file, if that has been corrected."""
    path, span_s = recording.path, (0.0, recording.times.duration)
    if tile := draft.options.tile:
        x, y, width, height = tile
        if min(width, height) < 1 or x + width > recording.width or y + height > recording.height:
            raise LidwatchError(
                f"{path}: the tile {x},{y},{width},{height} is not inside its picture of"
                f" {recording.width}x{recording.height}"
            )
    clock = recording.clock_start and FileClock(recording.clock_start, in_header=True)
    if clock and placement.utc_offset_h is not None and not recording.clock_from_name:
        # A tag is meant to be in UTC. Many cameras write local time, so it takes a stated zone.
        clock, tagged = clock._replace(utc_offset=timedelta(0)), None

    def place(on: Placement) -> Alignment:
        return on.choose(path, on.list_readings(path, clock, 0), span_s)

    try:
        # Cameras of one recorder share its error, so the uncorrected clock is the one to compare.
        alignment = place(tagged or placement)
    except NoCommonTimeError:
        alignment = place(placement)
    return replace(draft, alignment=replace(alignment, drive_clock=None), span_s=span_s)


def digest(*parts: object) -> str:
    """Return a short name that is the same for the same parts."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _kept_range(placement: Placement, readings: list[Alignment]) -> tuple[float, float]:
    edges = [edge for each in readings for edge in placement.file_range(each)]
    return float(min(edges) - MARGIN_S), float(max(edges) + MARGIN_S)


def _if_partial(
    kept_s: tuple[float, float], span_s: tuple[float, float]
) -> tuple[float, float] | None:
    return None if kept_s[0] <= span_s[0] and span_s[1] < kept_s[1] else kept_s
