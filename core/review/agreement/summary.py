"""Format the agreement between two reviewers as text, for the window and the terminal."""

import math

from ...eyes import EyeState
from .comparison import ReviewerComparison
from .metrics import Agreement, LabelPairs

NO_VALUE = "\N{EN DASH}"


def format_coverage(pairs: LabelPairs) -> str:
    """Say how many frames the second reviewer labelled, and how many of those the first did."""
    covered, reviewed = pairs.agreement().frames, pairs.agreement(reviewed_only=True).frames
    return (
        f"The second reviewer labelled {covered:,} of {len(pairs.codes):,} frames. The first had"
        f" reviewed {reviewed:,} of those and left {covered - reviewed:,} to the model."
    )


def format_headline(agreement: Agreement) -> str:
    """Give Cohen's kappa and the observed agreement in one line."""
    # Rounded down, so that one difference in a long drive does not read as none.
    share = agreement.observed_agreement
    percent = NO_VALUE if math.isnan(share) else f"{math.floor(share * 1000 + 1e-9) / 10:.1f}%"
    return f"Cohen's kappa {_format_metric(agreement.kappa)}, {percent} alike"


def format_matrix(agreement: Agreement) -> list[list[str]]:
    """Return the confusion matrix as cells, with headings and a last column of F1 scores."""
    rows = [["1st \\ 2nd", *(state.label for state in EyeState), "F1"]]
    for state in EyeState:
        counts = (f"{count:,}" for count in agreement.confusion[state])
        rows.append([state.label, *counts, _format_metric(agreement.f1(state))])
    return rows


def format_agreement(comparison: ReviewerComparison) -> str:
    """Return the whole report that `lidwatch agreement` prints."""
    if not comparison.before_settling.agreement().frames:
        return "The second reviewer has not labelled any frame yet."
    sections = [_format_section(comparison.before_settling)]
    if comparison.settling_started:
        current = _format_section(comparison.current)
        sections = [
            f"Before settling\n{sections[0]}",
            f"Now (raised by settling: not a measure of reliability)\n{current}",
        ]
    return "\n\n".join(
        [*sections, f"Disagreements to settle: {len(comparison.find_unsettled()[0]):,}"]
    )


def _format_section(pairs: LabelPairs) -> str:
    agreement, reviewed = pairs.agreement(), pairs.agreement(reviewed_only=True)
    lines = [format_coverage(pairs), format_headline(agreement)]
    if 0 < reviewed.frames < agreement.frames:
        lines.append(f"On the frames that both reviewed: {format_headline(reviewed)}")
    rows = [
        f"{name:<10}" + "".join(f"{cell:>11}" for cell in cells)
        for name, *cells in format_matrix(agreement)
    ]
    return "\n".join([*lines, "", *rows])


def _format_metric(value: float) -> str:
    return NO_VALUE if math.isnan(value) else f"{value:.3f}"
