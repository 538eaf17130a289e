"""The sections of the impairment experiment's report, with their plots."""

from itertools import compress

import numpy as np
from matplotlib.figure import Figure

from ...exchange.report import (
    Block,
    Chart,
    Heading,
    Paragraph,
    ReportTable,
    escape_mathtext,
    new_figure,
)
from ...sleepiness.impairment import ACTION_UNIT, INDEX_LABELS, index_title_and_unit
from ...utils import format_count
from ..experiment.drives import format_names
from .cross_validation import (
    BASELINE_ACCURACY,
    INNER_FOLDS,
    REPEATS,
    ImpairmentResults,
    ModelChoice,
)
from .options import CLASSIFIERS, SELECTIONS, ImpairmentOptions
from .selection import max_features
from .statistics import ALPHA, METRICS, DetectionRates, compute_fisher_scores, run_welch_test

NORMAL_COLOUR, IMPAIRED_COLOUR, FAINT_COLOUR = "#0072b2", "#d55e00", "#c4c9cf"
PLOTTED_INDICES = 4
SYNTHETIC = "Some drives are synthetic, and say nothing about drivers."


def describe_model_choice(options: ImpairmentOptions, cell: ModelChoice) -> str:
    """Name a classifier and its selection, as in "linear SVM with Fisher score selection"."""
    classifier, selection = options.tried_classifiers[cell[0]], options.tried_selections[cell[1]]
    how = SELECTIONS[selection] if selection == "all" else f"{SELECTIONS[selection]} selection"
    return f"{CLASSIFIERS[classifier]} with {how}"


def list_impairment_warnings(results: ImpairmentResults) -> list[str]:
    """Warn of synthetic drives, of indices that no review has, and of all that was left out."""
    data = results.data
    warnings = [SYNTHETIC] if data.synthetic else []
    chosen = compress(data.names, results.chosen)
    if unknown := [n for n in chosen if n not in INDEX_LABELS and not ACTION_UNIT.fullmatch(n)]:
        warnings.append(
            f"The model cannot run on a review, since none has {format_names(unknown)}."
        )
    return warnings + data.notices


def build_impairment_sections(results: ImpairmentResults) -> list[Block]:
    """Build the body of the report."""
    return [
        *_headline_section(results),
        *_threshold_section(results),
        *_indices_section(results),
        *_build_comparison_section(results),
        *_drivers_section(results),
    ]


def _headline_section(results: ImpairmentResults) -> list[Block]:
    options, data = results.options, results.data
    published = DetectionRates.from_counts(results.as_published)
    best = divmod(int(np.nan_to_num(published.geometric).argmax()), len(options.tried_selections))
    always_normal = dict(zip(METRICS, (0.0, BASELINE_ACCURACY, 0.0, 1.0), strict=True))
    rows = [
        (
            METRICS[metric],
            score.value,
            score.low,
            score.high,
            always_normal[metric],
            float(getattr(published, metric)[best]),
        )
        for metric, score in results.intervals.items()
    ]
    header = "Measure", "Unbiased", "95% from", "95% to", "Always normal", "Best as published"
    indices = [index_title_and_unit(name)[0] for name in compress(data.names, results.chosen)]
    return [
        Heading("How far to trust the model"),
        Paragraph(
            f"{results.labels.impaired.sum()} of {format_count(len(data.tests), 'test')} of"
            f" {format_count(len(data.person_names), 'driver')} are impaired. The stored model is"
            f" the {describe_model_choice(options, results.cell)}, on: {', '.join(indices)}."
            f" It looks back over {data.window_s:g} s."
        ),
        ReportTable(header, rows, "Headline figures", bold_rows=[1]),
        Paragraph(
            "For the unbiased scores, the threshold, the scaling, the balancing, the indices, the"
            " classifier and the selection method all come from the other people only. The last"
            f" column is the {describe_model_choice(options, best)}: it was chosen on the same"
            " people that it is scored on, so it is optimistic."
        ),
    ]


