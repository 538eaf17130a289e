"""Explain a temporal model's prediction by the channels and the moments of its window.

The window is rebuilt, a part at a time, from one in which every channel has its usual value. A
part's effect is how far the prediction moves as it is added, averaged over two opposite orders, so
the effects add up to the prediction less the baseline.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...signals import IndexArray, Mask, Seconds
from ...utils import format_count, format_timecode
from ..drive_data import FloatArray
from ..predictor import Attribution, Contribution, Target
from .long_closures import LongClosureRule
from .temporal_inputs import Float32Array, Scaling, StepSeries, group_channels

CANDIDATE_INTERVALS = 12
"""The window is cut into this many, to look for one that matters much more than the rest."""
MIN_KEY_EFFECT = 0.05
"""The share of the scale by which that interval must move the prediction to be named."""
RANGE_PROBABILITY = 0.8


@dataclass(frozen=True, eq=False)
class TemporalExplainer:
    """Explains the predictions of the temporal model whose parts it is given."""

    probabilities: Callable[[Float32Array, IndexArray], FloatArray]
    levels: FloatArray
    scaling: Scaling
    target: Target
    long_closure_rule: LongClosureRule

    def attribute(self, window: StepSeries, closure_s: Seconds) -> Attribution:
        """Explain the prediction for a window, whose longest closure is `closure_s`."""
        scaled = self.scaling(window.values)
        key_steps = self._find_key_interval(scaled)
        parts, labels = [], []
        for name, columns in group_channels(window.names).items():
            if self.scaling.gain[columns].any():
                parts.append(~key_steps[:, None] & columns)
                value = self._describe_value(window, ~key_steps, columns)
                labels.append((f"{name} elsewhere" if key_steps.any() else name, value))
        if key_steps.any():
            parts.append(np.broadcast_to(key_steps[:, None], scaled.shape))
            labels.append(_describe_interval(window, key_steps))

        built = np.logical_or.accumulate([np.zeros(scaled.shape, bool), *parts])
        probabilities = self._masked_probabilities(scaled, np.concatenate([built, ~built]))
        adding, removing = np.split(probabilities @ self.levels, 2)
        effects = ((np.diff(adding) - np.diff(removing)) / 2).tolist()
        pairs = zip(labels, effects, strict=True)
        contributions = [Contribution(name, value, effect) for (name, value), effect in pairs]
        low, high, description = self._likely_range(probabilities[len(built)])
        if rise := self.long_closure_rule.correction(removing[:1], closure_s).item():
            value = f"for {closure_s.item():.1f} s without a break"
            contributions.append(Contribution("Long closure", value, rise))
            high = max(high, float(removing[0]) + rise)
            description += " The net was not trained on so long a closure, so a rule adds to it."
        return Attribution(float(adding[0]), contributions, low, high, description)

    def _masked_probabilities(self, scaled: Float32Array, masks: Mask) -> FloatArray:
        """Run the model on copies of the window, each with the usual value outside its mask."""
        first = len(scaled) * np.arange(len(masks))
        copies = (scaled * masks).reshape(-1, scaled.shape[1])
        return self.probabilities(copies, np.column_stack([first, first + len(scaled)]))

    def _find_key_interval(self, scaled: Float32Array) -> Mask:
        """Mark the steps of the interval that matters twice as much as most, if there is one."""
        interval_of_step = np.arange(len(scaled)) * CANDIDATE_INTERVALS // len(scaled)
        # The last row is empty, and so stands for "no interval".
        intervals = interval_of_step == np.arange(CANDIDATE_INTERVALS + 1)[:, None]
        *without, whole = self._masked_probabilities(scaled, ~intervals[:, :, None]) @ self.levels
        effects = np.abs(np.array(without) - whole)
        scale = self.target.high - self.target.low
        needed = max(MIN_KEY_EFFECT * scale, 2 * float(np.median(effects)))
        return intervals[effects.argmax() if effects.max() >= needed and len(scaled) > 1 else -1]

    def _describe_value(self, window: StepSeries, rows: Mask, columns: Mask) -> str:
        column = int(columns.argmax())
        name, usual = window.names[column], self.scaling.usual[column]
        values = np.ma.masked_invalid(window.values[rows][:, columns])
        if not values[:, 0].count():
            return "not measured"
        mean = values[:, 0].mean()
        match name:
            case "closed" | "partial" | "usable":
                return f"{mean:.1%} of the time (usually {usual:.1%})"
            case "blinks":
                minute = 60 * window.rate_hz
                return f"{minute * mean:.0f} a minute (usually {minute * usual:.0f})"
            case "openness" | "least_openness":
                return f"{mean:.0%} of the open eye (usually {usual:.0%})"
            case "gaze_right" | "gaze_up" | "pitch" | "yaw" | "roll":
                return f"{np.sqrt((values**2).sum(axis=1).mean()):.0f}° from where it usually is"
            case "mouth":
                return f"opens by up to {max(values.max(), 0):.0%} of the distance between the eyes"
        return f"{mean:.1f} of 5 (usually {usual:.1f})"

    def _likely_range(self, probabilities: FloatArray) -> tuple[float, float, str]:
        """Return the range that holds most of the probability, and a sentence about it."""
        tail, levels = (1 - RANGE_PROBABILITY) / 2, self.levels
        first, last = np.searchsorted(probabilities.cumsum(), [tail, 1 - tail])
        prediction, in_range = probabilities @ levels, probabilities[first : last + 1].sum()
        likeliest = ", ".join(
            f"{probabilities[row]:.0%} to {levels[row]:g}"
            for row in np.argsort(-probabilities)[:3]
            if probabilities[row] >= 0.005
        )
        description = (
            f"The net gives {likeliest}. The range holds {in_range:.0%} of that probability, which"
            f" is the net's own and assumes that the {format_count(len(levels), 'level')} are"
            " equally common."
        )
        low, high = min(levels[first], prediction), max(levels[last], prediction)
        return float(low), float(high), description


def _describe_interval(window: StepSeries, steps: Mask) -> tuple[str, str]:
    first, last = window.numbers[steps][[0, -1]] / window.rate_hz
    start, end = (format_timecode(time_s)[:8] for time_s in (first, np.floor(last) + 1))
    if "closed" not in window.names:
        return f"{start} to {end}", "the interval that matters most"
    closed_s = window.values[steps, window.names.index("closed")].sum() / window.rate_hz
    return f"{start} to {end}", f"eyes closed for {closed_s:.1f} s"
