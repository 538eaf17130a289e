"""Measure a batch of frames with the face and eye nets, and turn their outputs into signals.

The eye net runs on every frame. The mesh is fitted to the batch's last frame, and to those
before it that cannot be interpolated.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from ...utils import model_version
from ..signals import VISIBLE
from .driver_choice import DriverChoice
from .eye_net import CLOSED, EYE_MODEL, LOWERED, EyeNet
from .frame_batch import FACE, MOUTH, POSE, FrameBatch, Values
from .lids import IRIS, RADIUS, eye_aspect_ratio, eye_centre, gaze_angles
from .mediapipe_nets import FAR_MODEL, MESH_MODEL, NEAR_MODEL
from .seats import Seating
from .square import GreyImage, Square
from .tracking import DriverTracker, TrackerState

FLOW_PATCH_SIZE, FLOW_PATCH_SIDES = 64, 1.6
"""The size of the patch that optical flow follows, in pixels and in face sides."""
FLOW_WINDOW = 21, 21
FLOW_STEP_S = 0.06
SEARCH_EVERY_S = 0.11
"""A search for a lost face costs as much as fitting the mesh to eight frames."""
RIGHT, LEFT = 0, 1

SignalColumns = dict[str, Values]
"""Rows of signals, by their names in `specs.SIGNALS`."""


class FaceMeasurer:
    """Measures the driver's face in consecutive batches of frames."""

    def __init__(
        self,
        seating: Seating | None = None,
        choice: DriverChoice | None = None,
        eye_model: str = EYE_MODEL,
    ) -> None:
        self._eye_net = EyeNet(eye_model)
        self.tracker = DriverTracker(seating, choice, self._eye_net)
        self._previous: FrameBatch | None = None

    def restart(self, state: TrackerState) -> None:
        """Continue from this tracker state, and forget the previous batch."""
        self.tracker.state, self._previous = state, None

    def measure(
        self, images: Sequence[GreyImage], times_s: Sequence[float] | Values
    ) -> SignalColumns:
        """Return the signals of grey images that follow those of the previous call."""
        new_batch = partial(
            FrameBatch.following, self._previous, images, np.asarray(times_s, float)
        )
        state = self.tracker.state
        batch = new_batch()
        if not self._track_to_last_frame(batch):
            if state.seats and not state.in_view:
                # The camera may have moved before the frame in which that was noticed.
                now = self.tracker.state
                state = replace(state, seats=now.seats, presumed=now.presumed)
            self.tracker.state, batch = state, new_batch()
            self._track_every_frame(batch)
        self._previous = replace(batch, images=images[-1:])
        return to_signal_columns(batch)

    def _track_to_last_frame(self, batch: FrameBatch) -> bool:
        """Track the head straight to the last frame. False if that cannot be trusted."""
        tracker, last = self.tracker, batch.last
        if last == 1 or np.isinf(batch.times_s[0]):
            return False
        tracker.state = expected = self._predict_state(batch)
        mesh = tracker.track_frame(batch.images[last], batch.times_s.item(last))
        if not tracker.state.continues_from(expected):
            return False
        if mesh:
            batch.set_head(last, mesh)
            batch.fill_heads(0, last, partial(self._fit_head, batch))
        self._measure_eyes(batch)
        return not batch.loses_eyes_midway()

    def _track_every_frame(self, batch: FrameBatch) -> None:
        """Track the head through each frame. A lost one is searched for only every so often."""
        tracker, tracked = self.tracker, 0
        for row in range(1, batch.last + 1):
            time_s = batch.times_s.item(row)
            too_soon = time_s - tracker.state.now_s < SEARCH_EVERY_S
            if too_soon and not tracker.state.in_view and row < batch.last:
                continue
            mesh = tracker.track_frame(batch.images[row], time_s)
            batch.set_head(row, mesh)
            # A face that has been found is followed back through the frames that were passed over.
            for earlier in range(row - 1, tracked, -1):
                mesh = mesh and tracker.follow(batch.images[earlier], mesh.square)
                batch.set_head(earlier, mesh)
            tracked = row
        self._measure_eyes(batch)

    def _predict_state(self, batch: FrameBatch) -> TrackerState:
        """Fill in the head's path, and return the tracker state moved along it."""
        state = self.tracker.state
        if not (state.in_view and state.last):
            return state
        batch.path[:] = estimate_head_path(batch.images, batch.times_s, state.last, batch.eyes[0])
        x, y = (state.last[:2] + batch.path[-1]).tolist()
        return replace(state, last=state.last._replace(x=x, y=y))

    def _fit_head(self, batch: FrameBatch, row: int) -> None:
        batch.set_head(row, self.tracker.follow(batch.images[row], batch.face(row)))

    def _measure_eyes(self, batch: FrameBatch) -> None:
        """Run the eye net on every eye that faces the camera."""
        rows, eyes = np.nonzero(batch.eye_exposure()[1:] >= VISIBLE)
        if len(rows):
            at = rows + 1, eyes
            batch.log_odds[at], batch.lids[at], batch.embedding[at] = self._eye_net.measure(
                [batch.images[row] for row in at[0].tolist()],
                [Square(*square) for square in batch.eyes[at].tolist()],
                (eyes == LEFT).tolist(),
            )


