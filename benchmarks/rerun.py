"""Seconds that a re-run takes per hour of 30 fps video, for the classifiers that need no images.

    python benchmarks/rerun.py

A drawn drive is analysed, and its signals are repeated to fill an hour. What is timed is all
that `lidwatch rerun` does: opening the review, classifying, storing, and comparing the events.
"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from lidwatch.core.eyes.classifiers.interface import ImageClassifier
from lidwatch.core.eyes.classifiers.retrained import FEATURE_COUNT, eye_net_version
from lidwatch.core.review.model_store import BUILT_IN, FOLDER_VARIABLE, SHIPPED, ModelStore
from lidwatch.core.review.storage.log import RecordingInfo, ReviewLog
from lidwatch.core.signals.store import StoredSignals
from lidwatch.core.study.pipeline import analyse_file, rerun_review
from lidwatch.core.utils.jobs import finish
from lidwatch.core.utils.model_file import ModelCard, ModelFile
from lidwatch.core.video.demo.render import render_drive
from lidwatch.core.video.demo.script import DriveScript, ScriptedClosure
from lidwatch.core.video.times import FrameTimes

DRIVE = DriveScript(8, [ScriptedClosure(0.7), ScriptedClosure(2.5, hold=0.8), ScriptedClosure(5.5)])
HOUR = FrameTimes(np.arange(3600 * 30) / 30)
REPEATS = 3


def an_hour(scratch: Path) -> tuple[Path, StoredSignals]:
    finish(render_drive(DRIVE, scratch / "drive.mp4"))
    short = StoredSignals.load(finish(analyse_file(scratch / "drive.mp4")).folder)
    rows = np.arange(len(HOUR)) % len(short.times)
    columns = {name: column[rows] for name, column in short.columns.items()}
    table, folder = (
        StoredSignals(HOUR, short.provenance, columns, len(HOUR)),
        scratch / "hour.lidwatch",
    )
    folder.mkdir()
    table.save(folder)
    ReviewLog(folder).create(RecordingInfo("../hour", "", synthetic=True, warnings=[]), HOUR)
    return folder, table


@click.command(help=__doc__)
def main() -> None:
    with TemporaryDirectory() as scratch:
        os.environ[FOLDER_VARIABLE] = scratch
        store, (folder, table) = ModelStore(), an_hour(Path(scratch))
        # What a retrained model costs does not depend on its weights.
        arrays, net = {"weights": np.zeros((FEATURE_COUNT, 2))}, eye_net_version(table.signals)
        own = store.add(
            ModelFile("retrained", ModelCard("Retrained", "", ""), arrays, {"eye_net": net})
        )
        print(f"{'classifier':20} clock s  processor s   (medians of {REPEATS})")
        for key in (*BUILT_IN, *SHIPPED, own):
            if isinstance(store.classifier(key), ImageClassifier):
                continue
            taken = []
            for _ in range(REPEATS):
                began = np.array([time.perf_counter(), time.process_time()])
                finish(rerun_review(folder, key))
                taken.append([time.perf_counter(), time.process_time()] - began)
            clock, processor = np.median(taken, axis=0)
            print(f"{key:20} {clock:7.2f}  {processor:11.2f}")


if __name__ == "__main__":
    main()
