"""From the timestamps that a file has, whatever their faults, to times that rise strictly."""

import numpy as np
from numpy.typing import NDArray

from .packets import ABSENT, PacketTable

RESET_S = 0.5
REORDER_FRAMES = 16

Stamps = NDArray[np.int64]


def presentation_stamps(packets: PacketTable, tick_s: float) -> Stamps:
    """Each packet's timestamp or ABSENT, carried on wherever the camera's clock started again."""
    pts, dts = packets["pts"], packets["dts"]
    stamps = np.where(pts == ABSENT, dts, pts)
    known = np.flatnonzero((dts != ABSENT) & (stamps != ABSENT))
    steps = np.diff(dts[known])
    if (steps > 0).any():
        usual = int(np.median(steps[steps > 0]))
        for reset in known[1:][steps * tick_s < -RESET_S]:
            before, after = stamps[:reset], stamps[reset:]
            timed = after != ABSENT
            after[timed] += before.max() + usual - after[timed][:REORDER_FRAMES].min()
    return stamps


def start_times(stamps: Stamps, tick_s: float, nominal_s: float) -> NDArray[np.float64]:
    """Seconds from the first frame. Missing and repeated stamps are spread between the others."""
    frames = np.arange(len(stamps))
    timed = np.flatnonzero(stamps != ABSENT)
    distinct, firsts = np.unique(np.sort(stamps[timed]), return_index=True)
    if len(distinct) < 2:
        return frames.astype(np.float64) * nominal_s
    anchors, seconds = timed[firsts], (distinct - distinct[0]) * tick_s
    usual = np.median(np.diff(seconds) / np.diff(anchors))
    beyond = frames - frames.clip(anchors[0], anchors[-1])
    times = np.interp(frames, anchors, seconds) + beyond * usual
    return times - times[0]
