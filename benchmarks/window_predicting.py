"""How quickly the window answers on a simulated drive of eight hours, with a trained model chosen.

    python benchmarks/window_predicting.py

It needs a display, like window.py, whose limits it keeps. It exits with 1 if one is missed.
"""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from harness.window_limits import (
    STALL_MS,
    STEP_MS,
    Measurement,
    edit_events,
    print_conditions,
    print_measurements,
    timed,
    timed_edits,
)
from harness.window_probe import PATIENCE_S, Probe

from lidwatch.core.review.model_store import FOLDER_VARIABLE
from lidwatch.gui.session.predictions import PAUSE_MS

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.cohorts import simulate_drive
from support.predictors import forest

PREDICTING_S = PAUSE_MS / 1000 + 0.1
"""A pause between edits that is long enough for predicting to have begun again."""


def measurements(probe: Probe, scratch: Path) -> Iterator[Measurement]:
    probe.open(simulate_drive(scratch, "d", np.arange(96) % 5, fps=60))
    workspace = probe.window.navigator.workspace
    review = workspace.session.review

    def finished() -> bool:
        return bool(review.state.ors_prediction and review.state.ors_prediction.finished)

    probe.press("zoom_all")
    yield from timed_edits("edit, with the estimate", edit_events(probe, range(3000, 3005)), probe)
    began = time.perf_counter()
    workspace.predictions.choose(forest(window_s=180.0))
    taken = []
    for row in range(3005, 3010):
        taken += edit_events(probe, range(row, row + 1), PREDICTING_S)
        if finished():
            break
    yield from timed_edits("edit, while the model predicts", taken, probe)
    stall = probe.longest_stall(PATIENCE_S, finished)
    remark = f"all worked out in {time.perf_counter() - began:.1f} s, with the edits"
    yield Measurement(
        "stall while predicting the whole drive", stall, "ms", STALL_MS, remark=remark
    )
    yield timed("step, with the model", probe.hold("Right", 1, 90), STEP_MS, probe)
    yield from timed_edits("edit, with the model", edit_events(probe, range(3010, 3015)), probe)
    probe.wait(finished)
    zooms = [probe.until_drawn(key, probe.timeline) for key in "+" * 16 + "-" * 16]
    yield timed("zoom, with the model", zooms, STEP_MS, probe)


@click.command(help=__doc__)
def main() -> None:
    print_conditions()
    with TemporaryDirectory() as scratch:
        os.environ[FOLDER_VARIABLE] = scratch
        missed = print_measurements(lambda probe: measurements(probe, Path(scratch)), scratch)
    sys.exit(missed)


if __name__ == "__main__":
    main()
