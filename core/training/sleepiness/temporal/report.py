"""The report of a temporal study."""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from ....exchange.report.document import COLOURS
from ....sleepiness.models.temporal_inputs import group_channels
from ....utils.text import format_count
from ...experiment.confidence import bootstrap_interval, make_mean_statistic
from ...experiment.drives import format_names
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
from ..scores import Floats, SleepinessScores
from .examples import Cohort
from .options import NetworkSettings, TemporalOptions
from .results import GridSearch

PUBLISHED = (
    ("LSTM, 30 s", 4.00),
    ("LSTM, 120 s", 3.54),
    ("Forest, method B", 1.21),
    ("Always 2", 1.72),
    ("Random", 3.70),
)


@dataclass(frozen=True, eq=False)
class TemporalResults:
    options: TemporalOptions
    cohort: Cohort
    folds: list[GridSearch]
    """One for each driver who was left out."""
    final: GridSearch
    scores: SleepinessScores

    def compute_mse(self, setting: NetworkSettings) -> Floats:
        pairs = zip(self.scores.drivers, self.folds, strict=True)
        return np.array(
            [driver.compute_mse(fold.fits[setting]["predicted"]) for driver, fold in pairs]
        )


def report(results: TemporalResults, name: str) -> ExperimentReport:
    scores, net, settings = results.scores, results.options.net.upper(), list(results.final.fits)
    others: list[MethodScore] = []
    if len(settings) > 1:
        luckiest = min(map(results.compute_mse, settings), key=np.mean)
        others = [("Best setting", luckiest, "Optimistic: chosen on the tested drivers")]
    sections = [
        _baselines_section(net, scores, others),
        _drivers_section(net, scores),
        _confusion_section(scores),
        _inputs_section(results),
        _training_section(results),
        *([_grid_section(results)] if others else []),
        _method_section(results),
    ]
    cohort, verdict = results.cohort, scores.comparison
    warnings = warnings_about(cohort.drives, cohort.idle, cohort.longest.target)
    rated = cohort.longest.windows.value
    if unrated := np.setdiff1d(scores.levels, rated).tolist():
        warnings.append(
            f"No window is rated {' or '.join(map(str, unrated))}, so the model has not learned"
            " what that looks like."
        )
    return ExperimentReport(name, verdict.sentence, verdict.beats_baseline, sections, warnings)


def describe_method(results: TemporalResults) -> str:
    options, (window_s, hidden, layers, rate) = results.options, results.final.best_settings
    net = {
        "lstm": f"An LSTM of {format_count(layers, 'layer')} of {hidden} cells",
        "tcn": f"A TCN of {format_count(layers, 'residual block')} of {hidden} channels",
    }[options.net]
    return (
        f"{net} over {window_s} s at {format_count(options.rate_hz, 'step')} a second, trained with"
        f" Adam at a rate of {rate:g} on balanced levels and stopped early on a quarter of the"
        f" drivers. Seed {options.seed}."
    )


def _inputs_section(results: TemporalResults) -> ReportSection:
    cohort, scores = results.cohort, results.scores
    names = np.array(cohort.longest.channels)
    pairs = list(zip(scores.drivers, results.folds, strict=True))
    rows = []
    for number, (group, columns) in enumerate(group_channels(cohort.longest.channels).items()):
        rise = [
            each.compute_mse(fold.best_fit["without"][number]) - each.mse for each, fold in pairs
        ]
        found = bootstrap_interval(make_mean_statistic(np.array(rise)), len(rise), scores.seed)
        rows.append((group, ", ".join(names[columns]), found.value, found.low, found.high))
    rows.sort(key=lambda row: -row[2])
    without: dict[str, list[str]] = {}
    for name, drives in cohort.lacking.items():
        whose = "any drive" if len(drives) == len(cohort.drives) else format_names(drives)
        without.setdefault(whose, []).append(name)
    return ReportSection(
        "What it reads",
        [
            "How far the MSE of the drivers who were left out rises when an input is held at its"
            " usual value. Inputs that say the same thing can stand in for each other.",
            ResultTable("Inputs", ("Input", "Channels", "Rise in MSE", "95% from", "to"), rows, 3),
            *(f"Left out, as not measured in {k}: {', '.join(v)}." for k, v in without.items()),
        ],
    )


