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

from ..eyes.store import STATES_FILE
from ..review.model_store import ModelStore
from ..review.review import Review
from ..review.storage.folder import locate_recording
from ..review.storage.log import LOG_FILE, RecordingInfo, ReviewLog
from ..signals.store import SIGNALS_FILE
from ..sleepiness import ors
from ..utils.errors import MALFORMED, LidwatchError
from ..utils.files import atomic_write, is_irregular
from ..utils.jobs import Job, finish
from ..video.recording import fingerprint_file
from ..video.sources.kinds import is_several_files
from .metrics import QUEUE_ROW, DriveMetrics, DriveSummary

SUMMARY_FILE = "summary.json.gz"
FORMAT_VERSION = 1
"""Raise it when a figure or the queue comes to be worked out in another way."""
MAX_BYTES = 8_000_000
"""Unpacked. It is room for a queue of well over 100,000 items."""
READ_ERRORS = OSError, EOFError, zlib.error, *MALFORMED

Signature = list[Any]


@dataclass(frozen=True, eq=False)
class CachedSummary:
    summary: DriveSummary
    about: RecordingInfo
    files: Signature
    models: Signature | None
    """None if the review uses no trained predictor."""
    footage: Signature | None
    """None if the recording was not there."""
    replaced: bool
    """Other footage is now where the recording was."""

    @classmethod
    def compute(cls, folder: Path) -> Job[Self]:
        # The states are taken first: a change made meanwhile then outdates the result.
        files, models = _files_signature(folder), _models_signature()
        with Review.open(folder, read_only=True) as review:
            return (yield from cls.from_review(review, files, models))

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        if is_irregular(path := folder / SUMMARY_FILE):
            return None
        with suppress(*READ_ERRORS), gzip.open(path) as file:
            stored = json.loads(file.read(MAX_BYTES))
            waiting = np.frombuffer(base64.b64decode(stored["waiting"]), QUEUE_ROW)
            digest = DriveSummary(DriveMetrics(**stored["figures"]), waiting, stored["origin"])
            states = (stored[name] for name in ("files", "models", "footage", "replaced"))
            return cls(digest, RecordingInfo.from_json(stored["about"]), *states)
        return None

    def save(self, folder: Path) -> None:
        stored = vars(self) | {
            "about": asdict(self.about),
            "figures": asdict(self.summary.metrics),
            "waiting": base64.b64encode(self.summary.unreviewed.tobytes()).decode(),
            "origin": self.summary.provenance,
        }
        del stored["digest"]
        # A review that has just been deleted must not be made anew to hold this.
        with (
            suppress(LidwatchError),
            atomic_write(folder / SUMMARY_FILE, make_folder=False) as draft,
        ):
            draft.write_bytes(gzip.compress(json.dumps(stored).encode()))

    def is_valid(self, folder: Path, recording: Path) -> bool:
        return (
            self.files == _files_signature(folder)
            and self.footage == stat_signature(recording)
            and (self.models is None or self.models == _models_signature())
        )

    @classmethod
    def from_review(cls, review: Review, files: Signature, models: Signature) -> Job[Self]:
        about, path = review.about, locate_recording(review.folder, review.about)
        footage, replaced = stat_signature(path), False
        if footage and about.has_video and not is_several_files(path):
            with suppress(LidwatchError):
                replaced = fingerprint_file(path) != about.fingerprint
        digest = yield from DriveSummary.compute(review)
        return cls(digest, about, files, models if review.predictions else None, footage, replaced)


def update_summary_cache(review: Review) -> None:
    """For a review that is open for editing, and so cannot have been changed by anyone else."""
    folder, kept = review.folder, CachedSummary.load(review.folder)
    with suppress(LidwatchError):
        holds = kept and kept.is_valid(folder, locate_recording(folder, review.about))
        if not (holds or review.read_only):
            finish(
                CachedSummary.from_review(review, _files_signature(folder), _models_signature())
            ).save(folder)


def stat_signature(path: Path | str) -> Signature | None:
    """Results are replaced and never rewritten, so the file's number tells where a clock cannot."""
    try:
        status = os.stat(path)  # noqa: PTH116 (several thousand calls as a study opens)
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ino]


def _files_signature(folder: Path) -> Signature:
    """With the log's end, as an edit may change neither its size nor, on some disks, its time."""
    marks = [
        stat_signature(f"{folder}{os.sep}{name}") for name in (LOG_FILE, SIGNALS_FILE, STATES_FILE)
    ]
    return [
        FORMAT_VERSION,
        _lidwatch_version(),
        ors.VERSION,
        ReviewLog(folder).last_entry(),
        *marks,
    ]


def _models_signature() -> Signature:
    with suppress(OSError):
        return [[path.name, stat_signature(path)] for path in sorted(ModelStore().folder.iterdir())]
    return []


@cache
def _lidwatch_version() -> str:
    return version("lidwatch")
