from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.tables import TimeReader, find_time_column, read_blocks, read_table

NOON = datetime(2024, 3, 4, 12)
NOON_UTC = NOON.replace(tzinfo=UTC)
DRIVE = NOON, NOON + timedelta(hours=1)
RATES = 1 / 2000, 1 / 4


def read(tmp_path, header, *cells, **options):
    (path := tmp_path / "log.csv").write_text(
        "\n".join(f"{c};x" for c in (header, *cells)), "utf-8"
    )
    table = read_table(path, find_time_column)
    times = TimeReader(table, find_time_column(table.header), **options)
    seconds = np.concatenate(
        [times.read(b) for b in read_blocks(table, times.numbers, times.texts)]
    )
    by_row = TimeReader(table, times.column, **options)
    assert [by_row.read_row(row) for row in table] == seconds.tolist()
    return seconds, times


@pytest.mark.parametrize(
    ("header", "cells", "zero"),
    [
        ("time_s", ["378", "378,04"], None),
        ("Time in milliseconds", ["0", "40"], None),
        ("TimestampMs", ["0", "40"], None),
        ("Zeit [µs]", ["7", "40007"], None),
        ("time (100 ns)", ["0", "400000"], None),
        ("time", ["[ms]", "0", "40"], None),
        ("time", ["0 ms", "40 ms"], None),
        ("time", ["0", "40"], None),
        ("time", ["1709553600", "1709593600"], None),
        ("timestamp", ["1709553600", "1709553600.04"], NOON_UTC),
        ("timestamp", ["1709553600000", "1709553600040"], NOON_UTC),
        ("timestamp [ns]", ["1709553600000000000", "1709553600040000000"], NOON_UTC),
        ("clock", ["133540272000000000", "133540272000400000"], NOON_UTC),
        ("time", ["45355.5", "45355.500000462963"], NOON),
        ("time", ["23:59:59.98", "00:00:00.02"], None),
        ("time", ["59:59.98", "00:00.02"], None),
        ("time", ["2024-03-04T12:00:00Z", "2024-03-04T12:00:00.04Z"], NOON_UTC),
        ("time", ["04.03.2024 12:00:00", "04.03.2024 12:00:00,04"], NOON),
        ("time", ["Mar 4, 2024 12:00 PM", "Mar 4, 2024 12:00:00.04 PM"], NOON),
        ("date;time", ["2024-03-04;12:00:00", "2024-03-04;12:00:00.04"], NOON),
        (
            "time",
            ["2024-03-31 01:59:59.98+01:00", "2024-03-31 03:00:00.02+02:00"],
            datetime(2024, 3, 31, 1, 59, 59, 980_000, timezone(timedelta(hours=1))),
        ),
    ],
)
def test_every_way_of_writing_times_gives_seconds(tmp_path, header, cells, zero):
    seconds, times = read(tmp_path, header, *cells, step_range_s=RATES)
    assert np.diff(seconds) == pytest.approx([0.04], abs=1e-6)
    assert times.zero == zero


@pytest.mark.parametrize(
    ("cells", "clock", "zero"),
    [
        (["3/4/2024 12:00"], DRIVE, NOON),
        (["4/3/2024 12:00"], DRIVE, NOON),
        (["4/3/2024 12:00", "13/3/2024 12:00"], None, NOON),
        (["3/4/24 12:00", "3/5/24 0:10"], None, NOON),
        (["12:10", "12:20"], (NOON, NOON + timedelta(minutes=11)), datetime(2024, 3, 4)),
        (["0:10:00", "0:20:00"], DRIVE, None),
    ],
)
def test_the_column_and_the_drives_clock_settle_dates(tmp_path, cells, clock, zero):
    assert read(tmp_path, "time", *cells, clock=clock)[1].zero == zero


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["3/4/2024 12:00", "3/4/2024 12:01"], {}, "row 2: .* the day or the month first"),
        (["12:10", "12:20"], {"clock": DRIVE}, "could be elapsed or a time of day"),
        (["0", "166667"], {"step_range_s": RATES}, "could be us or ticks"),
        (["0", "1", "2"], {"step_range_s": RATES}, "has no unit"),
        (["600", "1.200"], {}, "could be a decimal or thousands"),
        (["2024-03-04 12:00", "12:01"], {}, "row 3: .* with a date, or without"),
    ],
)
def test_times_that_read_two_ways_are_refused_with_the_cause(tmp_path, cells, options, cause):
    with pytest.raises(LidwatchError, match=cause):
        read(tmp_path, "time", *cells, **options)
