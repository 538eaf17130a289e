"""Cut frame-exact MP4 clips from a recording, and write a CSV index of them."""

import glob
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from ...review.storage import FootageMonitor
from ...signals import Interval
from ...utils import Drafts, Job, LidwatchError, Progress, format_timecode, replace_together
from ...video import FrameTimes, Recording, VideoWriter
from ..csv_file import table_paths, write_table
from ..provenance import describe_clock_status, is_finished
from .burn_in import Caption
from .file_names import (
    MAX_LABEL_BYTES,
    check_image_targets,
    format_time_for_name,
    make_prefix,
    sanitise_file_name,
)
from .rendering import ClipStyle, RenderOptions, open_renderer

LEAD_S = 2.0
"""The default lead-in and lead-out."""
CLIPS_TASK = "Exporting clips"
INTERVAL_COLUMNS = ("start_frame", "end_frame", "start_s", "end_s")
INDEX_HEADER = (
    *("file", "kind", *INTERVAL_COLUMNS, *(f"clip_{column}" for column in INTERVAL_COLUMNS)),
    *("status", "timecode", "clock_time", "clip_clock_time", "file_start_frame", "file_start_s"),
    *("closed_ms", "clock_status"),
)
UNFINISHED_COMMENT = "From an unfinished analysis"


@dataclass(frozen=True)
class Clip:
    """The frames of an event or a range to export, both ends included."""

    first: int
    last: int
    label: str
    status: str = ""
    closed_ms: float = math.nan
    """How long the eyes were closed, if it is a blink or a microsleep."""
    cut_off: bool = False
    """Whether its start or end was not seen."""


@dataclass(frozen=True)
class PlannedClip:
    """A clip with its lead-in and lead-out (`first` to `last`), and the file that it goes to.

    `file_frame` and `file_s` say where in that file it begins, which is 0 except in a reel.
    """

    clip: Clip
    first: int
    last: int
    path: Path
    file_frame: int = 0
    file_s: float = 0.0


@dataclass(frozen=True)
class ClipPlan:
    """The clips to write from one recording. A `reel` joins them all in one file."""

    recording: Recording
    cuts: tuple[PlannedClip, ...]
    index_path: Path
    lead_in_s: float
    lead_out_s: float
    options: RenderOptions | None
    reel: bool

    @property
    def paths(self) -> list[Path]:
        """Every file that `write_clips` writes: the clips, the index and its provenance file."""
        return [*self.clip_paths, *table_paths(self.index_path)]

    @property
    def clip_paths(self) -> list[Path]:
        return list(dict.fromkeys(cut.path for cut in self.cuts))

    @property
    def frames(self) -> int:
        """The number of frames in all the clips."""
        return sum(cut.last - cut.first + 1 for cut in self.cuts)

    @property
    def settings(self) -> dict[str, object]:
        """How the clips are cut and rendered, for the provenance."""
        style = asdict(self.options.style if self.options else ClipStyle())
        leads = {"lead_in_s": self.lead_in_s, "lead_out_s": self.lead_out_s}
        return {**leads, "burned_in": style.pop("burned") or style["with_driver_id"], **style}

    def find_leftovers(self) -> list[Path]:
        """List clips of an earlier export to this folder that the new index will not list."""
        prefix, planned = f"{make_prefix(self.recording, self.options)}_", set(self.paths)
        ending = "reel.mp4" if self.reel else "*h??m??.???s_*.mp4"
        return sorted(set(self.index_path.parent.glob(glob.escape(prefix) + ending)) - planned)


def plan_clips(
    recording: Recording,
    clips: Iterable[Clip],
    folder: Path,
    lead_in_s: float = LEAD_S,
    lead_out_s: float = LEAD_S,
    options: RenderOptions | None = None,
    reel: bool = False,
) -> ClipPlan:
    """Choose each clip's frames and file name, in order of time. Nothing is written.

    Clips stop at the trim range of the review in `options`.
    """
    times, prefix = recording.times, make_prefix(recording, options)
    if not (0 <= lead_in_s < np.inf and 0 <= lead_out_s < np.inf):
        raise LidwatchError(
            f"{recording.path}: a clip's lead-in and lead-out must be 0 seconds or more"
        )
    trim_range = options.review.trim_range if options else (0, len(times) - 1)
    cuts: list[PlannedClip] = []
    taken: set[str] = set()
    reel_frame, reel_s = 0, 0.0
    for requested in sorted(clips, key=lambda clip: (clip.first, clip.last)):
        clip = _clip_to_trim(trim_range, requested, recording)
        start_s, end_s = times.starts[clip.first] - lead_in_s, times.ends[clip.last] + lead_out_s
        first = max(times.frame_at(start_s), trim_range[0])
        last = min(int(np.searchsorted(times.starts, end_s - 1e-6)) - 1, trim_range[1])
        if reel:
            cuts.append(
                PlannedClip(clip, first, last, folder / f"{prefix}_reel.mp4", reel_frame, reel_s)
            )
            reel_frame += last - first + 1
            reel_s += float(times.ends[last] - times.starts[first])
        else:
            label = sanitise_file_name(clip.label, MAX_LABEL_BYTES) or "clip"
            start = format_time_for_name(times.starts[clip.first])
            name = _make_unique(f"{prefix}_{start}_{label}", taken)
            cuts.append(PlannedClip(clip, first, last, folder / f"{name}.mp4"))
    index_path = folder / f"{prefix}_{'reel' if reel else 'clips'}.csv"
    plan = ClipPlan(recording, tuple(cuts), index_path, lead_in_s, lead_out_s, options, reel)
    check_image_targets(recording, folder, plan.paths, options)
    return plan


