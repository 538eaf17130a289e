from datetime import datetime

import numpy as np
import pytest

from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.video.positions import parse_any_position
from lidwatch.core.video.times import FrameTimes

TIMES = FrameTimes(np.arange(2 * 3600 * 10) / 10)
START = datetime(2026, 3, 1, 23, 10, 40)


@pytest.mark.parametrize(
    ("text", "as_elapsed_s", "as_clock_s"),
    [
        ("23:30:00", 1160, 1160),
        ("0:30:00", 1800, 4760),
        ("1:05", 65, 6860),
        ("1:15", 75, 75),
        ("23:10", 1390, 0),
        (" 23:10:40.5 ", 0.5, 0.5),
        ("2026-03-02 00:30", 4760, 4760),
        ("2026-03-01T23:59:59.9", 2959.9, 2959.9),
        ("75.5", 75.5, 75.5),
        ("1500", 150, 150),
    ],
)
def test_either_kind_of_time_is_read_and_the_preferred_one_wins(text, as_elapsed_s, as_clock_s):
    frames = [parse_any_position(text, TIMES, START, prefer_clock=it) for it in (False, True)]
    assert TIMES.starts[frames] == pytest.approx([as_elapsed_s, as_clock_s])


@pytest.mark.parametrize("text", ["23:10:39", "12:00:00", "2026-03-01 00:30", "2026-13-01 00:30"])
@pytest.mark.parametrize("prefer_clock", [False, True])
def test_a_time_outside_the_recording_is_refused_with_its_span(text, prefer_clock):
    with pytest.raises(LidwatchError, match="from 2026-03-01 23:10:40 to 01:10:40"):
        parse_any_position(text, TIMES, START, prefer_clock=prefer_clock)


def test_without_a_clock_only_elapsed_time_is_read():
    assert parse_any_position("0:30:00", TIMES, None, prefer_clock=True) == 18_000
