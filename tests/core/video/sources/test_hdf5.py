import json
from datetime import datetime

import cv2
import h5py
import numpy as np
import pytest
from click.testing import CliRunner
from support.drives import render_video, reviewed
from support.frame_folders import frame_folder, opened, shown
from support.reviews import listed

from lidwatch.cli.main import main
from lidwatch.core.exchange.exporting.conversion import convert_recording
from lidwatch.core.review.review import Review
from lidwatch.core.sleepiness.ratings import RatingScale
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure


def described(path, **changes):
    entries = [
        {"image_id": n, "internal_order": n, "timestamp": 30 + n / 60, "kss": 4, "ors": n // 2}
        for n in range(4)
    ]
    entries[1] |= changes
    path.with_suffix(".json").write_text(json.dumps(entries[::-1]))
    return path


def by_id(path, **changes):
    with h5py.File(path, "w") as file:
        for number in range(4):
            file[str(number)] = np.full((24, 32), 10 * number, np.uint8)
    return described(path, **changes)


def test_one_drive_gives_the_same_events_as_mp4_pgm_and_hdf5(tmp_path):
    drive = DriveScript(2.6, [ScriptedClosure(0.6), ScriptedClosure(1.3, 0.1, 0.7, 0.2)])
    video, folder = render_video(drive, tmp_path / "a.mp4", drive.times(15)), tmp_path / "frames"
    recording = opened(video)
    folder.mkdir()
    with recording.reader(grey=True) as reader:
        for number, image in enumerate(reader.frames()):
            cv2.imwrite(str(folder / f"{number}.pgm"), image)
    (folder / "times.csv").write_text("\n".join(map(str, ["time_s", *recording.times.starts])))
    finish(convert_recording(recording, tmp_path / "a.h5"))
    mp4, pgm, hdf5 = map(reviewed, (video, folder, tmp_path / "a.h5"))
    assert mp4.state.events.kind.tolist() == ["blink", "microsleep"]
    assert listed(mp4) == listed(pgm) == listed(hdf5)
    assert hdf5.state.synthetic


def test_the_ratings_in_the_metadata_are_taken_once(tmp_path):
    recording = opened(by_id(tmp_path / "förare.h5", timestamp=None))
    assert shown(recording) == [0, 1, 2, 3]
    assert recording.times.starts == pytest.approx(np.arange(4) / 60)
    with Review.for_recording(recording) as review:
        found = [(r.scale, r.first, r.last, r.value) for r in review.state.ratings]
        assert found == [("ORS", 0, 1, 0), ("KSS", 0, 3, 4), ("ORS", 2, 3, 1)]
        review.undo()
    with Review.for_recording(recording) as review:
        assert not review.state.ratings


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"ors": 7}, "image 1: ors 7 is not on the ORS scale"),
        ({"timestamp": "soon"}, "is not a number"),
        ({"timestamp": 1}, "no later"),
        ({"image_id": "../1"}, "not a whole number"),
        ({"image_id": 9}, "has no image 9"),
    ],
)
def test_faulty_metadata_is_refused(tmp_path, change, cause):
    with pytest.raises(LidwatchError, match=cause):
        opened(by_id(tmp_path / "a.h5", **change))


@pytest.mark.parametrize("how", ["link", "soft link", "storage", "virtual"])
def test_no_other_file_is_read(tmp_path, how):
    other, shape = str(tmp_path / "other.h5"), (4, 8, 8)
    with h5py.File(other, "w") as file:
        file["images"] = np.ones(shape, np.uint8)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        if how == "storage":
            file.create_dataset("images", shape, np.uint8, external=[(other, 0, 256)])
        elif how == "virtual":
            layout = h5py.VirtualLayout(shape, np.uint8)
            layout[:] = h5py.VirtualSource(other, "images", shape)
            file.create_virtual_dataset("images", layout)
        else:
            file["away"] = away = h5py.ExternalLink(other, "images")
            file["images"] = away if how == "link" else h5py.SoftLink("/away")
    with pytest.raises(LidwatchError, match="another file"):
        opened(described(tmp_path / "a.h5"))


def test_converting_carries_over_the_trim_the_ratings_and_the_clock(tmp_path):
    folder, target = frame_folder(tmp_path / "frames"), tmp_path / "out" / "a.h5"
    with Review.for_recording(opened(folder, 10)) as review:
        review.rate(RatingScale.KSS, 0, 5, 8)
        review.trim(3, 8)
        review.set_clock(datetime(2024, 3, 31, 14))
    assert CliRunner().invoke(main, ["convert", str(folder), str(target)]).exit_code == 0
    recording = opened(target)
    assert (shown(recording), recording.ratings) == ([3, 4, 5, 6, 7, 8], (("KSS", 0, 2, 8),))
    assert recording.clock_start == datetime(2024, 3, 31, 14, 0, 0, 300_000)
    again = CliRunner().invoke(main, ["convert", str(target), str(target), "--overwrite"])
    assert "is the recording itself" in again.output


@pytest.mark.parametrize("frames_in_block", [0, 3, 4])
def test_every_frame_is_converted_whatever_the_block(tmp_path, monkeypatch, frames_in_block):
    recording = opened(frame_folder(tmp_path / "frames", 8), 10)
    block_bytes = frames_in_block * recording.width * recording.height
    monkeypatch.setattr("lidwatch.core.exchange.exporting.conversion.BLOCK_BYTES", block_bytes)
    finish(convert_recording(recording, tmp_path / "a.h5"))
    assert shown(opened(tmp_path / "a.h5")) == list(range(8))


def test_a_cancelled_conversion_leaves_nothing(tmp_path):
    job = convert_recording(
        opened(frame_folder(tmp_path / "frames"), 10), tmp_path / "out" / "a.h5"
    )
    next(job), next(job), job.close()
    assert not list((tmp_path / "out").iterdir())
