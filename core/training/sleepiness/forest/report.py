"""What the quick and the full study of the forest have to say."""

from dataclasses import astuple

import numpy as np

from ....sleepiness.features import FEATURES
from ....sleepiness.models.forest_inputs import WORDS
from ....wording import counted
from ...study.report import Plot, Report, Section, Table
from ..sections import Row, against_baselines, by_driver, confusions, warnings_about
from .examples import Cohort
from .nested import MOST_SPLITS, Nested
from .options import Options
from .plots import curve_plot, importance_plot, search_plot
from .trials import Tested

PLOTTED = 12
PUBLISHED = (
    "Lindberg and Claesson (2021) report an MSE of 1.21 by method B, 1.32 by C and 1.25 by D for"
    " the ORS of their eight drivers, against 1.72 for always 2 and 3.70 at random."
)
SETUP_COLUMNS = ("Window (s)", "Trees", "Depth", "Split", "Leaf", "Features", "Bootstrap")


def quick_report(cohort: Cohort, tested: Tested, options: Options, method: str) -> Report:
    return _report(cohort, options, method, "Forest", tested, [], [_importance(tested)])


def nested_report(cohort: Cohort, nested: Nested, options: Options, method: str) -> Report:
    biased = [
        ("Method C (biased)", nested.c.scores.mse, "Most drivers helped to choose its settings"),
        ("Method D (biased)", nested.d.scores.mse, "Every driver helped to choose its settings"),
    ]
    own = [_searches(cohort, nested, options), _importance(nested.d), _curve(nested)]
    return _report(cohort, options, method, "Method B", nested.b, biased, own)


def _report(
    cohort: Cohort,
    options: Options,
    method: str,
    name: str,
    tested: Tested,
    biased: list[Row],
    own: list[Section],
) -> Report:
    scores, target = tested.scores, cohort.targets.target.name
    voting = (f"{name}, by vote", tested.votes.mse, "Whole levels, as the source scored it")
    about = [method, f"Seed {options.seed}.", *([PUBLISHED] if target == "ORS" else [])]
    return Report(
        f"{options.name.strip() or 'Forest'}: {target} from blinks",
        scores.verdict.sentence,
        scores.verdict.beats_baseline,
        [
            against_baselines(name, scores, [voting, *biased]),
            by_driver(name, scores, biased),
            confusions(scores),
            *own,
            Section("The model", about),
            _drives(cohort),
        ],
        _warnings(cohort),
    )


def _warnings(cohort: Cohort) -> list[str]:
    drives, used, target = [e.drive for e in cohort.yields], cohort.drives, cohort.targets.target
    warnings = warnings_about(drives, [drive for drive in drives if drive not in used], target)
    rated = cohort.windows.value
    if rated.min() > target.low or rated.max() < target.high:
        warnings.append(
            f"The ratings run only from {rated.min()} to {rated.max()}, so the model never gives"
            " a figure outside that range, however awake or sleepy a driver is."
        )
    return warnings


def _searches(cohort: Cohort, nested: Nested, options: Options) -> Section:
    rows = [
        (driver, *astuple(setup), float(loss))
        for driver, setup, loss in zip(cohort.drivers, nested.setups, nested.a, strict=True)
    ]
    return Section(
        "The searches",
        [
            f"Each search ran {counted(options.trials, 'trial')} of up to"
            f" {counted(options.most_trees, 'tree')}, and each score is the mean of"
            f" {counted(options.repeats, 'fit')} with the classes balanced afresh. Method A scores"
            " a search's best settings on the drivers that the search saw, so its mean of"
            f" {nested.a.mean():.2f} is biased. Method B tests them on the driver that it did not"
            " see. Method C takes those with the least loss, in bold, for everyone.",
            Table(
                "Method A (biased)",
                ("Without", *SETUP_COLUMNS, "Setup loss"),
                rows,
                stressed=[int(nested.a.argmin())],
            ),
            f"Method D searches on all the drivers. It chose {nested.setup_d}.",
            Plot(search_plot(nested.tried_in_d), "The trials of method D, by length of window."),
        ],
    )


def _importance(tested: Tested) -> Section:
    mean = tested.importance.mean(axis=0)
    order = np.argsort(-mean, kind="stable")
    names = [WORDS[FEATURES[n]] for n in order]
    rows = [(WORDS[FEATURES[n]], FEATURES[n], float(mean[n])) for n in order]
    return Section(
        "What the forest goes by",
        [
            "Importance is measured on the drivers learned from. It shows what the trees split on,"
            " and means nothing if the model does not beat the baseline. Features that say the"
            " same, as PERCLOS and time closed do, share it.",
            Plot(
                importance_plot(names[:PLOTTED], tested.importance[:, order[:PLOTTED]]),
                "The mean over the fits, and their range.",
            ),
            Table("Feature importance", ("Feature", "Column", "Importance"), rows, decimals=3),
        ],
    )


def _curve(nested: Nested) -> Section:
    rows = [(count, len(mse), float(mse.mean())) for count, mse in nested.curve.items()]
    return Section(
        "Would more drivers help?",
        [
            "If the curve still falls at its right end, they would. It uses the settings of"
            f" method C, so it is biased as that is, and up to {MOST_SPLITS} splits a point.",
            Plot(
                curve_plot(nested.curve, nested.b.scores.verdict.baseline.value),
                "The mean over the splits, and their middle half.",
            ),
            Table("Leave-X-out (biased)", ("Drivers learned from", "Splits", "MSE"), rows),
        ],
    )


def _drives(cohort: Cohort) -> Section:
    header = ("Driver", "Drive", "Ratings", "Windows kept", "Dropped frames", "Eyes not seen")
    rows = [(drive.driver, drive.name, *counts) for drive, *counts in cohort.yields]
    return Section(
        "The drives",
        [
            "The last two columns count the windows that were left out, and why.",
            Table("Windows per drive", header, rows),
        ],
    )
