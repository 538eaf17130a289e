import numpy as np
import pytest
from support.reviews import findings_of

from lidwatch.core.sleepiness.blink_features import BlinkTrend


def test_the_blink_rate_is_per_usable_minute_and_leaves_out_yawns():
    findings = findings_of(("." * 27 + "CCC") * 10 + "?" * 300, yawns=[(0, 20)])
    trend, window = BlinkTrend(findings.events), (np.array([0.0, 12]), np.array([20.0, 20]))
    assert trend.per_minute(*window, np.array([0.5, 0])) == pytest.approx([60, np.nan], nan_ok=True)
    assert trend.mean_ms(*window) == pytest.approx([100, np.nan], nan_ok=True)