def _threshold_section(results: ImpairmentResults) -> list[Block]:
    labels, early = results.labels, results.options.early_tests
    if not (anova := labels.anova):
        return []
    names = {test.order: test.label for test in results.data.scored}
    text = (
        "The PVT score is lapses, major lapses and false starts, divided by the Euclidean norm of"
        f" that person's scores. Across tests, F{anova.df} = {anova.f:.2f}, p = {anova.p:.2g}."
        f" A test is impaired above {labels.threshold:.3f}, "
    )
    if labels.onset is None:
        text += "the threshold that was given."
    else:
        thresholds = [fold.threshold or 0 for fold in results.fold_labels]
        text += (
            f"the mean of test {names[anova.tests[labels.onset]]}, the first that is"
            " significantly worse than the early ones. With one person left out it runs from"
            f" {min(thresholds):.3f} to {max(thresholds):.3f}."
        )
        if without_onset := sum(fold.onset is None for fold in results.fold_labels):
            text += (
                f" In {format_count(without_onset, 'fold')} no test differs, and the worst test's"
                " mean is used."
            )
    rows = [
        (
            names[test],
            int(anova.sizes[group]),
            float(anova.means[group]),
            anova.tukey_p(group, early) if group >= early else None,
        )
        for group, test in enumerate(anova.tests)
    ]
    header = "Test", "People", "Mean score", "Tukey-Kramer p against the early tests"
    bold_rows = [] if labels.onset is None else [labels.onset]
    return [
        Heading("What counts as impaired"),
        Paragraph(text),
        Chart.from_figure(_plot_scores(results), "Each grey line is one person."),
        ReportTable(header, rows, "PVT score by test", decimals=3, bold_rows=bold_rows),
    ]


def _indices_section(results: ImpairmentResults) -> list[Block]:
    values, impaired = results.data.rows, results.labels.impaired
    welch, fisher = run_welch_test(values, impaired), compute_fisher_scores(values, impaired)
    order = np.argsort(welch.p, kind="stable").tolist()
    columns = np.column_stack([values[~impaired].mean(0), values[impaired].mean(0), *welch, fisher])
    titles = [", ".join(filter(None, index_title_and_unit(name))) for name in results.data.names]
    header = "Index", "Normal", "Impaired", "Welch's t", "Degrees of freedom", "p", "Fisher score"
    rows = [(titles[n], *columns[n].tolist()) for n in order]
    significant = range(int((welch.p < ALPHA / len(order)).sum()))
    figure = _plot_indices(results, order[:PLOTTED_INDICES])
    return [
        Heading("Indices"),
        Chart.from_figure(figure, "The strongest indices: each test, and the mean."),
        ReportTable(header, rows, "Indices by class", decimals=3, bold_rows=significant),
        Paragraph(
            "Bold rows pass Bonferroni's correction. As published, the t-tests take one person's"
            " tests to be independent, so p is a guide only."
        ),
    ]


def _build_comparison_section(results: ImpairmentResults) -> list[Block]:
    options = results.options
    classifiers, selections = options.tried_classifiers, options.tried_selections
    header = "Classifier", "Selection", "Geometric", "Arithmetic", "Sensitivity", "Specificity"
    stored_row = results.cell[0] * len(selections) + results.cell[1]
    tables = []
    for title, counts in ("Nested", results.nested), ("As published", results.as_published):
        rates = DetectionRates.from_counts(counts)
        rows = [
            (
                classifiers[row].upper(),
                SELECTIONS[selections[column]],
                *(float(getattr(rates, metric)[row, column]) for metric in METRICS),
            )
            for row, column in np.ndindex(len(classifiers), len(selections))
        ]
        tables.append(ReportTable(header, rows, title, bold_rows=[stored_row]))
    legend = "; ".join(f"{name.upper()}: {CLASSIFIERS[name]}" for name in classifiers)
    return [
        Heading("Classifiers and selection methods"),
        Paragraph(
            f"Each person is left out {REPEATS} times, with the larger class undersampled afresh."
            " As published, the threshold and the indices come from everyone. Nested, they come"
            f" from the others, and the searches score a set of indices on {INNER_FOLDS} folds of"
            f" those. A selection keeps {max_features(len(results.data.tests))} at most, and a"
            f" genetic search scores {options.budget} sets at most. Each nested cell is unbiased,"
            " but the best of them is partly luck. The stored model is in bold."
        ),
        Chart.from_figure(_plot_grid(results), f"{METRICS['geometric']}. {legend}."),
        *tables,
    ]


