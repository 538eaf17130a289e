"""Scoring a warning system against KSS ratings and against confirmed closures."""

import numpy as np
import pytest
from scipy.special import bdtr
from support.simulated_studies import check_scores, make_drive, measure_coverage, pool_of

from lidwatch.core.study.uncertainty import estimate_medians
from lidwatch.core.study.validation import (
    SETTINGS_FILE,
    Scoring,
    Validation,
    ValidationSettings,
    build_closure_plots,
    build_kss_plots,
    build_validation_json,
    list_validation_answers,
    list_validation_caveats,
)
from lidwatch.core.utils import LidwatchError

HIT, MISS = "6 W 7", "7 8"


def rated(sequence, driver_id="D", name="a", every_s=300, **fields):
    """Return a drive with these KSS ratings, and a warning at each W."""
    kss, warnings_s = [], []
    for word in sequence.split():
        if word == "W":
            warnings_s.append(every_s * (len(kss) + 0.5))
        else:
            kss.append(int(word))
    return make_drive(name, driver_id, kss=kss, warnings_s=warnings_s, every_s=every_s, **fields)


def validate(drives, attributes=None, **settings):
    pool = pool_of(drives, **attributes or {})
    return Validation(Scoring(pool, ValidationSettings(**settings)))


def cohort(tests_of_each, **fields):
    return [
        rated(sequence, f"D{driver}", f"{driver}-{number}", **fields)
        for driver, sequences in enumerate(tests_of_each)
        for number, sequence in enumerate(sequences)
    ]


@pytest.mark.parametrize(
    ("sequence", "outcome", "false_alarms", "outliers"),
    [
        ("6 W 7", "true positive", 0, 0),
        ("7 W 6", "true positive", 0, 0),
        ("7 8 W 8", "true positive", 0, 0),
        ("5 W 6 7 8", "false negative", 1, 0),
        ("7 8", "false negative", 0, 0),
        ("7 8 8", "false negative", 0, 0),
        ("7 9 8", "false negative", 0, 0),
        ("6 8 7", "outlier", 0, 1),
        ("7 8 6", "excluded", 0, 0),
        ("6 8 7 8", "false negative", 0, 1),
        ("7 8 8 W 9", "false negative", 0, 0),
        ("7 8 W", "true positive", 0, 0),
        ("6 7 W", "true positive", 0, 0),
        ("5 6 7", "no event", 0, 0),
    ],
)
def test_one_test_against_kss(sequence, outcome, false_alarms, outliers):
    (test,) = build_validation_json(validate([rated(sequence)]))["tests"]
    assert (test["outcome"], test["false_alarms"], test["outliers"]) == (
        *(outcome, false_alarms, outliers),
    )


@pytest.mark.parametrize(
    ("tests_of_each", "mean", "bound", "verdict"),
    [
        ([[HIT]] * 5 + [[MISS]] * 5, 50, 23.99, "pass"),
        ([[HIT]] * 4 + [[MISS]] * 6, 40, 14.52, "borderline"),
        ([[HIT]] * 3 + [[MISS]] * 7, 30, 6.16, "fail"),
        ([[HIT, MISS, MISS]] * 10, 33.33, 33.33, "pass"),
        ([[HIT]] * 9 + [["5 6"]], 100, 100, "too few participants"),
    ],
)
def test_the_verdict(tests_of_each, mean, bound, verdict):
    results = build_validation_json(validate(cohort(tests_of_each)))
    assert 100 * results["mean_sensitivity"] == pytest.approx(mean, abs=0.005)
    assert 100 * results["lower_bound"] == pytest.approx(bound, abs=0.005)
    assert (results["verdict"], results["passed"]) == (verdict, verdict == "pass")


def test_open_roads_lower_the_limits_and_far_ratings_raise_them():
    people = [[HIT]] * 4 + [[MISS]] * 6
    on_road = validate(cohort(people), open_road=True).acceptance
    assert (on_road.mean_limit, on_road.bound_limit, on_road.verdict) == (0.35, 0.175, "pass")
    far = validate(cohort(people, every_s=1200)).acceptance
    assert (far.mean_limit, far.bound_limit, far.verdict) == (0.45, 0.225, "fail")
    assert validate(cohort(people, every_s=900)).acceptance.mean_limit == 0.4


def test_the_learning_phase_is_left_out():
    (test,) = validate([rated("6 W 7 7 8")], learning_min=10).tests
    assert test.result.outcome == "false negative"
    with pytest.raises(LidwatchError, match="from 0 to 30"):
        ValidationSettings(learning_min=31)


