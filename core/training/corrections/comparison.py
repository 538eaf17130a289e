"""Before and after, in figures and in words."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...eyes.states import EyeState

STATES = EyeState.OPEN, EyeState.PARTIAL, EyeState.CLOSED
HEADINGS = "Reviewed as", "Frames", "Wrong before", "Wrong after"
HELD_OUT_NOTE = "Each reviewed stretch was scored by a model that did not learn from it."
MIN_RELATIVE_GAIN, MIN_FRAMES_GAINED = 0.1, 3


@dataclass(frozen=True, eq=False)
class RetrainingComparison:
    labels: NDArray[np.int8]
    """The reviewer's state for each labelled frame."""
    before: NDArray[np.int8]
    after: NDArray[np.int8]
    """From a model that did not learn from the frame's stretch."""
    changes: NDArray[np.intp]
    """Unreviewed frames: their state now, against their state under the final model."""

    @property
    def rows(self) -> list[tuple[str, int, int, int]]:
        """Under `HEADINGS`: each state, then all of them."""
        chosen = {state.label.capitalize(): self.labels == state for state in STATES}
        chosen["All"] = np.ones(len(self.labels), bool)
        wrong = self.before != self.labels, self.after != self.labels
        return [
            (name, int(frames.sum()), int(wrong[0][frames].sum()), int(wrong[1][frames].sum()))
            for name, frames in chosen.items()
        ]

    @property
    def better(self) -> bool:
        _, _, before, after = self.rows[-1]
        return _is_clearly_fewer(after, before)

    @property
    def verdict(self) -> str:
        _, frames, before, after = self.rows[-1]
        figures = f"wrong on {after:,} of {frames:,} reviewed frames, against {before:,} before."
        if self.better:
            return f"Better: {figures}"
        return f"{'Worse' if _is_clearly_fewer(before, after) else 'No better'}: {figures}"

    @property
    def remarks(self) -> list[str]:
        """What the table cannot show. Corrections are made where a model errs, so it flatters."""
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


def _is_clearly_fewer(wrong: int, than: int) -> bool:
    return than - wrong >= max(MIN_RELATIVE_GAIN * than, MIN_FRAMES_GAINED)
