"""Show the evaluation of the eye-state forest as Markdown tables and as a learning curve."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ...exchange.report import Document, Paragraph, ReportTable, figure_to_png, render_markdown
from ...utils import atomic_write
from .cross_validation import Folds, mean_f1
from .experiment import TRAINING_FRACTIONS, EyeForestResults, EyeForestScores


def format_eye_forest_report(results: EyeForestResults) -> str:
    """Return the settings and the tables of scores as Markdown."""
    forests = _name_forests(results)
    blocks = [
        *(Paragraph(f"{name}: {scores.settings}") for name, scores in forests.items()),
        Paragraph("Searched scores are biased upwards on the drivers that the search saw."),
        _drivers_table(results),
        _learning_curve_table(results),
        _blinks_table(results),
    ]
    return render_markdown(Document("", blocks))


def plot_learning_curve(results: EyeForestResults, path: Path) -> None:
    """Write a PNG plot of the F1 score against the fraction of frames that was trained on."""
    figure = Figure(figsize=(7, 3.8), dpi=110, layout="constrained")
    axes = figure.subplots()
    styles = ("C0", 0.98), ("C1", 1.02)
    for (name, scores), (colour, shift) in zip(_name_forests(results).items(), styles, strict=True):
        means = list(map(mean_f1, scores.learning_curve.values()))
        axes.plot(TRAINING_FRACTIONS, means, "o-", c=colour, label=name)
        for fraction, folds in scores.learning_curve.items():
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
    with atomic_write(path) as draft:
        draft.write_bytes(figure_to_png(figure))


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
    header = "Classifier", "Blink F1", "Missed", "False", "F1: open, partial, closed"
    rows = [
        (name, score.f1, score.missed, score.false, ", ".join(f"{f1:.2f}" for f1 in score.state_f1))
        for name, score in (forests | results.baselines).items()
    ]
    return ReportTable(header, rows, "Blinks, with each driver left out of the forests", decimals=3)
