"""How many rows the default queue asks for, and whether it holds every closure that is surfaced.

python benchmarks/queue_length.py DATA WORK

DATA holds the folders vigilance and closures. WORK keeps their reviews between runs.
"""

import csv
from collections import Counter
from pathlib import Path

import click
from vigilance_set import reviews

from lidwatch.core.events import SLEEP_KINDS
from lidwatch.core.eyes import EventKind
from lidwatch.core.review import Review
from lidwatch.core.review.queue import ReviewQueue
from lidwatch.core.study import analyse_file
from lidwatch.core.study.metrics import DriveSummary
from lidwatch.core.utils import finish

MAX_OTHER_ROWS_AN_HOUR = 30
SHORTEST_CLOSURE_S = 0.8
"""The labels are good to about 0.3 s, so a shorter closure may be no microsleep."""


def count_rows(folder: Path, work: Path) -> bool:
    """Print the rows an hour of each kind. Return whether they are few, and summarised rightly."""
    rows: Counter[str] = Counter()
    hours, rates, miscounted = 0.0, [], 0
    for _, _, review in reviews(folder, work):
        queue, length_h = ReviewQueue(review.state), review.state.duration_s / 3600
        kinds = Counter(queue.items.kind_of(item).label for item in queue.rows)
        miscounted += finish(DriveSummary.compute(review.state)).metrics.queued != len(queue)
        rows, hours = rows + kinds, hours + length_h
        rates.append((len(queue) - kinds[EventKind.MICROSLEEP.label]) / length_h)
    print(f"{len(rates)} recordings, {hours:.1f} hours; {miscounted} summaries miscount the queue")
    for kind, count in rows.most_common():
        print(f"{kind:24}{count / hours:7.1f} an hour")
    others = (rows.total() - rows[EventKind.MICROSLEEP.label]) / hours
    print(f"besides the microsleeps {others:7.1f} an hour; {max(rates):.0f} in the worst recording")
    return others <= MAX_OTHER_ROWS_AN_HOUR and not miscounted


def find_closures(folder: Path, work: Path) -> bool:
    """Print how many labelled closures have a row. Return whether all the surfaced ones do."""
    with (folder / "truth.csv").open(encoding="utf-8") as file:
        closures = [row for row in csv.DictReader(file) if row["kind"] == "closure"]
    found: list[tuple[bool, bool]] = []
    for closure in closures:
        start_s, end_s = float(closure["start_s"]), float(closure["end_s"])
        if end_s - start_s < SHORTEST_CLOSURE_S - 1e-6:
            continue
        analysed = finish(analyse_file(folder / closure["file"], work))
        with Review.open(analysed.folder, read_only=True) as review:
            queue, events = ReviewQueue(review.state), review.state.events
        sleep = events.where(events.of_kinds(SLEEP_KINDS))
        begins_s = queue.items.start_s[queue.rows]
        ends_s = begins_s + queue.items.duration_ms[queue.rows] / 1000
        surfaced = (sleep.start_s < end_s) & (sleep.end_s > start_s)
        found.append((surfaced.any(), ((begins_s < end_s) & (ends_s > start_s)).any()))
    lost = sum(surfaced and not queued for surfaced, queued in found)
    surfaced, queued = map(sum, zip(*found, strict=True))
    print(
        f"{len(found)} closures: {surfaced} surfaced, {queued} with a row, {lost} surfaced without"
    )
    return not lost


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
def main(data: Path, work: Path) -> None:
    short = count_rows(data / "vigilance", work / "vigilance")
    whole = find_closures(data / "closures", work / "closures")
    raise SystemExit(not (short and whole))


if __name__ == "__main__":
    main()
