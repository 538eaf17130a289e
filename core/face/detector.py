"""Finding faces in a part of a picture."""

import cv2
import numpy as np

from .net import FaceNet
from .square import Picture, Points, Square, tilt

NEAR_MODEL = "mediapipe/face_detection_short_range.tflite"
FAR_MODEL = "mediapipe/face_detection_full_range_sparse.tflite"
MIN_LOGIT = -0.5
"""Generous, because the mesh has the last word on whether there is a face."""
MAX_FACES = 4


class FaceDetector:
    """Both of MediaPipe's detectors, since each finds faces that the other misses."""

    def __init__(self) -> None:
        self._nets = [
            (FaceNet(NEAR_MODEL, black=-1), np.vstack([_anchors(16, 2), _anchors(8, 6)])),
            (FaceNet(FAR_MODEL, black=-1), _anchors(48, 1)),
        ]

    def find(self, picture: Picture, area: Square) -> list[Square]:
        """Likely faces in the area, the likeliest first. A face may be given once per model."""
        found: list[tuple[float, Square]] = []
        for net, anchors in self._nets:
            boxes, logits = net(area.cut(picture, net.size, cv2.BORDER_CONSTANT))
            likely = np.flatnonzero(logits[:, 0] > MIN_LOGIT)
            faces: list[Square] = []
            for index in likely[np.argsort(-logits[likely, 0])]:
                box = boxes[index].reshape(-1, 2) / net.size
                centre, right_eye, left_eye = area.to_picture(box[[0, 2, 3]] + anchors[index])
                side = float(box[1].max()) * area.side
                face = Square(float(centre[0]), float(centre[1]), side, tilt(right_eye, left_eye))
                if all(face.distance(other) > other.side / 2 for other in faces):
                    faces.append(face)
                    found.append((float(logits[index, 0]), face))
                if len(faces) == MAX_FACES:
                    break
        return [face for _, face in sorted(found, reverse=True)]


def _anchors(cells: int, per_cell: int) -> Points:
    steps = (np.arange(cells, dtype=np.float32) + 0.5) / cells - 0.5
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0)
