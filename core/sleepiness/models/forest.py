"""A team's own random forest on the 36 blink features, or several whose figures are averaged."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...events.tally import Seconds
from ...model_store.model_file import Card, ModelFile, numbered
from ...model_store.trees import MAX_TREES, Trees
from ...review.snapshot import Snapshot
from ..features import FEATURES
from ..predictor import Account, Reason, Target
from .forest_inputs import PERCLOS, WORDS, forest_inputs, has_figure, in_words

WINDOW_LIMITS_S = (10, 600)
MOST_WINDOWS = 8
SPREAD = (0.1, 0.9)
MOST_PERCLOS, BEYOND_PERCLOS = 60.0, 20.0


class Member(NamedTuple):
    """Trees cannot extrapolate, and take eyes that stay shut for eyes that seldom blink.

    So over the `BEYOND_PERCLOS` points above `most_perclos`, the figure moves to `sleepiest`.
    """

    window_s: float
    trees: Trees
    """Each node's value is the mean rating of the training windows that reach it."""
    most_perclos: float
    """Of the training windows, up to `MOST_PERCLOS`."""
    sleepiest: float

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        return {**self.trees.arrays, "beyond": np.array([self.most_perclos, self.sleepiest])}

    def predict(self, inputs: NDArray[np.float32]) -> NDArray[np.float64]:
        figures = self.trees.predict(inputs)[:, 0]
        return figures + self._pull(figures, inputs)

    def attribute(
        self, inputs: NDArray[np.float32]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """For one row: each tree's figure, and the moves by each feature and then by the pull."""
        said, moves = self.trees.attribute(inputs[0])
        pull = self._pull(said, inputs)
        return said + pull, np.append(moves, pull.mean())

    def _pull(
        self, figures: NDArray[np.float64], inputs: NDArray[np.float32]
    ) -> NDArray[np.float64]:
        beyond = (inputs[:, PERCLOS].astype(float) - self.most_perclos) / BEYOND_PERCLOS
        return np.clip(beyond, 0, 1) * (self.sleepiest - figures)


@dataclass(frozen=True, eq=False)
class SleepinessForest:
    KIND: ClassVar[str] = "sleepiness-forest"

    target: Target
    members: Sequence[Member]
    mse: float
    """On drivers who were left out."""

    @property
    def window_s(self) -> float:
        return max(member.window_s for member in self.members)

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        settings, members = model.settings, []
        target, mse = Target.from_json(settings["target"]), float(settings["mse"])
        windows_s = [float(length) for length in settings["windows_s"]]
        if settings["features"] != list(FEATURES) or not 0 <= mse < math.inf:
            raise ValueError("the settings are not those of a forest on the 36 features")
        if not 1 <= len(set(windows_s)) <= MOST_WINDOWS or max(windows_s) != settings["window_s"]:
            raise ValueError("the windows do not fit together")
        for number, window_s in enumerate(windows_s):
            own = model.part(number)
            trees = Trees.from_arrays(own, len(FEATURES), 1)
            most_perclos, sleepiest = map(float, own["beyond"])
            members.append(Member(window_s, trees, most_perclos, sleepiest))
            if not WINDOW_LIMITS_S[0] <= window_s <= WINDOW_LIMITS_S[1]:
                raise ValueError(f"a window of {window_s} s")
            figures = np.append(trees.value, np.float64(sleepiest))
            on_scale = (target.low <= figures) & (figures <= target.high)
            if not (on_scale.all() and 0 <= most_perclos <= 100):
                raise ValueError("a value is off the scale")
            if sum(len(member.trees.roots) for member in members) > MAX_TREES:
                raise ValueError(f"over {MAX_TREES} trees")
        return cls(target, members, mse)

    def to_file(self, card: Card, verdict: str) -> ModelFile:
        arrays = numbered(member.arrays for member in self.members)
        settings = {
            "target": asdict(self.target),
            "window_s": self.window_s,
            "verdict": verdict,
            "windows_s": [member.window_s for member in self.members],
            "features": list(FEATURES),
            "mse": self.mse,
        }
        return ModelFile(self.KIND, card, arrays, settings)

    def predict(self, review: Snapshot, end_s: Seconds) -> NDArray[np.float64]:
        inputs = self._inputs(review, end_s)
        rows = np.logical_and.reduce([has_figure(table) for table in inputs.values()])
        rows &= end_s <= review.kept_s[1] + 1e-6
        figures = np.full(len(end_s), np.nan)
        total = sum(member.predict(inputs[member.window_s][rows]) for member in self.members)
        figures[rows] = total / len(self.members)
        return figures

    def account(self, review: Snapshot, end_s: float) -> Account:
        inputs = self._inputs(review, np.array([end_s]))
        said, moves = zip(*(m.attribute(inputs[m.window_s]) for m in self.members), strict=True)
        # Of an ensemble's windows, the values shown are those of the longest.
        row = inputs[self.window_s][0].tolist()
        values = [in_words(*pair, self.window_s) for pair in zip(FEATURES, row, strict=True)]
        names = [*(WORDS[name] for name in FEATURES), "eyes closed too much to go by blinks"]
        effects = np.mean(moves, axis=0).tolist()
        reasons = map(Reason, names, [*values, values[PERCLOS]], effects)
        shares = np.concatenate([np.full(len(figures), 1 / len(figures)) for figures in said])
        low, high = np.quantile(np.concatenate(said), SPREAD, weights=shares, method="inverted_cdf")
        roots = [
            member.trees.value[member.trees.roots].mean(dtype=float) for member in self.members
        ]
        return Account(
            float(np.mean(roots)),
            [reason for reason in reasons if reason.effect],
            float(low),
            float(high),
            f"Four in five of its trees say {low:.1f} to {high:.1f}. On drivers that it had not"
            f" seen it was typically off by {math.sqrt(self.mse):.1f}.",
        )

    def _inputs(self, review: Snapshot, end_s: Seconds) -> dict[float, NDArray[np.float32]]:
        first_s = np.minimum(review.kept_s[0], end_s)
        return {
            window_s: forest_inputs(review, np.maximum(end_s - window_s, first_s), end_s, window_s)
            for window_s in {member.window_s for member in self.members}
        }
