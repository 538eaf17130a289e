"""Record why a recording failed in a batch, in a hidden file where its review would go.

Many causes show only when a recording is read through, which the study page does not do.
"""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from ...review.storage import is_review, relative_path
from ...signals import SIGNALS_FILE
from ...utils import MALFORMED, LidwatchError, atomic_write
from ..drive import Drive
from ..summary_cache import Signature, stat_signature
from .request import RecordingFailed, RecordingOutcome


class _Failure(msgspec.Struct):
    """The contents of a failure file."""

    footage: list[int]
    """The recording's size and modification time when it failed."""
    message: str


def record_outcome(outcome: RecordingOutcome, out: Path | None) -> None:
    """Save a failure, or clear it after a success. Write errors are ignored."""
    if is_review(outcome.path):
        return
    with suppress(LidwatchError, OSError):
        file = _failure_file(outcome.path, out)
        if not isinstance(outcome, RecordingFailed):
            file.unlink(missing_ok=True)
        elif footage := _footage_signature(outcome.path):
            with atomic_write(file) as draft:
                stored = msgspec.structs.asdict(_Failure(footage, outcome.message))
                draft.write_text(json.dumps(stored), "utf-8")


def with_recorded_failure(drive: Drive, out: Path | None) -> Drive:
    """Return the drive with its recorded failure, if that still applies.

    It applies until the recording changes, or more of it is analysed.
    """
    if drive.failure or drive.pending or not drive.needs_analysis:
        return drive
    with suppress(OSError, *MALFORMED):
        file = _failure_file(drive.recording, out)
        stored = msgspec.convert(json.loads(file.read_bytes()), _Failure)
        signals = drive.review and stat_signature(drive.review / SIGNALS_FILE)
        analysed_since = signals and signals[1] > file.stat().st_mtime_ns
        if stored.footage == _footage_signature(drive.recording) and not analysed_since:
            return replace(drive, failure=stored.message)
    return drive


def _failure_file(recording: Path, out: Path | None) -> Path:
    folder = out or recording.parent
    key = hashlib.sha256(os.fsencode(relative_path(recording, folder))).hexdigest()[:16]
    return folder / f".lidwatch-failed-{key}.json"


def _footage_signature(recording: Path) -> Signature:
    """Return a recording's size and modification time, which are the same on every machine."""
    return (stat_signature(recording) or [])[:2]
