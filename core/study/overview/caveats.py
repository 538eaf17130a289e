"""Say what a study's figures leave out, and what to know before trusting them."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...signals import Mask
from ...utils import format_count
from ..drive import Drive
from ..pool import StudyPool

SIMULATED = (
    "This study is simulated: a program drew the footage, and no figure is of a real driver."
)
MAX_NAMED = 3
MOSTLY_UNSEEN = 0.5


def list_caveats(pool: StudyPool, listed: Mask, *, of_times: bool = True) -> list[str]:
    """Return sentences about the listed drives. `of_times` adds those about their clocks."""
    included = listed & pool.analysed
    drives = [pool.drives[row] for row in np.flatnonzero(included).tolist()]
    caveats = [*_describe_footage(drives)]
    timed, clocks = pool.collect("start").astype(bool), included & of_times
    usable = pool.collect("usable").astype(np.float64)
    for chosen, text in (
        (listed & ~pool.analysed, "Left out, since not fully analysed or not yet read"),
        (included & (usable < MOSTLY_UNSEEN), "Mostly unseen, so microsleeps may be missing"),
        (
            included & pool.collect("several_faces").astype(bool),
            "Several faces are in view, so check that the driver was measured",
        ),
        (included & pool.collect("upgrade").astype(bool), "Measured by an earlier Lidwatch"),
        (included & ~pool.collect("driver_id").astype(bool), "No driver id"),
        (clocks & ~timed, "No clock time, so not in the time of day"),
        (clocks & timed & ~pool.clock_confirmed, "Clock time unconfirmed, so perhaps hours off"),
    ):
        if chosen.any():
            caveats.append(f"{text}: {name_drives(pool, chosen)}.")
    definitions = {
        tuple(map(drive.cached.summary.provenance["definitions"].get, _COMPARED))
        for drive in drives
        if drive.cached
    }
    if len(definitions) > 1:
        caveats.insert(0, "The drives do not all define a microsleep and PERCLOS alike.")
    if len(set(pool.collect("ors_by")[included]) - {None}) > 1:
        caveats.append("ORS comes from different models in different drives.")
    return caveats


_COMPARED = "microsleep_rule", "microsleep_ms", "perclos_counts_blinks"


def name_drives(pool: StudyPool, chosen: Mask) -> str:
    """Count some drives and name the first few, as in "5 drives (a.mp4, b.mp4, c.mp4, …)"."""
    rows = np.flatnonzero(chosen)
    names = [pool.drives[row].name for row in rows[:MAX_NAMED]] + ["…"] * (len(rows) > MAX_NAMED)
    return f"{format_count(len(rows), 'drive')} ({', '.join(names)})"


def _describe_footage(drives: Sequence[Drive]) -> Iterator[str]:
    synthetic = sum(drive.synthetic for drive in drives)
    if synthetic and synthetic == len(drives):
        yield SIMULATED
    elif synthetic:
        yield f"Drawn footage is counted with the real: {format_count(synthetic, 'drive')}."
    footage = {
        (drive.cached.recording_info.fingerprint, drive.metrics.length_s)
        for drive in drives
        if drive.cached and drive.metrics
    }
    if copies := len(drives) - len(footage):
        yield f"Counted, though a copy of another drive's footage: {format_count(copies, 'drive')}."
