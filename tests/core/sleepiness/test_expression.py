"""The brow and lip distances, from the mesh to the models' inputs."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.reviews import analysed, review_of, steady

from lidwatch.core.signals import EXPRESSION_PARTS
from lidwatch.core.signals.face.expression import measure_expression
from lidwatch.core.signals.face.frame_batch import FrameBatch
from lidwatch.core.signals.face.measurement import to_signal_columns
from lidwatch.core.signals.face.mediapipe_nets import Mesh
from lidwatch.core.sleepiness.impairment import ImpairmentIndices
from lidwatch.core.sleepiness.models.temporal_inputs import StepSeries, missing_channels

RIGHT_TO_LEFT = {
    (33, 263): (50, 0),
    (133, 362): (18, 0),
    (105, 334): (35, -26),
    (107, 336): (15, -24),
    (55, 285): (15, -16),
    (61, 291): (27, 71),
}
MIDLINE = {10: -60, 2: 50, 164: 55, 0: 66, 13: 70, 14: 72, 17: 77, 152: 114}
EXPECTED = [0.26, 0.24, 0.3, 0.54, 0, 0, 0.045, 0.16, 0.37]


def face(turn=(0, 0, 0), scale=1, smile=0):
    """A flat face with 100 pixels between its outer eye corners."""
    points = np.zeros((468, 3))
    for (right, left), (x, y) in RIGHT_TO_LEFT.items():
        points[[right, left], :2] = (-x, y), (x, y)
    points[list(MIDLINE), 1] = list(MIDLINE.values())
    points[[61, 291], :2] += smile * np.array([[-1, -1], [1, -1]])
    turned = Rotation.from_euler("xyz", turn, degrees=True).apply(points)
    return Mesh((scale * turned + 300).astype(np.float32))


def test_distances_hold_as_the_head_turns_until_part_of_it_is_hidden():
    assert measure_expression(face()) == pytest.approx(EXPECTED, abs=1e-4)
    assert measure_expression(face((15, -20, 30), 2)) == pytest.approx(EXPECTED, abs=1e-4)
    assert np.isnan(measure_expression(face((0, 50, 0)))).all()
    change = dict(zip(EXPRESSION_PARTS, measure_expression(face(smile=4)) - EXPECTED, strict=True))
    assert [change["mouth_width"], change["lip_corner_lift"]] == pytest.approx([0.08, 0.04], 1e-3)


def test_frames_between_two_fits_have_a_head_but_no_expression():
    batch = FrameBatch.following(None, [np.zeros((600, 600), np.uint8)] * 4, np.arange(4) / 30)
    for row in 1, 4:
        batch.set_head(row, face())
    batch.fill_heads(1, 4, fit=None)
    columns = to_signal_columns(batch)
    assert np.isfinite(columns["mouth"]).all()
    assert np.isfinite(columns["expression"][:, 0]).tolist() == [True, False, False, True]


def test_models_weigh_it_by_time_and_do_without_it_where_it_is_missing(tmp_path):
    review = review_of(tmp_path, "." * 600)
    assert missing_channels(review.state, ["mouth_width"]) == ["mouth_width"]
    assert "mouth_width" not in ImpairmentIndices(review.state).available

    table = np.full((600, len(EXPRESSION_PARTS)), np.nan, np.float16)
    table[:300:20], table[300:] = 0.5, 0.75
    drive = replace(review.state, signals=analysed(steady(600), expression=table))
    mean = ImpairmentIndices(drive).between(["mouth_width"], np.zeros(1), np.array([20.0]))
    assert mean.item() == pytest.approx(0.625)
    steps = StepSeries.from_drive(drive, ["mouth_width"], 1, 0, 20).values[:, 0]
    assert steps == pytest.approx([-0.125] * 10 + [0.125] * 10)
