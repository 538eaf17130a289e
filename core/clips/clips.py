"""Stretches of a recording as MP4 clips that are exact to the frame, with a table of them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from ..errors import LidwatchError
from ..exchange.exporting.csv_file import table_paths, write_table
from ..eyes.states import Span
from ..jobs import Job, Progress
from ..review.storage.footage import FootageWatch
from ..system.files import remove
from ..video.recording import Recording
from ..video.times import FrameTimes, timecode
from ..video.writer import VideoWriter
from .look import LABEL_BYTES, Look, Painter, check_places, file_safe, prefix_of, time_name

LEAD_S = 2.0
TASK = "Exporting clips"
SPAN_COLUMNS = ("start_frame", "end_frame", "start_s", "end_s")
HEADER = (
    *("file", "kind", *SPAN_COLUMNS, *(f"clip_{column}" for column in SPAN_COLUMNS)),
    *("status", "timecode", "clock_time", "clip_clock_time", "file_start_frame", "file_start_s"),
)


@dataclass(frozen=True)
class Clip:
    """The frames of an event or a range, both ends included."""

    first: int
    last: int
    label: str
    status: str = ""


@dataclass(frozen=True)
class Cut:
    """A clip with its lead-in and lead-out, its file, and where in that file it begins."""

    clip: Clip
    first: int
    last: int
    path: Path
    file_frame: int = 0
    file_s: float = 0.0


@dataclass(frozen=True)
class ClipPlan:
    recording: Recording
    cuts: tuple[Cut, ...]
    index_path: Path
    lead_in_s: float
    lead_out_s: float
    look: Look | None
    reel: bool

    @property
    def paths(self) -> list[Path]:
        """Every file that `write_clips` writes: the clips, the index and its origin."""
        return [*dict.fromkeys(cut.path for cut in self.cuts), *table_paths(self.index_path)]

    @property
    def frames(self) -> int:
        return sum(cut.last - cut.first + 1 for cut in self.cuts)

    def leftovers(self) -> list[Path]:
        """Clips that an earlier index of this name listed, and the new one will not."""
        prefix, planned = f"{prefix_of(self.recording, self.look)}_", set(self.paths)
        clips = self.index_path.parent.glob("*_reel.mp4" if self.reel else "*h??m??.???s_*.mp4")
        return sorted(c for c in clips if c.name.startswith(prefix) and c not in planned)


def plan_clips(
    recording: Recording,
    clips: Iterable[Clip],
    folder: Path,
    lead_in_s: float = LEAD_S,
    lead_out_s: float = LEAD_S,
    look: Look | None = None,
    reel: bool = False,
) -> ClipPlan:
    """Settle frames and names, in order of time. Writes nothing."""
    times, prefix = recording.times, prefix_of(recording, look)
    if not (0 <= lead_in_s < np.inf and 0 <= lead_out_s < np.inf):
        raise LidwatchError(
            f"{recording.path}: a clip's lead-in and lead-out must be 0 seconds or more"
        )
    kept = look.review.kept if look else (0, len(times) - 1)
    cuts: list[Cut] = []
    taken: set[str] = set()
    reel_frame, reel_s = 0, 0.0
    for asked in sorted(clips, key=lambda clip: (clip.first, clip.last)):
        clip = _within(kept, asked, recording)
        start_s, end_s = times.starts[clip.first] - lead_in_s, times.ends[clip.last] + lead_out_s
        first = max(times.frame_at(start_s), kept[0])
        last = min(int(np.searchsorted(times.starts, end_s - 1e-6)) - 1, kept[1])
        if reel:
            cuts.append(Cut(clip, first, last, folder / f"{prefix}_reel.mp4", reel_frame, reel_s))
            reel_frame += last - first + 1
            reel_s += float(times.ends[last] - times.starts[first])
        else:
            label = file_safe(clip.label, LABEL_BYTES) or "clip"
            name = _unused(f"{prefix}_{time_name(times.starts[clip.first])}_{label}", taken)
            cuts.append(Cut(clip, first, last, folder / f"{name}.mp4"))
    index_path = folder / f"{prefix}_{'reel' if reel else 'clips'}.csv"
    plan = ClipPlan(recording, tuple(cuts), index_path, lead_in_s, lead_out_s, look, reel)
    check_places(recording, folder, plan.paths, look)
    return plan


def write_clips(plan: ClipPlan, origin: Mapping[str, object]) -> Job[list[Path]]:
    """Overwrites `plan.paths`. If it is stopped, finished clips stay, with no index."""
    recording, times, look = plan.recording, plan.recording.times, plan.look
    done, total = 0, plan.frames
    paint, footage = Painter(recording, look), FootageWatch(recording)
    with recording.reader() as reader:
        for path, cuts in groupby(plan.cuts, lambda cut: cut.path):
            with VideoWriter(path, *paint.size, synthetic=recording.synthetic) as writer:
                for cut in cuts:
                    caption, shift_s = _caption(plan, cut), cut.file_s - times.starts[cut.first]
                    for frame in range(cut.first, cut.last + 1):
                        yield Progress(TASK, done, total)
                        picture = paint(reader.frame(frame), frame, caption)
                        writer.write(picture, times.starts[frame] + shift_s, times.durations[frame])
                        done += 1
                footage.check()
                # An earlier index would describe a clip that is about to be replaced.
                for stale in table_paths(plan.index_path):
                    remove(stale)
    made = {
        "lead_in_s": plan.lead_in_s,
        "lead_out_s": plan.lead_out_s,
        "burned_in": bool(look and look.burned),
        "masked": bool(look and look.masked),
    }
    write_table(plan.index_path, HEADER, index_rows(plan), {**origin, "clips": made})
    return plan.paths


def index_rows(plan: ClipPlan) -> Iterator[tuple[object, ...]]:
    times = plan.recording.times
    for cut in plan.cuts:
        yield (
            cut.path.name,
            cut.clip.label,
            *_span(times, cut.clip.first, cut.clip.last),
            *_span(times, cut.first, cut.last),
            cut.clip.status,
            timecode(times.starts[cut.clip.first]),
            _clock(plan.look, times.starts[cut.clip.first]),
            _clock(plan.look, times.starts[cut.first]),
            cut.file_frame,
            f"{cut.file_s:.4f}",
        )


def _within(kept: Span, clip: Clip, recording: Recording) -> Clip:
    """The part of a clip that is not trimmed."""
    frames, last = f"frames {clip.first} to {clip.last}", len(recording.times) - 1
    if not 0 <= clip.first <= clip.last <= last:
        raise LidwatchError(f"{recording.path}: cannot cut {frames}: it has frames 0 to {last}")
    if clip.first > kept[1] or clip.last < kept[0]:
        raise LidwatchError(f"{recording.path}: {frames} are trimmed")
    return replace(clip, first=max(clip.first, kept[0]), last=min(clip.last, kept[1]))


def _caption(plan: ClipPlan, cut: Cut) -> str:
    place = f"{plan.cuts.index(cut) + 1}/{len(plan.cuts)}  " if plan.reel else ""
    return place + ", ".join(filter(None, (cut.clip.label.replace("_", " "), cut.clip.status)))


def _clock(look: Look | None, time_s: float) -> str:
    clock = look.review.clock_time(time_s) if look else None
    return clock.isoformat(" ", "milliseconds") if clock else ""


def _span(times: FrameTimes, first: int, last: int) -> tuple[int, int, str, str]:
    return first, last, f"{times.starts[first]:.4f}", f"{times.ends[last]:.4f}"


def _unused(stem: str, taken: set[str]) -> str:
    name, repeat = stem, 1
    while name.casefold() in taken:
        repeat += 1
        name = f"{stem}_{repeat}"
    taken.add(name.casefold())
    return name
