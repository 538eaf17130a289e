"""Apply each kind of camera fault to real clips: python benchmarks/camera_faults.py DATA WORK

Each clip of DATA/closures is analysed clean, and once with each fault. Its closures are the
microsleeps that are counted in the clean clip and touch a labelled closure. With --as-they-are, the
clips of closures, cabin and blinks are analysed untouched, and every fault that is reported in
them is listed.
"""

import shutil
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np
from harness.camera_faults import FAULTS, Clip, write_clip

from lidwatch.core.eyes import EventKind
from lidwatch.core.review import Review, ReviewState
from lidwatch.core.review.queue import ReviewQueue
from lidwatch.core.signals import StoredSignals
from lidwatch.core.study.pipeline import RecordingOptions, analyse_file
from lidwatch.core.training.labelled_videos import LabelledVideo, TimeInterval, read_closure_videos
from lidwatch.core.utils import finish
from lidwatch.core.video.sources import load_video

LONG_SIDE, MAX_FPS = 640, 31
MIN_SEEN_S = 0.8
"""A closure can still be seen if the fault leaves this much of it in one piece, or all of it."""
OUTCOMES = "counted", "possible", "unseen row", "notice", "lost"


def analyse(video: Path, work: Path, fps: float | None = None) -> ReviewState:
    shutil.rmtree(work / f"{video.name}.lidwatch", ignore_errors=True)
    folder = finish(analyse_file(video, work, options=RecordingOptions(fps=fps))).folder
    with Review.open(folder, read_only=True) as review:
        return review.state


def load_clip(video: Path, work: Path) -> Clip:
    """Read a clip in grey, at no more than `LONG_SIDE` and `MAX_FPS`."""
    recording, folder = load_video(video), work / f"{video.name}.lidwatch"
    scale = min(1, LONG_SIDE / max(recording.width, recording.height))
    size = [2 * round(side * scale / 2) for side in (recording.width, recording.height)]
    step = int(np.ceil(1 / recording.times.interval / MAX_FPS))
    with recording.reader(grey=True) as reader:
        images = [cv2.resize(im, size, interpolation=cv2.INTER_AREA) for im in reader.frames()]
    face = np.nanmedian(StoredSignals.load(folder).columns["face"][:, :3], axis=0) * scale
    return Clip(images[::step], recording.times.starts[::step], tuple(face.tolist()))


def find_events(state: ReviewState, kind: EventKind, delay_s: float = 0) -> list[TimeInterval]:
    events = state.findings.events
    return [(e.start_s - delay_s, e.end_s - delay_s) for e in events if e.kind == kind]


def touches(interval: TimeInterval, others: Sequence[TimeInterval]) -> bool:
    return any(min(interval[1], end) > max(interval[0], start) for start, end in others)


def judge(
    video: LabelledVideo, clean: ReviewState, state: ReviewState, clip: Clip
) -> Iterator[tuple[str, TimeInterval]]:
    """Yield what became of each closure, and each microsleep that the fault invented."""
    counted = find_events(state, EventKind.MICROSLEEP, clip.delay_s)
    possible = find_events(state, EventKind.POSSIBLE_MICROSLEEP, clip.delay_s)
    queue = ReviewQueue(state)
    starts_s = queue.items.start_s[queue.rows] - clip.delay_s
    rows = list(zip(starts_s, starts_s + queue.items.duration_ms[queue.rows] / 1000, strict=True))
    found = find_events(clean, EventKind.MICROSLEEP)
    for closure in (each for each in found if touches(each, video.intervals("closure"))):
        signs = touches(closure, counted), touches(closure, possible), touches(closure, rows)
        outcome = OUTCOMES[[*signs, bool(state.notices), True].index(True)]
        left_s = max(clip.hidden[0] - closure[0], closure[1] - clip.hidden[1])
        hidden = touches(closure, [clip.hidden]) and left_s < MIN_SEEN_S
        yield f"hidden, {outcome}" if hidden else outcome, closure
    explained = [*found, *video.intervals("closure", "unsure", "yawn"), (-np.inf, 0)]
    yield from (("invented", event) for event in counted if not touches(event, explained))


