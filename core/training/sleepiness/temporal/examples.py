"""Build the networks' examples from a cohort, and split and weight them for training.

The signals form one table of time steps, in which each window is a range of rows.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ....signals import EXPRESSION_PARTS, IndexArray, Mask, Seconds
from ....sleepiness import DriveData, Target
from ....sleepiness.models import Float32Array, StepSeries, longest_closure, temporal_inputs
from ....utils import Job, LidwatchError
from ...experiment.drives import format_names
from ..cohort import Cohort, WindowsByLength, read_cohort
from ..scores import Floats
from ..windows import DriverSplit, RatedWindows, leave_x_out
from .options import TemporalOptions

VALIDATION_FRACTION = 0.25
VALIDATION_CANDIDATES = 30


@dataclass(frozen=True, eq=False)
class SequenceFeatures:
    """What the networks read from one drive."""

    steps: StepSeries
    measured: set[str]
    """The channels of `steps` that the drive really has."""
    closures_s: dict[int, Seconds]
    """By window length, the longest eye closure in each window."""


@dataclass(frozen=True, eq=False)
class SequenceExamples:
    """The rated windows of one length. They overlap, so they index one shared table of steps."""

    target: Target
    channels: tuple[str, ...]
    rate_hz: int
    values: Float32Array
    """Shape (steps, channels). Not yet scaled, since the scaling depends on the split."""
    owners: IndexArray
    """The driver of each step, as an index into `windows.drivers`."""
    windows: RatedWindows
    rows: IndexArray
    """Shape (windows, 2): each window's first step, and the one after its last."""
    closures_s: Seconds
    """The longest eye closure in each window."""
    has_moments: bool = False

    def select_steps(self, drivers: Sequence[str]) -> Mask:
        """Return which steps belong to these drivers."""
        return np.isin(self.owners, np.searchsorted(self.windows.drivers, drivers))


@dataclass(frozen=True, eq=False)
class SequenceDataset:
    """A cohort with its examples for each window length of the grid."""

    cohort: Cohort[SequenceFeatures]
    channels: tuple[str, ...]
    examples: dict[int, SequenceExamples]
    missing_channels: dict[str, list[str]]
    """The channels that are left out, each with the names of the drives that lack it."""


def read_sequences(paths: Iterable[Path], options: TemporalOptions) -> Job[SequenceDataset]:
    """Read the drives in or under `paths` as examples for the networks."""
    lengths_s = sorted({settings.window_s for settings in options.grid})
    read_features = partial(_read_features, options)
    cohort = yield from read_cohort(paths, options, lengths_s, read_features, same_drives=True)
    channels, missing = _find_shared_channels(cohort, options)

    series = [each.features.steps for each in cohort.used]
    parts = [steps.values[:, [steps.names.index(name) for name in channels]] for steps in series]
    sizes = [len(part) for part in parts]
    values, offsets = np.concatenate(parts), np.cumsum([0, *sizes[:-1]])
    owners = np.repeat([cohort.drivers.index(drive.driver) for drive in cohort.drives], sizes)
    examples = {}
    for length_s in lengths_s:
        per_drive = [each.windows[length_s] for each in cohort.used]
        rows = [
            offset + steps.windows(windows.start_s, windows.end_s)
            for steps, windows, offset in zip(series, per_drive, offsets, strict=True)
        ]
        examples[length_s] = SequenceExamples(
            cohort.target.target,
            channels,
            options.rate_hz,
            values,
            owners,
            cohort.concatenate_windows(length_s),
            np.concatenate(rows),
            np.concatenate([each.features.closures_s[length_s] for each in cohort.used]),
            cohort.target.has_moments,
        )
    return SequenceDataset(cohort, channels, examples, missing)


def draw_validation_split(windows: RatedWindows, drivers: Sequence[str], seed: int) -> DriverSplit:
    """Set a quarter of the drivers aside, for early stopping and for choosing the settings.

    The split that leaves the most levels to train on is preferred, and then the most to validate
    on. The published experiment set aside a quarter of the windows instead, which stops training
    only once the network has memorised the drivers.
    """
    levels = {driver: set(windows.value[windows.driver == driver]) for driver in drivers}
    count = max(round(VALIDATION_FRACTION * len(drivers)), 1)
    splits = leave_x_out(drivers, count, VALIDATION_CANDIDATES, seed)
    return max(
        (splits[number] for number in np.random.default_rng(seed).permutation(len(splits))),
        key=lambda split: [len(set().union(*(levels[d] for d in side))) for side in split],
    )


def compute_level_weights(values: NDArray[np.int64]) -> Floats:
    """Return a weight for each window, such that all levels count equally and the sum is 1."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return 1 / (counts[level] * len(counts))


def _read_features(
    options: TemporalOptions, drive: DriveData, windows: WindowsByLength
) -> SequenceFeatures:
    names = _list_channels(drive, options)
    return SequenceFeatures(
        StepSeries.from_drive(drive, names, options.rate_hz, *drive.trim_range_s),
        set(names) - set(temporal_inputs.missing_channels(drive, names)),
        {n: longest_closure(drive, each.start_s, each.end_s) for n, each in windows.items()},
    )


def _list_channels(drive: DriveData, options: TemporalOptions) -> list[str]:
    # Tables and earlier analyses have no expression, which is not worth a warning.
    expression = EXPRESSION_PARTS if np.isfinite(drive.signals["expression"]).any() else ()
    extra = {
        "eyes": [],
        "face": [*temporal_inputs.GAZE, *temporal_inputs.HEAD, "mouth", *expression],
        "action-units": [*temporal_inputs.GAZE, *temporal_inputs.action_unit_channels(drive)],
    }
    eye_state = temporal_inputs.EYE_STATE if options.eye_state else ()
    return [*eye_state, *temporal_inputs.LIDS, *extra[options.inputs], "usable"]


def _find_shared_channels(
    cohort: Cohort[SequenceFeatures], options: TemporalOptions
) -> tuple[tuple[str, ...], dict[str, list[str]]]:
    """Return the channels that every drive has, and for each other one the drives that lack it.

    A channel that only some drives have would tell the network whose drive it is.
    """
    used = cohort.used
    names = dict.fromkeys(name for each in used for name in each.features.steps.names)
    missing = {
        name: [each.drive.name for each in used if name not in each.features.measured]
        for name in names
    }
    shared = tuple(name for name in names if not missing[name])
    if options.inputs == "action-units" and not _has_action_unit(shared):
        without = [each.drive.name for each in used if not _has_action_unit(each.features.measured)]
        if without:
            raise LidwatchError(
                f"{format_names(without)}: no action units; import OpenFace's table for each drive,"
                " or learn from the face signals"
            )
        raise LidwatchError(
            "the drives have no action unit in common; learn from the face signals instead"
        )
    return shared, {name: drives for name, drives in missing.items() if drives}


def _has_action_unit(channels: Iterable[str]) -> bool:
    return any(map(temporal_inputs.INTENSITY.fullmatch, channels))
