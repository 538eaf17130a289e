"""Run the eye net, which judges from an eye's image whether it is closed and visible."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...utils import LiteRTModel, expit
from ..specs import EMBEDDING_SIZE

EYE_MODEL = "eye_net.tflite"
PATCH_SIZE = 32
PATCH_MARGIN = 1.6
"""The patch's side in eye widths."""
UNCERTAIN_LOGIT = 1.5
"""An output whose log-odds are nearer to 0 than this is uncertain."""


class EyeNetOutput(NamedTuple):
    """The eye net's outputs, with a row for each patch."""

    closed_score: NDArray[np.float32]
    """The log-odds that the eye is closed."""
    visibility: NDArray[np.float32]
    embedding: NDArray[np.float32]


def normalise_patches(patches: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Remove brightness and contrast, using quartiles so that a glint has no effect.

    Takes shape (n, size, size) and returns (n, 1, size, size).
    """
    pixels = np.sort(patches.reshape(len(patches), -1), axis=1, kind="stable")
    count = pixels.shape[1]
    low, middle, high = pixels[:, [count // 4, count // 2, 3 * count // 4]].T.astype(np.float32)
    spread = (high - low + 2)[:, None, None]
    return np.arcsinh((patches - middle[:, None, None]) * 1.5 / spread)[:, None]


class EyeNet:
    """Runs the eye net on patches of `PATCH_SIZE` by `PATCH_SIZE` pixels."""

    def __init__(self) -> None:
        self._net = LiteRTModel(EYE_MODEL)

    def __call__(self, patches: NDArray[np.uint8]) -> EyeNetOutput:
        """Score the patches. An uncertain one is averaged with its mirror image."""
        outputs = np.empty((len(patches), 2 + EMBEDDING_SIZE), np.float32)
        for row, patch in zip(outputs, normalise_patches(patches)[..., None], strict=True):
            row[:2], row[2:] = self._net(patch)
            closed, visible = row[:2].tolist()
            if abs(visible) < UNCERTAIN_LOGIT or (visible > 0 and abs(closed) < UNCERTAIN_LOGIT):
                row[:2] = (row[:2] + self._net(patch[:, :, ::-1])[0]) / 2
        return EyeNetOutput(outputs[:, 0], expit(outputs[:, 1]), outputs[:, 2:])
