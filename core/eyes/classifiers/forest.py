"""The eye-state forest of Lindberg and Claesson (2021), over a short window of four signals."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ...model_store.model_file import Card, ModelFile
from ...model_store.trees import Trees
from ...signals.series import Stretches
from ..evidence import Evidence
from .interface import Probabilities

FEATURES = ("ear", "appearance", "gaze_right", "gaze_up")
STEP_S = 1 / 30
LONGEST_WINDOW = 10


@dataclass(frozen=True)
class Window:
    """The features at `length` moments `STEP_S` apart, of which `ahead` follow the frame."""

    length: int = 3
    ahead: int = 0
    features: tuple[str, ...] = FEATURES

    def __post_init__(self) -> None:
        whole = isinstance(self.length, int) and isinstance(self.ahead, int)
        if not (whole and 0 <= self.ahead < self.length <= LONGEST_WINDOW):
            raise ValueError("the window is out of range")
        if not self.features or self.features != tuple(f for f in FEATURES if f in self.features):
            raise ValueError("the features are not known")

    def read(self, evidence: Evidence) -> NDArray[np.float32]:
        """A row for each frame in which an eye is seen.

        Moments between frames are interpolated. Those beyond a hole, unknown time or an end of
        the recording take the values of the last frame on this side of it.
        """
        seen, starts = evidence.seen, evidence.times.starts
        if not seen.any():
            return np.empty((0, self.length * len(self.features)), np.float32)
        stretches, now = Stretches.where(seen, evidence.times), starts[seen]
        ends = starts[[stretches.first, stretches.last]]
        earliest, latest = np.repeat(ends, stretches.last - stretches.first + 1, axis=1)
        steps = np.arange(self.length) - (self.length - 1 - self.ahead)
        moments = np.clip(now + STEP_S * steps[:, None], earliest, latest)
        signals = {
            "ear": evidence.of_both(evidence.relative_ear),
            "appearance": evidence.of_both(evidence.closure_by_appearance),
            "gaze_right": evidence.gaze_right,
            "gaze_up": evidence.gaze_up,
        }
        # A gaze that was not measured counts as the usual one.
        columns = [np.interp(moments, now, np.nan_to_num(signals[f][seen])) for f in self.features]
        return np.concatenate(columns, dtype=np.float32).T


@dataclass(frozen=True, eq=False)
class EyeForest:
    KIND: ClassVar[str] = "eye-forest"

    window: Window
    trees: Trees
    origin: dict[str, Any]

    @classmethod
    def from_file(cls, model: ModelFile) -> "EyeForest":
        length, ahead, features = (model.settings[key] for key in ("length", "ahead", "features"))
        if not isinstance(features, list | tuple):
            raise ValueError("the features are not a list")
        window = Window(length, ahead, tuple(features))
        trees = Trees.from_arrays(model.arrays, length * len(features), outputs=3)
        shares = trees.value[trees.leaves]
        if (shares < 0).any() or not np.allclose(shares.sum(axis=1, dtype=float), 1):
            raise ValueError("the leaves do not hold probabilities")
        return cls(window, trees, {"name": model.card.name, "digest": model.digest})

    def to_file(self, card: Card) -> ModelFile:
        return ModelFile(self.KIND, card, self.trees.arrays, asdict(self.window))

    def probabilities(self, evidence: Evidence) -> Probabilities:
        chances = np.full((len(evidence.times), 3), np.nan)
        chances[evidence.seen] = self.trees.predict(self.window.read(evidence))
        return chances
