"""Give the models the brows and lips, which are measured in only some of the frames."""

import numpy as np

from ..signals import EXPRESSION_PARTS, Series, Signals

HOLD_S = 1.0
"""How long a measurement stands for. The mesh is fitted to a steady head more often than this."""


def hold_expression(signals: Signals) -> dict[str, Series]:
    """Return each part of the expression in every frame, as last measured; {} if it never was.

    The mesh is fitted more often to a restless head, so a plain mean would favour those moments.
    """
    table, starts = signals["expression"], signals.times.starts
    if not len(measured := np.flatnonzero(np.isfinite(table[:, 0]))):
        return {}
    latest = measured[np.maximum(np.searchsorted(starts[measured], starts, side="right") - 1, 0)]
    age_s = starts - starts[latest]
    is_held = (age_s >= 0) & (age_s < HOLD_S)
    return {
        name: np.where(is_held, column[latest], np.nan).astype(np.float32)
        for name, column in zip(EXPRESSION_PARTS, table.T, strict=True)
    }