def test_odd_tests_are_flagged_and_kept():
    drives = [rated("8 W 10"), rated("7 8", name="b", speed_kmh=50)]
    validation = validate(drives)
    assert [test.flags for test in validation.tests] == [
        ["first rating 8 or more", "10 taken as 9"],
        ["rise under 65 km/h"],
    ]
    assert validation.participants[0].sensitivity == 0.5


def test_the_samples_unmet_conditions_are_named():
    drives = [rated(HIT, hour=12), rated(MISS, "E", "b", hour=2)]
    assert [each.met for each in validate(drives).conditions] == [False, True, False]
    assert "a true positive by night" in list_validation_answers(validate(drives))[2].text
    dark = validate(drives, {"Light": ["night", ""]})
    assert [each.met for each in dark.conditions] == [False, False, True]
    assert validate([rated(HIT, hour=None)]).conditions[1].met is None


def test_only_confirmed_closures_are_scored_and_doubt_is_no_false_warning():
    closures = {"length_s": np.array([1.5, 4, 7, 2, 2, 0.6]), "certainty": [0, 0, 0, 1, 2, 0]}
    warnings_s = [101, 205, 401, 501, 900, 1000]
    seen = [True] * 5 + [False]
    drives = [
        make_drive(
            "a",
            "D",
            closures_s=np.arange(100, 700, 100),
            warnings_s=warnings_s,
            eyes_seen=seen,
            **closures,
        ),
        make_drive("slow", "D", closures_s=[50], warnings_s=[], speed_kmh=10),
        make_drive("no log", "D", closures_s=[50]),
    ]
    validation = validate(drives, {"glasses": ["yes", "no", "no"]})
    assert validation.total.responses.tolist() == [[1, 1, 1]]
    assert validation.by_class.responses.tolist() == [[0, 0, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert validation.by_attribute[0].responses.tolist() == [[0, 0, 0], [1, 1, 1]]
    assert validation.false_warnings["start_s"].tolist() == [900]
    assert (validation.total.false_per_hour.value[0], validation.undecided_count) == (0.5, 3)
    assert np.isnan(validation.total.warned.value[0])
    caveats = " ".join(list_validation_caveats(validation))
    assert "no warning log: 1 drive (no log)" in caveats
    assert "under 20 km/h: 1 confirmed closure" in caveats
    assert "In no total, as under 1 s: 1 confirmed closure" in caveats
    assert "missed 1 (1 lasted 3 s or more)" in list_validation_answers(validation)[0].text
    assert len(build_closure_plots(validation)[0].heights) == 6  # "glasses: no" has no closure.
    assert validate(drives, in_time_s=0.5).total.responses.tolist() == [[0, 2, 1]]


def test_every_mark_with_a_text_leads_somewhere():
    validation = validate([rated("5 W 6 8 7 8", closures_s=[20, 449]), rated(HIT, "E", "b")])
    plots = build_closure_plots(validation) + build_kss_plots(validation)
    lanes = [plot.make_lane(row) for plot in plots for row in range(len(plot.heights))]
    marks = [mark for lane in lanes for mark in lane.marks if mark.text]
    assert len(marks) > 10
    assert all(mark.find() is not None for mark in marks)


def test_the_intervals_hold_the_truth_when_drivers_differ():
    rng = np.random.default_rng(0)
    shares = measure_coverage(check_scores(rng, spread=4) for _ in range(150))
    assert all(0.91 <= share <= 0.99 for share in shares.values()), shares


def test_a_medians_interval_lies_between_the_exact_binomial_ranks():
    sizes = np.array([*range(1, 120), 5000])
    ranks = np.concatenate([np.arange(size) for size in sizes]).astype(float)
    medians = estimate_medians(np.repeat(np.arange(len(sizes)), sizes), ranks, len(sizes))
    outside = np.array([np.sum(bdtr(np.arange(size), size, 0.5) <= 0.025) for size in sizes])
    expected = (sizes - 1) / 2, outside - 1, sizes - outside
    np.testing.assert_equal(np.array(medians), np.where(outside, expected, np.nan))


def test_settings_are_stored_and_a_damaged_file_is_named(tmp_path):
    ValidationSettings(open_road=True, late_s=1).save(tmp_path)
    assert ValidationSettings.load(tmp_path) == ValidationSettings(open_road=True, late_s=1)
    (tmp_path / SETTINGS_FILE).write_text('{"mean_limit": 400}')
    with pytest.raises(LidwatchError, match=rf"{SETTINGS_FILE}.*from 0 to 100"):
        ValidationSettings.load(tmp_path)