def _drivers_section(results: ImpairmentResults) -> list[Block]:
    data = results.data
    driver_header = "Driver", "Picked by the others", "Impaired tests caught", "False alarms"
    driver_rows = [
        (
            name,
            describe_model_choice(results.options, cell),
            f"{detected} of {missed + detected}",
            f"{false_alarms} of {normal + false_alarms}",
        )
        for name, cell, (normal, false_alarms, missed, detected) in zip(
            data.person_names, results.picked, results.person_counts, strict=True
        )
    ]
    # This table has the columns of a ready table of indices, so its CSV file can be an input.
    has_scores = results.labels.anova is not None
    test_header = "person", "test", "review", "start_s", "end_s"
    test_header += "score" if has_scores else "impaired", *data.names
    test_rows = [
        (
            *(test.person, test.label, test.review, test.start_s, test.end_s),
            test.score if has_scores else int(bool(test.impaired)),
            *row.tolist(),
        )
        for test, row in zip(data.tests, data.rows, strict=True)
    ]
    return [
        Heading("Drivers and tests"),
        ReportTable(driver_header, driver_rows, "By driver"),
        ReportTable(test_header, test_rows, "Tests", decimals=1),
    ]


def _plot_scores(results: ImpairmentResults) -> Figure:
    figure, data, labels = new_figure(), results.data, results.labels
    axes, scores = figure.subplots(), data.scores
    order = np.array([test.order for test in data.scored])
    people = np.array([test.person for test in data.scored])
    for person in np.unique(people):
        own = people == person
        axes.plot(order[own], scores[own], ".-", color=FAINT_COLOUR, lw=0.8)
    if (anova := labels.anova) and labels.threshold is not None:
        axes.plot(anova.tests, anova.means, "o-", color=NORMAL_COLOUR, lw=2, label="Mean")
        axes.axhline(labels.threshold, color=IMPAIRED_COLOUR, ls="--", label="Threshold")
    ticks = {test.order: escape_mathtext(test.label) for test in data.scored}
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set(xlabel="Test", ylabel="Normalised PVT score", ylim=(-0.03, 1.03))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def _plot_indices(results: ImpairmentResults, columns: list[int]) -> Figure:
    figure, rows, impaired = new_figure(2.8), results.data.rows, results.labels.impaired
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(rows))
    panels = figure.subplots(1, len(columns), squeeze=False)[0]
    for axes, column in zip(panels, columns, strict=True):
        for x, in_class, colour in (0, ~impaired, NORMAL_COLOUR), (1, impaired, IMPAIRED_COLOUR):
            axes.scatter(x + jitter[in_class], rows[in_class, column], 12, colour, alpha=0.6, lw=0)
            axes.hlines(rows[in_class, column].mean(), x - 0.32, x + 0.32, "black")
        title, unit = index_title_and_unit(results.data.names[column])
        axes.set_title(escape_mathtext(title[:24]), fontsize="medium")
        axes.set_xticks([0, 1], ["Normal", "Impaired"])
        axes.set(xlim=(-0.6, 1.6), ylabel=unit)
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _plot_grid(results: ImpairmentResults) -> Figure:
    classifiers, selections = results.options.tried_classifiers, results.options.tried_selections
    figure = new_figure(1.2 + 0.28 * len(classifiers))
    panels = ("Nested", results.nested), ("As published (optimistic)", results.as_published)
    for axes, (title, counts) in zip(figure.subplots(1, 2), panels, strict=True):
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
