"""Compute the eye and face indices that impairment models read, for any window of a drive."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...eyes import EyeState
from ...signals import (
    EPSILON_S,
    EXPRESSION_PARTS,
    Intervals,
    Mask,
    Seconds,
    Series,
    Signals,
    moving_mean,
)
from ..drive_data import DriveData, FloatArray
from ..expression import hold_expression
from ..perclos import MIN_USABLE_SHARE, Perclos, usable_time_or_nan

MAX_FIXATION_DEG_PER_S = 30.0
MIN_FIXATION_S = 0.1
SMOOTHING_S = 0.05
"""Unsmoothed, the jitter of a gaze measured on video would be mistaken for saccades."""

LID_INDICES = {
    "blink_duration_ms": ("Blink duration", "ms"),
    "blinks_per_min": ("Blink frequency", "a minute"),
    "eye_closure_pct": ("Eye closure", "% of the time"),
    "half_closure_pct": ("Half closure", "% of the time"),
}
GAZE_INDICES = {
    "fixation_duration_ms": ("Fixation duration", "ms"),
    "fixations_per_min": ("Fixation frequency", "a minute"),
}
HEAD_INDICES = {
    f"head_{angle}_deg": (f"Head {angle}", "degrees") for angle in ("pitch", "yaw", "roll")
}
OF_EYE_SPAN = "of the distance between the eyes"
MOUTH_INDICES = {"mouth_opening": ("Mouth opening", OF_EYE_SPAN)}
EXPRESSION_INDICES = {n: (n.replace("_", " ").capitalize(), OF_EYE_SPAN) for n in EXPRESSION_PARTS}
INDEX_LABELS = LID_INDICES | GAZE_INDICES | HEAD_INDICES | MOUTH_INDICES | EXPRESSION_INDICES
ACTION_UNIT = re.compile(r"au\d+_[rc]")


def index_title_and_unit(name: str) -> tuple[str, str]:
    """Return an index's title and unit. A user's own index keeps its column's name."""
    if ACTION_UNIT.fullmatch(name):
        return name[:-2].upper(), "mean intensity" if name.endswith("r") else "of the time"
    return INDEX_LABELS.get(name, (name, ""))


