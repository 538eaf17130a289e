"""The head's path through a stride, by optical flow, which costs a fiftieth of a mesh.

From what the nets made of a stride to its rows of signals.

Running the nets over a stride of frames.

The eye net looks at every frame. The mesh and the lid net are fitted to the last one, and to those
before it that cannot be told from their neighbours.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from ...utils.shipped import model_version
from .driver_choice import DriverChoice
from .eye_net import EYE_MODEL, PATCH_MARGIN, PATCH_SIZE, EyeNet
from .frame_batch import EMBEDDING, FACE, MOUTH, POSE, SCORE, VISIBILITY, FrameBatch, Values
from .interpolation import interpolate_heads, interpolate_lids, interpolate_rows, refine
from .lids import IRIS, IRIS_MODEL, RADIUS, LidNet, eye_aspect_ratio, eye_centre, gaze_angles
from .mediapipe_nets import FAR_MODEL, MESH_MODEL, NEAR_MODEL
from .square import GreyImage, Square
from .tracking import DriverTracker, TrackerState

FLOW_PATCH_SIZE, FLOW_PATCH_SIDES = 64, 1.6
"""The patch, in pixels and in face sides."""
FLOW_WINDOW = 21, 21
FLOW_STEP_S = 0.06


def estimate_head_path(
    pictures: Sequence[GreyImage], times_s: Values, face: Square, eyes: Values
) -> Values:
    """The pixels by which the middle of the `eyes` has moved in each picture since the first."""
    x, y = eyes[:, :2].mean(axis=0).tolist()
    area = Square(x, y, face.side * FLOW_PATCH_SIDES)
    ticks = np.flatnonzero(np.diff((times_s - times_s[0]) // FLOW_STEP_S, prepend=-1))
    rows = np.union1d(ticks, len(times_s) - 1)
    points = [np.full((1, 2), FLOW_PATCH_SIZE / 2, np.float32)]
    for before, after in pairwise(
        area.crop(pictures[row], FLOW_PATCH_SIZE, max_supersampling=1) for row in rows
    ):
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            before, after, points[-1], np.empty(0), winSize=FLOW_WINDOW, maxLevel=1
        )
        points.append(np.asarray(moved, np.float32) if found.item() else points[-1])
    path = (np.vstack(points) - FLOW_PATCH_SIZE / 2) * area.side / FLOW_PATCH_SIZE
    return np.column_stack([np.interp(times_s, times_s[rows], axis) for axis in path.T])


SignalColumns = dict[str, Values]
"""Named as in signals.h5."""


def to_signal_columns(stride: FrameBatch) -> SignalColumns:
    heads, lids, looks = stride.heads[1:], stride.lids[1:], stride.eye_net_outputs[1:]
    eyes, centres = stride.eyes[1:].copy(), eye_centre(lids)[:, :, None]
    eyes[..., :2] += _to_pixels(np.nan_to_num(centres), eyes)[:, :, 0]
    offsets = _to_pixels(lids - centres, eyes)
    in_view = stride.eye_exposure()[1:] * _is_inside_frame(eyes, *stride.images[0].shape)
    visibility = np.nan_to_num(looks[..., VISIBILITY]) * in_view
    return {
        "ear_per_eye": eye_aspect_ratio(lids),
        "closed_score": looks[..., SCORE],
        "visibility": visibility,
        "gaze": _mean_of_eyes(gaze_angles(lids), visibility),
        "head_pose": heads[:, POSE],
        "mouth": heads[:, MOUTH],
        "face": heads[:, FACE],
        "eyes": eyes,
        "lids": offsets[:, :, :IRIS],
        "irises": np.dstack([offsets[:, :, IRIS], lids[:, :, RADIUS, 0] * eyes[..., 2]]),
        "embedding": looks[..., EMBEDDING],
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


RIGHT, LEFT = 0, 1
OFF_CENTRE = 0.08
"""Eye widths by which a patch may miss the eye before it is cut again."""


class FaceMeasurer:
    def __init__(self, choice: DriverChoice | None = None) -> None:
        self.tracker = DriverTracker(choice=choice)
        self._lid_net = LidNet()
        self._eye_net = EyeNet()
        self._previous: FrameBatch | None = None

    def restart(self, track: TrackerState) -> None:
        self.tracker.state, self._previous = track, None

    def measure(
        self, pictures: Sequence[GreyImage], times_s: Sequence[float] | Values
    ) -> SignalColumns:
        """The pictures follow on from those of the last call."""
        begin = partial(FrameBatch.following, self._previous, pictures, np.asarray(times_s, float))
        track = self.tracker.state
        stride = begin()
        if not self._track_to_last_frame(stride):
            self.tracker.state, stride = track, begin()
            self._track_every_frame(stride)
        self._previous = replace(stride, images=pictures[-1:])
        return to_signal_columns(stride)

    def _track_to_last_frame(self, stride: FrameBatch) -> bool:
        """Follow the head straight to the last frame. False if that cannot be trusted."""
        tracker, last = self.tracker, stride.last
        if last == 1 or np.isinf(stride.times_s[0]):
            return False
        tracker.state = expected = self._predict_state(stride)
        mesh = tracker.track_frame(stride.images[last], stride.times_s.item(last))
        if not tracker.state.continues_from(expected):
            return False
        if mesh:
            stride.set_head(last, mesh)
            refine(0, last, partial(interpolate_heads, stride), partial(self._fit_head, stride))
        self._fit_eyes(stride)
        return not stride.loses_eyes_midway()

    def _track_every_frame(self, stride: FrameBatch) -> None:
        """Follow the head through every frame."""
        for row in range(1, stride.last + 1):
            time_s = stride.times_s.item(row)
            stride.set_head(row, self.tracker.track_frame(stride.images[row], time_s))
        self._fit_eyes(stride)

    def _predict_state(self, stride: FrameBatch) -> TrackerState:
        """The track, moved on by the head's path, which this fills in."""
        track = self.tracker.state
        if not (track.in_view and track.last):
            return track
        stride.path[:] = estimate_head_path(
            stride.images, stride.times_s, track.last, stride.eyes[0]
        )
        x, y = (track.last[:2] + stride.path[-1]).tolist()
        return replace(track, last=track.last._replace(x=x, y=y))

    def _fit_head(self, stride: FrameBatch, row: int) -> None:
        stride.set_head(row, self.tracker.refit(stride.images[row], stride.face(row)))

    def _fit_eyes(self, stride: FrameBatch) -> None:
        for eye in RIGHT, LEFT:
            for first, last in stride.visible_intervals(eye):
                self._fit_eye(stride, eye, first, last)

    def _fit_eye(self, stride: FrameBatch, eye: int, first: int, last: int) -> None:
        for row in {first, last} - {0}:
            self._fit_lids(stride, eye, row)
        interpolate_rows(stride.times_s, stride.lids[:, eye], first, last)
        if last:
            self._run_eye_net(stride, eye, slice(max(first, 1), last + 1))
        refine(
            first,
            last,
            partial(interpolate_lids, stride, eye),
            partial(self._refit_lids, stride, eye),
        )

    def _fit_lids(self, stride: FrameBatch, eye: int, row: int) -> None:
        picture, square = stride.images[row], stride.eye(row, eye)
        stride.lids[row, eye] = self._lid_net.fit(picture, square, mirrored=eye == LEFT)

    def _refit_lids(self, stride: FrameBatch, eye: int, row: int) -> None:
        expected = eye_centre(stride.lids[row, eye])
        self._fit_lids(stride, eye, row)
        if np.abs(eye_centre(stride.lids[row, eye]) - expected).max() > OFF_CENTRE:
            self._run_eye_net(stride, eye, slice(row, row + 1))

    def _run_eye_net(self, stride: FrameBatch, eye: int, rows: slice) -> None:
        """Run the eye net on patches that are centred between the lids' corners."""
        squares, centres = stride.eyes[rows, eye].tolist(), eye_centre(stride.lids[rows, eye])
        placed = zip(stride.images[rows], squares, centres.tolist(), strict=True)
        patches = np.array(
            [
                crop_eye_patch(picture, Square(*square).moved(*centre))
                for picture, square, centre in placed
            ]
        )
        # Both eyes are shown the same way round, so a mirrored camera reads the same.
        looks = self._eye_net(patches[:, :, ::-1] if eye == LEFT else patches)
        stride.eye_net_outputs[rows, eye] = np.column_stack(looks)


def list_measurement_models() -> list[str]:
    return [model_version(m) for m in (NEAR_MODEL, FAR_MODEL, MESH_MODEL, IRIS_MODEL, EYE_MODEL)]


def crop_eye_patch(picture: GreyImage, eye: Square) -> GreyImage:
    return eye.scaled(PATCH_MARGIN).crop(picture, PATCH_SIZE)
