import numpy as np
import pytest
from click.testing import CliRunner
from support.cohorts import simulate_drive

from lidwatch.cli.main import main
from lidwatch.core.review.model_store import ModelStore
from lidwatch.core.review.predictors import LoadedModel
from lidwatch.core.review.review import Review
from lidwatch.core.training.impairment import cross_validation
from lidwatch.core.training.impairment.cross_validation import cross_validate_impairment
from lidwatch.core.training.impairment.dataset import load_impairment_dataset
from lidwatch.core.training.impairment.options import ImpairmentOptions
from lidwatch.core.training.impairment.selection import select_features
from lidwatch.core.training.impairment.statistics import DetectionRates
from lidwatch.core.training.registry import run_experiment
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.executors.base import InlineExecutor
from lidwatch.core.utils.jobs import finish

QUICK = ImpairmentOptions(classifiers=("lda", "knn"), jobs=1)
PEOPLE, TESTS = np.repeat(np.arange(10), 6), np.tile(np.arange(1, 7), 10)
TIRED = TESTS > 3
NOISE = np.random.default_rng(0).normal(size=(60, 8))
PLANTED = NOISE + np.outer(TIRED, [0, 0, 3, 0, 0, 0, 0, 0])


def table(folder, rows=PLANTED, outcome=TIRED, column="impaired", people=PEOPLE):
    names = ",".join(f"<i>$x_{n}$" for n in range(rows.shape[1]))
    values = np.column_stack([people, np.arange(60) % (60 // len(set(people))) + 1, outcome, rows])
    header = f"person,test,{column},{names}"
    np.savetxt(folder / "ready.csv", values, "%g", ",", header=header, comments="")
    return folder / "ready.csv"


def results(path, options=QUICK):
    data = finish(load_impairment_dataset([path], None))
    return finish(cross_validate_impairment(data, options, InlineExecutor()))


def test_a_planted_effect_is_found(tmp_path):
    found = results(table(tmp_path))
    assert found.comparison.beats_baseline
    assert found.chosen[2]
    assert found.chosen.sum() <= 3


def test_noise_looks_good_as_published_but_not_nested(tmp_path):
    found = results(table(tmp_path, np.random.default_rng(1).normal(size=(60, 30))))
    assert not found.comparison.beats_baseline
    assert (
        DetectionRates.from_counts(found.as_published).geometric.max()
        > found.comparison.model.value + 0.1
    )


def test_knowing_who_the_driver_is_does_not_help(tmp_path):
    assert not results(
        table(tmp_path, NOISE[PEOPLE] + NOISE / 100, PEOPLE % 2)
    ).comparison.beats_baseline


def test_a_person_has_no_part_in_what_scores_them(tmp_path, monkeypatch):
    scores = 2 + 10 * TIRED + np.arange(60) % 7
    calls, evaluate = [], cross_validation.evaluate_classifier

    def recorded(*arguments):
        calls.append((arguments, (yield from evaluate(*arguments))))
        return calls[-1][1]

    monkeypatch.setattr(
        "lidwatch.core.training.impairment.cross_validation.evaluate_classifier", recorded
    )
    options = ImpairmentOptions(
        classifiers=("lda",), selections=("t-test", "genetic"), budget=20, jobs=1
    )
    first = results(table(tmp_path, PLANTED, scores, "score"), options)
    rows = PLANTED.copy()
    rows[1:6], scores[:6] = 1000 * NOISE[1:6], [3, 9, 1, 9, 30, 5]
    second = results(table(tmp_path, rows, scores, "score"), options)
    assert first.labels.threshold != second.labels.threshold
    assert first.fold_labels[0].threshold == second.fold_labels[0].threshold
    assert first.picked[0] == second.picked[0]
    before, after = calls[2][1], calls[14][1]
    assert np.array_equal(before["counts"], after["counts"])
    assert np.array_equal(before["scores"][..., 0], after["scores"][..., 0])


@pytest.mark.parametrize("selection", ["forward", "genetic"])
def test_a_wrapper_finds_the_best_set_within_its_limits(selection):
    tried = set()

    def objective(subset):
        tried.add(subset)
        return len({1, 4, 6} & set(subset)) - 0.1 * len(subset)

    assert finish(select_features(selection, NOISE, TIRED, objective, 60, 0)) == (1, 4, 6)
    assert len(tried) <= 60
    assert max(map(len, tried)) == 3


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"outcome": 0 * TIRED}, "no test is impaired"),
        ({"outcome": PEOPLE < 2}, "2 drivers with a test that is impaired"),
        ({"people": np.repeat([0, 1, 2], 20)}, "3 drivers with usable reaction tests"),
        ({"outcome": np.arange(60) % 7, "column": "score"}, "no test is significantly worse"),
    ],
)
def test_an_experiment_that_cannot_be_run_is_refused(tmp_path, changes, cause):
    with pytest.raises(LidwatchError, match=cause):
        results(table(tmp_path, **changes))


