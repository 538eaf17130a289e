"""The vigilance data as reviews with driver ids, and a table of which tests were sleep-deprived.

python benchmarks/vigilance_set.py DATA/vigilance WORK
"""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from lidwatch.core.review.review import Review
from lidwatch.core.review.table_review import analyse_table
from lidwatch.core.utils.jobs import finish

FPS = 30
RESTED = "1"
LABELS_NAME = "labels.csv"


def reviews(folder: Path, work: Path) -> Iterator[tuple[str, str, Review]]:
    """Each subject, test and open review. WORK gets SUBJECT-TEST.csv and its review for each."""
    work.mkdir(parents=True, exist_ok=True)
    with np.load(folder / "eyelid_distance.npz") as stored:
        for key in stored:
            subject, test = key.split("-")
            table = work / f"{key}.csv"
            if not table.exists():
                rows = np.column_stack([np.arange(len(stored[key])) / FPS, stored[key]])
                np.savetxt(table, rows, "%.6f", ",", header="time_s,eyelid_1,eyelid_2", comments="")
            with Review.open(finish(analyse_table(table))) as review:
                review.set_driver_id(subject)
                yield subject, test, review


def build(folder: Path, work: Path) -> Path:
    """Make the reviews in WORK. Returns the table of labels."""
    lines = ["recording,sleep-deprived"]
    lines += [
        f"{review.state.name},{int(test != RESTED)}" for _, test, review in reviews(folder, work)
    ]
    (work / LABELS_NAME).write_text("\n".join([*lines, ""]))
    return work / LABELS_NAME


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path, work: Path) -> None:
    print(build(folder, work))


if __name__ == "__main__":
    main()
