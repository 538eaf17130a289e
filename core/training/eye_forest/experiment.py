"""Train the eye-state forest, or evaluate it as in section 3.3.2.5 of Lindberg and Claesson."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ...eyes import classify
from ...eyes.classifiers import EarThresholds, TemporalClassifier
from ...utils import Job, LidwatchError, ModelCard, ModelFile
from ..blink_set import BlinkScore, load_blink_set, score_blinks
from .cross_validation import (
    Folds,
    SearchBudget,
    mean_f1,
    score_held_out_blinks,
    search_settings,
    validate_across_drivers,
    validate_within_drivers,
)
from .fit import (
    PUBLISHED,
    SHIPPED,
    BlinkDataset,
    EyeForestSettings,
    fit_eye_forest,
)

TRAINING_FRACTIONS = 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1


@dataclass(frozen=True, eq=False)
class EyeForestScores:
    """All the scores of one choice of settings."""

    settings: EyeForestSettings
    across_drivers: Folds
    within_drivers: Folds
    blinks: BlinkScore
    learning_curve: dict[float, Folds]
    """The leave-one-driver-out folds, by the fraction of the frames that was trained on."""


@dataclass(frozen=True, eq=False)
class EyeForestResults:
    """The scores of the published and the searched settings, and of other classifiers."""

    published: EyeForestScores
    searched: EyeForestScores
    """Biased upwards: its settings were chosen on the drivers that it is scored on."""
    baselines: dict[str, BlinkScore]


def load_blink_dataset(data: Path, work: Path | None = None) -> Job[BlinkDataset]:
    """Analyse the labelled clips in the folder `data`, caching reviews in `work` if given."""
    with TemporaryDirectory() as scratch:
        dataset = BlinkDataset((yield from load_blink_set(data, work or Path(scratch))))
    if len(dataset.people) > 1 and len(dataset.people_with_every_state) > 1:
        return dataset
    raise LidwatchError(f"{data}: needs two people with open, partial and closed frames in view")


def evaluate_eye_forest(
    dataset: BlinkDataset, budget: SearchBudget, seed: int
) -> Job[EyeForestResults]:
    """Score the published and the searched settings. With no trials, the latter are `SHIPPED`."""
    settings = yield from _choose_settings(dataset, budget, seed)
    published = yield from _evaluate_settings(dataset, PUBLISHED, seed)
    searched = yield from _evaluate_settings(dataset, settings, seed)
    clips = dataset.clips
    baselines = {
        name: score_blinks(clips, [classify(clip.signals, classifier).state for clip in clips])
        for name, classifier in (
            ("Joined (default)", TemporalClassifier()),
            ("EAR thresholds", EarThresholds()),
        )
    }
    return EyeForestResults(published, searched, baselines)


def train_eye_forest(
    dataset: BlinkDataset,
    budget: SearchBudget,
    seed: int,
    credit: str = "",
    published: bool = False,
) -> Job[ModelFile]:
    """Fit a forest to all the clips, with cross-validated scores and `credit` on its card."""
    settings = PUBLISHED if published else (yield from _choose_settings(dataset, budget, seed))
    origin = (
        "These are the published settings."
        if published
        else "The settings come from a search, so the scores are biased upwards on the people"
        " that it saw."
    )
    folds = yield from validate_across_drivers(dataset, settings, seed)
    examples = dataset.build_examples(settings.window)
    forest = fit_eye_forest(examples, np.arange(len(examples.states)), settings, seed)
    card = ModelCard(
        name="Eye-state forest",
        data=f"{len(examples.states):,} frames of {len(dataset.people)} people. {credit}".strip(),
        method=(
            f"The random forest of Lindberg and Claesson (2021), over {settings}; seed {seed}."
            f" Scored with each person left out. {origin}"
        ),
        scores={
            "State F1, balanced classes": round(mean_f1(folds), 3),
            "Blink F1": round(score_held_out_blinks(dataset, folds).f1, 3),
        },
    )
    return forest.to_file(card)


def measure_learning_curve(
    dataset: BlinkDataset, settings: EyeForestSettings, seed: int
) -> Job[dict[float, Folds]]:
    """Leave each driver out, training on each of `TRAINING_FRACTIONS` of the frames."""
    curve = {}
    for fraction in TRAINING_FRACTIONS:
        curve[fraction] = yield from validate_across_drivers(dataset, settings, seed, fraction)
    return curve


def _choose_settings(
    dataset: BlinkDataset, budget: SearchBudget, seed: int
) -> Job[EyeForestSettings]:
    return (yield from search_settings(dataset, budget, seed)) if budget.trials else SHIPPED


def _evaluate_settings(
    dataset: BlinkDataset, settings: EyeForestSettings, seed: int
) -> Job[EyeForestScores]:
    curve = yield from measure_learning_curve(dataset, settings, seed)
    within = yield from validate_within_drivers(dataset, settings, seed)
    return EyeForestScores(
        settings, curve[1], within, score_held_out_blinks(dataset, curve[1]), curve
    )
