"""Which rows of a stride are worth a slow net, and what the others get instead.

`fill_heads` and `fill_lids` fill the rows between two that are fitted. If the result cannot be
trusted, they return a row that must be fitted too.
"""

from collections.abc import Callable

import numpy as np

from ..signals import VISIBLE
from .frame_batch import MOUTH, POSITIONS, SCORE, VISIBILITY, FrameBatch, Values
from .lids import eye_aspect_ratio, gaze_angles

HEAD_DRIFT = 0.07
"""Eye widths off the expected path, times the seconds that it took: the error grows with both."""
WIDE_MOUTH, MOUTH_EVERY_S = 0.18, 0.15
"""Seen seldom, speech could pass for a yawn."""
SCORE_NOISE = 1.5
SCORE_RANGE = -6.0, 5.0
"""Log-odds of closed. Beyond the range they say nothing more about the lids."""
EAR_STEP, GAZE_STEP = 0.3, 8.0
"""A share, and degrees."""
CLOSED_LOGIT = 2.0
HIDDEN_BELOW = 0.2


def refine(
    first: int, last: int, fill: Callable[[int, int], int | None], fit: Callable[[int], None]
) -> None:
    """Fill the rows between. If `fill` names one to fit instead, fit it and refine both sides."""
    if last - first > 1 and (row := fill(first, last)) is not None:
        fit(row)
        refine(first, row, fill, fit)
        refine(row, last, fill, fit)


def interpolate_heads(stride: FrameBatch, first: int, last: int) -> int | None:
    """The heads follow the path, and what that leaves unexplained is shared out evenly."""
    heads, path = stride.heads, stride.path.copy()
    interpolate_rows(stride.times_s, heads, first, last)
    interpolate_rows(stride.times_s, path, first, last)
    detour = (stride.path - path)[first : last + 1]
    heads[first : last + 1, POSITIONS] += np.tile(detour, 3)
    before, after = stride.eyes[[first, last], :, :3]
    unexplained = np.abs(after - before - (*(path[last] - path[first]), 0)).max()
    drift = max(unexplained, np.abs(detour).max()) / before[0, 2]
    span_s = stride.times_s[last] - stride.times_s[first]
    gaping = span_s > MOUTH_EVERY_S and heads[[first, last], MOUTH].min() > WIDE_MOUTH
    return (first + last) // 2 if gaping or drift * span_s > HEAD_DRIFT else None


def interpolate_lids(stride: FrameBatch, eye: int, first: int, last: int) -> int | None:
    """Each row's lids lie as far between the two as its own look does."""
    lids, looks = stride.lids[:, eye], stride.eye_net_outputs[:, eye]
    if looks[first : last + 1, VISIBILITY].max() < HIDDEN_BELOW:
        return None
    # Lids that were fitted to a hand or to glare say nothing of an eye that can be seen.
    seen = first + 1 + np.flatnonzero(looks[first + 1 : last, VISIBILITY] >= VISIBLE)
    covered = looks[[first, last], VISIBILITY] < HIDDEN_BELOW
    if len(seen) and covered.any():
        return int(seen[0] if covered[0] else seen[-1])
    scores = looks[:, SCORE].clip(*SCORE_RANGE)
    low, high = sorted(scores[[first, last]].tolist())
    off_middle = np.abs(scores[first + 1 : last] - (low + high) / 2)
    if off_middle.max() > (high - low) / 2 + SCORE_NOISE:
        return first + 1 + int(off_middle.argmax())
    if high - low > SCORE_NOISE and low < CLOSED_LOGIT:
        interpolate_rows(scores, lids, first, last)
        return None
    interpolate_rows(stride.times_s, lids, first, last)
    # The eye net has seen no change, or only shut eyes, so the lids must vouch for themselves.
    ends = lids[[first, last]]
    narrower, wider = sorted(eye_aspect_ratio(ends).tolist())
    glanced = high < 0 and np.hypot(*np.subtract(*gaze_angles(ends))) > GAZE_STEP
    return (first + last) // 2 if glanced or narrower < (1 - EAR_STEP) * wider else None


def interpolate_rows(guide: Values, values: Values, first: int, last: int) -> None:
    """Interpolate the rows between, each as far from the first as the guide is there."""
    shares = (guide[first + 1 : last] - guide[first]) / (guide[last] - guide[first])
    change = np.multiply.outer(shares.clip(0, 1), values[last] - values[first])
    values[first + 1 : last] = values[first] + change
