"""Choosing which of two faces to analyse."""

import shutil

import numpy as np
import pytest
from support.two_drivers import EMPTY_SEAT, RIGHT_FACE, RIGHT_SEAT, two_drivers

from lidwatch.core.exchange.provenance import build_provenance
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.analysis import rerun
from lidwatch.core.review.review import Review
from lidwatch.core.signals.face.driver_choice import DriverChoice
from lidwatch.core.signals.face.seats import FaceFinder, Seating, Seats
from lidwatch.core.signals.face.tracking import DriverTracker
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.study.pipeline import AUTOMATIC_DRIVER, analyse_file, revert_rerun
from lidwatch.core.utils.errors import LidwatchError
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.demo.render import DriverRenderer
from lidwatch.core.video.demo.script import DriverPose

pytestmark = pytest.mark.slow


def analysed(video, driver=None):
    return Review.open(finish(analyse_file(video, driver=driver)).folder, read_only=True)


def blinks_at(review):
    return pytest.approx(review.state.events.start_s.tolist(), abs=0.15)


@pytest.fixture(scope="module")
def automatic(tmp_path_factory):
    return analysed(two_drivers(tmp_path_factory.mktemp("two") / "two.mp4"))


@pytest.fixture
def video(automatic, tmp_path):
    return shutil.copytree(automatic.folder.parent, tmp_path / "two") / "two.mp4"


def test_the_automatic_choice_stays_unknown_when_the_driver_leaves(automatic):
    assert blinks_at(automatic) == [0.4]
    assert (automatic.state.states[automatic.state.times.starts >= 2] == EyeState.UNKNOWN).all()
    assert np.nanmax(StoredSignals.load(automatic.folder).columns["face"][:, 0]) < RIGHT_SEAT[0]


@pytest.mark.parametrize("place", [RIGHT_FACE, RIGHT_SEAT], ids=["point", "region"])
def test_a_chosen_driver_is_measured_under_the_same_corrections(automatic, video, place):
    with Review.open(video.with_name("two.mp4.lidwatch")) as review:
        review.set_eye_state(0, 1, EyeState.UNKNOWN)
        review.mark_fully_open(2, 3)
    assert "settings have changed" in review.state.notices[-1]
    state = analysed(video).state
    assert state.notices == [state.signals.footage.faces_notice]
    review = analysed(video, DriverChoice(*place))
    assert blinks_at(review) == [1.2, 2.3]
    assert review.state.corrected[:2].all()
    assert "under another choice of driver" in review.state.notices[0]
    assert review.state.settings.fully_open == ()
    assert [change.type for change in review.rerun_changes()] == ["gained", "lost", "gained"]
    (other,) = Seating.from_json(review.state.signals.provenance).seats.others
    assert other.x < RIGHT_SEAT[0]
    assert build_provenance(review.state)["signals"]["driver"]["x"] == place[0]

    revert_rerun(video)
    review = Review.open(review.folder, read_only=True)
    assert review.state.up_to_date
    assert (review.state.settings.driver, review.state.settings.fully_open) == (None, ((2, 3),))
    np.testing.assert_array_equal(review.state.signals.ear, automatic.state.signals.ear)


def test_an_empty_region_is_unknown_and_says_so_until_it_is_reset(video):
    review = analysed(video, DriverChoice(*EMPTY_SEAT))
    assert (review.state.states == EyeState.UNKNOWN).all()
    assert "No face was found in the region 0,380,100,100" in review.state.notices[0]
    assert blinks_at(analysed(video, AUTOMATIC_DRIVER)) == [0.4]


def test_measuring_again_can_be_stopped_and_taken_back(automatic, video):
    job = analyse_file(video, driver=DriverChoice(*RIGHT_FACE))
    next(progress for progress in job if progress.task == "Analysing" and progress.done > 0)
    job.close()
    review = Review.open(revert_rerun(video).folder, read_only=True)
    assert review.state.up_to_date
    np.testing.assert_array_equal(review.state.states, automatic.state.states)


def test_a_place_outside_the_image_is_refused(video):
    with pytest.raises(LidwatchError, match="the image is 720x480"):
        analysed(video, DriverChoice(900, 100))
    assert analysed(video).state.settings.driver is None


def test_closed_eyes_cannot_be_marked_fully_open(video):
    with Review.open(video.with_name("two.mp4.lidwatch")) as review:
        closed = int(np.nanargmin(review.state.signals.ear))
        with pytest.raises(LidwatchError, match="eyes are closed in this range"):
            review.mark_fully_open(closed, closed)


def test_a_rerun_that_changes_nothing_keeps_the_way_back(video):
    folder = analysed(video, DriverChoice(*RIGHT_FACE)).folder
    finish(rerun(folder))
    assert Review.open(folder, read_only=True).previous_settings.driver is None


def test_a_passenger_who_leans_into_the_empty_seat_is_not_read():
    head = DriverRenderer().render(DriverPose())[40:360, 200:440]

    def cabin(*lefts):
        image = np.full((400, 800), 30, np.uint8)
        for left in lefts:
            image[40:360, left : left + 240] = head
        return image

    driver, passenger = sorted(
        (mesh.square for mesh in FaceFinder().find(cabin(500, 60))), reverse=True
    )
    tracker = DriverTracker(Seating(Seats(driver, [passenger])))
    assert tracker.track_frame(cabin(500, 60), 0)
    there_and_back = [*range(60, 500, 20), *range(500, 40, -20)]
    assert not any(tracker.track_frame(cabin(x), n / 30) for n, x in enumerate(there_and_back, 1))
    assert tracker.track_frame(cabin(500, 60), 2).square.x == pytest.approx(driver.x, abs=5)
