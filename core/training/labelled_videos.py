"""Read the labels of the two sets of clips that the eye net and the temporal model learn from.

`closures/truth.csv` lists closures, looks down and yawns. `blinks/` is laid out like the ZJU
Eyeblink set. Both name the person in each clip, so that they can be split by person.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..signals import Mask, Seconds
from ..utils import is_relative_name
from ..utils.tables import InputRow, read_table

ROUNDING_S = 0.002
PERSON_DIGITS = 6
FOLDS_FILE = "folds.json"
"""In a folder of held-out eye nets: for each person, the file of the net that has not seen them."""

TimeInterval = tuple[float, float]


@dataclass(frozen=True, eq=False)
class LabelledVideo:
    """A clip, its person, and its labelled intervals in seconds, by kind.

    The kinds in `closures/` are closure, look_down, yawn, hidden, unsure and awake. In `blinks/`
    they are labelled, blink and closed, and an interval ends as its last frame begins.
    """

    path: Path
    person: str
    labels: dict[str, list[TimeInterval]]

    def intervals(self, *kinds: str) -> list[TimeInterval]:
        return [interval for kind in kinds for interval in self.labels.get(kind, ())]

    def within(self, times_s: Seconds, *kinds: str, margin_s: float = -ROUNDING_S) -> Mask:
        """Mark the times that are `margin_s` inside an interval, or in its middle third."""
        inside = np.zeros(len(times_s), bool)
        for start, end in self.intervals(*kinds):
            margin = min(margin_s, (end - start) / 3)
            inside |= (times_s >= start + margin) & (times_s <= end - margin)
        return inside


def read_closure_videos(folder: Path) -> list[LabelledVideo]:
    """Read `truth.csv`."""
    videos: dict[str, LabelledVideo] = {}
    for row in _read_rows(folder / "truth.csv", "file", "person", "kind", "start_s", "end_s"):
        file = row.text("file")
        video = videos.setdefault(file, LabelledVideo(folder / file, row.text("person"), {}))
        if not row.is_missing("start_s"):
            interval = _read_interval(row, "start_s", "end_s")
            video.labels.setdefault(row.text("kind"), []).append(interval)
    return list(videos.values())


def read_blink_videos(folder: Path) -> list[LabelledVideo]:
    """Read `clips.csv` and `blinks.csv`."""
    labels: dict[str, dict[str, list[TimeInterval]]] = defaultdict(lambda: defaultdict(list))
    kinds = {"blink": ("first_s", "last_s"), "closed": ("closed_first_s", "closed_last_s")}
    for row in _read_rows(folder / "blinks.csv", "clip", *kinds["blink"], *kinds["closed"]):
        for kind, (first, last) in kinds.items():
            if kind == "blink" or not row.is_missing(first):
                labels[row.text("clip")][kind].append(_read_interval(row, first, last))
    videos = []
    for row in _read_rows(folder / "clips.csv", "file", "labelled_from_s", "labelled_to_s"):
        if not is_relative_name(file := row.text("file")):
            raise row.error(f"{file[:80]!r} is not a relative path to a video")
        path, labelled = folder / file, _read_interval(row, "labelled_from_s", "labelled_to_s")
        clip_labels = {**labels[path.stem], "labelled": [labelled]}
        videos.append(LabelledVideo(path, path.stem[:PERSON_DIGITS], clip_labels))
    return videos


def assign_folds(videos: Sequence[LabelledVideo], folds: int) -> dict[str, int]:
    """Deal the people into folds, so that each gets its share of every kind of label."""

    def labels_of(person: str) -> list[bool]:
        own = [video for video in videos if video.person == person]
        return [any(v.intervals(kind) for v in own) for kind in ("blink", "look_down", "closure")]

    people = sorted(sorted({video.person for video in videos}), key=labels_of)
    return {person: number % folds for number, person in enumerate(people)}


def _read_interval(row: InputRow, first: str, last: str) -> TimeInterval:
    start_s, end_s = row.seconds(first), row.seconds(last)
    if end_s < start_s:
        raise row.error(f"{last} is before {first}")
    return start_s, end_s


def _read_rows(path: Path, *columns: str) -> list[InputRow]:
    return list(read_table(path, set(columns).issubset, expected=", ".join(columns)))
