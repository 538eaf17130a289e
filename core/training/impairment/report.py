"""The impairment report's plots.

What the impairment report says.
"""

import numpy as np
from matplotlib.figure import Figure

from ...sleepiness.impairment.indices import ACTION_UNIT, INDEX_LABELS, index_title_and_unit
from ...utils.text import format_count
from ..experiment.drives import format_names
from ..experiment.report import (
    ExperimentReport,
    ReportSection,
    ResultPlot,
    ResultTable,
    escape_mathtext,
    new_figure,
)
from .cross_validation import BASELINE_ACCURACY, INNER_FOLDS, REPEATS, Cell, ImpairmentResults
from .options import CLASSIFIERS, SELECTIONS, ImpairmentOptions
from .selection import max_indices
from .statistics import ALPHA, METRICS, DetectionRates, compute_fisher_scores, run_welch_test

NORMAL, IMPAIRED, FAINT = "#0072b2", "#d55e00", "#c4c9cf"
SHOWN_INDICES = 4


def _plot_scores(results: ImpairmentResults) -> Figure:
    figure, data, labelling = new_figure(), results.data, results.labels
    axes, scores = figure.subplots(), data.scores
    order = np.array([test.order for test in data.scored])
    persons = np.array([test.person for test in data.scored])
    for person in np.unique(persons):
        axes.plot(order[persons == person], scores[persons == person], ".-", color=FAINT, lw=0.8)
    if (anova := labelling.anova) and labelling.threshold is not None:
        axes.plot(anova.tests, anova.means, "o-", color=NORMAL, lw=2, label="Mean")
        axes.axhline(labelling.threshold, color=IMPAIRED, ls="--", label="Threshold")
    labels = {test.order: escape_mathtext(test.label) for test in data.scored}
    axes.set_xticks(list(labels), list(labels.values()))
    axes.set(xlabel="Test", ylabel="Normalised PVT score", ylim=(-0.03, 1.03))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def _plot_indices(results: ImpairmentResults, strongest: list[int]) -> Figure:
    figure, shown = new_figure(2.8), strongest[:SHOWN_INDICES]
    rows, impaired = results.data.rows, results.labels.impaired
    spread = np.random.default_rng(0).uniform(-0.2, 0.2, len(rows))
    for axes, column in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
        for place, (marked, colour) in enumerate([(~impaired, NORMAL), (impaired, IMPAIRED)]):
            axes.scatter(place + spread[marked], rows[marked, column], 12, colour, alpha=0.6, lw=0)
            axes.hlines(rows[marked, column].mean(), place - 0.32, place + 0.32, "black")
        title, unit = index_title_and_unit(results.data.names[column])
        axes.set_title(escape_mathtext(title[:24]), fontsize="medium")
        axes.set_xticks([0, 1], ["Normal", "Impaired"])
        axes.set(xlim=(-0.6, 1.6), ylabel=unit)
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _plot_grid(results: ImpairmentResults) -> Figure:
    classifiers, selections = results.options.tried_classifiers, results.options.tried_selections
    figure = new_figure(1.2 + 0.28 * len(classifiers))
    sides = ("Nested", results.nested), ("As published (optimistic)", results.as_published)
    for axes, (title, counts) in zip(figure.subplots(1, 2), sides, strict=True):
        scores = DetectionRates.from_counts(counts).geometric
        axes.imshow(scores, cmap="Blues", vmin=0.4, vmax=1, aspect="auto")
        for (row, column), score in np.ndenumerate(scores):
            colour = "white" if score > 0.78 else "black"
            axes.text(column, row, f"{score:.2f}", ha="center", va="center", color=colour, size=9)
        names = [SELECTIONS[name].replace(" ", "\n") for name in selections]
        axes.set_xticks(range(len(names)), names, size=9)
        axes.set_yticks(range(len(classifiers)), [name.upper() for name in classifiers], size=9)
        axes.set_title(title, fontsize="medium")
        axes.set_frame_on(False)
        axes.tick_params(length=0)
    return figure


SYNTHETIC = "Some drives are synthetic, and say nothing about drivers."


