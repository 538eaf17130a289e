"""The indices that impairment models read."""

import numpy as np
import pytest
from support.reviews import analysed, model_of, review_of, steady
from support.signal_tables import openface_table

from lidwatch.core.review.review import Review
from lidwatch.core.review.table_review import analyse_table
from lidwatch.core.sleepiness.impairment.indices import GAZE_INDICES, LID_INDICES, ImpairmentIndices
from lidwatch.core.utils.jobs import finish


def between(review, names, start_s, end_s):
    return ImpairmentIndices(review.state).between(
        list(names), np.array([start_s]), np.array([end_s])
    )[0]


def test_blinks_are_counted_over_usable_time_and_follow_corrections(tmp_path):
    with review_of(tmp_path, ("." * 141 + "pCCCCCCpp") * 6 + "?" * 900) as review:
        assert between(review, LID_INDICES, 0, 60) == pytest.approx([300, 12, 4, 2])
        assert np.isnan(between(review, LID_INDICES, 29, 60)).all()
        review.add_blink(10, 39)
        assert between(review, LID_INDICES, 0, 30)[:2] == pytest.approx([400, 14])


@pytest.mark.parametrize("fps", [30, 60])
def test_fixations_end_at_saccades_and_not_at_jitter_or_head_turns(tmp_path, fps):
    times, states = steady(20 * fps, fps), "." * 20 * fps
    yaw = 40 * np.sin(2 * times.starts)
    sight = 10 * (times.starts // 1 % 2) + np.random.default_rng(0).normal(0, 0.3, len(times))
    gaze, pose = np.column_stack([sight - yaw, 0 * yaw]), np.outer(yaw, [0, 1, 0])
    with review_of(tmp_path, states, times) as review:
        assert "fixations_per_min" not in ImpairmentIndices(review.state).available
        review.show_results(analysed(times, gaze=gaze, head_pose=pose), model_of(states))
        duration_ms, per_min = between(review, GAZE_INDICES, 0, 20)
        assert (duration_ms, per_min) == (pytest.approx(880, abs=50), pytest.approx(60))
        assert between(review, GAZE_INDICES, 0.5, 10.5)[1] == pytest.approx(66)


def test_action_units_and_head_pose_come_from_openface(tmp_path):
    with Review.open(finish(analyse_table(openface_table(tmp_path / "face.csv")))) as review:
        assert {"au12_r", "au45_r", "mouth_opening"} <= set(
            ImpairmentIndices(review.state).available
        )
        assert between(review, ["au12_r", "head_pitch_deg"], 0, 10) == pytest.approx(
            [1.5, -np.degrees(0.1)]
        )
