from datetime import timedelta

from click.testing import CliRunner
from support.camera_files import START, numbered_part

from lidwatch.cli.main import main
from lidwatch.core.study import (
    ClockCorrection,
    correct_clocks,
    find_same_camera,
    open_or_create_review,
)
from lidwatch.core.utils import finish

HOUR = timedelta(hours=1)


def closed_review(path, out=None):
    review, recording = finish(open_or_create_review(path, out))
    review.close()
    return review.state, recording


def test_the_same_camera_has_the_same_folder_device_lens_and_picture(tmp_path):
    own, *same = (
        "v1_20240304_140530_NI",
        "2024-03-05/v1_20240305_080000_NI",
        "RO/v1_20240304_150000_EI",
    )
    others = "v1_20240304_140530_NF", "v2_20240304_140530_NI", "depot/v1_20240304_160000_NI"
    for name in own, *same, *others:
        numbered_part(tmp_path / f"{name}.mp4", 0, 1)
    numbered_part(tmp_path / "v1_20240306_140530_NI.mp4", 0, 1, size=(32, 16))
    state, _ = closed_review(tmp_path / f"{own}.mp4")
    assert finish(find_same_camera(state)) == [tmp_path / f"{name}.mp4" for name in same]


def test_one_correction_fits_each_drive_and_spares_a_confirmed_time(tmp_path):
    """The camera stamps each file at its end, in a time zone that is an hour behind."""
    out, lengths_s = tmp_path / "reviews", {"a": 2, "b": 5, "c": 3}
    for hours, (name, seconds) in enumerate(lengths_s.items()):
        numbered_part(tmp_path / f"{name}.mp4", 0, 10 * seconds, 3600 * (hours - 1) + seconds)
    with finish(open_or_create_review(tmp_path / "c.mp4", out))[0] as review:
        review.set_clock(typed := START.replace(year=2025))
    state, recording = closed_review(tmp_path / "a.mp4", out)
    assert not state.clock_confirmed
    correction = ClockCorrection.leading_to(START, recording, from_end=True)
    failures = finish(correct_clocks(state, finish(find_same_camera(state)), "Ann", correction))
    clocks = [closed_review(tmp_path / f"{n}.mp4", out)[0].confirmed_clock_start for n in "bc"]
    assert clocks == [START + HOUR, typed]
    assert failures == [f"c.mp4: keeps its confirmed time, {typed}"]


def test_the_command_line_corrects_the_files_own_time(tmp_path):
    path = numbered_part(tmp_path / "a.mp4", 0, 1, 0)
    for shift, expected in ("+0", START), ("-5:30", START - 5.5 * HOUR):
        assert CliRunner().invoke(main, ["analyze", str(path), "--clock", shift]).exit_code == 0
        assert closed_review(path)[0].confirmed_clock_start == expected
