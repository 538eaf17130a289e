"""The report of a temporal study."""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from ....report.document import COLOURS
from ....sleepiness.models.channels import groups_of
from ....wording import counted
from ...study.cohort import some_of
from ...study.intervals import interval, mean_of
from ...study.report import Plot, Report, Section, Table, new_figure
from ..scores import Figures, Scores
from ..sections import Row, against_baselines, by_driver, confusions, warnings_about
from .examples import Cohort
from .options import Options, Setting
from .trained import Search

PUBLISHED = (
    ("LSTM, 30 s", 4.00),
    ("LSTM, 120 s", 3.54),
    ("Forest, method B", 1.21),
    ("Always 2", 1.72),
    ("Random", 3.70),
)


@dataclass(frozen=True, eq=False)
class Results:
    options: Options
    cohort: Cohort
    folds: list[Search]
    """One for each driver who was left out."""
    final: Search
    scores: Scores

    def mse(self, setting: Setting) -> Figures:
        pairs = zip(self.scores.drivers, self.folds, strict=True)
        return np.array([driver.mse_of(fold.fits[setting]["predicted"]) for driver, fold in pairs])


def report(results: Results, name: str) -> Report:
    scores, net, settings = results.scores, results.options.net.upper(), list(results.final.fits)
    others: list[Row] = []
    if len(settings) > 1:
        luckiest = min(map(results.mse, settings), key=np.mean)
        others = [("Best setting", luckiest, "Optimistic: chosen on the tested drivers")]
    sections = [
        against_baselines(net, scores, others),
        by_driver(net, scores),
        confusions(scores),
        _inputs(results),
        _training(results),
        *([_grid(results)] if others else []),
        _made(results),
    ]
    cohort, verdict = results.cohort, scores.verdict
    warnings = warnings_about(cohort.drives, cohort.idle, cohort.longest.target)
    rated = cohort.longest.windows.value
    if unrated := np.setdiff1d(scores.levels, rated).tolist():
        warnings.append(
            f"No window is rated {' or '.join(map(str, unrated))}, so the model has not learned"
            " what that looks like."
        )
    return Report(name, verdict.sentence, verdict.beats_baseline, sections, warnings)


def method(results: Results) -> str:
    options, (window_s, hidden, layers, rate) = results.options, results.final.setting
    net = {
        "lstm": f"An LSTM of {counted(layers, 'layer')} of {hidden} cells",
        "tcn": f"A TCN of {counted(layers, 'residual block')} of {hidden} channels",
    }[options.net]
    return (
        f"{net} over {window_s} s at {counted(options.rate_hz, 'step')} a second, trained with"
        f" Adam at a rate of {rate:g} on balanced levels and stopped early on a quarter of the"
        f" drivers. Seed {options.seed}."
    )


def _inputs(results: Results) -> Section:
    cohort, scores = results.cohort, results.scores
    names = np.array(cohort.longest.channels)
    pairs = list(zip(scores.drivers, results.folds, strict=True))
    rows = []
    for number, (group, columns) in enumerate(groups_of(cohort.longest.channels).items()):
        rise = [each.mse_of(fold.chosen["without"][number]) - each.mse for each, fold in pairs]
        found = interval(mean_of(np.array(rise)), len(rise), scores.seed)
        rows.append((group, ", ".join(names[columns]), found.value, found.low, found.high))
    rows.sort(key=lambda row: -row[2])
    without: dict[str, list[str]] = {}
    for name, drives in cohort.lacking.items():
        whose = "any drive" if len(drives) == len(cohort.drives) else some_of(drives)
        without.setdefault(whose, []).append(name)
    return Section(
        "What it reads",
        [
            "How far the MSE of the drivers who were left out rises when an input is held at its"
            " usual value. Inputs that say the same thing can stand in for each other.",
            Table("Inputs", ("Input", "Channels", "Rise in MSE", "95% from", "to"), rows, 3),
            *(f"Left out, as not measured in {k}: {', '.join(v)}." for k, v in without.items()),
        ],
    )


def _training(results: Results) -> Section:
    figure = new_figure()
    curves, gaps = figure.subplots(1, 2, width_ratios=(3, 2))
    for fold, colour in [*((f, "dim") for f in results.folds), (results.final, "accent")]:
        losses, stored = fold.chosen["losses"], fold is results.final
        style = {"c": COLOURS[colour], "lw": 2 if stored else 0.8, "alpha": 1 if stored else 0.5}
        curves.plot(np.arange(len(losses)) + 1, losses, "o-", markevery=[losses.argmin()], **style)
    curves.axhline(np.log(len(results.scores.levels)), c=COLOURS["ink"], ls=":", lw=1)
    curves.set(xlabel="Epoch", ylabel="Cross-entropy of the validation drivers")
    curves.xaxis.set_major_locator(MaxNLocator(integer=True))
    errors = [fold.error(fold.setting) for fold in results.folds]
    gaps.plot(errors, results.scores.mse, "o", c=COLOURS["accent"], clip_on=False)
    gaps.axline((0, 0), slope=1, c=COLOURS["line"], zorder=0)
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
    fits = [fold.chosen["losses"] for fold in (*results.folds, results.final)]
    cut = sum(losses.argmin() + 1 == results.options.epochs for losses in fits)
    more = f"{cut} of {len(fits)} nets were at their best in the last epoch allowed; more may help."
    return Section("Training", [Plot(figure, caption), *([more] if cut else [])])


def _grid(results: Results) -> Section:
    settings = list(results.final.fits)
    rows = [
        (
            *setting[:3],
            f"{setting.learning_rate:g}",
            sum(fold.setting == setting for fold in results.folds),
            float(np.mean([fold.error(setting) for fold in results.folds])),
            float(results.mse(setting).mean()),
        )
        for setting in settings
    ]
    header = "Window (s)", "Hidden", "Layers", "Rate", "Times chosen", "Validation MSE", "Test MSE"
    return Section(
        "The grid",
        [
            "Each split chooses its setting on its own validation drivers, and the headline is"
            " the score of those choices. The stored model's setting is in bold.",
            Table("Settings", header, rows, stressed=[settings.index(results.final.setting)]),
        ],
    )


def _made(results: Results) -> Section:
    cohort = results.cohort
    windows = cohort.examples[results.final.setting.window_s].windows
    blocks: list[str | Table | Plot] = [
        f"{method(results)} It rests on {counted(len(cohort.drives), 'drive')}, with"
        f" {counted(int(windows.trains.sum()), 'window')} to learn from and"
        f" {int(windows.tests.sum()):,} to test{cohort.left_out and f' ({cohort.left_out})'}."
        " Scaling, balancing and stopping never see the driver who is tested."
    ]
    if cohort.longest.target.name == "ORS":
        blocks += [
            "Lindberg and Claesson (2021) scored other drivers, so their figures are a guide only.",
            Table("As published", ("Method", "MSE"), PUBLISHED),
        ]
    return Section("How it was made", blocks)
