"""What a temporal model reads of each frame.

Eye states are the corrected ones, the lids are a share of the driver's own open eye, and
angles are measured from where they usually are in the drive, so that neither the shape of a
face nor the place of a camera gives a driver away.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from weakref import WeakKeyDictionary

import numpy as np

from ...eyes.states import EyeState, Span
from ...review.snapshot import Snapshot
from ...signals.series import Mask, Series
from ...signals.signals import Signals
from ...signals.store import ACTION_UNITS, load_action_units

INTENSITY = re.compile(r"AU\d{1,3}_r")
OPENNESS_OF = np.array([1.0, 0.5, 0.1, np.nan], np.float32)
"""Stands in for the measured lids in a frame whose state the reviewer has changed."""


class Pooling(Enum):
    """How the frames of a step become one value."""

    SHARE = auto()
    """Of the whole step, so that the steps add up to the time itself."""
    MEAN = auto()
    LEAST = auto()
    COUNT = auto()


@dataclass(frozen=True)
class Channel:
    group: str
    """What an account calls it. Channels that move together are explained together."""
    pooling: Pooling
    least_spread: float
    """Scaling never magnifies less variation than this, which would only be noise."""
    of: Callable[[Snapshot, slice], Series] | None = None
    """From the eye states. None for a signal that a drive may lack."""


def _openness(review: Snapshot, frames: slice) -> Series:
    states, model = review.states[frames], review.model
    return np.where(states == model.state[frames], model.openness[frames], OPENNESS_OF[states])


def _blink_starts(review: Snapshot, frames: slice) -> Series:
    return np.isin(review.times.starts[frames], review.findings.blinks.start_s).astype(float)


def _share(group: str, *states: EyeState) -> Channel:
    def of(review: Snapshot, frames: slice) -> Series:
        return np.isin(review.states[frames], states).astype(float)

    return Channel(group, Pooling.SHARE, 0.1, of)


GAZE, HEAD = ("gaze_right", "gaze_up"), ("pitch", "yaw", "roll")
CHANNELS = {
    "closed": _share("Eyes closed", EyeState.CLOSED),
    "partial": _share("Eyes partly closed", EyeState.PARTIAL),
    "blinks": Channel("Blinks", Pooling.COUNT, 0.1, _blink_starts),
    "openness": Channel("Lid opening", Pooling.MEAN, 0.1, _openness),
    "least_openness": Channel("Lid opening", Pooling.LEAST, 0.1, _openness),
    **dict.fromkeys(GAZE, Channel("Gaze", Pooling.MEAN, 3)),
    **dict.fromkeys(HEAD, Channel("Head pose", Pooling.MEAN, 3)),
    "mouth": Channel("Mouth", Pooling.MEAN, 0.03),
    "usable": _share("Usable time", EyeState.OPEN, EyeState.PARTIAL, EyeState.CLOSED),
}
EYE_STATE = "closed", "partial", "blinks"
LIDS = "openness", "least_openness"
MEASURED_SHARE = 0.5
"""A drive has a signal if it is measured in this many of the frames in which the eyes are seen."""

_read: WeakKeyDictionary[Signals, tuple[Span, dict[str, Series]]] = WeakKeyDictionary()


def is_channel(name: object) -> bool:
    return isinstance(name, str) and (name in CHANNELS or bool(INTENSITY.fullmatch(name)))


def action_units(review: Snapshot) -> list[str]:
    """The intensities that were imported with the review."""
    return sorted(filter(INTENSITY.fullmatch, review.signals.origin.get(ACTION_UNITS, [])))


def channel(name: str) -> Channel:
    return CHANNELS.get(name) or Channel(f"Action unit {name[2:-2]}", Pooling.MEAN, 0.2)


def groups_of(names: Sequence[str]) -> dict[str, Mask]:
    """Each group, and which of the channels are in it."""
    groups = [channel(name).group for name in names]
    return {group: np.array(groups) == group for group in groups}


def lacking(review: Snapshot, names: Sequence[str]) -> list[str]:
    """The channels that this drive does not have. No correction changes which they are."""
    kept, signals = slice(review.kept[0], review.kept[1] + 1), _signals(review)
    seen = review.model.state[kept] != EyeState.UNKNOWN

    def frames_with(name: str) -> int:
        return int((np.isfinite(signals[name][kept]) & seen).sum()) if name in signals else 0

    least = MEASURED_SHARE * seen.sum()
    return [name for name in names if not channel(name).of and frames_with(name) < least]


def per_frame(review: Snapshot, name: str, frames: slice) -> Series:
    """NaN where the eye state is unknown, or the signal is not measured."""
    if from_states := channel(name).of:
        values = from_states(review, frames)
    else:
        signals = _signals(review)
        values = signals[name][frames] if name in signals else np.nan
    known = (review.states[frames] != EyeState.UNKNOWN) & np.isfinite(values)
    return np.where(known, values, np.nan)


def _signals(review: Snapshot) -> dict[str, Series]:
    """Kept for as long as the review's signals are, since every edit asks for new figures."""
    signals, (first, last) = review.signals, review.kept
    kept, found = _read.get(signals, (None, {}))
    if kept != review.kept:
        found, columns = {}, [*signals.gaze.T, *signals.head_pose.T, signals.mouth]
        for name, values in zip((*GAZE, *HEAD, "mouth"), columns, strict=True):
            in_drive = values[first : last + 1]
            if len(measured := in_drive[np.isfinite(in_drive)]):
                found[name] = values - np.median(measured)
        if units := action_units(review):
            table, names = load_action_units(review.measured_in), signals.origin[ACTION_UNITS]
            found |= {name: table[:, names.index(name)].copy() for name in units}
        _read[signals] = review.kept, found
    return found
