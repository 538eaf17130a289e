from datetime import datetime

import numpy as np
import pytest
from support.frame_folders import frame_folder, opened
from support.reviews import rerun, review_of

from lidwatch.core.exchange.clips.cutting import Clip, plan_clips
from lidwatch.core.exchange.clips.rendering import RenderOptions
from lidwatch.core.exchange.exporting.conversion import convert_recording
from lidwatch.core.exchange.exporting.formats import FORMATS
from lidwatch.core.exchange.report.findings import build_findings_section
from lidwatch.core.exchange.report.plots import draw_timeline
from lidwatch.core.exchange.stills import plan_still
from lidwatch.core.review.blind import prepare_blind_review
from lidwatch.core.review.review import Review
from lidwatch.core.review.table_source import TableSource
from lidwatch.core.sleepiness.ratings import RatingScale
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.sources import write_drive


def test_no_export_touches_what_a_review_was_made_from(tmp_path):
    frames = frame_folder(tmp_path / "frames", 5)
    finish(convert_recording(opened(frames, 10), tmp_path / "a.h5"))
    finish(convert_recording(opened(frames, 10), tmp_path / "b.h5"))
    write_drive(tmp_path / "all.drive", [tmp_path / "a.h5", tmp_path / "b.h5"])
    for source, targets in {
        "frames": ["frames/new.csv"],
        "a.h5": ["a.json"],
        "all.drive": ["b.h5", "b.json", "lids.csv"],
    }.items():
        with Review.for_recording(opened(tmp_path / source, 10)) as review:
            TableSource("../lids.csv", "0", "").save(review.folder)
            for target in targets:
                for export_format in FORMATS.values():
                    with pytest.raises(LidwatchError, match="cannot write"):
                        export_format.plan(review.state, tmp_path / target)
    with pytest.raises(LidwatchError, match="among the recording's frames"):
        plan_clips(opened(frames, 10), [Clip(0, 1, "a")], frames)


def test_stills_and_ranges_stop_at_the_trim(tmp_path):
    recording = opened(frame_folder(tmp_path / "frames", 20), 2)
    with rerun(Review.for_recording(recording), "." * 20) as review:
        review.trim(8, 13)
        (cut,) = plan_clips(
            recording, [Clip(2, 18, "a")], tmp_path, options=RenderOptions(review.state)
        ).cuts
        assert (cut.first, cut.clip.first, cut.clip.last, cut.last) == (8, 8, 13, 13)
        with pytest.raises(LidwatchError, match="trimmed"):
            plan_still(recording, 7, tmp_path, RenderOptions(review.state))


def test_the_report_of_a_trimmed_drive_agrees_with_its_chart(tmp_path):
    with review_of(tmp_path, "." * 110 + "C" * 40 + "." * 8000) as review:
        review.rate(RatingScale.ORS, 0, 8100, 2)
        review.trim(100, 8000)
        _, _, perclos, ors = draw_timeline(review.state).axes
        peak = np.nanmax(perclos.lines[0].get_ydata())
        assert any(
            f"reached {peak:.1f}%" in getattr(b, "text", "")
            for b in build_findings_section(review.state)
        )
        assert ors.collections[0].get_segments()[0][1, 0] == review.state.trim_range_s[1]


def test_beside_a_microsleep_none_confirmed_is_zero(tmp_path):
    with review_of(tmp_path, ".." + "C" * 70 + ".." + "?" * 900) as review:
        headlines = build_findings_section(review.state)[2]
        assert [item.value for item in headlines.items[:2]] == ["0", "1"]
        assert not any(axes.texts for axes in draw_timeline(review.state).axes)


def test_the_blind_review_follows_the_trim_and_the_clock(tmp_path):
    with review_of(tmp_path, "." * 20) as review:
        folder = prepare_blind_review(review.state)
        review.trim(5, 9)
        review.set_clock(datetime(2025, 1, 1))
    with Review.open(folder) as blind:
        blind.label_rest_open(0, 19)
        assert (blind.state.trim_range, blind.state.labelled_frames) == ((5, 9), 5)
        assert blind.state.clock_start == datetime(2025, 1, 1)
