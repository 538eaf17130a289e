"""What the impairment report says."""

import numpy as np

from ...impairment.indices import ACTION_UNIT, WORDS, in_words
from ...wording import counted
from ..study.cohort import some_of
from ..study.report import Plot, Report, Section, Table
from .options import CLASSIFIERS, SELECTIONS, Options
from .plots import indices_plot, scores_plot, table_plot
from .results import CONSTANT, Cell, Results
from .selection import most_indices
from .statistics import ALPHA, MEASURES, Rates, fisher_scores, welch
from .validation import INNER_FOLDS, REPEATS

SYNTHETIC = "Some drives are synthetic, and say nothing about drivers."


def cell_in_words(options: Options, cell: Cell) -> str:
    classifier, selection = options.tried_classifiers[cell[0]], options.tried_selections[cell[1]]
    how = SELECTIONS[selection] if selection == "all" else f"{SELECTIONS[selection]} selection"
    return f"{CLASSIFIERS[classifier]} with {how}"


def report_of(results: Results) -> Report:
    data, geometric = results.data, results.intervals["geometric"]
    headline = (
        f"{results.verdict.sentence} The published measure, the geometric mean, is {geometric}."
    )
    warnings = [SYNTHETIC] if data.synthetic else []
    kept = [name for name, chosen in zip(data.names, results.chosen, strict=True) if chosen]
    if foreign := [name for name in kept if name not in WORDS and not ACTION_UNIT.fullmatch(name)]:
        warnings.append(f"The model cannot run on a review, since none has {some_of(foreign)}.")
    sections = [_trust(results, kept), *_threshold(results), _indices(results), _table(results)]
    sections += [_people(results)]
    beats = results.verdict.beats_baseline
    return Report("Impairment study", headline, beats, sections, [*warnings, *data.notices])


def _trust(results: Results, kept: list[str]) -> Section:
    options, data = results.options, results.data
    published = Rates.of(results.as_published)
    best = divmod(int(np.nan_to_num(published.geometric).argmax()), len(options.tried_selections))
    constant = dict(zip(MEASURES, (0.0, CONSTANT, 0.0, 1.0), strict=True))
    rows = [
        (
            MEASURES[measure],
            found.value,
            found.low,
            found.high,
            constant[measure],
            float(getattr(published, measure)[best]),
        )
        for measure, found in results.intervals.items()
    ]
    header = "Measure", "Unbiased", "95% from", "95% to", "Always normal", "Best as published"
    return Section(
        "How far to trust the model",
        [
            f"{results.labelling.impaired.sum()} of {counted(len(data.tests), 'test')} of"
            f" {counted(len(data.persons), 'driver')} are impaired. The model that is kept is the"
            f" {cell_in_words(options, results.cell)}, on: "
            + ", ".join(in_words(name)[0] for name in kept)
            + f". It looks back over {data.window_s:g} s.",
            Table("Headline figures", header, rows, stressed=[1]),
            "For the unbiased figures, the other people alone set the threshold, the scaling, the"
            " balance and the indices, and pick the classifier and the selection. The last column"
            f" is the {cell_in_words(options, best)}: it was picked on the very people that it is"
            " scored on, so it promises too much.",
        ],
    )


def _threshold(results: Results) -> list[Section]:
    labelling, early = results.labelling, results.options.early_tests
    if not (anova := labelling.anova):
        return []
    labels = {test.order: test.label for test in results.data.scored}
    text = (
        "The PVT score is lapses, major lapses and false starts, over the Euclidean norm of that"
        f" person's scores. Across tests, F{anova.freedom} = {anova.f:.2f}, p = {anova.p:.2g}."
        f" A test is impaired above {labelling.threshold:.3f}, "
    )
    if labelling.onset is None:
        text += "as was stated."
    else:
        own = [fold.threshold or 0 for fold in results.folds]
        text += (
            f"the mean of test {labels[anova.tests[labelling.onset]]}, the first that is"
            f" significantly worse than the early ones. With one person left out it runs from"
            f" {min(own):.3f} to {max(own):.3f}."
        )
        if lost := sum(fold.onset is None for fold in results.folds):
            text += (
                f" In {counted(lost, 'fold')} no test differs, and the worst test's mean is used."
            )
    rows = [
        (labels[test], int(size), float(mean), anova.rise_p(n, early) if n >= early else None)
        for n, (test, size, mean) in enumerate(
            zip(anova.tests, anova.sizes, anova.means, strict=True)
        )
    ]
    header = "Test", "People", "Mean score", "Tukey-Kramer p against the early tests"
    stressed = [] if labelling.onset is None else [labelling.onset]
    plot = Plot(scores_plot(results), "Each grey line is one person.")
    table = Table("PVT score by test", header, rows, 3, stressed)
    return [Section("What counts as impaired", [text, plot, table])]


