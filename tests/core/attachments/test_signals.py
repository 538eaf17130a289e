from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.attachments import CLOCK, attached, folder_contents, sleepy_review, write_rows

from lidwatch.core.attachments import AlignedBy, Alignment, Mark, ReadOptions, event_columns
from lidwatch.core.attachments.readers.gpx import open_gpx
from lidwatch.core.attachments.units import rank_as_speed, split_unit
from lidwatch.core.review import Review, attaching
from lidwatch.core.utils import LidwatchError, finish

TENTHS = np.arange(600)
STARTS_S = [10, 30, 50]


@pytest.fixture
def review(tmp_path):
    with sleepy_review(tmp_path, CLOCK) as review:
        yield review


def ramp(path, time_of=lambda s: s, header="time_s,speed_kmh", seconds=TENTHS / 10):
    """Write a table whose value is 100 plus the drive's time."""
    return write_rows(path, header, ((time_of(s), round(100 + s, 1)) for s in seconds.tolist()))


def values(review, times_s=STARTS_S):
    return review.state.attachments.channels[0].values_at(times_s)


def columns(review):
    state = review.state
    return event_columns(state.findings, state.attachments, state.trim_range_s)


def at(seconds, zone=None):
    return CLOCK.replace(tzinfo=zone) + timedelta(seconds=seconds)


@pytest.mark.parametrize(
    ("name", "label", "unit", "is_speed"),
    [
        ("speed_kmh", "speed", "km/h", True),
        ("Vehicle Speed (mph)", "Vehicle Speed", "mph", True),
        ("VehSpd [m/s]", "VehSpd", "m/s", True),
        ("gpsSpeedKph", "gpsSpeed", "km/h", True),
        ("speed_limit_kmh", "speed limit", "km/h", False),
        ("Engine speed (rpm)", "Engine speed", "rpm", False),
        ("steering_deg", "steering", "°", False),
        ("lane_position_m", "lane position", "m", False),
        ("alarm", "alarm", "", False),
        ("sensor (2)", "sensor (2)", "", False),
    ],
)
def test_a_name_gives_the_label_and_the_unit(name, label, unit, is_speed):
    assert split_unit(name) == (label, unit)
    assert bool(rank_as_speed(label, unit)) == is_speed


@pytest.mark.parametrize(
    ("header", "time_of", "options"),
    [
        ("time_s", lambda s: s, {}),
        ("Time (ms)", lambda s: round(1000 * s), {}),
        ("time", lambda s: round(1000 * s), {"read": ReadOptions(time_unit="ms")}),
        ("time_s", lambda s: round(s - 7.5, 1), {"offset_s": 7.5}),
        ("time_s", lambda s: 5000 + s, {"from_start": True}),
        ("time_s", lambda s: 3 + s / 1.01, {"marks": [Mark(3, 0), Mark(3 + 50 / 1.01, 50)]}),
        ("timestamp", lambda s: at(s).isoformat(), {}),
        ("timestamp", lambda s: at(s - 2).isoformat(), {"offset_s": 2}),
        ("timestamp", lambda s: at(s, timezone(timedelta(hours=1))).isoformat(), {}),
        ("GPS Time", lambda s: f"{at(s):%a %b %d %H:%M:%S.%f} GMT+01:00 2024", {}),
        ("clock", lambda s: at(s).strftime("%H:%M:%S.%f"), {}),
        ("timestamp", lambda s: at(s, UTC).timestamp(), {}),
        ("utc", lambda s: at(s - 7200, UTC).isoformat(), {"read": ReadOptions(utc_offset_h=2)}),
    ],
)
def test_every_way_of_giving_times_lands_on_the_drive(review, tmp_path, header, time_of, options):
    attached(review, ramp(tmp_path / "can.csv", time_of, f"{header},speed_kmh"), **options)
    assert_allclose(values(review), [110, 130, 150])


