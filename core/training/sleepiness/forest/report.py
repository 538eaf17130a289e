"""The forest's own plots.

What the quick and the full study of the forest have to say.
"""

from dataclasses import astuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ....exchange.report.document import COLOURS
from ....sleepiness.blink_features import BLINK_FEATURE_NAMES
from ....sleepiness.models.forest import FEATURE_LABELS
from ....utils.text import format_count
from ...experiment.report import (
    ExperimentReport,
    ReportSection,
    ResultPlot,
    ResultTable,
    new_figure,
)
from ..report import (
    MethodScore,
    _baselines_section,
    _confusion_section,
    _drivers_section,
    warnings_about,
)
from .cross_validation import MAX_SPLITS, ForestScores, NestedResults
from .examples import Cohort
from .fit import ForestSettings
from .options import WINDOWS_S, ForestOptions


def _plot_importance(names: list[str], importance: NDArray[np.float64]) -> Figure:
    """`importance` has a row for each fit and a column for each name."""
    figure, axes = _plot(0.7 + 0.24 * len(names))
    places = np.arange(len(names))
    axes.barh(places, importance.mean(axis=0), 0.7, color=COLOURS["accent"])
    axes.hlines(places, importance.min(axis=0), importance.max(axis=0), color=COLOURS["ink"], lw=1)
    axes.set_yticks(places, names)
    axes.set(xlabel="Gini importance", ylim=(len(names) - 0.4, -0.6))
    return figure


def _plot_learning_curve(curve: dict[int, NDArray[np.float64]], baseline: float) -> Figure:
    figure, axes = _plot(3.2)
    low, high = np.transpose([np.percentile(mse, [25, 75]) for mse in curve.values()])
    axes.fill_between(list(curve), low, high, color=COLOURS["accent"], alpha=0.15, lw=0)
    means = [mse.mean() for mse in curve.values()]
    axes.plot(list(curve), means, "o-", method_c=COLOURS["accent"], label="Forest")
    axes.axhline(baseline, method_c=COLOURS["dim"], ls="--", label="Constant baseline")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Drivers learned from", ylabel="MSE", ylim=(0, None))
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def _plot_search(tried: list[tuple[ForestSettings, float]]) -> Figure:
    figure, axes = _plot(2.6)
    lengths, losses = [setup.window_s for setup, _ in tried], [loss for _, loss in tried]
    axes.plot(lengths, losses, "o", method_c=COLOURS["accent"], alpha=0.5)
    axes.set(xlabel="Window (s)", ylabel="MSE", xticks=WINDOWS_S, xlim=(15, 255))
    return figure


def _plot(height_in: float) -> tuple[Figure, Axes]:
    figure = new_figure(height_in)
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


PLOTTED = 12
PUBLISHED = (
    "Lindberg and Claesson (2021) report an MSE of 1.21 by method B, 1.32 by C and 1.25 by D for"
    " the ORS of their eight drivers, against 1.72 for always 2 and 3.70 at random."
)
SETUP_COLUMNS = ("Window (s)", "Trees", "Depth", "Split", "Leaf", "Features", "Bootstrap")


def quick_report(
    cohort: Cohort, tested: ForestScores, options: ForestOptions, method: str
) -> ExperimentReport:
    return _report(cohort, options, method, "Forest", tested, [], [_importance(tested)])


def nested_report(
    cohort: Cohort, nested: NestedResults, options: ForestOptions, method: str
) -> ExperimentReport:
    biased = [
        (
            "Method C (biased)",
            nested.method_c.scores.mse,
            "Most drivers helped to choose its settings",
        ),
        (
            "Method D (biased)",
            nested.method_d.scores.mse,
            "Every driver helped to choose its settings",
        ),
    ]
    own = [_searches(cohort, nested, options), _importance(nested.method_d), _curve(nested)]
    return _report(cohort, options, method, "Method B", nested.method_b, biased, own)


