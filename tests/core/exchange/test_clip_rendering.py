import csv
from dataclasses import replace
from datetime import datetime
from itertools import product

import av
import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from support.numbered_video import numbered_video
from support.reviews import model_of

from lidwatch.cli.main import main
from lidwatch.core.exchange.clips.cutting import Clip, plan_clips
from lidwatch.core.exchange.clips.file_names import find_unmasked_files
from lidwatch.core.exchange.clips.rendering import (
    FrameRenderer,
    RenderOptions,
    require_video,
)
from lidwatch.core.exchange.clips.stills import plan_still
from lidwatch.core.eyes.states import STATE_COLOURS, EyeState
from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.blind import prepare_blind_review
from lidwatch.core.review.review import Review
from lidwatch.core.signals.face.driver_choice import DriverChoice
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.video.sources.video_file import load_video

# Microsleeps of 0.8 s and 1.2 s. The face is lost on 80 to 99 but for a glimpse on 90 and 91,
# the head is turned on 100 to 109, and the analysis stops before 120.
STATES = "." * 5 + "C" * 24 + "." * 10 + "C" * 36 + "." * 5 + "?" * 20 + "." * 20 + "?" * 10
WHITE = np.full((96, 128, 3), 255, np.uint8)


@pytest.fixture
def recording(tmp_path):
    return load_video(numbered_video(tmp_path / "Åsa 眠.mp4", len(STATES)))


@pytest.fixture
def review(recording):
    table = StoredSignals.empty(recording.times, {})
    table.analysed, found = 120, np.r_[:80, 90:92, 100:120]
    for name, value in {"ear_per_eye": 0.3, "visibility": 1, "head_pose": 0, "face": 60}.items():
        table.columns[name][found] = value
    table.columns["eyes"][found] = [[40, 70, 20, 0], [88, 70, 20, 0]]
    table.columns["head_pose"][100:110, 1] = 60
    with Review.for_recording(recording) as review:
        table.save(review.folder)
        save_states(review.folder, model_of(STATES))
    with Review.open(review.folder) as review:
        yield review


def export(review, *options):
    arguments = [str(each) for each in ("export", review.folder, *options)]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def index_in(folder):
    with next(folder.glob("*.csv")).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def showing(review, recording):
    render = FrameRenderer(recording, RenderOptions(review.state, masked=True))
    return [frame for frame in range(len(STATES)) if render(WHITE, frame).any()]


def test_only_a_face_that_is_followed_shows_its_eyes(review, recording):
    assert showing(review, recording) == [*range(80), *range(100, 120)]
    review.trim(10, 50)
    assert showing(review, recording) == list(range(10, 51))
    review.configure(replace(review.state.settings, driver=DriverChoice(0, 0, 50, 50, None)))
    assert showing(review, recording) == []


def test_a_blind_review_is_masked_by_the_same_measurements(review, recording):
    with Review.open(prepare_blind_review(review.state)) as blind:
        assert showing(blind, recording) == showing(review, recording)


def test_the_far_eye_of_a_turned_head_is_masked(review, recording):
    image = FrameRenderer(recording, RenderOptions(review.state, masked=True))(WHITE, 105)
    assert image[70, 40].all() and not image[:, 64:].any()


def test_no_frame_of_a_masked_reel_or_still_shows_more_than_the_eyes(review, tmp_path):
    out = tmp_path / "out"
    stills = "--still", 20, out, "--still", 125, out
    export(review, "--clips", out, "--range", 0, 129, "--reel", "--mask", *stills)
    with av.open(next(out.glob("*-masked_reel.mp4"))) as container:
        frames = np.array([frame.to_ndarray(format="gray") for frame in container.decode(video=0)])
    found, unanalysed = (cv2.imdecode(np.fromfile(p, np.uint8), 0) for p in sorted(out.glob("*g")))
    elsewhere = np.ones((96, 128), bool)
    elsewhere[56:84, 20:60] = elsewhere[56:84, 68:108] = False
    assert len(frames) == 130 and frames[:80, 70, 40].min() > 40 and found[70, 88] > 40
    assert frames[:, elsewhere].max() < 16 and frames[np.r_[80:100, 120:130]].max() < 16
    assert not found[elsewhere].any() and not unanalysed.any()


