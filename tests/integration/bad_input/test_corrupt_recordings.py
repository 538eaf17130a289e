"""Every kind of recording, spoilt at random."""

import json

import h5py
import numpy as np
import pytest
from support.frame_folders import frame_folder, opened
from support.mutation import count_refusals, in_bytes, in_json
from support.numbered_video import numbered_video

from lidwatch.core.exchange.exporting.conversion import convert_recording
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.sources.joined import write_drive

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


def watching(path, fps=None):
    def watch():
        recording = opened(path, fps)
        starts = recording.times.starts
        assert starts[0] == 0 and (np.diff(starts) > 0).all() and np.isfinite(starts[-1])
        with recording.reader() as reader:
            for number in len(starts) - 1, 0, len(starts) // 2:
                assert reader.frame(number).shape == (recording.height, recording.width, 3)

    return watch


@pytest.mark.parametrize("name", VIDEOS)
def test_videos(tmp_path, name):
    path = numbered_video(tmp_path / name, 12, size=(32, 32), **VIDEOS[name])
    count_refusals(path, watching(path), in_bytes, cases=15)


@pytest.mark.parametrize("suffix", ["pgm", "png", "jpg", "tif"])
def test_frame_folders(tmp_path, suffix):
    folder = frame_folder(tmp_path, 2, name=f"{{}}.{suffix}")
    count_refusals(folder / f"0.{suffix}", watching(folder, 30), in_bytes)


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