def describe_cell(options: ImpairmentOptions, cell: Cell) -> str:
    classifier, selection = options.tried_classifiers[cell[0]], options.tried_selections[cell[1]]
    how = SELECTIONS[selection] if selection == "all" else f"{SELECTIONS[selection]} selection"
    return f"{CLASSIFIERS[classifier]} with {how}"


def build_impairment_report(results: ImpairmentResults) -> ExperimentReport:
    data, geometric = results.data, results.intervals["geometric"]
    headline = (
        f"{results.comparison.sentence} The published measure, the geometric mean, is {geometric}."
    )
    warnings = [SYNTHETIC] if data.synthetic else []
    kept = [name for name, chosen in zip(data.names, results.chosen, strict=True) if chosen]
    if foreign := [
        name for name in kept if name not in INDEX_LABELS and not ACTION_UNIT.fullmatch(name)
    ]:
        warnings.append(
            f"The model cannot run on a review, since none has {format_names(foreign)}."
        )
    sections = [
        _headline_section(results, kept),
        *_threshold_sections(results),
        _indices_section(results),
        _grid_section(results),
    ]
    sections += [_drivers_section(results)]
    beats = results.comparison.beats_baseline
    return ExperimentReport(
        "Impairment study", headline, beats, sections, [*warnings, *data.notices]
    )


def _headline_section(results: ImpairmentResults, kept: list[str]) -> ReportSection:
    options, data = results.options, results.data
    published = DetectionRates.from_counts(results.as_published)
    best = divmod(int(np.nan_to_num(published.geometric).argmax()), len(options.tried_selections))
    constant = dict(zip(METRICS, (0.0, BASELINE_ACCURACY, 0.0, 1.0), strict=True))
    rows = [
        (
            METRICS[measure],
            found.value,
            found.low,
            found.high,
            constant[measure],
            float(getattr(published, measure)[best]),
        )
        for measure, found in results.intervals.items()
    ]
    header = "Measure", "Unbiased", "95% from", "95% to", "Always normal", "Best as published"
    return ReportSection(
        "How far to trust the model",
        [
            f"{results.labels.impaired.sum()} of {format_count(len(data.tests), 'test')} of"
            f" {format_count(len(data.person_names), 'driver')} are impaired. The model that is kept is the"
            f" {describe_cell(options, results.cell)}, on: "
            + ", ".join(index_title_and_unit(name)[0] for name in kept)
            + f". It looks back over {data.window_s:g} s.",
            ResultTable("Headline figures", header, rows, bold_rows=[1]),
            "For the unbiased figures, the other people alone set the threshold, the scaling, the"
            " balance and the indices, and pick the classifier and the selection. The last column"
            f" is the {describe_cell(options, best)}: it was picked on the very people that it is"
            " scored on, so it promises too much.",
        ],
    )


def _threshold_sections(results: ImpairmentResults) -> list[ReportSection]:
    labelling, early = results.labels, results.options.early_tests
    if not (anova := labelling.anova):
        return []
    labels = {test.order: test.label for test in results.data.scored}
    text = (
        "The PVT score is lapses, major lapses and false starts, over the Euclidean norm of that"
        f" person's scores. Across tests, F{anova.df} = {anova.f:.2f}, p = {anova.p:.2g}."
        f" A test is impaired above {labelling.threshold:.3f}, "
    )
    if labelling.onset is None:
        text += "as was stated."
    else:
        own = [fold.threshold or 0 for fold in results.fold_labels]
        text += (
            f"the mean of test {labels[anova.tests[labelling.onset]]}, the first that is"
            f" significantly worse than the early ones. With one person left out it runs from"
            f" {min(own):.3f} to {max(own):.3f}."
        )
        if lost := sum(fold.onset is None for fold in results.fold_labels):
            text += f" In {format_count(lost, 'fold')} no test differs, and the worst test's mean is used."
    rows = [
        (labels[test], int(size), float(mean), anova.tukey_p(n, early) if n >= early else None)
        for n, (test, size, mean) in enumerate(
            zip(anova.tests, anova.sizes, anova.means, strict=True)
        )
    ]
    header = "Test", "People", "Mean score", "Tukey-Kramer p against the early tests"
    stressed = [] if labelling.onset is None else [labelling.onset]
    plot = ResultPlot(_plot_scores(results), "Each grey line is one person.")
    table = ResultTable("PVT score by test", header, rows, 3, stressed)
    return [ReportSection("What counts as impaired", [text, plot, table])]


