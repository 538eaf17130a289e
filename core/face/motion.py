"""The head's path through a stride, by optical flow, which costs a fiftieth of a mesh."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from .square import Picture, Square
from .stride import Values

SIZE, SIDES = 64, 1.6
"""The patch, in pixels and in face sides."""
WINDOW = 21, 21
EVERY_S = 0.06


def head_path(pictures: Sequence[Picture], times_s: Values, face: Square, eyes: Values) -> Values:
    """The pixels by which the middle of the `eyes` has moved in each picture since the first."""
    x, y = eyes[:, :2].mean(axis=0).tolist()
    area = Square(x, y, face.side * SIDES)
    ticks = np.flatnonzero(np.diff((times_s - times_s[0]) // EVERY_S, prepend=-1))
    rows = np.union1d(ticks, len(times_s) - 1)
    points = [np.full((1, 2), SIZE / 2, np.float32)]
    for before, after in pairwise(area.cut(pictures[row], SIZE, finest=1) for row in rows):
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            before, after, points[-1], np.empty(0), winSize=WINDOW, maxLevel=1
        )
        points.append(np.asarray(moved, np.float32) if found.item() else points[-1])
    path = (np.vstack(points) - SIZE / 2) * area.side / SIZE
    return np.column_stack([np.interp(times_s, times_s[rows], axis) for axis in path.T])
