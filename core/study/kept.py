"""summary.json.gz: a review's digest, with the state of everything that it was worked out from.

It only saves time. One that is missing, damaged, out of date or cannot be written is passed over.
"""

import base64
import gzip
import json
import os
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..errors import MALFORMED, LidwatchError
from ..eyes.store import STATES_FILE
from ..jobs import Job, finish
from ..model_store.store import ModelStore
from ..review.review import Review
from ..review.storage.folder import recording_of
from ..review.storage.log import FILE_NAME, About, Log
from ..signals.store import SIGNALS_FILE
from ..sleepiness import ors
from ..sources.kinds import is_several_files
from ..system.files import is_irregular, replacing
from ..video.recording import fingerprint_of
from .figures import WAITING, Digest, Figures

SUMMARY_FILE = "summary.json.gz"
FORMAT_VERSION = 1
"""Raise it when a figure or the queue comes to be worked out in another way."""
MOST_BYTES = 8_000_000
"""Unpacked. It is room for a queue of well over 100,000 items."""
DAMAGE = OSError, EOFError, zlib.error, *MALFORMED

State = list[Any]


@dataclass(frozen=True, eq=False)
class StoredSummary:
    digest: Digest
    about: About
    files: State
    models: State | None
    """None if the review uses no trained predictor."""
    footage: State | None
    """None if the recording was not there."""
    replaced: bool
    """Other footage is now where the recording was."""

    @classmethod
    def work_out(cls, folder: Path) -> Job[Self]:
        # The states are taken first: a change made meanwhile then outdates the result.
        files, models = _files(folder), _models()
        with Review.open(folder, read_only=True) as review:
            return (yield from cls.of(review, files, models))

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        if is_irregular(path := folder / SUMMARY_FILE):
            return None
        with suppress(*DAMAGE), gzip.open(path) as file:
            stored = json.loads(file.read(MOST_BYTES))
            waiting = np.frombuffer(base64.b64decode(stored["waiting"]), WAITING)
            digest = Digest(Figures(**stored["figures"]), waiting, stored["origin"])
            states = (stored[name] for name in ("files", "models", "footage", "replaced"))
            return cls(digest, About.from_json(stored["about"]), *states)
        return None

    def save(self, folder: Path) -> None:
        stored = vars(self) | {
            "about": asdict(self.about),
            "figures": asdict(self.digest.figures),
            "waiting": base64.b64encode(self.digest.waiting.tobytes()).decode(),
            "origin": self.digest.origin,
        }
        del stored["digest"]
        # A review that has just been deleted must not be made anew to hold this.
        with suppress(LidwatchError), replacing(folder / SUMMARY_FILE, make_folder=False) as draft:
            draft.write_bytes(gzip.compress(json.dumps(stored).encode()))

    def holds(self, folder: Path, recording: Path) -> bool:
        return (
            self.files == _files(folder)
            and self.footage == mark(recording)
            and (self.models is None or self.models == _models())
        )

    @classmethod
    def of(cls, review: Review, files: State, models: State) -> Job[Self]:
        about, path = review.about, recording_of(review.folder, review.about)
        footage, replaced = mark(path), False
        if footage and about.has_video and not is_several_files(path):
            with suppress(LidwatchError):
                replaced = fingerprint_of(path) != about.fingerprint
        digest = yield from Digest.of(review)
        return cls(digest, about, files, models if review.predictions else None, footage, replaced)


def keep_summary(review: Review) -> None:
    """For a review that is open for editing, and so cannot have been changed by anyone else."""
    folder, kept = review.folder, StoredSummary.load(review.folder)
    with suppress(LidwatchError):
        holds = kept and kept.holds(folder, recording_of(folder, review.about))
        if not (holds or review.read_only):
            finish(StoredSummary.of(review, _files(folder), _models())).save(folder)


def mark(path: Path | str) -> State | None:
    """Results are replaced and never rewritten, so the file's number tells where a clock cannot."""
    try:
        status = os.stat(path)  # noqa: PTH116 (several thousand calls as a study opens)
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ino]


def _files(folder: Path) -> State:
    """With the log's end, as an edit may change neither its size nor, on some disks, its time."""
    marks = [mark(f"{folder}{os.sep}{name}") for name in (FILE_NAME, SIGNALS_FILE, STATES_FILE)]
    return [FORMAT_VERSION, _lidwatch(), ors.VERSION, Log(folder).end(), *marks]


def _models() -> State:
    with suppress(OSError):
        return [[path.name, mark(path)] for path in sorted(ModelStore().folder.iterdir())]
    return []


@cache
def _lidwatch() -> str:
    return version("lidwatch")
