"""Agreement in words, the same for the window and the terminal."""

import math

from ...eyes.states import EyeState
from .comparison import ReviewerComparison
from .metrics import Agreement, LabelPairs

NO_VALUE = "\N{EN DASH}"


def format_coverage(pairs: LabelPairs) -> str:
    covered, reviewed = pairs.agreement().frames, pairs.agreement(reviewed_only=True).frames
    return (
        f"The second reviewer labelled {covered:,} of {len(pairs.codes):,} frames. The first had"
        f" reviewed {reviewed:,} of those and left {covered - reviewed:,} to the model."
    )


def format_headline(agreement: Agreement) -> str:
    # Rounded down, so that one difference in a long drive does not read as none.
    share = agreement.observed_agreement
    alike = NO_VALUE if math.isnan(share) else f"{math.floor(share * 1000 + 1e-9) / 10:.1f}%"
    return f"Cohen's kappa {_figure(agreement.kappa)}, {alike} alike"


def format_matrix(agreement: Agreement) -> list[list[str]]:
    """With headings: the first reviewer's states down, the second's across, then each F1."""
    return [["1st \\ 2nd", *(state.label for state in EyeState), "F1"]] + [
        [state.label, *(f"{n:,}" for n in agreement.confusion[state]), _figure(agreement.f1(state))]
        for state in EyeState
    ]


def format_agreement(comparison: ReviewerComparison) -> str:
    if not comparison.before_settling.agreement().frames:
        return "The second reviewer has not labelled any frame yet."
    parts = [_section(comparison.before_settling)]
    if comparison.settling_started:
        parts = [
            f"Before settling\n{parts[0]}",
            f"Now (raised by settling: not a measure of reliability)\n{_section(comparison.current)}",
        ]
    return "\n\n".join([*parts, f"Disagreements to settle: {len(comparison.unsettled()[0]):,}"])


def _section(pairs: LabelPairs) -> str:
    agreement, reviewed = pairs.agreement(), pairs.agreement(reviewed_only=True)
    lines = [format_coverage(pairs), format_headline(agreement)]
    if 0 < reviewed.frames < agreement.frames:
        lines.append(f"On the frames that both reviewed: {format_headline(reviewed)}")
    rows = [
        f"{name:<10}" + "".join(f"{cell:>11}" for cell in cells)
        for name, *cells in format_matrix(agreement)
    ]
    return "\n".join([*lines, "", *rows])


def _figure(value: float) -> str:
    return NO_VALUE if math.isnan(value) else f"{value:.3f}"
