"""The eye net: from a patch round one eye to whether it is closed and whether it can be seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...utils.litert import LiteRTModel
from ...utils.probability import expit
from ..specs import EMBEDDING_SIZE

EYE_MODEL = "eye_net.tflite"
PATCH_SIZE = 32
PATCH_MARGIN = 1.6
"""The patch's side in eye widths."""
UNCERTAIN_LOGIT = 1.5
"""Log-odds."""


class EyeNetOutput(NamedTuple):
    closed_score: NDArray[np.float32]
    """Log-odds."""
    visibility: NDArray[np.float32]
    embedding: NDArray[np.float32]


def normalise_patches(patches: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Take out brightness and contrast, by quartiles, which a glint does not move."""
    pixels = np.sort(patches.reshape(len(patches), -1), axis=1, kind="stable")
    count = pixels.shape[1]
    low, middle, high = pixels[:, [count // 4, count // 2, 3 * count // 4]].T.astype(np.float32)
    spread = (high - low + 2)[:, None, None]
    return np.arcsinh((patches - middle[:, None, None]) * 1.5 / spread)[:, None]


class EyeNet:
    def __init__(self) -> None:
        self._net = LiteRTModel(EYE_MODEL)

    def __call__(self, patches: NDArray[np.uint8]) -> EyeNetOutput:
        """Where the net is unsure of a patch, its mirror image has an equal say."""
        outputs = np.empty((len(patches), 2 + EMBEDDING_SIZE), np.float32)
        for row, patch in zip(outputs, normalise_patches(patches)[..., None], strict=True):
            row[:2], row[2:] = self._net(patch)
            closed, visible = row[:2].tolist()
            if abs(visible) < UNCERTAIN_LOGIT or (visible > 0 and abs(closed) < UNCERTAIN_LOGIT):
                row[:2] = (row[:2] + self._net(patch[:, :, ::-1])[0]) / 2
        return EyeNetOutput(outputs[:, 0], expit(outputs[:, 1]), outputs[:, 2:])
