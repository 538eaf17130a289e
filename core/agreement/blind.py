"""The second reviewer's labels: a review of its own, in a subfolder, with no model under it."""

import os
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import LidwatchError, explained
from ..events.runs import Mark
from ..eyes.states import EyeState, ModelStates, Span
from ..queue.spans import spans_of
from ..review.corrections import Edit, Stroke
from ..review.ledger import Ledger
from ..review.review import Review
from ..review.settings import Settings
from ..review.snapshot import BLIND_NAME, Snapshot
from ..review.storage.folder import is_review, recording_of, relative_path
from ..review.storage.log import Log
from ..review.trim import trimmed
from ..signals.signals import Signals
from ..signals.store import load_signals
from ..system.arrays_file import DamagedFileError


class BlindReview(Review):
    """Of the review above it, it takes only the measurements, recording, trim and clock."""

    def __init__(self, folder: Path, read_only: bool) -> None:
        self.main_folder = folder.resolve().parent
        about, signals = Log(self.main_folder).about(), self._measurements()
        super().__init__(folder, read_only)
        try:
            if about:
                if about.fingerprint != self.about.fingerprint:
                    raise LidwatchError(f"{folder}: these labels are of other footage")
                self.recording_path = recording_of(self.main_folder, about)
            self._follow_trim_and_clock()
            self.adopt(signals or self.signals, self.model)
        except LidwatchError:
            self.close()
            raise

    @property
    def labelled(self) -> NDArray[np.bool_]:
        """The frames that the second reviewer has given a state, which may be unknown."""
        codes = self._findings.codes
        # Confirming or resizing a blink also pins the gaps that it bridges, unlabelled or not.
        gaps = codes == Mark.CONFIRMED + EyeState.UNKNOWN
        gaps |= codes == Mark.RESHAPED + EyeState.UNKNOWN
        return (codes != 0) & ~gaps

    @property
    def labelled_frames(self) -> int:
        return int(np.count_nonzero(self.labelled))

    @property
    def up_to_date(self) -> bool:
        return True

    @property
    def notices(self) -> list[str]:
        return [*self.about.warnings, *self._about_trim()]

    def adopt(
        self, signals: Signals, model: ModelStates, earlier: ModelStates | None = None
    ) -> None:
        """Takes the measurements, less the eye net's opinion, and never any states."""
        no_opinion = np.full_like(signals.closed_score, np.nan)
        unknown = ModelStates.unknown(len(self.times))
        super().adopt(replace(signals, closed_score=no_opinion), unknown)

    def reload(self) -> None:
        self._follow_trim_and_clock()
        self.adopt(self._measurements() or self.signals, self.model)

    def configure(self, settings: Settings) -> None:
        raise LidwatchError(f"{self.name}: the analysis cannot be steered while labelling blind")

    def trim(self, first: int = 0, last: int | None = None) -> None:
        raise LidwatchError(f"{self.name}: the trim is the first review's, so change it there")

    def set_clock(self, start: datetime | None) -> None:
        raise LidwatchError(f"{self.name}: the clock is the first review's, so change it there")

    def _measurements(self) -> Signals | None:
        """Their loss must not keep anyone from the labels."""
        with suppress(DamagedFileError):
            return load_signals(self.main_folder)
        return None

    def _follow_trim_and_clock(self) -> None:
        if not is_review(self.main_folder):
            return
        main = Ledger(Log(self.main_folder), len(self.times))
        self.kept = self._ledger.kept = main.kept
        self._ledger.clock_start = main.clock_start
        self._show_clock()
        self._show_corrections()
        self._show_ratings_and_notes()

    def rest_is_open(self, first: int, last: int) -> Span:
        """Label as open whatever in the range has no label yet."""
        first, last = self._span(first, last)
        unlabelled = trimmed(~self.labelled, self.kept, False)
        strokes = tuple(
            Stroke(first + a, first + b, Mark.SET + EyeState.OPEN)
            for a, b in spans_of(unlabelled[first : last + 1]).tolist()
        )
        if not strokes:
            raise LidwatchError(f"{self.name}: frames {first} to {last} all have a label already")
        return self.apply(lambda _: Edit("Set the rest open", strokes))


def is_blind(review: Snapshot) -> bool:
    return is_blind_folder(review.folder)


def is_blind_folder(folder: Path) -> bool:
    return folder.absolute().name == BLIND_NAME


def has_blind(folder: Path) -> bool:
    return is_review(folder / BLIND_NAME) and not _leads_out(folder / BLIND_NAME)


def open_folder(folder: Path, read_only: bool = False) -> Review:
    """Open a review folder of either kind, so that a blind one stays blind."""
    resolved = folder.resolve()
    if is_blind_folder(resolved):
        return BlindReview.open(resolved, read_only)
    return Review.open(folder, read_only)


def prepare_blind(review: Snapshot) -> Path:
    """The folder of the blind labels, with an empty review in it if there was none."""
    if is_blind(review):
        return review.folder
    folder = review.folder / BLIND_NAME
    if _leads_out(folder):
        raise LidwatchError(f"{folder}: is a link out of the review; delete it, or copy the labels")
    log = Log(folder)
    if log.about() is None:
        with explained(folder, "create the blind review"):
            folder.mkdir(exist_ok=True)
        about = replace(review.about, path=relative_path(review.recording_path, folder))
        log.create(about, review.times)
    return folder


def _leads_out(folder: Path) -> bool:
    return os.path.realpath(folder) != str(folder.parent.resolve() / folder.name)