def test_events_get_the_values_at_their_start_and_the_distance(review, tmp_path):
    rows = ((s, 45 if s < 11 else 22.5, -s, "dry", 1) for s in TENTHS / 10)
    attached(review, write_rows(tmp_path / "can.csv", "t,Speed (mph),Lane,road,kind", rows))
    found = columns(review)
    assert list(found) == ["Speed (mph)", "Lane", "signal_kind", "distance_closed_m"]
    assert_allclose(found["Lane"], [-10, -30, -50])
    assert_allclose(found["distance_closed_m"], [30.18, 15.09, 30.18])


def test_no_value_is_made_up_in_a_gap_or_after_the_log(review, tmp_path):
    seconds = TENTHS[(TENTHS < 105) | ((TENTHS > 290) & (TENTHS < 400))] / 10
    attached(review, ramp(tmp_path / "can.csv", seconds=seconds))
    assert_allclose(values(review, [10.05, 20, 30, 50]), [110, np.nan, 130, np.nan])
    assert_array_equal(np.isnan(columns(review)["distance_closed_m"]), [True, False, True])


def test_sparse_columns_and_rows_in_reverse_are_read(review, tmp_path):
    rows = [(s, s, 7 if 290 < n < 310 and n % 5 == 0 else "") for n, s in enumerate(TENTHS / 10)]
    attached(review, write_rows(tmp_path / "can.csv", "time_s,fast,rare", rows[::-1]))
    assert_allclose(columns(review)["fast"], STARTS_S)
    assert_allclose(columns(review)["rare"], [np.nan, 7, np.nan])


def test_a_plot_shows_a_spike_of_one_sample_at_any_zoom(review, tmp_path):
    rows = ((n / 1000, 9 if n == 40_123 else 1) for n in range(45_000))
    attached(review, write_rows(tmp_path / "can.csv", "time_s,force", rows))
    (channel,) = review.state.attachments.channels
    for start_s, end_s in (0, 60), (30, 42), (40.1, 40.15):
        edges = np.linspace(start_s, end_s, 201)
        low, high = channel.extremes(edges).T
        assert abs(edges[np.nanargmax(high)] - 40.123) < 1.5 * (edges[1] - edges[0])
        assert (np.nanmax(high), np.nanmin(low)) == (9, 1)
        assert np.isfinite(low[edges[:-1] < 45]).all() and np.isnan(low[edges[:-1] > 47]).all()


def test_slow_time_is_left_out_and_can_be_brought_back(review, tmp_path):
    speeds = np.select([TENTHS == 105, (TENTHS >= 250) & (TENTHS < 400)], [0, 0], 90)
    attached(
        review, write_rows(tmp_path / "v.csv", "t,speed", zip(TENTHS / 10, speeds, strict=True))
    )
    with pytest.raises(LidwatchError, match="unit of speed is not known"):
        attaching.set_attachment_rules(review, min_speed_kmh=20)
    attaching.set_attachment_rules(review, min_speed_kmh=20, speed_unit="km/h")
    assert_allclose(review.state.events.start_s, [10, 50])
    assert review.state.duration_s == pytest.approx(45)
    assert review.state.usable_share == pytest.approx(1)
    review.undo()
    assert_allclose(review.state.events.start_s, STARTS_S)


def test_one_log_serves_many_drives_and_is_read_again_when_moved_far(review, tmp_path):
    log = ramp(
        tmp_path / "day.csv", lambda s: at(s).isoformat(), "time,v", np.arange(-4000.0, 4000)
    )
    attachment = attached(review, log)
    assert_allclose(values(review, [10, 3000]), [110, np.nan])
    review.set_clock(at(5))
    assert_allclose(values(review), [115, 135, 155])
    review.set_clock(at(3000))
    assert "Attach the file again" in review.state.attachments.notices[0]
    moved = Alignment(AlignedBy.OFFSET, -7000)
    review.change_attachments(finish(attaching.prepare_alignment(review.state, attachment, moved)))
    assert_allclose(values(review), [3110, 3130, 3150])


