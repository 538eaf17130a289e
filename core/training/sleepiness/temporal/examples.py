"""The rated windows of a cohort, as rows of one table of steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ....errors import LidwatchError
from ....jobs import Job
from ....review.snapshot import Snapshot
from ....sleepiness.models import channels
from ....sleepiness.models.steps import Rows, Steps, Values
from ....sleepiness.perclos import enough_usable
from ....sleepiness.predictor import Target
from ...study.cohort import Drive, some_of
from ...study.parallel import in_parallel
from ..forest.options import WINDOWS_S
from ..targets import Targets
from ..windows import Windows, need_enough, slide, too_many_dropped
from .options import Options


@dataclass(frozen=True, eq=False)
class Examples:
    """Of one window length. Windows overlap, so they share the steps and hold no copy."""

    target: Target
    channels: tuple[str, ...]
    rate_hz: int
    values: Values
    """Not yet scaled, since that depends on the split."""
    owners: Rows
    """The driver of each step, as a place in `windows.drivers`; -1 if not there."""
    windows: Windows
    rows: Rows
    """The first step of each window, and the one after its last."""

    def steps_of(self, drivers: Sequence[str]) -> NDArray[np.bool_]:
        return np.isin(self.owners, np.searchsorted(self.windows.drivers, drivers))


@dataclass(frozen=True, eq=False)
class Cohort:
    examples: dict[int, Examples]
    """By window length. All are tested at the same moments, so their scores can be compared."""
    drives: list[Drive]
    """Those with a window to learn from."""
    lacking: dict[str, list[str]]
    """The channels that are left out, and the drives that do not have them."""
    left_out: str
    """How many windows were, and why; empty if none was."""

    @property
    def longest(self) -> Examples:
        return self.examples[max(self.examples)]


@dataclass(frozen=True, eq=False)
class _Read:
    steps: Steps
    windows: dict[int, Windows]
    dropped: int
    unusable: int


def read_cohort(drives: Sequence[Drive], targets: Targets, options: Options) -> Job[Cohort]:
    lengths = sorted({setting.window_s for setting in options.settings})
    arguments = [(drive, targets, lengths, options) for drive in drives]
    every: list[_Read] = yield from in_parallel(
        "Reading the drives", _read, arguments, options.jobs
    )
    reasons = (
        (sum(read.dropped for read in every), "too many dropped frames"),
        (sum(read.unusable for read in every), "too little usable time"),
    )
    left_out = "; ".join(f"windows left out for {why}: {n:,}" for n, why in reasons if n)
    longest = Windows.joined([read.windows[lengths[-1]] for read in every])
    need_enough(longest, targets, left_out)

    used = {d: read for d, read in zip(drives, every, strict=True) if len(read.windows[lengths[0]])}
    names, lacking = _shared(used, options)
    parts = [
        read.steps.values[:, [read.steps.names.index(name) for name in names]]
        for read in used.values()
    ]
    sizes, places = [len(part) for part in parts], {d: n for n, d in enumerate(longest.drivers)}
    owners = np.repeat([places.get(drive.driver, -1) for drive in used], sizes)
    values, examples = np.concatenate(parts), {}
    for length in lengths:
        windows = [read.windows[length] for read in used.values()]
        rows = [
            first + read.steps.windows(own.start_s, own.end_s)
            for read, own, first in zip(
                used.values(), windows, np.cumsum([0, *sizes]), strict=False
            )
        ]
        joined = Windows.joined(windows), np.concatenate(rows)
        examples[length] = Examples(targets.target, names, options.rate_hz, values, owners, *joined)
    return Cohort(examples, list(used), lacking, left_out)


def _wanted(review: Snapshot, options: Options) -> list[str]:
    others = {
        "eyes": [],
        "face": [*channels.GAZE, *channels.HEAD_AND_MOUTH],
        "action-units": [*channels.GAZE, *channels.action_units(review)],
    }
    eye_state = channels.EYE_STATE if options.eye_state else ()
    return [*eye_state, *channels.LIDS, *others[options.inputs], "usable"]


def _read(drive: Drive, targets: Targets, lengths: list[int], options: Options) -> _Read:
    with drive.open() as review:
        steps = Steps.of(review, _wanted(review, options), options.rate_hz)
        kept, dropped, unusable = {}, 0, 0
        for length in lengths:
            windows = slide(drive.driver, targets.stretches(review), length, min(WINDOWS_S))
            whole = ~too_many_dropped(review.times, windows)
            seen = np.isfinite(enough_usable(review.findings.runs, windows.start_s, windows.end_s))
            kept[length] = windows.where(whole & seen)
            dropped += int((~whole).sum())
            unusable += int((whole & ~seen).sum())
    for other in list(kept.values()):
        tested_s = other.end_s[other.tests]
        kept = {n: replace(w, tests=w.tests & np.isin(w.end_s, tested_s)) for n, w in kept.items()}
    return _Read(steps, kept, dropped, unusable)


def _shared(
    used: dict[Drive, _Read], options: Options
) -> tuple[tuple[str, ...], dict[str, list[str]]]:
    """Only channels that every drive has: one that some lack would tell the net whose drive it is."""
    names = dict.fromkeys(name for read in used.values() for name in read.steps.names)
    has = {drive: {*read.steps.names} - {*read.steps.lacking} for drive, read in used.items()}
    lacking = {name: [drive.name for drive in has if name not in has[drive]] for name in names}
    shared = tuple(name for name in names if not lacking[name])
    if options.inputs == "action-units" and not any(map(channels.INTENSITY.fullmatch, shared)):
        without = [d.name for d in has if not any(map(channels.INTENSITY.fullmatch, has[d]))]
        if without:
            raise LidwatchError(
                f"{some_of(without)}: no action units; import OpenFace's table for each drive,"
                " or learn from the face signals"
            )
        raise LidwatchError("the drives have no action unit in common")
    return shared, {name: drives for name, drives in lacking.items() if drives}
