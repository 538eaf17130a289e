"""Find the possible microsleeps and look-downs, as the reviewer's corrections leave them.

Like a blink, each belongs to its frames: those of a detection that no correction has settled, or
those that the reviewer has given to it. So none shares a frame with a blink, or with another.
"""

from collections.abc import Iterator

import numpy as np

from ..eyes import LOWERING_KINDS, EventKind, EyeState, ModelStates
from ..signals import Intervals, Mask
from ..video import FrameTimes
from .blinks import Blinks
from .definitions import DURATION_TOLERANCE_S, NORMAL_BLINK_S
from .events import EventStatus
from .runs import LabelSource, Runs

LOWERING_SOURCES = {
    EventKind.POSSIBLE_MICROSLEEP: {EventStatus.EDITED: LabelSource.POSSIBLE_SLEEP},
    EventKind.LOOK_DOWN: {
        EventStatus.EDITED: LabelSource.RESHAPED_LOOK_DOWN,
        EventStatus.CONFIRMED: LabelSource.CONFIRMED_LOOK_DOWN,
    },
}
"""The label that gives frames to an event of each kind and status."""


def find_lowerings(
    kind: EventKind, blinks: Blinks, model: ModelStates, rejected: Intervals, times: FrameTimes
) -> Iterator[tuple[EventStatus, Intervals]]:
    """Yield the events of one of the `LOWERING_KINDS` by status, without the `rejected` ones."""
    runs = blinks.runs
    for status, source in LOWERING_SOURCES[kind].items():
        yield status, frames_of_runs(runs, runs.has_source(source)).subtract(rejected)
    if not (found := Intervals.from_pairs(model.intervals(kind), times)):
        return
    settled = runs.source >= LabelSource.CLEARED.value
    if kind is EventKind.POSSIBLE_MICROSLEEP:
        # Labelling frames as unknown leaves the question open. Open eyes suit a look-down.
        settled |= runs.has_source(LabelSource.SET) & ~runs.has_state(EyeState.UNKNOWN)
    in_blinks = Intervals(runs.first[blinks.first_run], runs.last[blinks.last_run])
    taken = Intervals.concatenate(frames_of_runs(runs, settled), in_blinks, rejected)
    yield EventStatus.UNREVIEWED, _drop_brief_pieces(found.subtract(taken), found)


def list_detected_lowerings(model: ModelStates) -> Intervals:
    """Return the model's possible microsleeps and look-downs, unsorted."""
    return Intervals.from_pairs(pair for kind in LOWERING_KINDS for pair in model.intervals(kind))


def frames_of_runs(runs: Runs, chosen: Mask) -> Intervals:
    """Return the frames of the chosen runs, joining neighbours."""
    rows = Intervals.from_mask(chosen)
    return Intervals(runs.first[rows.first], runs.last[rows.last])


def _drop_brief_pieces(pieces: Intervals, found: Intervals) -> Intervals:
    """Drop the pieces that are no longer than a blink, unless most of their detection is left."""
    whole = np.searchsorted(found.last, pieces.first)
    left_s = np.bincount(whole, pieces.duration_s, len(found))
    keep = pieces.duration_s > NORMAL_BLINK_S + DURATION_TOLERANCE_S
    has_none = np.bincount(whole, keep, len(found)) == 0
    for row in np.flatnonzero(has_none & (left_s > found.duration_s / 2)):
        keep[np.argmax(pieces.duration_s * (whole == row))] = True
    return pieces[keep]
