"""What in a window made a temporal model's figure.

The window is rebuilt, a part at a time, from one in which every channel has its usual value.
A part's effect is how far the figure moves as it goes in, averaged over two opposite orders,
so the effects add up to the figure less the baseline.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...signals.intervals import Mask, Seconds
from ...utils.text import format_count, format_timecode
from ..predictor import Attribution, Contribution
from .temporal_inputs import Float32Array, StepSeries, group_channels

if TYPE_CHECKING:
    from .temporal import TemporalModel

PARTS = 12
STANDS_OUT = 0.05
"""The share of the scale by which one stretch must move the figure to be named."""
LIKELY = 0.8


def attribute_window(model: "TemporalModel", window: StepSeries, closure_s: Seconds) -> Attribution:
    scaled = model.scaling(window.values)
    stretch = _find_key_interval(model, scaled)
    groups = {
        name: of
        for name, of in group_channels(window.names).items()
        if model.scaling.gain[of].any()
    }
    parts = [~stretch[:, None] & columns for columns in groups.values()]
    told = [
        (name, _describe_value(model, window, ~stretch, columns))
        for name, columns in groups.items()
    ]
    if stretch.any():
        parts.append(np.broadcast_to(stretch[:, None], scaled.shape))
        told = [(f"{name} elsewhere", value) for name, value in told] + [
            _describe_interval(window, stretch)
        ]

    built = np.logical_or.accumulate([np.zeros(scaled.shape, bool), *parts])
    chances = _masked_probabilities(model, scaled, np.concatenate([built, ~built]))
    adding, taking = np.split(chances @ model.levels, 2)
    effects = (np.diff(adding) - np.diff(taking)) / 2
    reasons = [
        Contribution(*words, float(effect)) for words, effect in zip(told, effects, strict=True)
    ]
    low, high, how_sure = _likely_range(model, chances[len(built)])
    if rise := model.long_closure_rule.correction(taking[:1], closure_s).item():
        reasons.append(
            Contribution("Eyes shut", f"for {closure_s.item():.1f} s at a stretch", rise)
        )
        high = max(high, float(taking[0]) + rise)
        how_sure += " The net is no judge of so long a closure, which raises the figure by rule."
    return Attribution(float(adding[0]), reasons, low, high, how_sure)


def _masked_probabilities(
    model: "TemporalModel", scaled: Float32Array, kept: Mask
) -> NDArray[np.float64]:
    """For each copy of the window in which all but what is kept has its usual value."""
    first = len(scaled) * np.arange(len(kept))
    copies = (scaled * kept).reshape(-1, scaled.shape[1])
    return model.probabilities(copies, np.column_stack([first, first + len(scaled)]))


def _find_key_interval(model: "TemporalModel", scaled: Float32Array) -> Mask:
    """The steps of the stretch that matters twice as much as most, if there is one."""
    stretches = np.arange(len(scaled)) * PARTS // len(scaled) == np.arange(PARTS + 1)[:, None]
    *without, whole = _masked_probabilities(model, scaled, ~stretches[:, :, None]) @ model.levels
    moves = np.abs(np.array(without) - whole)
    least = max(STANDS_OUT * (model.target.high - model.target.low), 2 * float(np.median(moves)))
    return stretches[moves.argmax() if moves.max() >= least and len(scaled) > 1 else -1]


def _describe_interval(window: StepSeries, stretch: Mask) -> tuple[str, str]:
    first, last = window.numbers[stretch][[0, -1]] / window.rate_hz
    start, end = (format_timecode(time_s)[:8] for time_s in (first, np.floor(last) + 1))
    if "closed" not in window.names:
        return f"{start} to {end}", "the stretch that matters most"
    closed_s = window.values[stretch, window.names.index("closed")].sum() / window.rate_hz
    return f"{start} to {end}", f"eyes closed for {closed_s:.1f} s"


def _describe_value(model: "TemporalModel", window: StepSeries, rows: Mask, columns: Mask) -> str:
    column = int(columns.argmax())
    name, usual = window.names[column], model.scaling.usual[column]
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


def _likely_range(model: "TemporalModel", chances: NDArray[np.float64]) -> tuple[float, float, str]:
    tail = (1 - LIKELY) / 2
    first, last = np.searchsorted(chances.cumsum(), [tail, 1 - tail])
    figure, levels = chances @ model.levels, model.levels
    likeliest = ", ".join(
        f"{chances[row]:.0%} to {levels[row]:g}"
        for row in np.argsort(-chances)[:3]
        if chances[row] >= 0.005
    )
    how_sure = (
        f"The net gives {likeliest}. The range holds {chances[first : last + 1].sum():.0%} of that"
        f" probability, which is the net's own and takes the {format_count(len(levels), 'level')}"
        " to be equally common."
    )
    return float(min(levels[first], figure)), float(max(levels[last], figure)), how_sure
