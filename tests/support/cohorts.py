"""Simulated cohorts as review folders with no video. They check code and say nothing of drivers."""

from pathlib import Path

import numpy as np

from lidwatch.core.eyes.kinds import EVENT_RULES
from lidwatch.core.eyes.states import EyeState, ModelStates
from lidwatch.core.eyes.store import save_states
from lidwatch.core.review.corrections import Edit
from lidwatch.core.review.review import Review
from lidwatch.core.review.settings import AnalysisSettings
from lidwatch.core.review.storage.log import RecordingInfo, ReviewLog
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.sleepiness.ratings import RatingRecord, RatingScale
from lidwatch.core.video.times import FrameTimes

PLANTED, SHUFFLED, DRIVER_ONLY = KINDS = ("planted", "shuffled", "driver-only")
RATED_S = 300


def simulate_cohort(folder, kind=PLANTED, drivers=4, ratings=5, fps=15, seed=0):
    """One drive for each driver, of `ratings` times five minutes. Returns the review folders.

    Planted: blinks slow down as the rating rises. Shuffled: the same, with the ratings dealt out
    afresh. Driver-only: each has one rating, and a way of blinking that gives away only who it is.
    """
    random = np.random.default_rng(seed)
    rising = np.linspace(0, 4, ratings) + random.normal(0, 0.5, (drivers, ratings))
    felt = rated = np.clip(np.rint(rising), 0, 4).astype(int)
    if kind == SHUFFLED:
        rated = random.permutation(felt.ravel()).reshape(felt.shape)
    if kind == DRIVER_ONLY:
        rated = np.repeat(random.permutation(np.arange(drivers) * 5 // drivers), ratings)
        rated = rated.reshape(felt.shape)
        felt = np.repeat(random.uniform(0, 4, (drivers, 1)), ratings, axis=1)
    return [
        simulate_drive(folder, f"driver-{n + 1:02}", felt[n], rated[n], fps, [seed, n])
        for n in range(drivers)
    ]


def simulate_drive(folder, driver, felt, rated=(), fps=15, seed=0, name=None, keep=None):
    """`felt` shapes the blinks and `rated` is the ORS, five minutes each. KSS is 2 ORS + 1.

    `keep` picks the frames that the camera did not drop, from their times.
    """
    random = np.random.default_rng(seed)
    starts = np.arange(round(len(felt) * RATED_S * fps)) / fps
    times = FrameTimes(starts[keep(starts)] if keep else starts)
    openness = _openness(times.starts, felt, random)
    name = name or f"{driver}.csv"
    folder = Path(folder) / f"{name}.lidwatch"
    folder.mkdir(parents=True)
    info = RecordingInfo(f"../{name}", random.bytes(16).hex(), True, [], has_video=False)
    ReviewLog(folder).create(info, times)
    _save_analysis(folder, times, openness, random)
    stops = np.searchsorted(times.starts, RATED_S * np.arange(len(rated) + 1) - 1e-6).tolist()
    records = tuple(
        RatingRecord(scale, stops[n], stops[n + 1] - 1, int(value))
        for n, ors in enumerate(rated)
        for scale, value in ((RatingScale.ORS, ors), (RatingScale.KSS, 2 * ors + 1))
    )
    with Review.open(folder) as review:
        if driver:
            review.set_driver_id(driver)
        if records:
            review.apply(lambda _: Edit("Rate", ratings=records))
    return folder


def _openness(time_s, felt, random):
    pace, gap_s = random.lognormal(0, 0.1), random.uniform(2.5, 5)
    knots, now = [0.0], 0.0
    while (now := now + 0.4 + random.exponential(gap_s)) < len(felt) * RATED_S:
        level = felt[int(now // RATED_S)]
        phases = np.array([0.08, 0.07, 0.13]) * pace * (1 + 0.3 * level)
        phases *= random.lognormal(0, 0.3, 3)
        phases[1] += random.uniform(0.5, 2) * (random.random() < 0.04 * max(level - 1, 0))
        knots += [now, *(now + np.cumsum(phases))]
        now = knots[-1]
    return np.interp(time_s, knots, [1, *[1, 0, 0, 1] * (len(knots) // 4)]).astype(np.float32)


def _save_analysis(folder, times, openness, random):
    def noise(spread, *shape):
        return spread * random.standard_normal((len(times), *shape), np.float32)

    columns = {
        "ear_per_eye": random.uniform(0.26, 0.34) * (0.15 + 0.85 * openness[:, None])
        + noise(0.008, 2),
        "closed_score": 4 - 10 * openness[:, None] + noise(0.5, 2),
        "visibility": 1 + noise(0, 2),
        "gaze": noise(3, 2),
        "head_pose": noise(2, 3),
        "mouth": 0.05 + noise(0.005),
    }
    StoredSignals(times, {"measure": "openface"}, columns, len(times)).save(folder)
    state = np.select([openness < 0.2, openness < 0.75], [EyeState.CLOSED, EyeState.PARTIAL])
    provenance = {"settings": AnalysisSettings().to_json(), "event_rules": EVENT_RULES}
    confidence = np.full(len(times), 0.95, np.float32)
    save_states(
        folder, ModelStates(state.astype(np.int8), confidence, openness, provenance=provenance)
    )
