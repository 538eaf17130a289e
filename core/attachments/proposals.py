"""Propose an attachment's offset from what it shares with the driver's view: blinks or sound."""

from collections.abc import Sequence

import numpy as np

from ..signals import Signals
from ..utils import Job, Progress
from ..video import Recording
from .channels import Channel
from .matching import Certainty, Proposal, match_traces
from .records import AlignedBy
from .traces import blink_trace, blink_trace_of, measure_blinks, read_sound
from .units import ABOUT_EYES

MAX_SEARCHED_S = 3600.0
"""Blinks are looked for in this much of the drive, round where the attachment lies now."""
MAX_COMPARED_S, MAX_CHANNELS = 600.0, 12


def propose_for_camera(
    camera: Recording,
    now_at_s: float,
    drive: Recording | None,
    signals: Signals,
    by: AlignedBy | None = None,
) -> Job[Proposal | None]:
    """Compare the sound and, unless that is sure, the blinks. `by` allows only one of them."""
    found = []
    if drive and by is not AlignedBy.BLINKS:
        heard = yield from read_sound(camera)
        if heard and (of_drive := (yield from read_sound(drive))):
            found.append(match_traces(of_drive, heard, AlignedBy.SOUND))
    best = _choose(found)
    if by is not AlignedBy.SOUND and not (best and best.certainty is Certainty.SURE):
        seen = yield from measure_blinks(camera)
        of_drive = blink_trace_of(signals, *_searched_range(now_at_s))
        found.append(match_traces(of_drive, seen, AlignedBy.BLINKS))
    return _choose(found)


def propose_for_signals(channels: Sequence[Channel], signals: Signals) -> Job[Proposal | None]:
    """Compare the drive's blinks with each signal that may be a tracker's measure of the eyes."""
    likely = [each for each in channels if ABOUT_EYES.search(each.label)] or channels
    found = []
    for done, channel in enumerate(likely[:MAX_CHANNELS]):
        yield Progress("Comparing blinks", done, min(len(likely), MAX_CHANNELS))
        index, alignment = channel.store.index(channel.number), channel.alignment
        if not len(index.groups):
            continue
        # Whatever the error, the table's time within the drive is likeliest to be shared.
        start_s = max(alignment.to_file(0.0) - MAX_COMPARED_S / 4, index.groups[0, 1])
        time_s, values = channel.store.samples(
            channel.number, np.array([start_s]), np.array([start_s + MAX_COMPARED_S])
        )
        rows = slice(*np.searchsorted(time_s, (start_s, start_s + MAX_COMPARED_S)))
        of_drive = blink_trace_of(signals, *_searched_range(alignment.to_drive(start_s)))
        seen = blink_trace(time_s[rows], values[rows])
        found.append(match_traces(of_drive, seen, AlignedBy.BLINKS))
    return _choose(found)


def _searched_range(now_at_s: float) -> tuple[float, float]:
    start_s = max(now_at_s - MAX_SEARCHED_S / 2, 0)
    return start_s, start_s + MAX_SEARCHED_S


def _choose(found: list[Proposal | None]) -> Proposal | None:
    def doubt(each: Proposal) -> tuple[int, float]:
        return list(Certainty).index(each.certainty), -each.correlation * each.margin

    return min(filter(None, found), key=doubt, default=None)
