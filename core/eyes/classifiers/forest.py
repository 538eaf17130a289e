"""The eye-state forest of Lindberg and Claesson (2021), over a short window of four signals."""

from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...signals import Intervals
from ...utils import ModelCard, ModelFile, TreeEnsemble
from ..normalisation import NormalisedSignals
from .interface import Probabilities

EYE_FOREST_FEATURES = ("ear", "appearance", "gaze_right", "gaze_up")
STEP_S = 1 / 30
MAX_WINDOW_LENGTH = 10


@dataclass(frozen=True)
class FeatureWindow:
    """The forest's input: features at `length` moments, of which `ahead` follow the frame."""

    length: int = 3
    ahead: int = 0
    features: tuple[str, ...] = EYE_FOREST_FEATURES

    def __post_init__(self) -> None:
        if not 0 <= self.ahead < self.length <= MAX_WINDOW_LENGTH:
            raise ValueError("the window is out of range")
        known = tuple(name for name in EYE_FOREST_FEATURES if name in self.features)
        if not known or self.features != known:
            raise ValueError("the features are unknown or out of order")

    def extract(self, normalised: NormalisedSignals) -> NDArray[np.float32]:
        """Return a row of inputs for each frame in which an eye is visible.

        Moments between frames are interpolated. Those beyond a hole, unknown time or an end of the
        recording take the values of the nearest frame on this side of it.
        """
        seen, starts = normalised.any_eye_visible, normalised.times.starts
        if not seen.any():
            return np.empty((0, self.length * len(self.features)), np.float32)
        intervals, now = Intervals.from_mask(seen, normalised.times), starts[seen]
        ends = starts[[intervals.first, intervals.last]]
        earliest, latest = np.repeat(ends, intervals.last - intervals.first + 1, axis=1)
        steps = np.arange(self.length) - (self.length - 1 - self.ahead)
        moments = np.clip(now + STEP_S * steps[:, None], earliest, latest)
        signals = {
            "ear": normalised.mean_of_eyes(normalised.relative_ear),
            "appearance": normalised.mean_of_eyes(normalised.closure_by_appearance),
            "gaze_right": normalised.gaze_right,
            "gaze_up": normalised.gaze_up,
        }
        # A gaze that was not measured counts as the usual one.
        columns = [np.interp(moments, now, np.nan_to_num(signals[f][seen])) for f in self.features]
        return np.concatenate(columns, dtype=np.float32).T


@dataclass(frozen=True, eq=False)
class EyeForest:
    """A random forest that classifies each frame from a `FeatureWindow`."""

    KIND: ClassVar[str] = "eye-forest"

    window: FeatureWindow
    trees: TreeEnsemble
    provenance: dict[str, Any]

    @classmethod
    def from_file(cls, model: ModelFile) -> "EyeForest":
        """Build the forest from a model file. Raises `ValueError` if its contents are unusable."""
        settings = {field.name: model.settings[field.name] for field in fields(FeatureWindow)}
        window = msgspec.convert(settings, FeatureWindow)
        inputs = window.length * len(window.features)
        trees = TreeEnsemble.from_arrays(model.arrays, inputs, outputs=3)
        shares = trees.value[trees.leaves]
        if (shares < 0).any() or not np.allclose(shares.sum(axis=1, dtype=float), 1):
            raise ValueError("the leaves do not hold probabilities")
        return cls(window, trees, {"name": model.card.name, "digest": model.digest})

    def to_file(self, card: ModelCard) -> ModelFile:
        return ModelFile(self.KIND, card, self.trees.arrays, asdict(self.window))

    def probabilities(self, normalised: NormalisedSignals) -> Probabilities:
        probabilities = np.full((len(normalised.times), 3), np.nan)
        probabilities[normalised.any_eye_visible] = self.trees.predict(
            self.window.extract(normalised)
        )
        return probabilities
