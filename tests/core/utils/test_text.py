import pytest

from lidwatch.core.utils.text import fold_text, format_timecode, normalise_id


@pytest.mark.parametrize(
    ("time_s", "decimals", "full", "short"),
    [
        (3723.4564, 3, "01:02:03.456", "1:02:03.456"),
        (59.97, 1, "00:01:00.0", "1:00.0"),
        (3599.6, 0, "01:00:00", "1:00:00"),
        (5.05, 2, "00:00:05.05", "0:05.05"),
    ],
)
def test_timecodes_carry_when_rounded(time_s, decimals, full, short):
    assert format_timecode(time_s, decimals) == full
    assert format_timecode(time_s, decimals, short=True) == short


def test_spellings_of_one_name_or_id_are_equal():
    assert fold_text(" A\u030asa  Berg ") == fold_text("åsa berg")
    assert normalise_id("01") == normalise_id("1.0") != normalise_id("10")
