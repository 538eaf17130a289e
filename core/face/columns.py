"""From what the nets made of a stride to its rows of signals."""

import numpy as np
from numpy.typing import NDArray

from .lids import IRIS, RADIUS, centre_of, ear_of, gaze_of
from .stride import CLOSED_SCORE, EMBEDDING, FACE, MOUTH, POSE, VISIBILITY, Stride, Values

Columns = dict[str, Values]
"""Named as in signals.h5."""


def columns_of(stride: Stride) -> Columns:
    heads, lids, looks = stride.heads[1:], stride.lids[1:], stride.looks[1:]
    eyes, centres = stride.eyes[1:].copy(), centre_of(lids)[:, :, None]
    eyes[..., :2] += _in_pixels(np.nan_to_num(centres), eyes)[:, :, 0]
    offsets = _in_pixels(lids - centres, eyes)
    in_view = stride.facing()[1:] * _in_frame(eyes, *stride.pictures[0].shape)
    visibility = np.nan_to_num(looks[..., VISIBILITY]) * in_view
    return {
        "ear_per_eye": ear_of(lids),
        "closed_score": looks[..., CLOSED_SCORE],
        "visibility": visibility,
        "gaze": _of_both(gaze_of(lids), visibility),
        "head_pose": heads[:, POSE],
        "mouth": heads[:, MOUTH],
        "face": heads[:, FACE],
        "eyes": eyes,
        "lids": offsets[:, :, :IRIS],
        "irises": np.dstack([offsets[:, :, IRIS], lids[:, :, RADIUS, 0] * eyes[..., 2]]),
        "embedding": looks[..., EMBEDDING],
    }


def _of_both(per_eye: Values, visibility: Values) -> Values:
    weights = np.isfinite(per_eye) * (visibility[..., None] + 1e-6)
    with np.errstate(invalid="ignore"):
        return np.nansum(per_eye * weights, axis=1) / weights.sum(axis=1)


def _in_pixels(offsets: Values, eyes: Values) -> Values:
    cos, sin = eyes[..., 2] * np.cos(eyes[..., 3]), eyes[..., 2] * np.sin(eyes[..., 3])
    return offsets @ np.stack([cos, sin, -sin, cos], axis=-1).reshape(-1, 2, 2, 2)


def _in_frame(eyes: Values, height: int, width: int) -> NDArray[np.bool_]:
    centres, margins = eyes[..., :2], eyes[..., 2:3] * (0.4, 0.25)
    inside = (margins <= centres) & (centres <= (width, height) - margins)
    return inside[..., 0] & inside[..., 1]
