"""Draw the patches that a classifier gets most wrong."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from ...eyes.patches import SIZE, Scores
from .patch_set import PatchSet

COLUMNS, GAP = 16, 2
ROW_HEIGHT_IN, WIDTH_IN = 0.85, 8.5


def select_errors(test: PatchSet, margins: Scores, closed: bool) -> list[int]:
    """Return the rows of the patches with this label that were called the other, worst first.

    A margin is a score less its threshold. Groups take turns, so that one cannot fill the gallery.
    """
    rows = np.flatnonzero((test.closed == closed) & ((margins > 0) != closed))
    rows = rows[np.argsort(-np.abs(margins[rows]), kind="stable")]
    turns = np.zeros(len(rows), int)
    for group in np.unique(test.groups[rows]):
        members = test.groups[rows] == group
        turns[members] = np.arange(members.sum())
    return rows[np.argsort(turns, kind="stable")].tolist()


def draw_error_gallery(test: PatchSet, margins: Mapping[str, Scores]) -> Figure:
    """Draw two rows for each named classifier: open eyes called closed, and the reverse."""
    cases = [(name, closed) for name in margins for closed in (False, True)]
    figure = Figure(figsize=(WIDTH_IN, ROW_HEIGHT_IN * len(cases)), dpi=150, layout="constrained")
    for axes, (name, closed) in zip(figure.subplots(len(cases)), cases, strict=True):
        rows = select_errors(test, margins[name], closed)
        sheet = np.full((SIZE, COLUMNS, SIZE + GAP), 255, np.uint8)
        for column, row in enumerate(rows[:COLUMNS]):
            sheet[:, column, :SIZE] = test.patches[row]
        axes.imshow(sheet.reshape(SIZE, -1), cmap="gray", vmin=0, vmax=255, interpolation="nearest")
        label, called = ("closed", "open") if closed else ("open", "closed")
        count = f"{len(rows):,} of {(test.closed == closed).sum():,}"
        axes.set_title(f"{name}: {count} {label} eyes called {called}", loc="left", fontsize=9)
        axes.set_axis_off()
    return figure