def _indices(results: Results) -> Section:
    values, impaired = results.data.rows, results.labelling.impaired
    tests, fisher = welch(values, impaired), fisher_scores(values, impaired)
    order = np.argsort(tests.p, kind="stable").tolist()
    columns = np.column_stack([values[~impaired].mean(0), values[impaired].mean(0), *tests, fisher])
    titles = [", ".join(filter(None, in_words(name))) for name in results.data.names]
    header = "Index", "Normal", "Impaired", "Welch's t", "Degrees of freedom", "p", "Fisher score"
    rows = [(titles[n], *columns[n].tolist()) for n in order]
    stressed = range(int((tests.p < ALPHA / len(order)).sum()))
    return Section(
        "The indices",
        [
            Plot(indices_plot(results, order), "The strongest indices: each test, and the mean."),
            Table("Indices by class", header, rows, 3, stressed),
            "Bold rows pass Bonferroni's correction. As published, the t-tests take one person's"
            " tests to be independent, so p is a guide only.",
        ],
    )


def _table(results: Results) -> Section:
    options = results.options
    header = "Classifier", "Selection", "Geometric", "Arithmetic", "Sensitivity", "Specificity"
    selections = options.tried_selections
    tables = [
        Table(
            title,
            header,
            [
                (
                    options.tried_classifiers[row].upper(),
                    SELECTIONS[selections[column]],
                    *(float(getattr(Rates.of(counts[row, column]), name)) for name in MEASURES),
                )
                for row, column in np.ndindex(counts.shape[:2])
            ],
            stressed=[results.cell[0] * len(selections) + results.cell[1]],
        )
        for title, counts in (("Nested", results.nested), ("As published", results.as_published))
    ]
    text = (
        f"Each person is left out {REPEATS} times, with the larger class undersampled afresh. As"
        " published, the threshold and the indices come from everyone. Nested, they come from the"
        f" others, and the wrappers score a set of indices on {INNER_FOLDS} folds of those. A"
        f" selection keeps {most_indices(len(results.data.tests))} at most, and a genetic search"
        f" scores {options.budget} sets at most. Each nested cell is fair, but the best of them is"
        " partly luck. The model that is kept is in bold."
    )
    legend = "; ".join(f"{name.upper()}: {CLASSIFIERS[name]}" for name in options.tried_classifiers)
    plot = Plot(table_plot(results), f"{MEASURES['geometric']}. {legend}.")
    return Section("Classifiers and selections", [text, plot, *tables])


def _people(results: Results) -> Section:
    data = results.data
    people = []
    for person, cell, counts in zip(data.persons, results.picked, results.of_people, strict=True):
        normal, false_alarms, missed, caught = counts
        outcomes = f"{caught} of {missed + caught}", f"{false_alarms} of {normal + false_alarms}"
        people.append((person, cell_in_words(results.options, cell), *outcomes))
    header = "Driver", "Picked by the others", "Impaired tests caught", "False alarms"
    # Its header is that of a ready table, so that it can be studied again with other columns.
    columns = "person", "test", "review", "start_s", "end_s"
    stated = results.labelling.anova is None
    columns += "impaired" if stated else "score", *data.names
    tests = [
        (
            *(test.person, test.label, test.review, test.start_s, test.end_s),
            int(bool(test.impaired)) if stated else test.score,
            *row.tolist(),
        )
        for test, row in zip(data.tests, data.rows, strict=True)
    ]
    return Section(
        "Drivers and tests", [Table("By driver", header, people), Table("Tests", columns, tests, 1)]
    )
