"""An input past a limit is refused before it is read, and low memory is no internal error."""

import errno
from pathlib import Path

import h5py
import numpy as np
import pytest
from click.testing import CliRunner
from support.frame_folders import frame_folder

from lidwatch.cli.main import main
from lidwatch.core.exchange.importing import read_contents
from lidwatch.core.study.batch import RecordingFailed
from lidwatch.core.study.batch.discovery import find_recordings
from lidwatch.core.utils import LidwatchError, explain_low_memory, finish
from lidwatch.core.video.sources import read_recording
from lidwatch.core.video.writer import VideoWriter


def test_a_video_of_too_many_frames_is_refused_by_its_index(tmp_path, monkeypatch):
    with VideoWriter(tmp_path / "a.mp4", 16, 16) as writer:
        for frame in range(5):
            writer.write(np.zeros((16, 16), np.uint8), frame / 30)
    monkeypatch.setattr("lidwatch.core.video.sources.video_file.MAX_FRAMES", 5)
    assert len(finish(read_recording(tmp_path / "a.mp4")).times) == 5
    monkeypatch.setattr("lidwatch.core.video.sources.video_file.MAX_FRAMES", 4)
    with pytest.raises(LidwatchError, match="4 frames at most"):
        finish(read_recording(tmp_path / "a.mp4"))


def test_a_folder_of_too_many_files_is_refused(tmp_path, monkeypatch):
    folder = frame_folder(tmp_path / "frames", 4)
    (folder / "notes.md").touch()
    monkeypatch.setattr("lidwatch.core.video.sources.folder.MAX_FRAMES", 4)
    assert len(finish(read_recording(folder, 10)).times) == 4
    (folder / "more.md").touch()
    with pytest.raises(LidwatchError, match="4 files at most"):
        finish(read_recording(folder, 10))


def test_too_many_hdf5_images_are_refused_before_the_metadata_is_read(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("images", (5_000_001, 2, 2), np.uint8)
    with pytest.raises(LidwatchError, match="5,000,000 images at most"):
        finish(read_recording(tmp_path / "a.h5"))


def test_only_a_sheet_of_frames_may_have_more_rows_than_labels(tmp_path, monkeypatch):
    monkeypatch.setattr("lidwatch.core.exchange.importing.reading.MAX_LABELS", 50)
    path = tmp_path / "labels.csv"
    path.write_text("frame,eye_state\n" + "".join(f"{n},open\n" for n in range(99)))
    assert len(finish(read_contents(path)).labels) == 1
    path.write_text("start_frame,end_frame,eye_state\n" + "1,1,open\n" * 99)
    with pytest.raises(LidwatchError, match="50 rows at most"):
        finish(read_contents(path))


def test_a_study_s_recordings_are_counted_over_its_subfolders(tmp_path, monkeypatch):
    monkeypatch.setattr("lidwatch.core.study.batch.discovery.MAX_RECORDINGS", 3)
    for name in "a/1.mp4", "a/2.mp4", "b/3.mp4":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert len(finish(find_recordings(tmp_path))) == 3
    (tmp_path / "4.mp4").touch()
    with pytest.raises(LidwatchError, match="3 recordings at most"):
        finish(find_recordings(tmp_path))


@pytest.mark.parametrize(
    "error", [MemoryError(), OSError(errno.ENOMEM, ""), RuntimeError("can't start new thread")]
)
def test_low_memory_is_named_in_a_batch_and_by_a_command(error, tmp_path, monkeypatch):
    def fail(*_):
        raise error

    message = RecordingFailed.from_error(Path("a.mp4"), error).message
    assert message.startswith("a.mp4: the analysis stopped: there is not enough memory")
    monkeypatch.setattr("lidwatch.cli.rerun.rerun_review", fail)
    result = CliRunner().invoke(main, ["rerun", str(tmp_path)])
    assert result.exit_code == 1
    assert "there is not enough memory" in result.output


def test_other_errors_are_not_blamed_on_memory():
    for error in RuntimeError("a bug"), OSError(errno.ENOSPC, ""), LidwatchError("a.mp4: empty"):
        assert explain_low_memory(error) is error
