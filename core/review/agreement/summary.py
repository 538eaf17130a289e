"""Put the agreement between reviewers into words, for the window, the terminal and the report."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...eyes import EyeState
from ...utils import LidwatchError, format_count, format_timecode
from ...video import FrameTimes
from ..state import ReviewState
from .comparison import ReviewerComparison
from .metrics import Agreement, LabelPairs
from .microsleeps import Closure, MicrosleepComparison, tabulate_verdicts
from .opinions import SecondLabels
from .raters import MIN_CONCORDANCE, MIN_RATERS, RatingMatrix, load_ratings_by_rater

NO_VALUE = "\N{EN DASH}"
MICROSLEEPS_TITLE, RATINGS_TITLE = "Agreement on microsleeps", "Agreement on ORS"
EYE_STATES_TITLE = "Agreement on eye states"
UNREAD = "The second opinions could not be read. `lidwatch agreement` gives the cause."


class AgreementSection(NamedTuple):
    """The agreement on one thing, as text."""

    title: str
    sentences: list[str]
    table: list[list[str]]
    """Its first row holds the headings. It may be empty."""

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.table, strict=True)]
        rows = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in self.table
        ]
        return "\n".join([self.title, *self.sentences, *([""] if rows else []), *rows])


def summarise_agreement(
    state: ReviewState, rename: Callable[[str], str] = str
) -> list[AgreementSection]:
    """Describe a review's agreement with each kind of second opinion that it has, for a report.

    `rename` replaces the raters' names. Opinions that cannot be read never stop a report.
    """
    with suppress(LidwatchError):
        labels = SecondLabels.load(state)
        comparison = MicrosleepComparison.load(state, labels)
        ratings = {rename(name): each for name, each in load_ratings_by_rater(state).items()}
        sections = [
            describe_microsleeps(comparison.list_closures(state), comparison.measure_edges(state)),
            describe_ratings(RatingMatrix.from_ratings(state, ratings)),
        ]
        if labels:
            pairs = labels.pair_with(state)
            sections.append(
                describe_labels(labels.stored.overlay(pairs) if labels.stored else pairs)
            )
        return [each for each in sections if each]
    return [AgreementSection("Agreement", [UNREAD], [])]


def summarise_pooled_agreement(states: Iterable[ReviewState]) -> list[AgreementSection]:
    """Describe the agreement on microsleeps and on ORS over several reviews, for a report."""
    closures: list[Closure] = []
    matrices: list[RatingMatrix] = []
    with suppress(LidwatchError):
        for state in states:
            comparison = MicrosleepComparison.load(state, SecondLabels.load(state))
            closures += comparison.list_closures(state)
            matrices.append(RatingMatrix.from_ratings(state, load_ratings_by_rater(state)))
        ratings = describe_ratings(RatingMatrix.pool(matrices)) if matrices else None
        return [each for each in (describe_microsleeps(closures), ratings) if each]
    return [AgreementSection("Agreement", [UNREAD], [])]


# Microsleeps


def describe_microsleeps(
    closures: Sequence[Closure], edges_s: float = math.nan
) -> AgreementSection | None:
    """Describe the verdicts on closures. Return None if the second reviewer has judged none."""
    judged = [each for each in closures if each.second_says is not None]
    if not judged:
        return None
    agreement = tabulate_verdicts(closures)
    sentences = [f"A second reviewer judged {len(judged):,} of {_count(closures)} blind."]
    if agreement.total:
        sentences.append(f"{format_verdict_headline(agreement)}.")
    if alone := len(judged) - agreement.total:
        sentences.append(f"The first reviewer had given no verdict on {alone:,} of them.")
    if not math.isnan(edges_s):
        sentences.append(
            f"The edges of one microsleep differ by a median of {1000 * edges_s:.0f} ms."
        )
    if settled := sum(each.settled for each in closures):
        sentences.append(f"Settled since: {settled:,}. These figures are from before that.")
    if left := sum(each.needs_settling for each in closures):
        sentences.append(f"Left to settle: {left:,}.")
    table = [["First \\ second", "microsleep", "no microsleep"]]
    table += [
        [name, *(f"{count:,}" for count in row)]
        for name, row in zip(table[0][1:], agreement.confusion, strict=True)
    ]
    return AgreementSection(MICROSLEEPS_TITLE, sentences, table if agreement.total else [])


def format_verdict_headline(agreement: Agreement) -> str:
    """Say how many of the closures that both judged have the same verdict, with Cohen's kappa."""
    alike = f"{int(agreement.confusion.trace()):,} of {agreement.total:,} verdicts alike"
    kappa = agreement.kappa
    return alike if math.isnan(kappa) else f"{alike}, Cohen's kappa {format_score(kappa)}"


# Ratings


