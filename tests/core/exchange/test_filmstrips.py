import cv2
import numpy as np
from support.numbered_video import SIZE, number_in, numbered_video
from support.reviews import rerun

from lidwatch.core.exchange.report.filmstrips import make_filmstrips
from lidwatch.core.review.review import Review
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.utils.jobs import finish
from lidwatch.core.video.sources.video_file import load_video

BITS_ROW = SIZE[1] / 4


def test_tiles_are_of_their_frames_and_blank_where_the_face_is_lost(tmp_path):
    recording = load_video(numbered_video(tmp_path / "drive.mp4", 60))
    with Review.for_recording(recording) as review:
        table = StoredSignals.empty(review.state.times, {})
        table.analysed = 60
        eye = SIZE[0] / 4
        table.columns["eyes"][:50] = [(0.8 * eye, BITS_ROW, eye, 0), (3.2 * eye, BITS_ROW, eye, 0)]
        table.save(review.folder)
        rerun(review, "." * 20 + "C" * 26 + "." * 14)
        (strip,), trouble = finish(make_filmstrips(review.state, list(review.state.events)))
    assert not trouble
    assert [tile.caption for tile in strip[:2]] == ["-0.30 s · open", "+0.00 s · closed"]
    images = [cv2.imdecode(np.frombuffer(tile.jpeg, np.uint8), 0) for tile in strip[:-1]]
    numbers = [number_in(image[image.shape[0] // 3 :]) for image in images]
    assert numbers == [11, 20, 25, 30, 35, 40, 45]
    assert strip[-1].jpeg is None
