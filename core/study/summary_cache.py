"""Cache a review's summary in summary.json.gz, with signatures of the files behind it.

The cache only saves time. If it is missing, damaged, outdated or unwritable, it is ignored.
"""

import base64
import gzip
import json
import os
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..eyes import STATES_FILE
from ..review import ModelStore, Review, ReviewState, installed_models
from ..review.queue import ITEM_KINDS
from ..review.storage import LOG_FILE, RecordingInfo, ReviewLog, locate_recording
from ..signals import SIGNALS_FILE
from ..sleepiness import ors
from ..utils import (
    MALFORMED,
    Job,
    LidwatchError,
    atomic_write,
    finish,
    is_irregular,
    lidwatch_version,
)
from ..video.sources import fingerprint_file, is_several_files
from .metrics import QUEUE_ROW, DriveMetrics, DriveSummary
from .timeline import DriveTimeline

SUMMARY_FILE = "summary.json.gz"
FORMAT_VERSION = 4
"""Raise it when a metric or the queue is computed differently, to outdate every cache."""
MAX_BYTES = 8_000_000
"""The limit after decompression, which is room for well over 100,000 queue items."""
GZIP_WBITS = 16 + zlib.MAX_WBITS
READ_ERRORS = OSError, EOFError, zlib.error, *MALFORMED

Signature = list[Any]
"""Values that change whenever a file does."""


@dataclass(frozen=True, eq=False)
class CachedSummary:
    """A review's summary, with what is needed to tell whether it is still valid."""

    summary: DriveSummary
    recording_info: RecordingInfo
    files: Signature
    """The signature of the review's own files."""
    models: Signature | None
    """The signature of the model store, or None if the review uses no trained predictor."""
    footage: Signature | None
    """The signature of the recording, or None if it was missing."""
    replaced: bool
    """Whether a different recording is now at the recording's path."""

    @classmethod
    def compute(cls, folder: Path) -> Job[Self]:
        """Open the review in `folder` read-only, and summarise it."""
        # The signatures are taken first, so that a change made meanwhile outdates the result.
        files, models = _files_signature(folder), _models_signature()
        with Review.open(folder, read_only=True) as review:
            return (yield from cls.from_review(review.state, files, models))

    @classmethod
    def from_review(cls, review: ReviewState, files: Signature, models: Signature) -> Job[Self]:
        """Summarise a review, given the signatures from when it was read."""
        info = review.recording_info
        path = locate_recording(review.folder, info)
        footage, replaced = stat_signature(path), False
        if footage and info.has_video and not is_several_files(path):
            with suppress(LidwatchError):
                replaced = fingerprint_file(path) != info.fingerprint
        summary = yield from DriveSummary.compute(review)
        return cls(summary, info, files, models if review.predictions else None, footage, replaced)

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """Read a review's cache, or return None if it cannot be. Check it with `is_valid`."""
        if is_irregular(path := folder / SUMMARY_FILE):
            return None
        with suppress(*READ_ERRORS), path.open("rb") as file:
            # Several times as quick as `gzip.open`, for the thousand small files of a study.
            unpacker = zlib.decompressobj(GZIP_WBITS)
            stored = json.loads(unpacker.decompress(file.read(MAX_BYTES), MAX_BYTES))
            if not unpacker.eof:  # Cut short, so its checksum is unchecked.
                return None
            unreviewed = np.frombuffer(base64.b64decode(stored["waiting"]), QUEUE_ROW)
            metrics = DriveMetrics(**stored["figures"])
            timeline = DriveTimeline.from_json(stored["timeline"]) if stored["timeline"] else None
            return cls(
                DriveSummary(metrics, unreviewed, stored["origin"], timeline),
                RecordingInfo.from_json(stored["about"]),
                stored["files"],
                stored["models"],
                stored["footage"],
                stored["replaced"],
            )
        return None

    def save(self, folder: Path) -> None:
        """Write the cache into a review's folder, if that is possible."""
        stored = {
            "figures": asdict(self.summary.metrics),
            "waiting": base64.b64encode(self.summary.unreviewed.tobytes()).decode(),
            "origin": self.summary.provenance,
            "timeline": self.summary.timeline and self.summary.timeline.to_json(),
            "about": asdict(self.recording_info),
            "files": self.files,
            "models": self.models,
            "footage": self.footage,
            "replaced": self.replaced,
        }
        # A review that has just been deleted must not be created again to hold this.
        with (
            suppress(LidwatchError),
            atomic_write(folder / SUMMARY_FILE, make_folder=False) as draft,
        ):
            draft.write_bytes(gzip.compress(json.dumps(stored).encode()))

    def is_valid(self, folder: Path, recording: Path, quick: bool = False) -> bool:
        """Return whether the review, the recording and the models are all unchanged.

        `quick` does not open the log, so it misses an edit that left the log's mtime as it was.
        """
        return (
            (
                self.files[:-1] == _stat_files(folder)
                if quick
                else self.files == _files_signature(folder)
            )
            and self.footage == stat_signature(recording)
            and (self.models is None or self.models == _models_signature())
        )


def update_summary_cache(review: Review) -> None:
    """Bring the cache of an open review up to date.

    A read-only review is skipped, because another program may have changed it since it was read.
    """
    if review.read_only:
        return
    folder, state = review.folder, review.state
    cached = CachedSummary.load(folder)
    with suppress(LidwatchError):
        if not (cached and cached.is_valid(folder, locate_recording(folder, state.recording_info))):
            job = CachedSummary.from_review(state, _files_signature(folder), _models_signature())
            finish(job).save(folder)


def stat_signature(path: Path | str) -> Signature | None:
    """Return a file's size, mtime and inode, or None if it cannot be read.

    The inode detects a replaced file when the mtime is too coarse.
    """
    try:
        status = os.stat(path)  # noqa: PTH116 (several thousand calls as a study opens)
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ino]


def _files_signature(folder: Path) -> Signature:
    """Return the signature of a review's files, and of the code that summarises them.

    It includes the log's last entry, as an edit may change neither the log's size nor its mtime.
    """
    return [*_stat_files(folder), ReviewLog(folder).last_entry()]


def _stat_files(folder: Path) -> Signature:
    signatures = [
        stat_signature(f"{folder}{os.sep}{name}") for name in (LOG_FILE, SIGNALS_FILE, STATES_FILE)
    ]
    return [
        FORMAT_VERSION,
        lidwatch_version(),
        ors.VERSION,
        installed_models(),
        list(ITEM_KINDS),  # The cached queue holds indices into this.
        *signatures,
    ]


def _models_signature() -> Signature:
    with suppress(OSError):
        return [[path.name, stat_signature(path)] for path in sorted(ModelStore().folder.iterdir())]
    return []
