"""Compare a retrained eye classifier with the present one, as a table and in words."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...eyes import EyeState

STATES = EyeState.OPEN, EyeState.PARTIAL, EyeState.CLOSED
HEADINGS = "Reviewed as", "Frames", "Wrong before", "Wrong after"
HELD_OUT_NOTE = "Each reviewed interval was scored by a model that was not trained on it."
MIN_RELATIVE_GAIN, MIN_FRAMES_GAINED = 0.1, 3


@dataclass(frozen=True, eq=False)
class RetrainingComparison:
    """The eye states of the labelled frames before and after retraining."""

    labels: NDArray[np.int8]
    """The reviewer's state for each labelled frame."""
    before: NDArray[np.int8]
    after: NDArray[np.int8]
    """From a model that was not trained on the frame's interval."""
    changes: NDArray[np.intp]
    """Counts of unreviewed frames, by their state now (rows) and under the new model."""

    @property
    def rows(self) -> list[tuple[str, int, int, int]]:
        """The table under `HEADINGS`: a row for each state, and then one for all."""
        masks = {state.label.capitalize(): self.labels == state for state in STATES}
        masks["All"] = np.ones(len(self.labels), bool)
        wrong_before, wrong_after = self.before != self.labels, self.after != self.labels
        return [
            (name, int(mask.sum()), int(wrong_before[mask].sum()), int(wrong_after[mask].sum()))
            for name, mask in masks.items()
        ]

    @property
    def better(self) -> bool:
        """Whether the new model makes clearly fewer errors."""
        _, _, before, after = self.rows[-1]
        return _is_clearly_fewer(after, before)

    @property
    def verdict(self) -> str:
        """One sentence that starts with "Better", "No better" or "Worse"."""
        _, frames, before, after = self.rows[-1]
        errors = f"wrong on {after:,} of {frames:,} reviewed frames, against {before:,} before."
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
        if missing := [name.lower() for name, frames, _, _ in self.rows if not frames]:
            remarks.append(
                f"No frame was reviewed as {' or '.join(missing)}, so mistakes on such frames"
                " are not counted."
            )
        return remarks


def _is_clearly_fewer(errors: int, reference: int) -> bool:
    return reference - errors >= max(MIN_RELATIVE_GAIN * reference, MIN_FRAMES_GAINED)
