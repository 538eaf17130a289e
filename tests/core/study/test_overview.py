"""A study's overview: its rates and intervals, its answers, and where its marks lead."""

import numpy as np
import pytest
from support.simulated_studies import (
    DESIGNS,
    SLEEPIEST,
    check_rates,
    make_drive,
    measure_coverage,
    pool_of,
    simulate_study,
)

from lidwatch.core.study.closure_classes import ClosureClasses
from lidwatch.core.study.groups import Grouping
from lidwatch.core.study.overview import (
    OVERVIEW_TABLES,
    Overview,
    build_overview_plots,
    list_actions,
    list_answers,
    list_caveats,
)
from lidwatch.core.study.plots import Shape, shorten_labels
from lidwatch.core.study.pool import EventSelection


def table(overview, name):
    return {title: column.values for title, column in OVERVIEW_TABLES[name](overview).items()}


@pytest.fixture
def pool():
    drives = [
        make_drive("a", "Ann", [30] * 60, [10, 700, 2000, 3000], hour=3, certainty=[0, 0, 1, 2]),
        make_drive("b", "ANN ", [60] * 30, hour=14),
        make_drive("c", "Bo", [60] * 120, [4000], hour=23, length_s=3.5),
        make_drive("d", "Cy", [60], [5], hour=None),
    ]
    return pool_of(drives, shift=["night", "day", "Night", ""])


def test_rates_are_per_usable_hour_and_keep_the_certainties_apart(pool):
    drivers = table(Overview(pool), "drivers")
    assert list(drivers)[:4] == ["driver_id", "usable_s", "microsleeps", "microsleeps_per_hour"]
    assert drivers["driver_id"].tolist() == ["Ann", "Bo", "Cy"]
    np.testing.assert_equal(drivers["microsleeps_per_hour"], [3, 0.5, np.nan])
    apart = "microsleeps_confirmed", "microsleeps_unreviewed", "possible_microsleeps"
    assert [drivers[name][0] for name in apart] == [2, 1, 1]


def test_times_go_against_the_hours_driven_then_and_past_midnight(pool):
    overview = Overview(pool)
    hours = table(overview, "time_of_day")
    assert hours["usable_s"].tolist() == [3600, 1800, 0, 0, 1800, 0, 0, 3600]
    np.testing.assert_equal(hours["microsleeps_per_hour"][:5], [1, 6, np.nan, np.nan, 0])
    assert "No clock time, so not in the time of day: 1 drive (d)." in list_caveats(
        pool, overview.listed
    )
    assert table(overview, "time_on_task")["microsleeps"].tolist() == [3, 0, 1, 0, 1, 0, 0, 0]


def test_a_filter_keeps_a_drivers_interval_and_an_attribute_groups(pool):
    whole, part = (table(Overview(pool, drives), "drivers") for drives in (None, pool.drives[2:3]))
    assert part["microsleeps_per_hour_high"][0] == whole["microsleeps_per_hour_high"][1]
    groups = table(Overview(pool, group_by="SHIFT"), "groups")
    assert dict(zip(groups["group"], groups["microsleeps"], strict=True)) == {
        "day": 0,
        "night": 4,
        "": 1,
    }


@pytest.mark.parametrize("group_by", ["", "shift"])
def test_every_bar_leads_somewhere_and_a_rates_bars_to_their_own_closures(pool, group_by):
    plots = build_overview_plots(Overview(pool, group_by=group_by))
    lanes = [plot.make_lane(row) for plot in plots for row in range(len(plot.heights))]
    bars = [mark for lane in lanes for mark in lane.marks if mark.shape in (Shape.BAR, Shape.FRAME)]
    assert bars
    for bar in bars:
        target = bar.find()
        if "microsleep" in bar.text:
            assert isinstance(target, EventSelection)
            assert f": {len(target.first)} " in bar.text
        assert target is not None


def test_with_no_drive_listed_there_is_no_figure(pool):
    overview = Overview(pool, [])
    assert build_overview_plots(overview) == list_actions(overview) == []
    assert all(not len(next(iter(table(overview, name).values()))) for name in OVERVIEW_TABLES)


def test_planted_differences_are_named_and_chance_is_not():
    overview, _ = simulate_study(np.random.default_rng(1), DESIGNS["independent"])
    answers = dict(list_answers(overview))
    assert answers["Who"].startswith(f"Clearly above the study's rate: D{SLEEPIEST} with")
    assert "03:00 to 06:00" in answers["When"]
    assert f"D{SLEEPIEST}" in list_actions(overview)[0]
    alike = [make_drive(f"{n}", f"D{n}", closures_s=np.arange(3 + n) * 600) for n in range(3)]
    assert "No driver stands out" in dict(list_answers(Overview(pool_of(alike))))["Who"]


