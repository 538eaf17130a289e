"""Detect faces and fit the 468-point face mesh with MediaPipe's models.

The mesh never closes the lids, so it is used only to place the eyes and measure head and mouth.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from ...utils import LiteRTModel
from .square import GreyImage, Points, Square, roll_between

DAYLIGHT_LEVEL = 170
VIDEO_BLACK = 16
"""The level of black in most video. Frames arrive as stored, without range expansion."""
MAX_GAIN = 8.0
SECOND_DIFFERENCE = np.array([1, -2, 1], np.float32)
MAX_CLEAN_NOISE = 12.0
GREY_LEVELS = np.arange(256, dtype=np.float32)


class MediaPipeNet:
    """Runs one MediaPipe model on a grey patch, after adjusting it to look like daylight."""

    def __init__(self, name: str, black: float = 0.0) -> None:
        """`black` is the input value for black; white is always 1."""
        self._black = black
        self._net = LiteRTModel(name)
        self.size = self._net.size

    def __call__(self, patch: GreyImage) -> list[NDArray[np.float32]]:
        patch, darkest, gain = _denoise_and_level(patch)
        levels = ((GREY_LEVELS - darkest) * (gain / 255)).clip(0, 1)
        grey = cv2.LUT(patch, levels * (1 - self._black) + self._black)
        colour = np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), np.float32)
        return [output[0] for output in self._net(colour[None])]


def _denoise_and_level(patch: GreyImage) -> tuple[GreyImage, int, float]:
    """Return the denoised patch, its black level and the gain that brings it to daylight."""
    quarter = len(patch) // 4
    middle = patch[quarter:-quarter, quarter:-quarter]
    below = cv2.calcHist([middle], [0], None, [256], [0, 256]).cumsum()
    dark, bright = below.searchsorted((0.01 * middle.size, 0.9 * middle.size)).tolist()
    darkest = min(dark, VIDEO_BLACK)
    gain = min(max(DAYLIGHT_LEVEL / max(bright - darkest, 1), 1), MAX_GAIN)
    high_pass = cv2.sepFilter2D(middle, cv2.CV_32F, SECOND_DIFFERENCE, SECOND_DIFFERENCE)
    noise = gain * cv2.norm(high_pass, cv2.NORM_L1) / high_pass.size
    if noise > MAX_CLEAN_NOISE:
        sigma = min(0.5 * (noise / MAX_CLEAN_NOISE) ** 0.7, 2) * (len(patch) / 128) ** 0.5
        patch = np.asarray(cv2.GaussianBlur(patch, (0, 0), sigma), np.uint8)
    return patch, darkest, float(gain)


NEAR_MODEL = "mediapipe/face_detection_short_range.tflite"
FAR_MODEL = "mediapipe/face_detection_full_range_sparse.tflite"
MIN_LOGIT = -0.5
"""Low, because the mesh makes the final decision on whether there is a face."""
MAX_FACES = 4


class FaceDetector:
    """Finds faces with both of MediaPipe's detectors, since each misses some."""

    def __init__(self) -> None:
        self._nets = [
            (MediaPipeNet(NEAR_MODEL, black=-1), np.vstack([_anchors(16, 2), _anchors(8, 6)])),
            (MediaPipeNet(FAR_MODEL, black=-1), _anchors(48, 1)),
        ]

    def find(self, image: GreyImage, area: Square) -> list[Square]:
        """Return the faces in an area, likeliest first. Each model may report the same one."""
        found: list[tuple[float, Square]] = []
        for net, anchors in self._nets:
            boxes, logits = net(area.crop(image, net.size, cv2.BORDER_CONSTANT))
            likely = np.flatnonzero(logits[:, 0] > MIN_LOGIT)
            faces: list[Square] = []
            for index in likely[np.argsort(-logits[likely, 0])]:
                box = boxes[index].reshape(-1, 2) / net.size
                centre, right_eye, left_eye = area.to_image(box[[0, 2, 3]] + anchors[index])
                side = float(box[1].max()) * area.side
                face = Square(
                    float(centre[0]), float(centre[1]), side, roll_between(right_eye, left_eye)
                )
                if all(face.distance(other) > other.side / 2 for other in faces):
                    faces.append(face)
                    found.append((float(logits[index, 0]), face))
                if len(faces) == MAX_FACES:
                    break
        return [face for _, face in sorted(found, reverse=True)]


