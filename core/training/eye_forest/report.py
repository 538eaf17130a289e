"""Show the evaluation of the eye-state forest as tables and as a learning curve."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ...exchange.report import Document, Paragraph, ReportTable, figure_to_png, render_markdown
from ...eyes import EyeState
from ...utils import atomic_write
from ..blink_set import BlinkScore
from .cross_validation import Folds, mean_f1
from .experiment import TRAINING_FRACTIONS, EyeForestResults, EyeForestScores

STATES = [state.label.capitalize() for state in (EyeState.OPEN, EyeState.PARTIAL, EyeState.CLOSED)]
PUBLISHED_F1 = 0.96, 0.93, 0.96
"""Of each state, on the paper's own recordings (its Table 4.2)."""


def format_eye_forest_report(results: EyeForestResults) -> str:
    """Return the settings and the tables of scores as Markdown."""
    forests = _name_forests(results)
    blocks = [
        *(Paragraph(f"{name}: {scores.settings}") for name, scores in forests.items()),
        Paragraph("Searched scores are biased upwards on the drivers that the search saw."),
        _drivers_table(results),
        *(
            table
            for name, scores in forests.items()
            for table in build_confusion_tables(scores.across_drivers, name)
        ),
        _learning_curve_table(results),
        _blinks_table(results),
    ]
    return render_markdown(Document("", blocks))


def plot_learning_curve(results: EyeForestResults, path: Path) -> None:
    """Write a PNG plot of the F1 score against the fraction of frames that was trained on."""
    curves = {name: scores.learning_curve for name, scores in _name_forests(results).items()}
    with atomic_write(path) as draft:
        draft.write_bytes(figure_to_png(draw_learning_curves(curves)))


def draw_learning_curves(curves: dict[str, dict[float, Folds]]) -> Figure:
    """Draw one or two named curves of F1 against the fraction of frames that was trained on."""
    figure = Figure(figsize=(7, 3.8), dpi=110, layout="constrained")
    axes = figure.subplots()
    styles = ("C0", 0.98), ("C1", 1.02)
    for (name, curve), (colour, shift) in zip(curves.items(), styles, strict=False):
        axes.plot(
            TRAINING_FRACTIONS, list(map(mean_f1, curve.values())), "o-", c=colour, label=name
        )
        for fraction, folds in curve.items():
            f1 = [fold.f1 for fold in folds.values()]
            axes.plot(np.full(len(f1), fraction * shift), f1, ".", c=colour, alpha=0.3)
    axes.set_xscale("log")
    axes.set_xticks(TRAINING_FRACTIONS, [f"{100 * each:.0f}" for each in TRAINING_FRACTIONS])
    axes.minorticks_off()
    axes.set_xlabel("Frames trained on (%)")
    axes.set_ylabel("Weighted F1, balanced classes")
    axes.set_title("Each driver left out (dots) and their mean (lines)")
    axes.grid(alpha=0.2)
    axes.legend(title="Settings", loc="lower right")
    return figure


def build_confusion_tables(folds: Folds, name: str) -> list[ReportTable]:
    """Return the pooled confusion matrix, and each state's scores on balanced classes."""
    counts = np.sum([fold.confusion for fold in folds.values()], axis=0)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    recall, called = shares.diagonal(), shares.sum(axis=0)
    with np.errstate(invalid="ignore"):  # A state that is never predicted has no precision.
        precision = recall / called
    scores = precision, recall, 2 * recall / (1 + called), np.array(PUBLISHED_F1)
    return [
        ReportTable(
            (
                "Label",
                *(f"Called {state.lower()}" for state in STATES),
                *(f"Share {state.lower()}" for state in STATES),
            ),
            list(zip(STATES, *counts.T.tolist(), *shares.T.tolist(), strict=True)),
            f"{name}: confusion matrix in frames, with each driver left out",
            decimals=3,
        ),
        ReportTable(
            ("State", "Precision", "Recall", "F1", "The paper's F1"),
            list(zip(STATES, *(each.tolist() for each in scores), strict=True)),
            f"{name}: each state, on balanced classes",
        ),
    ]


def _name_forests(results: EyeForestResults) -> dict[str, EyeForestScores]:
    return {"Published": results.published, "Searched": results.searched}


def _drivers_table(results: EyeForestResults) -> ReportTable:
    columns: dict[str, Folds] = {}
    for name, scores in _name_forests(results).items():
        columns[f"{name}, left out"] = scores.across_drivers
        columns[f"{name}, within"] = scores.within_drivers
    rows = [
        (person, *(folds[person].f1 if person in folds else None for folds in columns.values()))
        for person in results.published.across_drivers
    ]
    rows.append(("Mean", *map(mean_f1, columns.values())))
    return ReportTable(("Driver", *columns), rows, "Weighted F1 on balanced classes", decimals=3)


def _learning_curve_table(results: EyeForestResults) -> ReportTable:
    header = ("Settings", *(f"{fraction:.0%}" for fraction in TRAINING_FRACTIONS))
    rows = [
        (name, *map(mean_f1, scores.learning_curve.values()))
        for name, scores in _name_forests(results).items()
    ]
    title = "The same with each driver left out, by the fraction of frames trained on"
    return ReportTable(header, rows, title, decimals=3)


def _blinks_table(results: EyeForestResults) -> ReportTable:
    forests = {f"{name} forest": scores.blinks for name, scores in _name_forests(results).items()}
    return tabulate_blink_scores(forests | results.baselines)


def tabulate_blink_scores(scores: dict[str, BlinkScore]) -> ReportTable:
    """Return a row for each named classifier."""
    header = "Classifier", "Blink F1", "Missed", "False", "F1: open, partial, closed"
    rows = [
        (name, score.f1, score.missed, score.false, ", ".join(f"{f1:.2f}" for f1 in score.state_f1))
        for name, score in scores.items()
    ]
    return ReportTable(header, rows, "Blinks, with each driver left out of the forests", decimals=3)
