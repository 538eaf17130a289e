"""The frame that experiments share: drives, confidence intervals, the report and the registry."""

import csv
import shutil

import numpy as np
import pytest
from support.cohorts import simulate_drive
from support.reviews import recording_at, steady

from lidwatch.cli import evaluate, train
from lidwatch.core.exchange.report.document import (
    Chart,
    Heading,
    Paragraph,
    ReportTable,
    escape_mathtext,
    new_figure,
)
from lidwatch.core.review.review import Review
from lidwatch.core.training.experiment.confidence import compare_with_baseline, make_mean_statistic
from lidwatch.core.training.experiment.drives import collect_drives
from lidwatch.core.training.experiment.output import TrainedModel, write_experiment_report
from lidwatch.core.training.registry import EXPERIMENTS
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish


def drive(folder, driver, seed=0, rated=(), **more):
    return simulate_drive(folder, driver, [0], rated, fps=5, seed=seed, **more)


def test_drives_are_found_at_any_depth_and_ids_are_compared_loosely(tmp_path):
    first = drive(tmp_path / "a/b", "Zo\u00eb", 1)
    drive(tmp_path / "c", " ZOE\u0308 ", 2, name="night.csv")
    drive(tmp_path, "Al", 3)
    drives = finish(collect_drives([tmp_path, first]))
    assert len(drives) == 3 and len({each.driver for each in drives}) == 2
    assert finish(collect_drives(sorted(tmp_path.iterdir(), reverse=True))) == drives


def test_a_number_is_one_driver_however_a_spreadsheet_wrote_it(tmp_path):
    for seed, driver in enumerate(["07", "7", "7.0", "70"]):
        drive(tmp_path, driver, seed)
    assert {each.driver for each in finish(collect_drives([tmp_path]))} == {"07", "70"}


def test_the_same_footage_counts_once_and_never_for_two_drivers(tmp_path):
    original = drive(tmp_path / "b", "Al")
    copy = shutil.copytree(original, tmp_path / "a" / original.name)
    with Review.open(copy) as review:
        review.rate("ORS", 0, 1499, 2)
    assert [each.folder for each in finish(collect_drives([tmp_path]))] == [copy]
    with Review.open(copy) as review:
        review.set_driver_id("Bo")
    with pytest.raises(LidwatchError, match="same footage has two driver ids"):
        finish(collect_drives([tmp_path]))


def test_a_drive_without_an_id_or_an_analysis_is_refused_by_name(tmp_path):
    with pytest.raises(LidwatchError, match="not a review"):
        finish(collect_drives([tmp_path]))
    with pytest.raises(LidwatchError, match=r"who\.csv\.lidwatch: no driver id"):
        finish(collect_drives([drive(tmp_path, "", name="who.csv")]))
    with Review.for_recording(recording_at(tmp_path / "raw.mp4", steady(9))) as review:
        review.set_driver_id("Al")
    with pytest.raises(LidwatchError, match=r"raw\.mp4\.lidwatch: the analysis is not finished"):
        finish(collect_drives([review.folder]))


def test_drivers_who_all_score_alike_are_not_taken_for_certainty():
    sentence = compare_with_baseline(
        make_mean_statistic(np.zeros(4)), lambda _: 1.0, 4, seed=0
    ).sentence
    assert "no interval" in sentence and "0.00 to 0.00" not in sentence


def test_a_gain_must_be_beyond_chance():
    def judged(*errors):
        return compare_with_baseline(
            make_mean_statistic(np.array(errors)), lambda _: 1.0, len(errors), seed=0
        )

    assert judged(0.4, 0.5, 0.6).sentence.startswith("Beats")
    # Better for all three, which the percentiles of a bootstrap would take for proof.
    assert judged(0.99, 0.9, 0.3).sentence.endswith("may be chance.")
    assert not judged(1.0, 1.0, 1.0).beats_baseline
    assert judged(1.4, 1.5, 1.6).sentence.startswith("Does not beat")
    noise = np.random.default_rng(0).normal(1, 0.2, (20, 4))
    assert sum(judged(*errors).beats_baseline for errors in noise) <= 2


def test_users_text_stays_text_in_a_report(tmp_path):
    def write(text, *sections):
        trained = TrainedModel(
            model=None,
            training_drivers=None,
            title=text,
            headline=text,
            beats_baseline=False,
            warnings=[text],
            sections=sections,
        )
        return write_experiment_report(trained, tmp_path).read_text()

    text, figure = r"=<script>$\oops$", new_figure(1)
    figure.suptitle(escape_mathtext(text))
    write("", ReportTable(["a"], [], "Earlier"))
    table = ReportTable(["a", "b"], [[text, np.nan]], "Who")
    page = write(text, Heading(text), Paragraph(text), Chart.from_figure(figure, text), table)
    assert "<script>" not in page and "&lt;script&gt;" in page
    (saved,) = tmp_path.glob("tables/*.csv")
    assert list(csv.reader(saved.read_text().splitlines()))[1] == [f"'{text}", ""]


@pytest.mark.parametrize("key", EXPERIMENTS)
def test_each_experiment_is_found_by_its_options_and_has_its_commands(key):
    experiment = EXPERIMENTS[key]
    assert experiment.default_options.experiment == key
    assert callable(experiment.load_trainer())
    assert train.command.get_command(None, key)
    assert bool(evaluate.command.get_command(None, key)) == bool(experiment.full_description)
