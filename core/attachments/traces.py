"""Reduce eyelids or sound to pulses that look alike in any recording of the same moments."""

from contextlib import closing, suppress

import numpy as np
from av.audio.resampler import AudioResampler
from av.error import FFmpegError

from ..signals import Seconds, Signals, StoredSignals, measure_frames
from ..signals.face import survey_seats
from ..utils import Job, Progress
from ..video import Recording
from ..video.ffmpeg import open_container
from ..video.sources import JoinedDrive, VideoFile
from .matching import STEP_S, Curve, Trace

BASELINE_S = 3.0
MAX_SAMPLE_GAP_S = 0.5
BLINKING_PERCENTILE = 99
"""The eyes are in the deepest part of a blink for more than the rest of the time."""
MAX_MEASURED_S, MAX_HEARD_S = 180.0, 1200.0
SOUND_RATE = 8000
LOUDNESS_S, AMBIENT_S = 0.02, 0.5


def blink_trace(time_s: Seconds, values: np.ndarray, closing_sign: int = 0) -> Trace:
    """Turn any measure of the eyelids into a pulse for each blink.

    `closing_sign` is the way that the measure moves as the eyes close. With 0, it is taken to be
    the way of its largest excursions.
    """
    from scipy.ndimage import median_filter

    known = np.isfinite(values)
    time_s, values = time_s[known], values[known].astype(np.float64)
    if len(values) < 3:
        return Trace(0.0, np.empty(0))
    window = round(BASELINE_S / max(float(np.median(np.diff(time_s))), 1e-3)) | 1
    change = values - median_filter(values, min(window, len(values)), mode="reflect")
    change *= closing_sign or np.sign(np.sum(change**3))
    depth = np.percentile(change, BLINKING_PERCENTILE)
    grid = np.arange(time_s[0], time_s[-1], STEP_S)
    pulses = np.interp(grid, time_s, np.clip(change / depth, 0, 1) if depth > 0 else 0 * change)
    in_gap = np.diff(time_s, append=np.inf) > MAX_SAMPLE_GAP_S
    pulses[in_gap[np.searchsorted(time_s, grid, "right") - 1]] = np.nan
    return Trace(float(time_s[0]), pulses)


def blink_trace_of(signals: Signals, start_s: float = 0, end_s: float = np.inf) -> Trace:
    """Return the blinks in a time range of measured signals."""
    rows = slice(*np.searchsorted(signals.times.starts, (start_s, end_s)))
    return blink_trace(signals.times.starts[rows], signals.ear[rows], closing_sign=-1)


def measure_blinks(recording: Recording) -> Job[Trace]:
    """Measure the face in the first minutes of a recording, and return its blinks."""
    seating = yield from survey_seats(recording)
    stored = StoredSignals.empty(recording.times, seating.to_json())
    total = recording.times.frame_at(MAX_MEASURED_S) + 1
    with closing(measure_frames(recording, stored, None, 1)) as measuring:
        for _ in measuring:
            yield Progress("Finding blinks", min(stored.analysed, total), total)
            if stored.analysed >= total:
                break
    return blink_trace_of(stored.signals)


def read_sound(recording: Recording) -> Job[Trace | None]:
    """Return a pulse for each rise in loudness in a recording's first minutes, if it has sound."""
    video = recording.parts[0] if isinstance(recording, JoinedDrive) else recording
    if not isinstance(video, VideoFile):
        return None
    total = round(min(video.times.duration, MAX_HEARD_S))
    times, powers = [], []
    container, _ = open_container(video.path)
    with container, suppress(FFmpegError):  # What came before any damage is enough.
        if not container.streams.audio:
            return None
        zero_s = (container.start_time or 0) / 1e6 + video.lead_in_s
        step = round(SOUND_RATE * STEP_S)
        resampler = AudioResampler("flt", "mono", SOUND_RATE, frame_size=SOUND_RATE // 5)
        for frame in container.decode(container.streams.audio[0]):
            for part in resampler.resample(frame):
                if part.time is None:
                    return None
                # Differences leave out the rumble, which depends on where the microphone is.
                samples = part.to_ndarray().ravel()
                samples = np.diff(samples, prepend=samples[0])
                powers.append(np.square(samples).reshape(-1, step).mean(axis=1))
                times.append(part.time - zero_s + STEP_S * np.arange(len(powers[-1])))
                yield Progress("Listening", min(max(int(times[-1][0]), 0), total), total)
            if times and times[-1][0] > MAX_HEARD_S:
                break
    return _sound_trace(np.concatenate(times), np.concatenate(powers)) if times else None


def _sound_trace(time_s: Seconds, power: Curve) -> Trace | None:
    from scipy.ndimage import uniform_filter1d

    if not power.max() > 0:
        return None
    time_s = np.maximum.accumulate(time_s)
    grid = np.arange(time_s[0], min(time_s[-1], MAX_HEARD_S), STEP_S)
    power = uniform_filter1d(np.interp(grid, time_s, power), round(LOUDNESS_S / STEP_S))
    level = np.log(np.maximum(power, 0) + 0.01 * power.mean())
    rise = level - uniform_filter1d(level, round(AMBIENT_S / STEP_S))
    height = np.percentile(rise, 99.5) if len(rise) else 0
    return Trace(float(time_s[0]), np.clip(rise / height, 0, 1)) if height > 0 else None