def test_a_long_log_in_utc_needs_the_drive_s_time_zone_once(review, tmp_path):
    def log(name):
        seconds = np.arange(-100.0, 4000, 2)
        return ramp(tmp_path / name, lambda s: at(s - 3600, UTC).timestamp(), "time,v", seconds)

    before = folder_contents(review.folder)
    with pytest.raises(LidwatchError, match="in more than one time zone"):
        attached(review, log("can.csv"))
    assert folder_contents(review.folder) == before
    first = ramp(tmp_path / "gps.csv", lambda s: at(s - 3600, UTC).timestamp(), "time,v")
    attached(review, first, read=ReadOptions(utc_offset_h=1))
    attached(review, log("can.csv"))
    assert_allclose(columns(review)["signal_v"], [110, 130, 150])


def test_rows_of_a_name_and_a_value_give_a_signal_for_each_name(review, tmp_path):
    rows = [
        row
        for s in range(60)
        for row in (f'{s};"Vehicle speed";{100 + s};km/h', f'{s}.5;"Engine RPM";2000;rpm')
    ]
    attached(review, write_rows(tmp_path / "obd.csv", "SECONDS;PID;VALUE;UNITS", rows))
    assert_allclose(review.state.attachments.speed_kmh([10.7, 30.7]), [110, 130])
    assert_allclose(columns(review)["Engine RPM"], 2000)


def test_files_that_follow_each_other_give_one_signal(review, tmp_path):
    for name, tenths in ("b.csv", TENTHS[300:]), ("a.csv", TENTHS[:300]):
        attached(review, ramp(tmp_path / name, seconds=tenths / 10))
    (speed,) = review.state.attachments.channels
    assert_allclose(speed.values_at([10, 30.5, 50]), [110, 130.5, 150])
    assert np.isfinite(columns(review)["distance_closed_m"]).all()
    assert_allclose(speed.extremes(np.array([28, 32.05])), [[128, 132]])


@pytest.mark.parametrize(
    ("name", "is_speed"),
    [("Geschwindigkeit", True), ("Calculated speed", True), ("Windgeschwindigkeit", False)],
)
def test_a_word_inside_another_does_not_hide_the_speed(name, is_speed):
    assert bool(rank_as_speed(name, "km/h")) == is_speed


def test_a_log_of_several_drivers_gives_this_one_only(review, tmp_path):
    rows = [(s, driver, s + more) for s in range(60) for driver, more in (("A", 0), ("B", 100))]
    log = write_rows(tmp_path / "fleet.csv", "time_s,driver,v", rows)
    with pytest.raises(LidwatchError, match=r"more than one driver during the drive \(A, B\)"):
        attached(review, log)
    review.set_driver_id("b")
    attached(review, log)
    assert_allclose(values(review), [110, 130, 150])


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        ("time_s,v", [(100, 1), (200, 2)], "does not overlap the drive: it runs from 100.0 to"),
        ("time,v", [(at(3600), 1), (at(3601), 2)], "runs from 2024-03-05 00:59:30"),
        ("time,v", [(at(-3600), 1), (at(3600), 2)], "has a gap there"),
        ("time,v", [(n * 100, 1) for n in range(600)], "two ways: time has no unit"),
        ("time_s,v", [(n % 30, 1) for n in range(60)], "two ways: they go back by 0:29"),
        ("time_s,v", [(n, "x" if n == 30 else 1) for n in range(60)], "row 32"),
        ("time,v", [(f"{at(s):%F %H:%M}", s) for s in range(60)], "have no seconds"),
        ("time_s,truck_id,v", [(s, 101 + s % 2, 1) for s in range(60)], "more than one truck_id"),
        ("time_s,road", [(1, "dry"), (2, "wet")], "no numeric signal"),
        ("a,b", [(1, 2)], "no header with a column of times"),
        ("time_s,v", [], "has no rows"),
    ],
)
def test_a_refusal_names_the_cause_and_changes_nothing(review, tmp_path, header, rows, cause):
    before = folder_contents(review.folder)
    with pytest.raises(LidwatchError, match=cause):
        attached(review, write_rows(tmp_path / "bad.csv", header, rows), kind="signals")
    assert folder_contents(review.folder) == before