def test_the_band_covers_nothing_and_has_the_corrected_state(review, recording):
    review.set_eye_state(2, 2, EyeState.PARTIAL)
    render = FrameRenderer(recording, RenderOptions(review.state, burned=True))
    for frame, state in {0: 0, 2: 1, 20: 2, 125: 3}.items():
        image = render(WHITE, frame)
        assert (image[:96, 256:384] == WHITE).all()
        assert f"#{image[96 + 94, 339].tobytes().hex()}" == STATE_COLOURS[EyeState(state)]


def test_no_two_render_options_share_a_file_and_unmasked_ones_are_pointed_out(
    review, recording, tmp_path
):
    out, paths, unmasked = tmp_path / "out", [], []
    for burned, masked in product((False, True), repeat=2):
        options, clips = RenderOptions(review.state, burned, masked), [Clip(5, 9, "masked")]
        plans = [
            plan_clips(recording, clips, out, options=options, reel=reel) for reel in (False, True)
        ]
        still = plan_still(recording, 5, out, options)
        paths += [still, *plans[0].paths, *plans[1].paths]
        unmasked += [] if masked else [still, plans[0].paths[0], plans[1].paths[0]]
    out.mkdir()
    for path in paths:
        path.touch(exist_ok=False)
    assert find_unmasked_files(out) == sorted(unmasked)
    assert not any(plan.find_leftovers() for plan in plans)
    assert export(review, "--still", 6, out, "--mask").stderr.count("is not masked") == 6


@pytest.mark.parametrize(
    ("options", "starts"),
    [
        ((), ["39"]),
        (("--status", "rejected"), ["5"]),
        (("--status", "rejected", "--status", "unreviewed", "--max-length", 0.8), ["5"]),
        (("--min-length", 1.2), ["39"]),
        (("--min-length", 1.21), []),
    ],
)
def test_clips_are_chosen_by_status_and_length(review, tmp_path, options, starts):
    review.reject([review.state.events[0]])
    export(review, "--clips", tmp_path / "out", *options)
    assert [row["start_frame"] for row in index_in(tmp_path / "out")] == starts


def test_the_index_has_clock_times_over_midnight(review, tmp_path):
    review.set_clock(datetime(2025, 12, 31, 23, 59, 59))
    export(review, "--clips", tmp_path / "out", "--lead-in", 1, "--burn-in")
    row = index_in(tmp_path / "out")[1]
    assert row["clock_time"] == "2026-01-01 00:00:00.300"
    assert row["clip_clock_time"] == "2025-12-31 23:59:59.300"


def test_a_review_without_video_says_that_it_has_no_frames(review):
    info = replace(review.state.recording_info, has_video=False)
    with pytest.raises(LidwatchError, match="no video, so it has no frames"):
        require_video(replace(review.state, recording_info=info))


def test_the_plots_are_a_png(review, tmp_path):
    export(review, "--plots", tmp_path / "plots.png", "--plots-range", 0, 60)
    assert cv2.imread(str(tmp_path / "plots.png")).std() > 10


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--plots", "a.png", "--mask"), "need --clips"),
        (("--plots", "a.jpg"), "is a PNG"),
        (("--still", 130, "out"), "frames 0 to 129"),
        (("--clips", "out", "--min-length", 2, "--max-length", 1), "no more than"),
    ],
)
def test_what_makes_no_sense_is_refused(review, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    before, result = set(tmp_path.iterdir()), export(review, *options)
    assert result.exit_code and cause in result.stderr
    assert set(tmp_path.iterdir()) == before
