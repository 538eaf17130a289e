"""Why a recording failed in a study's analysis, noted in a hidden file where its review would go.

Many causes show only when a recording is read through, which the study's view does not do.
"""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...review.storage.folder import relative_path
from ...signals.store import SIGNALS_FILE
from ...utils.errors import LidwatchError
from ...utils.files import atomic_write
from ..drive import Drive
from ..summary_cache import Signature, stat_signature
from .request import RecordingFailed, RecordingOutcome


def record_outcome(outcome: RecordingOutcome, out: Path | None) -> None:
    """Where nothing can be written, the command's own output is all there is."""
    with suppress(LidwatchError, OSError):
        note = _note_of(outcome.path, out)
        if not isinstance(outcome, RecordingFailed):
            note.unlink(missing_ok=True)
        elif footage := _footage(outcome.path):
            with atomic_write(note) as draft:
                stored = {"footage": footage, "message": outcome.message}
                draft.write_text(json.dumps(stored), "utf-8")


def with_recorded_failure(drive: Drive, out: Path | None) -> Drive:
    """A note holds until the recording changes, or more of it is analysed."""
    if drive.failure or drive.pending or not drive.needs_analysis:
        return drive
    with suppress(OSError, ValueError, LookupError, TypeError):
        note = _note_of(drive.recording, out)
        stored = json.loads(note.read_bytes())
        signals = drive.review and stat_signature(drive.review / SIGNALS_FILE)
        overtaken = signals and signals[1] > note.stat().st_mtime_ns
        if stored["footage"] == _footage(drive.recording) and not overtaken:
            return replace(drive, failure=str(stored["message"]))
    return drive


def _note_of(recording: Path, out: Path | None) -> Path:
    place = out or recording.parent
    key = hashlib.sha256(os.fsencode(relative_path(recording, place))).hexdigest()[:16]
    return place / f".lidwatch-failed-{key}.json"


def _footage(recording: Path) -> Signature:
    """Its size and time, which are the same from every machine."""
    return (stat_signature(recording) or [])[:2]