def list_measurement_models() -> list[str]:
    """Return the name and version of every model that measures signals."""
    return [model_version(m) for m in (NEAR_MODEL, FAR_MODEL, MESH_MODEL, EYE_MODEL)]


def estimate_head_path(
    images: Sequence[GreyImage], times_s: Values, face: Square, eyes: Values
) -> Values:
    """Return how far the midpoint of the eyes has moved since the first image, in pixels.

    It uses optical flow, which costs a fiftieth of a mesh.
    """
    x, y = eyes[:, :2].mean(axis=0).tolist()
    area = Square(x, y, face.side * FLOW_PATCH_SIDES)
    ticks = np.flatnonzero(np.diff((times_s - times_s[0]) // FLOW_STEP_S, prepend=-1))
    rows = np.union1d(ticks, len(times_s) - 1)
    points = [np.full((1, 2), FLOW_PATCH_SIZE / 2, np.float32)]
    patches = (area.crop(images[row], FLOW_PATCH_SIZE, max_supersampling=1) for row in rows)
    for before, after in pairwise(patches):
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            before, after, points[-1], np.empty(0), winSize=FLOW_WINDOW, maxLevel=1
        )
        points.append(np.asarray(moved, np.float32) if found.item() else points[-1])
    path = (np.vstack(points) - FLOW_PATCH_SIZE / 2) * area.side / FLOW_PATCH_SIZE
    return np.column_stack([np.interp(times_s, times_s[rows], axis) for axis in path.T])


def to_signal_columns(batch: FrameBatch) -> SignalColumns:
    """Convert a measured batch to rows of signals, named and shaped as in `specs.SIGNALS`."""
    heads, lids, log_odds = batch.heads[1:], batch.lids[1:], batch.log_odds[1:]
    eyes, centres = batch.eyes[1:].copy(), eye_centre(lids)[:, :, None]
    eyes[..., :2] += _to_pixels(np.nan_to_num(centres), eyes)[:, :, 0]
    offsets = _to_pixels(lids - centres, eyes)
    in_view = batch.eye_exposure()[1:] * _is_inside_frame(eyes, *batch.images[0].shape)
    visibility = batch.visibility[1:] * in_view
    return {
        "ear_per_eye": eye_aspect_ratio(lids),
        "closed_score": log_odds[..., CLOSED],
        "lowered_score": log_odds[..., LOWERED],
        "visibility": visibility,
        "gaze": _mean_of_eyes(gaze_angles(lids), visibility),
        "head_pose": heads[:, POSE],
        "mouth": heads[:, MOUTH],
        "expression": batch.expression[1:],
        "face": heads[:, FACE],
        "eyes": eyes,
        "lids": offsets[:, :, :IRIS],
        "irises": np.dstack([offsets[:, :, IRIS], lids[:, :, RADIUS, 0] * eyes[..., 2]]),
        "embedding": batch.embedding[1:],
    }


def _mean_of_eyes(per_eye: Values, visibility: Values) -> Values:
    weights = np.isfinite(per_eye) * (visibility[..., None] + 1e-6)
    with np.errstate(invalid="ignore"):
        return np.nansum(per_eye * weights, axis=1) / weights.sum(axis=1)


def _to_pixels(offsets: Values, eyes: Values) -> Values:
    cos, sin = eyes[..., 2] * np.cos(eyes[..., 3]), eyes[..., 2] * np.sin(eyes[..., 3])
    return offsets @ np.stack([cos, sin, -sin, cos], axis=-1).reshape(-1, 2, 2, 2)


def _is_inside_frame(eyes: Values, height: int, width: int) -> NDArray[np.bool_]:
    centres, margins = eyes[..., :2], eyes[..., 2:3] * (0.4, 0.25)
    inside = (margins <= centres) & (centres <= (width, height) - margins)
    return inside[..., 0] & inside[..., 1]
