"""Build the inputs of a temporal model: per-frame channels, pooled into steps and cut into windows.

Eye states are the corrected ones, lid opening is a share of the driver's own open eye, and angles
are relative to their median in the drive. So neither the shape of a face nor the position of a
camera identifies a driver.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ...eyes import EyeState
from ...signals import EXPRESSION_PARTS, IndexArray, Interval, Mask, Seconds, Series, Signals
from ..drive_data import DriveData
from ..expression import hold_expression

INTENSITY = re.compile(r"AU\d{1,3}_r")
Float32Array = NDArray[np.float32]
STEP_TOLERANCE_S = 1e-6
MAX_DEVIATIONS = 10.0
"""Scaled values are clipped to this many standard deviations, since trackers give wild ones."""


class Pooling(Enum):
    """How the frames of a step become one value."""

    SHARE = auto()
    """The share of the whole step, so that the steps add up to the time itself."""
    MEAN = auto()
    MIN = auto()
    COUNT = auto()


@dataclass(frozen=True)
class Channel:
    """One input of a temporal model."""

    group: str
    """Its name in an attribution. Channels that move together are explained together."""
    pooling: Pooling
    min_spread: float
    """Scaling never magnifies less variation than this, which would only be noise."""
    from_states: Callable[[DriveData, slice], Series] | None = None
    """Computes it from the eye states. None for a measured signal, which a drive may lack."""


def _blink_starts(drive: DriveData, frames: slice) -> Series:
    return np.isin(drive.times.starts[frames], drive.findings.blinks.start_s).astype(float)


def _state_share_channel(group: str, *states: EyeState) -> Channel:
    def from_states(drive: DriveData, frames: slice) -> Series:
        return np.isin(drive.states[frames], states).astype(float)

    return Channel(group, Pooling.SHARE, 0.1, from_states)


GAZE, HEAD = ("gaze_right", "gaze_up"), ("pitch", "yaw", "roll")
CHANNELS = {
    "closed": _state_share_channel("Eyes closed", EyeState.CLOSED),
    "partial": _state_share_channel("Eyes partly closed", EyeState.PARTIAL),
    "blinks": Channel("Blinks", Pooling.COUNT, 0.1, _blink_starts),
    "openness": Channel("Lid opening", Pooling.MEAN, 0.1, DriveData.openness),
    "least_openness": Channel("Lid opening", Pooling.MIN, 0.1, DriveData.openness),
    **dict.fromkeys(GAZE, Channel("Gaze", Pooling.MEAN, 3)),
    **dict.fromkeys(HEAD, Channel("Head pose", Pooling.MEAN, 3)),
    "mouth": Channel("Mouth", Pooling.MEAN, 0.03),
    **{
        name: Channel("Brows" if "brow" in name else "Lips", Pooling.MEAN, 0.01)
        for name in EXPRESSION_PARTS
    },
    "usable": _state_share_channel("Usable time", EyeState.OPEN, EyeState.PARTIAL, EyeState.CLOSED),
}
EYE_STATE = "closed", "partial", "blinks"
LIDS = "openness", "least_openness"
MEASURED_SHARE = 0.5
"""A drive has a signal if it is measured in this share of the frames with a known eye state."""

_signal_cache: WeakKeyDictionary[Signals, tuple[Interval, dict[str, Series]]] = WeakKeyDictionary()


def is_channel(name: object) -> bool:
    """Return whether a stored name is that of a channel."""
    return isinstance(name, str) and (name in CHANNELS or bool(INTENSITY.fullmatch(name)))


def action_unit_channels(drive: DriveData) -> list[str]:
    """Return the names of the action-unit intensities that the drive has."""
    return sorted(filter(INTENSITY.fullmatch, drive.signals.action_unit_names))


def get_channel(name: str) -> Channel:
    return CHANNELS.get(name) or Channel(f"Action unit {name[2:-2]}", Pooling.MEAN, 0.2)


def group_channels(names: Sequence[str]) -> dict[str, Mask]:
    """Return each group, with a mask of the channels that are in it."""
    groups = [get_channel(name).group for name in names]
    return {group: np.array(groups) == group for group in groups}


def missing_channels(drive: DriveData, names: Sequence[str]) -> list[str]:
    """Return the channels that this drive lacks. No correction changes which they are."""
    in_drive, signals = slice(drive.trim_range[0], drive.trim_range[1] + 1), _centred_signals(drive)
    seen = drive.model.state[in_drive] != EyeState.UNKNOWN

    def frames_with(name: str) -> int:
        return int((np.isfinite(signals[name][in_drive]) & seen).sum()) if name in signals else 0

    minimum = MEASURED_SHARE * seen.sum()
    return [
        name for name in names if not get_channel(name).from_states and frames_with(name) < minimum
    ]


def channel_values(drive: DriveData, name: str, frames: slice) -> Series:
    """Return a channel's value in each frame; NaN if the state is unknown or it is not measured."""
    if from_states := get_channel(name).from_states:
        values = from_states(drive, frames)
    else:
        signals = _centred_signals(drive)
        values = signals[name][frames] if name in signals else np.nan
    known = (drive.states[frames] != EyeState.UNKNOWN) & np.isfinite(values)
    return np.where(known, values, np.nan)


