"""The forest's own sections of the experiment report, with their plots."""

from dataclasses import astuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ....exchange.report import COLOURS, Block, Chart, Heading, Paragraph, ReportTable, new_figure
from ....sleepiness import BLINK_FEATURE_NAMES
from ....sleepiness.models import FEATURE_LABELS
from ....utils import format_count
from ..cohort import Cohort
from ..options import WINDOWS_S
from ..report import MethodScore, build_level_scores
from ..scores import Floats
from .cross_validation import MAX_SPLITS, ForestScores, NestedResults, SearchHistory
from .fit import BlinkFeatures
from .options import ForestOptions

PLOTTED_FEATURES = 12
PUBLISHED = (
    "Lindberg and Claesson (2021) report an MSE of 1.21 by method B, 1.32 by C and 1.25 by D for"
    " the ORS of their eight drivers, against 1.72 for always 2 and 3.70 at random. Those are"
    " scores of the trees' vote, so compare them with the rows by vote."
)
AS_PUBLISHED = "Whole levels, as published"
SETTINGS_HEADER = ("Window (s)", "Trees", "Depth", "Split", "Leaf", "Features", "Bootstrap")


def list_other_scores(
    label: str, tested: ForestScores, nested: NestedResults | None
) -> list[MethodScore]:
    """Return the scores of the majority vote and, after a search, of the biased methods C and D."""
    rows = [MethodScore(f"{label}, by vote", tested.votes.mse, AS_PUBLISHED)]
    if nested:
        biased = ("C", nested.method_c, "Most drivers"), ("D", nested.method_d, "Every driver")
        for letter, method, who in biased:
            name, remark = f"Method {letter} (biased)", f"{who} helped to choose its settings"
            rows.append(MethodScore(name, method.scores.mse, remark, per_driver=True))
            rows.append(MethodScore(f"{name}, by vote", method.votes.mse, AS_PUBLISHED))
    return rows


def list_forest_warnings(cohort: Cohort[BlinkFeatures]) -> list[str]:
    """Warn if the ratings do not cover the scale, since a forest cannot extrapolate."""
    rated, target = cohort.windows.value, cohort.target.target
    if rated.min() <= target.low and rated.max() >= target.high:
        return []
    return [
        f"The ratings run only from {rated.min()} to {rated.max()}, so the model never predicts"
        " a value outside that range, however awake or sleepy a driver is."
    ]


def build_forest_sections(
    cohort: Cohort[BlinkFeatures],
    options: ForestOptions,
    method: str,
    tested: ForestScores,
    nested: NestedResults | None,
) -> list[Block]:
    """Build the sections that follow the shared ones. `nested` is None for the quick experiment."""
    blocks = build_level_scores(tested.votes, ", by vote")
    if nested:
        blocks += [
            *_search_section(cohort.drivers, nested, options),
            *_importance_section(nested.method_d),
            *_learning_curve_section(nested),
        ]
    else:
        blocks += _importance_section(tested)
    blocks += [Heading("Method"), Paragraph(method)]
    if cohort.target.target.name == "ORS":
        blocks.append(Paragraph(PUBLISHED))
    return blocks + _drives_section(cohort)


def _search_section(
    drivers: list[str], nested: NestedResults, options: ForestOptions
) -> list[Block]:
    losses = nested.method_a
    header = ("Without", *SETTINGS_HEADER, "Setup loss")
    rows = [
        (driver, *astuple(settings), float(loss))
        for driver, settings, loss in zip(drivers, nested.fold_settings, losses, strict=True)
    ]
    return [
        Heading("Search for the settings"),
        Paragraph(
            f"Each search ran {format_count(options.trials, 'trial')} of up to"
            f" {format_count(options.most_trees, 'tree')}, and each score is the mean of"
            f" {format_count(options.repeats, 'fit')} with the classes balanced afresh (the"
            " published study ran 250 trials of up to 1,000 trees, 1,000 trials for method D, and"
            " 10 fits). Method A"
            " scores a search's best settings on the drivers that the search saw, so its mean of"
            f" {losses.mean():.2f} is biased. Method B tests them on the driver that it did not"
            " see. Method C uses those with the lowest loss, in bold, for every driver."
        ),
        ReportTable(header, rows, "Method A (biased)", bold_rows=[int(losses.argmin())]),
        Paragraph(f"Method D searches on all the drivers. It chose {nested.settings_d}."),
        Chart.from_figure(_plot_search(nested.trials_d), "The trials of method D, by window."),
    ]


