"""Predict sleepiness with a random forest on the 36 blink features, or with the mean of several."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...events import DURATION_TOLERANCE_S
from ...eyes import BLINK_KINDS
from ...signals import Seconds
from ...utils import MAX_TREES, ModelCard, ModelFile, TreeEnsemble, pack_ensemble
from ..blink_features import BLINK_FEATURE_NAMES
from ..drive_data import DriveData
from ..predictor import Attribution, Contribution, Target

MIN_USABLE_S = 30.0
"""The usable time that a window needs for a prediction, or half its length if that is less."""
PERCLOS = BLINK_FEATURE_NAMES.index("perclos")
_TOTALS = [
    name.endswith("_count") or name in ("closed_ms", "partial_ms") for name in BLINK_FEATURE_NAMES
]
_NONE_IS_ZERO = [name.startswith((*BLINK_KINDS, "longest")) for name in BLINK_FEATURE_NAMES]

# The features use the published kinds of blink, whatever the review's definitions. They are
# labelled by length, so that nobody mistakes them for the kinds in the list of events.
_SUBJECTS = {
    "blink": "blinks up to 0.3 s",
    "long_blink": "blinks of 0.3 to 0.5 s",
    "microsleep": "blinks over 0.5 s",
    "half_blink": "half blinks up to 0.3 s",
    "half_long_blink": "half blinks of 0.3 to 0.5 s",
    "half_microsleep": "half blinks over 0.5 s",
}
_STATISTICS = {"mean_ms": "mean", "median_ms": "median", "variance_ms2": "spread of"}
FEATURE_LABELS = {
    **{f"{kind}_count": subject for kind, subject in _SUBJECTS.items()},
    **{
        f"{kind}_{statistic}": f"{word} length of {subject}"
        for kind, subject in _SUBJECTS.items()
        for statistic, word in _STATISTICS.items()
    },
    **{
        f"{phase}_{statistic}": f"{word} {phase} time"
        for phase in ("closing", "opening")
        for statistic, word in _STATISTICS.items()
    },
    "all_blinks_count": "all blinks",
    "longest_blink_ms": "longest blink",
    "closed_ms": "time closed",
    "partial_ms": "time partly closed",
    "perclos": "PERCLOS",
    "half_perclos": "half PERCLOS",
}
WINDOW_LIMITS_S = (10, 600)
MAX_WINDOWS = 8
RANGE_QUANTILES = (0.1, 0.9)
MAX_PERCLOS, PERCLOS_RAMP = 60.0, 20.0


def build_forest_inputs(
    drive: DriveData, start_s: Seconds, end_s: Seconds, window_s: float
) -> NDArray[np.float32]:
    """Return a row of blink features for each window, all NaN if too little of it is usable.

    Counts and totals are scaled to `window_s` of usable time. Otherwise a window that is short or
    partly hidden would read as awake.
    """
    blinks = drive.findings.blinks
    # A closure that is under way counts whole, or eyes that stay closed would show no blink.
    under_way = np.searchsorted(blinks.end_s, start_s + 1e-6)
    start_s = np.minimum(start_s, np.append(blinks.start_s, np.inf)[under_way])
    usable_s = blinks.runs.usable.between(start_s, end_s)
    table = drive.features(start_s, end_s)
    enough = is_usable_window(table) & (
        usable_s >= min(MIN_USABLE_S, window_s / 2) - DURATION_TOLERANCE_S
    )
    table[:, _TOTALS] *= window_s / np.maximum(usable_s, 1)[:, None]
    table[:, _NONE_IS_ZERO] = np.nan_to_num(table[:, _NONE_IS_ZERO])
    # Rounding errors grow with the time into the drive, which the trees could learn from them.
    return np.where(enough[:, None], table.round(3), np.nan).astype(np.float32)


def is_usable_window(inputs: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Mark the rows of inputs that had enough usable time."""
    return np.isfinite(inputs[:, PERCLOS])


def format_feature_value(feature: str, value: float, window_s: float) -> str:
    """Format an input's value with its unit."""
    if math.isnan(value):
        return "not seen"
    if feature.endswith("_count"):
        return f"{60 * value / window_s:.1f} a minute" if value else "none"
    if feature.endswith("perclos"):
        return f"{value:.1f}%"
    if feature in ("closed_ms", "partial_ms"):
        return f"{60 * value / 1000 / window_s:.1f} s a minute"
    if feature.endswith("_ms2"):
        return f"±{math.sqrt(value):.0f} ms" if value else "none"
    return f"{value:.0f} ms" if value or feature.startswith(("closing", "opening")) else "none"


class ForestMember(NamedTuple):
    """One forest and the length of its window, with a correction for very high PERCLOS.

    Trees cannot extrapolate, and mistake eyes that stay closed for eyes that seldom blink. So over
    the `PERCLOS_RAMP` points above `max_perclos`, the prediction moves to `sleepiest`.
    """

    window_s: float
    trees: TreeEnsemble
    """Each node's value is the mean rating of the training windows that reach it."""
    max_perclos: float
    """The highest PERCLOS of the training windows, up to `MAX_PERCLOS`."""
    sleepiest: float

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        return {**self.trees.arrays, "beyond": np.array([self.max_perclos, self.sleepiest])}

    def predict(self, inputs: NDArray[np.float32]) -> NDArray[np.float64]:
        predictions = self.trees.predict(inputs)[:, 0]
        return predictions + self._high_perclos_correction(predictions, inputs)

    def attribute(
        self, inputs: NDArray[np.float32]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return one row's prediction by each tree, and each feature's effect.

        The last effect is that of the correction for high PERCLOS.
        """
        by_tree, feature_effects = self.trees.attribute(inputs[0])
        correction = self._high_perclos_correction(by_tree, inputs)
        return by_tree + correction, np.append(feature_effects, correction.mean())

    def _high_perclos_correction(
        self, predictions: NDArray[np.float64], inputs: NDArray[np.float32]
    ) -> NDArray[np.float64]:
        beyond = (inputs[:, PERCLOS].astype(float) - self.max_perclos) / PERCLOS_RAMP
        return np.clip(beyond, 0, 1) * (self.sleepiest - predictions)


@dataclass(frozen=True, eq=False)
class SleepinessForest:
    """A `Predictor` that averages one or more forests."""

    KIND: ClassVar[str] = "sleepiness-forest"

    target: Target
    members: Sequence[ForestMember]
    mse: float
    """The mean squared error on drivers who were left out of training."""

    @property
    def window_s(self) -> float:
        return max(member.window_s for member in self.members)

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        settings, members = model.settings, []
        target, mse = Target.from_json(settings["target"]), float(settings["mse"])
        windows_s = [float(length) for length in settings["windows_s"]]
        if settings["features"] != list(BLINK_FEATURE_NAMES) or not 0 <= mse < math.inf:
            raise ValueError("the settings are not those of a forest on the 36 features")
        if not 1 <= len(set(windows_s)) <= MAX_WINDOWS or max(windows_s) != settings["window_s"]:
            raise ValueError("the windows do not fit together")
        for number, window_s in enumerate(windows_s):
            arrays = model.member_arrays(number)
            trees = TreeEnsemble.from_arrays(arrays, len(BLINK_FEATURE_NAMES), 1)
            max_perclos, sleepiest = map(float, arrays["beyond"])
            members.append(ForestMember(window_s, trees, max_perclos, sleepiest))
            if not WINDOW_LIMITS_S[0] <= window_s <= WINDOW_LIMITS_S[1]:
                raise ValueError(f"a window of {window_s} s is out of range")
            predictions = np.append(trees.value, np.float64(sleepiest))
            on_scale = (target.low <= predictions) & (predictions <= target.high)
            if not (on_scale.all() and 0 <= max_perclos <= 100):
                raise ValueError("a value is off the scale")
            if sum(len(member.trees.roots) for member in members) > MAX_TREES:
                raise ValueError(f"it has over {MAX_TREES} trees")
        return cls(target, members, mse)

    def to_file(self, card: ModelCard, verdict: str) -> ModelFile:
        arrays = pack_ensemble(member.arrays for member in self.members)
        settings = {
            "target": asdict(self.target),
            "window_s": self.window_s,
            "verdict": verdict,
            "windows_s": [member.window_s for member in self.members],
            "features": list(BLINK_FEATURE_NAMES),
            "mse": self.mse,
        }
        return ModelFile(self.KIND, card, arrays, settings)

    def predict(self, drive: DriveData, end_s: Seconds) -> NDArray[np.float64]:
        inputs = self._inputs(drive, end_s)
        rows = np.logical_and.reduce([is_usable_window(table) for table in inputs.values()])
        rows &= end_s <= drive.trim_range_s[1] + 1e-6
        predictions = np.full(len(end_s), np.nan)
        total = sum(member.predict(inputs[member.window_s][rows]) for member in self.members)
        predictions[rows] = total / len(self.members)
        return predictions

    def attribute(self, drive: DriveData, end_s: float) -> Attribution:
        inputs = self._inputs(drive, np.array([end_s]))
        by_tree, feature_effects = zip(
            *(m.attribute(inputs[m.window_s]) for m in self.members), strict=True
        )
        # Of an ensemble's windows, the values shown are those of the longest.
        row = inputs[self.window_s][0].tolist()
        values = [
            format_feature_value(*pair, self.window_s)
            for pair in zip(BLINK_FEATURE_NAMES, row, strict=True)
        ]
        names = [
            *(FEATURE_LABELS[name] for name in BLINK_FEATURE_NAMES),
            "PERCLOS above the training range",
        ]
        effects = np.mean(feature_effects, axis=0).tolist()
        contributions = map(Contribution, names, [*values, values[PERCLOS]], effects)
        shares = np.concatenate(
            [np.full(len(predictions), 1 / len(predictions)) for predictions in by_tree]
        )
        low, high = np.quantile(
            np.concatenate(by_tree), RANGE_QUANTILES, weights=shares, method="inverted_cdf"
        )
        roots = [
            member.trees.value[member.trees.roots].mean(dtype=float) for member in self.members
        ]
        return Attribution(
            float(np.mean(roots)),
            [each for each in contributions if each.effect],
            float(low),
            float(high),
            f"Four in five of its trees predict {low:.1f} to {high:.1f}. On drivers that it had"
            f" not seen it was typically off by {math.sqrt(self.mse):.1f}.",
        )

    def _inputs(self, drive: DriveData, end_s: Seconds) -> dict[float, NDArray[np.float32]]:
        first_s = np.minimum(drive.trim_range_s[0], end_s)
        return {
            window_s: build_forest_inputs(
                drive, np.maximum(end_s - window_s, first_s), end_s, window_s
            )
            for window_s in {member.window_s for member in self.members}
        }
