import av
import cv2
import numpy as np
import pytest
from support.attachments import folder_contents, write_rows
from support.drives import reviewed
from support.numbered_video import encode, numbered_image
from support.reviews import analysed, model_of, review_of

from lidwatch.core.attachments import AlignedBy, Certainty
from lidwatch.core.attachments.matching import match_traces
from lidwatch.core.attachments.traces import blink_trace
from lidwatch.core.review import AttachOptions, Review, prepare_matched
from lidwatch.core.utils import LidwatchError, finish
from lidwatch.core.video.sources import load_video


def blinking(times_s, blinks_s, seed=0):
    shut = np.exp(-(((times_s[:, None] - blinks_s) / 0.08) ** 2)).sum(axis=1)
    return shut + np.random.default_rng(seed).normal(0, 0.04, len(times_s))


def matched(review, path, by=None):
    change, proposal = finish(prepare_matched(review.state, path, AttachOptions(), by))
    assert change.put.alignment == proposal.alignment
    return proposal


@pytest.fixture
def tracked(tmp_path):
    """Return a function that matches a tracker's table, on a late clock, with a drive."""

    def match(in_drive_s, in_table_s):
        times = review.state.times
        ear = np.repeat(0.3 - 0.2 * blinking(times.starts, in_drive_s)[:, None], 2, axis=1)
        signals = analysed(times, ear_per_eye=ear, visibility=np.ones_like(ear))
        review.show_results(signals, model_of("." * 1800))
        time_s = np.arange(10, 50, 1 / 120)
        rows = zip(time_s + 378, np.sin(time_s), blinking(time_s, in_table_s, 1), strict=True)
        return matched(review, write_rows(tmp_path / "tracker.csv", "time_s,a,b", rows))

    with review_of(tmp_path, "." * 1800) as review:
        match.review = review
        yield match


def random_blinks(seed):
    return np.cumsum(np.random.default_rng(seed).uniform(1, 6, 20))


def test_a_tracker_s_table_is_aligned_by_blinks(tracked):
    proposal = tracked(random_blinks(0), random_blinks(0))
    assert proposal.alignment.offset_s == pytest.approx(-378, abs=0.01)
    assert proposal.certainty is Certainty.SURE


@pytest.mark.parametrize(
    ("in_drive_s", "in_table_s"),
    [(random_blinks(0), random_blinks(1)), (np.arange(0, 60, 4.0), np.arange(0, 60, 4.0))],
    ids=["another person", "blinks as regular as a clock"],
)
def test_an_offset_that_does_not_stand_out_is_refused(tracked, in_drive_s, in_table_s):
    before = folder_contents(tracked.review.folder)
    with pytest.raises(LidwatchError, match=r"no offset stands out\. Unsure"):
        tracked(in_drive_s, in_table_s)
    assert folder_contents(tracked.review.folder) == before


def film_with_sound(path, samples, rate):
    with av.open(str(path), "w") as container:
        video = container.add_stream("libx264", rate=5, width=128, height=96)
        audio = container.add_stream("aac", rate=rate, layout="mono")
        for number in range(5 * len(samples) // rate):
            container.mux(video.encode(av.VideoFrame.from_ndarray(numbered_image(number), "gray")))
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
        frame.sample_rate, frame.pts = rate, 0
        for packets in audio.encode(frame), audio.encode(None), video.encode(None):
            container.mux(packets)
    return path


def test_a_camera_is_aligned_by_sound(tmp_path):
    rng, time_s = np.random.default_rng(0), np.arange(20 * 16_000) / 16_000
    since_s = time_s[:, None] - rng.uniform(0, 20, 25)
    knocks = (np.exp(-np.abs(since_s) / 0.05) * (since_s > 0)).sum(axis=1)
    sound = 0.2 * knocks * rng.normal(size=len(time_s))
    near = sound + rng.normal(0, 0.01, len(sound))
    far = 0.3 * sound + rng.normal(0, 0.01, len(sound)) + 0.2 * np.sin(400 * time_s)
    drive = film_with_sound(tmp_path / "drive.mp4", near, 16_000)
    road = film_with_sound(tmp_path / "road.mp4", far[round(3.21 * 16_000) :: 2], 8000)
    with Review.for_recording(load_video(drive)) as review:
        proposal = matched(review, road, AlignedBy.SOUND)
    assert proposal.alignment.offset_s == pytest.approx(3.21, abs=0.01)
    assert proposal.certainty is Certainty.SURE


@pytest.mark.slow
def test_two_degraded_copies_of_a_real_clip_are_aligned_to_within_a_frame(data, tmp_path):
    clip = load_video(data / "cabin" / "talking.mp4")
    with clip.reader(grey=True) as reader:
        images = [cv2.resize(image, (320, 240)) for image in reader.frames(0, 420)]

    def degraded(name, frames, change, crf):
        changed = (av.VideoFrame.from_ndarray(change(images[each]), "gray") for each in frames)
        times = clip.times.starts[frames] - clip.times.starts[frames[0]]
        options = {"crf": crf, "preset": "ultrafast"}
        return encode(tmp_path / name, changed, times, (320, 240), options=options)

    frames = np.arange(len(images))
    dark = degraded("dark.mp4", frames, lambda image: image // 2, "26")
    blurred = degraded(
        "soft.mp4", frames[47::2], lambda image: cv2.blur(image[:, ::-1], (2, 2)), "30"
    )
    proposal = matched(reviewed(dark), blurred)
    assert proposal.pulses >= 5
    assert proposal.certainty is Certainty.SURE
    assert proposal.alignment.offset_s == pytest.approx(
        clip.times.starts[47], abs=clip.times.interval
    )


def test_short_clips_of_unrelated_blinks_are_not_taken_to_match():
    rng = np.random.default_rng(1)

    def trace(length_s):
        time_s = np.arange(0, length_s, 1 / 30)
        return blink_trace(time_s, blinking(time_s, np.cumsum(0.4 + rng.exponential(2, 60))), 1)

    found = (match_traces(trace(60), trace(15), AlignedBy.BLINKS) for _ in range(100))
    assert sum(each.certainty is not Certainty.UNSURE for each in found) <= 1
