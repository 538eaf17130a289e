"""Running the nets over a stride of frames.

The eye net looks at every frame. The mesh and the lid net are fitted to the last one, and to those
before it that cannot be told from their neighbours.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..eyes.net import EYE_MODEL, PATCH_MARGIN, PATCH_SIZE, EyeNet
from ..system.shipped import model_version
from .between import fill_by, fill_heads, fill_lids, refine
from .choice import DriverChoice
from .columns import Columns, columns_of
from .detector import FAR_MODEL, NEAR_MODEL
from .lids import IRIS_MODEL, LidNet, centre_of
from .mesh import MESH_MODEL
from .motion import head_path
from .square import Picture, Square
from .stride import Stride, Values
from .track import Track
from .tracker import DriverTracker

RIGHT, LEFT = 0, 1
OFF_CENTRE = 0.08
"""Eye widths by which a patch may miss the eye before it is cut again."""


class FaceMeter:
    def __init__(self, choice: DriverChoice | None = None) -> None:
        self.tracker = DriverTracker(choice=choice)
        self._lid_net = LidNet()
        self._eye_net = EyeNet()
        self._before: Stride | None = None

    def restart(self, track: Track) -> None:
        self.tracker.track, self._before = track, None

    def measure(self, pictures: Sequence[Picture], times_s: Sequence[float] | Values) -> Columns:
        """The pictures follow on from those of the last call."""
        begin = partial(Stride.after, self._before, pictures, np.asarray(times_s, float))
        track = self.tracker.track
        stride = begin()
        if not self._leap(stride):
            self.tracker.track, stride = track, begin()
            self._step(stride)
        self._before = replace(stride, pictures=pictures[-1:])
        return columns_of(stride)

    def _leap(self, stride: Stride) -> bool:
        """Follow the head straight to the last frame. False if that cannot be trusted."""
        tracker, last = self.tracker, stride.last
        if last == 1 or np.isinf(stride.times_s[0]):
            return False
        tracker.track = expected = self._expected(stride)
        mesh = tracker.follow(stride.pictures[last], stride.times_s.item(last))
        if not tracker.track.carries_on(expected):
            return False
        if mesh:
            stride.set_head(last, mesh)
            refine(0, last, partial(fill_heads, stride), partial(self._fit_head, stride))
        self._fit_eyes(stride)
        return not stride.loses_sight()

    def _step(self, stride: Stride) -> None:
        """Follow the head through every frame."""
        for row in range(1, stride.last + 1):
            time_s = stride.times_s.item(row)
            stride.set_head(row, self.tracker.follow(stride.pictures[row], time_s))
        self._fit_eyes(stride)

    def _expected(self, stride: Stride) -> Track:
        """The track, moved on by the head's path, which this fills in."""
        track = self.tracker.track
        if not (track.in_view and track.last):
            return track
        stride.path[:] = head_path(stride.pictures, stride.times_s, track.last, stride.eyes[0])
        x, y = (track.last[:2] + stride.path[-1]).tolist()
        return replace(track, last=track.last._replace(x=x, y=y))

    def _fit_head(self, stride: Stride, row: int) -> None:
        stride.set_head(row, self.tracker.refit(stride.pictures[row], stride.face(row)))

    def _fit_eyes(self, stride: Stride) -> None:
        for eye in RIGHT, LEFT:
            for first, last in stride.in_view(eye):
                self._fit_eye(stride, eye, first, last)

    def _fit_eye(self, stride: Stride, eye: int, first: int, last: int) -> None:
        for row in {first, last} - {0}:
            self._fit_lids(stride, eye, row)
        fill_by(stride.times_s, stride.lids[:, eye], first, last)
        if last:
            self._look(stride, eye, slice(max(first, 1), last + 1))
        refine(first, last, partial(fill_lids, stride, eye), partial(self._refit_lids, stride, eye))

    def _fit_lids(self, stride: Stride, eye: int, row: int) -> None:
        picture, square = stride.pictures[row], stride.eye(row, eye)
        stride.lids[row, eye] = self._lid_net.fit(picture, square, mirrored=eye == LEFT)

    def _refit_lids(self, stride: Stride, eye: int, row: int) -> None:
        expected = centre_of(stride.lids[row, eye])
        self._fit_lids(stride, eye, row)
        if np.abs(centre_of(stride.lids[row, eye]) - expected).max() > OFF_CENTRE:
            self._look(stride, eye, slice(row, row + 1))

    def _look(self, stride: Stride, eye: int, rows: slice) -> None:
        """Run the eye net on patches that are centred between the lids' corners."""
        squares, centres = stride.eyes[rows, eye].tolist(), centre_of(stride.lids[rows, eye])
        placed = zip(stride.pictures[rows], squares, centres.tolist(), strict=True)
        patches = np.array(
            [
                eye_patch(picture, Square(*square).moved(*centre))
                for picture, square, centre in placed
            ]
        )
        # Both eyes are shown the same way round, so a mirrored camera reads the same.
        looks = self._eye_net(patches[:, :, ::-1] if eye == LEFT else patches)
        stride.looks[rows, eye] = np.column_stack(looks)


def measuring_models() -> list[str]:
    return [model_version(m) for m in (NEAR_MODEL, FAR_MODEL, MESH_MODEL, IRIS_MODEL, EYE_MODEL)]


def eye_patch(picture: Picture, eye: Square) -> Picture:
    return eye.scaled(PATCH_MARGIN).cut(picture, PATCH_SIZE)
