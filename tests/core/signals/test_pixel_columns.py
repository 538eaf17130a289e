import numpy as np
import pytest
from support.numbered_video import uneven_times
from support.reviews import steady

from lidwatch.core.signals.imaging.pixel_columns import Envelope, PixelColumns
from lidwatch.core.video.times import FrameTimes


def test_one_closed_frame_in_eight_hours_is_never_lost():
    times = steady(1_728_000, fps=60)
    columns = PixelColumns.across(times, 0, times.duration, 1000)
    for frame in (0, 1727, 1728, 900_001, len(times) - 1):
        ear = np.full(len(times), 0.3, np.float32)
        ear[frame] = 0.05
        ear[1:100] = np.nan
        (column,) = np.flatnonzero(columns.min_and_max(ear)[:, 0] < 0.1)
        assert abs(column - frame / 1728) <= 1
        assert np.flatnonzero(columns.any_marked(ear < 0.1)).tolist() == [column]


@pytest.mark.parametrize("count", [7, 100, 3000])
def test_every_frame_is_drawn_at_any_zoom_and_a_hole_is_not(count):
    starts = uneven_times(60)
    starts[30:] += 3
    times = FrameTimes(starts)
    columns = PixelColumns.across(times, 0, times.duration, count)
    assert all(columns.any_marked(np.arange(60) == frame).any() for frame in range(60))
    in_hole = np.searchsorted(columns.edges, starts[30] - 1) - 1
    assert columns.empty[in_hole]


def test_blocks_lose_no_dip_in_eight_hours():
    times, rng = steady(1_728_000, fps=60), np.random.default_rng(0)
    for start_s, end_s in ((0, times.duration), (1000.3, 3000.7)):
        columns = PixelColumns.across(times, start_s, end_s, 1000)
        for frame in (columns.first[0], columns.stop - 1, *rng.choice(columns.first, 3)):
            ear = np.full(len(times), 0.3, np.float32)
            ear[frame] = 0.05
            (column,) = np.flatnonzero(Envelope(ear).across(columns)[:, 0] < 0.1)
            assert abs(column - np.searchsorted(columns.edges, times.starts[frame])) <= 2
