"""The impairment report's plots."""

import numpy as np
from matplotlib.figure import Figure

from ...impairment.indices import in_words
from ..study.report import new_figure, plain
from .options import SELECTIONS
from .results import Results
from .statistics import Rates

NORMAL, IMPAIRED, FAINT = "#0072b2", "#d55e00", "#c4c9cf"
SHOWN_INDICES = 4


def scores_plot(results: Results) -> Figure:
    figure, data, labelling = new_figure(), results.data, results.labelling
    axes, scores = figure.subplots(), data.scores
    order = np.array([test.order for test in data.scored])
    persons = np.array([test.person for test in data.scored])
    for person in np.unique(persons):
        axes.plot(order[persons == person], scores[persons == person], ".-", color=FAINT, lw=0.8)
    if (anova := labelling.anova) and labelling.threshold is not None:
        axes.plot(anova.tests, anova.means, "o-", color=NORMAL, lw=2, label="Mean")
        axes.axhline(labelling.threshold, color=IMPAIRED, ls="--", label="Threshold")
    labels = {test.order: plain(test.label) for test in data.scored}
    axes.set_xticks(list(labels), list(labels.values()))
    axes.set(xlabel="Test", ylabel="Normalised PVT score", ylim=(-0.03, 1.03))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def indices_plot(results: Results, strongest: list[int]) -> Figure:
    figure, shown = new_figure(2.8), strongest[:SHOWN_INDICES]
    rows, impaired = results.data.rows, results.labelling.impaired
    spread = np.random.default_rng(0).uniform(-0.2, 0.2, len(rows))
    for axes, column in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
        for place, (marked, colour) in enumerate([(~impaired, NORMAL), (impaired, IMPAIRED)]):
            axes.scatter(place + spread[marked], rows[marked, column], 12, colour, alpha=0.6, lw=0)
            axes.hlines(rows[marked, column].mean(), place - 0.32, place + 0.32, "black")
        title, unit = in_words(results.data.names[column])
        axes.set_title(plain(title[:24]), fontsize="medium")
        axes.set_xticks([0, 1], ["Normal", "Impaired"])
        axes.set(xlim=(-0.6, 1.6), ylabel=unit)
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def table_plot(results: Results) -> Figure:
    classifiers, selections = results.options.tried_classifiers, results.options.tried_selections
    figure = new_figure(1.2 + 0.28 * len(classifiers))
    sides = ("Nested", results.nested), ("As published (optimistic)", results.as_published)
    for axes, (title, counts) in zip(figure.subplots(1, 2), sides, strict=True):
        scores = Rates.of(counts).geometric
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
