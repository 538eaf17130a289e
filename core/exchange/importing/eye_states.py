"""Edits tried one after another on a copy, to be made as one.

Labels laid over a review's eye states.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...events.events import EventKind, EventStatus
from ...events.runs import LabelSource
from ...review.corrections import Corrections, Edit, LabelInterval
from ...review.edits import LIDS_DOWN, label_intervals
from ...sleepiness.findings import Findings
from .contents import FileContents
from .locator import FrameLocator
from .options import ImportOptions, format_names, map_labels


class DraftEdit:
    def __init__(self, found: Findings) -> None:
        self.before = self.after = found
        self._strokes: list[LabelInterval] = []

    def add(self, edits: Iterable[Edit]) -> None:
        """The edits are all made from the findings as they now are."""
        if not (edits := list(edits)):
            return
        trial = Corrections(len(self.after.times))
        trial.codes[:], trial.verdicts = self.after.codes, dict(self.after.verdicts)
        for edit in edits:
            trial.do(edit)
            self._strokes += edit.labels
        self.after = replace(self.after, codes=trial.codes, verdicts=trial.verdicts)

    def combine(self, text: str) -> Edit:
        before, now = self.before.verdicts, self.after.verdicts
        verdicts = tuple(entry for key, entry in now.items() if before.get(key) != entry)
        return Edit(text, tuple(self._strokes), verdicts, tuple(k for k in before if k not in now))


UNLABELLED = -1

States = NDArray[np.int8]


def labels_to_states(
    contents: FileContents, choices: ImportOptions, tiers: Collection[str], placer: FrameLocator
) -> States:
    """The file's state for each frame, or `UNSAID`."""
    known = map_labels(contents, choices)
    labels = [label for label in contents.labels if label.tier in tiers]
    if strange := [label for label in labels if label.text not in known]:
        names = format_names(label.text for label in strange)
        cause = f"not an eye state: {names}; map each to a state, or skip it"
        raise contents.make_error(strange[0].where, cause)
    said = np.full(len(placer.times), UNLABELLED, np.int8)
    said_by = np.zeros(len(said), np.int32)
    for number, label in enumerate(labels):
        state = known[label.text]
        if state is None or not (
            span := placer.clip_to_trim(placer.locate(label.where, label.extent))
        ):
            continue
        frames = slice(span[0], span[1] + 1)
        if (clash := (said[frames] != UNLABELLED) & (said[frames] != state.value)).any():
            frame = span[0] + int(clash.argmax())
            other = labels[said_by[frame]]
            cause = f"frame {frame} is {label.text!r} here, but {other.text!r} in {other.where}"
            raise contents.make_error(label.where, cause)
        said[frames], said_by[frames] = state, number
    if labels and choices.fill_state is not None:
        kept = said[placer.trim_slice]
        kept[kept == UNLABELLED] = choices.fill_state
    said[placer.trimmed_at_export] = UNLABELLED
    return said


def apply_states(draft: DraftEdit, said: States, pin: bool) -> None:
    found = draft.after
    wanted = np.where(said == UNLABELLED, found.states, said)
    differs = wanted != found.states
    to_set = differs | (pin & (said != UNLABELLED) & ~found.corrected)
    if to_set.any():
        draft.add([_withdraw_verdicts(found, wanted, differs)])
    # A verdict covers slivers at its edges, so changing it can change frames beside it.
    while to_set.any():
        runs = label_intervals(
            0, np.where(to_set, wanted + LabelSource.SET.value, 0).astype(np.int8)
        )
        draft.add([Edit("", tuple(run for run in runs if run.code))])
        to_set = draft.after.states != wanted


def _withdraw_verdicts(found: Findings, wanted: States, differs: NDArray[np.bool_]) -> Edit:
    """A confirmed blink that changes is no longer confirmed, nor a rejected one that is back."""
    strokes = []
    for event in found.events.where(found.events.status == EventStatus.CONFIRMED.value):
        frames = slice(event.start_frame, event.end_frame + 1)
        if event.kind.is_blink and differs[frames].any():
            strokes += label_intervals(
                event.start_frame, found.states[frames], LabelSource.RESHAPED
            )
    overruled = tuple(
        (kind, first, last)
        for kind, first, last in found.verdicts
        if kind is EventKind.BLINK and np.isin(wanted[first : last + 1], LIDS_DOWN).all()
    )
    return Edit("", tuple(strokes), withdrawn=overruled)
