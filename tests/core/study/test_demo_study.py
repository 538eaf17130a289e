"""The simulated study of `lidwatch demo --study`."""

from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from lidwatch import api
from lidwatch.cli.main import main
from lidwatch.core.study import demo_study
from lidwatch.core.study.demo_study import ALERT, FIRST_CLOSURE, NAME, simulate_drives


def test_two_drivers_and_the_nights_are_sleepier():
    closures = np.reshape(
        [np.isin(d.scenes, range(FIRST_CLOSURE, demo_study.AWAY)).sum() for d in simulate_drives()],
        (-1, 2),
    )
    assert set(closures.sum(axis=1).argsort()[-2:]) == {2, 7}
    assert closures[:, 1].sum() > 2 * closures[:, 0].sum()


@pytest.mark.slow
def test_the_spliced_video_shows_what_its_review_says(tmp_path, monkeypatch):
    scenes = np.array([ALERT, FIRST_CLOSURE + 5, ALERT, ALERT, FIRST_CLOSURE + 5])
    drive = replace(simulate_drives()[0], scenes=scenes, kss=[], warnings=[(15, "drowsiness")])
    monkeypatch.setattr(demo_study, "simulate_drives", lambda: [drive])
    for _ in range(2):
        result = CliRunner().invoke(
            main, ["demo", "--study", "--no-window", "--out", str(tmp_path)]
        )
        assert result.exit_code == 0, result.output
    assert [path.name for path in tmp_path.iterdir()] == [NAME]
    study = api.open_study(tmp_path / NAME)
    assert "simulated" in study.notices[0]
    closures = study.validate().table("closures")
    assert closures["start_s"] == pytest.approx([14, 50], abs=0.3)
    assert closures["warning"].tolist() == ["in_time", "missed"]
    review = study.review(drive.name)
    assert review.notices == []
    closed, open_, closed_again = review.frames([160, 280, 520])
    assert np.array_equal(closed, closed_again)
    assert not np.array_equal(closed, open_)


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    (tmp_path / NAME).mkdir()
    (tmp_path / NAME / "mine.txt").touch()
    result = CliRunner().invoke(main, ["demo", "--study", "--no-window", "--out", str(tmp_path)])
    assert "holds other files" in result.output