class ImpairmentIndices:
    """Computes the indices of one drive."""

    def __init__(self, drive: DriveData) -> None:
        self._drive = drive

    @cached_property
    def available(self) -> list[str]:
        """The names of the indices that this drive's signals can give."""
        signals, names = self._drive.signals, list(LID_INDICES)
        measured = signals.gaze, signals.head_pose, signals.mouth
        for group, signal in zip(
            (GAZE_INDICES, HEAD_INDICES, MOUTH_INDICES), measured, strict=True
        ):
            if np.isfinite(signal).any():
                names += group
        names += self._expression
        # An action unit's presence (_c) is left out where its intensity (_r) is there.
        units = self._units
        return names + [u for u in units if u.endswith("r") or f"{u[:-1]}r" not in units]

    def between(self, names: Sequence[str], start_s: Seconds, end_s: Seconds) -> FloatArray:
        """Return a row of the named indices for each window; NaN where too little was measured."""
        table = self._lid_indices(start_s, end_s)
        bounds = np.stack([start_s, end_s]) - EPSILON_S
        frames = np.searchsorted(self._drive.times.starts, bounds)
        needed_s = MIN_USABLE_SHARE * (end_s - start_s)
        if not GAZE_INDICES.keys().isdisjoint(names):
            table |= self._gaze_indices(frames, needed_s)
        for name in set(names) - set(table):
            values = self._channel(name)
            known, seen_s = self._known(values, frames, needed_s)
            table[name] = self._sum(np.where(known, values, 0) * self._frame_s, frames) / seen_s
        return np.column_stack([table[name] for name in names])

    def _lid_indices(self, start_s: Seconds, end_s: Seconds) -> dict[str, FloatArray]:
        blinks = self._drive.findings.blinks
        usable_s = usable_time_or_nan(blinks.runs, start_s, end_s)
        rows = np.searchsorted(blinks.start_s, np.stack([start_s, end_s]) - EPSILON_S)
        count = np.where(np.isfinite(usable_s), rows[1] - rows[0], np.nan)
        values = (
            1000 * self._sum(blinks.duration_s, rows) / np.where(count > 0, count, np.nan),
            60 * count / usable_s,
            Perclos(blinks).between(start_s, end_s),
            Perclos(blinks, EyeState.PARTIAL).between(start_s, end_s),
        )
        return dict(zip(LID_INDICES, values, strict=True))

    def _gaze_indices(self, frames: NDArray[np.intp], needed_s: Seconds) -> dict[str, FloatArray]:
        drive = self._drive
        fixating = find_fixation_frames(drive.signals) & (drive.states == EyeState.OPEN)
        continues = fixating & np.append(False, fixating[:-1] & ~drive.times.hole_after[:-1])
        # A fixation that is under way as the window opens counts, with its part inside.
        count = self._sum(fixating & ~continues, frames) + np.append(continues, False)[frames[0]]
        usable = np.where(drive.states == EyeState.UNKNOWN, np.nan, drive.signals.gaze[:, 0])
        _, seen_s = self._known(usable, frames, needed_s)
        count = np.where(np.isfinite(seen_s), count, np.nan)
        fixation_ms = 1000 * self._sum(fixating * self._frame_s, frames)
        values = fixation_ms / np.where(count > 0, count, np.nan), 60 * count / seen_s
        return dict(zip(GAZE_INDICES, values, strict=True))

    def _known(
        self, values: Series, frames: NDArray[np.intp], needed_s: Seconds
    ) -> tuple[Mask, Seconds]:
        """Return the drive's frames that have a value, and their time in each window if enough."""
        known, (first, last) = np.isfinite(values), self._drive.trim_range
        known[:first] = known[last + 1 :] = False
        seen_s = self._sum(known * self._frame_s, frames)
        return known, np.where((seen_s >= needed_s) & (seen_s > 0), seen_s, np.nan)

    def _channel(self, name: str) -> Series:
        if name in HEAD_INDICES:
            return self._drive.signals.head_pose[:, list(HEAD_INDICES).index(name)]
        if name in MOUTH_INDICES:
            return self._drive.signals.mouth
        if name in EXPRESSION_INDICES:
            # A smirk is as much of one to either side.
            values = self._expression[name]
            return np.abs(values) if name == "lip_corner_tilt" else values
        return self._action_units[:, self._units.index(name)]

    @cached_property
    def _expression(self) -> dict[str, Series]:
        return hold_expression(self._drive.signals)

    @cached_property
    def _units(self) -> list[str]:
        return [unit.lower() for unit in self._drive.signals.action_unit_names]

    @cached_property
    def _action_units(self) -> NDArray[np.float32]:
        return self._drive.read_action_units()

    @cached_property
    def _frame_s(self) -> Seconds:
        return self._drive.times.ends - self._drive.times.starts

    @staticmethod
    def _sum(values: Series | Mask, bounds: NDArray[np.intp]) -> FloatArray:
        totals = np.append(0, np.cumsum(values, dtype=np.float64))
        return totals[bounds[1]] - totals[bounds[0]]


def find_fixation_frames(signals: Signals) -> Mask:
    """Mark the frames in which the line of sight is still, whether or not the head turns."""
    times, sight = signals.times, signals.gaze.astype(np.float64)
    if len(times) < 2:
        return np.zeros(len(times), bool)
    if np.isfinite(signals.head_pose).any():
        sight += signals.head_pose[:, [1, 0]]
    smooth = [moving_mean(angle, times, SMOOTHING_S + EPSILON_S) for angle in sight.T]
    speed = np.hypot(*(np.gradient(angle, times.starts) for angle in smooth))
    slow = Intervals.from_mask((speed < MAX_FIXATION_DEG_PER_S) & np.isfinite(sight[:, 0]), times)
    return slow[slow.duration_s >= MIN_FIXATION_S - EPSILON_S].mask
