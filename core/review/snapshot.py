"""A review at one moment: whose drive and which footage it is, its predictions and notices."""

import os
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..errors import LidwatchError
from ..eyes.states import Span
from ..jobs import Job, finish
from ..signal_tables.blank import NoPictures
from ..signals.signals import Signals
from ..sleepiness.ors import WINDOW_S
from ..sources.opening import read_recording
from ..video.recording import Recording
from ..video.times import timecode
from .findings import Findings
from .measures import Figures, Measures
from .notes import Note
from .predicting.chosen import ORS_COLUMN
from .predicting.prediction import Prediction
from .ratings import Rating
from .settings import Settings
from .storage.folder import on_strange_server
from .storage.log import About

BLIND_NAME = "second-reviewer"


class Snapshot(Measures):
    def __init__(
        self,
        folder: Path,
        recording_path: Path,
        about: About,
        signals: Signals,
        findings: Findings,
        settings: Settings,
        logged: int,
        damage: tuple[str, ...],
        remarks: tuple[str, ...] = (),
        ratings: tuple[Rating, ...] = (),
        notes: tuple[Note, ...] = (),
        kept: Span | None = None,
        clock_start: datetime | None = None,
        driver_id: str = "",
        predictions: tuple[Prediction, ...] = (),
    ) -> None:
        super().__init__(findings, kept)
        self.folder = folder
        self.recording_path = recording_path
        self.about = about
        self.signals = signals
        self.settings = settings
        self.logged = logged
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

    def snapshot(self) -> "Snapshot":
        """A view that later edits do not change, safe to read on another thread."""
        return Snapshot(
            self.folder,
            self.recording_path,
            self.about,
            self.signals,
            self._findings,
            self.settings,
            self.logged,
            self._damage,
            self._remarks,
            self.ratings,
            self.notes,
            self.kept,
            self.clock_start,
            self.driver_id,
            self.predictions,
        )

    def supposing(self, findings: Findings) -> "Snapshot":
        """The same review with other findings, and no trained models."""
        other = self.snapshot()
        other._findings, other._predictions = findings, ()
        return other

    @property
    def name(self) -> str:
        return self.recording_path.name

    @property
    def measured_in(self) -> Path:
        """The folder that holds the measurements."""
        return self.folder.parent if self.folder.name == BLIND_NAME else self.folder

    @property
    def synthetic(self) -> bool:
        return self.about.synthetic

    @property
    def has_video(self) -> bool:
        return self.about.has_video

    @property
    def clock_is_the_files(self) -> bool:
        """Such a time may be that of a later edit, and nobody has vouched for it."""
        read = self.about.clock_start
        return bool(read) and self.clock_start == datetime.fromisoformat(read)

    def clock_time(self, time_s: float) -> datetime | None:
        return self.clock_start and self.clock_start + timedelta(seconds=float(time_s))

    @property
    def predictions(self) -> tuple[Prediction, ...]:
        """One for each trained model that is chosen, that of ORS first."""
        self._predictions = tuple(each.following(self) for each in self._predictions)
        return self._predictions

    @property
    def ors_prediction(self) -> Prediction | None:
        """What takes the place of the ORS estimate, if anything does."""
        return self.prediction(ORS_COLUMN)

    @property
    def other_predictions(self) -> list[Prediction]:
        return [each for each in self.predictions if each.chosen.column != ORS_COLUMN]

    def prediction(self, column: str) -> Prediction | None:
        return next((each for each in self.predictions if each.chosen.column == column), None)

    def predicting(self, first_s: float = 0) -> Job[None]:
        """Work out every prediction, so that nothing has to wait for one afterwards."""
        for prediction in self.predictions:
            yield from prediction.working(self, first_s)

    def try_predictors(self) -> None:
        """Afterwards `notices` names each model whose signals the review lacks."""
        for prediction in self.predictions:
            prediction.try_out(self)

    @property
    def up_to_date(self) -> bool:
        """The analysis is finished, and was made under the settings as they now are."""
        return self.settings.fulfilled_by(self.signals, self.model)

    @property
    def notices(self) -> list[str]:
        """What the user must be told before trusting the figures."""
        notices = [*self.about.warnings, *self._remarks]
        notices += [each.notice for each in self.predictions if each.fault]
        notices += self._damage or self._about_analysis()
        return notices + self._about_trim()

    def _about_trim(self) -> list[str]:
        start, end = map(timecode, self.kept_s)
        return [f"The drive is trimmed: only {start} to {end} counts."] * self.is_trimmed

    def ors(self, frames: ArrayLike) -> Figures:
        """By the chosen model, which may take a while, or else by the estimate."""
        if model := self.ors_prediction:
            return model.at(self, self.times.ends[np.asarray(frames, np.intp)])
        return self.estimated_ors(frames)

    def ors_usable(self, frames: ArrayLike) -> Figures:
        if model := self.ors_prediction:
            return self.predicted_usable(model, frames)
        return self.usable_between(*self._window(frames, WINDOW_S))

    def predicted_usable(self, prediction: Prediction, frames: ArrayLike) -> Figures:
        """Of the window that each frame's figure is of."""
        start_s, end_s = self._window(frames, prediction.window_s)
        rows = prediction.rows_at(end_s)
        end_s = np.where(rows < 0, end_s, prediction.end_s[rows])
        return self.usable_between(np.where(rows < 0, start_s, end_s - prediction.window_s), end_s)

    def open_recording(self) -> Recording:
        return finish(self.reading_recording())

    def reading_recording(
        self, moved_to: Path | None = None, index_in: Path | None = None
    ) -> Job[Recording]:
        """Other footage is refused. `index_in` is the review folder that keeps the index."""
        path = moved_to or self.recording_path
        if not self.has_video:
            return NoPictures.of(path, self.times, self.about.fingerprint)
        strange = on_strange_server(self.folder, self.about)
        if strange and not moved_to and not os.path.exists(path):  # noqa: PTH110 (never raises)
            raise LidwatchError(f"{self.folder}: {strange}")
        recording = yield from read_recording(path, self.about.fps, review=index_in or self.folder)
        self._check_footage(recording)
        return recording

    def _check_footage(self, recording: Recording) -> None:
        same_length = len(recording.times) == len(self.times)
        if recording.fingerprint != self.about.fingerprint or not same_length:
            raise LidwatchError(
                f"{recording.path}: not the footage that {self.folder.name} is a review of;"
                " the file has been replaced or changed"
            )

    def _about_analysis(self) -> list[str]:
        analysed = self.signals.analysed
        if not analysed:
            return ["The recording has not been analysed yet."]
        if not self.signals.complete:
            reached = timecode(self.times.starts[analysed])
            return [f"The analysis is unfinished: the eye state is unknown from {reached} on."]
        if Settings.behind(self.model) and not self.up_to_date:
            return ["The settings have changed since these eye states were made."]
        if not self.signals.face_found.any():
            where = f" {self.settings.driver}" if self.settings.driver else ""
            return [f"No face was found{where}, so the eye state is unknown throughout."]
        if not self.usable_share:
            return ["The eyes could not be seen, so their state is unknown throughout."]
        return []
