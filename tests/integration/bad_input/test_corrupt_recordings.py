"""Every kind of recording, corrupted at random, is read or refused in one line."""

import json

import h5py
import numpy as np
import pytest
from support.frame_folders import frame_folder, opened
from support.mutation import count_refusals, in_bytes, in_json
from support.numbered_video import numbered_video

from lidwatch.core.exchange.exporting.conversion import convert_recording
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.sources import write_drive

H264 = {"options": {"x264-params": "bframes=2:keyint=6"}}
VIDEOS = {
    **{f"h264.{suffix}": H264 for suffix in ("mp4", "mkv", "ts", "avi", "flv", "h264")},
    "xvid.avi": {"codec": "mpeg4"},
    "mpeg2.mpg": {"codec": "mpeg2video"},
    "mjpeg.mov": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "vp9.webm": {"codec": "libvpx-vp9"},
    "deep.nut": {"codec": "ffv1", "pix_fmt": "gray16le"},
    "raw.y4m": {"codec": "rawvideo"},
}


def watching(path, fps=None, results=None):
    """Return a function that reads a recording, and adds what it saw to the set `results`."""

    def watch():
        recording = opened(path, fps)
        starts = recording.times.starts
        assert starts[0] == 0 and (np.diff(starts) > 0).all() and np.isfinite(starts[-1])
        with recording.reader() as reader:
            images = [reader.frame(number) for number in (len(starts) - 1, 0, len(starts) // 2)]
        assert {image.shape for image in images} == {(recording.height, recording.width, 3)}
        if results is not None:
            results.add((starts.tobytes(), recording.warnings, np.stack(images).tobytes()))

    return watch


@pytest.mark.parametrize("name", VIDEOS)
def test_videos(tmp_path, name):
    path, results = numbered_video(tmp_path / name, 12, size=(32, 32), **VIDEOS[name]), set()
    refusals = count_refusals(path, watching(path, results=results), in_bytes, cases=15)
    # A damaged video often opens, with other frames or a warning, and that is an effect too.
    assert refusals + len(results) - 1 >= 2


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
@pytest.mark.parametrize("suffix", ["pgm", "png", "jpg", "tif"])
def test_frame_folders(tmp_path, suffix):
    folder, results = frame_folder(tmp_path, 3, name=f"{{}}.{suffix}"), set()
    (folder / f"0.{suffix}").unlink()  # It is black, as a damaged frame is.
    refusals = count_refusals(folder / f"1.{suffix}", watching(folder, 30, results), in_bytes)
    assert refusals == 0, "one damaged frame does not stop a folder from opening"
    assert len(results) > 1, "the damage must show"


def test_converted_hdf5_and_its_metadata(tmp_path):
    path = tmp_path / "stack.h5"
    finish(convert_recording(opened(frame_folder(tmp_path / "frames", 4), 30), path))
    assert count_refusals(path, watching(path), in_bytes)
    assert count_refusals(path.with_suffix(".json"), watching(path), in_json, in_json, in_bytes)


def test_hdf5_with_a_dataset_for_each_image(tmp_path):
    with h5py.File(path := tmp_path / "each.h5", "w") as file:
        file.attrs["creation_time"] = "2024-03-31T14:05:30"
        for number in range(3):
            file[str(number)] = np.full((8, 8), number, np.uint8)
    entries = [{"image_id": number, "timestamp": number / 30} for number in range(3)]
    path.with_suffix(".json").write_text(json.dumps(entries))
    assert count_refusals(path, watching(path), in_bytes)


def test_joined_drives(tmp_path):
    parts = [numbered_video(tmp_path / f"{n}.mp4", 3, size=(32, 32)) for n in range(2)]
    write_drive(path := tmp_path / "night.drive", parts)
    assert count_refusals(path, watching(path), in_json, in_json, in_bytes, cases=40)
