"""Stretches of a recording as MP4 clips that are exact to the frame, with a table of them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import LidwatchError, explained
from ..jobs import Job, Progress
from ..video.recording import Recording
from ..video.times import FrameTimes, timecode
from ..video.writer import VideoWriter
from .csv_file import table_paths, write_table

LEAD_S = 2.0
NAME_BYTES, LABEL_BYTES = 120, 60
SPAN_COLUMNS = ("start_frame", "end_frame", "start_s", "end_s")
HEADER = ("file", "kind", *SPAN_COLUMNS, *(f"clip_{column}" for column in SPAN_COLUMNS))


@dataclass(frozen=True)
class Clip:
    """The frames of an event or a range, both ends included."""

    first: int
    last: int
    label: str


@dataclass(frozen=True)
class Cut:
    """A clip with its lead-in and lead-out, and its file."""

    clip: Clip
    first: int
    last: int
    path: Path


@dataclass(frozen=True)
class ClipPlan:
    recording: Recording
    cuts: tuple[Cut, ...]
    index_path: Path
    lead_in_s: float
    lead_out_s: float

    @property
    def paths(self) -> list[Path]:
        """Every file that `write_clips` writes: the clips, the index and its origin."""
        return [*(cut.path for cut in self.cuts), *table_paths(self.index_path)]

    def leftovers(self) -> list[Path]:
        """This recording's clips from earlier exports, which the new index will not list."""
        prefix, planned = self.index_path.name.removesuffix("clips.csv"), set(self.paths)
        clips = self.index_path.parent.glob("*.mp4")
        return sorted(c for c in clips if c.name.startswith(prefix) and c not in planned)


def plan_clips(
    recording: Recording,
    clips: Iterable[Clip],
    folder: Path,
    lead_in_s: float = LEAD_S,
    lead_out_s: float = LEAD_S,
) -> ClipPlan:
    """Settle frames and names, in order of time. Writes nothing."""
    source, times = recording.path, recording.times
    if not (0 <= lead_in_s < np.inf and 0 <= lead_out_s < np.inf):
        raise LidwatchError(f"{source}: a clip's lead-in and lead-out must be 0 seconds or more")
    # Cameras reuse names, so the fingerprint keeps two recordings apart in one folder.
    prefix = f"{_file_safe(source.stem, NAME_BYTES) or 'video'}-{recording.fingerprint[:6]}"
    cuts: list[Cut] = []
    taken: set[str] = set()
    for clip in sorted(clips, key=lambda clip: (clip.first, clip.last)):
        if not 0 <= clip.first <= clip.last < len(times):
            raise LidwatchError(
                f"{source}: cannot cut frames {clip.first} to {clip.last}: "
                f"it has frames 0 to {len(times) - 1}"
            )
        first = times.frame_at(times.starts[clip.first] - lead_in_s)
        last = int(np.searchsorted(times.starts, times.ends[clip.last] + lead_out_s - 1e-6)) - 1
        start = "{}h{}m{}s".format(*timecode(times.starts[clip.first]).split(":"))
        stem = f"{prefix}_{start}_{_file_safe(clip.label, LABEL_BYTES) or 'clip'}"
        name, repeat = stem, 1
        while name.casefold() in taken:
            repeat += 1
            name = f"{stem}_{repeat}"
        taken.add(name.casefold())
        cuts.append(Cut(clip, first, last, folder / f"{name}.mp4"))
    plan = ClipPlan(recording, tuple(cuts), folder / f"{prefix}_clips.csv", lead_in_s, lead_out_s)
    with explained(folder, "write"):
        if folder.is_file():
            raise LidwatchError(f"{folder}: cannot write clips there: it is a file, not a folder")
    for path in plan.paths:
        with explained(path, "write"):
            if path.exists() and path.samefile(source):
                raise LidwatchError(f"{path}: is the recording itself; choose another folder")
    return plan


def write_clips(plan: ClipPlan, origin: Mapping[str, object]) -> Job[list[Path]]:
    """Overwrites `plan.paths`. If it is stopped, finished clips stay, with no index."""
    recording, times = plan.recording, plan.recording.times
    done, total = 0, sum(cut.last - cut.first + 1 for cut in plan.cuts)
    with recording.reader() as reader:
        for cut in plan.cuts:
            size = recording.width, recording.height
            with VideoWriter(cut.path, *size, synthetic=recording.synthetic) as writer:
                for frame in range(cut.first, cut.last + 1):
                    yield Progress("Exporting clips", done, total)
                    writer.write(reader.frame(frame), times.starts[frame], times.durations[frame])
                    done += 1
                # An earlier index would describe a clip that is about to be replaced.
                for stale in table_paths(plan.index_path):
                    with explained(stale, "replace"):
                        stale.unlink(missing_ok=True)
    rows = (
        (
            cut.path.name,
            cut.clip.label,
            *_span(times, cut.clip.first, cut.clip.last),
            *_span(times, cut.first, cut.last),
        )
        for cut in plan.cuts
    )
    leads = {"lead_in_s": plan.lead_in_s, "lead_out_s": plan.lead_out_s}
    write_table(plan.index_path, HEADER, rows, {**origin, "clips": leads})
    return plan.paths


def _span(times: FrameTimes, first: int, last: int) -> tuple[int, int, str, str]:
    return first, last, f"{times.starts[first]:.4f}", f"{times.ends[last]:.4f}"


def _file_safe(text: str, max_bytes: int) -> str:
    """Legal on every system, not hidden, and with no first sign that starts a formula."""
    name = re.sub(r'[\s<>:"/\\|?*\x00-\x1f\ud800-\udfff]+', "_", text).lstrip("._=+-@")
    return name.encode()[:max_bytes].decode(errors="ignore").rstrip("._")
