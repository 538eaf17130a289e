"""Seconds that a re-run takes per hour of 30 fps video, for the classifiers that need no pictures.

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

from lidwatch.core.analysis.by_path import analyse_file, rerun_review
from lidwatch.core.demo.film import film
from lidwatch.core.demo.script import Closure, Drive
from lidwatch.core.eyes.classifiers.pictures import ReadsPictures
from lidwatch.core.eyes.classifiers.retrained import FEATURES, eye_net_of
from lidwatch.core.jobs import finish
from lidwatch.core.model_store.model_file import Card, ModelFile
from lidwatch.core.model_store.store import BUILT_IN, FOLDER_VARIABLE, SHIPPED, ModelStore
from lidwatch.core.review.storage.log import About, Log
from lidwatch.core.signals.store import SignalTable
from lidwatch.core.video.times import FrameTimes

DRIVE = Drive(8, [Closure(0.7), Closure(2.5, hold=0.8), Closure(5.5)])
HOUR = FrameTimes(np.arange(3600 * 30) / 30)
REPEATS = 3


def an_hour(scratch: Path) -> tuple[Path, SignalTable]:
    finish(film(DRIVE, scratch / "drive.mp4"))
    short = SignalTable.load(finish(analyse_file(scratch / "drive.mp4")).folder)
    rows = np.arange(len(HOUR)) % len(short.times)
    columns = {name: column[rows] for name, column in short.columns.items()}
    table, folder = SignalTable(HOUR, short.origin, columns, len(HOUR)), scratch / "hour.lidwatch"
    table.save(folder)
    Log(folder).create(About("../hour", "", synthetic=True, warnings=[]), HOUR)
    return folder, table


@click.command(help=__doc__)
def main() -> None:
    with TemporaryDirectory() as scratch:
        os.environ[FOLDER_VARIABLE] = scratch
        store, (folder, table) = ModelStore(), an_hour(Path(scratch))
        # What a retrained model costs does not depend on its weights.
        arrays, net = {"weights": np.zeros((FEATURES, 2))}, eye_net_of(table.signals)
        own = store.add(ModelFile("retrained", Card("Retrained", "", ""), arrays, {"eye_net": net}))
        print(f"{'classifier':20} clock s  processor s   (medians of {REPEATS})")
        for key in (*BUILT_IN, *SHIPPED, own):
            if isinstance(store.classifier(key), ReadsPictures):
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
