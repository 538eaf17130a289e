"""Leaving out the start and the end of a drive. Nothing is removed, so they can be restored."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..events.listing import EventKey, EventRecord
from ..eyes.states import EyeState, Interval, ModelStates
from ..sleepiness.ratings import RatingRecord


def fill_outside(values: NDArray, kept: Interval, fill: float) -> NDArray:
    """A copy with `fill` on every frame that is not kept."""
    values = values.copy()
    values[: kept[0]] = values[kept[1] + 1 :] = fill
    return values


def trim_model(model: ModelStates, kept: Interval) -> ModelStates:
    if kept == (0, len(model.state) - 1):
        return model
    return replace(
        model,
        state=fill_outside(model.state, kept, EyeState.UNKNOWN),
        confidence=fill_outside(model.confidence, kept, np.nan),
        openness=fill_outside(model.openness, kept, np.nan),
        yawns=[span for span in model.yawns if _within(*span, kept)],
        nods=[span for span in model.nods if _within(*span, kept)],
    )


def trim_verdicts(
    verdicts: dict[EventKey, EventRecord], kept: Interval
) -> dict[EventKey, EventRecord]:
    return {key: entry for key, entry in verdicts.items() if _within(key[1], key[2], kept)}


def trim_scores(scores: Iterable[RatingRecord], kept: Interval) -> list[RatingRecord]:
    """A rating keeps its last frame, which is what it is known by."""
    return [
        score._replace(first=max(score.first, kept[0]))
        for score in scores
        if score.last >= kept[0] and score.first <= kept[1]
    ]


def _within(first: int, last: int, kept: Interval) -> bool:
    return kept[0] <= first and last <= kept[1]
