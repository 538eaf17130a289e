"""Interpolate the head and the eyelids between frames, to run the slow nets on only a few.

`interpolate_heads` and `interpolate_lids` fill the rows between two fitted rows. If the result
cannot be trusted, they return a row that must be fitted too.
"""

from collections.abc import Callable

import numpy as np

from ..signals import VISIBLE
from .frame_batch import MOUTH, POSITIONS, SCORE, VISIBILITY, FrameBatch, Values
from .lids import eye_aspect_ratio, gaze_angles

HEAD_DRIFT = 0.07
"""The most drift allowed: eye widths off the expected path, times the seconds that it took."""
WIDE_MOUTH, MOUTH_EVERY_S = 0.18, 0.15
"""A wide mouth is measured this often, or speech could be mistaken for a yawn."""
SCORE_NOISE = 1.5
SCORE_RANGE = -6.0, 5.0
"""Log-odds of closed. Beyond the range they say nothing more about the lids."""
EAR_STEP, GAZE_STEP = 0.3, 8.0
"""Changes between two fitted rows that call for another fit: a share, and degrees."""
CLOSED_LOGIT = 2.0
HIDDEN_BELOW = 0.2


def refine(
    first: int, last: int, fill: Callable[[int, int], int | None], fit: Callable[[int], None]
) -> None:
    """Fill the rows between two others. If `fill` returns a row, fit it and refine both sides."""
    if last - first > 1 and (row := fill(first, last)) is not None:
        fit(row)
        refine(first, row, fill, fit)
        refine(row, last, fill, fit)


def interpolate_heads(batch: FrameBatch, first: int, last: int) -> int | None:
    """Interpolate the head along its optical-flow path, spreading the remaining error evenly."""
    heads, path = batch.heads, batch.path.copy()
    interpolate_rows(batch.times_s, heads, first, last)
    interpolate_rows(batch.times_s, path, first, last)
    detour = (batch.path - path)[first : last + 1]
    heads[first : last + 1, POSITIONS] += np.tile(detour, 3)
    before, after = batch.eyes[[first, last], :, :3]
    unexplained = np.abs(after - before - (*(path[last] - path[first]), 0)).max()
    drift = max(unexplained, np.abs(detour).max()) / before[0, 2]
    duration_s = batch.times_s[last] - batch.times_s[first]
    mouth_wide = duration_s > MOUTH_EVERY_S and heads[[first, last], MOUTH].min() > WIDE_MOUTH
    return (first + last) // 2 if mouth_wide or drift * duration_s > HEAD_DRIFT else None


def interpolate_lids(batch: FrameBatch, eye: int, first: int, last: int) -> int | None:
    """Interpolate the eyelid landmarks, weighted by each frame's eye-net score."""
    lids, outputs = batch.lids[:, eye], batch.eye_net_outputs[:, eye]
    if outputs[first : last + 1, VISIBILITY].max() < HIDDEN_BELOW:
        return None
    # Lids that were fitted to a hand or to glare say nothing of an eye that can be seen.
    seen = first + 1 + np.flatnonzero(outputs[first + 1 : last, VISIBILITY] >= VISIBLE)
    covered = outputs[[first, last], VISIBILITY] < HIDDEN_BELOW
    if len(seen) and covered.any():
        return int(seen[0] if covered[0] else seen[-1])
    scores = outputs[:, SCORE].clip(*SCORE_RANGE)
    low, high = sorted(scores[[first, last]].tolist())
    off_middle = np.abs(scores[first + 1 : last] - (low + high) / 2)
    if off_middle.max() > (high - low) / 2 + SCORE_NOISE:
        return first + 1 + int(off_middle.argmax())
    if high - low > SCORE_NOISE and low < CLOSED_LOGIT:
        interpolate_rows(scores, lids, first, last)
        return None
    interpolate_rows(batch.times_s, lids, first, last)
    # The eye net has seen no change, or only closed eyes, so compare the two fits directly.
    ends = lids[[first, last]]
    narrower, wider = sorted(eye_aspect_ratio(ends).tolist())
    glanced = high < 0 and np.hypot(*np.subtract(*gaze_angles(ends))) > GAZE_STEP
    return (first + last) // 2 if glanced or narrower < (1 - EAR_STEP) * wider else None


def interpolate_rows(guide: Values, values: Values, first: int, last: int) -> None:
    """Interpolate the rows between `first` and `last` linearly in `guide`."""
    shares = (guide[first + 1 : last] - guide[first]) / (guide[last] - guide[first])
    change = np.multiply.outer(shares.clip(0, 1), values[last] - values[first])
    values[first + 1 : last] = values[first] + change
