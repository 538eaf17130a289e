"""Hard clips, as they are and altered: python benchmarks/cabin.py DATA/cabin WORK"""

from collections.abc import Callable, Iterator
from pathlib import Path

import click
import numpy as np

from lidwatch.cli.terminal import run_with_progress
from lidwatch.core.events.events import Events
from lidwatch.core.eyes.kinds import BLINK_KINDS, EventKind
from lidwatch.core.eyes.states import EyeState
from lidwatch.core.review.analysis import rerun
from lidwatch.core.review.review import Review
from lidwatch.core.review.state import ReviewState
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.study.pipeline import analyse_file
from lidwatch.core.video.sources.video_file import load_video
from lidwatch.core.video.writer import VideoWriter

TOLERANCE_S = 0.3
DARK_GAIN, DARK_NOISE = 0.35, 4
VARIANTS = "original", "mirrored", "grey", "dark"
Checks = Iterator[tuple[str, object]]


def altered(source: Path, variant: str, work: Path) -> Path:
    path = source if variant == "original" else work / f"{source.stem}-{variant}.mp4"
    if not path.exists():
        recording, rng = load_video(source), np.random.default_rng(0)
        with (
            recording.reader(grey=variant != "mirrored") as reader,
            VideoWriter(path, recording.width, recording.height, preset="ultrafast") as writer,
        ):
            for time_s, image in zip(recording.times.starts, reader.frames(), strict=True):
                if variant == "mirrored":
                    image = np.ascontiguousarray(image[:, ::-1])
                elif variant == "dark":
                    noise = DARK_NOISE * rng.standard_normal(image.shape, np.float32)
                    image = np.clip(DARK_GAIN * image + noise, 0, 255).astype(np.uint8)
                writer.write(image, time_s)
    return path


def states(review: ReviewState, start_s: float = 0, end_s: float = np.inf) -> np.ndarray:
    return review.states[(review.times.starts >= start_s) & (review.times.starts < end_s)]


def of_kind(review: ReviewState, *kinds: EventKind) -> Events:
    return review.events.where(np.isin(review.events.kind, kinds))


def one_microsleep(review: ReviewState, start_s: float, end_s: float) -> tuple[str, bool]:
    found = [
        (round(e.start_s, 2), round(e.end_s, 2)) for e in of_kind(review, EventKind.MICROSLEEP)
    ]
    right = len(found) == 1 and np.allclose(found[0], (start_s, end_s), rtol=0, atol=TOLERANCE_S)
    return f"microsleep {found}", right


def no_microsleep(review: ReviewState) -> tuple[str, bool]:
    possible = len(of_kind(review, EventKind.POSSIBLE_MICROSLEEP))
    return f"no microsleep ({possible} possible)", not of_kind(review, EventKind.MICROSLEEP)


def no_long_closure(review: ReviewState) -> tuple[str, bool]:
    longest = of_kind(review, *BLINK_KINDS).duration_ms.max(initial=0)
    return f"longest closure {longest:.0f} ms", longest < 1000


def closure_frontal(review: ReviewState) -> Checks:
    yield one_microsleep(review, 4.5, 8.8)
    yield "three blinks before", (of_kind(review, *BLINK_KINDS).end_s < 4.2).sum() == 3


def closure_glasses_nod(review: ReviewState) -> Checks:
    yield one_microsleep(review, 1.0, 5.4)


def closure_behind_rim(review: ReviewState) -> Checks:
    yield "face found", review.signals.face_found.mean() > 0.9
    during = states(review, 1.5, 7)
    yield (
        f"never open, {np.mean(during == EyeState.CLOSED):.0%} closed",
        EyeState.OPEN not in during,
    )


def turns_away_passenger(review: ReviewState) -> Checks:
    away = states(review, 1 + TOLERANCE_S, 4 - TOLERANCE_S)
    yield "unknown while away", (away == EyeState.UNKNOWN).all()
    yield "seen again", np.mean(states(review, 4 + TOLERANCE_S) != EyeState.UNKNOWN) > 0.8
    across = StoredSignals.load(review.folder).columns["face"][:, 0]
    yield "one seat", np.nanmax(np.abs(across - across[0])) < review.open_recording().width / 4


def glare_phone(review: ReviewState) -> Checks:
    yield no_long_closure(review)
    yield no_microsleep(review)


def sunglasses(review: ReviewState) -> Checks:
    frames = np.arange(len(review.times))
    yield "all unknown", (review.states == EyeState.UNKNOWN).all()
    yield "no figures", np.isnan([review.perclos(frames), review.ors(frames)]).all()


def talking(review: ReviewState) -> Checks:
    yield no_long_closure(review)
    yield "no yawn", not of_kind(review, EventKind.YAWN)
    yield no_microsleep(review)
    yield f"{review.usable_share:.0%} usable", review.usable_share >= 0.85


def yawn(review: ReviewState) -> Checks:
    found = [(round(e.start_s, 1), round(e.end_s, 1)) for e in of_kind(review, EventKind.YAWN)]
    yield f"yawn {found}", len(found) == 1 and found[0][0] < 4.6 and found[0][1] > 0.5
    closures = of_kind(review, *BLINK_KINDS)
    inside = (closures.end_s > 0.5 + TOLERANCE_S) & (closures.start_s < 4.6 - TOLERANCE_S)
    yield "closures marked", closures.in_yawn[inside].all()
    yield no_microsleep(review)


def nods_and_profile(review: ReviewState) -> Checks:
    yield "not closed in profile", EyeState.CLOSED not in states(review, 8, 11)
    usable = np.mean(states(review, 0, 8) != EyeState.UNKNOWN)
    yield f"{usable:.0%} usable before", usable >= 0.9
    yield no_microsleep(review)


def nir_head_turns(review: ReviewState) -> Checks:
    tracked = review.signals.face_found.mean()
    yield f"{tracked:.0%} tracked", tracked >= 0.95


def nir_still(review: ReviewState) -> Checks:
    yield "open", (review.states == EyeState.OPEN).all()


EXPECTATIONS: list[Callable[[ReviewState], Checks]] = [
    *(closure_frontal, closure_glasses_nod, closure_behind_rim, turns_away_passenger, glare_phone),
    *(sunglasses, talking, yawn, nods_and_profile, nir_head_turns, nir_still),
]


@click.command()
@click.argument("data", type=Path)
@click.argument("work", type=Path)
def main(data: Path, work: Path) -> None:
    """The expectations are model-labelled, from contact sheets. Empty WORK after retraining."""
    results = []
    for expectation in EXPECTATIONS:
        for source in sorted(data.glob(f"{expectation.__name__}*.[amj][vp][i4g]")):
            for variant in VARIANTS:
                folder = run_with_progress(
                    analyse_file(altered(source, variant, work), work)
                ).folder
                run_with_progress(rerun(folder))
                checks = dict(expectation(Review.open(folder, read_only=True).state))
                results.append(all(checks.values()))
                output = "; ".join(
                    text if holds else f"FAILS: {text}" for text, holds in checks.items()
                )
                print(f"{source.stem:22} {variant:9} {output}", flush=True)
    print(f"{sum(results)} of {len(results)} hold")
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
