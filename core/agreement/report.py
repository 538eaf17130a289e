"""Agreement in words, the same for the window and the terminal."""

import math

from ..eyes.states import EyeState
from .comparison import Comparison
from .figures import Agreement
from .pairs import Pairs

NO_FIGURE = "\N{EN DASH}"


def coverage(pairs: Pairs) -> str:
    covered, reviewed = pairs.agreement().frames, pairs.agreement(reviewed_only=True).frames
    return (
        f"The second reviewer labelled {covered:,} of {len(pairs.codes):,} frames. The first had"
        f" reviewed {reviewed:,} of those and left {covered - reviewed:,} to the model."
    )


def headline(agreement: Agreement) -> str:
    # Rounded down, so that one difference in a long drive does not read as none.
    share = agreement.share_alike
    alike = NO_FIGURE if math.isnan(share) else f"{math.floor(share * 1000 + 1e-9) / 10:.1f}%"
    return f"Cohen's kappa {_figure(agreement.kappa)}, {alike} alike"


def matrix(agreement: Agreement) -> list[list[str]]:
    """With headings: the first reviewer's states down, the second's across, then each F1."""
    return [["1st \\ 2nd", *(state.label for state in EyeState), "F1"]] + [
        [state.label, *(f"{n:,}" for n in agreement.confusion[state]), _figure(agreement.f1(state))]
        for state in EyeState
    ]


def report(comparison: Comparison) -> str:
    if not comparison.before_settling.agreement().frames:
        return "The second reviewer has not labelled any frame yet."
    parts = [_section(comparison.before_settling)]
    if comparison.settling_has_begun:
        parts = [
            f"Before settling\n{parts[0]}",
            f"Now (raised by settling: not a measure of reliability)\n{_section(comparison.now)}",
        ]
    return "\n\n".join([*parts, f"Disagreements to settle: {len(comparison.unsettled()[0]):,}"])


def _section(pairs: Pairs) -> str:
    agreement, reviewed = pairs.agreement(), pairs.agreement(reviewed_only=True)
    lines = [coverage(pairs), headline(agreement)]
    if 0 < reviewed.frames < agreement.frames:
        lines.append(f"On the frames that both reviewed: {headline(reviewed)}")
    rows = [
        f"{name:<10}" + "".join(f"{cell:>11}" for cell in cells)
        for name, *cells in matrix(agreement)
    ]
    return "\n".join([*lines, "", *rows])


def _figure(value: float) -> str:
    return NO_FIGURE if math.isnan(value) else f"{value:.3f}"
