"""Describe the quality of the footage: what the camera did, and why time is unusable."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..utils import format_timecode
from ..video import FrameTimes
from .intervals import Interval, Intervals, Mask
from .repeats import Pictures

DARK_LEVEL, BRIGHT_LEVEL = 40, 225
"""The face's mean grey level beyond which the light is taken to be why the eyes are not seen."""
DIM_LEVEL = 55
"""Below this, an encoder drops the noise and small movements that show a camera to be running."""
TURNED_DEGREES, TURNING_S = 35, 0.5
"""A head is turned away from this angle, and if it came within this long of being lost."""
NOTICED_FROZEN_S = 0.5
LOW_RATE, VERY_LOW_RATE = 20, 10
"""Pictures a second below which padding is worth a notice, and blinks are missed."""
MIN_PADDED_SHARE = 0.1
LISTED_TIMES = 3


class Unseen(IntEnum):
    """Why the eyes have no state."""

    NO_FACE = 1
    TURNED_AWAY = 2
    HIDDEN = 3
    FROZEN = 4
    TOO_DARK = 5
    OVEREXPOSED = 6
    NOT_RECORDED = 7
    """A hole between two frames."""
    NOT_ANALYSED = 8
    UNCLEAR = 9
    """An eye is visible, but the model or the reviewer left its state unknown."""

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


# Muted, so that they do not compete with the eye states.
UNSEEN_COLOURS = {
    Unseen.NO_FACE: "#8c93a0",
    Unseen.TURNED_AWAY: "#5fa391",
    Unseen.HIDDEN: "#b08a5a",
    Unseen.FROZEN: "#c779b4",
    Unseen.TOO_DARK: "#5f66b8",
    Unseen.OVEREXPOSED: "#ddd8b8",
    Unseen.NOT_RECORDED: "#a04848",
    Unseen.NOT_ANALYSED: "#3d434c",
    Unseen.UNCLEAR: "#5c636d",
}


class ChangeKind(IntEnum):
    """What changed. The values are those of the signal `footage_change`."""

    CAMERA = 1
    DRIVER = 2

    @property
    def label(self) -> str:
        return "Change of driver" if self is ChangeKind.DRIVER else "Change of view"


class FootageChange(NamedTuple):
    """The first frame of a stretch that is calibrated on its own."""

    frame: int
    kind: ChangeKind


