"""Steering the analysis of a review: its settings, what a re-run changed, and going back."""

from dataclasses import replace

from ..errors import LidwatchError
from ..events.listing import Confidence
from ..eyes.calibration import plainly_shut
from ..eyes.classifiers.pictures import ReadsPictures
from ..model_store.store import ModelStore
from .changes import Change, compare
from .held import HeldReview
from .settings import Settings
from .storage.earlier import bring_back
from .storage.log import Action
from .trim import trimmed_model


class SteeredReview(HeldReview):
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