def _anchors(cells: int, per_cell: int) -> Points:
    steps = (np.arange(cells, dtype=np.float32) + 0.5) / cells - 0.5
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0)


MESH_MODEL = "mediapipe/face_landmark.tflite"
MESH_MARGIN = 1.5
CONFIDENT_LOGIT, LIKELY_LOGIT = 0.0, -2.5
"""The log-odds needed to accept a face: anywhere, and where one is expected."""
RIGHT_OUTER, RIGHT_INNER, LEFT_INNER, LEFT_OUTER = 33, 133, 362, 263
EYE_CORNERS = np.array([[RIGHT_OUTER, RIGHT_INNER], [LEFT_INNER, LEFT_OUTER]])
FOREHEAD, UPPER_LIP, LOWER_LIP, UNDER_NOSE = 10, 13, 14, 164
EYE_WIDTH = 0.31
"""An eye's usual width over the distance between the outer corners of both."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """The 468 landmarks of a face, and the measurements taken from them."""

    points: Points
    """x and y in the image, and depth on the same scale."""
    presence: float = math.inf
    """The log-odds that it is a face."""

    @cached_property
    def square(self) -> Square:
        """The smallest square round the face that is level with the eyes."""
        turned = Square(0, 0, 1, roll_between(self.points[RIGHT_OUTER], self.points[LEFT_OUTER]))
        upright = turned.from_image(self.points[:, :2]).T.copy()
        low, high = upright.min(axis=1), upright.max(axis=1)
        x, y = turned.to_image((low + high) / 2)
        return Square(float(x), float(y), float(max(high - low)), turned.roll)

    @cached_property
    def eye_span(self) -> float:
        """The distance between the outer eye corners, in 3D so that it holds as the head turns."""
        return float(np.linalg.norm(self.points[LEFT_OUTER] - self.points[RIGHT_OUTER]))

    @property
    def eyes(self) -> list[Square]:
        """A square for each eye, as wide as the eye would look from the front."""
        centres = self.points[EYE_CORNERS, :2].mean(axis=1).tolist()
        return [Square(x, y, self.eye_span * EYE_WIDTH, self.square.roll) for x, y in centres]

    @cached_property
    def head_pose(self) -> NDArray[np.float32]:
        """Pitch, yaw and roll in degrees, relative to the camera."""
        # The jaw is left out, or a yawn would pitch the head.
        ax, ay, az = (self.points[LEFT_OUTER] - self.points[RIGHT_OUTER]).tolist()
        dx, dy, dz = (self.points[UNDER_NOSE] - self.points[FOREHEAD]).tolist()
        # Down crossed with across, which `np.cross` takes twenty times as long over.
        x, y, z = dy * az - dz * ay, dz * ax - dx * az, dx * ay - dy * ax
        cos, sin = math.cos(self.square.roll), math.sin(self.square.roll)
        right, up = x * cos + y * sin, x * sin - y * cos
        angles = math.atan2(up, math.hypot(right, z)), math.atan2(right, -z), self.square.roll
        return np.degrees(angles).astype(np.float32)

    @property
    def mouth(self) -> float:
        """The gap between the lips, divided by `eye_span`."""
        gap = self.points[LOWER_LIP] - self.points[UPPER_LIP]
        return float(np.linalg.norm(gap)) / self.eye_span


class MeshNet:
    """Fits the face mesh."""

    def __init__(self) -> None:
        self._net = MediaPipeNet(MESH_MODEL)

    def fit(self, image: GreyImage, face: Square, presence: float = CONFIDENT_LOGIT) -> Mesh | None:
        """Fit the mesh to the face near a square. None if its log-odds are below `presence`."""
        area = face.scaled(MESH_MARGIN)
        coordinates, logit = self._net(area.crop(image, self._net.size))
        if logit.item() < presence:
            return None
        points = coordinates.reshape(-1, 3) / self._net.size
        depth = points[:, 2] * np.float32(area.side)
        return Mesh(np.column_stack([area.to_image(points[:, :2] - 0.5), depth]), logit.item())

    def confirm(
        self, image: GreyImage, face: Square, presence: float = CONFIDENT_LOGIT
    ) -> Mesh | None:
        """Fit the mesh from a rough square: a first fit frames the face for the second."""
        rough = self.fit(image, face, LIKELY_LOGIT)
        return rough and self.fit(image, rough.square, presence)
