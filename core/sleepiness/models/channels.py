"""What a temporal model reads of each frame.

Eye states are the corrected ones, the lids are a share of the driver's own open eye, and
angles are measured from where they usually are in the drive, so that neither the shape of a
face nor the place of a camera gives a driver away.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ...eyes.states import EyeState
from ...review.snapshot import Snapshot
from ...signals.series import Mask, Series
from ...signals.store import ACTION_UNITS, load_action_units

INTENSITY = re.compile(r"AU\d{1,3}_r")
OPENNESS_OF_STATE = np.array([1.0, 0.5, 0.1, np.nan], np.float32)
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
    of: Callable[[Snapshot], Series]


def _openness(review: Snapshot) -> Series:
    agreed = review.states == review.model.state
    return np.where(agreed, review.model.openness, OPENNESS_OF_STATE[review.states])


def _blink_starts(review: Snapshot) -> Series:
    starts = np.zeros(len(review.times))
    starts[np.searchsorted(review.times.starts, review.findings.blinks.start_s)] = 1
    return starts


def _state(group: str, *states: EyeState) -> Channel:
    return Channel(
        group, Pooling.SHARE, 0.1, lambda review: np.isin(review.states, states).astype(float)
    )


def _from_usual(group: str, least_spread: float, of: Callable[[Snapshot], Series]) -> Channel:
    def centred(review: Snapshot) -> Series:
        values = of(review)
        kept = values[review.kept[0] : review.kept[1] + 1]
        known = kept[np.isfinite(kept)]
        return values - np.median(known) if len(known) else values

    return Channel(group, Pooling.MEAN, least_spread, centred)


CHANNELS = {
    "closed": _state("Eyes closed", EyeState.CLOSED),
    "partial": _state("Eyes partly closed", EyeState.PARTIAL),
    "blinks": Channel("Blinks", Pooling.COUNT, 0.1, _blink_starts),
    "openness": Channel("Lid opening", Pooling.MEAN, 0.1, _openness),
    "least_openness": Channel("Lid opening", Pooling.LEAST, 0.1, _openness),
    "gaze_right": _from_usual("Gaze", 3, lambda review: review.signals.gaze[:, 0]),
    "gaze_up": _from_usual("Gaze", 3, lambda review: review.signals.gaze[:, 1]),
    "pitch": _from_usual("Head pose", 3, lambda review: review.signals.head_pose[:, 0]),
    "yaw": _from_usual("Head pose", 3, lambda review: review.signals.head_pose[:, 1]),
    "roll": _from_usual("Head pose", 3, lambda review: review.signals.head_pose[:, 2]),
    "mouth": _from_usual("Mouth", 0.03, lambda review: review.signals.mouth),
    "usable": _state("Usable time", EyeState.OPEN, EyeState.PARTIAL, EyeState.CLOSED),
}
EYE_STATE = "closed", "partial", "blinks"
LIDS = "openness", "least_openness"
GAZE = "gaze_right", "gaze_up"
HEAD_AND_MOUTH = "pitch", "yaw", "roll", "mouth"


def is_channel(name: object) -> bool:
    return isinstance(name, str) and (name in CHANNELS or bool(INTENSITY.fullmatch(name)))


def action_units(review: Snapshot) -> list[str]:
    """The intensities that were imported with the review."""
    return sorted(filter(INTENSITY.fullmatch, review.signals.origin.get(ACTION_UNITS, [])))


def channel(name: str) -> Channel:
    """An action unit is read by `per_frame`, with all the others at once."""
    return CHANNELS.get(name) or Channel(
        f"Action unit {name[2:-2]}", Pooling.MEAN, 0.2, lambda r: np.full(len(r.times), np.nan)
    )


def groups_of(names: Sequence[str]) -> dict[str, Mask]:
    """Each group, and which of the channels are in it."""
    groups = [channel(name).group for name in names]
    return {group: np.array(groups) == group for group in groups}


def per_frame(review: Snapshot, names: Iterable[str]) -> Iterable[Series]:
    """A column at a time. NaN where the eye state is unknown, or the signal is not measured."""
    known, units = review.states != EyeState.UNKNOWN, None
    imported = review.signals.origin.get(ACTION_UNITS, [])
    for name in names:
        if name in imported:
            units = load_action_units(review.measured_in) if units is None else units
            values = units[:, imported.index(name)]
        else:
            values = channel(name).of(review)
        yield np.where(known & np.isfinite(values), values, np.nan)
