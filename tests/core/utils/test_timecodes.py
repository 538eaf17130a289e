from lidwatch.core.utils.text import format_timecode


def test_short_times_carry_when_rounded():
    assert [format_timecode(*time, short=True) for time in ((59.97, 1), (3600, 0), (5.25, 2))] == [
        "1:00.0",
        "1:00:00",
        "0:05.25",
    ]
