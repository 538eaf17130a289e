import shutil

from support.camera_files import numbered_part
from support.two_drivers import LEFT_FACE, RIGHT_FACE, two_drivers

from lidwatch.core.review import Review
from lidwatch.core.signals.face import Square
from lidwatch.core.study import analyse_file, apply_seat, find_seat, open_or_create_review
from lidwatch.core.utils import finish

LEFT, RIGHT = Square(*LEFT_FACE, 260), Square(*RIGHT_FACE, 210)


def state_of(path):
    with finish(open_or_create_review(path))[0] as review:
        return review.state


def test_a_seat_takes_in_a_taller_driver_and_stops_halfway_to_the_passenger():
    seat = find_seat(RIGHT, [LEFT, RIGHT], 720, 480)
    assert seat[:4] == (380, 0, 340, 480)
    behind = Square(540, 40, 60)
    assert find_seat(RIGHT, [behind, RIGHT], 720, 480)[:4] == (245, 134, 475, 346)


def test_one_seat_holds_for_the_cameras_drives_and_spares_those_that_have_it(tmp_path):
    first = two_drivers(tmp_path / "a.mp4", fps=8)
    other, busy = (shutil.copy(first, tmp_path / name) for name in ("b.mp4", "c.mp4"))
    turned = numbered_part(tmp_path / "d.mp4", 0, 1, size=(480, 720))
    state, seat = state_of(first), find_seat(RIGHT, [LEFT, RIGHT], 720, 480)
    with finish(open_or_create_review(busy))[0]:
        applied = finish(apply_seat(state, (720, 480), [other, busy, turned], "Ann", seat))
    assert (applied.changed, len(applied.failures)) == (1, 2)
    assert "d.mp4: its picture is turned another way" in str(applied)
    with Review.open(finish(analyse_file(other)).folder) as review:
        assert review.state.events.start_s.round().tolist() == [1, 2]

    wider = seat._replace(x=370, width=350)
    assert not finish(apply_seat(state, (720, 480), [other], "Ann", wider)).changed
    assert state_of(other).up_to_date
    assert finish(apply_seat(state, (720, 480), [other], "Ann", None)).changed
    assert state_of(other).settings.driver is None
