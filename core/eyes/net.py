"""The eye net: from a patch round one eye to whether it is closed and whether it can be seen."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ..shipped import read_model

EYE_MODEL = "eye_net.onnx"
PATCH_SIZE = 32
PATCH_MARGIN = 1.6
"""The patch's side in eye widths."""
EMBEDDING_SIZE = 32


class Appearance(NamedTuple):
    closed_score: NDArray[np.float32]
    """Log-odds."""
    visibility: NDArray[np.float32]
    embedding: NDArray[np.float32]


def normalise(patches: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Take out brightness and contrast, by quartiles, which a glint does not move."""
    pixels = np.sort(patches.reshape(len(patches), -1), axis=1, kind="stable")
    count = pixels.shape[1]
    low, middle, high = pixels[:, [count // 4, count // 2, 3 * count // 4]].T.astype(np.float32)
    spread = (high - low + 2)[:, None, None]
    return np.arcsinh((patches - middle[:, None, None]) * 1.5 / spread)[:, None]


class EyeNet:
    def __init__(self, onnx: bytes | None = None) -> None:
        self._net = cv2.dnn.readNetFromONNX(np.frombuffer(onnx or read_model(EYE_MODEL), np.uint8))

    def __call__(self, patches: NDArray[np.uint8]) -> Appearance:
        # A patch and its mirror image are averaged, so a mirrored camera reads the same.
        inputs = normalise(patches)
        self._net.setInput(np.concatenate([inputs, inputs[..., ::-1]]))
        outputs = np.asarray(self._net.forward(), np.float32)
        outputs = outputs.reshape(2, len(patches), -1).mean(axis=0)
        return Appearance(outputs[:, 0], expit(outputs[:, 1]), outputs[:, 2:])
