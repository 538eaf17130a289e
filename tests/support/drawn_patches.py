"""Crude eyes for testing code: an open one is a disc, and a closed one a line."""

import cv2
import numpy as np


def drawn_patches(count, size=24, jitter=1.0, seed=0):
    """The patches, and which are closed: every other one."""
    rng, closed = np.random.default_rng(seed), np.arange(count) % 2 == 0
    patches = []
    for is_closed in closed:
        image = np.full((96, 96), 170, np.uint8)
        centre = np.rint(48 + rng.uniform(-4, 4, 2) * jitter).astype(int).tolist()
        cv2.ellipse(image, centre, (30, 5) if is_closed else (18, 18), 0, 0, 360, 50, -1)
        image = cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA)
        patches.append(image + rng.normal(0, 4, image.shape))
    return np.array(patches).astype(np.uint8), closed
