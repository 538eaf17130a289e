"""The experiment that trains the eye-state forest on a team's reviewed drives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...events import Definitions
from ...exchange.report import Block, Chart, Heading, Paragraph, ReportTable
from ...eyes import EyeState, classify
from ...eyes.classifiers import EyeClassifier, TemporalClassifier
from ...signals import Intervals
from ...utils import Job, ModelCard, Progress, format_count
from ...utils.executors import Executor
from ..blink_set import BlinkScore, LabelledClip, score_blinks
from ..corrections import Outcome, find_outcomes
from ..experiment.base import WRITING_REPORT
from ..experiment.drives import flag_synthetic, require_drivers
from ..experiment.output import TrainedModel
from ..eye_comparison import OWN_FOOTAGE, compare_with_default
from ..eye_options import EyeForestOptions
from ..reviewed_frames import read_reviewed_drives
from .cross_validation import (
    SearchBudget,
    balanced_f1,
    mean_f1,
    search_settings,
    validate_across_drivers,
    validate_within_drivers,
)
from .experiment import measure_learning_curve
from .fit import PUBLISHED, BlinkDataset, fit_eye_forest
from .report import build_confusion_tables, draw_learning_curves, tabulate_blink_scores

TITLE, FOREST, DEFAULT = "Eye-state forest", "Forest", "Default classifier"
MIN_CLOSURE_S = 0.8
"""A frame or two at the edges of a shorter closure decide whether it is a microsleep."""


@dataclass
class _Rerun:
    """What a re-run with some classifier makes of the drives."""

    clips: list[LabelledClip] = field(default_factory=list)
    states: list[NDArray[np.int8]] = field(default_factory=list)
    closures: list[int] = field(default_factory=list)
    """The `Outcome` of each labelled long closure."""

    def add(self, clip: LabelledClip, classifier: EyeClassifier) -> None:
        model, times = classify(clip.signals, classifier, clip.fully_open), clip.signals.times
        closed = Intervals.from_mask(clip.states == EyeState.CLOSED, times)
        closed = closed[closed.duration_s > MIN_CLOSURE_S]
        self.clips.append(clip)
        self.states.append(model.state)
        if len(closed):
            self.closures += find_outcomes(model, times, closed, Definitions()).tolist()

    def score(self, driver: str | None = None) -> BlinkScore:
        rows = [row for row, clip in enumerate(self.clips) if driver in (None, clip.person)]
        return score_blinks([self.clips[row] for row in rows], [self.states[row] for row in rows])


def train_eye_forest_on_reviews(
    paths: Sequence[Path], options: EyeForestOptions, _executor: Executor, _out: Path
) -> Job[TrainedModel]:
    """Train the published forest, or the best of a search, and test it on each driver left out.

    `options.full` adds the scores within each driver and the learning curve.
    """
    reviewed = yield from read_reviewed_drives(paths, options.frames)
    dataset, seed = BlinkDataset([each.to_clip() for each in reviewed.drives]), options.seed
    require_drivers(dataset.people_with_every_state, "with labelled open, partial and closed eyes")
    settings, warnings = PUBLISHED, reviewed.warnings
    origin = "These are the published settings."
    if trials := options.search_trials:
        settings = yield from search_settings(
            dataset, SearchBudget(trials, options.most_trees), seed
        )
        origin = f"These settings are the best of {format_count(trials, 'trial')}."
        warnings.append("The search saw the drivers that are scored, so the scores are too high.")
    folds = yield from validate_across_drivers(dataset, settings, seed)

    forest, default = _Rerun(), _Rerun()
    for done, clip in enumerate(dataset.clips):
        yield Progress("Comparing with the default classifier", done, len(dataset.clips))
        if clip.person in folds:
            forest.add(clip, folds[clip.person].forest)
            default.add(clip, TemporalClassifier())
    own_f1, default_f1 = (
        [balanced_f1(rerun.score(driver).confusion) for driver in folds]
        for rerun in (forest, default)
    )
    beats, headline = compare_with_default("state F1", own_f1, default_f1, seed)
    own_blinks, default_blinks = forest.score(), default.score()
    # Balanced classes hide a forest that takes noise for blinks.
    headline += (
        f" It misses {format_count(own_blinks.missed, 'blink')} and finds {own_blinks.false} false;"
        f" the default, {default_blinks.missed} and {default_blinks.false}."
    )
    found = sum(outcome > Outcome.MISSED for outcome in default.closures)
    if lost := int(np.less(forest.closures, default.closures).sum()):
        beats = False
        headline = (
            f"Not safe: of {format_count(found, 'labelled long closure')} that the default"
            f" classifier finds, it misses or doubts {lost}. {headline}"
        )
    elif not found:
        warnings.append(
            f"It is untested on long closures: none over {MIN_CLOSURE_S} s could be compared."
        )

    columns = {"Forest alone": [fold.f1 for fold in folds.values()]}
    columns |= {"Forest, re-run": own_f1, "Default, re-run": default_f1}
    curve: list[Block] = []
    if options.full:
        within = yield from validate_within_drivers(dataset, settings, seed)
        columns["Within the driver"] = [within[d].f1 if d in within else np.nan for d in folds]
        curves = {FOREST: (yield from measure_learning_curve(dataset, settings, seed))}
        chart = Chart.from_figure(draw_learning_curves(curves), "F1 by the frames trained on.")
        curve = [Heading("Learning curve"), chart]

    yield WRITING_REPORT
    method = f"The random forest of Lindberg and Claesson (2021), over {settings}; seed {seed}."
    method = f"{method} {origin} Scored with each driver left out."
    headline = flag_synthetic(headline, reviewed.synthetic)
    scores = {
        "State F1, balanced classes": round(mean_f1(folds), 3),
        "Blink F1": round(own_blinks.f1, 3),
    }
    card = ModelCard(options.name or TITLE, reviewed.summary, f"{method} {headline}", scores)
    examples = dataset.build_examples(settings.window)
    fitted = fit_eye_forest(examples, np.arange(len(examples.states)), settings, seed)
    return TrainedModel(
        model=fitted.to_file(card),
        training_drivers=reviewed.training_drivers,
        title=card.name,
        headline=headline,
        beats_baseline=beats,
        warnings=warnings,
        sections=[
            Heading("Data and method"),
            *map(Paragraph, (reviewed.summary, method, OWN_FOOTAGE)),
            Heading("Eye states"),
            Paragraph(
                "The forest alone is scored as in the paper, on the frames in which an eye is seen."
                " A re-run adds the rules that all classifiers share, and there an unknown state"
                " is wrong."
            ),
            *build_confusion_tables(folds, FOREST),
            _tabulate_drivers(list(folds), columns),
            Heading("Blinks"),
            tabulate_blink_scores({FOREST: own_blinks, DEFAULT: default_blinks}),
            *curve,
        ],
    )


def _tabulate_drivers(drivers: list[str], columns: dict[str, list[float]]) -> ReportTable:
    means = (np.ma.masked_invalid(scores).mean() for scores in columns.values())
    rows = [
        *zip(drivers, *columns.values(), strict=True),
        ("Mean", *(None if mean is np.ma.masked else float(mean) for mean in means)),
    ]
    title = "Weighted F1 on balanced classes, by driver"
    return ReportTable(("Driver", *columns), rows, title, decimals=3, bold_rows=[len(drivers)])
