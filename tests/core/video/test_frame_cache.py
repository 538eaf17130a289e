from contextlib import closing

import numpy as np
import pytest
from support.numbered_video import number_in, numbered_video

from lidwatch.core.video.ffmpeg.decoder import VideoDecoder
from lidwatch.core.video.frame_cache import FrameCache
from lidwatch.core.video.sources.video_file import load_video

COUNT, GOP = 400, 100
BUDGET = 2_000_000
"""About as many frames as one group of pictures, as with 1280x720 and the default budget."""


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("cache") / "long_gop.mp4"
    options = {"x264-params": f"keyint={GOP}:scenecut=0", "preset": "veryfast"}
    return load_video(numbered_video(path, COUNT, options=options))


@pytest.fixture
def decoded(monkeypatch):
    """The number of each frame that is decoded."""
    step_towards, numbers = VideoDecoder.step_towards, []

    def counting(self, number):
        step = step_towards(self, number)
        numbers.append(step[0])
        return step

    monkeypatch.setattr(VideoDecoder, "step_towards", counting)
    return numbers


@pytest.mark.parametrize("direction", [-1, 1])
def test_a_held_key_never_waits_given_a_few_pieces_between_steps(recording, decoded, direction):
    path = range(COUNT)[::direction]
    with closing(FrameCache(recording, BUDGET)) as cache:
        cache.frame(path[0])
        for number in path:
            assert number in cache
            assert number_in(cache.frame(number)) == number
            before = len(decoded)
            pieces = sum(cache.prefetch(number, direction) for _ in range(4))
            assert len(decoded) - before == pieces
    assert len(decoded) <= COUNT * (1 if direction > 0 else 2.2)


@pytest.mark.parametrize("budget", [1, BUDGET])
def test_any_walk_gives_the_right_frames_within_the_budget(recording, budget):
    random = np.random.default_rng(0)
    with closing(FrameCache(recording, budget)) as cache:
        for number in random.integers(COUNT, size=25).tolist():
            assert number_in(cache.frame(number)) == number
            direction = random.choice([-1, 1])
            assert not all(cache.prefetch(number, direction) for _ in range(3 * COUNT))
            assert number in cache
            assert sum(n in cache for n in range(COUNT)) <= max(budget / (128 * 96 * 1.5), 4)


def test_drawing_on_an_image_does_not_change_the_cache(tmp_path):
    path = numbered_video(tmp_path / "a.nut", 4, codec="rawvideo", pix_fmt="rgb24")
    with closing(FrameCache(load_video(path))) as cache:
        cache.frame(3)[:] = 0
        assert number_in(cache.frame(3)) == 3
