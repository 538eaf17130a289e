"""What the 68 facial landmarks say of the eyes and the mouth. A point is x + iy, in pixels."""

import numpy as np
from numpy.typing import NDArray

EYES = (36, 41, 40, 39, 38, 37), (45, 46, 47, 42, 43, 44)
"""Right and left, each from the outer corner along the lower lid and back along the upper."""
INNER_LIPS = 62, 66
USED = (*EYES[0], *EYES[1], *INNER_LIPS)
OUTLINE_POINTS = 16
FACE_SIDE, FACE_DROP = 3.2, 0.5
"""The square round the face, and its centre below the eyes, in distances between the eyes."""


def measure_landmarks(points: NDArray[np.complex64]) -> dict[str, NDArray[np.floating]]:
    """Columns of signals.h5, from a row of the `USED` points for each frame."""
    lids, lips = points[:, :12].reshape(-1, 2, 6), points[:, 12:]
    widths = np.abs(lids[..., 0] - lids[..., 3])
    gaps = np.abs(lids[..., [5, 4]] - lids[..., [1, 2]]).mean(axis=2)
    centres = (lids[..., 0] + lids[..., 3]) / 2
    across = centres[:, 1] - centres[:, 0]
    middle, roll = centres.mean(axis=1) + 1j * FACE_DROP * across, np.angle(across)
    outline = _outline(lids - centres[..., None])
    rolls = np.broadcast_to(roll[:, None], widths.shape)
    return {
        "ear_per_eye": gaps / np.where(widths > 0, widths, np.nan),
        "mouth": np.abs(lips[:, 0] - lips[:, 1]) / np.where(across != 0, np.abs(across), np.nan),
        "face": np.column_stack([middle.real, middle.imag, FACE_SIDE * np.abs(across), roll]),
        "eyes": np.stack([centres.real, centres.imag, widths, rolls], axis=2),
        "lids": np.stack([outline.real, outline.imag], axis=3, dtype=np.float16),
        "irises": np.zeros((len(points), 2, 3), np.float16),
    }


def _outline(corners: NDArray[np.complexfloating]) -> NDArray[np.complexfloating]:
    """As many points as our own lids have, along the straight lines between an eye's six."""
    place = np.arange(OUTLINE_POINTS, dtype=np.float32) * 6 / OUTLINE_POINTS
    before, onward = place.astype(int), place % 1
    return corners[..., before] * (1 - onward) + corners[..., (before + 1) % 6] * onward