def test_a_glimpse_of_a_driver_gives_no_share_of_time_in_a_band():
    pool = pool_of([make_drive("a", "A", [30, 0, 0, 0]), make_drive("b", "B", [60, 60, 0, 0])])
    pool.bands["measured_s"], pool.bands["above_s"] = 180, 45
    np.testing.assert_equal(table(Overview(pool), "drivers")["ors_from_1_share"], [np.nan, 0.25])


def spread(name, driver_id, count, hour):
    return make_drive(name, driver_id, closures_s=np.linspace(0, 3500, count), hour=hour)


def test_a_peak_across_midnight_is_one_period():
    counts = {1: 40, 10: 2, 13: 2, 16: 2, 22: 40}
    drives = [spread(f"{n}{h}", f"D{n}", count, h) for n in range(4) for h, count in counts.items()]
    overview = Overview(pool_of(drives))
    when = dict(list_answers(overview))["When"]
    assert when.startswith("Raised from 21:00 to 03:00, at up to")
    assert "who drove" not in when
    assert "Look at the rosters from 21:00 to 03:00." in list_actions(overview)


def test_a_peak_that_its_drivers_would_explain_says_so():
    drives = [spread(f"{n}", f"D{n}", *((30, 4) if n < 3 else (2, 13))) for n in range(8)]
    assert "who drove then may explain it" in dict(list_answers(Overview(pool_of(drives))))["When"]


def test_a_group_with_most_of_the_hours_is_not_called_like_the_rest():
    drives = [spread(f"{n}", f"D{n}", *((10, 4) if n else (0, 13))) for n in range(12)]
    pool = pool_of(drives, shift=["day", "NIGHT", *["night"] * 10])
    answers = dict(list_answers(Overview(pool, group_by="shift")))
    assert "The highest is “night” with 10" in answers["Who"]
    assert "Clearly below the study's rate: “day”" in answers["Who"]
    assert answers["When"].startswith("Clearly lower from 12:00 to 15:00")


def test_a_time_in_a_drive_cannot_be_read_as_a_time_of_day(pool):
    assert "(Bo, 1 h 6 min 40 s into c, confirmed)" in list_answers(Overview(pool))[-1].text


@pytest.mark.parametrize("design", ["independent", "bouts and days"])
def test_the_intervals_hold_the_truth_as_often_as_they_claim(design):
    rng = np.random.default_rng(0)
    shares = measure_coverage(check_rates(*simulate_study(rng, DESIGNS[design])) for _ in range(60))
    assert 0.92 <= shares["by_driver"] <= 0.98
    assert 0.92 <= shares["by_time_of_day"] <= 0.98


def test_a_small_study_of_days_and_nights_does_not_take_the_night_for_chance():
    drives = [
        make_drive(f"{n}{hour}", f"D{n}", closures_s=np.linspace(0, 3500, count), hour=hour)
        for n in range(8)
        for hour, count in (((22 + n) % 24, 24), (7 + 2 * n, 4))
    ]
    assert Overview(pool_of(drives)).by_driver.per_hour.high.max() < 21


def test_closures_are_classed_at_euro_ncaps_limits():
    lengths_s = np.array([0.9, 1, 2.5, 3, 5.9, 6])
    assert ClosureClasses().classify(lengths_s).tolist() == [0, 1, 1, 2, 2, 3]


def test_many_amounts_are_grouped_in_ranges_and_numbered_things_are_not():
    values = ["1", "3,5", "7 h", "9.5", "12", "15", "18", ""]
    hours = Grouping.from_attribute("hours awake", values)
    assert [hours.labels[group] for group in hours.of_drive[[1, 2, 7]]] == [
        *("0 to under 5", "5 to under 10", "")
    ]
    assert Grouping.from_attribute("route", list("1234567")).size == 7
    assert Grouping.from_attribute("hours", ["7,5", "7.50", "n/a"]).labels == ["7,5", ""]


def test_shortened_names_stay_different():
    names = [f"fleet/2025/northern-depot/truck-{n}/cabin_camera_infrared.mp4" for n in (11, 12)]
    short = shorten_labels(names, 24)
    assert len(set(short)) == 2
    assert max(map(len, short)) <= 24
