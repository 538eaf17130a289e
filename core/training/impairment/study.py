"""The impairment study of Daley and others (2020), from reaction tests to a report and a model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...errors import LidwatchError
from ...impairment.model import ImpairmentModel
from ...jobs import Job, Progress
from ...model_store.model_file import Card, ModelFile
from ...review.predicting.learned import LearnedFrom
from ...wording import counted
from ..study.cohort import with_caveat
from ..study.folder import STEPS_FOLDER
from ..study.outcome import Outcome
from ..study.report import conclude
from .observations import observe
from .options import Options
from .report import cell_in_words, report_of
from .results import Results, work_out
from .validation import REPEATS, fitted, repeated

SCORE_NAMES = {
    "geometric": "geometric balanced accuracy",
    "arithmetic": "arithmetic balanced accuracy",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
}


def study(paths: Sequence[Path], options: Options, out: Path) -> Job[Outcome]:
    if options.threshold is not None and not 0 <= options.threshold < 1:
        raise LidwatchError("the threshold is a normalised score, from 0 to below 1")
    data = yield from observe(paths, options.tests)
    results = yield from work_out(data, options, out / STEPS_FOLDER if options.full else None)
    yield Progress("Writing the report", 0, 1)
    learned = LearnedFrom.of(data.persons, (test.footage for test in data.tests if test.footage))
    return conclude(report_of(results), out, model_of(results), learned)


def model_of(results: Results) -> ModelFile:
    data, options = results.data, results.options
    classifier = options.tried_classifiers[results.cell[0]]
    subset, rows = tuple(np.flatnonzero(results.chosen).tolist()), data.rows
    splits = repeated(rows, results.labelling.impaired, rows[:0], options.seed)
    names = [data.names[column] for column in subset]
    fits = fitted(classifier, splits, subset, options.seed)
    card = Card(
        options.name.strip() or f"Impairment {classifier.upper()}",
        f"{counted(len(rows), 'reaction test')} of {counted(len(data.persons), 'driver')}, from"
        f" {data.source.name}.{' Some drives are synthetic.' * data.synthetic}",
        f"After Daley and others (2020): {cell_in_words(options, results.cell)}, on"
        f" {', '.join(names)}; the mean of {REPEATS} fits to undersampled classes. Scores are of"
        " people who had no part in the threshold, the indices or the choice of classifier.",
        {SCORE_NAMES[measure]: found.value for measure, found in results.intervals.items()},
    )
    model = ImpairmentModel(classifier, names, fits, data.window_s)
    return model.to_file(card, with_caveat(results.verdict.sentence, data.synthetic))
