"""The second reviewer's labels: a review of its own, in a subfolder, with no model under it."""

import os
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..events.runs import LabelSource
from ..eyes.states import EyeState, Interval, ModelStates
from ..signals.signals import Signals
from ..signals.store import load_signals
from ..utils.arrays_file import DamagedFileError
from ..utils.errors import LidwatchError, wrap_os_error
from .corrections import Edit, LabelInterval
from .log_replay import LogReplay
from .queue.spans import spans_of
from .review import Review
from .settings import AnalysisSettings
from .state import BLIND_FOLDER, ReviewState
from .storage.folder import is_review, locate_recording, relative_path
from .storage.log import ReviewLog
from .trim import fill_outside


class BlindReview(Review):
    """Of the review above it, it takes only the measurements, recording, trim and clock."""

    def __init__(self, folder: Path, read_only: bool) -> None:
        self.main_folder = folder.resolve().parent
        about, signals = ReviewLog(self.main_folder).recording_info(), self._measurements()
        super().__init__(folder, read_only)
        try:
            if about:
                if about.fingerprint != self.about.fingerprint:
                    raise LidwatchError(f"{folder}: these labels are of other footage")
                self.recording_path = locate_recording(self.main_folder, about)
            self._follow_trim_and_clock()
            self.show_results(signals or self.signals, self.model)
        except LidwatchError:
            self.close()
            raise

    @property
    def labelled(self) -> NDArray[np.bool_]:
        """The frames that the second reviewer has given a state, which may be unknown."""
        codes = self._findings.codes
        # Confirming or resizing a blink also pins the gaps that it bridges, unlabelled or not.
        gaps = codes == LabelSource.CONFIRMED + EyeState.UNKNOWN
        gaps |= codes == LabelSource.RESHAPED + EyeState.UNKNOWN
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

    def show_results(
        self, signals: Signals, model: ModelStates, earlier: ModelStates | None = None
    ) -> None:
        """Takes the measurements, less the eye net's opinion, and never any states."""
        no_opinion = np.full_like(signals.closed_score, np.nan)
        unknown = ModelStates.unknown(len(self.times))
        super().show_results(replace(signals, closed_score=no_opinion), unknown)

    def reload(self) -> None:
        self._follow_trim_and_clock()
        self.show_results(self._measurements() or self.signals, self.model)

    def configure(self, settings: AnalysisSettings) -> None:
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
        main = LogReplay(ReviewLog(self.main_folder), len(self.times))
        self.kept = self._ledger.trim_range = main.trim_range
        self._ledger.clock_start = main.clock_start
        self._show_clock()
        self._show_corrections()
        self._show_ratings_and_notes()

    def label_rest_open(self, first: int, last: int) -> Interval:
        """Label as open whatever in the range has no label yet."""
        first, last = self._span(first, last)
        unlabelled = fill_outside(~self.labelled, self.kept, False)
        strokes = tuple(
            LabelInterval(first + a, first + b, LabelSource.SET + EyeState.OPEN)
            for a, b in spans_of(unlabelled[first : last + 1]).tolist()
        )
        if not strokes:
            raise LidwatchError(f"{self.name}: frames {first} to {last} all have a label already")
        return self.apply(lambda _: Edit("Set the rest open", strokes))


def is_blind(review: ReviewState) -> bool:
    return is_blind_folder(review.folder)


def is_blind_folder(folder: Path) -> bool:
    return folder.absolute().name == BLIND_FOLDER


def has_blind_review(folder: Path) -> bool:
    return is_review(folder / BLIND_FOLDER) and not _leads_out(folder / BLIND_FOLDER)


def open_folder(folder: Path, read_only: bool = False) -> Review:
    """Open a review folder of either kind, so that a blind one stays blind."""
    resolved = folder.resolve()
    if is_blind_folder(resolved):
        return BlindReview.open(resolved, read_only)
    return Review.open(folder, read_only)


def prepare_blind_review(review: ReviewState) -> Path:
    """The folder of the blind labels, with an empty review in it if there was none."""
    if is_blind(review):
        return review.folder
    folder = review.folder / BLIND_FOLDER
    if _leads_out(folder):
        raise LidwatchError(f"{folder}: is a link out of the review; delete it, or copy the labels")
    log = ReviewLog(folder)
    if log.recording_info() is None:
        with wrap_os_error(folder, "create the blind review"):
            folder.mkdir(exist_ok=True)
        about = replace(review.recording_info, path=relative_path(review.recording_path, folder))
        log.create(about, review.times)
    return folder


def _leads_out(folder: Path) -> bool:
    return os.path.realpath(folder) != str(folder.parent.resolve() / folder.name)
