import pytest
from support.numbered_video import uneven_times

from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.text import format_timecode
from lidwatch.core.video.times import FrameTimes, parse_position


def test_a_shown_timecode_leads_back_to_its_frame_and_nonsense_nowhere():
    times = FrameTimes(uneven_times(200) * 1.001)
    assert [parse_position(format_timecode(start), times) for start in times.starts] == list(
        range(200)
    )
    for text in ("", "-1", "200", "1:00:00", "1e3", "1:2:3:4"):
        with pytest.raises(LidwatchError):
            parse_position(text, times)
