"""Opening a review, and setting what holds for its whole drive and is no step to undo."""

from contextlib import ExitStack
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import Self

from ..errors import LidwatchError
from ..events.definitions import Definitions
from ..video.recording import Recording
from .corrections import Edit
from .predicting.chosen import ORS_COLUMN, Trained
from .ratings import Scale, Score
from .steering import SteeredReview
from .storage.folder import claim_folder, relative_path, superseded
from .storage.history import encode
from .storage.log import Action
from .storage.servers import trust_server_of


class OpenReview(SteeredReview):
    """Open it on any thread, then use it from one."""

    @classmethod
    def open(cls, folder: Path, read_only: bool = False) -> Self:
        """The recording need not be there. If the review cannot be edited, it opens read-only."""
        return cls(folder, read_only)

    @classmethod
    def for_recording(cls, recording: Recording, out: Path | None = None) -> Self:
        """Reopen the recording's review, or create one beside it or under `out`."""
        trust_server_of(recording.path.resolve())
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

    def relink(self, recording: Recording) -> None:
        """Note where the recording is now. Other footage is refused."""
        self._check_footage(recording)
        if not (self.has_video or recording.path.exists()):
            return  # Such a review opens without its table, so nothing has been found.
        trust_server_of(recording.path.resolve())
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
        if start and start.year == datetime.max.year:
            raise LidwatchError(f"{self.name}: {start} is too late a clock time")
        if start != (self.clock_start if start else self._ledger.clock_start):
            self._store(Action.CLOCK, {"start": start and start.isoformat()})
            self._show_clock()

    def set_driver_id(self, text: str) -> None:
        """Blank text removes it. Kept, but not a step to undo."""
        driver_id = " ".join(text.split())
        if driver_id != self.driver_id:
            self._store(Action.IDENTIFY, {"driver_id": driver_id})
            self.driver_id = driver_id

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

    def _take_ratings(self, recording: Recording) -> None:
        scores = tuple(Score(Scale(s), a, b, value) for s, a, b, value in recording.ratings)
        edit = Edit("Take the ratings in the recording", scores=scores)
        self._store(Action.EDIT, encode(edit), edit)
        self._show_ratings_and_notes()
