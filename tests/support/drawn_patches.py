"""Crude eyes for testing code: an open one is a disc, and a closed one a line."""

import cv2
import numpy as np


def drawn_patches(count, size=24, jitter=1.0, seed=0):
    """The patches, and which are closed: every other one."""
    rng, closed = np.random.default_rng(seed), np.arange(count) % 2 == 0
    patches = []
    for shut in closed:
        picture = np.full((96, 96), 170, np.uint8)
        centre = np.rint(48 + rng.uniform(-4, 4, 2) * jitter).astype(int).tolist()
        cv2.ellipse(picture, centre, (30, 5) if shut else (18, 18), 0, 0, 360, 50, -1)
        picture = cv2.resize(picture, (size, size), interpolation=cv2.INTER_AREA)
        patches.append(picture + rng.normal(0, 4, picture.shape))
    return np.array(patches).astype(np.uint8), closed
