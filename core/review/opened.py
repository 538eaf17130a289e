"""A review folder held open: its lock, its log, its settings and its machine output."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from datetime import datetime
from operator import index
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import LidwatchError, explained
from ..events.definitions import Definitions
from ..events.listing import Confidence, Entry, Key
from ..eyes.calibration import plainly_shut
from ..eyes.classifiers.pictures import ReadsPictures
from ..eyes.states import ModelStates, Span
from ..signals.signals import Signals
from ..store.store import ModelStore
from ..video.recording import Recording
from .changes import Change, compare
from .chosen import ORS_COLUMN, Trained
from .corrections import Edit
from .earlier import bring_back, load_earlier
from .findings import Findings
from .folder import claim_folder, recording_of, relative_path, superseded
from .history import encode
from .ledger import Ledger, Step
from .lock import EditLock
from .log import Action, Log, LogEntry, login_name
from .prediction import Prediction
from .ratings import Scale, Score, in_force
from .results import load_results
from .settings import Settings
from .snapshot import Snapshot
from .trim import trimmed, trimmed_model, trimmed_scores, trimmed_verdicts


class OpenReview(Snapshot):
    """Open it on any thread, then use it from one."""

    def __init__(self, folder: Path, read_only: bool) -> None:
        self.reviewer = login_name()
        """The name that changes are logged under from now on."""
        self._log = Log(folder)
        with explained(folder, "open the review"):
            about = self._log.about()
        if about is None:
            raise LidwatchError(f"{folder}: not a review: there is no {self._log.path.name} in it")
        self._lock = EditLock(folder)
        self._closing = ExitStack()
        self.read_only_reason = "it was opened for reading only" if read_only else self._lock.take()
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            times = self._log.times()
            self._ledger = ledger = Ledger(self._log, len(times))
            self._corrections = ledger.corrections
            signals, model, damage = load_results(folder, times)
            self._whole_model, model = model, trimmed_model(model, ledger.kept)
            codes, verdicts = self._kept_corrections()
            super().__init__(
                folder,
                recording_of(folder, about),
                about,
                signals,
                Findings(times, model, Confidence(model), codes, verdicts, ledger.definitions),
                ledger.settings,
                ledger.logged,
                damage,
                kept=ledger.kept,
                driver_id=ledger.driver_id,
            )
            self._show_clock()
            self._adopt_earlier(load_earlier(folder))
            self._show_ratings_and_notes()
            _ = self.events  # Worked out now, while the caller is still off the interface thread.
            for chosen in ledger.chosen.values():
                self._predict_with(Trained.remembered(chosen))
            self.try_predictors()
            on_failure.pop_all()

    @classmethod
    def open(cls, folder: Path, read_only: bool = False) -> Self:
        """The recording need not be there. If the review cannot be edited, it opens read-only."""
        return cls(folder, read_only)

    @classmethod
    def for_recording(cls, recording: Recording, out: Path | None = None) -> Self:
        """Reopen the recording's review, or create one beside it or under `out`."""
        with ExitStack() as on_failure:
            review = on_failure.enter_context(cls.open(claim_folder(recording, out)))
            review.relink(recording)
            if recording.ratings and not (review.logged or review.read_only):
                review._take_ratings(recording)
            if not (review._ledger.identified or review.read_only):
                review.set_driver_id(recording.driver_id)
            review._remarks = tuple(
                f"Other footage used to have this name. Its review is kept in {folder.name}."
                for folder in superseded(recording, out)
            )
            on_failure.pop_all()
        return review

    def before_closing(self, finish: Callable[[], None]) -> None:
        """Have work in hand, such as a half-typed note, stored while it still can be."""
        self._closing.callback(finish)

    def close(self) -> None:
        with suppress(LidwatchError):  # A full disk must not keep the review locked.
            self._closing.close()
        self.read_only_reason = self.read_only_reason or "it has been closed"
        self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def read_only(self) -> bool:
        return self.read_only_reason is not None

    def history(self) -> list[LogEntry]:
        """Who changed what and when, oldest first."""
        return list(self._log.entries())

    @property
    def steps(self) -> Sequence[Step]:
        """The history in plain words, oldest first. It grows as the review is changed."""
        return self._ledger.steps

    @property
    def last_edit(self) -> Span | None:
        """Where something was last edited, undone or redone."""
        return self._ledger.last_edit

    def adopt(
        self, signals: Signals, model: ModelStates, earlier: ModelStates | None = None
    ) -> None:
        """Show newer machine output under the same corrections. Nothing is written."""
        if not len(signals.times) == len(model.state) == len(self.times):
            raise LidwatchError(f"{self.folder}: the analysis is of a recording of another length")
        self._whole_model = model
        self._show_model()
        self.signals, self._damage = signals, ()
        self._adopt_earlier(earlier)

    def reload(self) -> None:
        """Adopt what an analysis or a re-run has stored."""
        signals, model, damage = load_results(self.folder, self.times)
        self.adopt(signals, model, load_earlier(self.folder))
        self._damage = damage

    def relink(self, recording: Recording) -> None:
        """Note where the recording is now. Other footage is refused."""
        self._check_footage(recording)
        path = relative_path(recording.path, self.folder)
        if path != self.about.path and not self.read_only:
            self._store(Action.LOCATE, {"path": path})
        self.about, self.recording_path = replace(self.about, path=path), recording.path

    def trim(self, first: int = 0, last: int | None = None) -> None:
        """Let only these frames count; with none given, all. Kept, but not a step to undo."""
        first, last = kept = self._span(first, len(self.times) - 1 if last is None else last)
        if kept != self.kept:
            self._store(Action.TRIM, {"first": first, "last": last})
            self.kept = kept
            self._show_model()
            self._show_corrections()
            self._show_ratings_and_notes()

    def set_clock(self, start: datetime | None) -> None:
        """The clock time of frame 0. None goes back to what the recording says, if anything."""
        start = start and start.replace(tzinfo=None)
        if start != (self.clock_start if start else self._ledger.clock_start):
            self._store(Action.CLOCK, {"start": start and start.isoformat()})
            self._show_clock()

    def set_driver_id(self, text: str) -> None:
        """Blank text removes it. Kept, but not a step to undo."""
        driver_id = " ".join(text.split())
        if driver_id != self.driver_id:
            self._store(Action.IDENTIFY, {"driver_id": driver_id})
            self.driver_id = driver_id

    def choose_predictor(self, key: str) -> None:
        self.use_predictor(Trained.named(key))

    def use_predictor(self, model: Trained) -> None:
        """In place of any other of the same target. Kept, but not a step to undo."""
        if model.chosen != self._ledger.chosen.get(model.chosen.column):
            self._store(Action.PREDICT, {"model": model.chosen.to_json(), "used": True})
        self._predict_with(model)

    def drop_predictor(self, column: str = ORS_COLUMN) -> None:
        """Without a model of ORS, the shipped estimate is back."""
        if dropped := self.prediction(column):
            self._store(Action.PREDICT, {"model": dropped.chosen.to_json(), "used": False})
            self._predictions = tuple(each for each in self._predictions if each is not dropped)

    def set_definitions(self, definitions: Definitions) -> None:
        """Kept with the review, but not a step to undo."""
        if definitions != self.definitions:
            self._store(Action.DEFINE, asdict(definitions))
            self._findings = replace(self._findings, definitions=definitions)

    def configure(self, settings: Settings) -> None:
        """Kept with the review, for the next analysis or re-run to honour."""
        if settings != self.settings:
            if self.signals.measure:
                self._check_suits_a_table(settings)
            self._store(Action.CONFIGURE, settings.to_json())
            self.settings = settings

    def _check_suits_a_table(self, settings: Settings) -> None:
        if settings.driver:
            raise LidwatchError(f"{self.name}: its signals are a table's, with no face to choose")
        reads_pictures = isinstance(ModelStore().classifier(settings.classifier), ReadsPictures)
        if reads_pictures and not self.has_video:
            raise LidwatchError(f"{self.name}: has no video, which {settings.classifier} needs")

    def mark_fully_open(self, first: int, last: int) -> None:
        span = self._span(first, last)
        if not self.signals.visible[first : last + 1].any():
            raise LidwatchError(f"{self.name}: no eye is visible there, so none can be measured")
        if plainly_shut(self.signals, span):
            raise LidwatchError(f"{self.name}: the eyes are shut there, so they are no measure")
        spans = tuple(sorted({*self.settings.fully_open, span}))
        self.configure(replace(self.settings, fully_open=spans))

    @property
    def notices(self) -> list[str]:
        if self._ledger.drivers_at_edits <= {self.settings.driver}:
            return super().notices
        warning = "Some corrections were made under another choice of driver. Check or undo them."
        return [warning, *super().notices]

    def changes(self) -> list[Change] | None:
        """Since before the last finished re-run, with today's corrections on both sides."""
        if not (self._earlier and self.signals.complete):
            return None
        earlier = trimmed_model(self._earlier, self.kept)
        before = replace(self._findings, model=earlier, confidence=Confidence(earlier))
        return compare(before.events, self.events)

    @property
    def settings_before(self) -> Settings | None:
        """Those that going back returns to, if there is a way back."""
        return self._unapplied_over or (self._earlier and Settings.behind(self._earlier))

    def go_back(self) -> None:
        """Take back the last re-run, or settings that none has applied yet. Reload afterwards."""
        settings, unapplied = self.settings_before, self._unapplied_over
        if settings is None:
            raise LidwatchError(f"{self.folder}: there is no re-run to go back on")
        self._store(Action.CONFIGURE, settings.to_json())
        self.settings = settings
        if not unapplied:
            bring_back(self.folder)
            self._earlier = None

    @property
    def _unapplied_over(self) -> Settings | None:
        """The settings of the finished states on show, if others have been asked for since."""
        shown = Settings.behind(self.model)
        return shown if self.signals.complete and shown != self.settings else None

    def _adopt_earlier(self, earlier: ModelStates | None) -> None:
        self._earlier = earlier if earlier and len(earlier.state) == len(self.times) else None

    def _store(self, action: Action, details: dict[str, Any], edit: Edit | None = None) -> None:
        if self.read_only:
            raise LidwatchError(f"{self.folder}: cannot change the review: {self.read_only_reason}")
        self._ledger.enter(self.reviewer, action, details, edit)
        self.logged = self._ledger.logged

    def _predict_with(self, model: Trained) -> None:
        by_column = {each.chosen.column: each for each in self._predictions}
        by_column[model.chosen.column] = Prediction(model, self)
        self._predictions = tuple(by_column[column] for column in sorted(by_column))

    def _take_ratings(self, recording: Recording) -> None:
        scores = tuple(Score(Scale(s), a, b, value) for s, a, b, value in recording.ratings)
        edit = Edit("Take the ratings in the recording", scores=scores)
        self._store(Action.EDIT, encode(edit), edit)
        self._show_ratings_and_notes()

    def _kept_corrections(self) -> tuple[NDArray[np.int8], dict[Key, Entry]]:
        made, kept = self._corrections, self._ledger.kept
        return trimmed(made.codes, kept, 0), trimmed_verdicts(made.verdicts, kept)

    def _show_corrections(self) -> None:
        codes, verdicts = self._kept_corrections()
        self._findings = replace(self._findings, codes=codes, verdicts=verdicts)

    def _show_model(self) -> None:
        model = trimmed_model(self._whole_model, self.kept)
        self._findings = replace(self._findings, model=model, confidence=Confidence(model))

    def _show_clock(self) -> None:
        read = datetime.fromisoformat(self.about.clock_start) if self.about.clock_start else None
        self.clock_start = self._ledger.clock_start or read

    def _show_ratings_and_notes(self) -> None:
        scores = trimmed_scores(self._corrections.scores.values(), self.kept)
        self.ratings = in_force(scores, self.times)
        self.notes = tuple(sorted(self._corrections.notes.values()))

    def _span(self, first: int, last: int) -> Span:
        if not 0 <= first <= last < len(self.times):
            raise LidwatchError(
                f"{self.name}: frames {first} to {last} are not a range"
                f" within 0 to {len(self.times) - 1}"
            )
        return index(first), index(last)