def try_faults(
    video: LabelledVideo, other: LabelledVideo, work: Path, seed: int, kinds: Sequence[str]
) -> dict[str, Counter[str]]:
    def random(name: str) -> np.random.Generator:
        return np.random.default_rng([seed, zlib.crc32(f"{video.path.name} {name}".encode())])

    clip, someone_else = load_clip(video.path, work), load_clip(other.path, work)
    clean = analyse(write_clip(clip, work / f"{video.path.stem}-clean", random("")), work)
    counts = {}
    for fault in (each for each in FAULTS if not kinds or each.__name__ in kinds):
        name, rng = fault.__name__, random(fault.__name__)
        faulty = fault(clip, someone_else, rng)
        path = write_clip(faulty, work / f"{video.path.stem}-{name}", rng)
        state = analyse(path, work, clip.fps if faulty.container == "h264" else None)
        judged = list(judge(video, clean, state, faulty))
        if faulty.is_recognised:
            judged.append(("named" if faulty.is_recognised(state) else "not named", faulty.hidden))
        counts[name] = Counter(outcome for outcome, _ in judged)
        for outcome, (start_s, end_s) in judged:
            if not outcome.endswith("counted") and outcome != "named":
                print(f"  {path.name}: {outcome}, {start_s:.1f} to {end_s:.1f} s", flush=True)
    return counts


def list_reported_faults(video: Path, work: Path) -> list[str]:
    state = analyse(video, work)
    frozen = state.signals.footage.frozen
    faults = [f"frozen for {frozen.duration_s.sum():.2f} s"] if len(frozen) else []
    faults += [f"rotated by {state.rotation}°"] if state.rotation else []
    return [f"  {video.name}: {fault}" for fault in faults + state.signals.footage.notices]


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.argument("work", type=Path)
@click.option("--seed", default=0)
@click.option("--kind", "kinds", multiple=True, type=click.Choice([f.__name__ for f in FAULTS]))
@click.option("--with-closures", is_flag=True, help="Leave out the clips that have no closure.")
@click.option("--as-they-are", is_flag=True)
@click.option("--jobs", default=2)
def main(
    data: Path,
    work: Path,
    seed: int,
    kinds: Sequence[str],
    with_closures: bool,
    as_they_are: bool,
    jobs: int,
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    videos = read_closure_videos(data / "closures")
    with ProcessPoolExecutor(jobs) as pool:
        if as_they_are:
            paths = [
                path
                for folder in ("closures", "cabin", "blinks")
                for path in sorted((data / folder).iterdir())
                if path.suffix in (".mp4", ".avi")
            ]
            for lines in filter(None, pool.map(partial(list_reported_faults, work=work), paths)):
                print(*lines, sep="\n", flush=True)
            print(f"{len(paths)} clips were analysed")
            return
        paths = [v.path for v in videos if not (work / f"{v.path.name}.lidwatch").exists()]
        list(pool.map(partial(list_reported_faults, work=work), paths))
        rng = np.random.default_rng(seed)
        pairs = [(v, rng.choice([o for o in videos if o.person != v.person])) for v in videos]
        pairs = [pair for pair in pairs if pair[0].intervals("closure") or not with_closures]
        run, totals = partial(try_faults, work=work, seed=seed, kinds=kinds), defaultdict(Counter)
        for counts in pool.map(run, *zip(*pairs, strict=True)):
            for name, outcomes in counts.items():
                totals[name].update(outcomes)
    totals["all"] = sum(totals.values(), Counter())
    for name, n in totals.items():
        seen = ", ".join(f"{outcome} {n[outcome]}" for outcome in OUTCOMES)
        hidden = sum(n[f"hidden, {outcome}"] for outcome in OUTCOMES)
        named = f"; named in {n['named']} of {n['named'] + n['not named']}" * bool(n["named"])
        print(
            f"{name}: of {sum(n[outcome] for outcome in OUTCOMES)} still seen, {seen}; of"
            f" {hidden} hidden, lost {n['hidden, lost']}; invented {n['invented']}{named}"
        )


if __name__ == "__main__":
    main()