def _report(
    cohort: Cohort,
    options: ForestOptions,
    method: str,
    name: str,
    tested: ForestScores,
    biased: list[MethodScore],
    own: list[ReportSection],
) -> ExperimentReport:
    scores, target = tested.scores, cohort.targets.target.name
    voting = (f"{name}, by vote", tested.votes.mse, "Whole levels, as the source scored it")
    about = [method, f"Seed {options.seed}.", *([PUBLISHED] if target == "ORS" else [])]
    return ExperimentReport(
        f"{options.name.strip() or 'Forest'}: {target} from blinks",
        scores.comparison.sentence,
        scores.comparison.beats_baseline,
        [
            _baselines_section(name, scores, [voting, *biased]),
            _drivers_section(name, scores, biased),
            _confusion_section(scores),
            *own,
            ReportSection("The model", about),
            _drives(cohort),
        ],
        _warnings(cohort),
    )


def _warnings(cohort: Cohort) -> list[str]:
    drives, used, target = [e.drive for e in cohort.yields], cohort.drives, cohort.targets.target
    warnings = warnings_about(drives, [drive for drive in drives if drive not in used], target)
    rated = cohort.windows.value
    if rated.min() > target.low or rated.max() < target.high:
        warnings.append(
            f"The ratings run only from {rated.min()} to {rated.max()}, so the model never gives"
            " a figure outside that range, however awake or sleepy a driver is."
        )
    return warnings


def _searches(cohort: Cohort, nested: NestedResults, options: ForestOptions) -> ReportSection:
    rows = [
        (driver, *astuple(setup), float(loss))
        for driver, setup, loss in zip(
            cohort.drivers, nested.fold_settings, nested.method_a, strict=True
        )
    ]
    return ReportSection(
        "The searches",
        [
            f"Each search ran {format_count(options.trials, 'trial')} of up to"
            f" {format_count(options.most_trees, 'tree')}, and each score is the mean of"
            f" {format_count(options.repeats, 'fit')} with the classes balanced afresh. Method A scores"
            " a search's best settings on the drivers that the search saw, so its mean of"
            f" {nested.method_a.mean():.2f} is biased. Method B tests them on the driver that it did not"
            " see. Method C takes those with the least loss, in bold, for everyone.",
            ResultTable(
                "Method A (biased)",
                ("Without", *SETUP_COLUMNS, "Setup loss"),
                rows,
                bold_rows=[int(nested.method_a.argmin())],
            ),
            f"Method D searches on all the drivers. It chose {nested.settings_d}.",
            ResultPlot(
                _plot_search(nested.trials_d), "The trials of method D, by length of window."
            ),
        ],
    )


def _importance(tested: ForestScores) -> ReportSection:
    mean = tested.importance.mean(axis=0)
    order = np.argsort(-mean, kind="stable")
    names = [FEATURE_LABELS[BLINK_FEATURE_NAMES[n]] for n in order]
    rows = [
        (FEATURE_LABELS[BLINK_FEATURE_NAMES[n]], BLINK_FEATURE_NAMES[n], float(mean[n]))
        for n in order
    ]
    return ReportSection(
        "What the forest goes by",
        [
            "Importance is measured on the drivers learned from. It shows what the trees split on,"
            " and means nothing if the model does not beat the baseline. Features that say the"
            " same, as PERCLOS and time closed do, share it.",
            ResultPlot(
                _plot_importance(names[:PLOTTED], tested.importance[:, order[:PLOTTED]]),
                "The mean over the fits, and their range.",
            ),
            ResultTable(
                "Feature importance", ("Feature", "Column", "Importance"), rows, decimals=3
            ),
        ],
    )


def _curve(nested: NestedResults) -> ReportSection:
    rows = [(count, len(mse), float(mse.mean())) for count, mse in nested.learning_curve.items()]
    return ReportSection(
        "Would more drivers help?",
        [
            "If the curve still falls at its right end, they would. It uses the settings of"
            f" method C, so it is biased as that is, and up to {MAX_SPLITS} splits a point.",
            ResultPlot(
                _plot_learning_curve(
                    nested.learning_curve, nested.method_b.scores.comparison.baseline.value
                ),
                "The mean over the splits, and their middle half.",
            ),
            ResultTable("Leave-X-out (biased)", ("Drivers learned from", "Splits", "MSE"), rows),
        ],
    )


def _drives(cohort: Cohort) -> ReportSection:
    header = ("Driver", "Drive", "Ratings", "Windows kept", "Dropped frames", "Eyes not seen")
    rows = [(drive.driver, drive.name, *counts) for drive, *counts in cohort.yields]
    return ReportSection(
        "The drives",
        [
            "The last two columns count the windows that were left out, and why.",
            ResultTable("Windows per drive", header, rows),
        ],
    )
