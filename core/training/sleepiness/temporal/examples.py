"""The rated windows of a cohort, as rows of one table of steps.

The drivers on whom training is stopped and a setting is chosen.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ....review.state import ReviewState
from ....signals.intervals import Seconds
from ....sleepiness.models import temporal_inputs as channels
from ....sleepiness.models.long_closures import longest_closure
from ....sleepiness.models.temporal_inputs import Float32Array, Rows, StepSeries
from ....sleepiness.predictor import Target
from ....utils.errors import LidwatchError
from ....utils.jobs import Job, Progress
from ...experiment.drives import TrainingDrive, format_names
from ..forest import examples as forest
from ..targets import TrainingTarget
from ..windows import DriverSplit, RatedWindows, leave_x_out, need_enough, slide_windows
from .options import TemporalOptions


@dataclass(frozen=True, eq=False)
class SequenceExamples:
    """Of one window length. Windows overlap, so they share the steps and hold no copy."""

    target: Target
    channels: tuple[str, ...]
    rate_hz: int
    values: Float32Array
    """Not yet scaled, since that depends on the split."""
    owners: Rows
    """The driver of each step, as a place in `windows.drivers`; -1 if not there."""
    windows: RatedWindows
    rows: Rows
    """The first step of each window, and the one after its last."""
    closures_s: Seconds
    """The longest in each window."""

    def select_steps(self, drivers: Sequence[str]) -> NDArray[np.bool_]:
        return np.isin(self.owners, np.searchsorted(self.windows.drivers, drivers))


@dataclass(frozen=True, eq=False)
class Cohort:
    examples: dict[int, SequenceExamples]
    """By window length. All are tested at the same moments, so their scores can be compared."""
    drives: list[TrainingDrive]
    """Those with a window to learn from."""
    idle: list[TrainingDrive]
    lacking: dict[str, list[str]]
    """The channels that are left out, and the drives that do not have them."""
    left_out: str
    """How many windows were, and why; empty if none was."""

    @property
    def longest(self) -> SequenceExamples:
        return self.examples[max(self.examples)]


@dataclass(frozen=True, eq=False)
class _Read:
    steps: StepSeries
    has: set[str]
    windows: dict[int, RatedWindows]
    closures_s: dict[int, Seconds]
    dropped: int
    unusable: int


def read_cohort(
    drives: Sequence[TrainingDrive], targets: TrainingTarget, options: TemporalOptions
) -> Job[Cohort]:
    lengths = sorted({setting.window_s for setting in options.grid})
    every: list[_Read] = []
    for drive in drives:
        yield Progress("Reading the drives", len(every), len(drives))
        every.append(_read(drive, targets, lengths, options))
    reasons = (
        (sum(read.dropped for read in every), "too many dropped frames"),
        (sum(read.unusable for read in every), "too little usable time"),
    )
    left_out = "; ".join(f"windows left out for {why}: {n:,}" for n, why in reasons if n)
    used = {
        drive: read
        for drive, read in zip(drives, every, strict=True)
        if all(windows.is_train.any() for windows in read.windows.values())
    }
    none = slide_windows("", [], lengths[-1])
    longest = RatedWindows.concatenate(
        [none, *(read.windows[lengths[-1]] for read in used.values())]
    )
    need_enough(longest, targets, left_out)

    names, lacking = _shared(used, options)
    parts = [
        read.steps.values[:, [read.steps.names.index(name) for name in names]]
        for read in used.values()
    ]
    sizes = [len(part) for part in parts]
    first_rows = np.cumsum([0, *sizes[:-1]])
    places = {driver: place for place, driver in enumerate(longest.drivers)}
    owners = np.repeat([places.get(drive.driver, -1) for drive in used], sizes)
    values, examples = np.concatenate(parts), {}
    for length in lengths:
        windows = [read.windows[length] for read in used.values()]
        rows = [
            first + read.steps.windows(own.start_s, own.end_s)
            for read, own, first in zip(used.values(), windows, first_rows, strict=True)
        ]
        examples[length] = SequenceExamples(
            targets.target,
            names,
            options.rate_hz,
            values,
            owners,
            RatedWindows.concatenate(windows),
            np.concatenate(rows),
            np.concatenate([read.closures_s[length] for read in used.values()]),
        )
    return Cohort(examples, list(used), [d for d in drives if d not in used], lacking, left_out)


def _wanted(review: ReviewState, options: TemporalOptions) -> list[str]:
    others = {
        "eyes": [],
        "face": [*channels.GAZE, *channels.HEAD, "mouth"],
        "action-units": [*channels.GAZE, *channels.action_unit_channels(review)],
    }
    eye_state = channels.EYE_STATE if options.eye_state else ()
    return [*eye_state, *channels.LIDS, *others[options.inputs], "usable"]


def _read(
    drive: TrainingDrive, targets: TrainingTarget, lengths: list[int], options: TemporalOptions
) -> _Read:
    with drive.open() as review:
        names = _wanted(review, options)
        steps = StepSeries.from_drive(review, names, options.rate_hz, *review.trim_range_s)
        has = {*names} - {*channels.missing_channels(review, names)}
        # The forest's own windows, so that all three models are scored on the same ones.
        stretches = targets.find_intervals(review)
        examples, dropped, unusable = forest.examples_of(review, drive.driver, stretches, lengths)
        kept = {each.window_s: each.windows for each in examples}
        closures_s = {n: longest_closure(review, w.start_s, w.end_s) for n, w in kept.items()}
    return _Read(steps, has, kept, closures_s, dropped, unusable)


def _shared(
    used: dict[TrainingDrive, _Read], options: TemporalOptions
) -> tuple[tuple[str, ...], dict[str, list[str]]]:
    """A channel that only some drives have would tell the net whose drive it is."""
    names = dict.fromkeys(name for read in used.values() for name in read.steps.names)
    has = {drive: read.has for drive, read in used.items()}
    lacking = {name: [drive.name for drive in has if name not in has[drive]] for name in names}
    shared = tuple(name for name in names if not lacking[name])
    if options.inputs == "action-units" and not any(map(channels.INTENSITY.fullmatch, shared)):
        without = [d.name for d in has if not any(map(channels.INTENSITY.fullmatch, has[d]))]
        if without:
            raise LidwatchError(
                f"{format_names(without)}: no action units; import OpenFace's table for each drive,"
                " or learn from the face signals"
            )
        raise LidwatchError("the drives have no action unit in common")
    return shared, {name: drives for name, drives in lacking.items() if drives}


VALIDATION_FRACTION = 0.25
CANDIDATES = 30


def draw_validation_split(windows: RatedWindows, drivers: Sequence[str], seed: int) -> DriverSplit:
    """A quarter of the drivers, drawn so that the rest, and then they, have the most levels.

    The source took a quarter of the windows, which stops only once the drivers are known by heart.
    """
    levels = {driver: set(windows.value[windows.driver == driver]) for driver in drivers}
    splits = leave_x_out(
        drivers, max(round(VALIDATION_FRACTION * len(drivers)), 1), CANDIDATES, seed
    )
    return max(
        (splits[number] for number in np.random.default_rng(seed).permutation(len(splits))),
        key=lambda split: [len(set().union(*(levels[d] for d in side))) for side in split],
    )


def compute_level_weights(values: NDArray[np.int64]) -> NDArray[np.float64]:
    """They add up to 1, and give each level an equal share."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return 1 / (counts[level] * len(counts))
