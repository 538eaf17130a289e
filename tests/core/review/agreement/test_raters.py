"""Several blind raters of ORS: their agreement, and the settled ratings."""

import math
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.metrics import cohen_kappa_score
from support.reviews import recording_at, review_of, steady

from lidwatch.cli.main import main
from lidwatch.core.review import Review, list_rating_periods, prepare_blind_review
from lidwatch.core.review.agreement import (
    RatingMatrix,
    accept_agreed_ratings,
    load_ratings_by_rater,
    summarise_agreement,
)
from lidwatch.core.review.agreement.raters import concordance, weighted_kappa
from lidwatch.core.utils import LidwatchError


def minutes(folder, count=4):
    review = review_of(folder, "." * 600 * count, steady(600 * count, 10))
    review.set_rating_interval(60)
    return review


@pytest.fixture
def review(tmp_path):
    with minutes(tmp_path) as review:
        yield review


def rate(review, rater, levels):
    """A space leaves a period unrated."""
    with Review.open(prepare_blind_review(review.state, rater=rater)) as blind:
        for period, level in zip(list_rating_periods(blind.state), levels, strict=True):
            if level != " ":
                blind.rate("ORS", *period, int(level))


def matrix_of(review):
    return RatingMatrix.from_ratings(review.state, load_ratings_by_rater(review.state))


@pytest.mark.parametrize("seed", range(5))
def test_weighted_kappa_is_that_of_scikit_learn(seed):
    first, second = np.random.default_rng(seed).choice([0, 1, 3, 4], (2, 12))
    expected = cohen_kappa_score(first, second, labels=range(5), weights="quadratic")
    assert weighted_kappa(first, second) == pytest.approx(expected)


def test_scores_that_are_undefined_have_no_value():
    assert math.isnan(weighted_kappa(np.full(3, 2), np.full(3, 2)))
    assert math.isnan(concordance(np.zeros(3), np.ones(3)))
    assert concordance(np.array([1, 2, 4]), np.array([1, 3, 2])) == 0.75


def test_raters_work_at_once_and_see_neither_the_estimate_nor_each_other(review):
    review.rate("ORS", 0, 599, 4)
    ann, bo = (Review.open(prepare_blind_review(review.state, rater=n)) for n in ("Åsa", "Bo"))
    with ann, bo:
        ann.rate("ORS", 0, 599, 1)
        bo.rate("ORS", 0, 599, 2)
        assert [each.value for each in bo.state.ratings] == [2]
        assert (bo.state.rating_interval_s, bo.history_steps[0].who) == (60, "Bo")
        assert np.isnan(bo.state.ors([2399])).all()
    assert (matrix_of(review).raters, matrix_of(review).values.tolist()) == (
        ("Bo", "Åsa"),
        [[2, 1]],
    )
    assert prepare_blind_review(review.state, rater=" åsa ") == ann.folder


@pytest.mark.parametrize("name", ["", " ", "../up", "a\\b", "what?", ".."])
def test_a_name_that_no_folder_can_have_is_refused(review, name):
    with pytest.raises(LidwatchError, match="cannot name a rater"):
        prepare_blind_review(review.state, rater=name)


def test_a_recording_named_like_a_rater_is_not_blind(tmp_path):
    with Review.for_recording(recording_at(tmp_path / "rater-1.mp4", steady(5))) as review:
        assert not review.state.blind


def test_settling_keeps_every_raters_ratings(review):
    for rater, levels in ("Ann", "0124"), ("Bo", "0134"), ("Cy", "01 2"):
        rate(review, rater, levels)
    before = matrix_of(review)
    assert before.differing.tolist() == [False, False, True, True]
    assert before.kappas()["Ann", "Cy"].periods == 3
    assert before.concordances()["Cy"] == (pytest.approx(1 - 2 / 3 / 4), 3)

    assert accept_agreed_ratings(review, before) == 2
    review.rate("ORS", *before.periods[3], 2)
    after = matrix_of(review)
    assert [each.value for each in review.state.ratings] == [0, 1, 2]
    assert after.unsettled.tolist() == [False, False, True, False]
    assert after.kappas() == before.kappas()
    assert after.concordances()["Cy"].value == 1


def test_a_shorter_interval_does_not_count_old_ratings_again(review):
    rate(review, "Ann", "0124")
    rate(review, "Bo", "0134")
    before = matrix_of(review)
    review.set_rating_interval(20)
    assert matrix_of(review).periods == before.periods


def test_the_report_gets_pseudonyms_and_survives_a_damaged_folder(review, tmp_path):
    assert summarise_agreement(review.state) == []
    rate(review, "Ann", "0124")
    rate(review, "Bo", "0134")
    (section,) = summarise_agreement(review.state, rename=lambda name: f"r{len(name)}")
    assert "Weighted kappa 0.94" in str(section)
    assert "Ann" not in str(section)
    with Review.for_recording(recording_at(tmp_path / "b.mp4", steady(2400, 10), b"b")) as other:
        shutil.copytree(review.folder / "rater-Ann", other.folder / "rater-Ann")
        assert "could not be read" in str(summarise_agreement(other.state)[0])


def test_the_command_prepares_compares_pools_and_settles(tmp_path):
    folders = []
    for name, (ann, bo) in {"a": ("0124", "0134"), "b": ("2222", "2223")}.items():
        with minutes(tmp_path / name) as review:
            rate(review, "Ann", ann)
            rate(review, "bo" if name == "b" else "Bo", bo)
        folders.append(str(review.folder))

    def run(*arguments):
        return CliRunner().invoke(main, ["agreement", *arguments]).output

    assert run(folders[0], "--prepare-rater", "Cy").strip().endswith("rater-Cy")
    first, pooled = run(*folders).split("All 2 reviews")
    assert "00:02:00 to 00:03:00    2   3" in first
    assert "2 raters rated 8 periods" in pooled
    assert "settled 3 periods" in run(folders[0], "--accept-agreed")
    assert "from 10 to 3600" in run(folders[0], "--interval", "nan")