def describe_ratings(matrix: RatingMatrix) -> AgreementSection | None:
    """Describe the blind raters' ratings. Return None if there are none."""
    if not matrix.periods:
        return None
    raters, periods = format_count(len(matrix.raters), "rater"), len(matrix.periods)
    sentences = [f"{raters} rated {format_count(periods, 'period')} blind."]
    if compared := int(matrix.compared.sum()):
        differing, left = int(matrix.differing.sum()), int(matrix.unsettled.sum())
        sentences += [
            f"{format_rating_headline(matrix)} (quadratic weights; the mean over pairs of raters).",
            f"They differ on {differing:,} of the {compared:,} that two or more rated.",
        ]
        sentences += [f"Left to settle: {left:,}."] if left else []
    concordances = matrix.concordances()
    if any(score.periods for score in concordances.values()):
        settled = int(np.isfinite(matrix.settled).sum())
        reaching = sum(round(each.value, 9) >= MIN_CONCORDANCE for each in concordances.values())
        sentences += [
            f"Concordance is with the settled rating, which {settled:,} of {periods:,} periods"
            " have, or else with the median of the other raters.",
            f"{reaching:,} of {raters} reach {MIN_CONCORDANCE:.2f}. It takes {MIN_RATERS} for"
            " ratings of video to stand in for KSS, after Regulation (EU) 2021/1341.",
        ]
    return AgreementSection(RATINGS_TITLE, sentences, tabulate_raters(matrix))


def list_differing_periods(matrix: RatingMatrix, times: FrameTimes) -> AgreementSection | None:
    """Tabulate the periods on which the raters differ. Return None if there are none."""
    table = [["Period", *matrix.raters, "Settled"]]
    for row in np.flatnonzero(matrix.differing):
        first, last = matrix.periods[row]
        ends = (format_timecode(each, 0) for each in (times.starts[first], times.ends[last]))
        table.append(
            [" to ".join(ends), *map(format_level, [*matrix.values[row], matrix.settled[row]])]
        )
    return AgreementSection("Periods that differ", [], table) if table[1:] else None


def format_level(value: float) -> str:
    return NO_VALUE if math.isnan(value) else f"{value:.0f}"


def format_rating_headline(matrix: RatingMatrix) -> str:
    kappa = matrix.mean_kappa
    if not math.isnan(kappa):
        return f"Weighted kappa {format_score(kappa)}"
    return "No weighted kappa, since " + (
        "all the ratings are the same" if matrix.compared.any() else "it takes two raters"
    )


def tabulate_raters(matrix: RatingMatrix) -> list[list[str]]:
    """Return a row for each rater: their periods, their concordance, and kappa with each other."""
    kappas = {frozenset(pair): score.value for pair, score in matrix.kappas().items()}
    others = matrix.raters if len(matrix.raters) > 1 else ()
    rows = [["Rater", "Periods", "Concordance", *(f"Kappa with {name}" for name in others)]]
    counts = np.isfinite(matrix.values).sum(axis=0)
    for (rater, score), count in zip(matrix.concordances().items(), counts, strict=True):
        paired = (kappas.get(frozenset((rater, other)), math.nan) for other in others)
        rows.append([rater, f"{count:,}", *map(format_score, (score.value, *paired))])
    return rows


# Eye states


def describe_labels(pairs: LabelPairs, title: str = EYE_STATES_TITLE) -> AgreementSection | None:
    """Describe the labels of frames. Return None if the second reviewer has given none."""
    agreement, reviewed = pairs.agreement(), pairs.agreement(reviewed_only=True)
    if not agreement.total:
        return None
    sentences = [format_coverage(pairs), f"{format_headline(agreement)}."]
    if 0 < reviewed.total < agreement.total:
        sentences.append(f"On the frames that both reviewed: {format_headline(reviewed)}.")
    return AgreementSection(title, sentences, format_matrix(agreement))


def describe_settling(comparison: ReviewerComparison) -> list[AgreementSection]:
    """Describe the labels from before settling and, once that has begun, as they are now."""
    if not (before := describe_labels(comparison.before_settling)):
        return []
    before.sentences.append(f"Disagreements to settle: {len(comparison.find_unsettled()[0]):,}")
    title = "Now (raised by settling: not a measure of reliability)"
    now = comparison.settling_started and describe_labels(comparison.current, title)
    return [before._replace(title=f"{before.title}, before settling"), now] if now else [before]


def format_coverage(pairs: LabelPairs) -> str:
    """Say how many frames the second reviewer labelled, and how many of those the first did."""
    covered, reviewed = pairs.agreement().total, pairs.agreement(reviewed_only=True).total
    return (
        f"The second reviewer labelled {covered:,} of {len(pairs.codes):,} frames. The first had"
        f" reviewed {reviewed:,} of those and left {covered - reviewed:,} to the model."
    )


def format_headline(agreement: Agreement) -> str:
    """Give Cohen's kappa and the observed agreement in one line."""
    # Rounded down, so that one difference in a long drive does not read as none.
    share = agreement.observed_agreement
    percent = NO_VALUE if math.isnan(share) else f"{math.floor(share * 1000 + 1e-9) / 10:.1f}%"
    return f"Cohen's kappa {format_score(agreement.kappa, 3)}, {percent} alike"


def format_matrix(agreement: Agreement) -> list[list[str]]:
    """Return the confusion matrix as cells, with headings and a last column of F1 scores."""
    rows = [["1st \\ 2nd", *(state.label for state in EyeState), "F1"]]
    for state in EyeState:
        counts = (f"{count:,}" for count in agreement.confusion[state])
        rows.append([state.label, *counts, format_score(agreement.f1(state), 3)])
    return rows


def format_score(value: float, decimals: int = 2) -> str:
    """Round a score down, so that none seems to reach a limit that it misses."""
    if math.isnan(value):
        return NO_VALUE
    return f"{math.floor(value * 10**decimals + 1e-9) / 10**decimals:.{decimals}f}"


def _count(closures: Sequence[Closure]) -> str:
    return format_count(len(closures), "closure")
