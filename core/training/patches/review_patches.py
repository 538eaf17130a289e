"""Cut labelled eye patches from the recordings of reviewed drives."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...eyes import EyeState
from ...eyes.patches import SIZE, Scores, crop_eye, load_eye_squares
from ...utils import Job, Progress
from ..experiment.drives import format_names, require_drivers
from ..reviewed_frames import ReviewedDrive
from .patch_set import PatchSet

MIN_PATCHES = 6
"""A driver with fewer open or fewer closed eyes cannot be scored."""
STATES = EyeState.OPEN, EyeState.CLOSED

Eyes = NDArray[np.intp]
"""Rows of a drive's number, a frame and an eye."""


@dataclass(frozen=True, eq=False)
class ReviewPatches:
    """Patches in order of drive and time, whose groups are indices of `drivers`."""

    patches: PatchSet
    drivers: list[str]
    net_scores: Scores
    """The eye net's closed score of each."""
    used: list[ReviewedDrive]
    warnings: list[str]


def cut_patches(drives: Sequence[ReviewedDrive], limit: int, seed: int) -> Job[ReviewPatches]:
    """Draw up to `limit` visible eyes, evenly from each driver's open and closed frames.

    Partly closed eyes are neither, and are left out.
    """
    squares, warnings, without_video = {}, [], []
    eyes: dict[str, list[list[Eyes]]] = defaultdict(lambda: [[] for _ in STATES])
    for number, each in enumerate(drives):
        yield Progress("Finding the eyes", number, len(drives))
        with each.drive.open() as state:
            if not state.has_video:
                without_video.append(each.drive.name)
                continue
        squares[number] = load_eye_squares(each.drive.folder)
        usable = each.signals.visible & np.isfinite(squares[number]).all(axis=2)
        usable &= np.isfinite(each.signals.closed_score)
        usable &= np.isin(np.arange(len(usable)), each.signals.pictures.frames)[:, None]
        for parts, label in zip(eyes[each.drive.driver], STATES, strict=True):
            found = np.argwhere(usable & (each.states == label)[:, None])
            parts.append(np.insert(found, 0, number, axis=1))
    pools = {driver: [np.concatenate(parts) for parts in both] for driver, both in eyes.items()}
    drivers = [driver for driver, both in pools.items() if min(map(len, both)) >= MIN_PATCHES]
    require_drivers(drivers, f"with video of {MIN_PATCHES} labelled open eyes and as many closed")
    if without_video:
        warnings.append(f"Left out, as they have no video: {format_names(without_video)}.")
    if few := [driver for driver in pools if driver not in drivers]:
        warnings.append(f"Left out, with too few open or closed eyes: {format_names(few)}.")

    random = np.random.default_rng(seed)
    share = max(limit // (len(STATES) * len(drivers)), MIN_PATCHES)
    drawn = [random.permutation(pool)[:share] for driver in drivers for pool in pools[driver]]
    chosen = np.unique(np.concatenate(drawn), axis=0)
    images = np.zeros((len(chosen), SIZE, SIZE), np.uint8)
    closed, groups = np.zeros(len(chosen), bool), np.zeros(len(chosen), np.intp)
    net_scores, numbers = np.zeros(len(chosen)), np.unique(chosen[:, 0]).tolist()
    for number in numbers:
        each, rows = drives[number], np.flatnonzero(chosen[:, 0] == number)
        _, frames, sides = chosen[rows].T
        closed[rows] = each.states[frames] == EyeState.CLOSED
        groups[rows] = drivers.index(each.drive.driver)
        net_scores[rows] = each.signals.closed_score[frames, sides]
        with each.drive.open() as state:
            recording = yield from state.load_recording()
        with recording.reader(grey=True) as reader:
            for row, frame, side in zip(rows.tolist(), frames.tolist(), sides, strict=True):
                yield Progress("Reading the eyes", row, len(chosen))
                images[row] = crop_eye(reader.frame(frame), squares[number][frame, side])
    used = [drives[number] for number in numbers]
    return ReviewPatches(PatchSet(images, closed, groups), drivers, net_scores, used, warnings)
