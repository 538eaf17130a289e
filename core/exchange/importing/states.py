"""Labels laid over a review's eye states."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from ...events.events import Kind, Status
from ...events.runs import Mark
from ...review.corrections import Edit
from ...review.edits import LIDS_DOWN, strokes_of
from ...review.findings import Findings
from .choices import Choices, listed, meanings
from .contents import Contents
from .draft import Draft
from .placing import Placer

UNSAID = -1

States = NDArray[np.int8]


def said_states(
    contents: Contents, choices: Choices, tiers: Collection[str], placer: Placer
) -> States:
    """The file's state for each frame, or `UNSAID`."""
    known = meanings(contents, choices)
    labels = [label for label in contents.labels if label.tier in tiers]
    if strange := [label for label in labels if label.text not in known]:
        names = listed(label.text for label in strange)
        cause = f"not an eye state: {names}; map each to a state, or skip it"
        raise contents.refusal(strange[0].where, cause)
    said = np.full(len(placer.times), UNSAID, np.int8)
    said_by = np.zeros(len(said), np.int32)
    for number, label in enumerate(labels):
        state = known[label.text]
        if state is None or not (span := placer.kept(placer.span(label.where, label.extent))):
            continue
        frames = slice(span[0], span[1] + 1)
        if (clash := (said[frames] != UNSAID) & (said[frames] != state.value)).any():
            frame = span[0] + int(clash.argmax())
            other = labels[said_by[frame]]
            cause = f"frame {frame} is {label.text!r} here, but {other.text!r} in {other.where}"
            raise contents.refusal(label.where, cause)
        said[frames], said_by[frames] = state, number
    if labels and choices.rest is not None:
        kept = said[placer.kept_frames]
        kept[kept == UNSAID] = choices.rest
    said[placer.unseen] = UNSAID
    return said


def lay_states(draft: Draft, said: States, pin: bool) -> None:
    found = draft.now
    wanted = np.where(said == UNSAID, found.states, said)
    differs = wanted != found.states
    to_set = differs | (pin & (said != UNSAID) & ~found.corrected)
    if to_set.any():
        draft.add([_unsettle(found, wanted, differs)])
    # A verdict covers slivers at its edges, so changing it can change frames beside it.
    while to_set.any():
        runs = strokes_of(0, np.where(to_set, wanted + Mark.SET.value, 0).astype(np.int8))
        draft.add([Edit("", tuple(run for run in runs if run.code))])
        to_set = draft.now.states != wanted


def _unsettle(found: Findings, wanted: States, differs: NDArray[np.bool_]) -> Edit:
    """A confirmed blink that changes is no longer confirmed, nor a rejected one that is back."""
    strokes = []
    for event in found.events.where(found.events.status == Status.CONFIRMED.value):
        frames = slice(event.start_frame, event.end_frame + 1)
        if event.kind.of_eyelids and differs[frames].any():
            strokes += strokes_of(event.start_frame, found.states[frames], Mark.RESHAPED)
    overruled = tuple(
        (kind, first, last)
        for kind, first, last in found.verdicts
        if kind is Kind.BLINK and np.isin(wanted[first : last + 1], LIDS_DOWN).all()
    )
    return Edit("", tuple(strokes), withdrawn=overruled)
