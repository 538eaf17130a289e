"""The study as Markdown tables and as a plot."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ...utils.files import atomic_write
from ..blink_set import BlinkScore
from .cross_validation import Folds, mean_f1
from .experiment import TRAINING_FRACTIONS, EyeForestResults, EyeForestScores


def format_eye_forest_report(study: EyeForestResults) -> str:
    forests = _forests(study)
    drivers = [
        (
            person,
            *(
                _f1(f, person)
                for s in forests.values()
                for f in (s.across_drivers, s.within_drivers)
            ),
        )
        for person in study.published.across_drivers
    ]
    means = [
        f"{mean_f1(f):.3f}" for s in forests.values() for f in (s.across_drivers, s.within_drivers)
    ]
    kinds = [f"{name}, {kind}" for name in forests for kind in ("left out", "within")]
    curves = [
        (name, *(f"{mean_f1(folds):.3f}" for folds in scores.learning_curve.values()))
        for name, scores in forests.items()
    ]
    blinks = {f"{name} forest": scores.blinks for name, scores in forests.items()} | study.baselines
    return "\n\n".join(
        [
            *(f"{name}: {scores.settings}" for name, scores in forests.items()),
            "Searched scores are biased upwards on the drivers that the search saw.",
            "Weighted F1 on balanced classes:",
            _table(("Driver", *kinds), [*drivers, ("Mean", *means)]),
            "The same, left out, by the share of frames learned from:",
            _table(("Settings", *(f"{share:.0%}" for share in TRAINING_FRACTIONS)), curves),
            "Blinks, with each driver left out of the forests:",
            _table(
                ("Classifier", "Blink F1", "Missed", "False", "F1: open, partial, closed"),
                [_blink_row(name, score) for name, score in blinks.items()],
            ),
        ]
    )


def plot_learning_curve(study: EyeForestResults, path: Path) -> None:
    figure = Figure(figsize=(7, 3.8), dpi=110, layout="constrained")
    axes = figure.subplots()
    for (name, scores), colour, aside in zip(
        _forests(study).items(), ("C0", "C1"), (0.98, 1.02), strict=True
    ):
        axes.plot(
            TRAINING_FRACTIONS,
            list(map(mean_f1, scores.learning_curve.values())),
            "o-",
            method_c=colour,
            label=name,
        )
        for share, folds in scores.learning_curve.items():
            drivers = [fold.f1 for fold in folds.values()]
            axes.plot(
                np.full(len(drivers), share * aside), drivers, ".", method_c=colour, alpha=0.3
            )
    axes.set_xscale("log")
    axes.set_xticks(TRAINING_FRACTIONS, [f"{100 * share:.0f}" for share in TRAINING_FRACTIONS])
    axes.minorticks_off()
    axes.set_xlabel("Frames learned from (%)")
    axes.set_ylabel("Weighted F1, balanced classes")
    axes.set_title("Each driver left out (dots) and their mean (lines)")
    axes.grid(alpha=0.2)
    axes.legend(title="Settings", loc="lower right")
    with atomic_write(path) as draft:
        figure.savefig(draft, format="png")


def _forests(study: EyeForestResults) -> dict[str, EyeForestScores]:
    return {"Published": study.published, "Searched": study.searched}


def _f1(folds: Folds, person: str) -> str:
    return f"{folds[person].f1:.3f}" if person in folds else ""


def _blink_row(name: str, score: BlinkScore) -> tuple[str, ...]:
    states = ", ".join(f"{f1:.2f}" for f1 in score.state_f1)
    return name, f"{score.f1:.3f}", str(score.missed), str(score.false), states


def _table(heads: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    cells = [heads, ("---",) * len(heads), *rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)
