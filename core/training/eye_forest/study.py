"""The whole study of the source's section 3.3.2.5, and the model that is trained at its end."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ...errors import LidwatchError
from ...eyes.classifiers.ear import EarThresholds
from ...eyes.classifiers.joined import Joined
from ...eyes.classify import classify
from ...jobs import Job
from ...model_store.model_file import Card, ModelFile
from ..blink_set import BlinkScore, load_blink_set, score_blinks
from .fit import PUBLISHED, SHIPPED, Labelled, Setup, fit, has_every_state
from .scores import Folds, blinks_left_out, leave_one_out, mean_f1, within_driver
from .search import Budget, search

SHARES = 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1


@dataclass(frozen=True, eq=False)
class Scores:
    setup: Setup
    left_out: Folds
    within: Folds
    blinks: BlinkScore
    curve: dict[float, Folds]
    """Leave one driver out, by the share of the frames that was learned from."""


@dataclass(frozen=True, eq=False)
class Study:
    published: Scores
    searched: Scores
    """Biased upwards: its setup was chosen on the drivers that it is scored on."""
    others: dict[str, BlinkScore]


def load_labelled(data: Path, work: Path | None = None) -> Job[Labelled]:
    """The clips' analyses are kept in `work`, if it is given."""
    with TemporaryDirectory() as scratch:
        labelled = Labelled((yield from load_blink_set(data, work or Path(scratch))))
    if len(labelled.people) > 1:
        examples = labelled.examples(PUBLISHED.window)
        if sum(has_every_state(examples.states[examples.people == p]) for p in labelled.people) > 1:
            return labelled
    raise LidwatchError(f"{data}: needs two people with open, partial and closed frames in view")


def study(labelled: Labelled, budget: Budget, seed: int) -> Job[Study]:
    """With a budget of no trials, the setup that the shipped model's search found is scored."""
    setup = yield from _choose(labelled, budget, seed)
    published = yield from _score(labelled, PUBLISHED, seed)
    searched = yield from _score(labelled, setup, seed)
    clips = labelled.clips
    others = {
        name: score_blinks(clips, [classify(clip.signals, classifier).state for clip in clips])
        for name, classifier in (
            ("Joined (default)", Joined()),
            ("EAR thresholds", EarThresholds()),
        )
    }
    return Study(published, searched, others)


def train(labelled: Labelled, budget: Budget, seed: int, credit: str = "") -> Job[ModelFile]:
    setup = yield from _choose(labelled, budget, seed)
    folds = yield from leave_one_out(labelled, setup, seed)
    examples = labelled.examples(setup.window)
    forest = fit(examples, np.arange(len(examples.states)), setup, seed)
    card = Card(
        name="Eye-state forest",
        data=f"{len(examples.states):,} frames of {len(labelled.people)} people. {credit}".strip(),
        method=(
            f"The random forest of Lindberg and Claesson (2021), over {setup}; seed {seed}."
            " Scored with each person left out. The settings come from a search, so the scores"
            " are biased upwards on the people that it saw."
        ),
        scores={
            "State F1, balanced classes": round(mean_f1(folds), 3),
            "Blink F1": round(blinks_left_out(labelled, folds).f1, 3),
        },
    )
    return forest.to_file(card)


def _choose(labelled: Labelled, budget: Budget, seed: int) -> Job[Setup]:
    return (yield from search(labelled, budget, seed)) if budget.trials else SHIPPED


def _score(labelled: Labelled, setup: Setup, seed: int) -> Job[Scores]:
    curve = {}
    for share in SHARES:
        curve[share] = yield from leave_one_out(labelled, setup, seed, share)
    within = yield from within_driver(labelled, setup, seed)
    return Scores(setup, curve[1], within, blinks_left_out(labelled, curve[1]), curve)
