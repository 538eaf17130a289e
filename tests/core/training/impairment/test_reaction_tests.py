from datetime import datetime, timedelta

import numpy as np
import pytest
from scipy import stats
from support.cohorts import simulate_drive

from lidwatch.core.review.review import Review
from lidwatch.core.training.experiment.drives import collect_drives
from lidwatch.core.training.impairment.dataset import load_impairment_dataset
from lidwatch.core.training.impairment.match_tests import match_and_measure
from lidwatch.core.training.impairment.reaction_log import read_reaction_log
from lidwatch.core.training.impairment.reaction_tests import read_indices, read_reaction_tests
from lidwatch.core.training.impairment.statistics import (
    Anova,
    compute_fisher_scores,
    normalise_scores,
    run_welch_test,
)
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish

STAMPED = """2020-01-01_23.59.50.000\r
2020-01-01_23.59.51.000;
2020-01-01_23.59.55.000;2020-01-01_23.59.55.500
2020-01-01_23.59.59.800;2020-01-02_00.00.00.400
;2020-01-02_00.00.02.000
2020-01-02_00.00.09.000;2020-01-02_00.00.10.001
"""


def written(folder, text, name="tests.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_a_stamped_log_counts_misses_lapses_and_false_starts(tmp_path):
    log = read_reaction_log(written(tmp_path, STAMPED))
    assert log.score == 2 + 0 + 1 + 1 + 2
    assert (log.began, log.length_s) == (datetime(2020, 1, 1, 23, 59, 50), 20.001)


def test_the_real_log_and_table_are_read(data):
    log = read_reaction_log(data / "formats" / "pvt_timestamps.txt")
    assert (len(log.times_ms), log.times_ms[:2]) == (94, [805, 574])
    tests = read_reaction_tests(data / "vigilance" / "pvt.csv")
    assert len(tests) == 65
    assert [test.score for test in tests if test.person == "4"] == [14, 69, 55]


@pytest.mark.parametrize(
    "text",
    [
        "rt_ms\n300\n500\n501\n1001\n99\nFS\nmiss",
        "My test\n\nTrial;Reaction time (s)\n1;0,3\n2;0,5\n3;0,501\n4;1,001\n5;0\n6;fs\n7;Timeout",
        "RT,False start\n0.3,0\n0.5,no\n0.501,\n1.001,0\n,1\n0.25,TRUE\n30,0",
    ],
)
def test_plain_tables_of_reaction_times_score_alike(tmp_path, text):
    assert read_reaction_log(written(tmp_path, text)).score == 1 + 2 + 2 + 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rt_ms\n0.3\n0.4", "cannot be in that unit"),
        ("trial,rt_ms\n1,300\n2,", "row 3: rt_ms has no time"),
        ("trial,rt_ms\n1,300\n2,900\nMean,600", "row 4: 'Mean' sums up other rows"),
        ("300\n400", "no header with rt_ms"),
        (STAMPED + "soon;later", "row 7: 'soon' is not a time"),
    ],
)
def test_an_ambiguous_log_is_refused(tmp_path, text, cause):
    with pytest.raises(LidwatchError, match=cause):
        read_reaction_log(written(tmp_path, text))


def test_people_and_tests_are_matched_however_they_are_typed(tmp_path):
    text = "Subject ID,Session,Score\n01,PVT 10,3\n1,pvt 2,4\nAnn ,PVT 2,1\nann,PVT 10,2"
    tests = read_reaction_tests(written(tmp_path, text))
    assert [(t.person, t.order, t.score) for t in tests] == [
        *(("01", 2, 4), ("01", 10, 3), ("Ann", 2, 1), ("Ann", 10, 2))
    ]
    with pytest.raises(LidwatchError, match="in row 2 too"):
        read_reaction_tests(written(tmp_path, text + "\n1,PVT 10,5"))


def test_each_persons_first_test_is_dropped_only_on_request(tmp_path):
    rows = [f"p{who},{test},{who + test},{who * test}" for who in range(4) for test in (3, 1, 2)]
    path = written(
        tmp_path, "\n".join(["person,test,score,blinks", *rows[:-2], "p3,2,1,1", "p3,4,2,2"])
    )
    assert len(finish(load_impairment_dataset([path], None)).scored) == 12
    later = finish(load_impairment_dataset([path], None, drop_first_test=True))
    assert [test.label for test in later.scored] == [*"232323", "3", "4"]


