"""The card of a model of sleepiness. It names no driver, since the model may be handed on."""

from collections.abc import Sequence

from ...model_store.model_file import Card
from ...sleepiness.predictor import Target
from ...wording import counted
from ..study.cohort import Drive, any_synthetic, with_caveat
from .scores import Scores


def usual_name(target: Target, kind: str) -> str:
    return f"{target.name[:1].upper()}{target.name[1:]} {kind}"


def card_and_verdict(
    name: str, drives: Sequence[Drive], taught_by: str, method: str, scores: Scores
) -> tuple[Card, str]:
    """`taught_by` completes "with their ...", as in "ORS ratings"."""
    verdict, synthetic = scores.verdict, any_synthetic(drives)
    cohort = f"{counted(len(drives), 'drive')} of {counted(len(scores.drivers), 'driver')}"
    card = Card(
        name,
        with_caveat(f"{cohort}, with their {taught_by}.", synthetic),
        f"{method} {verdict.sentence}",
        {
            "MSE on unseen drivers": verdict.model.value,
            "MSE, 95% from": verdict.model.low,
            "MSE, 95% to": verdict.model.high,
            "MSE of the constant baseline": verdict.baseline.value,
        },
    )
    return card, with_caveat(verdict.sentence, synthetic)
