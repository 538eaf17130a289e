"""Score a stored model, or the ORS estimate, on the ratings of drivers that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...exchange.report import Block, Heading, Paragraph, ReportTable
from ...review import ORS_ESTIMATE, LoadedModel, ReviewState
from ...review.prediction import truncate_blinks_at_window_ends
from ...signals import Seconds
from ...sleepiness import ORS, WINDOW_S, Target
from ...sleepiness.models import MIN_USABLE_S
from ...utils import Job, LidwatchError, Progress, format_count, normalise_id
from ..experiment.base import WRITING_REPORT, ExperimentResult
from ..experiment.confidence import ConfidenceInterval, bootstrap_interval
from ..experiment.drives import (
    TrainingDrive,
    any_synthetic,
    collect_drives,
    format_names,
    require_drivers,
)
from ..experiment.output import ExperimentReport, write_experiment_report
from .ranking import make_spearman_statistic
from .report import SYNTHETIC, build_score_sections, warn_of_rare_levels
from .scores import Floats, SleepinessScores
from .targets import TrainingTarget
from .windows import RatedWindows, leave_one_out, slide_windows


@dataclass(frozen=True)
class _Scored:
    """What is scored: a stored model or, if there is none, the ORS estimate."""

    model: LoadedModel | None

    @property
    def name(self) -> str:
        return self.model.ref.name if self.model else ORS_ESTIMATE.card.name

    @property
    def target(self) -> Target:
        return self.model.ref.target if self.model else ORS

    def learned_from(self, drive: TrainingDrive) -> bool:
        seen = self.model and self.model.training_drivers
        return bool(
            seen
            and (drive.fingerprint in seen.footage or normalise_id(drive.driver) in seen.drivers)
        )

    def predict(self, state: ReviewState, end_s: Seconds) -> Floats:
        """Return the value at these times, which must be in rising order."""
        if not (predictor := self.model and self.model.predictor):
            return state.ors_between(np.maximum(end_s - WINDOW_S, state.trim_range_s[0]), end_s).ors
        values = np.empty(len(end_s))
        for view, rows in truncate_blinks_at_window_ends(state, end_s, predictor.window_s):
            values[rows] = predictor.predict(view, end_s[rows])
        return values.clip(self.target.low, self.target.high)


def evaluate_model(
    key: str, paths: Sequence[Path], scale: str | None, labels: Path | None, out: Path
) -> Job[ExperimentResult]:
    """Score the model `key` on the reviews in or under `paths`, and write a report in `out`.

    It is held against the table `labels`, or else the ratings on `scale`: by default its own, if
    that is KSS, and otherwise ORS. Drivers that it is known to have learned from are left out.
    """
    scored = _Scored(None if key == ORS_ESTIMATE.key else LoadedModel.load(key))
    given = yield from collect_drives(paths)
    truth = TrainingTarget.load(
        scale or ("KSS" if scored.target.name == "KSS" else "ORS"), labels, given
    )
    seen = {drive.driver for drive in given if scored.learned_from(drive)}
    drives = [drive for drive in given if drive.driver not in seen]
    if not drives:
        raise LidwatchError(f"{key}: learned from every one of these drivers; give it new ones")

    parts, values = [], []
    for done, drive in enumerate(drives):
        yield Progress("Predicting", done, len(drives))
        with drive.open() as state:
            own = slide_windows(drive.driver, truth.find_intervals(state), MIN_USABLE_S)
            own = own.select(own.is_test)
            parts.append(own.select(np.argsort(own.end_s)))
            values.append(scored.predict(state, parts[-1].end_s) if len(own) else np.empty(0))
    rated, predicted = RatedWindows.concatenate(parts), np.concatenate(values)
    windows, predicted = rated.select(np.isfinite(predicted)), predicted[np.isfinite(predicted)]
    name = truth.target.name
    if not len(rated):
        raise LidwatchError(
            f"none of the drives has {name} ratings of {MIN_USABLE_S:g} s or more;"
            " rate them in the window first"
        )
    require_drivers(windows.drivers, f"that are new to the model and have usable {name} ratings")
    if not np.ptp(windows.value):
        raise LidwatchError(
            f"every usable {name} rating is {windows.value[0]}: it takes two levels"
        )

    yield WRITING_REPORT
    warnings = [SYNTHETIC] if any_synthetic(drives) else []
    if seen:
        warnings.append(f"Left out, as the model learned from them: {format_names(sorted(seen))}.")
    if scored.model and not scored.model.training_drivers:
        warnings.append(
            "The model's drivers are not on record. If any of them is here, it looks more"
            " accurate than it is."
        )
    if missing := len(rated) - len(windows):
        warnings.append(
            f"It gives no value at {missing:,} of {len(rated):,} rated moments, where too little"
            " time is usable. They are not scored."
        )
    if unused := [drive.name for drive, own in zip(drives, parts, strict=True) if not len(own)]:
        warnings.append(f"Not used, as they have no {name} ratings: {format_names(unused)}.")
    by_driver = [
        predicted[split.select_rows(windows)[1]] for split in leave_one_out(windows.drivers)
    ]
    scores = SleepinessScores.from_predictions(windows, by_driver, truth.levels, seed=0)
    warnings += warn_of_rare_levels(name, scores)
    report = _build_report(scored, truth.target, scores, warnings)
    page = write_experiment_report(report, out)
    return ExperimentResult(report.headline, report.beats_baseline, page, None, "", warnings)


def _build_report(
    scored: _Scored, truth: Target, scores: SleepinessScores, warnings: list[str]
) -> ExperimentReport:
    drivers = scores.drivers
    statistic = make_spearman_statistic([d.rated for d in drivers], [d.predicted for d in drivers])
    spearman = bootstrap_interval(statistic, len(drivers), scores.seed, (-1, 1))
    is_good = spearman.low > 0
    headline = (
        f"{scored.name} {'rises' if is_good else 'is not shown to rise'} with {truth.name} on"
        f" {format_count(len(drivers), 'new driver')}: Spearman {spearman.format('95% interval ')}"
        f"{f', AUC {scores.auc}' if scores.auc else ''}."
    )
    sections = _levels_section(scored, truth, scores, spearman)
    # An error on the scale means something only if the ratings are on the model's own.
    own = scored.target
    if (
        own.name.casefold() == truth.name.casefold()
        and own.low <= truth.low < truth.high <= own.high
    ):
        comparison = scores.comparison
        is_good = comparison.beats_baseline
        headline += (
            f" It {'beats' if is_good else 'does not beat'} the constant baseline: MSE"
            f" {comparison.model} against {comparison.baseline.value:.2f}."
        )
        sections += build_score_sections("Model" if scored.model else "Estimate", scores)
    return ExperimentReport(
        title=f"{scored.name} against {truth.name}",
        headline=headline,
        beats_baseline=is_good,
        warnings=warnings,
        sections=sections,
    )


def _levels_section(
    scored: _Scored, truth: Target, scores: SleepinessScores, spearman: ConfidenceInterval
) -> list[Block]:
    rated = np.concatenate([each.rated for each in scores.drivers])
    predicted = np.concatenate([each.predicted for each in scores.drivers])
    rows = []
    for level in np.unique(rated).tolist():
        values, drivers = predicted[rated == level], sum(level in d.rated for d in scores.drivers)
        rows.append((level, drivers, len(values), *np.quantile(values, [0.1, 0.5, 0.9]).tolist()))
    header = (truth.name, "Drivers", "Moments", "10% read under", "Median", "10% read over")
    ranks = {"Spearman": spearman} | ({"AUC": scores.auc} if scores.auc else {})
    return [
        Heading("What it reads at each rating"),
        Paragraph(
            "Nothing was fitted to these drivers. A rating is scored at 12 moments, 5 s apart, in"
            " the last minute of each five, and a labelled moment at its own time. Intervals come"
            " from resampling the drivers."
        ),
        ReportTable(header, rows, f"{scored.target.name} by rating"),
        ReportTable(
            ("Measure", "Value", "95% from", "to"),
            [(name, each.value, each.low, each.high) for name, each in ranks.items()],
            "Ranking",
        ),
    ]
