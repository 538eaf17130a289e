"""The built-in closures that a retrained classifier must still find. None shows a real face.

One set is the drawn driver, measured by the installed nets. The other is spliced from each
review's own open and closed frames, and so shows what the model does to this driver's sleep.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...events import Definitions, ModelConfidence
from ...eyes import EventKind, EyeState, ModelStates, classify
from ...eyes.classifiers import EyeClassifier
from ...review import analyse
from ...signals import IndexArray, Interval, Intervals, Mask, Signals, load_signals
from ...sleepiness import Findings
from ...utils import Job, scratch_folder
from ...video import FrameTimes
from ...video.demo import DriveScript, ScriptedClosure, ScriptedGlance, render_drive
from ...video.sources import read_recording
from .labelled_frames import LabelledFrames

TASK = "Checking closures"
DRAWN_FPS = 15
DRAWN_CLOSURES = {
    "closed from the first frame": ScriptedClosure(-0.2, hold=1.6),
    "brief": ScriptedClosure(3.0, hold=0.8),
    "with a nod": ScriptedClosure(5.5, 0.2, 2.0, 0.2),
    "closing slowly": ScriptedClosure(9.2, 0.7, 1.2, 0.4),
    "with the head turned": ScriptedClosure(13.2, hold=1.2),
    "long": ScriptedClosure(16.3, 0.2, 4.0, 0.3),
    "closed to the last frame": ScriptedClosure(22.0, hold=2.0),
}
DRAWN_DRIVE = DriveScript(
    23.5,
    list(DRAWN_CLOSURES.values()),
    nods=[(5.9, 8.1)],
    glances=[ScriptedGlance(12.0, 15.4, right=22)],
)


class _Splice(NamedTuple):
    """How a closed frame is made into a closure."""

    closed_s: float
    nod: float = 0
    """How many degrees the head drops."""


SPLICES = {"brief": _Splice(1.0), "long": _Splice(5.0), "with a nod": _Splice(2.0, nod=20)}
OPEN_S, NOD_S = 3.0, 1.0
MAX_SPLICED_BLINKS = 6

_drawn: list["ClosureSet"] = []
"""The drawn sets, once they have been measured."""


class Outcome(IntEnum):
    """What a classifier makes of a closure. A higher one is safer."""

    MISSED = 0
    POSSIBLE = 1
    COUNTED = 2


def find_outcomes(
    model: ModelStates, times: FrameTimes, intervals: Intervals, definitions: Definitions
) -> NDArray[np.intp]:
    """Return the `Outcome` of each interval under a model's output, with no corrections."""
    events = Findings(
        times=times,
        model=model,
        confidence=ModelConfidence(model),
        codes=np.zeros(len(times), np.int8),
        verdicts={},
        definitions=definitions,
    ).events
    counted, possible = (
        intervals.overlaps(Intervals(events.start_frame, events.end_frame)[events.kind == kind])
        for kind in (EventKind.MICROSLEEP, EventKind.POSSIBLE_MICROSLEEP)
    )
    return np.select([counted, possible], [Outcome.COUNTED, Outcome.POSSIBLE], Outcome.MISSED)


@dataclass(frozen=True, eq=False)
class ClosureSet:
    """Signals with true closures in them, and what to call each."""

    signals: Signals
    closures: Intervals
    names: list[str]

    @cached_property
    def default_outcomes(self) -> NDArray[np.intp]:
        return self._outcomes(classify(self.signals))

    def check(self, classifier: EyeClassifier) -> list[tuple[str, bool]]:
        """For each closure that the default finds: its name, and whether this one does as well."""
        kept = self._outcomes(classify(self.signals, classifier)) >= self.default_outcomes
        return [(self.names[row], bool(kept[row])) for row in np.flatnonzero(self.default_outcomes)]

    def _outcomes(self, model: ModelStates) -> NDArray[np.intp]:
        return find_outcomes(model, self.signals.times, self.closures, Definitions())