def _centred_signals(drive: DriveData) -> dict[str, Series]:
    """Return the signal channels. They are cached, since every edit asks for new predictions."""
    signals, (first, last) = drive.signals, drive.trim_range
    cached_range, found = _signal_cache.get(signals, (None, {}))
    if cached_range != drive.trim_range:
        found, columns = {}, [*signals.gaze.T, *signals.head_pose.T, signals.mouth]
        named = dict(zip((*GAZE, *HEAD, "mouth"), columns, strict=True))
        for name, values in (named | hold_expression(signals)).items():
            in_drive = values[first : last + 1]
            if len(measured := in_drive[np.isfinite(in_drive)]):
                found[name] = values - np.median(measured)
        if units := action_unit_channels(drive):
            table, names = drive.read_action_units(), signals.action_unit_names
            found |= {name: table[:, names.index(name)].copy() for name in units}
        _signal_cache[signals] = drive.trim_range, found
    return found


@dataclass(frozen=True, eq=False)
class StepSeries:
    """A drive's channels in evenly spaced steps.

    Steps without usable time are left out, so that no net can read them as open eyes.
    """

    names: tuple[str, ...]
    rate_hz: int
    numbers: IndexArray
    """Each step's start, in steps from the first frame of the recording."""
    values: Float32Array
    """A row for each step and a column for each name; NaN where a signal was not measured."""

    @classmethod
    def from_drive(
        cls, drive: DriveData, names: Sequence[str], rate_hz: int, start_s: float, end_s: float
    ) -> Self:
        """Pool the frames by time. None is dropped, so a one-frame blink survives at any rate."""
        start_s, end_s = np.clip([start_s, end_s], 0, drive.times.duration)
        clock = np.arange(int(start_s) * rate_hz, int(np.ceil(end_s)) * rate_hz + 1)
        edges, times = clock / rate_hz, drive.times
        covered = slice(times.frame_at(edges[0]), times.frame_at(edges[-1]) + 1)
        starts, durations = times.starts[covered], times.durations[covered]
        # At each edge: the frame on screen, how long it has been, and how many began before.
        frames = np.searchsorted(starts, edges + STEP_TOLERANCE_S, side="right") - 1
        into_s = np.clip(edges - starts[frames], 0, durations[frames])
        begun = np.searchsorted(starts, edges - STEP_TOLERANCE_S)
        usable_s = drive.findings.runs.usable.between(edges[:-1], edges[1:])
        numbers = np.flatnonzero(usable_s > 10 * STEP_TOLERANCE_S)

        def integral(values: NDArray[np.floating]) -> Seconds:
            before = np.append(0, np.cumsum(values * durations))
            return np.diff(before[frames] + into_s * values[frames])[numbers]

        pooled = np.empty((len(numbers), len(names)), np.float32)
        for column, name in zip(pooled.T, names, strict=True):
            values = channel_values(drive, name, covered)
            # Clipped, or one absurd value would swamp the running total for the rest of the drive.
            zeroed = np.nan_to_num(values).clip(-1e4, 1e4)
            match get_channel(name).pooling:
                case Pooling.SHARE:
                    column[:] = integral(zeroed) * rate_hz
                case Pooling.COUNT:
                    column[:] = np.diff(np.append(0, np.cumsum(zeroed))[begun])[numbers]
                case Pooling.MIN:
                    last_begun = values[np.maximum(begun[1:] - 1, 0)]
                    minimum = np.fmin.reduceat(values, frames)[:-1]
                    column[:] = np.fmin(minimum, last_begun)[numbers]
                case Pooling.MEAN:
                    known_s = integral(np.isfinite(values).astype(float))
                    column[:] = integral(zeroed) / np.where(
                        known_s > STEP_TOLERANCE_S, known_s, np.nan
                    )
        return cls(tuple(names), rate_hz, clock[numbers], pooled)

    def windows(self, start_s: Seconds, end_s: Seconds) -> IndexArray:
        """Return each window's first row and the row after its last, shape (windows, 2).

        A window is cut to whole seconds, so predicting every frame costs no more than one a second.
        """
        edges = np.ceil(start_s - STEP_TOLERANCE_S), np.floor(end_s + STEP_TOLERANCE_S)
        return np.searchsorted(self.numbers, np.column_stack(edges) * self.rate_hz)


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardises each channel. Model files store it under these field names."""

    usual: Float32Array
    gain: Float32Array
    """0 for a channel that never varied in training, since the net cannot know what it means."""

    @classmethod
    def fit(cls, values: Float32Array, names: Sequence[str]) -> Self:
        """Fit the scaling to training values, with a column for each of `names`."""
        measured = np.ma.masked_invalid(values)
        usual = np.ma.filled(measured.mean(axis=0, dtype=float), 0)
        spread = np.ma.filled(measured.std(axis=0, dtype=float), 0)
        minimum = np.array([get_channel(name).min_spread for name in names])
        gain = (spread > 1e-4 * minimum) / np.maximum(spread, minimum)
        return cls(usual.astype(np.float32), gain.astype(np.float32))

    def __call__(self, values: Float32Array) -> Float32Array:
        """Standardise values. One that was not measured becomes 0, the usual value."""
        return np.nan_to_num((values - self.usual) * self.gain).clip(
            -MAX_DEVIATIONS, MAX_DEVIATIONS
        )


def stack_windows(values: Float32Array, windows: IndexArray, length: int) -> Float32Array:
    """Gather windows into an array of shape (windows, length, channels).

    A short window is filled by repeating its steps. Otherwise hidden time would read as fewer
    blinks.
    """
    first, stop = windows.T[:, :, None]
    return values[stop - 1 - np.arange(length)[::-1] % (stop - first)]
