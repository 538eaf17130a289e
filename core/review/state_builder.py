"""Derive a review's successive states from its log and its analysis results."""

from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ..attachments import Attachments
from ..events import get_model_confidence
from ..eyes import ModelStates
from ..signals import Intervals, Signals
from ..sleepiness import RATING_PERIOD_S, Findings, RatingScale, resolve_ratings
from ..utils import LidwatchError
from ..video import FrameTimes
from .blind import VERDICTS_FOLDER, load_main_signals, locate_main_recording, name_rater
from .corrections import Edit
from .log_replay import LogReplay
from .prediction import Prediction
from .predictors import LoadedModel
from .records import RatingInterval
from .state import ReviewState
from .storage.folder import is_review, locate_recording
from .storage.log import RecordingInfo, ReviewLog
from .storage.results import AnalysisResults, load_results
from .tags import load_tags
from .trim import (
    fill_inside,
    fill_outside,
    find_trimmed_yawns,
    leave_out_of_model,
    trim_model,
    trim_ratings,
    trim_verdicts,
)


class StateBuilder:
    """Holds a review's current `state`, and replaces it when the log or the results change.

    It never writes to disk. Parts of a state that a change leaves alone stay the same objects, so
    whatever is cached on them survives. It keeps all model output out of a blind state.
    """

    def __init__(
        self, folder: Path, info: RecordingInfo, times: FrameTimes, replay: LogReplay, blind: bool
    ) -> None:
        self._folder, self._times, self._replay, self._blind = folder, times, replay, blind
        self._main_replay = self._read_main_log()
        self._results = self._admit(self._read_results())
        path = locate_main_recording(folder, info) if blind else locate_recording(folder, info)
        self._main_folder = folder.parent if blind else folder
        self._attachments, self._left_out = self._build_attachments(self._find_clock(info))
        findings = Findings(
            times=times,
            definitions=replay.definitions,
            **self._model_layer(self._results.model) | self._reviewer_layer(),
        )
        self.state = ReviewState(
            name=path.name,
            folder=folder,
            signals_folder=self._main_folder,
            recording_path=path,
            recording_info=info,
            blind=blind,
            rater=name_rater(folder) if blind else "",
            judging=blind and folder.name == VERDICTS_FOLDER,
            findings=findings,
            records=dict(sorted(replay.corrections.records.items())),
            **self._annotations(),
            **self._read_tags(),
            **self._simple_fields(info),
        )
        if not blind:
            for ref in replay.predictors.values():
                self.add_prediction(LoadedModel.from_ref(ref))

    def refresh(self, edit: Edit | None = None, new_model: bool = False, **fields: Any) -> None:
        """Bring the state up to date with the log, and set any other `fields` of it.

        `edit` is the edit that was just made, undone or redone, if any.
        """
        old = self.state
        retrimmed = self._main_replay.trim_range != old.trim_range
        clock_start = self._find_clock(old.recording_info)
        if (
            retrimmed
            or clock_start != old.clock_start
            or self._main_replay.attachment_list != old.attachments.listed
        ):
            self._attachments, self._left_out = self._build_attachments(clock_start)
            retrimmed |= self._left_out.pairs != old.left_out.pairs
        layers: dict[str, Any] = {}
        if retrimmed or new_model:
            layers |= self._model_layer(self._results.model)
        if retrimmed or (edit and edit.changes_frames):
            layers |= self._reviewer_layer()
        if self._replay.definitions != old.definitions:
            layers["definitions"] = self._replay.definitions
        if layers:
            fields["findings"] = replace(old.findings, **layers)
        if retrimmed or (edit and (edit.ratings or edit.notes)):
            fields |= self._annotations()
        if edit and (edit.records or edit.removed):
            fields["records"] = dict(sorted(self._replay.corrections.records.items()))
        state = replace(old, **self._simple_fields(old.recording_info), **fields)
        predictions = tuple(each.updated_for(state) for each in state.predictions)
        self.state = replace(state, predictions=predictions)

    def reload(self) -> None:
        """Read the stored results again and, for a blind review, the main review's log."""
        results = self._admit(self._read_results())
        self._main_replay, self._results = self._read_main_log(), results
        self.refresh(new_model=True)

    def reload_tags(self) -> None:
        """Read the study's definitions of tags again."""
        self.refresh(**self._read_tags())

    def set_results(self, results: AnalysisResults) -> None:
        """Use results that are already in memory."""
        self._results = self._admit(results)
        self.refresh(new_model=True)

    def add_prediction(self, model: LoadedModel) -> None:
        """Give the state a prediction by this model, in place of any other of its column."""
        by_column = {each.ref.column: each for each in self.state.predictions}
        by_column[model.ref.column] = Prediction(model, self.state)
        self.refresh(predictions=tuple(by_column[column] for column in sorted(by_column)))

    @property
    def earlier_model(self) -> ModelStates | None:
        """The model's output from before the last re-run, if it is backed up."""
        return self._results.earlier

    def drop_earlier_model(self) -> None:
        self._results = self._results._replace(earlier=None)

    def findings_with(self, model: ModelStates) -> Findings:
        """Return the findings that other model output gives, with the same corrections and trim."""
        return replace(self.state.findings, **self._model_layer(model))

    def _read_main_log(self) -> LogReplay:
        """Return the log that sets the trim and the clock: for a blind review, the main one's."""
        if self._blind and is_review(self._folder.parent):
            return LogReplay(ReviewLog(self._folder.parent), len(self._times))
        return self._replay

    def _read_tags(self) -> dict[str, Any]:
        """Return the state's fields for the study's tags. A bad file never blocks the review."""
        try:
            return {
                "defined_tags": () if self._blind else load_tags(self._folder),
                "tags_error": "",
            }
        except LidwatchError as error:
            return {"defined_tags": (), "tags_error": str(error)}

    def _read_results(self) -> AnalysisResults:
        if not self._blind:
            return load_results(self._folder, self._times)
        signals = load_main_signals(self._folder) or Signals.unmeasured(self._times)
        return AnalysisResults(signals, ModelStates.unknown(len(self._times)))

    def _admit(self, results: AnalysisResults) -> AnalysisResults:
        """Return the part of some results that this review may hold. All results pass here."""
        frames = len(self._times)
        if not len(results.signals.times) == len(results.model.state) == frames:
            raise LidwatchError(
                f"{self._folder}: the analysis is of a recording of another length;"
                " analyse it again"
            )
        if self._blind:
            signals = results.signals.without_model_opinions()
            return AnalysisResults(signals, ModelStates.unknown(frames))
        if results.earlier and len(results.earlier.state) != frames:
            return results._replace(earlier=None)
        return results

    def _simple_fields(self, info: RecordingInfo) -> dict[str, Any]:
        """Return the state's fields that cost nothing to read from the log and the results."""
        replay, main = self._replay, self._main_replay
        other_drivers = replay.drivers_when_edited - {replay.settings.driver}
        interval = main.find_record(RatingInterval)
        return {
            "revision": replay.revision,
            "settings": replay.settings,
            "rotation": main.settings.rotation or 0,
            "driver_id": replay.driver_id,
            "edited_under_other_driver": bool(other_drivers),
            "trim_range": main.trim_range,
            "left_out": self._left_out,
            "attachments": self._attachments,
            "clock_start": self._find_clock(info),
            "clock_confirmed": main.confirmed_clock is not None,
            "rating_interval_s": interval.seconds if interval else RATING_PERIOD_S[RatingScale.ORS],
            "signals": self._results.signals,
            "results_error": self._results.error,
        }

    def _find_clock(self, info: RecordingInfo) -> datetime | None:
        return self._main_replay.confirmed_clock or info.start_time

    def _build_attachments(self, clock_start: datetime | None) -> tuple[Attachments, Intervals]:
        """Return the attachments, and the frames of the trim range that they leave out."""
        main, times = self._main_replay, self._times
        attached = Attachments(
            main.attachment_list, self._main_folder, times, clock_start, self._blind
        )
        first, last = main.trim_range
        outside = Intervals.from_pairs([(-1, first - 1), (last + 1, len(times))])
        return attached, attached.slow_frames.subtract(outside)

    def _model_layer(self, model: ModelStates) -> dict[str, Any]:
        """Return the fields of `Findings` that come from the model, trimmed."""
        trimmed = trim_model(model, self._main_replay.trim_range)
        trimmed = leave_out_of_model(trimmed, self._left_out)
        return {"model": trimmed, "confidence": get_model_confidence(trimmed), **self._yawns(model)}

    def _reviewer_layer(self) -> dict[str, Any]:
        """Return the fields of `Findings` that come from the corrections, copied and trimmed."""
        corrections, trim_range = self._replay.corrections, self._main_replay.trim_range
        return {
            "codes": fill_inside(fill_outside(corrections.codes, trim_range, 0), self._left_out, 0),
            "verdicts": trim_verdicts(corrections.verdicts, trim_range, self._left_out),
            **self._yawns(self._results.model),
        }

    def _yawns(self, model: ModelStates) -> dict[str, Any]:
        """Return the field of `Findings` that comes from both the model and the corrections."""
        verdicts, trim_range = self._replay.corrections.verdicts, self._main_replay.trim_range
        return {"trimmed_yawns": find_trimmed_yawns(model, verdicts.values(), trim_range)}

    def _annotations(self) -> dict[str, Any]:
        """Return the state's ratings and notes."""
        corrections = self._replay.corrections
        ratings = trim_ratings(corrections.ratings.values(), self._main_replay.trim_range)
        return {
            "ratings": resolve_ratings(ratings, self._times),
            "notes": tuple(sorted(corrections.notes.values())),
        }
