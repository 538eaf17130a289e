"""Build the model card and the parts of the report that all sleepiness models share."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ...exchange.report import (
    COLOURS,
    Block,
    Chart,
    Heading,
    Paragraph,
    ReportTable,
    escape_mathtext,
    new_figure,
)
from ...review import TrainingDrivers
from ...utils import ModelCard, ModelFile, format_count
from ..experiment.base import MIN_DRIVERS
from ..experiment.confidence import bootstrap_interval, make_mean_statistic
from ..experiment.drives import any_synthetic, flag_synthetic, format_names
from ..experiment.output import TrainedModel
from .cohort import Cohort
from .options import SleepinessOptions
from .scores import Floats, SleepinessScores

SYNTHETIC = "Synthetic drives took part. This is a check of the code, not evidence about drivers."


class MethodScore(NamedTuple):
    """A row of the report's MSE table."""

    name: str
    mse: Floats
    """One value for each driver."""
    remark: str
    per_driver: bool = False
    """Whether it also gets a column in the table of drivers."""


def build_sleepiness_model(
    cohort: Cohort[Any],
    options: SleepinessOptions,
    scores: SleepinessScores,
    to_file: Callable[[ModelCard, str], ModelFile],
    *,
    kind: str,
    method: str,
    label: str = "",
    trained_on: str = "ratings",
    other_scores: Sequence[MethodScore] = (),
    sections: Sequence[Block] = (),
    warnings: Sequence[str] = (),
) -> TrainedModel:
    """Give a fitted and scored model its card and its report.

    `scores` must be unbiased, and `to_file` is the model's own method, which takes the card and
    the verdict. `kind` completes the default name, as in "ORS forest"; `label` names the scores in
    the tables, if not `kind`. `method` and `trained_on` go on the card. `other_scores`, `sections`
    and `warnings` follow the shared ones in the report.
    """
    target, drives, comparison = cohort.target.target.name, cohort.drives, scores.comparison
    verdict, auc = comparison.sentence, {}
    if scores.auc:
        verdict += f" AUC {scores.auc}."
        auc = {"AUC on unseen drivers": scores.auc.value}
    synthetic, label = any_synthetic(drives), label or kind
    # The card names no driver, since the model may be passed on.
    size = f"{format_count(len(drives), 'drive')} of {format_count(len(scores.drivers), 'driver')}"
    card = ModelCard(
        options.name.strip() or f"{target[:1].upper()}{target[1:]} {kind}",
        flag_synthetic(f"{size}, with their {target} {trained_on}.", synthetic),
        f"{method} {verdict}",
        {
            "MSE on unseen drivers": comparison.model.value,
            "MSE, 95% from": comparison.model.low,
            "MSE, 95% to": comparison.model.high,
            "MSE of the constant baseline": comparison.baseline.value,
            **auc,
        },
    )
    shared_warnings = [SYNTHETIC] if synthetic else []
    if cohort.unused_drives:
        names = format_names(drive.name for drive in cohort.unused_drives)
        shared_warnings.append(f"Not used, as they have no usable {target} ratings: {names}.")
    return TrainedModel(
        model=to_file(card, flag_synthetic(verdict, synthetic)),
        training_drivers=TrainingDrivers.from_ids(
            (drive.driver for drive in drives), (drive.fingerprint for drive in drives)
        ),
        title=card.name,
        headline=verdict,
        beats_baseline=comparison.beats_baseline,
        warnings=[*shared_warnings, *warn_of_rare_levels(target, scores), *warnings],
        sections=[*build_score_sections(label, scores, other_scores), *sections],
    )


def warn_of_rare_levels(target: str, scores: SleepinessScores) -> list[str]:
    """Return a warning if too few drivers have some level, and otherwise nothing."""
    if not scores.rare_levels:
        return []
    return [
        f"Fewer than {MIN_DRIVERS} drivers have {target} {format_names(scores.rare_levels)}, so the"
        " scores say little about other drivers there, and their intervals are too narrow."
    ]


def build_score_sections(
    label: str, scores: SleepinessScores, others: Sequence[MethodScore] = ()
) -> list[Block]:
    """Build the sections on the baselines, the drivers and the levels."""
    return [
        *_baselines_section(label, scores, others),
        *_drivers_section(label, scores, others),
        *_confusion_section(scores),
        *build_level_scores(scores),
    ]


def build_level_scores(scores: SleepinessScores, how: str = "") -> list[Block]:
    """Give the precision and recall of each level, as in Table 4.5 of Lindberg and Claesson."""
    confusion = scores.confusion
    right, rated, predicted = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)
    totals = np.stack([predicted, rated, (predicted + rated) / 2])
    columns = right / np.where(totals > 0, totals, np.nan)
    rows: list[tuple[object, ...]] = [
        (str(level), *row, round(count))
        for level, row, count in zip(scores.levels, columns.T.tolist(), rated, strict=True)
    ]
    means = np.nan_to_num(columns) @ rated / rated.sum()
    rows.append(("Weighted mean", *means.tolist(), round(rated.sum())))
    header, title = ("Level", "Precision", "Recall", "F1", "Windows"), f"Scores by level{how}"
    blocks: list[Block] = [ReportTable(header, rows, title, bold_rows=[len(rows) - 1])]
    if len(scores.levels) > 2:
        share = scores.share_beyond_one_level
        blocks.append(Paragraph(f"{share:.1%} of the test windows are off by more than one level."))
    return blocks


