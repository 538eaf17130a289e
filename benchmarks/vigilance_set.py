"""The vigilance data as reviews, with tables of its sleep-deprived tests and of its lapses.

python benchmarks/vigilance_set.py DATA/vigilance WORK
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from numpy.typing import NDArray

from lidwatch.core.review.review import Review
from lidwatch.core.review.table_review import analyse_table
from lidwatch.core.utils.jobs import finish

FPS = 30
RESTED = "1"
LABELS_NAME, LAPSES_NAME = "labels.csv", "lapses.csv"
SCALES_S = (5, 15, 30, 60)
ALERT_MS, DROWSY_MS = 400, 500
FIRST_S, AFTER_S = 60, 3
ALERT, DROWSY, UNSCORED = 0, 1, -1


class Moments(NamedTuple):
    """The stimuli of one test that are scored."""

    time_s: NDArray
    labels: NDArray
    """`ALERT`, `DROWSY` or `UNSCORED`, with a column for each of `SCALES_S`."""


def read_reactions(folder: Path) -> dict[str, NDArray]:
    """The onset and the reaction time of each stimulus, shape (2, stimuli), by SUBJECT-TEST."""
    table = np.loadtxt(folder / "pvt.csv", delimiter=",", skiprows=1)
    return {
        f"{subject:.0f}-{test:.0f}": table[(table[:, :2] == (subject, test)).all(axis=1), 2:].T
        for subject, test in np.unique(table[:, :2], axis=0)
    }


def label_moments(folder: Path) -> dict[str, Moments]:
    """The task of Massoz, Verly and Van Droogenbroeck, by SUBJECT-TEST.

    Each person's reaction speeds are shifted so that their rested mean is everyone's. Those of a
    person with no rested test stay as they are.
    """
    reactions = read_reactions(folder)
    rested = {k: (1 / ms).mean() for k, (_, ms) in reactions.items() if k.endswith(f"-{RESTED}")}
    usual, moments = np.mean(list(rested.values())), {}
    for key, (onset_s, reaction_ms) in reactions.items():
        speed = 1 / reaction_ms + usual - rested.get(f"{key.split('-')[0]}-{RESTED}", usual)
        scored = onset_s >= FIRST_S
        after_s = onset_s - onset_s[scored, None]
        near = [(after_s >= -scale_s) & (after_s <= AFTER_S) for scale_s in SCALES_S[1:]]
        speeds = np.column_stack([speed[scored], *(n @ speed / n.sum(axis=1) for n in near)])
        kinds = [speeds >= 1 / ALERT_MS, speeds <= 1 / DROWSY_MS]
        moments[key] = Moments(onset_s[scored], np.select(kinds, [ALERT, DROWSY], UNSCORED))
    return moments


def write_lapses(folder: Path, work: Path) -> Path:
    """Write the table of moments that the lapse risk learns from: each stimulus on its own."""
    lines = [
        f"{key}.csv,{time_s},{label}"
        for key, moments in label_moments(folder).items()
        for time_s, label in zip(moments.time_s, moments.labels[:, 0], strict=True)
        if label != UNSCORED
    ]
    (work / LAPSES_NAME).write_text("\n".join(["recording,time_s,Lapse risk", *lines, ""]))
    return work / LAPSES_NAME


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
    print(build(folder, work), write_lapses(folder, work), sep="\n")


if __name__ == "__main__":
    main()