def test_clock_times_need_the_drive_s_clock_or_an_offset(review, tmp_path):
    review.set_clock(None)
    log = ramp(tmp_path / "can.csv", lambda s: at(s).isoformat(), "time,v")
    with pytest.raises(LidwatchError, match="the drive has no clock"):
        attached(review, log)
    attached(review, log, offset_s=4)
    assert_allclose(values(review), [106, 126, 146])


def test_the_copy_outlives_the_file_and_a_damaged_copy_blocks_nothing(review, tmp_path):
    log = ramp(tmp_path / "can.csv")
    attached(review, log, offset_s=1)
    log = log.rename(tmp_path / "elsewhere.txt")
    with Review.open(review.folder, read_only=True) as again:
        assert_allclose(values(again), [109, 129, 149])
    (copy,) = review.folder.glob("*.parquet")
    copy.write_bytes(copy.read_bytes()[:-20])
    with Review.open(review.folder, read_only=True) as again:
        assert np.isnan(values(again)).all()
        assert "copy of can.csv is damaged" in " ".join(again.state.notices)
    attached(review, log)
    assert len(review.state.attachments.items) == 1
    assert_allclose(values(review), [109, 129, 149])


def test_mdf_channels_keep_their_rates_units_and_invalid_samples(review, tmp_path):
    asammdf = pytest.importorskip("asammdf")
    fast, slow = np.arange(7000) / 100, np.arange(70.0)
    with asammdf.MDF(version="4.10") as mdf:
        mdf.header.start_time = at(-5)
        raw = np.arange(7000, dtype=np.uint16)
        invalid = (fast > 30) & (fast < 40)
        scale = {"a": 0.01, "b": 0}
        mdf.append([asammdf.Signal(raw, fast, "m/s", "VehSpd", scale, invalidation_bits=invalid)])
        text = asammdf.Signal(np.full(70, b"D"), slow, name="Gear", encoding="utf-8")
        mdf.append([asammdf.Signal(-slow, slow, "deg", "Steer"), text])
        mdf.save(tmp_path / "run.mf4")
    attached(review, tmp_path / "run.mf4")
    channels = review.state.attachments.channels
    assert [(each.name, each.unit) for each in channels] == [("VehSpd", "m/s"), ("Steer", "°")]
    assert_allclose(review.state.attachments.speed_kmh(STARTS_S), [54, np.nan, 198])
    assert_allclose(columns(review)["Steer"], [-15, -35, -55])
    (tmp_path / "cut.mf4").write_bytes((tmp_path / "run.mf4").read_bytes()[:300])
    with pytest.raises(LidwatchError, match=r"cut\.mf4: is damaged"):
        attached(review, tmp_path / "cut.mf4")


def test_a_gpx_track_gives_speed_position_and_heart_rate(review, tmp_path):
    pytest.importorskip("gpxpy")
    points = "".join(
        f'<trkpt lat="{57 + s * 25 / 111_319:.7f}" lon="12"><time>{at(s):%FT%T}Z</time>'
        f"<extensions><g:TrackPointExtension><g:hr>{60 + s}</g:hr></g:TrackPointExtension>"
        "</extensions></trkpt>"
        for s in range(-3, 60)
    )
    track = tmp_path / "track.gpx"
    track.write_text(
        '<?xml version="1.0" encoding="ISO-8859-1"?><gpx version="1.1" xmlns:g="urn:g"'
        f' xmlns="http://www.topografix.com/GPX/1/1"><trk><name>Göteborg</name><trkseg>{points}'
        "</trkseg></trk></gpx>",
        encoding="latin-1",
    )
    attached(review, track)
    assert_allclose(review.state.attachments.speed_kmh(STARTS_S), 90, atol=0.3)
    assert_allclose(columns(review)["hr"], [70, 90, 110])
    review.set_clock(datetime(2024, 3, 5, 0, 59, 32))  # Local time, and two seconds on.
    assert_allclose(columns(review)["hr"], [72, 92, 112])


