import shutil

import pytest
from support.two_drivers import LEFT, LEFT_FACE, RIGHT_FACE, two_drivers

from lidwatch.core.review import AnalysisSettings
from lidwatch.core.signals.face import Square


@pytest.mark.slow
def test_a_thumbnail_chooses_the_driver_for_the_whole_camera(analyst, tmp_path):
    shutil.copy(path := two_drivers(tmp_path / "a.mp4", fps=8), tmp_path / "b.mp4")
    analyst.open(path)
    analyst.wait_for_jobs()
    assert "2 faces" in analyst.notices.faces.message.text()
    analyst.go_to(round(8 * sum(LEFT.absences[0]) / 2))
    analyst.press("choose_driver")
    banner = analyst.picker.banner
    analyst.wait(lambda: len(banner.thumbnails) == 2 and banner.whole_camera.isVisible())
    assert [each.text() for each in banner.thumbnails] == ["Read now", "Face 2"]
    banner.whole_camera.setChecked(True)
    analyst.click(banner.thumbnails[1])
    analyst.wait_for_jobs()
    assert len(analyst.review.state.events) == 2
    assert "1 other drive from this camera" in analyst.notices.remark.message.text()
    seat = AnalysisSettings.load(tmp_path / "b.mp4.lidwatch").driver
    assert [seat.selects(Square(*face, 200)) for face in (LEFT_FACE, RIGHT_FACE)] == [False, True]
