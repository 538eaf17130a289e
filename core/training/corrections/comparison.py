"""Compare a retrained eye classifier with the present one, as a table and in words."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...eyes import EyeState
from ...review import LIDS_DOWN
from ...signals import Mask
from ...utils import format_count
from .closure_checks import Outcome

STATES = EyeState.OPEN, EyeState.PARTIAL, EyeState.CLOSED
HEADINGS = "Reviewed as", "Frames", "Wrong before", "Wrong after"
HELD_OUT_NOTE = "Each reviewed interval was scored by a model that was not trained on it."
MIN_RELATIVE_GAIN, MIN_FRAMES_GAINED = 0.1, 3
MAX_NAMED = 3


class OutcomeChange(NamedTuple):
    """The `Outcome` of some intervals under the present classifier and under the new one."""

    before: NDArray[np.intp]
    after: NDArray[np.intp]

    def describe(self, outcome: Outcome) -> str:
        """Count those with this outcome, as in "from 5 to 1"."""
        before, after = (np.count_nonzero(side == outcome) for side in self)
        return f"from {before:,} to {after:,}"


@dataclass(frozen=True)
class SafetyChecks:
    """Whether the new model still finds the sleep that the present or the default one finds."""

    confirmed: int
    """How many microsleeps the reviewers confirmed."""
    lost: list[str]
    """Where those are that it loses, in their held-out fold or as the final model."""
    closures: list[tuple[str, bool]]
    """The name of each built-in closure, and whether it is kept."""
    drawn: bool
    """Whether the drawn driver is among them. Only the installed net can measure that."""

    @property
    def objections(self) -> list[str]:
        """Why the model must not be called better, each as a clause. Empty if nothing is."""
        objections = []
        if self.lost:
            count = format_count(len(self.lost), "confirmed microsleep")
            objections.append(f"it loses {count} ({_name_some(self.lost)})")
        if failed := [name for name, kept in self.closures if not kept]:
            count = f"{len(failed):,} of {len(self.closures):,} built-in closures"
            objections.append(f"it fails {count} ({_name_some(list(dict.fromkeys(failed)))})")
        if not self.closures:
            objections.append("there is no closure to check it on; measure the reviews again")
        return objections


@dataclass(frozen=True, eq=False)
class RetrainingComparison:
    """The labelled frames and the judged events before and after retraining."""

    labels: NDArray[np.int8]
    """The reviewer's state for each labelled frame."""
    in_glance: Mask
    before: NDArray[np.int8]
    after: NDArray[np.int8]
    """From a model that was not trained on the frame's interval."""
    changes: NDArray[np.intp]
    """Counts of unreviewed frames, by their state now (rows) and under the new model."""
    glances: OutcomeChange
    """Of the reviewed glances, each under a model that was not trained on it."""
    unreviewed: OutcomeChange
    """Of the microsleeps that nobody reviewed."""
    safety: SafetyChecks
    learned_glances: bool

    @property
    def rows(self) -> list[tuple[str, int, int, int]]:
        """The table under `HEADINGS`: a row for each state, one for any glances, one for all."""
        masks = {
            state.label.capitalize(): (self.labels == state) & ~self.in_glance for state in STATES
        }
        if self.in_glance.any():
            masks["Looking down"] = self.in_glance
        masks["All"] = np.ones(len(self.labels), bool)
        # Eyes that look shut in a glance are rightly unknown, so only a blink is wrong there.
        wrong_before, wrong_after = (
            np.where(self.in_glance, np.isin(states, LIDS_DOWN), states != self.labels)
            for states in (self.before, self.after)
        )
        return [
            (name, int(mask.sum()), int(wrong_before[mask].sum()), int(wrong_after[mask].sum()))
            for name, mask in masks.items()
        ]

    @property
    def safe(self) -> bool:
        """Whether the new model keeps every confirmed microsleep and built-in closure."""
        return not self.safety.objections

    @property
    def better(self) -> bool:
        """Whether it is safe, and clearly errs on fewer frames or takes fewer glances for sleep."""
        _, _, before, after = self.rows[-1]
        fewer_glances = self.glances.after.sum() < self.glances.before.sum() and after <= before
        return self.safe and bool(_is_clearly_fewer(after, before) or fewer_glances)

    @property
    def verdict(self) -> str:
        """A sentence or two that start with "Better", "No better", "Worse" or "Not safe"."""
        _, frames, before, after = self.rows[-1]
        errors = f"wrong on {after:,} of {frames:,} reviewed frames, against {before:,} before."
        if not self.safe:
            return f"Not safe: {', and '.join(self.safety.objections)}. It is {errors}"
        if self.better:
            return f"Better: {errors}"
        return f"{'Worse' if _is_clearly_fewer(before, after) else 'No better'}: {errors}"

    @property
    def remarks(self) -> list[str]:
        """Caveats to the table, which is optimistic: corrections are made where a model errs."""
        remarks = []
        if total := self.changes.sum():
            closed = self.changes[EyeState.CLOSED].sum(), self.changes[:, EyeState.CLOSED].sum()
            remarks.append(
                f"Of the {total:,} frames that nobody reviewed, {total - self.changes.trace():,}"
                f" would change. Closed frames among them go from {closed[0]:,} to {closed[1]:,}."
            )
        if count := len(self.glances.before):
            remarks.append(
                f"Of {format_count(count, 'reviewed glance')}, those counted as microsleeps go"
                f" {self.glances.describe(Outcome.COUNTED)}, and those listed as possible ones"
                f" {self.glances.describe(Outcome.POSSIBLE)}."
            )
        if len(self.glances.before) and not self.learned_glances:
            remarks.append(
                "No glance was learned, for lack of closed eyes to tell them from. Confirm some"
                " blinks or microsleeps too."
            )
        if dropped := np.count_nonzero(self.unreviewed.after < self.unreviewed.before):
            count = format_count(len(self.unreviewed.before), "unreviewed microsleep")
            remarks.append(
                f"Of {count}, {dropped:,} would no longer be counted. Look at them under Changes."
            )
        if self.safe:
            remarks.append(
                f"It loses none of {format_count(self.safety.confirmed, 'confirmed microsleep')},"
                f" and none of {format_count(len(self.safety.closures), 'built-in closure')}."
            )
        if not self.safety.drawn:
            remarks.append(
                "An earlier eye net measured these reviews. The model could not be checked on the"
                " drawn driver, and will not fit them once they are measured again."
            )
        if missing := [name.lower() for name, frames, _, _ in self.rows if not frames]:
            remarks.append(
                f"No frame was reviewed as {' or '.join(missing)}, so mistakes on such frames"
                " are not counted."
            )
        return remarks


def _is_clearly_fewer(errors: int, reference: int) -> bool:
    return reference - errors >= max(MIN_RELATIVE_GAIN * reference, MIN_FRAMES_GAINED)


def _name_some(names: list[str]) -> str:
    more = [f"and {len(names) - MAX_NAMED:,} more"] if len(names) > MAX_NAMED else []
    return "; ".join(names[:MAX_NAMED] + more)