def read_track(path, *segments, prolog=""):
    """Return a track's times and its columns by name. A point is (second, latitude, other XML)."""
    pytest.importorskip("gpxpy")
    point = '<trkpt lat="{}" lon="12"><time>2024-03-04T10:00:{:02}Z</time>{}</trkpt>'
    body = "</trkseg><trkseg>".join(
        "".join(point.format(latitude, s, other) for s, latitude, other in segment)
        for segment in segments
    )
    path.write_text(f"{prolog}<gpx><trk><trkseg>{body}</trkseg></trk></gpx>")
    source = finish(open_gpx(path, ReadOptions()))
    (block,) = source.blocks
    return block.time_s, {each.name: block.columns[n] for n, each in enumerate(source.channels)}


def test_segments_are_put_in_order_and_no_speed_spans_two(tmp_path):
    later, earlier = [(7, 57, ""), (8, 57, "<ele>5</ele>")], [(5, 57, ""), (6, 57.0001, "")]
    time_s, values = read_track(tmp_path / "a.gpx", later, earlier)
    assert time_s.tolist() == [0, 1, 2, 3]
    assert_allclose(values["speed"], [11.13, np.nan, 0, np.nan], atol=0.01)
    assert_allclose(values["elevation"], [np.nan, np.nan, np.nan, 5])


def test_a_recorded_speed_is_not_filled_in_from_positions(tmp_path):
    _, values = read_track(tmp_path / "a.gpx", [(0, 57, ""), (1, 58, "<speed>3</speed>")])
    assert_allclose(values["speed"], [np.nan, 3])


@pytest.mark.parametrize(
    ("point", "prolog"),
    [
        ((0, "north", ""), ""),
        ((0, 57, "<ele>"), ""),
        ((0, 57, "<ele>&e;</ele>"), '<!DOCTYPE gpx [<!ENTITY e "1">]>'),
    ],
)
def test_a_damaged_track_is_refused(tmp_path, point, prolog):
    with pytest.raises(LidwatchError, match=r"a\.gpx: is damaged"):
        read_track(tmp_path / "a.gpx", [point], prolog=prolog)


def test_an_empty_column_and_a_dash_for_a_unit_are_passed_over(review, tmp_path):
    rows = ["s,-,-", *(f"{s},80," for s in range(60))]
    attached(review, write_rows(tmp_path / "can.csv", "time_s,speed_kmh,spare", rows))
    channels = review.state.attachments.channels
    assert [(each.name, each.unit) for each in channels] == [("speed_kmh", "km/h")]


def test_too_many_signals_are_refused_unless_some_are_named(review, tmp_path):
    header = ",".join(["time_s", *(f"c{n}" for n in range(501))])
    table = write_rows(tmp_path / "can.csv", header, ([s] * 502 for s in range(3)))
    with pytest.raises(LidwatchError, match="more than the 500 signals"):
        attached(review, table)
    assert len(attached(review, table, read=ReadOptions(columns=("c7",))).channels) == 1


def test_a_huge_gpx_file_is_refused_unread(review, tmp_path):
    pytest.importorskip("gpxpy")
    with (tmp_path / "track.gpx").open("wb") as file:
        file.truncate(30_000_001)
    with pytest.raises(LidwatchError, match="over the 30 MB"):
        attached(review, tmp_path / "track.gpx")
