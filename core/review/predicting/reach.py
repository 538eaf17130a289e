"""Blinks cross the edges of windows: what a window may see, and which windows an edit reaches."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...events.definitions import TOLERANCE_S
from ...events.runs import Mark, Mask, Rows, rows_between
from ...events.tally import Seconds
from ...eyes.states import EyeState
from ..findings import Findings

if TYPE_CHECKING:
    from ..snapshot import Snapshot

MARGIN_S = 0.5
"""More than any gap that is bridged inside a blink, or any sliver that a verdict takes along."""


def as_seen_at(
    review: "Snapshot", end_s: Seconds, window_s: float
) -> Iterator[tuple["Snapshot", Rows]]:
    """Views of the review in which no blink goes on past a window's end, each with its windows.

    A blink's duration would otherwise tell a window how long the eyes are going to stay shut.
    Windows that lie far enough apart share a view. `end_s` rises.
    """
    found, times = review.findings, review.times
    begun = np.searchsorted(found.blinks.start_s, end_s - TOLERANCE_S)
    until_s = np.append(-np.inf, found.blinks.end_s)[begun]
    crossed = until_s > end_s + TOLERANCE_S
    if not crossed.all():
        yield review, np.flatnonzero(~crossed)
    under_way = np.searchsorted(found.blinks.end_s, end_s - window_s)
    from_s = np.minimum(end_s - window_s, np.append(found.blinks.start_s, np.inf)[under_way])
    groups: list[list[int]] = []
    for row in np.flatnonzero(crossed).tolist():
        group = next((g for g in groups if until_s[g[-1]] + 2 * MARGIN_S < from_s[row]), None)
        if group is None:
            groups.append(group := [])
        group.append(row)
    for rows in map(np.array, groups):
        edges_s = np.stack([end_s[rows] - TOLERANCE_S, until_s[rows] + MARGIN_S])
        first, stop = np.searchsorted(times.starts, edges_s)
        codes = found.codes.copy()
        codes[rows_between(first, stop - 1)] = Mark.SET + EyeState.UNKNOWN
        yield review.supposing(replace(found, codes=codes)), rows


def touched(old: Findings, new: Findings, end_s: Seconds, window_s: float) -> Mask:
    """The windows whose figures may differ between two sets of corrections."""
    frames = np.flatnonzero(old.codes != new.codes)
    apart = np.diff(frames, prepend=-2, append=len(new.codes) + 1) > 1
    verdicts = [
        (entry.first, entry.last)
        for one, other in ((old.verdicts, new.verdicts), (new.verdicts, old.verdicts))
        for key, entry in one.items()
        if other.get(key) is not entry
    ]
    spans = np.column_stack([frames[apart[:-1]], frames[apart[1:]]])
    first, last = np.concatenate([spans, np.array(verdicts, np.intp).reshape(-1, 2)]).T
    from_s, edge_s = new.times.starts[first] - MARGIN_S, new.times.ends[last] + MARGIN_S
    until_s = edge_s
    for blinks in old.blinks, new.blinks:
        begun = np.searchsorted(blinks.start_s, edge_s)
        until_s = np.maximum(until_s, np.append(0, blinks.end_s)[begun])
    begun = np.searchsorted(np.sort(from_s), end_s)
    return begun > np.searchsorted(np.sort(until_s), end_s - window_s)
