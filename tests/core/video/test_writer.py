import numpy as np
import pytest
from support.numbered_video import SIZE, number_in, numbered_image, uneven_times

from lidwatch.core.video.sources.video_file import load_video
from lidwatch.core.video.writer import VideoWriter


@pytest.mark.parametrize("synthetic", [False, True])
def test_frames_times_and_the_mark_come_back(tmp_path, synthetic):
    path, times = tmp_path / "100%d é.mp4", uneven_times(70)
    with VideoWriter(path, *SIZE, synthetic=synthetic) as writer:
        for number, time_s in enumerate(times):
            writer.write(numbered_image(number), time_s + 5)
        assert not path.exists()
    recording = load_video(path)
    assert recording.synthetic == synthetic
    assert recording.times.starts == pytest.approx(times)
    with recording.reader(grey=True) as reader:
        assert [number_in(image) for image in reader.frames()] == list(range(70))


@pytest.mark.parametrize("colour", [0, 77, 255, (200, 30, 30), (20, 180, 60), (0, 0, 255)])
def test_colours_come_back(tmp_path, colour):
    with VideoWriter(tmp_path / "a.mp4", 32, 32) as writer:
        writer.write(np.full((32, 32, *np.shape(colour)), colour, np.uint8), 0)
    with load_video(tmp_path / "a.mp4").reader() as reader:
        assert np.abs(reader.frame(0).astype(int) - colour).max() <= 3


def test_a_failure_keeps_the_old_file(tmp_path):
    path = tmp_path / "a.mp4"
    path.write_text("old")
    with pytest.raises(ValueError, match="shape"), VideoWriter(path, *SIZE) as writer:
        writer.write(numbered_image(0), 0)
        writer.write(numbered_image(1, (64, 48)), 1)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
