"""The window's latency limits, and how a measurement is taken and compared with one."""

import os
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QSettings

from lidwatch.gui.app.application import create_application

from .window_probe import Probe

WINDOW_SIZE = 1800, 1000
STEP_MS, EDIT_MS, NEXT_ROW_MS, STALL_MS = 16, 33, 100, 50
LOOK_S = 0.2
"""The time between edits. A verdict is ignored until its event has been on screen that long."""
EDIT_KEYS = "2", "Ctrl+Z", "Ctrl+Shift+Z", "X", "Ctrl+Z", "C"


class Measurement(NamedTuple):
    name: str
    value: float
    unit: str
    most: float | None = None
    least: float | None = None
    remark: str = ""

    @property
    def missed(self) -> bool:
        return self.value > (self.most or np.inf) or self.value < (self.least or 0)

    def __str__(self) -> str:
        limit = f"<= {self.most:g}" if self.most else f">= {self.least:g}" if self.least else ""
        verdict = "MISSED" if self.missed else "kept" if limit else ""
        return f"{self.name:42}{self.value:8.1f} {self.unit:6}{limit:9}{verdict:8}{self.remark}"


def timed(name: str, taken: list[float], most: float | None, probe: Probe) -> Measurement:
    remark = f"median {np.median(taken):.1f}, worst {max(taken):.0f}"
    if probe.processor_ms:
        remark += f", processor {np.mean(probe.processor_ms):.1f}"
        probe.processor_ms.clear()
    return Measurement(name, float(np.percentile(taken, 95)), "ms", most, remark=remark)


def timed_edits(name: str, taken: list[tuple[float, float]], probe: Probe) -> Iterator[Measurement]:
    states_ms, whole_ms = map(list, zip(*taken, strict=True))
    yield timed(name, states_ms, EDIT_MS, probe)
    probe.processor_ms, probe.whole_edit_ms = probe.whole_edit_ms, []
    yield timed("  until everything is drawn", whole_ms, EDIT_MS, probe)


def edit_events(probe: Probe, rows: range, pause_s: float = LOOK_S) -> list[tuple[float, float]]:
    workspace, taken = probe.window.navigator.workspace, []
    for frame in workspace.session.review.state.events.start_frame[rows].tolist():
        for key in EDIT_KEYS:
            probe.go_to(frame)
            probe.run(pause_s)
            logged = workspace.session.review.state.revision
            taken.append(probe.edit(key))
            assert workspace.session.review.state.revision > logged, f"{key} made no edit"
    return taken


def judge_rows(probe: Probe, count: int) -> list[float]:
    """Milliseconds from each verdict until the next row's frame and lanes are drawn."""
    session, taken = probe.window.navigator.workspace.session, []
    probe.until_shown("N")
    for key in "CX" * (count // 2):
        probe.run(LOOK_S)
        revision, frame = session.review.state.revision, session.player.target
        taken.append(probe.until_shown(key))
        assert session.review.state.revision > revision, f"{key} gave no verdict"
        assert session.player.frame != frame, f"{key} did not go on to the next row"
    return taken


def print_conditions() -> None:
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}; times are 95th percentiles")


def print_measurements(
    measurements: Callable[[Probe], Iterator[Measurement]], preferences: str
) -> bool:
    """Of a new window, which keeps its preferences in that folder. True if a limit is missed."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, preferences)
    os.environ["LIDWATCH_REVIEWER"] = "Benchmark"
    create_application()
    sys.excepthook = sys.__excepthook__
    probe, missed = Probe(WINDOW_SIZE), False
    try:
        for measurement in measurements(probe):
            print(measurement, flush=True)
            missed |= measurement.missed
    finally:
        probe.window.navigator.close_review()
    return missed