def _indices_section(results: ImpairmentResults) -> ReportSection:
    values, impaired = results.data.rows, results.labels.impaired
    tests, fisher = run_welch_test(values, impaired), compute_fisher_scores(values, impaired)
    order = np.argsort(tests.p, kind="stable").tolist()
    columns = np.column_stack([values[~impaired].mean(0), values[impaired].mean(0), *tests, fisher])
    titles = [", ".join(filter(None, index_title_and_unit(name))) for name in results.data.names]
    header = "Index", "Normal", "Impaired", "Welch's t", "Degrees of freedom", "p", "Fisher score"
    rows = [(titles[n], *columns[n].tolist()) for n in order]
    stressed = range(int((tests.p < ALPHA / len(order)).sum()))
    return ReportSection(
        "The indices",
        [
            ResultPlot(
                _plot_indices(results, order), "The strongest indices: each test, and the mean."
            ),
            ResultTable("Indices by class", header, rows, 3, stressed),
            "Bold rows pass Bonferroni's correction. As published, the t-tests take one person's"
            " tests to be independent, so p is a guide only.",
        ],
    )


def _grid_section(results: ImpairmentResults) -> ReportSection:
    options = results.options
    header = "Classifier", "Selection", "Geometric", "Arithmetic", "Sensitivity", "Specificity"
    selections = options.tried_selections
    tables = [
        ResultTable(
            title,
            header,
            [
                (
                    options.tried_classifiers[row].upper(),
                    SELECTIONS[selections[column]],
                    *(
                        float(getattr(DetectionRates.from_counts(counts[row, column]), name))
                        for name in METRICS
                    ),
                )
                for row, column in np.ndindex(counts.shape[:2])
            ],
            bold_rows=[results.cell[0] * len(selections) + results.cell[1]],
        )
        for title, counts in (("Nested", results.nested), ("As published", results.as_published))
    ]
    text = (
        f"Each person is left out {REPEATS} times, with the larger class undersampled afresh. As"
        " published, the threshold and the indices come from everyone. Nested, they come from the"
        f" others, and the wrappers score a set of indices on {INNER_FOLDS} folds of those. A"
        f" selection keeps {max_indices(len(results.data.tests))} at most, and a genetic search"
        f" scores {options.budget} sets at most. Each nested cell is fair, but the best of them is"
        " partly luck. The model that is kept is in bold."
    )
    legend = "; ".join(f"{name.upper()}: {CLASSIFIERS[name]}" for name in options.tried_classifiers)
    plot = ResultPlot(_plot_grid(results), f"{METRICS['geometric']}. {legend}.")
    return ReportSection("Classifiers and selections", [text, plot, *tables])


def _drivers_section(results: ImpairmentResults) -> ReportSection:
    data = results.data
    people = []
    for person, cell, counts in zip(
        data.person_names, results.picked, results.person_counts, strict=True
    ):
        normal, false_alarms, missed, caught = counts
        outcomes = f"{caught} of {missed + caught}", f"{false_alarms} of {normal + false_alarms}"
        people.append((person, describe_cell(results.options, cell), *outcomes))
    header = "Driver", "Picked by the others", "Impaired tests caught", "False alarms"
    # Its header is that of a ready table, so that it can be studied again with other columns.
    columns = "person", "test", "review", "start_s", "end_s"
    stated = results.labels.anova is None
    columns += "impaired" if stated else "score", *data.names
    tests = [
        (
            *(test.person, test.label, test.review, test.start_s, test.end_s),
            int(bool(test.impaired)) if stated else test.score,
            *row.tolist(),
        )
        for test, row in zip(data.tests, data.rows, strict=True)
    ]
    return ReportSection(
        "Drivers and tests",
        [ResultTable("By driver", header, people), ResultTable("Tests", columns, tests, 1)],
    )