def test_parts_of_the_answer_are_not_taken_for_indices(tmp_path):
    text = "person,test,score,lapses,Mean RT,site,Heart rate\na,1,3,2,300,x,60\na,2,4,3,350,y,"
    tests = read_reaction_tests(written(tmp_path, text))
    assert read_indices(tests) == ["lapses", "mean rt", "site"]
    assert tests[0].indices == {"heart_rate": 60}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,1,250 ms\nb,2,0.3 s", "row 2: x '250 ms' has a unit"),
        ("a,1,12\nb,2,12.5%", "row 3: x '12.5%' has a unit"),
        ("a,1,-3°\nb,2,4°", "row 2: x '-3°' has a unit"),
        ("a,1,3-\nb,2,4-", "row 2: x '3-' is not a number"),
        ("a,1,2\nb,2,3\nTotal,3,5", "row 4: 'Total' sums up other rows"),
        ("a,1,2\na Total:,1,2", "row 3: 'a Total:' sums up other rows"),
    ],
)
def test_units_and_totals_in_a_ready_table_are_refused(tmp_path, rows, cause):
    with pytest.raises(LidwatchError, match=rf"tests\.csv: {cause}"):
        read_indices(read_reaction_tests(written(tmp_path, f"person,score,x\n{rows}")))


def test_names_are_taken_for_neither_totals_nor_units(tmp_path):
    text = "person,score,x,file,car\nMax,1,2e-1,01.mp4,V70\nMin,2,3,02.mp4,V90"
    tests = read_reaction_tests(written(tmp_path, text))
    assert read_indices(tests) == ["file", "car"]
    assert [test.indices["x"] for test in tests] == [0.2, 3]


def test_one_test_is_in_one_review_whichever_row_names_it(tmp_path):
    text = "person,test,review,rt_ms\na,1,,300\na,1,x.mp4,300"
    assert read_reaction_tests(written(tmp_path, text))[0].review == "x.mp4"
    with pytest.raises(LidwatchError, match=r"row 4: test 1 of driver a is in x\.mp4"):
        read_reaction_tests(written(tmp_path, text + "\na,1,y.mp4,300"))


def test_each_row_with_no_drive_is_reported(tmp_path):
    for seed, person in enumerate("abcd"):
        simulate_drive(tmp_path, person, [seed], fps=10, seed=seed, name=f"{person}-1.csv")
    rows = "a,1,1,a-1\na,2,0,\nb,1,0,\nc,1,1,\nd,1,0,\nzoe,1,1,"
    path = written(tmp_path, f"person,test,impaired,review\n{rows}")
    assert finish(load_impairment_dataset([tmp_path], path)).notices[:2] == [
        f"{path}: row 3: test 2 of driver a is left out: the row names no review.",
        f"{path}: row 7: test 1 of driver zoe is left out: no review has the driver id zoe.",
    ]
    written(tmp_path, "person,impaired\na,1\nb,0\nc,1\ndd,0")
    with pytest.raises(LidwatchError, match=r"3 drivers .*row 5: .* the driver id dd"):
        finish(load_impairment_dataset([tmp_path], path))


def test_the_statistics_equal_scipys():
    random, order = np.random.default_rng(0), np.repeat([1.0, 2, 3, 4], [9, 7, 8, 6])
    scores = random.normal(np.array([0, 0.2, 2, 3])[order.astype(int) - 1])
    groups, anova = [scores[order == n] for n in (1, 2, 3, 4)], Anova.from_scores(scores, order)
    assert (anova.f, anova.p) == pytest.approx(tuple(stats.f_oneway(*groups)))
    assert anova.tukey_p(2, 1) == pytest.approx(stats.tukey_hsd(*groups).pvalue[2, 0])
    assert anova.find_onset(1) == 2
    assert (
        Anova.from_scores(-scores, order).find_onset(1) is None
    )  # Getting better is no impairment.
    own, theirs = (
        run_welch_test(scores[:, None], order > 2),
        stats.ttest_ind(*np.split(scores, [16]), equal_var=False),
    )
    assert np.ravel(own) == pytest.approx([theirs.statistic, theirs.df, theirs.pvalue])
    assert compute_fisher_scores(np.array([[0.0], [2], [4], [6]]), np.arange(4) > 1) == [4]
    assert normalise_scores(np.array([3.0, 4, 0, 0]), np.array([0, 0, 1, 1])).tolist() == [
        0.6,
        0.8,
        0,
        0,
    ]


