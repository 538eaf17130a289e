"""Studies of numbered videos, whose reviews hold made-up signals and states."""

from datetime import datetime
from functools import cache

from support.attachments import attached, write_rows
from support.numbered_video import numbered_video
from support.reviews import CURRENT, model_of

from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.review import Review
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.sleepiness import RatingScale
from lidwatch.core.video.sources.video_file import load_video

FPS = 10


def closures(*spans, frames=400):
    letters = ["."] * frames
    for first, count in spans:
        letters[first : first + count] = "C" * count
    return "".join(letters)


def analysed_drive(path, states, out=None, driver_id="", **fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        numbered_video(path, len(states), fps=FPS)
    recording, model = load_video(path), model_of(states, **{"provenance": {"made": "up"}} | fields)
    table = StoredSignals.empty(recording.times, {})
    table.analysed = len(states)
    table.columns["ear_per_eye"][:] = 0.3
    table.columns["visibility"][:] = 1
    table.columns["face"][:] = table.columns["head_pose"][:] = 0
    with Review.for_recording(recording, out) as review:
        table.save(review.folder)
        save_states(review.folder, model)
        review.set_driver_id(driver_id)
    return review.folder


def make_study(folder):
    """Fill a folder: microsleeps of 3 and 1.2 s in a, one of 2 s and a gap in b, none in calm."""
    analysed_drive(folder / "a.mp4", closures((100, 30), (300, 12)), driver_id="=D1")
    with_gap = closures((200, 20), frames=360) + "?" * 30 + "." * 20
    analysed_drive(folder / "night" / "b.mp4", with_gap, driver_id="D2")
    analysed_drive(folder / "calm.mp4", closures(frames=420))
    analysed_drive(folder / "dark.mp4", "?" * 10)
    numbered_video(folder / "new.mp4", 6, fps=FPS)
    (folder / "broken.mp4").write_bytes(b"not a video")
    return folder


@cache
def make_scored_study(base):
    """Make, once, a study of three drives of 130 s with clocks, ratings, warnings and attributes.

    Of Zelda's confirmed closures, one is warned of and one missed. Quentin's is unreviewed.
    """
    folder = base / "scored" / "acme"
    for name, driver_id, hour, spans, warnings_s in (
        ("zelda-mon", "Zelda", 3, [(100, 30), (900, 12)], [11, 60]),
        ("quentin-mon", "Quentin", 14, [(500, 20)], []),
        ("yorick-tue", "Yorick", 2, [], [20]),
    ):
        video = folder / f"{name}.mp4"
        analysed_drive(
            video, closures(*spans, frames=1300), driver_id=driver_id, provenance=CURRENT
        )
        log = write_rows(folder / f"{name}.csv", "time_s", map(str, warnings_s))
        with Review.open(folder / f"{name}.mp4.lidwatch") as review:
            review.set_clock(datetime(2025, 3, 3, hour))
            attached(review, log, kind="warnings")
            review.rate(RatingScale.KSS, 0, 599, 7)
            review.rate(RatingScale.KSS, 600, 1199, 8)
            if driver_id == "Zelda":
                review.confirm(review.state.events)
    rows = "Zelda,night,Zelda Ortiz", "Quentin,day,Quentin Roy", "Yorick,night,Yorick Lund"
    write_rows(folder / "lidwatch-attributes.csv", "driver_id,shift,full name", rows)
    return folder
