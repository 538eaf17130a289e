"""The explanation of a figure, in words."""

import re

from ...core.sleepiness.explanation import DOUBTFUL_BELOW, Accounted, Explanation
from ...core.sleepiness.predictor import Target
from ..text import short_time

MOST_REASONS = 4


def of_estimate(found: Explanation) -> str:
    return "\n".join(
        f"+{points:.1f}  {term.name}: {measure:.1f} {term.unit}".replace(" %", "%")
        for term, measure, points in found.terms
    )


def sureness_of_estimate(found: Explanation) -> str:
    return (
        f"{_usable(found)}\n"
        f"Unreviewed events under {DOUBTFUL_BELOW:.0%} sure: {found.doubtful}.\n"
        f"Range {found.low:.1f} to {found.high:.1f}, with the eyes open or closed in those events"
        " and in unknown frames. Never checked against observers."
    )


def of_model(found: Accounted, target: Target) -> str:
    """The lines add up to the figure."""
    account, places = found.account, max(target.decimals, 2)
    shown = [each for each in account.reasons[:MOST_REASONS] if round(each.effect, places)]
    lines = [f"{each.effect:+.{places}f}  {each.name}: {each.value}" for each in shown]
    if rest := round(found.figure - account.baseline - sum(each.effect for each in shown), places):
        lines.append(f"{rest:+.{places}f}  all else together")
    lines = [re.sub("^-", "\N{MINUS SIGN}", line) for line in lines]
    return "\n".join([f"From a baseline of {account.baseline:.{places}f}:", *lines])


def sureness_of_model(found: Accounted, target: Target) -> str:
    account = found.account
    span = f"{target.words(account.low)} to {target.words(account.high)}"
    opening = "" if span in account.how_sure else f"Range {span}. "
    return f"{_usable(found)}\n{opening}{account.how_sure}"


def _usable(found: Explanation | Accounted) -> str:
    return (
        f"{short_time(found.start_s)} to {short_time(found.end_s)},"
        f" {found.usable_s:.0f} of {found.end_s - found.start_s:.0f} s usable."
    )