def _importance_section(tested: ForestScores) -> list[Block]:
    mean = tested.importance.mean(axis=0)
    order = np.argsort(-mean, kind="stable")
    names = [BLINK_FEATURE_NAMES[n] for n in order]
    labels = [FEATURE_LABELS[name] for name in names]
    rows = list(zip(labels, names, mean[order].tolist(), strict=True))
    figure = _plot_importance(
        labels[:PLOTTED_FEATURES], tested.importance[:, order[:PLOTTED_FEATURES]]
    )
    return [
        Heading("Features that the forest uses"),
        Paragraph(
            "Importance is measured on the training drivers. It shows what the trees split on,"
            " and means nothing if the model does not beat the baseline. Correlated features,"
            " such as PERCLOS and time closed, share it."
        ),
        Chart.from_figure(figure, "The mean over the fits, and their range."),
        ReportTable(("Feature", "Column", "Importance"), rows, "Feature importance", decimals=3),
    ]


def _learning_curve_section(nested: NestedResults) -> list[Block]:
    curve = nested.learning_curve
    rows = [(drivers, len(mse), float(mse.mean())) for drivers, mse in curve.items()]
    figure = _plot_learning_curve(curve, nested.method_b.scores.comparison.baseline.value)
    return [
        Heading("Would more drivers help?"),
        Paragraph(
            "If the curve still falls at its right end, they would. It uses the settings of"
            f" method C, so it has the same bias, and up to {MAX_SPLITS} splits for each point."
        ),
        Chart.from_figure(figure, "The mean over the splits, and their interquartile range."),
        ReportTable(("Drivers learned from", "Splits", "MSE"), rows, "Leave-X-out (biased)"),
    ]


def _drives_section(cohort: Cohort[BlinkFeatures]) -> list[Block]:
    header = ("Driver", "Drive", "Ratings", "Windows kept", "Dropped frames", "Eyes not seen")
    rows = [(each.drive.driver, each.drive.name, *each.counts) for each in cohort.given]
    return [
        Heading("Drives"),
        Paragraph("The last two columns count the windows that were left out for each reason."),
        ReportTable(header, rows, "Windows per drive"),
    ]


def _plot_importance(labels: list[str], importance: Floats) -> Figure:
    """Plot a bar for each label. `importance` has shape (fits, labels)."""
    figure, axes = _new_plot(0.7 + 0.24 * len(labels))
    y = np.arange(len(labels))
    axes.barh(y, importance.mean(axis=0), 0.7, color=COLOURS["accent"])
    axes.hlines(y, importance.min(axis=0), importance.max(axis=0), color=COLOURS["ink"], lw=1)
    axes.set_yticks(y, labels)
    axes.set(xlabel="Gini importance", ylim=(len(labels) - 0.4, -0.6))
    return figure


def _plot_learning_curve(curve: dict[int, Floats], baseline: float) -> Figure:
    figure, axes = _new_plot(3.2)
    low, high = np.transpose([np.percentile(mse, [25, 75]) for mse in curve.values()])
    axes.fill_between(list(curve), low, high, color=COLOURS["accent"], alpha=0.15, lw=0)
    means = [mse.mean() for mse in curve.values()]
    axes.plot(list(curve), means, "o-", c=COLOURS["accent"], label="Forest")
    axes.axhline(baseline, c=COLOURS["dim"], ls="--", label="Constant baseline")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Training drivers", ylabel="MSE", ylim=(0, None))
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def _plot_search(history: SearchHistory) -> Figure:
    figure, axes = _new_plot(2.6)
    lengths_s = [settings.window_s for settings, _ in history]
    axes.plot(lengths_s, [loss for _, loss in history], "o", c=COLOURS["accent"], alpha=0.5)
    axes.set(xlabel="Window (s)", ylabel="MSE", xticks=WINDOWS_S, xlim=(15, 255))
    return figure


def _new_plot(height_in: float) -> tuple[Figure, Axes]:
    figure = new_figure(height_in)
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes
