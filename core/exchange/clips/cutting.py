"""Stretches of a recording as MP4 clips that are exact to the frame, with a table of them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from ...eyes.states import Interval
from ...review.storage.footage import FootageMonitor
from ...utils.errors import LidwatchError
from ...utils.files import remove
from ...utils.jobs import Job, Progress
from ...video.recording import Recording
from ...video.times import FrameTimes, format_timecode
from ...video.writer import VideoWriter
from ..csv_file import table_paths, write_table
from .rendering import (
    MAX_LABEL_BYTES,
    FrameRenderer,
    RenderOptions,
    check_image_targets,
    format_time_for_name,
    make_prefix,
    sanitise_file_name,
)

LEAD_S = 2.0
CLIPS_TASK = "Exporting clips"
INTERVAL_COLUMNS = ("start_frame", "end_frame", "start_s", "end_s")
INDEX_HEADER = (
    *("file", "kind", *INTERVAL_COLUMNS, *(f"clip_{column}" for column in INTERVAL_COLUMNS)),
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
class PlannedClip:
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
    cuts: tuple[PlannedClip, ...]
    index_path: Path
    lead_in_s: float
    lead_out_s: float
    options: RenderOptions | None
    reel: bool

    @property
    def paths(self) -> list[Path]:
        """Every file that `write_clips` writes: the clips, the index and its origin."""
        return [*dict.fromkeys(cut.path for cut in self.cuts), *table_paths(self.index_path)]

    @property
    def frames(self) -> int:
        return sum(cut.last - cut.first + 1 for cut in self.cuts)

    def find_leftovers(self) -> list[Path]:
        """Clips that an earlier index of this name listed, and the new one will not."""
        prefix, planned = f"{make_prefix(self.recording, self.options)}_", set(self.paths)
        clips = self.index_path.parent.glob("*_reel.mp4" if self.reel else "*h??m??.???s_*.mp4")
        return sorted(c for c in clips if c.name.startswith(prefix) and c not in planned)


def plan_clips(
    recording: Recording,
    clips: Iterable[Clip],
    folder: Path,
    lead_in_s: float = LEAD_S,
    lead_out_s: float = LEAD_S,
    options: RenderOptions | None = None,
    reel: bool = False,
) -> ClipPlan:
    """Settle frames and names, in order of time. Writes nothing."""
    times, prefix = recording.times, make_prefix(recording, options)
    if not (0 <= lead_in_s < np.inf and 0 <= lead_out_s < np.inf):
        raise LidwatchError(
            f"{recording.path}: a clip's lead-in and lead-out must be 0 seconds or more"
        )
    kept = options.review.trim_range if options else (0, len(times) - 1)
    cuts: list[PlannedClip] = []
    taken: set[str] = set()
    reel_frame, reel_s = 0, 0.0
    for asked in sorted(clips, key=lambda clip: (clip.first, clip.last)):
        clip = _clip_to_trim(kept, asked, recording)
        start_s, end_s = times.starts[clip.first] - lead_in_s, times.ends[clip.last] + lead_out_s
        first = max(times.frame_at(start_s), kept[0])
        last = min(int(np.searchsorted(times.starts, end_s - 1e-6)) - 1, kept[1])
        if reel:
            cuts.append(
                PlannedClip(clip, first, last, folder / f"{prefix}_reel.mp4", reel_frame, reel_s)
            )
            reel_frame += last - first + 1
            reel_s += float(times.ends[last] - times.starts[first])
        else:
            label = sanitise_file_name(clip.label, MAX_LABEL_BYTES) or "clip"
            name = _make_unique(
                f"{prefix}_{format_time_for_name(times.starts[clip.first])}_{label}", taken
            )
            cuts.append(PlannedClip(clip, first, last, folder / f"{name}.mp4"))
    index_path = folder / f"{prefix}_{'reel' if reel else 'clips'}.csv"
    plan = ClipPlan(recording, tuple(cuts), index_path, lead_in_s, lead_out_s, options, reel)
    check_image_targets(recording, folder, plan.paths, options)
    return plan


def write_clips(plan: ClipPlan, provenance: Mapping[str, object]) -> Job[list[Path]]:
    """Overwrites `plan.paths`. If it is stopped, finished clips stay, with no index."""
    recording, times, look = plan.recording, plan.recording.times, plan.options
    done, total = 0, plan.frames
    paint, footage = FrameRenderer(recording, look), FootageMonitor(recording)
    with recording.reader() as reader:
        for path, cuts in groupby(plan.cuts, lambda cut: cut.path):
            with VideoWriter(path, *paint.size, synthetic=recording.synthetic) as writer:
                for cut in cuts:
                    caption, shift_s = (
                        _make_caption(plan, cut),
                        cut.file_s - times.starts[cut.first],
                    )
                    for frame in range(cut.first, cut.last + 1):
                        yield Progress(CLIPS_TASK, done, total)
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
    write_table(
        plan.index_path, INDEX_HEADER, build_index_rows(plan), {**provenance, "clips": made}
    )
    return plan.paths


def build_index_rows(plan: ClipPlan) -> Iterator[tuple[object, ...]]:
    times = plan.recording.times
    for cut in plan.cuts:
        yield (
            cut.path.name,
            cut.clip.label,
            *_format_interval(times, cut.clip.first, cut.clip.last),
            *_format_interval(times, cut.first, cut.last),
            cut.clip.status,
            format_timecode(times.starts[cut.clip.first]),
            _format_clock(plan.options, times.starts[cut.clip.first]),
            _format_clock(plan.options, times.starts[cut.first]),
            cut.file_frame,
            f"{cut.file_s:.4f}",
        )


def _clip_to_trim(kept: Interval, clip: Clip, recording: Recording) -> Clip:
    """The part of a clip that is not trimmed."""
    frames, last = f"frames {clip.first} to {clip.last}", len(recording.times) - 1
    if not 0 <= clip.first <= clip.last <= last:
        raise LidwatchError(f"{recording.path}: cannot cut {frames}: it has frames 0 to {last}")
    if clip.first > kept[1] or clip.last < kept[0]:
        raise LidwatchError(f"{recording.path}: {frames} are trimmed")
    return replace(clip, first=max(clip.first, kept[0]), last=min(clip.last, kept[1]))


def _make_caption(plan: ClipPlan, cut: PlannedClip) -> str:
    place = f"{plan.cuts.index(cut) + 1}/{len(plan.cuts)}  " if plan.reel else ""
    return place + ", ".join(filter(None, (cut.clip.label.replace("_", " "), cut.clip.status)))


def _format_clock(look: RenderOptions | None, time_s: float) -> str:
    clock = look.review.clock_time(time_s) if look else None
    return clock.isoformat(" ", "milliseconds") if clock else ""


def _format_interval(times: FrameTimes, first: int, last: int) -> tuple[int, int, str, str]:
    return first, last, f"{times.starts[first]:.4f}", f"{times.ends[last]:.4f}"


def _make_unique(stem: str, taken: set[str]) -> str:
    name, repeat = stem, 1
    while name.casefold() in taken:
        repeat += 1
        name = f"{stem}_{repeat}"
    taken.add(name.casefold())
    return name
