"""The whole study of the source's section 3.3.2.5, and the model that is trained at its end."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ...eyes.classification import classify
from ...eyes.classifiers.thresholds import EarThresholds, FusionClassifier
from ...utils.errors import LidwatchError
from ...utils.jobs import Job
from ...utils.model_file import ModelCard, ModelFile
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
    has_every_state,
)

TRAINING_FRACTIONS = 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1


@dataclass(frozen=True, eq=False)
class EyeForestScores:
    settings: EyeForestSettings
    across_drivers: Folds
    within_drivers: Folds
    blinks: BlinkScore
    learning_curve: dict[float, Folds]
    """Leave one driver out, by the share of the frames that was learned from."""


@dataclass(frozen=True, eq=False)
class EyeForestResults:
    published: EyeForestScores
    searched: EyeForestScores
    """Biased upwards: its setup was chosen on the drivers that it is scored on."""
    baselines: dict[str, BlinkScore]


def load_blink_dataset(data: Path, work: Path | None = None) -> Job[BlinkDataset]:
    """The clips' analyses are kept in `work`, if it is given."""
    with TemporaryDirectory() as scratch:
        labelled = BlinkDataset((yield from load_blink_set(data, work or Path(scratch))))
    if len(labelled.people) > 1:
        examples = labelled.build_examples(PUBLISHED.window)
        if sum(has_every_state(examples.states[examples.people == p]) for p in labelled.people) > 1:
            return labelled
    raise LidwatchError(f"{data}: needs two people with open, partial and closed frames in view")


def evaluate_eye_forest(
    labelled: BlinkDataset, budget: SearchBudget, seed: int
) -> Job[EyeForestResults]:
    """With a budget of no trials, the setup that the shipped model's search found is scored."""
    setup = yield from _choose_settings(labelled, budget, seed)
    published = yield from _score(labelled, PUBLISHED, seed)
    searched = yield from _score(labelled, setup, seed)
    clips = labelled.clips
    others = {
        name: score_blinks(clips, [classify(clip.signals, classifier).state for clip in clips])
        for name, classifier in (
            ("Joined (default)", FusionClassifier()),
            ("EAR thresholds", EarThresholds()),
        )
    }
    return EyeForestResults(published, searched, others)


def train_eye_forest(
    labelled: BlinkDataset, budget: SearchBudget, seed: int, credit: str = ""
) -> Job[ModelFile]:
    setup = yield from _choose_settings(labelled, budget, seed)
    folds = yield from validate_across_drivers(labelled, setup, seed)
    examples = labelled.build_examples(setup.window)
    forest = fit_eye_forest(examples, np.arange(len(examples.states)), setup, seed)
    card = ModelCard(
        name="Eye-state forest",
        data=f"{len(examples.states):,} frames of {len(labelled.people)} people. {credit}".strip(),
        method=(
            f"The random forest of Lindberg and Claesson (2021), over {setup}; seed {seed}."
            " Scored with each person left out. The settings come from a search, so the scores"
            " are biased upwards on the people that it saw."
        ),
        scores={
            "State F1, balanced classes": round(mean_f1(folds), 3),
            "Blink F1": round(score_held_out_blinks(labelled, folds).f1, 3),
        },
    )
    return forest.to_file(card)


def _choose_settings(
    labelled: BlinkDataset, budget: SearchBudget, seed: int
) -> Job[EyeForestSettings]:
    return (yield from search_settings(labelled, budget, seed)) if budget.trials else SHIPPED


def _score(labelled: BlinkDataset, setup: EyeForestSettings, seed: int) -> Job[EyeForestScores]:
    curve = {}
    for share in TRAINING_FRACTIONS:
        curve[share] = yield from validate_across_drivers(labelled, setup, seed, share)
    within = yield from validate_within_drivers(labelled, setup, seed)
    return EyeForestScores(
        setup, curve[1], within, score_held_out_blinks(labelled, curve[1]), curve
    )
