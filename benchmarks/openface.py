"""Opening two hours of OpenFace output: python benchmarks/openface.py SAMPLE.csv

The rows of the sample are repeated, at their full width, into a temporary file.
"""

import csv
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import click
import numpy as np
from harness.memory import peak_mb

from lidwatch.core.review.review import Review
from lidwatch.core.review.table_review import analyse_table
from lidwatch.core.utils.jobs import finish

FPS = 30


def lengthen(sample: Path, path: Path, frames: int) -> int:
    """Returns the number of columns."""
    with sample.open(newline="") as file:
        header, *rows = csv.reader(file)
    stamp = [name.strip() for name in header].index("timestamp")
    parts = [(row[1:stamp], ",".join(row[stamp + 1 :])) for row in rows]
    with path.open("w") as file:
        print(*header, sep=",", file=file)
        for frame, (before, after) in enumerate(islice(cycle(parts), frames)):
            print(frame + 1, *before, f"{frame / FPS:.3f}", after, sep=",", file=file)
    return len(header)


@click.command()
@click.argument("sample", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--hours", default=2.0)
def main(sample: Path, hours: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "long.csv")
        columns = lengthen(sample, path, round(hours * 3600 * FPS))
        moments, cpu_s = [time.monotonic()], time.process_time()
        made = finish(analyse_table(path), lambda _: moments.append(time.monotonic()))
        with Review.open(made) as review:
            moments.append(time.monotonic())
            rows, events = len(review.state.times), len(review.state.events)
            print(f"{rows:,} rows, {columns} columns, {events:,} events")
        print(f"file: {path.stat().st_size / 1e6:.0f} MB")
    print(f"peak memory: {peak_mb():.0f} MB")
    print(f"time: {moments[-1] - moments[0]:.0f} s, CPU {time.process_time() - cpu_s:.0f} s")
    print(f"longest wait for progress: {np.diff(moments).max():.1f} s")


if __name__ == "__main__":
    main()
