"""Find where the camera moved or another driver took over, which starts a new calibration.

Both need a break in the footage: a jolt, a cut or an empty seat. Without one, a face that sinks or
eyes that narrow are a driver getting sleepy, and must not be calibrated away.
"""

import numpy as np

from .footage import ChangeKind
from .intervals import IndexArray, Interval, Intervals
from .repeats import FACE, PICTURE
from .series import Series, moving_mean
from .store import StoredSignals

JOLT, JOLT_RATIO, JOLT_REACH_S = 6.0, 2.5, 2.0
"""A jolt changes the face or picture by this many grey levels, and times the mean within reach."""
SWAP_S = 5.0
"""Drivers cannot swap in less time, so after a shorter loss the face is the same."""
BREAK_GAP_S = 0.7
NEAR_S, FAR_S, MIN_SIDE_S = 1.0, 20.0, 2.0
"""How much time with a face is compared on each side of a break: close to it, in all, at least."""
MOVED, CUT = 0.45, 0.08
"""The shift or resizing, in face sides, that is a moved camera, and that is a cut."""
TURNED_DEG = 15
"""A head that turns this far in an unchanged picture explains both the jolt and the unlike eyes."""
MIN_OPEN_S, MAX_OPEN_SCORE = 0.8, 1.0
OTHER_EYES = 7.0
"""The Mahalanobis distance between embeddings from which the eyes are someone else's."""
NEW_SCENE, UNLIKE_EYES = 30.0, 4.5
"""After so many grey levels of change in one frame, eyes this unlike need a new calibration."""
SHRINKAGE = 0.1


def mark_changes(stored: StoredSignals) -> None:
    """Fill in the signal `footage_change`."""
    signals, times = stored.signals, stored.times
    marks, found = stored.columns["footage_change"], np.isfinite(stored.columns["face"][:, 0])
    marks[: stored.analysed] = 0
    # A frozen picture's eyes do not vary, so any others would look like someone else's.
    found &= ~signals.pictures.frozen
    change = signals["picture_change"][:, [FACE, PICTURE]].astype(np.float32)
    usual = np.column_stack([moving_mean(each, times, JOLT_REACH_S) for each in change.T])
    jolts = np.asarray((change > np.maximum(JOLT, JOLT_RATIO * usual)).any(axis=1))
    # The change is not known across a hole or a seam.
    jolts[1:] |= times.hole_after[:-1] | (np.isnan(change[1:, 0]) & (signals["unlit"][1:] == 0))
    breaks = Intervals.from_mask(jolts | ~found, times).merged(BREAK_GAP_S)
    jolted = breaks.any(jolts)
    chosen = jolted | (breaks.duration_s >= SWAP_S)

    seen, swaps, moved_s = np.flatnonzero(found), [], -np.inf
    for (first, last), is_jolt in zip(breaks[chosen], jolted[chosen], strict=True):
        before, after = _sides(seen, (first, last), FAR_S, times.interval)
        if min(len(before), len(after)) * times.interval < MIN_SIDE_S:
            continue
        near = _sides(seen, (first, last), NEAR_S, times.interval)
        shift = _measure_shift(stored.columns["face"], *near)
        # The new stretch starts with the largest jolt, or else when the face is back.
        frame = int(after[0])
        if is_jolt:
            jolting = first + np.flatnonzero(jolts[first : last + 1])
            frame = int(jolting[change[jolting].sum(axis=1).argmax()])
        moved = min(shift, _measure_shift(stored.columns["face"], before, after)) > MOVED
        new_scene = change[frame].min() > NEW_SCENE
        turned = _measure_turn(stored.columns["head_pose"], before, after) > TURNED_DEG
        _, picture_change = change[frame]
        is_cut = shift > CUT and not (turned and picture_change < JOLT)
        could_swap = is_cut or times.starts[after[0]] - times.starts[before[-1]] >= SWAP_S
        distance = _compare_eyes(stored, before, after) if could_swap or new_scene else 0
        if distance > OTHER_EYES:
            swaps.append((distance, frame))
        new_view = (is_jolt and moved) or (new_scene and distance > UNLIKE_EYES)
        if new_view and times.starts[frame] - moved_s > SWAP_S:
            marks[frame], moved_s = ChangeKind.CAMERA, times.starts[frame]
    # A swap also shows, less clearly, from the breaks near it.
    for distance, frame in swaps:
        nearby = (d for d, at in swaps if abs(times.starts[at] - times.starts[frame]) < FAR_S)
        if distance == max(nearby):
            marks[frame] = ChangeKind.DRIVER


def _sides(
    seen: IndexArray, gap: Interval, length_s: float, interval_s: float
) -> tuple[IndexArray, IndexArray]:
    """Return the frames with a face that come just before and just after a break."""
    count = max(round(length_s / interval_s), 1)
    stop, start = np.searchsorted(seen, (gap[0], gap[1] + 1))
    return seen[max(stop - count, 0) : stop], seen[start : start + count]


def _measure_shift(face: Series, before: IndexArray, after: IndexArray) -> float:
    """Return how far the face moved, in its sides, or twice the share by which it grew."""
    (x, y, side), (new_x, new_y, new_side) = (np.median(face[at, :3], 0) for at in (before, after))
    return float(max(np.hypot(new_x - x, new_y - y) / side, 2 * abs(np.log(new_side / side))))


def _measure_turn(pose: Series, before: IndexArray, after: IndexArray) -> float:
    """Return the degrees by which the head's usual pitch or yaw changed."""
    return float(np.abs(np.median(pose[after, :2], 0) - np.median(pose[before, :2], 0)).max())


def _compare_eyes(stored: StoredSignals, before: IndexArray, after: IndexArray) -> float:
    """Return how unlike the open eyes look, against how they vary anyway. 0 if not seen."""
    columns, distances = stored.columns, []
    for eye in range(2):
        sides = []
        for frames in before, after:
            is_open = columns["closed_score"][frames, eye] < MAX_OPEN_SCORE
            is_open &= columns["visibility"][frames, eye] > 0.8
            sides.append(stored.column("embedding")[frames][is_open, eye].astype(float))
        if min(map(len, sides)) > max(MIN_OPEN_S / stored.times.interval, 2):
            spread = (np.cov(sides[0].T) + np.cov(sides[1].T)) / 2
            spread += (SHRINKAGE * spread.diagonal().mean() + 1e-4) * np.eye(len(spread))
            step = np.median(sides[1], axis=0) - np.median(sides[0], axis=0)
            distances.append(np.sqrt(step @ np.linalg.solve(spread, step)))
    return float(np.mean(distances)) if distances else 0.0
