"""The cohort reader and the shared report, through the smallest model that can use them."""

import numpy as np
from support.cohorts import simulate_cohort, simulate_drive

from lidwatch.core.training.experiment.output import write_experiment_report
from lidwatch.core.training.sleepiness.cohort import read_cohort
from lidwatch.core.training.sleepiness.forest.options import ForestOptions
from lidwatch.core.training.sleepiness.report import build_sleepiness_model
from lidwatch.core.training.sleepiness.scores import SleepinessScores
from lidwatch.core.training.sleepiness.windows import leave_one_out
from lidwatch.core.utils.jobs import finish
from lidwatch.core.utils.model_file import ModelFile

WINDOW_S = 120


def read_closed_fraction(drive, windows):
    closed, starts = drive.signals.ear < 0.15, drive.times.starts
    ends = zip(windows[WINDOW_S].start_s, windows[WINDOW_S].end_s, strict=True)
    return np.array([closed[(starts >= start) & (starts < end)].mean() for start, end in ends])


def test_a_new_model_needs_only_its_features_and_its_fit(tmp_path):
    simulate_cohort(tmp_path / "in", ratings=3, fps=10)
    simulate_drive(tmp_path / "in", "unrated", [1], fps=10, seed=7)
    options = ForestOptions()
    cohort = finish(read_cohort([tmp_path / "in"], options, [WINDOW_S], read_closed_fraction))
    inputs, windows = np.concatenate([each.features for each in cohort.used]), cohort.windows
    predicted = []
    for split in leave_one_out(cohort.drivers):
        train, test = split.select_rows(windows)
        line = np.polyfit(inputs[train], windows.value[train], 1)
        predicted.append(np.polyval(line, inputs[test]))
    scores = SleepinessScores.from_predictions(windows, predicted, cohort.target.levels, 0)

    def to_file(card, verdict):
        return ModelFile("line", card, {"line": line}, {"verdict": verdict})

    trained = build_sleepiness_model(
        cohort, options, scores, to_file, kind="line", method="A line."
    )
    assert trained.beats_baseline and trained.model.card.name == "ORS line"
    assert trained.model.card.data.startswith("Learned from synthetic drives. 4 drives of 4")
    assert "unrated" not in trained.training_drivers.drivers
    assert (
        "no usable ORS ratings: unrated.csv"
        in write_experiment_report(trained, tmp_path).read_text()
    )
    assert len(list(tmp_path.glob("tables/*.csv"))) == 4
