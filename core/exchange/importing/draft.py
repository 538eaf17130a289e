"""Edits tried one after another on a copy, to be made as one."""

from collections.abc import Iterable
from dataclasses import replace

from ...review.corrections import Corrections, Edit, Stroke
from ...review.findings import Findings


class Draft:
    def __init__(self, found: Findings) -> None:
        self.before = self.now = found
        self._strokes: list[Stroke] = []

    def add(self, edits: Iterable[Edit]) -> None:
        """The edits are all made from the findings as they now are."""
        if not (edits := list(edits)):
            return
        trial = Corrections(len(self.now.times))
        trial.codes[:], trial.verdicts = self.now.codes, dict(self.now.verdicts)
        for edit in edits:
            trial.do(edit)
            self._strokes += edit.strokes
        self.now = replace(self.now, codes=trial.codes, verdicts=trial.verdicts)

    def as_one(self, text: str) -> Edit:
        before, now = self.before.verdicts, self.now.verdicts
        verdicts = tuple(entry for key, entry in now.items() if before.get(key) != entry)
        return Edit(text, tuple(self._strokes), verdicts, tuple(k for k in before if k not in now))
