"""Run the eye net, which measures one eye from a small patch around it.

It gives how closed, lowered and visible the eye looks, the outline of its lids and iris, and an
embedding to retrain on. `models/eye_net.md` says how it was trained.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...utils import LiteRTModel
from ..specs import EMBEDDING_SIZE
from .lids import LIDS_SHAPE, RADIUS, eye_centre
from .square import GreyImage, Square

EYE_MODEL = "eye_net.tflite"
PATCH_SIZE = 40
PATCH_MARGIN = 2.0
"""The patch's side in eye widths, which keeps the brow and the fold of the lid in view."""
CLOSED, LOWERED, SEEN = range(3)
"""The columns of the log-odds."""
UNCERTAIN_LOGIT = 2.0
"""An output whose log-odds are nearer to 0 than this is uncertain."""
OFF_CENTRE = 0.15
"""How far a patch may miss the eye, in eye widths, before it is cropped again."""


class EyeNetOutput(NamedTuple):
    """The eye net's outputs, with a row for each eye."""

    log_odds: NDArray[np.float32]
    """That the eye is closed; that its lid is down, for any reason; and that it can be seen."""
    lids: NDArray[np.float32]
    """In eye widths from the centre of the square where the eye was expected."""
    embedding: NDArray[np.float32]


def normalise_patches(patches: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Remove brightness and contrast, using quantiles of the middle so that a glint has no effect.

    Takes and returns shape (n, `PATCH_SIZE`, `PATCH_SIZE`).
    """
    middle = patches[:, 8:-6:2, 4:-4:2].reshape(len(patches), -1)
    pixels, count = np.sort(middle, axis=1, kind="stable"), middle.shape[1]
    low, median, high = pixels[:, [count // 5, count // 2, 4 * count // 5]].T.astype(np.float32)
    scaled = (patches - median[:, None, None]) * (1.5 / (high - low + 2))[:, None, None]
    return scaled / np.sqrt(1 + np.abs(scaled))


class EyeNet:
    """Measures eyes with the shipped net, or with the one at the absolute path `model`."""

    def __init__(self, model: str = EYE_MODEL) -> None:
        self._net = LiteRTModel(model)

    def measure(
        self, images: Sequence[GreyImage], eyes: Sequence[Square], mirrored: Sequence[bool]
    ) -> EyeNetOutput:
        """Measure the eye near each square, which is one eye wide, in the image that goes with it.

        The eye on an image's right is `mirrored`, so that a mirrored camera reads the same.
        """
        flips = np.where(mirrored, -1, 1)

        def crop(row: int, eye: Square) -> GreyImage:
            return eye.scaled(PATCH_MARGIN).crop(images[row], PATCH_SIZE)[:, :: flips[row]]

        patches = normalise_patches(np.array([crop(row, eye) for row, eye in enumerate(eyes)]))
        log_odds, lids, embedding = output = self._run(patches)
        centres = eye_centre(lids)
        missed = (np.abs(centres).max(axis=1) > OFF_CENTRE) & (log_odds[:, SEEN] > -UNCERTAIN_LOGIT)
        if rows := np.flatnonzero(missed).tolist():
            moved = [eyes[r].moved(centres.item(r, 0) * flips[r], centres.item(r, 1)) for r in rows]
            patches[rows] = normalise_patches(np.array(list(map(crop, rows, moved))))
            log_odds[rows], lids[rows], embedding[rows] = self._run(patches[rows])
            lids[rows, :RADIUS] += centres[rows, None]
        # Where the net is uncertain, the mirror image has an equal say.
        uncertain = (np.abs(log_odds[:, [CLOSED, SEEN]]) < UNCERTAIN_LOGIT).any(axis=1)
        uncertain &= log_odds[:, SEEN] > -UNCERTAIN_LOGIT
        second_opinion = self._run(patches[uncertain, :, ::-1]).log_odds
        log_odds[uncertain] = (log_odds[uncertain] + second_opinion) / 2
        lids[:, :RADIUS, 0] *= flips[:, None]
        return output

    def _run(self, patches: NDArray[np.float32]) -> EyeNetOutput:
        sizes = 3, 2 * LIDS_SHAPE[0], EMBEDDING_SIZE
        log_odds, lids, embedding = (np.empty((len(patches), size), np.float32) for size in sizes)
        for row, patch in enumerate(patches[:, None, :, :, None]):
            log_odds[row], lids[row], embedding[row] = self._net(patch)
        return EyeNetOutput(log_odds, lids.reshape(-1, *LIDS_SHAPE), embedding)
