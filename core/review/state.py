"""An immutable view of a review at one moment, which is all that readers of a review need."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..attachments import Attachments
from ..events import STATE_BITS, LabelSource
from ..eyes import EventKind, EyeState
from ..signals import Interval, Mask
from ..sleepiness import WINDOW_S, DriveData, FloatArray, Rating
from ..utils import Job, LidwatchError, finish, format_timecode
from ..video import Recording
from ..video.sources import BlankRecording, doubt_assumed_rate
from .corrections import Note
from .prediction import Prediction
from .predictors import ORS_COLUMN, describe_training_overlap
from .records import Conclusion, GapVerdict, Record, RecordKey, WarningVerdict
from .settings import AnalysisSettings
from .storage.folder import untrusted_host_error
from .storage.footage import read_reviewed_footage
from .storage.log import RecordingInfo
from .tags import Tag
from .upgrade import Upgrade, find_upgrade

IMPLAUSIBLE_CLOSED_SHARE, IMPLAUSIBLE_AFTER_S = 0.6, 10.0
"""Nobody drives with their eyes closed for this share of this much usable time."""
R = TypeVar("R", bound=Record)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ReviewState(DriveData):
    """A drive's data, with its recording, settings, ratings, notes and predictions.

    Later edits never change a state, so any thread may read it. Values that are slow to compute,
    such as events and predictions, are cached on first use.
    """

    folder: Path
    recording_path: Path
    recording_info: RecordingInfo
    settings: AnalysisSettings
    """What the next analysis will use. The eye states may have been made with others."""
    revision: int
    """The number of the last entry in the log."""
    blind: bool
    """Whether it is a second reviewer's or a rater's. If so, it holds no model output."""
    rater: str
    """The name of the blind rater whose ratings these are. Empty for any other review."""
    judging: bool
    """Whether this is the blind review that holds a second reviewer's verdicts on closures."""
    ratings: tuple[Rating, ...]
    notes: tuple[Note, ...]
    """In frame order. Like `ratings`, successive states share the tuple until it changes."""
    records: Mapping[RecordKey, Record]
    """In the order of their keys. Successive states share it until it changes."""
    attachments: Attachments
    """Successive states share it, and what it caches, until it or the clock changes."""
    rating_interval_s: float
    """The length of the periods in which ORS is rated."""
    clock_start: datetime | None
    """The date and time of frame 0, with no time zone."""
    clock_confirmed: bool
    """Whether a reviewer vouches for `clock_start`. A file's may be UTC, or when it was edited."""
    rotation: int
    """The degrees clockwise that turn the picture upright."""
    driver_id: str
    """Empty if it has not been given."""
    edited_under_other_driver: bool
    """Whether some corrections were made while another face was chosen as the driver."""
    defined_tags: tuple[Tag, ...] = ()
    """The tags that the study defines."""
    tags_error: str = ""
    """Why those could not be read, if they could not."""
    results_error: str = ""
    """Why the stored signals or eye states could not be loaded, if they could not."""
    superseded_reviews: tuple[Path, ...] = ()
    """The reviews of other footage that used to be at this recording's path."""
    predictions: tuple[Prediction, ...] = ()
    """One for each trained model in use, with that of ORS first."""

    @property
    def synthetic(self) -> bool:
        """Whether the recording is of the drawn demo driver."""
        return self.recording_info.synthetic

    @property
    def has_video(self) -> bool:
        """False for a review of a signal table alone."""
        return self.recording_info.has_video

    @property
    def up_to_date(self) -> bool:
        """Whether the analysis is finished and used the current settings."""
        return self.blind or self.settings.produced(self.signals, self.model)

    @property
    def upgrade(self) -> Upgrade | None:
        """What would renew the results, if an earlier Lidwatch made them."""
        return None if self.blind else find_upgrade(self.signals, self.model)

    @property
    def labelled(self) -> Mask:
        """The frames that the reviewer has given an eye state, which may be unknown."""
        codes = self.findings.codes
        # Confirming or resizing an event also pins the unknown frames in it, unlabelled or not.
        gaps = codes > LabelSource.CLEARED + EyeState.UNKNOWN
        gaps &= codes & STATE_BITS == EyeState.UNKNOWN.value
        return (codes != 0) & ~gaps

    @property
    def labelled_frames(self) -> int:
        return int(np.count_nonzero(self.labelled))

    # Records

    def records_of(self, kind: type[R]) -> tuple[R, ...]:
        return tuple(each for each in self.records.values() if isinstance(each, kind))

    @property
    def conclusion(self) -> Conclusion | None:
        return next(iter(self.records_of(Conclusion)), None)

    @property
    def warning_verdicts(self) -> dict[Interval, WarningVerdict]:
        """The verdicts on warnings, by first and last frame."""
        return {each.interval: each for each in self.records_of(WarningVerdict)}

    @property
    def gap_verdicts(self) -> dict[Interval, GapVerdict]:
        """The holes that the reviewer has looked at, by the frames on either side."""
        return {each.interval: each for each in self.records_of(GapVerdict)}

    # Tags

    @property
    def tags(self) -> tuple[Tag, ...]:
        """The study's tags, and then any that are marked here but are no longer defined."""
        marked = {kind.label for kind, _, _ in self.findings.verdicts if kind.is_tag}
        undefined = sorted(marked - {tag.name for tag in self.defined_tags})
        return *self.defined_tags, *map(Tag, undefined)

    @property
    def tag_kinds(self) -> tuple[EventKind, ...]:
        return tuple(tag.kind for tag in self.tags)

    # The clock

    @property
    def confirmed_clock_start(self) -> datetime | None:
        return self.clock_start if self.clock_confirmed else None

    @property
    def clock_from_file(self) -> bool:
        """Whether the clock time is the file's own, which may be when it was last edited."""
        return self.clock_start is not None and not self.clock_confirmed

    def clock_time(self, time_s: float) -> datetime | None:
        """Convert seconds from frame 0 to a date and time, if the start is known."""
        return self.clock_start and self.clock_start + timedelta(seconds=float(time_s))

    # Predictions

    def prediction(self, column: str) -> Prediction | None:
        """Return the prediction that fills this export column, if a model is chosen for it."""
        return next((each for each in self.predictions if each.ref.column == column), None)

    @property
    def ors_prediction(self) -> Prediction | None:
        """The prediction that replaces the built-in ORS estimate, if there is one."""
        return self.prediction(ORS_COLUMN)

    @property
    def other_predictions(self) -> list[Prediction]:
        """The predictions of every target but ORS."""
        return [each for each in self.predictions if each.ref.column != ORS_COLUMN]

    def compute_predictions(self, first_s: float = 0) -> Job[None]:
        """Compute every pending predicted value, starting with those nearest to `first_s`."""
        for prediction in self.predictions:
            yield from prediction.compute(self, first_s)

    def check_predictors(self) -> None:
        """Run each model once, so that `notices` names those whose signals are missing."""
        for prediction in self.predictions:
            prediction.probe_for_error(self)

    def training_caveat(self, prediction: Prediction) -> str:
        """Return a warning if the model may have been trained on this driver, or else ""."""
        if prediction.error:
            return ""
        drivers = prediction.model.training_drivers
        return describe_training_overlap(drivers, self.driver_id, self.recording_info.fingerprint)

    def ors(self, frames: ArrayLike) -> FloatArray:
        """Return ORS (0 to 4, or NaN) at each frame.

        It comes from the chosen model, which can be slow, or else from the built-in estimate.
        """
        if prediction := self.ors_prediction:
            return prediction.compute_at(self, self.times.ends[np.asarray(frames, np.intp)])
        return self.estimated_ors(frames)

    def ors_usable_share(self, frames: ArrayLike) -> FloatArray:
        """Return the usable share (0 to 1) of the window behind each frame's ORS."""
        if prediction := self.ors_prediction:
            return self.prediction_usable_share(prediction, frames)
        return self.usable_between(*self.trailing_windows(frames, WINDOW_S))

    def prediction_usable_share(self, prediction: Prediction, frames: ArrayLike) -> FloatArray:
        """Return the usable share (0 to 1) of the window behind each frame's predicted value."""
        start_s, end_s = self.trailing_windows(frames, prediction.window_s)
        rows = prediction.rows_at(end_s)
        end_s = np.where(rows < 0, end_s, prediction.end_s[rows])
        return self.usable_between(np.where(rows < 0, start_s, end_s - prediction.window_s), end_s)

    # The recording

    def open_recording(self) -> Recording:
        """Run `load_recording` to its end."""
        return finish(self.load_recording())

    def load_recording(
        self, moved_to: Path | None = None, index_in: Path | None = None
    ) -> Job[Recording]:
        """Open the review's recording, and check that it is still the same footage.

        `moved_to` is its new path. `index_in` is the folder that caches its frame index.
        """
        path, info = moved_to or self.recording_path, self.recording_info
        if not self.has_video:
            return BlankRecording.from_times(path, self.times, info.fingerprint)
        untrusted = untrusted_host_error(self.folder, info)
        if untrusted and not moved_to and not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise LidwatchError(f"{self.folder}: {untrusted}")
        recording = yield from read_reviewed_footage(
            path, info, self.times, index_in or self.folder
        )
        self.check_footage(recording)
        return self.fit_recording(recording)

    def fit_recording(self, recording: Recording) -> Recording:
        """Return the recording upright, and with the times that the review was made with."""
        return replace(recording.rotated(self.rotation), times=self.times)

    def check_footage(self, recording: Recording) -> None:
        """Raise `LidwatchError` unless this is the footage that was reviewed."""
        same_length = len(recording.times) == len(self.times)
        if recording.fingerprint != self.recording_info.fingerprint or not same_length:
            raise LidwatchError(
                f"{recording.path}: not the footage that {self.folder.name} is a review of;"
                " the file has been replaced or changed, so use the original"
            )

    # Notices

    @property
    def notices(self) -> list[str]:
        """Sentences that the user must read before trusting the results."""
        notices = [self.upgrade.notice] if self.upgrade else []
        if self.edited_under_other_driver:
            notices.append(
                "Some corrections were made under another choice of driver. Check or undo them."
            )
        notices += self.recording_info.warnings
        notices += doubt_assumed_rate(self.recording_path, self.times, self.recording_info.warnings)
        notices += self.signals.footage.notices
        if self.rotation:
            mounted = "upside down" if self.rotation == 180 else "on its side"
            notices.append(
                f"The camera is {mounted}, so the picture is turned by {self.rotation}°."
            )
        notices += self.attachments.notices
        if self.tags_error:
            notices.append(f"{self.tags_error}.")
        notices += [
            f"Other footage used to have this name. Its review is kept in {folder.name}."
            for folder in self.superseded_reviews
        ]
        notices += [each.notice for each in self.predictions if each.error]
        if not self.blind and (notice := self.results_error or self.analysis_notice):
            notices.append(notice)
        notices += self._doubt_closed_time()
        if self.is_trimmed:
            start, end = map(format_timecode, self.trim_range_s)
            notices.append(f"The drive is trimmed: only {start} to {end} counts.")
        return notices

    def _doubt_closed_time(self) -> list[str]:
        """Return a notice if the eyes are closed for most of the drive."""
        runs, whole = self.findings.runs, (np.zeros(1), self.times.ends[-1:])
        closed_s, usable_s = runs.closed.between(*whole).item(), runs.usable.between(*whole).item()
        plausible = (
            usable_s <= IMPLAUSIBLE_AFTER_S or closed_s <= IMPLAUSIBLE_CLOSED_SHARE * usable_s
        )
        if plausible or self.blind:
            return []
        columns = "that the columns are the right ones, and which way they point"
        suspect = columns if self.signals.table_measure else "the video"
        return [
            f"The eyes read as closed for {closed_s / usable_s:.0%} of the usable time, which is"
            f" implausible in a drive. Check {suspect}."
        ]

    @property
    def analysis_notice(self) -> str:
        """What the analysis lacks, or "" if it lacks nothing."""
        signals = self.signals
        if not signals.analysed:
            return "The recording has not been analysed yet."
        if not signals.is_complete:
            reached = format_timecode(self.times.starts[signals.analysed])
            mostly = "mostly " * bool(len(signals.ahead))
            unfinished = (
                f"The analysis is unfinished: the eye state is {mostly}unknown from {reached} on."
            )
            if self.upgrade is Upgrade.MEASURE:
                return f"{unfinished} It cannot be resumed, only measured again from the start."
            return unfinished
        if AnalysisSettings.from_provenance(self.model) and not self.up_to_date:
            return "The settings have changed since these eye states were made."
        if not signals.face_found.any():
            where = f" {self.settings.driver}" if self.settings.driver else ""
            return f"No face was found{where}, so the eye state is unknown throughout."
        if not self.usable_share:
            return "The eyes could not be seen, so their state is unknown throughout."
        return ""
