"""Predict sleepiness by logistic regression on the lids' motion over several spans of time."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import ClassVar, Self

import numpy as np

from ...events import DURATION_TOLERANCE_S
from ...signals import Seconds
from ...utils import LidwatchError, ModelCard, ModelFile, expit
from ..drive_data import DriveData, FloatArray
from ..lid_features import LID_MEASURES, LidFeatures
from ..perclos import usable_time_or_nan
from ..predictor import Attribution, Contribution, Target
from .forest import MIN_USABLE_S, WINDOW_LIMITS_S

SHORT_SPANS_S = (5, 15, 60)
MAX_WEIGHT = 1e6
MIN_RATE_SHARE = 0.45
"""Footage with less than this share of the frame rate learned from hides how fast lids move."""
RANGE_QUANTILES = (0.1, 0.9)


def list_spans(window_s: float) -> list[float]:
    """Return the spans of time that are measured, the window itself last."""
    return [*(span_s for span_s in SHORT_SPANS_S if span_s < window_s), window_s]


def measure_spans(
    drive: DriveData, names: Sequence[str], start_s: Seconds, end_s: Seconds, window_s: float
) -> FloatArray:
    """Return the named lid measures over the end of each window, shape (windows, names, spans).

    A span in which the eyes are not seen takes the values of the next longer one.
    """
    features, spans = LidFeatures(drive), []
    for span_s in reversed(list_spans(window_s)):
        found = features.between(np.maximum(end_s - span_s, start_s), end_s)
        table = np.column_stack([found[name] for name in names])
        spans.append(np.where(np.isnan(table), spans[-1], table) if spans else table)
    return np.stack(spans[::-1], axis=2)


def to_inputs(measures: FloatArray, names: Sequence[str]) -> FloatArray:
    """Transform the result of `measure_spans` into the regression's inputs, of the same shape."""
    return np.stack([LID_MEASURES[n].to_input(measures[:, i]) for i, n in enumerate(names)], axis=1)


@dataclass(frozen=True, eq=False)
class LogisticModel:
    """A `Predictor` whose probability is stretched over the target's scale.

    It holds several regressions. The first learned from every driver and gives the prediction.
    Each other one learned from a random resample of the drivers, and together they give the range.
    """

    KIND: ClassVar[str] = "sleepiness-logistic"

    target: Target
    window_s: float
    measures: tuple[str, ...]
    frame_rate: float
    """The lowest frame rate of the drives that it learned from."""
    usual: FloatArray
    """The mean of each input in training, shape (measures, spans)."""
    limits: FloatArray
    """The lowest and highest of each input. A straight line is not trusted beyond them."""
    weights: FloatArray
    """Shape (regressions, measures, spans)."""
    intercepts: FloatArray

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        settings = model.settings
        target, measures = Target.from_json(settings["target"]), tuple(settings["measures"])
        window_s, frame_rate = float(settings["window_s"]), float(settings["frame_rate"])
        if not (measures and set(measures) <= set(LID_MEASURES) and 0 < frame_rate < math.inf):
            raise ValueError("the measures or the frame rate are unknown")
        if not WINDOW_LIMITS_S[0] <= window_s <= WINDOW_LIMITS_S[1]:
            raise ValueError(f"a window of {window_s} s is out of range")
        count, shape = model.arrays["intercepts"].size, (len(measures), len(list_spans(window_s)))
        shapes = {
            "usual": shape,
            "limits": (2, *shape),
            "weights": (count, *shape),
            "intercepts": (count,),
        }
        arrays = {name: model.arrays[name].astype(float) for name in shapes}
        if count < 2 or shapes != {name: array.shape for name, array in arrays.items()}:
            raise ValueError("the arrays do not fit the settings")
        if not all((np.abs(array) <= MAX_WEIGHT).all() for array in arrays.values()):
            raise ValueError("a weight is not a number, or is absurdly large")
        return cls(target, window_s, measures, frame_rate, **arrays)

    def to_file(self, card: ModelCard, verdict: str) -> ModelFile:
        names = "usual", "limits", "weights", "intercepts"
        arrays = {name: getattr(self, name).astype(np.float32) for name in names}
        settings = {
            "target": asdict(self.target),
            "window_s": self.window_s,
            "verdict": verdict,
            "measures": list(self.measures),
            "frame_rate": self.frame_rate,
        }
        return ModelFile(self.KIND, card, arrays, settings)

    def predict(self, drive: DriveData, end_s: Seconds) -> FloatArray:
        start_s = np.maximum(end_s - self.window_s, np.minimum(drive.trim_range_s[0], end_s))
        usable_s = usable_time_or_nan(drive.findings.runs, start_s, end_s)
        known = usable_s >= min(MIN_USABLE_S, self.window_s / 2) - DURATION_TOLERANCE_S
        known &= end_s <= drive.trim_range_s[1] + DURATION_TOLERANCE_S
        terms = self._centre(self._measure(drive, start_s, end_s)) * self.weights[0]
        return np.where(known, self._to_scale(terms.sum(axis=(1, 2)) + self.intercepts[0]), np.nan)

    def attribute(self, drive: DriveData, end_s: float) -> Attribution:
        start_s = max(end_s - self.window_s, drive.trim_range_s[0])
        measures = self._measure(drive, np.array([start_s]), np.array([end_s]))
        terms = (self._centre(measures) * self.weights).sum(axis=2)
        values = self._to_scale(terms.sum(axis=1) + self.intercepts)
        baseline = self._to_scale(self.intercepts[:1]).item()
        # The terms add up in log-odds, so each is given its share of the change on the scale.
        total = terms[0].sum()
        effects = terms[0] * ((values[0] - baseline) / total if abs(total) > 1e-9 else 0)
        spans_s = list_spans(self.window_s)
        contributions = []
        for name, by_span, effect in zip(self.measures, measures[0], effects, strict=True):
            measure = LID_MEASURES[name]
            whole, recent = (f"{value:.{int(value < 20)}f}" for value in by_span[[-1, 0]])
            text = f"{whole}{measure.unit}"
            # A mean over blinks has a value even where the last seconds have no blink.
            if recent != whole and not measure.typical:
                text += f", and {recent} in the last {spans_s[0]:g} s"
            contributions.append(Contribution(measure.label, text, float(effect)))
        low, high = np.quantile(values[1:], RANGE_QUANTILES)
        return Attribution(
            baseline,
            contributions,
            float(min(low, values[0])),
            float(max(high, values[0])),
            "That is how much it varies with the drivers learned from, in four fits of five.",
        )

    def _measure(self, drive: DriveData, start_s: Seconds, end_s: Seconds) -> FloatArray:
        needed = MIN_RATE_SHARE * self.frame_rate
        if (rate := 1 / drive.times.interval) < needed:
            raise LidwatchError(
                f"{drive.name}: the model reads how fast the lids move, which takes at least"
                f" {math.ceil(needed)} frames a second, and this recording has {rate:.0f}"
            )
        return measure_spans(drive, self.measures, start_s, end_s, self.window_s)

    def _centre(self, measures: FloatArray) -> FloatArray:
        inputs = np.clip(to_inputs(measures, self.measures), *self.limits)
        return np.nan_to_num(inputs - self.usual)

    def _to_scale(self, log_odds: FloatArray) -> FloatArray:
        return self.target.low + (self.target.high - self.target.low) * expit(log_odds)
