"""Read the eye states that reviewers vouch for, as labels for training an eye classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..events import EventStatus
from ..eyes import EventKind, EyeState
from ..review import ReviewState, TrainingDrivers, fill_outside
from ..signals import Interval, Intervals, Mask, Signals
from ..utils import Job, LidwatchError, Progress, format_count
from .blink_set import LabelledClip
from .experiment.drives import TrainingDrive, any_synthetic, collect_drives, format_names
from .eye_options import EyeLabels

CONTEXT_S = 1.0
"""A reviewer who judges an event sees about this much on either side of it."""
NO_LABELS = "label or confirm some blinks, or import labels"


@dataclass(frozen=True, eq=False)
class ReviewedDrive:
    """A drive's signals, and the label of each frame."""

    drive: TrainingDrive
    signals: Signals
    states: NDArray[np.int8]
    """Unknown where a frame has no label."""
    own: Mask
    """The frames that the reviewer labelled. The other labels are the classifier's, left alone."""
    fully_open: Sequence[Interval]

    def to_clip(self) -> LabelledClip:
        """Return the drive as a classifier sees it, which is without padding or unlit frames."""
        pictures, signals = self.signals.pictures, self.signals.at_true_rate
        states = self.states[pictures.frames]
        lowered = Intervals.from_mask(
            np.isin(states, (EyeState.PARTIAL, EyeState.CLOSED)), signals.times
        )
        rows = pictures.rows
        fully_open = [(int(rows[first]), int(rows[last])) for first, last in self.fully_open]
        drive = self.drive
        return LabelledClip(
            drive.name, drive.folder, signals, states, lowered.pairs, drive.driver, fully_open
        )


@dataclass(frozen=True, eq=False)
class ReviewedDrives:
    """The drives that have labels, and the names of those that have none."""

    drives: list[ReviewedDrive]
    unlabelled: list[str]

    @property
    def synthetic(self) -> bool:
        return any_synthetic(each.drive for each in self.drives)

    @property
    def training_drivers(self) -> TrainingDrivers:
        drives = [each.drive for each in self.drives]
        return TrainingDrivers.from_ids((d.driver for d in drives), (d.fingerprint for d in drives))

    @property
    def summary(self) -> str:
        """A sentence for a model's card. It names no recording, which may name a driver."""
        own, total = self._count_frames()
        drivers = len({each.drive.driver for each in self.drives})
        source = f"{format_count(len(self.drives), 'reviewed drive')} of {drivers} drivers"
        return f"{total:,} frames in {source}; {own:,} of them were labelled or confirmed."

    @property
    def warnings(self) -> list[str]:
        own, total = self._count_frames()
        warnings = []
        if self.unlabelled:
            warnings.append(f"Left out, as they have no labels: {format_names(self.unlabelled)}.")
        if own < total:
            warnings.append(
                f"In {total - own:,} of the {total:,} frames, the label is the state that the"
                " review's classifier gave and the reviewer left. That favours that classifier."
            )
        return warnings

    def _count_frames(self) -> tuple[int, int]:
        own = sum(int(each.own.sum()) for each in self.drives)
        return own, sum(int((each.states != EyeState.UNKNOWN).sum()) for each in self.drives)


def read_reviewed_drives(paths: Sequence[Path], which: EyeLabels) -> Job[ReviewedDrives]:
    """Read the labels of every review in or under `paths`. Each needs a driver id."""
    drives = yield from collect_drives(paths)
    labelled, unlabelled = [], []
    for done, drive in enumerate(drives):
        yield Progress("Reading the labels", done, len(drives))
        with drive.open() as state:
            used = select_labelled_frames(state, which)
            if not used.any():
                unlabelled.append(drive.name)
                continue
            states = np.where(used, state.states, EyeState.UNKNOWN).astype(np.int8)
            own, fully_open = used & state.labelled, state.settings.fully_open
            labelled.append(ReviewedDrive(drive, state.signals, states, own, fully_open))
    if not labelled:
        raise LidwatchError(f"{format_names(paths)}: no frame is labelled; {NO_LABELS}")
    return ReviewedDrives(labelled, unlabelled)


def select_labelled_frames(state: ReviewState, which: EyeLabels) -> Mask:
    """Mark the frames whose state, which is known, counts as a label."""
    used = state.labelled
    if which is EyeLabels.ALL:
        used = np.ones_like(used)
    elif which is EyeLabels.CHECKED:
        # Corrections alone are the classifier's mistakes, and confirmations hold no open eye.
        events = state.events
        spans = Intervals(events.start_frame, events.end_frame, state.times)
        of_lids = events.of_kinds([kind for kind in EventKind if kind.spec.lowers_lids])
        unreviewed = events.status == EventStatus.UNREVIEWED
        used = used | spans[of_lids & ~unreviewed].mask
        beside = Intervals.from_mask(used, state.times).widened(CONTEXT_S, CONTEXT_S).mask
        used |= beside & (state.states == EyeState.OPEN) & ~spans[of_lids & unreviewed].mask
    return fill_outside(used & (state.states != EyeState.UNKNOWN), state.trim_range, False)
