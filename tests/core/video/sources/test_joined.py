from contextlib import closing
from datetime import datetime

import av
import numpy as np
import pytest
from click.testing import CliRunner
from support.frame_folders import frame_folder, opened
from support.numbered_video import numbered_video
from support.reviews import letters, listed, rerun, review_of

from lidwatch.cli.main import main
from lidwatch.core.exchange.clips.cutting import Clip, plan_clips
from lidwatch.core.exchange.clips.rendering import RenderOptions
from lidwatch.core.review.queue.finder import ItemFinder
from lidwatch.core.review.review import Review
from lidwatch.core.sleepiness.ratings import RatingScale
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.video.frame_cache import FrameCache
from lidwatch.core.video.sources import write_drive

STATES = "..CC......CC......CC.."


def test_parts_play_as_one_in_either_direction(tmp_path):
    parts = [numbered_video(tmp_path / name, n) for name, n in [("b.mp4", 20), ("å.mkv", 15)]]
    write_drive(tmp_path / "all.drive", parts)
    drive, images = opened(tmp_path / "all.drive"), []
    assert drive.times.starts == pytest.approx(np.arange(35) / 30, abs=0.002)
    for part in parts:
        with opened(part).reader() as reader:
            images += reader.frames()
    with closing(FrameCache(drive)) as cache:
        assert all((cache.frame(n) == images[n]).all() for n in reversed(range(35)))
    numbered_video(parts[1], 16)
    assert opened(drive.path).fingerprint != drive.fingerprint


def test_what_cannot_be_joined_is_refused(tmp_path):
    parts, path = [numbered_video(tmp_path / "a.mp4", 5), tmp_path / "b"], tmp_path / "a.drive"
    frame_folder(parts[1])
    write_drive(path, parts)
    with pytest.raises(LidwatchError, match="size or rotation"):
        opened(path, 30)
    with pytest.raises(LidwatchError, match="already joins other parts"):
        write_drive(path, parts[::-1])
    for text in "[]", '{"parts": [1]}', '{"parts": ["a.drive"]}', '{"parts": ["/a.mp4"]}':
        path.write_text(text)
        with pytest.raises(LidwatchError, match=r"a\.drive: "):
            opened(path)


def test_the_command_line_joins_trims_and_sets_the_clock(tmp_path):
    parts = [str(frame_folder(tmp_path / name, 5)) for name in "ab"]
    drive, folder = str(tmp_path / "all.drive"), tmp_path / "all.drive.lidwatch"
    options = "--fps", "10", "--start", "2", "--end", "0.75", "--clock", "2024-03-31 23:59:59.5"
    result = CliRunner().invoke(main, ["analyze", *parts, "--join", drive, *options])
    assert result.exit_code == 0, result.output
    review = Review.open(folder, read_only=True)
    assert (review.state.trim_range, review.state.clock_time(0.5)) == ((2, 7), datetime(2024, 4, 1))
    assert CliRunner().invoke(main, ["analyze", drive, "--whole"]).exit_code == 0
    assert Review.open(folder, read_only=True).state.trim_range == (0, 9)


def test_trimmed_time_counts_nowhere_and_comes_back_with_its_corrections(tmp_path):
    with review_of(tmp_path, STATES, yawns=[(0, 4)]) as review:
        review.reject([review.state.events.at(18)])
        review.rate(RatingScale.ORS, 0, 4, 2)
        whole = listed(review)
        review.trim(6, 15)
        assert letters(review) == "??????....CC....??????"
        assert listed(review) == [("blink", 10, 11, "unreviewed")]
        assert (review.state.usable_share, review.state.ratings) == (pytest.approx(1), ())
        assert review.state.perclos_usable([3, 15, 20]) == pytest.approx([0, 1, 0])
        with pytest.raises(LidwatchError, match="trimmed"):
            review.add_blink(0, 1)
    with Review.open(review.folder) as review:
        assert len(rerun(review, STATES, yawns=[(0, 4)]).state.events) == 1
        review.trim()
        assert (listed(review), len(review.state.ratings)) == (whole, 1)


def test_the_clock_is_read_from_the_file_until_one_is_typed(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as file:
        file.metadata["creation_time"] = "2024-03-31T14:05:30Z"
        stream = file.add_stream("libx264", rate=30, width=32, height=32)
        file.mux([*stream.encode(av.VideoFrame(32, 32, "yuv420p")), *stream.encode()])
    with Review.for_recording(opened(tmp_path / "a.mp4")) as review:
        review.set_clock(datetime(2025, 1, 1))
        assert review.state.clock_start == datetime(2025, 1, 1)
        review.set_clock(None)
        assert review.state.clock_start == datetime(2024, 3, 31, 14, 5, 30)


def test_trimmed_time_is_in_no_queue_and_no_clip(tmp_path):
    recording = opened(frame_folder(tmp_path / "frames", len(STATES)), 2)
    with rerun(Review.for_recording(recording), STATES) as review:
        review.trim(8, 13)
        assert ItemFinder().find(review.state).first.tolist() == [10]
        (cut,) = plan_clips(
            recording, [Clip(10, 11, "a")], tmp_path, 9, 9, RenderOptions(review.state)
        ).cuts
        assert (cut.first, cut.last) == (8, 13)
        with pytest.raises(LidwatchError, match="trimmed"):
            plan_clips(recording, [Clip(0, 3, "a")], tmp_path, options=RenderOptions(review.state))