def measure_drawn_closures() -> Job[list[ClosureSet]]:
    """Draw the driver's closures and measure them, the first time that they are needed."""
    if not _drawn:
        with scratch_folder() as name:
            for progress in _measure_drawn_drive(Path(name)):
                yield replace(progress, task=TASK, stored=False)
            signals = load_signals(Path(name), embedding=True)
        assert signals is not None
        pairs = [_find_closed_frames(each, signals.times) for each in DRAWN_CLOSURES.values()]
        names = [f"the drawn driver, {name}" for name in DRAWN_CLOSURES]
        first, last = pairs[list(DRAWN_CLOSURES).index("long")]
        _drawn[:] = [
            ClosureSet(signals, Intervals.from_pairs(pairs), names),
            _make_closed_throughout(signals, np.arange(first, last), "the drawn driver"),
        ]
    return _drawn


def splice_own_closures(review: LabelledFrames, still_closed: Mask) -> Iterator[ClosureSet]:
    """Make closures from the deepest frames of a review's own blinks and microsleeps.

    Of the unreviewed blinks, only those are used that the new model too sees as closed, in
    `still_closed`. The others may be the very mistakes that it has learned to avoid.
    """
    signals, times, seen = review.signals, review.signals.times, review.normalised.any_eye_visible
    unlearned = review.unreviewed_blinks[np.arange(1, len(review.unreviewed_blinks), 2)]
    usable = (review.states == EyeState.CLOSED) & seen
    usable &= review.reviewed | (unlearned.mask & still_closed)
    blinks = Intervals.from_mask(usable)
    is_open = np.flatnonzero((review.states == EyeState.OPEN) & seen & ~review.glances.mask)
    if not (len(blinks) and len(is_open)):
        return
    open_frames = round(OPEN_S / times.interval)
    rows, drops, closed, names = [], [], [], []
    for first, last in blinks[np.arange(0, len(blinks), len(blinks) // MAX_SPLICED_BLINKS + 1)]:
        deepest = first + int(np.argmax(review.normalised.closure[first : last + 1]))
        nearest = np.sort(is_open[np.argsort(np.abs(is_open - first))[:open_frames]])
        around = np.resize(nearest, open_frames)
        for name, splice in SPLICES.items():
            elapsed_s = np.arange(0, splice.closed_s, times.interval)
            rows += [around, np.full(len(elapsed_s), deepest)]
            drops += [np.zeros(open_frames), splice.nod * np.minimum(elapsed_s / NOD_S, 1)]
            closed += [np.zeros(open_frames, bool), np.ones(len(elapsed_s), bool)]
            names.append(f"this driver's closed eyes, {name}")
    spliced = _select_frames(signals, np.concatenate(rows))
    spliced.head_pose[:, 0] -= np.concatenate(drops)
    yield ClosureSet(spliced, Intervals.from_mask(np.concatenate(closed)), names)
    yield _make_closed_throughout(signals, rows[1].repeat(2), "this driver's closed eyes")


def _measure_drawn_drive(folder: Path) -> Job[None]:
    video = folder / "closures.mp4"
    yield from render_drive(DRAWN_DRIVE, video, DRAWN_DRIVE.times(DRAWN_FPS))
    yield from analyse((yield from read_recording(video)), folder)


def _find_closed_frames(closure: ScriptedClosure, times: FrameTimes) -> Interval:
    closed_s = closure.start + closure.closing, closure.end - closure.opening
    first, stop = np.searchsorted(times.starts, closed_s).tolist()
    return first, stop - 1


def _make_closed_throughout(signals: Signals, frames: IndexArray, whose: str) -> ClosureSet:
    """Return a closure with no open eye before or after it to calibrate on."""
    whole = Intervals.from_pairs([(0, len(frames) - 1)])
    return ClosureSet(_select_frames(signals, frames), whole, [f"{whose}, closed throughout"])


def _select_frames(signals: Signals, frames: IndexArray) -> Signals:
    """Return a copy of these frames' signals, as if they had followed one another."""
    times = FrameTimes(np.arange(len(frames), dtype=np.float64) * signals.times.interval)
    columns = {name: column[frames] for name, column in signals.columns.items()}
    return Signals(times, len(frames), columns, signals.provenance)
