"""The logistic regression's experiment: from rated drives to a scored model and its report."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....exchange.report import Block, Heading, Paragraph, ReportTable
from ....sleepiness import LID_MEASURES, DriveData
from ....sleepiness.models import LogisticModel, list_spans, measure_spans, to_inputs
from ....utils import Job
from ....utils.executors import Executor, run_parallel
from ...experiment.base import WRITING_REPORT
from ...experiment.output import TrainedModel
from ..cohort import Cohort, WindowsByLength, read_cohort
from ..report import build_sleepiness_model
from ..scores import Floats, SleepinessScores
from ..windows import leave_one_out
from .fit import LogisticExamples, choose_penalty, fit_with_resamples, score_split
from .options import LogisticOptions


class LidInputs(NamedTuple):
    """What the regression reads from one drive."""

    inputs: Floats
    """Shape (windows, measures, spans)."""
    frame_rate: float


def read_lid_inputs(
    paths: Sequence[Path], options: LogisticOptions
) -> Job[tuple[Cohort[LidInputs], LogisticExamples]]:
    """Read the drives in or under `paths` as examples for the regression."""
    names, window_s = tuple(LID_MEASURES), options.window_s

    def read(drive: DriveData, windows: WindowsByLength) -> LidInputs:
        own = windows[window_s]
        measures = measure_spans(drive, names, own.start_s, own.end_s, window_s)
        return LidInputs(to_inputs(measures, names), 1 / drive.times.interval)

    cohort = yield from read_cohort(paths, options, [window_s], read)
    inputs, target = np.concatenate([e.features.inputs for e in cohort.used]), cohort.target.target
    shares = np.interp(cohort.windows.value, (target.low, target.high), (0, 1))
    directions = np.array([LID_MEASURES[name].direction for name in names], float)
    if cohort.target.labels is not None:  # A user's own labels may fall with sleepiness.
        directions *= np.sign(
            _standardise(inputs[:, :, -1]) @ directions @ (shares - shares.mean())
        )
    directions = directions.repeat(inputs.shape[2])
    flat = inputs.reshape(len(inputs), -1)
    return cohort, LogisticExamples(cohort.windows, flat, shares, directions)


def _standardise(inputs: Floats) -> Floats:
    masked = np.ma.masked_invalid(inputs)
    return np.ma.filled((masked - masked.mean(axis=0)) / masked.std(axis=0), 0)


def train_logistic_model(
    paths: Sequence[Path], options: LogisticOptions, executor: Executor, out: Path
) -> Job[TrainedModel]:
    """Score the regression on each driver left out, and fit the stored one to all of them."""
    cohort, examples = yield from read_lid_inputs(paths, options)
    target, names = cohort.target.target, tuple(LID_MEASURES)
    arguments = [(examples, split) for split in leave_one_out(cohort.drivers)]
    fits = yield from run_parallel("Leaving each driver out", score_split, arguments, executor)
    predicted = [target.low + (target.high - target.low) * fit["shares"] for fit in fits]
    scores = SleepinessScores.from_predictions(
        cohort.windows, predicted, cohort.target.levels, options.seed
    )
    penalty = yield from choose_penalty(examples, tuple(cohort.drivers))
    regressions = yield from fit_with_resamples(examples, penalty, options.seed)

    yield WRITING_REPORT
    spans_s = list_spans(options.window_s)
    shape = len(names), len(spans_s)
    model = LogisticModel(
        target,
        float(options.window_s),
        names,
        round(min(each.features.frame_rate for each in cohort.used), 1),
        regressions[0].usual.reshape(shape),
        regressions[0].limits.reshape(2, *shape),
        np.array([each.weights for each in regressions]).reshape(-1, *shape),
        np.array([each.intercept for each in regressions]),
    )
    method = (
        f"A logistic regression on {len(names)} measures of the lids, each over the last"
        f" {', '.join(map(str, spans_s))} s, with a ridge penalty of {penalty:g}. The scores are of"
        " the same fit with each driver left out, and the penalty chosen without that driver."
    )
    return build_sleepiness_model(
        cohort,
        options,
        scores,
        model.to_file,
        kind="regression",
        method=method,
        label="Regression",
        sections=[*_weights_section(model, examples), Heading("Method"), Paragraph(method)],
    )


def _weights_section(model: LogisticModel, examples: LogisticExamples) -> list[Block]:
    spread = np.nan_to_num(examples.inputs - model.usual.ravel()).std(axis=0)
    weights = model.weights[0] * spread.reshape(model.usual.shape)
    header = ("Measure", *(f"Last {span_s:g} s" for span_s in list_spans(model.window_s)))
    rows = [
        (LID_MEASURES[name].label, *row)
        for name, row in zip(model.measures, weights.tolist(), strict=True)
    ]
    return [
        Heading("Measures that the regression uses"),
        Paragraph(
            "A weight is the change in log-odds for one standard deviation of its input."
            " Measures that move together share their weight. One that is known to rise or fall"
            " with sleepiness can only count in that direction."
        ),
        ReportTable(header, rows, "Weights"),
    ]
