"""How well a forest does on frames that it did not learn from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...eyes.classifiers.forest import EyeForest
from ...eyes.classify import classify
from ...jobs import Job, Progress
from ..blink_set import BlinkScore, score_blinks
from .fit import Examples, Labelled, Rows, Setup, fit, has_every_state

WITHIN_DRIVER_SHARE = 0.7


@dataclass(frozen=True, eq=False)
class Fold:
    forest: EyeForest
    confusion: NDArray[np.intp]
    """Labelled states against predicted ones."""

    @property
    def f1(self) -> float:
        """Weighted F1 on balanced classes, by weighting the frames instead of drawing them."""
        support = self.confusion.sum(axis=1)
        shares = self.confusion / np.maximum(support, 1)[:, None]
        present = support > 0
        return float(np.mean(2 * shares.diagonal()[present] / (1 + shares.sum(axis=0)[present])))


Folds = dict[str, Fold]
"""By the driver tested. One is missing if there was too little to learn from or to test on."""


def mean_f1(folds: Folds) -> float:
    return float(np.mean([fold.f1 for fold in folds.values()])) if folds else np.nan


def leave_one_out(labelled: Labelled, setup: Setup, seed: int, share: float = 1) -> Job[Folds]:
    """Learn from a random `share` of each other driver's frames, and test on all of this one's."""
    examples, random = labelled.examples(setup.window), np.random.default_rng(seed)
    own = _by_driver(examples)
    kept = {
        person: np.sort(random.permutation(rows)[: max(round(share * len(rows)), 1)])
        for person, rows in own.items()
    }
    folds = {}
    for done, (person, tested) in enumerate(own.items()):
        yield Progress("Leaving out each driver", done, len(own))
        learned = np.concatenate([rows for other, rows in kept.items() if other != person])
        if has_every_state(examples.states[learned]):
            folds[person] = _fold(examples, learned, tested, setup, seed)
    return folds


def within_driver(labelled: Labelled, setup: Setup, seed: int) -> Job[Folds]:
    """Split by time: at random, a tested window would share frames with its learned neighbours."""
    examples, folds = labelled.examples(setup.window), {}
    for done, (person, rows) in enumerate(_by_driver(examples).items()):
        yield Progress("Fitting each driver", done, len(labelled.people))
        learned, tested = np.split(rows, [round(WITHIN_DRIVER_SHARE * len(rows))])
        if has_every_state(examples.states[learned]) and has_every_state(examples.states[tested]):
            folds[person] = _fold(examples, learned, tested, setup, seed)
    return folds


def blinks_left_out(labelled: Labelled, folds: Folds) -> BlinkScore:
    """Each clip goes the whole way to events, under the forest that never saw its driver."""
    # A driver has no fold if no eye was ever seen. Any forest then misses all their blinks.
    spare = next(iter(folds.values()))
    states = [
        classify(clip.signals, folds.get(clip.person, spare).forest).state
        for clip in labelled.clips
    ]
    return score_blinks(labelled.clips, states)


def _by_driver(examples: Examples) -> dict[str, Rows]:
    people = examples.people
    return {str(person): np.flatnonzero(people == person) for person in np.unique(people)}


def _fold(examples: Examples, learned: Rows, tested: Rows, setup: Setup, seed: int) -> Fold:
    forest = fit(examples, learned, setup, seed)
    predicted = forest.trees.predict(examples.windows[tested]).argmax(axis=1)
    confusion = np.bincount(3 * examples.states[tested] + predicted, minlength=9)
    return Fold(forest, confusion.reshape(3, 3))
