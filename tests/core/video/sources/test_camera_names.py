from pathlib import Path

import pytest
from support.camera_files import START, numbered_part
from support.frame_folders import opened

from lidwatch.core.video.sources import parse_camera_name


@pytest.mark.parametrize(
    ("name", "device", "lens"),
    [
        ("20240304_140530_NF.mp4", "", "front"),
        ("20240304_140530_EI.mp4", "", "cabin"),
        ("2024_0304_140530_001F.MP4", "", "front"),
        ("2024_0304_140530_00017PR.MP4", "", "rear"),
        ("20240304140530_000001I.MP4", "", "cabin"),
        ("20240304_140530_0001_N_B.MP4", "", "b"),
        ("NO20240304-140530-000123F.MP4", "", "front"),
        ("REC_2024_03_04_14_05_30_R.MP4", "", "rear"),
        ("240304_140530_001_FH.MP4", "", "fh"),
        ("FILE240304-140530F.MOV", "", "front"),
        ("2024-03-04_14-05-30-left_repeater.mp4", "", "left-repeater"),
        ("Truck 12 ch2 2024-03-04T14.05.30.avi", "truck-12", "ch2"),
        ("Cabin/2024-03-04/RO/20240304_140530.ts", "", "cabin"),
    ],
)
def test_a_name_gives_the_time_the_device_and_the_lens(name, device, lens):
    assert parse_camera_name(Path("card", name)) == (Path("card"), device, lens, START, True)


@pytest.mark.parametrize(
    "name",
    [
        "drive.mp4",
        "20241304_140530.mp4",
        "123456789012345.mp4",
        "GRMN0042.MP4",
        "20240304_140530_NF-1a2b3c_00h00m01.500s_microsleep.mp4",
    ],
)
def test_other_numbers_are_no_time(name):
    assert parse_camera_name(Path(name)).clock is None


def test_the_name_outranks_metadata_in_another_time_zone(tmp_path):
    recording = opened(numbered_part(tmp_path / "20240304_140530_NF.mp4", 0, 2, start_s=-3600))
    assert (recording.clock_start, recording.clock_from_name) == (START, True)
