"""The LSTM's and the TCN's own sections of the experiment report."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ....exchange.report import COLOURS, Block, Chart, Heading, Paragraph, ReportTable, new_figure
from ....sleepiness.models import group_channels
from ....utils import format_count
from ...experiment.confidence import bootstrap_interval, make_mean_statistic
from ...experiment.drives import format_names
from ..report import MethodScore
from .results import TemporalResults

PUBLISHED_MSE = (
    ("LSTM, 30 s", 4.00),
    ("LSTM, 120 s", 3.54),
    ("Forest, method B", 1.21),
    ("Always 2", 1.72),
    ("Random", 3.70),
)


def describe_method(results: TemporalResults) -> str:
    """Describe the stored network and its training, for the card and the report."""
    options, (window_s, hidden, layers, rate) = results.options, results.final.best_settings
    network = {
        "lstm": f"An LSTM of {format_count(layers, 'layer')} of {hidden} cells",
        "tcn": f"A TCN of {format_count(layers, 'residual block')} of {hidden} channels",
    }[options.net]
    return (
        f"{network} over {window_s} s at {format_count(options.rate_hz, 'step')} a second, trained"
        f" with Adam at a rate of {rate:g} on balanced levels and stopped early on a quarter of"
        f" the drivers. Seed {options.seed}."
    )


def list_optimistic_scores(results: TemporalResults) -> list[MethodScore]:
    """Return the score of the grid point that did best on the test drivers, if there is a grid."""
    if len(results.final.fits) == 1:
        return []
    best = min(map(results.compute_mse, results.final.fits), key=np.mean)
    return [MethodScore("Best setting", best, "Optimistic: chosen on the tested drivers")]


def list_temporal_warnings(results: TemporalResults) -> list[str]:
    """Warn of any level that no window has."""
    unrated = np.setdiff1d(results.scores.levels, results.dataset.cohort.windows.value).tolist()
    if not unrated:
        return []
    return [
        f"No window is rated {' or '.join(map(str, unrated))}, so the model has not learned"
        " what that looks like."
    ]


def build_temporal_sections(results: TemporalResults) -> list[Block]:
    """Build the sections that follow the shared ones."""
    blocks = _inputs_section(results) + _training_section(results)
    if len(results.final.fits) > 1:
        blocks += _build_comparison_section(results)
    return blocks + _method_section(results)


def _inputs_section(results: TemporalResults) -> list[Block]:
    dataset, scores = results.dataset, results.scores
    names, rows = np.array(dataset.channels), []
    for number, (group, columns) in enumerate(group_channels(dataset.channels).items()):
        rises = [
            driver.compute_mse(fold.best_fit["ablated"][number]) - driver.mse
            for driver, fold in zip(scores.drivers, results.folds, strict=True)
        ]
        rise = bootstrap_interval(make_mean_statistic(np.array(rises)), len(rises), scores.seed)
        rows.append((group, ", ".join(names[columns]), rise.value, rise.low, rise.high))
    rows.sort(key=lambda row: -row[2])
    missing: dict[str, list[str]] = {}
    for channel, drives in dataset.missing_channels.items():
        where = "any drive" if len(drives) == len(dataset.cohort.used) else format_names(drives)
        missing.setdefault(where, []).append(channel)
    header = "Input", "Channels", "Rise in MSE", "95% from", "to"
    return [
        Heading("Inputs that the network uses"),
        Paragraph(
            "How far the test MSE rises when an input is fixed at its typical value. Correlated"
            " inputs can stand in for each other."
        ),
        ReportTable(header, rows, "Inputs", decimals=3),
        *(
            Paragraph(f"Left out, as not measured in {where}: {', '.join(channels)}.")
            for where, channels in missing.items()
        ),
    ]


def _training_section(results: TemporalResults) -> list[Block]:
    caption = (
        "Left: a line for each split, and a bold one for the stored model. The dot is the epoch"
        " that is used, and the dotted line is chance level. Right: a dot for each split. Far"
        " above the diagonal, the driver who was left out is unlike the others."
    )
    blocks: list[Block] = [Heading("Training"), Chart.from_figure(_plot_training(results), caption)]
    curves = [fold.best_fit["losses"] for fold in (*results.folds, results.final)]
    if cut_short := sum(losses.argmin() + 1 == results.options.epochs for losses in curves):
        blocks.append(
            Paragraph(
                f"{cut_short} of {len(curves)} networks were at their best in the last epoch"
                " allowed; more epochs may help."
            )
        )
    return blocks


def _plot_training(results: TemporalResults) -> Figure:
    figure = new_figure()
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    faint = {"c": COLOURS["dim"], "lw": 0.8, "alpha": 0.5}
    bold = {"c": COLOURS["accent"], "lw": 2, "alpha": 1}
    for fold in (*results.folds, results.final):
        losses, style = fold.best_fit["losses"], bold if fold is results.final else faint
        left.plot(np.arange(len(losses)) + 1, losses, "o-", markevery=[losses.argmin()], **style)
    left.axhline(np.log(len(results.scores.levels)), c=COLOURS["ink"], ls=":", lw=1)
    left.set(xlabel="Epoch", ylabel="Cross-entropy of the validation drivers")
    left.xaxis.set_major_locator(MaxNLocator(integer=True))
    errors = [fold.validation_mse(fold.best_settings) for fold in results.folds]
    right.plot(errors, results.scores.mse, "o", c=COLOURS["accent"], clip_on=False)
    right.axline((0, 0), slope=1, c=COLOURS["line"], zorder=0)
    limits = 0, 1.1 * max(*errors, *results.scores.mse, 0.01)
    right.set(xlabel="MSE of the validation drivers", ylabel="MSE of the driver left out")
    right.set(xlim=limits, ylim=limits)
    for axes in left, right:
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _build_comparison_section(results: TemporalResults) -> list[Block]:
    grid = list(results.final.fits)
    rows = [
        (
            *settings[:3],
            f"{settings.learning_rate:g}",
            sum(fold.best_settings == settings for fold in results.folds),
            float(np.mean([fold.validation_mse(settings) for fold in results.folds])),
            float(results.compute_mse(settings).mean()),
        )
        for settings in grid
    ]
    header = "Window (s)", "Hidden", "Layers", "Rate", "Times chosen", "Validation MSE", "Test MSE"
    return [
        Heading("Grid search"),
        Paragraph(
            "Each split chooses its settings on its own validation drivers, and the headline is"
            " the score of those choices. The stored model's settings are in bold."
        ),
        ReportTable(header, rows, "Settings", bold_rows=[grid.index(results.final.best_settings)]),
    ]


def _method_section(results: TemporalResults) -> list[Block]:
    cohort = results.dataset.cohort
    windows = results.dataset.examples[results.final.best_settings.window_s].windows
    note = f" ({cohort.exclusions}, and are left out)" if cohort.exclusions else ""
    blocks: list[Block] = [
        Heading("Method"),
        Paragraph(
            f"{describe_method(results)} It uses {format_count(len(cohort.used), 'drive')}, with"
            f" {format_count(int(windows.is_train.sum()), 'window')} for training and"
            f" {int(windows.is_test.sum()):,} for testing{note}. Scaling, balancing and early"
            " stopping never see the driver who is tested."
        ),
    ]
    if cohort.target.target.name == "ORS":
        blocks += [
            Paragraph(
                "Lindberg and Claesson (2021) scored other drivers, so their results are a guide"
                " only."
            ),
            ReportTable(("Method", "MSE"), PUBLISHED_MSE, "As published"),
        ]
    return blocks