def test_a_given_threshold_stands_in_for_the_anova(tmp_path):
    path = table(tmp_path, outcome=np.arange(60) % 7, column="score")
    found = results(path, ImpairmentOptions(classifiers=("lda",), threshold=0.4, jobs=1))
    assert {fold.threshold for fold in found.fold_labels} == {0.4}


@pytest.mark.slow
def test_a_cancelled_experiment_resumes_and_its_model_names_what_a_review_lacks(
    tmp_path, empty_store
):
    options, out = (
        ImpairmentOptions(full=True, classifiers=("lda",), budget=20, jobs=1),
        tmp_path / "out",
    )
    job = run_experiment([table(tmp_path)], options, out)
    next(progress for progress in job if progress.done)
    job.close()
    assert not (out / "report.html").exists()
    job = run_experiment([table(tmp_path)], options, out)
    assert next(job).done
    outcome = finish(job)
    assert "cannot run on a review" in outcome.report.read_text()
    with (
        Review.open(simulate_drive(tmp_path, "a", [0], fps=10)) as review,
        pytest.raises(LidwatchError, match=r"review lacks: .*i_x_2"),
    ):
        ModelStore().predictor(outcome.key).predict(review.state, np.array([300.0]))


@pytest.mark.slow
def test_from_reaction_times_to_a_prediction_on_a_new_drive(tmp_path, empty_store):
    lines = ["driver,test,start_s,onset_s,rt_ms"]
    for driver in range(5):
        simulate_drive(tmp_path / "drives", f"d{driver}", [0, 4, 4], fps=10, seed=driver)
        for test, lapses in enumerate([1, 8, 12 + driver]):
            times_ms = [600] * lapses + [300] * (20 - lapses)
            lines += [f"D{driver},{test},{300 * test},{15 * n},{t}" for n, t in enumerate(times_ms)]
    (tmp_path / "pvt.csv").write_text("\n".join(lines))
    arguments = "--tests", tmp_path / "pvt.csv", "--out", tmp_path / "out", "--threshold", 0.3
    arguments = "train", "impairment", tmp_path / "drives", "--jobs", 1, *arguments
    ran = CliRunner().invoke(main, list(map(str, arguments)))
    assert ran.output.startswith("Beats the constant baseline"), ran.output

    trained = LoadedModel.load(ran.output.split()[-1])
    model, learned = trained.predictor, trained.training_drivers
    assert "d4" in learned.drivers and len(learned.footage) == 5
    assert trained.ref.short_name and trained.verdict.startswith("Learned from synthetic")
    with Review.open(simulate_drive(tmp_path, "new", [0, 4], fps=10, seed=9)) as review:
        early, rested, tired = model.predict(review.state, np.array([30.0, 300, 600]))
        attribution = model.attribute(review.state, 600)
    assert np.isnan(early)
    assert rested < 0.5 < tired
    assert attribution.baseline + sum(r.effect for r in attribution.contributions) == pytest.approx(
        tired
    )
    assert attribution.low <= tired <= attribution.high
