"""Score drowsiness warnings against KSS ratings, after Delegated Regulation (EU) 2021/1341."""

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...signals import Seconds
from .settings import ValidationSettings

HIGHEST_KSS = 9
"""The regulation's scale ends here, so a 10 is taken as 9."""
TIE = 1e-9
ROUNDING_S = 1e-3


class Outcome(StrEnum):
    TRUE_POSITIVE = "true positive"
    FALSE_NEGATIVE = "false negative"
    OUTLIER = "outlier"
    """KSS rose unwarned but fell back by one level, and nothing else followed."""
    EXCLUDED = "excluded"
    """KSS rose unwarned, and then fell too far for the rise to be believed."""
    NO_EVENT = "no event"


class Verdict(StrEnum):
    PASS = "pass"
    BORDERLINE = "borderline"
    FAIL = "fail"
    TOO_FEW = "too few participants"


class KssResult(NamedTuple):
    """How one test, which is one drive, came out."""

    outcome: Outcome
    end_s: float
    """The warning or the rise that decided it, or else the last rating."""
    rise: int | None
    """The index of the rating whose rise decided it, if one did."""
    outliers_s: list[float]
    false_alarms_s: list[float]


def score_test(
    rated_s: Seconds,
    kss: NDArray[np.integer],
    warned_s: Seconds,
    start_s: float,
    settings: ValidationSettings,
) -> KssResult:
    """Score one test, given its ratings and warnings in order. Scoring begins at `start_s`."""
    may, must = settings.may_warn_kss, settings.must_warn_kss
    levels = np.minimum(kss, HIGHEST_KSS).tolist()
    warned_s = warned_s[warned_s >= start_s]
    # A warning belongs to the rating that follows it, or to an index past the last.
    rating_of_warning = np.searchsorted(rated_s + ROUNDING_S, warned_s)
    outliers_s, false_alarms_s = [], []

    def end(outcome: Outcome, time_s: float, rise: int | None = None) -> KssResult:
        return KssResult(outcome, float(time_s), rise, outliers_s, false_alarms_s)

    for now in range(int(np.searchsorted(rated_s, start_s, "right")), len(levels)):
        warnings = warned_s[rating_of_warning == now].tolist()
        if warnings and max(levels[max(now - 1, 0) : now + 1]) >= may:
            return end(Outcome.TRUE_POSITIVE, warnings[0])
        false_alarms_s += warnings
        if now and levels[now - 1] < must <= levels[now]:
            if len(later := warned_s[rating_of_warning == now + 1]):
                return end(Outcome.TRUE_POSITIVE, later[0], now)
            following = levels[now + 1] if now + 1 < len(levels) else must
            if following >= must:
                return end(Outcome.FALSE_NEGATIVE, rated_s[now], now)
            if following < may:
                return end(Outcome.EXCLUDED, rated_s[now], now)
            outliers_s.append(float(rated_s[now]))
    if levels[-1] >= may and len(later := warned_s[rating_of_warning == len(levels)]):
        return end(Outcome.TRUE_POSITIVE, later[0])
    return end(Outcome.OUTLIER if outliers_s else Outcome.NO_EVENT, rated_s[-1])


class Acceptance(NamedTuple):
    """The participants' sensitivities against the limits. All values are from 0 to 1."""

    participants: int
    mean: float
    deviation: float
    lower_bound: float
    """These three are NaN without a participant. The bound is never below 0."""
    mean_limit: float
    bound_limit: float
    verdict: Verdict

    @classmethod
    def judge(
        cls, sensitivities: Sequence[float], settings: ValidationSettings, far_apart: bool = False
    ) -> Self:
        """`far_apart` says that the ratings were given at long intervals."""
        shift = far_apart - settings.open_road
        mean_limit = (settings.mean_limit + shift * settings.mean_shift) / 100
        bound_limit = (settings.bound_limit + shift * settings.bound_shift) / 100
        if not (count := len(sensitivities)):
            return cls(0, math.nan, math.nan, math.nan, mean_limit, bound_limit, Verdict.TOO_FEW)
        mean, deviation = float(np.mean(sensitivities)), float(np.std(sensitivities))
        bound = max(mean - settings.bound_z * deviation / math.sqrt(count), 0)
        margin = max(mean - mean_limit, bound - bound_limit)
        if count < settings.participants:
            verdict = Verdict.TOO_FEW
        elif abs(margin) <= TIE:
            verdict = Verdict.BORDERLINE
        else:
            verdict = Verdict.PASS if margin > 0 else Verdict.FAIL
        return cls(count, mean, deviation, bound, mean_limit, bound_limit, verdict)
