"""The parts of a report that every model of sleepiness shares."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ...exchange.report.document import COLOURS
from ...sleepiness.predictor import Target
from ..experiment.confidence import bootstrap_interval, make_mean_statistic
from ..experiment.drives import TrainingDrive, any_synthetic, format_names
from ..experiment.report import ReportSection, ResultPlot, ResultTable, escape_mathtext, new_figure
from .scores import Floats, SleepinessScores

SYNTHETIC = "Synthetic drives took part. This is a check of the code, not evidence about drivers."
MethodScore = tuple[str, Floats, str]
"""A method's name, its MSE for each driver, and a remark."""


def warnings_about(
    drives: Sequence[TrainingDrive], idle: Sequence[TrainingDrive], target: Target
) -> list[str]:
    """`idle` are the drives that gave nothing to learn from."""
    warnings = [SYNTHETIC] if any_synthetic(drives) else []
    if idle:
        names = format_names(drive.name for drive in idle)
        warnings.append(f"Not used, for want of usable {target.name} ratings: {names}.")
    return warnings


def _baselines_section(
    name: str, scores: SleepinessScores, others: Sequence[MethodScore] = ()
) -> ReportSection:
    """`scores` are the unbiased ones. `others` come after the baselines."""
    methods = [
        (name, scores.mse, "Unbiased"),
        ("Constant baseline", scores.constant_mse, "The mean rating of the other drivers"),
        (f"Always {scores.middle:g}", scores.middle_mse, "The middle of the scale"),
        ("Random", scores.random_mse, "Any level alike"),
        *others,
    ]
    rows = []
    for method, mse, remark in methods:
        found = bootstrap_interval(make_mean_statistic(mse), len(mse), scores.seed, (0, np.inf))
        rows.append((method, found.value, found.low, found.high, remark))
    better = int((scores.mse < scores.constant_mse).sum())
    return ReportSection(
        "Against the baselines",
        [
            "Each driver is scored by a model that learned from the others alone. MSE is the mean"
            " squared distance from the rating, so lower is better, and each driver counts alike."
            f" The gain over the constant baseline is {scores.comparison.gain}, and the model is"
            f" the better of the two for {better} of {len(scores.drivers)} drivers. It beats the"
            " baseline only if the whole interval of the gain is above zero.",
            ResultTable(
                "MSE", ("Method", "MSE", "95% from", "to", "Remark"), rows, bold_rows=(0, 1)
            ),
        ],
    )


def _drivers_section(
    name: str, scores: SleepinessScores, others: Sequence[MethodScore] = ()
) -> ReportSection:
    columns = {
        name: scores.mse,
        "Constant": scores.constant_mse,
        f"Always {scores.middle:g}": scores.middle_mse,
        "Random": scores.random_mse,
        **{method: mse for method, mse, _ in others},
    }
    rows = [
        (each.driver, len(each.rated), float(each.rated.mean()), *map(float, errors))
        for each, *errors in zip(scores.drivers, *columns.values(), strict=True)
    ]
    figure = new_figure(1 + 0.24 * len(rows))
    axes, places = figure.subplots(), np.arange(len(rows))
    axes.hlines(places, scores.mse, scores.constant_mse, color=COLOURS["line"], zorder=0)
    axes.plot(
        scores.constant_mse, places, "s", method_c=COLOURS["dim"], mfc="white", label="Constant"
    )
    axes.plot(scores.mse, places, "o", method_c=COLOURS["accent"], label=escape_mathtext(name))
    axes.set_yticks(places, [_label(each.driver) for each in scores.drivers])
    axes.set(xlabel="MSE", xlim=(0, None), ylim=(len(rows) - 0.5, -0.5))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return ReportSection(
        "Each driver",
        [
            ResultPlot(figure, "The model helps where its dot is left of the square."),
            ResultTable(
                "MSE per driver", ("Driver", "Test windows", "Mean rating", *columns), rows
            ),
        ],
    )


def _confusion_section(scores: SleepinessScores) -> ReportSection:
    levels = scores.levels
    matrices = [(each.driver, each.compute_confusion(levels)) for each in scores.drivers]
    matrices.insert(0, ("All drivers", np.sum([matrix for _, matrix in matrices], axis=0)))
    across = _matrices_per_row(len(levels))
    down = math.ceil(len(matrices) / across)
    figure = new_figure(8.2 / across * down + 0.3)
    # Fixed margins, since a layout engine takes seconds over this many axes.
    figure.set_layout_engine("none")
    edge = 0.35 / figure.get_figheight()
    grid = figure.add_gridspec(
        down, across, left=0.06, right=0.99, top=1 - edge, bottom=edge, wspace=0.3, hspace=0.45
    )
    for place, (name, matrix) in enumerate(matrices):
        _draw_matrix(figure.add_subplot(grid[place]), name, matrix, levels.tolist())
    rows = [
        (int(level), *map(float, row)) for level, row in zip(levels, matrices[0][1], strict=True)
    ]
    return ReportSection(
        "Confusion",
        [
            ResultPlot(
                figure, "Test windows by rating (down) and nearest predicted level (across)."
            ),
            ResultTable(
                "All drivers", ("Rated", *(f"Predicted {n}" for n in levels)), rows, decimals=0
            ),
        ],
    )


def _matrices_per_row(levels: int) -> int:
    if levels < 4:
        return 6
    return 4 if levels <= 6 else 3


def _draw_matrix(axes: Axes, name: str, matrix: Floats, levels: list[int]) -> None:
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(matrix > 0.5):
        colour = "white" if shares[row, column] > 0.55 else COLOURS["ink"]
        count = f"{matrix[row, column]:.0f}"
        axes.text(column, row, count, ha="center", va="center", method_c=colour, size=7)
    axes.set_title(_label(name), size=9)
    axes.set_xticks(range(len(levels)), map(str, levels))
    axes.set_yticks(range(len(levels)), map(str, levels))
    axes.tick_params(length=0, labelsize=8)
    axes.spines[:].set_color(COLOURS["line"])


def _label(driver: str) -> str:
    return escape_mathtext(driver if len(driver) <= 20 else f"{driver[:9]}…{driver[-10:]}")