def _training_section(results: TemporalResults) -> ReportSection:
    figure = new_figure()
    curves, gaps = figure.subplots(1, 2, width_ratios=(3, 2))
    for fold, colour in [*((f, "dim") for f in results.folds), (results.final, "accent")]:
        losses, stored = fold.best_fit["losses"], fold is results.final
        style = {"c": COLOURS[colour], "lw": 2 if stored else 0.8, "alpha": 1 if stored else 0.5}
        curves.plot(np.arange(len(losses)) + 1, losses, "o-", markevery=[losses.argmin()], **style)
    curves.axhline(np.log(len(results.scores.levels)), method_c=COLOURS["ink"], ls=":", lw=1)
    curves.set(xlabel="Epoch", ylabel="Cross-entropy of the validation drivers")
    curves.xaxis.set_major_locator(MaxNLocator(integer=True))
    errors = [fold.validation_mse(fold.best_settings) for fold in results.folds]
    gaps.plot(errors, results.scores.mse, "o", method_c=COLOURS["accent"], clip_on=False)
    gaps.axline((0, 0), slope=1, method_c=COLOURS["line"], zorder=0)
    limits = 0, 1.1 * max(*errors, *results.scores.mse, 0.01)
    gaps.set(xlabel="MSE of the validation drivers", ylabel="MSE of the driver left out")
    gaps.set(xlim=limits, ylim=limits)
    for axes in curves, gaps:
        axes.spines[["top", "right"]].set_visible(False)
    caption = (
        "Left: a line for each split, and a bold one for the stored model. The dot is the epoch"
        " that is kept, and the dotted line is a net that knows nothing. Right: a dot for each"
        " split. Far above the diagonal, the driver who was left out is unlike the others."
    )
    fits = [fold.best_fit["losses"] for fold in (*results.folds, results.final)]
    cut = sum(losses.argmin() + 1 == results.options.epochs for losses in fits)
    more = f"{cut} of {len(fits)} nets were at their best in the last epoch allowed; more may help."
    return ReportSection("Training", [ResultPlot(figure, caption), *([more] if cut else [])])


def _grid_section(results: TemporalResults) -> ReportSection:
    settings = list(results.final.fits)
    rows = [
        (
            *setting[:3],
            f"{setting.learning_rate:g}",
            sum(fold.best_settings == setting for fold in results.folds),
            float(np.mean([fold.validation_mse(setting) for fold in results.folds])),
            float(results.compute_mse(setting).mean()),
        )
        for setting in settings
    ]
    header = "Window (s)", "Hidden", "Layers", "Rate", "Times chosen", "Validation MSE", "Test MSE"
    return ReportSection(
        "The grid",
        [
            "Each split chooses its setting on its own validation drivers, and the headline is"
            " the score of those choices. The stored model's setting is in bold.",
            ResultTable(
                "Settings", header, rows, bold_rows=[settings.index(results.final.best_settings)]
            ),
        ],
    )


def _method_section(results: TemporalResults) -> ReportSection:
    cohort = results.cohort
    windows = cohort.examples[results.final.best_settings.window_s].windows
    blocks: list[str | ResultTable | ResultPlot] = [
        f"{describe_method(results)} It rests on {format_count(len(cohort.drives), 'drive')}, with"
        f" {format_count(int(windows.is_train.sum()), 'window')} to learn from and"
        f" {int(windows.is_test.sum()):,} to test{cohort.left_out and f' ({cohort.left_out})'}."
        " Scaling, balancing and stopping never see the driver who is tested."
    ]
    if cohort.longest.target.name == "ORS":
        blocks += [
            "Lindberg and Claesson (2021) scored other drivers, so their figures are a guide only.",
            ResultTable("As published", ("Method", "MSE"), PUBLISHED),
        ]
    return ReportSection("How it was made", blocks)
