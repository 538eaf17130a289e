"""A review folder held open: its lock and log, and what is shown of them and of the analysis."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime
from operator import index
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..errors import LidwatchError, explained
from ..events.listing import Confidence, Entry, Key
from ..eyes.states import ModelStates, Span
from ..signals.signals import Signals
from .corrections import Edit
from .findings import Findings
from .ledger import Ledger, Step
from .predicting.chosen import Trained
from .predicting.prediction import Prediction
from .ratings import in_force
from .snapshot import Snapshot
from .storage.earlier import load_earlier
from .storage.folder import recording_of
from .storage.lock import EditLock
from .storage.log import Action, Log, LogEntry, login_name
from .storage.results import load_results, refuse_newer_results
from .trim import trimmed, trimmed_model, trimmed_scores, trimmed_verdicts


class HeldReview(Snapshot):
    """Every change goes through `_store`, and is shown only after that."""

    def __init__(self, folder: Path, read_only: bool) -> None:
        self.reviewer = login_name()
        """The name that changes are logged under from now on."""
        self._log = Log(folder)
        with explained(folder, "open the review"):
            about = self._log.about()
        if about is None:
            raise LidwatchError(f"{folder}: not a review: there is no {self._log.path.name} in it")
        if not read_only:  # A reader is refused as it loads them.
            refuse_newer_results(folder)
        self._lock = EditLock(folder)
        self._in_hand: list[Callable[[], None]] = []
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

    def before_closing(self, finish: Callable[[], None]) -> None:
        """Have work in hand, such as a half-typed note, stored while it still can be."""
        self._in_hand.append(finish)

    def store_work_in_hand(self) -> None:
        for finish in self._in_hand:
            finish()

    def close(self) -> None:
        with suppress(LidwatchError):  # A full disk must not keep the review locked.
            self.store_work_in_hand()
        self._in_hand.clear()
        self.read_only_reason = self.read_only_reason or "it has been closed"
        self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def read_only(self) -> bool:
        return self.read_only_reason is not None

    def require_editable(self, doing: str = "change the review") -> None:
        if self.read_only:
            raise LidwatchError(f"{self.folder}: cannot {doing}: {self.read_only_reason}")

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

    def _adopt_earlier(self, earlier: ModelStates | None) -> None:
        self._earlier = earlier if earlier and len(earlier.state) == len(self.times) else None

    def _store(self, action: Action, details: dict[str, Any], edit: Edit | None = None) -> None:
        self.require_editable()
        self._ledger.enter(self.reviewer, action, details, edit)
        self.logged = self._ledger.logged

    def _predict_with(self, model: Trained) -> None:
        by_column = {each.chosen.column: each for each in self._predictions}
        by_column[model.chosen.column] = Prediction(model, self)
        self._predictions = tuple(by_column[column] for column in sorted(by_column))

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
