"""Turn a file's labels into corrections of a review's eye states."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...events import EventStatus, LabelSource
from ...review import LIDS_DOWN, Corrections, Edit, LabelInterval, edits, label_intervals
from ...sleepiness import Findings
from .contents import FileContents
from .locator import FrameLocator
from .options import ImportOptions, format_names, map_labels

UNLABELLED = -1

States = NDArray[np.int8]


class DraftEdit:
    """Tries edits one after another on a copy of the findings, and combines them into one.

    `before` holds the findings at the start, and `after` those with every edit so far.
    """

    def __init__(self, findings: Findings) -> None:
        self.before = self.after = findings
        self._labels: list[LabelInterval] = []

    def add(self, edits: Iterable[Edit]) -> None:
        """Apply edits that were all built from the current `after`."""
        if not (edits := list(edits)):
            return
        corrections = Corrections(len(self.after.times))
        corrections.codes[:], corrections.verdicts = self.after.codes, dict(self.after.verdicts)
        for edit in edits:
            corrections.do(edit)
            self._labels += edit.labels
        self.after = replace(self.after, codes=corrections.codes, verdicts=corrections.verdicts)

    def combine(self, text: str) -> Edit:
        """Return one edit, described by `text`, that does what all the added ones did."""
        before, after = self.before.verdicts, self.after.verdicts
        verdicts = tuple(entry for key, entry in after.items() if before.get(key) != entry)
        return Edit(text, tuple(self._labels), verdicts, tuple(k for k in before if k not in after))


def labels_to_states(
    contents: FileContents, options: ImportOptions, tiers: Collection[str], locator: FrameLocator
) -> States:
    """Return the file's eye state for each frame, or `UNLABELLED` where it gives none."""
    states = map_labels(contents, options)
    labels = [label for label in contents.labels if label.tier in tiers]
    if unmapped := [label for label in labels if label.text not in states]:
        names = format_names(label.text for label in unmapped)
        cause = f"not an eye state: {names}; map each to a state, or skip it"
        raise contents.make_error(unmapped[0].where, cause)
    imported = np.full(len(locator.times), UNLABELLED, np.int8)
    label_at = np.zeros(len(imported), np.int32)
    for number, label in enumerate(labels):
        if (state := states[label.text]) is None:
            continue
        if not (interval := locator.clip_to_trim(locator.locate(label.where, label.extent))):
            continue
        frames = slice(interval[0], interval[1] + 1)
        if (clash := (imported[frames] != UNLABELLED) & (imported[frames] != state.value)).any():
            frame = interval[0] + int(clash.argmax())
            other = labels[label_at[frame]]
            cause = f"frame {frame} is {label.text!r} here, but {other.text!r} in {other.where}"
            raise contents.make_error(label.where, cause)
        imported[frames], label_at[frames] = state, number
    if labels and options.fill_state is not None:
        in_trim = imported[locator.trim_slice]
        in_trim[in_trim == UNLABELLED] = options.fill_state
    imported[locator.trimmed_at_export] = UNLABELLED
    return imported


def apply_states(draft: DraftEdit, imported: States, pin: bool) -> None:
    """Correct the frames that differ from `imported`; with `pin`, all that it labels."""
    findings = draft.after
    target = np.where(imported == UNLABELLED, findings.states, imported)
    differs = target != findings.states
    to_set = differs | (pin & (imported != UNLABELLED) & ~findings.corrected)
    if to_set.any():
        draft.add([_withdraw_verdicts(findings, target, differs)])
    # A verdict covers a few frames at its edges too, so one pass can change frames beside it.
    while to_set.any():
        runs = label_intervals(
            0, np.where(to_set, target + LabelSource.SET.value, 0).astype(np.int8)
        )
        draft.add([Edit("", tuple(run for run in runs if run.code))])
        to_set = draft.after.states != target


def _withdraw_verdicts(findings: Findings, target: States, differs: NDArray[np.bool_]) -> Edit:
    """Unconfirm the blinks that the import changes, and unreject those that it restores."""
    labels = []
    for event in findings.events.where(findings.events.status == EventStatus.CONFIRMED.value):
        frames = slice(event.start_frame, event.end_frame + 1)
        if event.kind.is_blink and differs[frames].any():
            labels += edits.pin_reshaped(findings, event)
    restored = tuple(
        (kind, first, last)
        for kind, first, last in findings.verdicts
        if kind.spec.lowers_lids and np.isin(target[first : last + 1], LIDS_DOWN).all()
    )
    return Edit("", tuple(labels), withdrawn=restored)