def write_clips(plan: ClipPlan, provenance: Mapping[str, object]) -> Job[list[Path]]:
    """Write the planned clips and their index, replacing `plan.paths`, and return those paths.

    If the job is cancelled, finished new clips stay, and an earlier export is left as it was.
    """
    with replace_together() as drafts:
        yield from write_clip_files(plan, drafts)
        provenance = {**provenance, "clips": plan.settings}
        write_table(plan.index_path, INDEX_HEADER, build_index_rows(plan), provenance, drafts)
    return plan.paths


def write_clip_files(plan: ClipPlan, drafts: Drafts) -> Job[None]:
    """Write the clips alone. One that replaces a file goes to `drafts`, to wait for its index."""
    recording, times, options = plan.recording, plan.recording.times, plan.options
    done, total, footage = 0, plan.frames, FootageMonitor(recording)
    comment = UNFINISHED_COMMENT if options and not is_finished(options.review) else ""
    with (yield from open_renderer(recording, options)) as render, recording.reader() as reader:
        for path, cuts in groupby(plan.cuts, lambda cut: cut.path):
            target = drafts[path] if path.exists() else path
            with VideoWriter(
                target, *render.size, synthetic=recording.synthetic, comment=comment
            ) as writer:
                for cut in cuts:
                    caption = _make_caption(plan, cut)
                    shift_s = cut.file_s - times.starts[cut.first]
                    for frame in range(cut.first, cut.last + 1):
                        yield Progress(CLIPS_TASK, done, total)
                        image = render.read(reader, frame, caption)
                        writer.write(image, times.starts[frame] + shift_s, times.durations[frame])
                        done += 1
                footage.check()


def build_index_rows(plan: ClipPlan) -> Iterator[tuple[object, ...]]:
    """Yield a row of the index for each clip, with the columns of `INDEX_HEADER`."""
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
            "" if math.isnan(cut.clip.closed_ms) else f"{cut.clip.closed_ms:.1f}",
            describe_clock_status(plan.options.review) if plan.options else "",
        )


def _clip_to_trim(trim_range: Interval, clip: Clip, recording: Recording) -> Clip:
    """Return the part of a clip inside the trim range. Raise if there is none."""
    frames, last = f"frames {clip.first} to {clip.last}", len(recording.times) - 1
    if not 0 <= clip.first <= clip.last <= last:
        raise LidwatchError(f"{recording.path}: cannot cut {frames}: it has frames 0 to {last}")
    if clip.first > trim_range[1] or clip.last < trim_range[0]:
        raise LidwatchError(f"{recording.path}: {frames} are trimmed off; change the trim first")
    return replace(clip, first=max(clip.first, trim_range[0]), last=min(clip.last, trim_range[1]))


def _make_caption(plan: ClipPlan, cut: PlannedClip) -> Caption:
    clip, times = cut.clip, plan.recording.times
    position = f"{plan.cuts.index(cut) + 1}/{len(plan.cuts)}  " if plan.reel else ""
    label = clip.label.removeprefix("tag:").replace("_", " ")
    if clip.closed_ms > 0:
        length = f"eyes closed {'at least ' * clip.cut_off}{clip.closed_ms / 1000:.2f} s"
    else:
        length = f"{times.ends[clip.last] - times.starts[clip.first]:.2f} s long"
    return Caption(position + ", ".join(filter(None, (label, clip.status))), length)


def _format_clock(options: RenderOptions | None, time_s: float) -> str:
    clock = options.review.clock_time(time_s) if options else None
    return clock.isoformat(" ", "milliseconds") if clock else ""


def _format_interval(times: FrameTimes, first: int, last: int) -> tuple[int, int, str, str]:
    return first, last, f"{times.starts[first]:.4f}", f"{times.ends[last]:.4f}"


def _make_unique(stem: str, taken: set[str]) -> str:
    """Number a name that is already in `taken`, ignoring case, and add it there."""
    name, repeat = stem, 1
    while name.casefold() in taken:
        repeat += 1
        name = f"{stem}_{repeat}"
    taken.add(name.casefold())
    return name
