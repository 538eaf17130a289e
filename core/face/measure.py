"""Everything that is measured in one picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..eyes.net import EYE_MODEL, PATCH_MARGIN, PATCH_SIZE, EyeNet
from ..shipped import model_version
from ..signals.signals import FaceGeometry
from .detector import FAR_MODEL, NEAR_MODEL
from .lids import IRIS_MODEL, LidNet
from .mesh import MESH_MODEL
from .square import Picture, Square
from .tracker import DriverTracker

FAR_EYE_YAW = 22, 38
"""Degrees between which the bridge of the nose comes to hide the far eye."""
NEAR_EYE_YAW = 55, 75


@dataclass(frozen=True, eq=False)
class Measurement:
    geometry: FaceGeometry
    ear_per_eye: NDArray[np.float32]
    closed_score: NDArray[np.float32]
    visibility: NDArray[np.float32]
    gaze: NDArray[np.float32]
    head_pose: NDArray[np.float32]
    mouth: float
    embedding: NDArray[np.float32]


class FaceMeter:
    def __init__(self) -> None:
        self.tracker = DriverTracker()
        self._lid_net = LidNet()
        self._eye_net = EyeNet()

    def measure(self, picture: Picture, time_s: float) -> Measurement | None:
        mesh = self.tracker.follow(picture, time_s)
        if mesh is None:
            return None
        eyes, lids = [], []
        for eye, mirrored in zip(mesh.eyes, (False, True), strict=True):
            lids.append(self._lid_net.fit(picture, eye, mirrored))
            x, y = lids[-1].centre.tolist()
            eyes.append(eye._replace(x=x, y=y))
        seen = self._eye_net(np.stack([eye_patch(picture, eye) for eye in eyes]))
        head_pose = mesh.head_pose
        in_view = _facing(float(head_pose[1])) * [_in_frame(eye, picture) for eye in eyes]
        visibility = (seen.visibility * in_view).astype(np.float32)
        gazes = [lid.gaze(eye) for lid, eye in zip(lids, eyes, strict=True)]
        return Measurement(
            geometry=FaceGeometry(
                face=np.array(mesh.square, np.float32),
                eyes=np.array(eyes, np.float32),
                lids=np.stack([lid.outline for lid in lids]),
                irises=np.stack([lid.iris for lid in lids]),
            ),
            ear_per_eye=np.array([lid.ear for lid in lids], np.float32),
            closed_score=seen.closed_score,
            visibility=visibility,
            gaze=np.average(gazes, axis=0, weights=visibility + 1e-6),
            head_pose=head_pose,
            mouth=mesh.mouth,
            embedding=seen.embedding,
        )


def measuring_models() -> list[str]:
    return [model_version(m) for m in (NEAR_MODEL, FAR_MODEL, MESH_MODEL, IRIS_MODEL, EYE_MODEL)]


def eye_patch(picture: Picture, eye: Square) -> Picture:
    return eye.scaled(PATCH_MARGIN).cut(picture, PATCH_SIZE)


def _facing(yaw: float) -> NDArray[np.float64]:
    """How much of each eye the turn of the head leaves in view."""
    turns = -FAR_EYE_YAW[1], -FAR_EYE_YAW[0], *NEAR_EYE_YAW
    return np.interp([yaw, -yaw], turns, (0, 1, 1, 0))


def _in_frame(eye: Square, picture: Picture) -> bool:
    height, width = picture.shape
    across, down = 0.4 * eye.side, 0.25 * eye.side
    return across <= eye.x <= width - across and down <= eye.y <= height - down
