"""The eye and face indices of any stretch of a review."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..events.tally import Seconds
from ..eyes.states import EyeState
from ..signals.series import EPSILON_S, Mask, Series
from ..signals.store import ACTION_UNITS, load_action_units
from ..sleepiness.perclos import MIN_USABLE_SHARE, Perclos, enough_usable
from .fixations import steady_gaze

if TYPE_CHECKING:
    from ..review.snapshot import Snapshot

Figures = NDArray[np.float64]

OF_LIDS = {
    "blink_duration_ms": ("Blink duration", "ms"),
    "blinks_per_min": ("Blink frequency", "a minute"),
    "eye_closure_pct": ("Eye closure", "% of the time"),
    "half_closure_pct": ("Half closure", "% of the time"),
}
OF_GAZE = {
    "fixation_duration_ms": ("Fixation duration", "ms"),
    "fixations_per_min": ("Fixation frequency", "a minute"),
}
OF_HEAD = {f"head_{turn}_deg": (f"Head {turn}", "degrees") for turn in ("pitch", "yaw", "roll")}
OF_MOUTH = {"mouth_opening": ("Mouth opening", "of the distance between the eyes")}
WORDS = OF_LIDS | OF_GAZE | OF_HEAD | OF_MOUTH
ACTION_UNIT = re.compile(r"au\d+_[rc]")


def in_words(name: str) -> tuple[str, str]:
    """An index's title and unit. A team's own index keeps its column's name."""
    if ACTION_UNIT.fullmatch(name):
        return name[:-2].upper(), "mean intensity" if name.endswith("r") else "of the time"
    return WORDS.get(name, (name, ""))


class Indices:
    def __init__(self, review: "Snapshot") -> None:
        self._review = review

    @cached_property
    def available(self) -> list[str]:
        """Those that this review's signals can give."""
        signals, names = self._review.signals, list(OF_LIDS)
        measured = signals.gaze, signals.head_pose, signals.mouth
        for group, signal in zip((OF_GAZE, OF_HEAD, OF_MOUTH), measured, strict=True):
            if np.isfinite(signal).any():
                names += group
        # A unit's presence says nothing more where there is its intensity.
        units = self._units
        return names + [u for u in units if u.endswith("r") or f"{u[:-1]}r" not in units]

    def between(self, names: Sequence[str], start_s: Seconds, end_s: Seconds) -> Figures:
        """A row for each window: NaN for an index that too little of the window shows."""
        table = self._of_lids(start_s, end_s)
        bounds = np.stack([start_s, end_s]) - EPSILON_S
        frames = np.searchsorted(self._review.times.starts, bounds)
        needed_s = MIN_USABLE_SHARE * (end_s - start_s)
        if not OF_GAZE.keys().isdisjoint(names):
            table |= self._of_gaze(frames, needed_s)
        for name in set(names) - set(table):
            values = self._channel(name)
            known, seen_s = self._known(values, frames, needed_s)
            table[name] = self._sum(np.where(known, values, 0) * self._frame_s, frames) / seen_s
        return np.column_stack([table[name] for name in names])

    def _of_lids(self, start_s: Seconds, end_s: Seconds) -> dict[str, Figures]:
        blinks = self._review.findings.blinks
        usable_s = enough_usable(blinks.runs, start_s, end_s)
        rows = np.searchsorted(blinks.start_s, np.stack([start_s, end_s]) - EPSILON_S)
        count = np.where(np.isfinite(usable_s), rows[1] - rows[0], np.nan)
        figures = (
            1000 * self._sum(blinks.duration_s, rows) / np.where(count > 0, count, np.nan),
            60 * count / usable_s,
            Perclos(blinks).between(start_s, end_s),
            Perclos(blinks, EyeState.PARTIAL).between(start_s, end_s),
        )
        return dict(zip(OF_LIDS, figures, strict=True))

    def _of_gaze(self, frames: NDArray[np.intp], needed_s: Seconds) -> dict[str, Figures]:
        review = self._review
        fixing = steady_gaze(review.signals) & (review.states == EyeState.OPEN)
        goes_on = fixing & np.append(False, fixing[:-1] & ~review.times.hole_after[:-1])
        # A fixation that is under way as the window opens counts, with its part inside.
        count = self._sum(fixing & ~goes_on, frames) + np.append(goes_on, False)[frames[0]]
        usable = np.where(review.states == EyeState.UNKNOWN, np.nan, review.signals.gaze[:, 0])
        _, seen_s = self._known(usable, frames, needed_s)
        count = np.where(np.isfinite(seen_s), count, np.nan)
        fixing_ms = 1000 * self._sum(fixing * self._frame_s, frames)
        figures = fixing_ms / np.where(count > 0, count, np.nan), 60 * count / seen_s
        return dict(zip(OF_GAZE, figures, strict=True))

    def _known(
        self, values: Series, frames: NDArray[np.intp], needed_s: Seconds
    ) -> tuple[Mask, Seconds]:
        """The frames of the drive that have a value, and their time in each window if enough."""
        known, (first, last) = np.isfinite(values), self._review.kept
        known[:first] = known[last + 1 :] = False
        seen_s = self._sum(known * self._frame_s, frames)
        return known, np.where((seen_s >= needed_s) & (seen_s > 0), seen_s, np.nan)

    def _channel(self, name: str) -> Series:
        if name in OF_HEAD:
            return self._review.signals.head_pose[:, list(OF_HEAD).index(name)]
        if name in OF_MOUTH:
            return self._review.signals.mouth
        return self._action_units[:, self._units.index(name)]

    @cached_property
    def _units(self) -> list[str]:
        return [unit.lower() for unit in self._review.signals.origin.get(ACTION_UNITS, [])]

    @cached_property
    def _action_units(self) -> NDArray[np.float32]:
        return load_action_units(self._review.measured_in)

    @cached_property
    def _frame_s(self) -> Seconds:
        return self._review.times.ends - self._review.times.starts

    @staticmethod
    def _sum(values: Series | Mask, bounds: NDArray[np.intp]) -> Figures:
        totals = np.append(0, np.cumsum(values, dtype=np.float64))
        return totals[bounds[1]] - totals[bounds[0]]