@dataclass(frozen=True, eq=False)
class Footage:
    """The quality of a recording, as its signals show it. Get it from `Signals.footage`."""

    _times: FrameTimes
    _measured: Mask
    _columns: Mapping[str, NDArray[Any]]
    _pictures: Pictures
    _face_found: Mask
    _visible: Mask
    _provenance: Mapping[str, Any]

    @cached_property
    def face_count(self) -> int:
        """The most people who were seen together. Over 1, the driver was a choice."""
        return self._provenance.get("faces", 1)

    @cached_property
    def frozen(self) -> Intervals:
        """Where the picture is stuck."""
        return Intervals.from_mask(self._pictures.frozen, self._times)

    @cached_property
    def changes(self) -> tuple[FootageChange, ...]:
        kinds = self._columns["footage_change"]
        frames = np.flatnonzero(np.isin(kinds, list(ChangeKind))).tolist()
        return tuple(FootageChange(frame, ChangeKind(int(kinds[frame]))) for frame in frames)

    @cached_property
    def true_rate(self) -> float | None:
        """The pictures a second where the video is padded or strobed. None if it is neither."""
        frames, starts = self._pictures.frames, self._times.starts
        skipping = Intervals(frames[:-1], frames[1:] - 1, self._times)[np.diff(frames) > 1]
        if skipping.duration_s.sum() < MIN_PADDED_SHARE * self._times.duration:
            return None
        # At 24 padded to 30, most pictures have no repeat.
        padded = skipping.merged(0.25)
        pictures = np.diff(np.searchsorted(frames, (padded.first, padded.last + 1)), axis=0)
        return float(pictures.sum() / (starts[padded.last + 1] - starts[padded.first]).sum())

    @property
    def poorly_lit(self) -> Mask:
        """The frames in which the face is too dark or overexposed."""
        light = self._columns["brightness"]
        return (light < DARK_LEVEL) | (light > BRIGHT_LEVEL)

    @property
    def maybe_frozen(self) -> Mask:
        """The frames that are still and so dark that a stuck camera would look no different."""
        return self._pictures.still & (self._columns["brightness"] < DIM_LEVEL)

    def reasons(self, unknown: Mask) -> NDArray[np.uint8]:
        """Return an `Unseen` for each frame whose eye state is `unknown`, and 0 for the others."""
        return self._reasons * unknown

    def main_reason(self, interval: Interval) -> Unseen:
        """Return the commonest reason in an interval whose eye state is unknown."""
        return Unseen(np.bincount(self._reasons[interval[0] : interval[1] + 1]).argmax())

    def unseen_s(self, unknown: Mask, frames: Interval | None = None) -> dict[Unseen, float]:
        """Return the seconds that were not seen, by reason and longest first."""
        times = self._times
        first, last = frames or (0, len(times) - 1)
        part = slice(first, last + 1)
        seconds = np.bincount(
            self._reasons[part] * unknown[part], times.durations[part], len(Unseen) + 1
        )
        holes = times.before_holes[(first <= times.before_holes) & (times.before_holes < last)]
        seconds[Unseen.NOT_RECORDED] = (times.starts[holes + 1] - times.ends[holes]).sum()
        longest_first = sorted(Unseen, key=lambda reason: -seconds[reason])
        return {reason: float(seconds[reason]) for reason in longest_first if seconds[reason]}

    @property
    def faces_notice(self) -> str:
        """Says that the driver was chosen among several faces, or may have been missed."""
        chosen = self._provenance.get("driver")
        if self._provenance.get("washed_out") and not chosen:
            return (
                "Much of the picture is overexposed, and the results are of a small face."
                " Check that it is the driver's, and not a passenger's."
            )
        if self.face_count < 2:
            return ""
        which = "the chosen one." if chosen else "one. Check that it is the driver's."
        return f"There are {self.face_count} faces in the picture, and the results are of {which}"

    @cached_property
    def notices(self) -> list[str]:
        """Sentences about what the camera did to the results."""
        return self.describe(lambda time_s: format_timecode(time_s, 1))

    def describe(self, format_time: Callable[[float], str]) -> list[str]:
        """Return the `notices`, with their times written by `format_time`."""
        notices = [self.faces_notice, self._describe_frozen(format_time), self._describe_rate()]
        for kind, what in (
            (ChangeKind.DRIVER, "The driver seems to change"),
            (ChangeKind.CAMERA, "The camera's view of the driver changes"),
        ):
            if frames := [change.frame for change in self.changes if change.kind is kind]:
                notices.append(f"{what} at {self._list_times(frames, format_time)}.")
        return list(filter(None, notices))

    @cached_property
    def _reasons(self) -> NDArray[np.uint8]:
        """The reason that each frame would have if its state were unknown."""
        times, light = self._times, self._columns["brightness"]
        turned = np.abs(self._columns["head_pose"][:, 1]) > TURNED_DEGREES
        lost = Intervals.from_mask(~self._face_found, times)
        turned |= lost[lost.widened(TURNING_S, TURNING_S).any(turned)].mask
        causes = {
            Unseen.FROZEN: self._pictures.frozen,
            Unseen.TOO_DARK: light < DARK_LEVEL,
            Unseen.OVEREXPOSED: light > BRIGHT_LEVEL,
            Unseen.UNCLEAR: self._visible.any(axis=1),
            Unseen.TURNED_AWAY: turned,
            Unseen.HIDDEN: self._face_found,
        }
        reasons = np.select(list(causes.values()), list(causes), Unseen.NO_FACE).astype(np.uint8)
        reasons = reasons[self._pictures.frames[self._pictures.rows]]
        reasons[~self._measured] = Unseen.NOT_ANALYSED
        return reasons

    def _describe_frozen(self, format_time: Callable[[float], str]) -> str:
        long = self.frozen[self.frozen.duration_s >= NOTICED_FROZEN_S]
        if not len(long):
            return ""
        return (
            f"The picture is frozen at {self._list_times(long.first.tolist(), format_time)}, for"
            f" {long.duration_s.sum():.1f} s in all. The eye state is unknown there."
        )

    def _describe_rate(self) -> str:
        if not (rate := self.true_rate):
            return ""
        stated, true = f"{1 / self._times.interval:.0f}", f"{rate:.{rate < 3:d}f}"
        skipped = len(self._times) - len(self._pictures.frames)
        if np.count_nonzero(self._columns["unlit"] == 1) > skipped / 2:
            notice = f"The camera lights {true} of its {stated} frames a second. Those were read."
        elif rate < LOW_RATE:
            notice = f"The video repeats pictures: its true frame rate is {true} fps, not {stated}."
        else:
            return ""
        too_low = " At that rate blinks are missed, and short closures cannot be told from them."
        return notice + too_low * (round(rate) < VERY_LOW_RATE)

    def _list_times(self, frames: list[int], format_time: Callable[[float], str]) -> str:
        listed = [format_time(self._times.starts[frame]) for frame in frames[:LISTED_TIMES]]
        more = len(frames) - len(listed)
        return ", ".join(listed) + (f" and {more} more times" if more else "")
