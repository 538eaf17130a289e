"""The eye-state forest of Lindberg and Claesson (2021), over a short window of four signals."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ...signals.intervals import Intervals
from ...utils.model_file import ModelCard, ModelFile
from ...utils.trees import TreeEnsemble
from ..normalisation import NormalisedSignals
from .interface import Probabilities

EYE_FOREST_FEATURES = ("ear", "appearance", "gaze_right", "gaze_up")
STEP_S = 1 / 30
MAX_WINDOW_LENGTH = 10


@dataclass(frozen=True)
class FeatureWindow:
    """The features at `length` moments `STEP_S` apart, of which `ahead` follow the frame."""

    length: int = 3
    ahead: int = 0
    features: tuple[str, ...] = EYE_FOREST_FEATURES

    def __post_init__(self) -> None:
        whole = isinstance(self.length, int) and isinstance(self.ahead, int)
        if not (whole and 0 <= self.ahead < self.length <= MAX_WINDOW_LENGTH):
            raise ValueError("the window is out of range")
        if not self.features or self.features != tuple(
            f for f in EYE_FOREST_FEATURES if f in self.features
        ):
            raise ValueError("the features are not known")

    def extract(self, evidence: NormalisedSignals) -> NDArray[np.float32]:
        """A row for each frame in which an eye is seen.

        Moments between frames are interpolated. Those beyond a hole, unknown time or an end of
        the recording take the values of the last frame on this side of it.
        """
        seen, starts = evidence.any_eye_visible, evidence.times.starts
        if not seen.any():
            return np.empty((0, self.length * len(self.features)), np.float32)
        stretches, now = Intervals.from_mask(seen, evidence.times), starts[seen]
        ends = starts[[stretches.first, stretches.last]]
        earliest, latest = np.repeat(ends, stretches.last - stretches.first + 1, axis=1)
        steps = np.arange(self.length) - (self.length - 1 - self.ahead)
        moments = np.clip(now + STEP_S * steps[:, None], earliest, latest)
        signals = {
            "ear": evidence.mean_of_eyes(evidence.relative_ear),
            "appearance": evidence.mean_of_eyes(evidence.closure_by_appearance),
            "gaze_right": evidence.gaze_right,
            "gaze_up": evidence.gaze_up,
        }
        # A gaze that was not measured counts as the usual one.
        columns = [np.interp(moments, now, np.nan_to_num(signals[f][seen])) for f in self.features]
        return np.concatenate(columns, dtype=np.float32).T


@dataclass(frozen=True, eq=False)
class EyeForest:
    KIND: ClassVar[str] = "eye-forest"

    window: FeatureWindow
    trees: TreeEnsemble
    provenance: dict[str, Any]

    @classmethod
    def from_file(cls, model: ModelFile) -> "EyeForest":
        length, ahead, features = (model.settings[key] for key in ("length", "ahead", "features"))
        if not isinstance(features, list | tuple):
            raise ValueError("the features are not a list")
        window = FeatureWindow(length, ahead, tuple(features))
        trees = TreeEnsemble.from_arrays(model.arrays, length * len(features), outputs=3)
        shares = trees.value[trees.leaves]
        if (shares < 0).any() or not np.allclose(shares.sum(axis=1, dtype=float), 1):
            raise ValueError("the leaves do not hold probabilities")
        return cls(window, trees, {"name": model.card.name, "digest": model.digest})

    def to_file(self, card: ModelCard) -> ModelFile:
        return ModelFile(self.KIND, card, self.trees.arrays, asdict(self.window))

    def probabilities(self, evidence: NormalisedSignals) -> Probabilities:
        chances = np.full((len(evidence.times), 3), np.nan)
        chances[evidence.any_eye_visible] = self.trees.predict(self.window.extract(evidence))
        return chances
