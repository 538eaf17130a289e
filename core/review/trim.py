"""Leaving out the start and the end of a drive. Nothing is removed, so they can be restored."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..events.listing import Entry, Key
from ..eyes.states import EyeState, ModelStates, Span
from .ratings import Score


def trimmed(values: NDArray, kept: Span, fill: float) -> NDArray:
    """A copy with `fill` on every frame that is not kept."""
    values = values.copy()
    values[: kept[0]] = values[kept[1] + 1 :] = fill
    return values


def trimmed_model(model: ModelStates, kept: Span) -> ModelStates:
    if kept == (0, len(model.state) - 1):
        return model
    return replace(
        model,
        state=trimmed(model.state, kept, EyeState.UNKNOWN),
        confidence=trimmed(model.confidence, kept, np.nan),
        openness=trimmed(model.openness, kept, np.nan),
        yawns=[span for span in model.yawns if _within(*span, kept)],
        nods=[span for span in model.nods if _within(*span, kept)],
    )


def trimmed_verdicts(verdicts: dict[Key, Entry], kept: Span) -> dict[Key, Entry]:
    return {key: entry for key, entry in verdicts.items() if _within(key[1], key[2], kept)}


def trimmed_scores(scores: Iterable[Score], kept: Span) -> list[Score]:
    """A rating keeps its last frame, which is what it is known by."""
    return [
        score._replace(first=max(score.first, kept[0]))
        for score in scores
        if score.last >= kept[0] and score.first <= kept[1]
    ]


def _within(first: int, last: int, kept: Span) -> bool:
    return kept[0] <= first and last <= kept[1]
