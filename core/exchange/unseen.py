"""Say how much of a drive nobody saw, and why."""

import numpy as np
from numpy.typing import NDArray

from ..eyes import EyeState
from ..review import ReviewState
from ..signals import IndexArray, Mask, Unseen


def find_unseen_frames(review: ReviewState) -> Mask:
    """Return the frames of the drive whose eye state is unknown. Time left out is not unseen."""
    unseen = review.states == EyeState.UNKNOWN.value
    unseen[: review.trim_range[0]] = unseen[review.trim_range[1] + 1 :] = False
    unseen[review.left_out.indices] = False
    return unseen


def list_unseen_reasons(review: ReviewState, frames: IndexArray) -> NDArray[np.uint8]:
    """Return an `Unseen` for each of these frames that is unseen, and 0 for the others."""
    return review.signals.footage.reasons(find_unseen_frames(review))[frames]


def measure_unseen(review: ReviewState) -> dict[Unseen, float]:
    """Return the seconds of the drive that are unseen for each reason, longest first."""
    return review.signals.footage.unseen_s(find_unseen_frames(review), review.trim_range)
