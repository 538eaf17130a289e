"""Build the eye-state forest's examples from labelled clips, balance them, and fit one forest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from ...eyes import EyeState, NormalisedSignals, calibrate
from ...eyes.classifiers import EyeForest, FeatureWindow
from ...signals import IndexArray
from ...utils import TreeEnsemble
from ..blink_set import LabelledClip


@dataclass(frozen=True)
class EyeForestSettings:
    """The window of features that the forest reads, and its hyperparameters."""

    window: FeatureWindow
    forest: dict[str, Any]
    """The arguments of scikit-learn's forest."""

    def __str__(self) -> str:
        window, forest = self.window, (f"{name} {value}" for name, value in self.forest.items())
        return (
            f"a window of {window.length} ({window.ahead} ahead) of {', '.join(window.features)};"
            f" {', '.join(forest)}"
        )


PUBLISHED = EyeForestSettings(
    FeatureWindow(), {"n_estimators": 20, "max_depth": 17, "bootstrap": False}
)
SHIPPED = EyeForestSettings(
    FeatureWindow(6, ahead=2),
    {
        "n_estimators": 13,
        "max_depth": 90,
        "min_samples_split": 14,
        "min_samples_leaf": 9,
        "max_features": "sqrt",
        "bootstrap": False,
    },
)
"""The best of 30 trials of up to 40 trees on the ZJU videos, from seed 0."""


@dataclass(frozen=True, eq=False)
class EyeStateExamples:
    """One row for each labelled frame in which an eye is seen, in order of clip and time."""

    windows: NDArray[np.float32]
    states: NDArray[np.int8]
    people: NDArray[np.str_]


class BlinkDataset:
    """Labelled clips whose signals are normalised once, however many windows are tried."""

    def __init__(self, clips: Sequence[LabelledClip]) -> None:
        self.clips = clips
        self.people = sorted({clip.person for clip in clips})
        self._normalised = [
            NormalisedSignals(clip.signals, calibrate(clip.signals, clip.fully_open))
            for clip in clips
        ]

    @property
    def people_with_every_state(self) -> list[str]:
        """Those who have labelled open, partial and closed frames with an eye in view."""
        examples = self.build_examples(FeatureWindow(length=1))
        return [p for p in self.people if has_every_state(examples.states[examples.people == p])]

    def build_examples(self, window: FeatureWindow) -> EyeStateExamples:
        """Extract a window of features around each usable frame."""
        parts = []
        for clip, normalised in zip(self.clips, self._normalised, strict=True):
            states = clip.states[normalised.any_eye_visible]
            known = states != EyeState.UNKNOWN
            people = np.full(known.sum(), clip.person)
            parts.append((window.extract(normalised)[known], states[known], people))
        return EyeStateExamples(*map(np.concatenate, zip(*parts, strict=True)))


def has_every_state(states: NDArray[np.int8]) -> bool:
    """Return whether there are open, partial and closed frames."""
    return bool(np.bincount(states, minlength=3).all())


def balance_states(states: NDArray[np.int8], random: np.random.Generator) -> IndexArray:
    """Return rows with equal numbers of each state, by the published Algorithm 1.

    The rarer of partial and closed is oversampled, and as many open rows are drawn.
    """
    open_rows, *other_rows = (np.flatnonzero(states == state) for state in range(3))
    size = max(map(len, other_rows))
    oversampled = [np.append(rows, random.choice(rows, size - len(rows))) for rows in other_rows]
    return np.concatenate(
        [random.choice(open_rows, size, replace=len(open_rows) < size), *oversampled]
    )


def fit_eye_forest(
    examples: EyeStateExamples, rows: IndexArray, settings: EyeForestSettings, seed: int
) -> EyeForest:
    """Fit a forest to some rows. They are balanced here, after any split, so that none leaks."""
    rows = rows[balance_states(examples.states[rows], np.random.default_rng(seed))]
    forest = RandomForestClassifier(**settings.forest, random_state=seed)
    forest.fit(examples.windows[rows], examples.states[rows])
    return EyeForest(settings.window, TreeEnsemble.from_sklearn(forest), {"name": EyeForest.KIND})
