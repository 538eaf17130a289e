"""A review at one moment: whose drive and which footage it is, its predictions and notices."""

import os
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..eyes.states import Interval
from ..signals.signals import Signals
from ..sleepiness.drive_data import DriveData, FloatArray
from ..sleepiness.findings import Findings
from ..sleepiness.ors import WINDOW_S
from ..sleepiness.ratings import Rating
from ..utils.errors import LidwatchError
from ..utils.jobs import Job, finish
from ..video.recording import Recording
from ..video.sources.blank import BlankRecording
from ..video.sources.opening import read_recording
from ..video.times import format_timecode
from .corrections import Note
from .prediction import Prediction
from .predictors import ORS_COLUMN
from .settings import AnalysisSettings
from .storage.folder import untrusted_host_error
from .storage.log import RecordingInfo

BLIND_FOLDER = "second-reviewer"


class ReviewState(DriveData):
    def __init__(
        self,
        folder: Path,
        recording_path: Path,
        about: RecordingInfo,
        signals: Signals,
        findings: Findings,
        settings: AnalysisSettings,
        logged: int,
        damage: tuple[str, ...],
        remarks: tuple[str, ...] = (),
        ratings: tuple[Rating, ...] = (),
        notes: tuple[Note, ...] = (),
        kept: Interval | None = None,
        clock_start: datetime | None = None,
        driver_id: str = "",
        predictions: tuple[Prediction, ...] = (),
    ) -> None:
        super().__init__(findings, kept)
        self.folder = folder
        self.recording_path = recording_path
        self.recording_info = about
        self.signals = signals
        self.settings = settings
        self.revision = logged
        """The number of the last entry in the log, which tells one moment from another."""
        self.ratings = ratings
        self.notes = notes
        """In order of their frames. Like `ratings`, the same object until one changes."""
        self.clock_start = clock_start
        """The date and time of frame 0, with no time zone."""
        self.driver_id = driver_id
        """Who was driving, as the team knows them. Empty if nobody has said."""
        self._damage = damage
        self._remarks = remarks
        self._predictions = predictions

    def snapshot(self) -> "ReviewState":
        """A view that later edits do not change, safe to read on another thread."""
        return ReviewState(
            self.folder,
            self.recording_path,
            self.recording_info,
            self.signals,
            self._findings,
            self.settings,
            self.revision,
            self._damage,
            self._remarks,
            self.ratings,
            self.notes,
            self.trim_range,
            self.clock_start,
            self.driver_id,
            self.predictions,
        )

    def supposing(self, findings: Findings) -> "ReviewState":
        """The same review with other findings, and no trained models."""
        other = self.snapshot()
        other._findings, other._predictions = findings, ()
        return other

    @property
    def name(self) -> str:
        return self.recording_path.name

    @property
    def signals_folder(self) -> Path:
        """The folder that holds the measurements."""
        return self.folder.parent if self.folder.name == BLIND_FOLDER else self.folder

    @property
    def synthetic(self) -> bool:
        return self.recording_info.synthetic

    @property
    def has_video(self) -> bool:
        return self.recording_info.has_video

    @property
    def clock_from_file(self) -> bool:
        """Such a time may be that of a later edit, and nobody has vouched for it."""
        read = self.recording_info.clock_start
        return bool(read) and self.clock_start == datetime.fromisoformat(read)

    def clock_time(self, time_s: float) -> datetime | None:
        return self.clock_start and self.clock_start + timedelta(seconds=float(time_s))

    @property
    def predictions(self) -> tuple[Prediction, ...]:
        """One for each trained model that is chosen, that of ORS first."""
        self._predictions = tuple(each.updated_for(self) for each in self._predictions)
        return self._predictions

    @property
    def ors_prediction(self) -> Prediction | None:
        """What takes the place of the ORS estimate, if anything does."""
        return self.prediction(ORS_COLUMN)

    @property
    def other_predictions(self) -> list[Prediction]:
        return [each for each in self.predictions if each.ref.column != ORS_COLUMN]

    def prediction(self, column: str) -> Prediction | None:
        return next((each for each in self.predictions if each.ref.column == column), None)

    def compute_predictions(self, first_s: float = 0) -> Job[None]:
        """Work out every prediction, so that nothing has to wait for one afterwards."""
        for prediction in self.predictions:
            yield from prediction.compute(self, first_s)

    def check_predictors(self) -> None:
        """Afterwards `notices` names each model whose signals the review lacks."""
        for prediction in self.predictions:
            prediction.check(self)

    @property
    def up_to_date(self) -> bool:
        """The analysis is finished, and was made under the settings as they now are."""
        return self.settings.produced(self.signals, self.model)

    @property
    def notices(self) -> list[str]:
        """What the user must be told before trusting the figures."""
        notices = [*self.recording_info.warnings, *self._remarks]
        notices += [each.notice for each in self.predictions if each.error]
        notices += self._damage or self._about_analysis()
        return notices + self._about_trim()

    def _about_trim(self) -> list[str]:
        start, end = map(format_timecode, self.trim_range_s)
        return [f"The drive is trimmed: only {start} to {end} counts."] * self.is_trimmed

    def ors(self, frames: ArrayLike) -> FloatArray:
        """By the chosen model, which may take a while, or else by the estimate."""
        if model := self.ors_prediction:
            return model.at(self, self.times.ends[np.asarray(frames, np.intp)])
        return self.estimated_ors(frames)

    def ors_usable_share(self, frames: ArrayLike) -> FloatArray:
        if model := self.ors_prediction:
            return self.prediction_usable_share(model, frames)
        return self.usable_between(*self.trailing_windows(frames, WINDOW_S))

    def prediction_usable_share(self, prediction: Prediction, frames: ArrayLike) -> FloatArray:
        """Of the window that each frame's figure is of."""
        start_s, end_s = self.trailing_windows(frames, prediction.window_s)
        rows = prediction.rows_at(end_s)
        end_s = np.where(rows < 0, end_s, prediction.end_s[rows])
        return self.usable_between(np.where(rows < 0, start_s, end_s - prediction.window_s), end_s)

    def open_recording(self) -> Recording:
        return finish(self.load_recording())

    def load_recording(
        self, moved_to: Path | None = None, index_in: Path | None = None
    ) -> Job[Recording]:
        """Other footage is refused. `index_in` is the review folder that keeps the index."""
        path = moved_to or self.recording_path
        if not self.has_video:
            return BlankRecording.from_times(path, self.times, self.recording_info.fingerprint)
        strange = untrusted_host_error(self.folder, self.recording_info)
        if strange and not moved_to and not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise LidwatchError(f"{self.folder}: {strange}")
        recording = yield from read_recording(
            path, self.recording_info.fps, review=index_in or self.folder
        )
        self._check_footage(recording)
        return recording

    def _check_footage(self, recording: Recording) -> None:
        same_length = len(recording.times) == len(self.times)
        if recording.fingerprint != self.recording_info.fingerprint or not same_length:
            raise LidwatchError(
                f"{recording.path}: not the footage that {self.folder.name} is a review of;"
                " the file has been replaced or changed"
            )

    def _about_analysis(self) -> list[str]:
        analysed = self.signals.analysed
        if not analysed:
            return ["The recording has not been analysed yet."]
        if not self.signals.is_complete:
            reached = format_timecode(self.times.starts[analysed])
            return [f"The analysis is unfinished: the eye state is unknown from {reached} on."]
        if AnalysisSettings.from_provenance(self.model) and not self.up_to_date:
            return ["The settings have changed since these eye states were made."]
        if not self.signals.face_found.any():
            where = f" {self.settings.driver}" if self.settings.driver else ""
            return [f"No face was found{where}, so the eye state is unknown throughout."]
        if not self.usable_share:
            return ["The eyes could not be seen, so their state is unknown throughout."]
        return []