def _baselines_section(
    label: str, scores: SleepinessScores, others: Sequence[MethodScore]
) -> list[Block]:
    methods = [
        MethodScore(label, scores.mse, "Unbiased"),
        MethodScore(
            "Constant baseline", scores.constant_mse, "The mean rating of the other drivers"
        ),
        MethodScore(f"Always {scores.middle:g}", scores.middle_mse, "The middle of the scale"),
        MethodScore("Random", scores.random_mse, "Any level alike"),
        *others,
    ]
    rows = []
    for name, mse, remark, _ in methods:
        mean = bootstrap_interval(make_mean_statistic(mse), len(mse), scores.seed, (0, np.inf))
        rows.append((name, mean.value, mean.low, mean.high, remark))
    better = int((scores.mse < scores.constant_mse).sum())
    return [
        Heading("Comparison with the baselines"),
        Paragraph(
            "No driver is scored by a model that learned from that driver. MSE is the mean"
            " squared distance from the rating, so lower is better, and all drivers count equally."
            f" The gain over the constant baseline is {scores.comparison.gain}, and the model is"
            f" the better of the two for {better} of {len(scores.drivers)} drivers. It beats the"
            " baseline only if the whole interval of the gain is above zero."
        ),
        ReportTable(("Method", "MSE", "95% from", "to", "Remark"), rows, "MSE", bold_rows=(0, 1)),
    ]


def _drivers_section(
    label: str, scores: SleepinessScores, others: Sequence[MethodScore]
) -> list[Block]:
    columns = {
        label: scores.mse,
        "Constant": scores.constant_mse,
        f"Always {scores.middle:g}": scores.middle_mse,
        "Random": scores.random_mse,
        **{other.name: other.mse for other in others if other.per_driver},
    }
    rows = [
        (each.driver, len(each.rated), float(each.rated.mean()), *map(float, errors))
        for each, *errors in zip(scores.drivers, *columns.values(), strict=True)
    ]
    figure = new_figure(1 + 0.24 * len(rows))
    axes, y = figure.subplots(), np.arange(len(rows))
    axes.hlines(y, scores.mse, scores.constant_mse, color=COLOURS["line"], zorder=0)
    axes.plot(scores.constant_mse, y, "s", c=COLOURS["dim"], mfc="white", label="Constant")
    axes.plot(scores.mse, y, "o", c=COLOURS["accent"], label=escape_mathtext(label))
    axes.set_yticks(y, [_shorten(each.driver) for each in scores.drivers])
    axes.set(xlabel="MSE", xlim=(0, None), ylim=(len(rows) - 0.5, -0.5))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return [
        Heading("Results by driver"),
        Chart.from_figure(figure, "The model helps where its dot is left of the square."),
        ReportTable(("Driver", "Test windows", "Mean rating", *columns), rows, "MSE per driver"),
    ]


def _confusion_section(scores: SleepinessScores) -> list[Block]:
    levels = scores.levels
    matrices = [(each.driver, each.compute_confusion(levels)) for each in scores.drivers]
    total = scores.confusion
    matrices.insert(0, ("All drivers", total))
    across = _matrices_per_row(len(levels))
    down = math.ceil(len(matrices) / across)
    figure = new_figure(8.2 / across * down + 0.3)
    # Fixed margins, since a layout engine takes seconds over this many axes.
    figure.set_layout_engine("none")
    edge = 0.35 / figure.get_figheight()
    grid = figure.add_gridspec(
        down, across, left=0.06, right=0.99, top=1 - edge, bottom=edge, wspace=0.3, hspace=0.45
    )
    for cell, (name, matrix) in enumerate(matrices):
        _draw_matrix(figure.add_subplot(grid[cell]), name, matrix, levels.tolist())
    header = ("Rated", *(f"Predicted {level}" for level in levels))
    rows = [(int(level), *map(float, row)) for level, row in zip(levels, total, strict=True)]
    return [
        Heading("Confusion matrices"),
        Chart.from_figure(
            figure, "Test windows by rating (down) and nearest predicted level (across)."
        ),
        ReportTable(header, rows, "All drivers", decimals=0),
    ]


def _matrices_per_row(levels: int) -> int:
    if levels < 4:
        return 6
    return 4 if levels <= 6 else 3


def _draw_matrix(axes: Axes, name: str, matrix: Floats, levels: list[int]) -> None:
    fractions = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    axes.imshow(fractions, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(matrix > 0.5):
        colour = "white" if fractions[row, column] > 0.55 else COLOURS["ink"]
        count = f"{matrix[row, column]:.0f}"
        axes.text(column, row, count, ha="center", va="center", c=colour, size=7)
    axes.set_title(_shorten(name), size=9)
    axes.set_xticks(range(len(levels)), map(str, levels))
    axes.set_yticks(range(len(levels)), map(str, levels))
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_color(COLOURS["line"])


def _shorten(driver: str) -> str:
    """Return a driver id as a plot label of at most 20 characters."""
    return escape_mathtext(driver if len(driver) <= 20 else f"{driver[:9]}…{driver[-10:]}")
