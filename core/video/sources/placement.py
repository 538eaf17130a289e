"""Find the gaps and overlaps between the parts of a drive, from their clocks and pictures.

Clocks in files count whole seconds, and may be the time of an edit. So they only say roughly where
a part lies: the pictures give an overlap to the frame, and only they can justify a long one.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from ...utils import Job, Progress
from ..recording import Recording
from ..times import MAX_DURATION_S
from .drive_file import Part

CLOCK_STEP_S = 1.0
MAX_UNVERIFIED_OVERLAP_S = 10.0
"""Cameras repeat a second or two. A longer overlap is used only if the pictures show it."""
TWIN_FRAMES = 3
"""Files that two lenses recorded together differ in length by no more frames than this."""
COMPARED_S = 0.5
THUMBNAIL = 96, 72
MAX_ENCODING_NOISE = 3.0
"""Two encodings of one picture differ by less than this many grey levels (root mean square)."""
MATCH_RATIO = 0.5
"""Their squared difference is also less than this share of what any other alignment gives."""


def find_start_clocks(parts: Sequence[Recording]) -> list[datetime | None]:
    """Return when each part starts, allowing for cameras that stamp a file as they close it."""
    given = [part.clock_start for part in parts]
    earlier = [
        clock and clock - timedelta(seconds=part.times.duration)
        for part, clock in zip(parts, given, strict=True)
    ]

    def follow_on(clocks: Sequence[datetime | None]) -> bool:
        return all(
            _is_plausible_overlap(one, other, one.times.duration - (next_ - clock).total_seconds())
            for (one, clock), (other, next_) in pairwise(zip(parts, clocks, strict=True))
            if clock and next_
        )

    may_be_ends = not any(part.clock_from_name for part in parts)
    return earlier if may_be_ends and not follow_on(given) and follow_on(earlier) else given


def place_parts(parts: Sequence[Recording]) -> Job[list[Part]]:
    """Return how each part follows the one before."""
    clocks = find_start_clocks(parts)
    exact = any(part.clock_start and part.clock_start.microsecond for part in parts)
    placed, previous, zero_s = [Part(parts[0].path)], 0, 0.0
    # Clocks are compared with one far back, so that errors of under a second cannot add up.
    anchor, anchor_s = clocks[0], 0.0
    for number, (part, clock) in enumerate(zip(parts[1:], clocks[1:], strict=True), 1):
        yield Progress("Joining the parts", number, len(parts))
        before, before_clock = parts[previous], clocks[previous]
        end_s, interval = zero_s + before.times.duration, part.times.interval
        gap_s, skip, trusted = 0.0, 0, False
        if anchor and before_clock and clock:
            late_s = anchor_s + (clock - anchor).total_seconds() - end_s
            overlap_s = before.times.duration - (clock - before_clock).total_seconds()
            # Making up for a frame rate that drifts must cost no footage, and hide no gap.
            late_s = max(late_s, -overlap_s - CLOCK_STEP_S)
            tolerance_s = interval if exact else CLOCK_STEP_S - min(interval, CLOCK_STEP_S) / 2
            if part.fingerprint == before.fingerprint and clock == before_clock:
                skip = len(part.times)
            elif (repeated := count_repeated_frames(before, part, overlap_s)) is not None:
                skip, trusted = repeated, True
            elif abs(late_s) < tolerance_s:
                trusted = True
            elif late_s > 0 and end_s + late_s + part.times.duration < MAX_DURATION_S:
                gap_s, trusted = late_s, True
            elif late_s < 0 and _is_plausible_overlap(before, part, -late_s):
                skip, trusted = int(part.times.starts.searchsorted(-late_s - interval / 2)), True
        if skip == len(part.times):
            placed.append(Part(part.path, overlap_s=part.times.duration))
            continue
        placed.append(Part(part.path, gap_s, part.times.starts.item(skip)))
        previous, zero_s = number, end_s + gap_s - part.times.starts.item(skip)
        if not trusted:
            anchor, anchor_s = clock, zero_s
    return placed


def place_beside(
    parts: Sequence[Recording], leaders: Sequence[Recording], placed: Sequence[Part]
) -> Job[tuple[list[Part], float]]:
    """Place another lens's parts, and return them with the time of their start in the drive.

    `leaders` are the drive's parts, as `placed`. A part with the clock time and length of one of
    them starts with it. Placed on their own, two views could come to lie a second apart.
    """
    own = yield from place_parts(parts)
    clocks, leader_clocks = find_start_clocks(parts), find_start_clocks(leaders)
    twins = {
        clock: (zero_s, leader.times)
        for clock, zero_s, leader in zip(
            leader_clocks, _list_zeros(leaders, placed), leaders, strict=True
        )
        if clock and zero_s is not None
    }
    start, drive_start = clocks[0], leader_clocks[0]
    shift_s = (start - drive_start).total_seconds() if start and drive_start else 0.0
    result, offset_s, end_s = [], 0.0, 0.0
    for part, entry, clock, own_s in zip(parts, own, clocks, _list_zeros(parts, own), strict=True):
        times = part.times
        if own_s is None:
            result.append(entry)
            continue
        if twin := clock and twins.get(clock):
            slack_s = TWIN_FRAMES * max(times.interval, twin[1].interval)
            if abs(times.duration - twin[1].duration) <= slack_s:
                shift_s = twin[0] - own_s
        if not result:
            offset_s = end_s = shift_s
        late_s = own_s + shift_s - end_s
        skip = min(int(times.starts.searchsorted(-late_s - times.interval / 2)), len(times) - 1)
        gap_s = late_s if late_s > times.interval / 2 else 0.0
        result.append(Part(part.path, gap_s, times.starts.item(skip)))
        end_s += gap_s + times.duration - times.starts.item(skip)
    return result, offset_s


def _list_zeros(parts: Sequence[Recording], placed: Sequence[Part]) -> list[float | None]:
    """Return the drive's time at each part's first frame, or None for one that is skipped whole."""
    zeros_s, end_s = [], 0.0
    for part, entry in zip(parts, placed, strict=True):
        if entry.count_repeats(part.times) == len(part.times):
            zeros_s.append(None)
            continue
        zeros_s.append(zero_s := end_s + entry.gap_s - entry.overlap_s)
        end_s = zero_s + part.times.duration
    return zeros_s


def count_repeated_frames(before: Recording, after: Recording, overlap_s: float) -> int | None:
    """Return how many frames of `after` repeat `before`, if the pictures show that beyond doubt.

    `overlap_s` is the overlap by their clocks, which is good to a second.
    """
    times, reach_s = before.times, CLOCK_STEP_S + 2 * before.times.interval
    expected_s = times.duration - overlap_s
    first, stop = times.starts.searchsorted([expected_s - reach_s, expected_s + reach_s]).tolist()
    if stop - first < 3:
        return None
    length = max(round(COMPARED_S / times.interval), 2)
    tail, head = _read_thumbnails(before, first, stop + length), _read_thumbnails(after, 0, length)
    costs = np.array(
        [
            np.mean([np.square(a - b).mean() for a, b in zip(tail[shift:], head, strict=False)])
            for shift in range(stop - first)
        ]
    )
    best = int(costs.argmin())
    # Footage that simply runs on is most like the last frame, so the best must lie before that.
    limit = min(MAX_ENCODING_NOISE**2, MATCH_RATIO * np.delete(costs, best).min())
    if best == len(costs) - 1 or not costs[best] < limit:
        return None
    repeated_s = times.duration - times.starts[first + best]
    return int(after.times.starts.searchsorted(repeated_s - after.times.interval / 2))


def _is_plausible_overlap(before: Recording, after: Recording, overlap_s: float) -> bool:
    """Return whether the clocks alone may be believed. A gap is a negative overlap."""
    longest_s = min(before.times.duration / 2, MAX_UNVERIFIED_OVERLAP_S)
    return overlap_s <= longest_s and overlap_s < after.times.duration


def _read_thumbnails(recording: Recording, start: int, stop: int) -> list[NDArray[np.float32]]:
    with recording.luma_reader() as reader:
        return [
            cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32)
            for image in reader.frames(start, stop)
        ]
