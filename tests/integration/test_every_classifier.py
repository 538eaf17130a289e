"""Every eye classifier's output goes through the same logic for long lowerings and yawns."""

import shutil

import pytest
from support.drives import render_video, reviewed
from support.earlier_reviews import use_retrained

from lidwatch.core.review.model_store import BUILT_IN, SHIPPED
from lidwatch.core.review.review import Review
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.study.pipeline import rerun_review
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure, ScriptedGlance

SLEEP_S, YAWN_S, GLANCE_S, LOST_S = 1.6, 5.5, 10.0, 13.3
DRIVE = DriveScript(
    15.5,
    [
        ScriptedClosure(1, hold=1.2),
        ScriptedClosure(4.8, hold=1.2),
        ScriptedClosure(9.1, 0.2, 1.5, 0.2, depth=0.55),
        ScriptedClosure(12.6, hold=3),
    ],
    yawns=[(3.5, 7.5)],
    glances=[ScriptedGlance(9, 11.2, up=-28)],
)
HIDDEN_FROM_S = 13.05


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    """The drive, in which the eyes are lost from view soon after they last close."""
    video = tmp_path_factory.mktemp("drive") / "drive.mp4"
    folder = reviewed(render_video(DRIVE, video, DRIVE.times(15))).folder
    stored = StoredSignals.load(folder)
    stored.columns["visibility"][stored.times.starts >= HIDDEN_FROM_S] = 0
    stored.save(folder)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("key", [*BUILT_IN, *SHIPPED, "retrained"])
def test_sleep_yawn_glance_and_lost_eyes_are_told_apart(analysed, tmp_path, key):
    folder = shutil.copytree(analysed.parent, tmp_path / "copy") / analysed.name
    finish(rerun_review(folder, use_retrained(folder) if key == "retrained" else key))
    with Review.open(folder) as review:
        state = review.state

    def kinds_at(time_s):
        frame = state.times.frame_at(time_s)
        return set(state.events.overlapping(frame, frame).kind.tolist())

    assert kinds_at(SLEEP_S) == {"microsleep"}
    assert "yawn" in kinds_at(YAWN_S)
    # The published classifiers were taught no glance, so theirs may go to the reviewer.
    doubted = key in SHIPPED and kinds_at(GLANCE_S) == {"possible_microsleep"}
    assert doubted or kinds_at(GLANCE_S) <= {"look_down"}
    assert kinds_at(LOST_S) == {"possible_microsleep"}
    assert state.microsleep_counts == (1, 1 + doubted)
    assert state.upgrade is None
