"""The card of a model of sleepiness. It names no driver, since the model may be handed on."""

from collections.abc import Sequence

from ...sleepiness.predictor import Target
from ...utils.model_file import ModelCard
from ...utils.text import format_count
from ..experiment.drives import TrainingDrive, any_synthetic, flag_synthetic
from .scores import SleepinessScores


def usual_name(target: Target, kind: str) -> str:
    return f"{target.name[:1].upper()}{target.name[1:]} {kind}"


def card_and_verdict(
    name: str,
    drives: Sequence[TrainingDrive],
    taught_by: str,
    method: str,
    scores: SleepinessScores,
) -> tuple[ModelCard, str]:
    """`taught_by` completes "with their ...", as in "ORS ratings"."""
    verdict, synthetic = scores.comparison, any_synthetic(drives)
    cohort = (
        f"{format_count(len(drives), 'drive')} of {format_count(len(scores.drivers), 'driver')}"
    )
    card = ModelCard(
        name,
        flag_synthetic(f"{cohort}, with their {taught_by}.", synthetic),
        f"{method} {verdict.sentence}",
        {
            "MSE on unseen drivers": verdict.model.value,
            "MSE, 95% from": verdict.model.low,
            "MSE, 95% to": verdict.model.high,
            "MSE of the constant baseline": verdict.baseline.value,
        },
    )
    return card, flag_synthetic(verdict.sentence, synthetic)
