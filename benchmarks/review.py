"""How long a two-hour drive takes to review, from opening it to an exported report and clips.

    python benchmarks/review.py [--work FOLDER]

A scripted analyst works the real window with keys, and is charged 3 s for each verdict on top of
every wait. It needs a display; on a server, put `xvfb-run -s "-screen 0 1920x1080x24"` in front.
It exits with 1 if a limit is missed or the exports are wrong.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness.review_footage import list_sleep_times, make_drive
from harness.window_limits import (
    NEXT_ROW_MS,
    Measurement,
    timed,
)
from harness.window_probe import Probe, now
from harness.window_runs import run_parts
from PySide6.QtWidgets import QApplication

from lidwatch.core.events import EventStatus
from lidwatch.core.eyes import EventKind
from lidwatch.core.review.queue import GapKind
from lidwatch.gui.dialogs.report import ReportDialog

VERDICT_S, REVIEW_S = 3, 600
LOOK_S = 1.0
"""How much of a verdict's time really passes. The window prepares the next row meanwhile."""
EXPORT_PATIENCE_S = 900
CONCLUSION = "The driver fell asleep repeatedly."


def review(probe: Probe, video: Path) -> Iterator[Measurement]:
    asleep_s = list_sleep_times()
    open_s = probe.open(video)
    yield Measurement("open", open_s, "s")
    workspace = probe.window.navigator.workspace
    waits_ms, kinds = judge_queue(probe, asleep_s)
    rows = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
    yield Measurement("verdicts", kinds.total(), "", remark=rows)
    yield timed("verdict, to the next row on screen", waits_ms, NEXT_ROW_MS, probe)

    folder = video.with_name("export")
    export_s = export_report(probe, folder)
    yield Measurement("export the report and clips", export_s, "s")
    events = workspace.session.review.state.events.not_rejected
    microsleeps = events.where(events.kind == EventKind.MICROSLEEP)
    assert len(microsleeps) == len(asleep_s), f"{len(microsleeps)} of {len(asleep_s)} microsleeps"
    assert (microsleeps.status == EventStatus.CONFIRMED).all()
    clips, page = list(folder.glob("clips/*.mp4")), next(folder.glob("*.html")).read_text("utf-8")
    assert len(clips) == len(asleep_s), f"{len(clips)} clips"
    assert CONCLUSION in page and all(clip.name in page for clip in clips)

    waited_s = open_s + sum(waits_ms) / 1000 + export_s
    remark = f"{len(clips)} microsleeps with clips; {waited_s:.0f} s of it is waiting"
    total_s = VERDICT_S * kinds.total() + waited_s
    yield Measurement("the whole review", total_s, "s", REVIEW_S, remark=remark)


def judge_queue(probe: Probe, asleep_s: np.ndarray) -> tuple[list[float], Counter[str]]:
    """Judge each row by the drive's script. Return the waits in ms, and the rows of each kind."""
    workspace = probe.window.navigator.workspace
    cursor, session = workspace.queue.cursor, workspace.session
    waits_ms, kinds = [probe.until_shown("N")], Counter[str]()
    while cursor.queue.waiting:
        items, item, revision = (
            cursor.queue.items,
            cursor.active_item,
            session.review.state.revision,
        )
        first, last = items.interval(item)
        asleep = (
            (session.times.starts[first] < asleep_s) & (asleep_s < session.times.ends[last])
        ).any()
        key = "C" if asleep or items.kind_of(item) is GapKind.UNSEEN else "X"
        kinds[items.label(item)] += 1
        probe.run(LOOK_S)
        waits_ms.append(probe.until_shown(key))
        assert session.review.state.revision > revision, f"{key} gave no verdict"
    return waits_ms, kinds


def export_report(probe: Probe, folder: Path) -> float:
    """Take the step that the finished queue offers, and return how many seconds it took."""
    button = probe.window.navigator.workspace.queue.panel.next_step.buttons["export_report"]
    began = now()
    probe.wait(button.isVisible)
    button.click()
    probe.wait(QApplication.activeModalWidget)
    dialog = QApplication.activeModalWidget()
    assert isinstance(dialog, ReportDialog)
    dialog.conclusion.setPlainText(CONCLUSION)
    dialog.folder_field.setText(str(folder))
    dialog.export_button.click()
    assert probe.run(EXPORT_PATIENCE_S, lambda: not probe.window.tasks.running)
    return now() - began


if __name__ == "__main__":
    run_parts(__doc__, {review: make_drive})