@pytest.mark.filterwarnings("error")
def test_the_statistics_of_constant_or_single_values_are_defined():
    rows = np.array([[1.0, 0], [1, 0], [1, 5], [1, 5]])
    assert run_welch_test(rows, np.arange(4) > 1).p.tolist() == [1, 0]
    assert run_welch_test(rows, np.arange(4) > 2).p.tolist() == [1, 1]
    order = np.array([1.0, 1, 2, 2])
    assert Anova.from_scores(rows[:, 0], order).p == 1
    assert Anova.from_scores(rows[:, 1], order).find_onset(1) == 1
    assert Anova.from_scores(rows[:, 1], np.ones(4)).p == 1
    assert Anova.from_scores(rows[:, 1], np.arange(4.0)).p == 1
    # Only one person took the last test.
    assert Anova.from_scores(np.array([0, 0.1, 0, 9]), np.array([1.0, 1, 1, 2])).find_onset(1) == 1


def matched(folder, names, text, clocks=()):
    for number, name in enumerate(names):
        made = simulate_drive(folder / "drives", "Ann", [0], fps=10, seed=number, name=name)
        if clocks:
            with Review.open(made) as review:
                review.set_clock(clocks[number])
    tests = read_reaction_tests(written(folder, text))
    finish(match_and_measure(tests, finish(collect_drives([folder / "drives"]))))
    return [(test.review, test.start_s, test.end_s) for test in tests]


TWO = "person,test,score\nann,1,0\nann,2,5"


def test_tests_are_matched_by_the_number_that_ends_a_name(tmp_path):
    assert matched(tmp_path, ["z-1.csv", "a-2.csv"], TWO) == [
        ("z-1.csv", 0, 300),
        ("a-2.csv", 0, 300),
    ]


def test_a_date_is_not_taken_for_a_tests_number(tmp_path):
    with pytest.raises(LidwatchError, match="not clear which review"):
        matched(tmp_path, ["03-02.csv", "03-03.csv"], TWO)


def test_tests_are_matched_in_the_order_of_the_clock(tmp_path):
    clocks = datetime(2020, 1, 2), datetime(2020, 1, 1)
    assert [t[0] for t in matched(tmp_path, ["a.csv", "b.csv"], TWO, clocks)] == ["b.csv", "a.csv"]


def test_a_log_is_placed_by_its_clock(tmp_path):
    written(tmp_path, STAMPED, "log.txt")
    clock = datetime(2020, 1, 1, 23, 59, 50) - timedelta(seconds=100)
    found = matched(tmp_path, ["a.csv"], "person,log\nann,log.txt", [clock])
    assert found == [("a.csv", 100, 120.001)]


def test_intervals_of_one_recording_are_named(tmp_path):
    text = "person,score,review,start_s,end_s\nann,0,A,0,1:00\nann,1,C:\\drives\\a.csv,2:00,3:00"
    assert matched(tmp_path, ["a.csv", "b.csv"], text) == [("a.csv", 0, 60), ("a.csv", 120, 180)]


def test_late_onsets_are_times_in_the_recording(tmp_path):
    text = "person;test;onset_s;rt_ms\nann;1;5.125;250\nann;2;100.000;250\nann;2;199.750;250"
    assert matched(tmp_path, ["a-1.csv", "a-2.csv"], text) == [
        *(("a-1.csv", 0, 5.375), ("a-2.csv", 100, 200))
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("ann,0,a,0\nann,1,a,100", "overlap in a.csv"),
        ("bob,0,a,0", "has the driver id Ann, not bob"),
        ("ann,0,c,0", "c is not among the reviews"),
        ("ann,0,a,400", "is not an interval of a.csv"),
    ],
)
def test_a_wrong_match_is_refused(tmp_path, rows, cause):
    with pytest.raises(LidwatchError, match=cause):
        matched(tmp_path, ["a.csv"], f"person,score,review,start_s\n{rows}")
