"""Kill the window at random moments of its work, and check that nothing is lost.

    python benchmarks/kills.py [--kills 200] [--seed 0] [--work KIND ...] [--no-controls]

Every other kill is aimed: from its random moment it waits for a file to be half written.
Then, as a control, five defects are planted in the program, and the checks must catch each.
"""

import argparse
import multiprocessing
import os
import random
import shutil
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harness.kills_checks import Scenario, half_written
from harness.kills_victim import SABOTAGE, live

from lidwatch.core.utils.errors import LidwatchError

LATEST_S = {
    "editing": 0.3,
    "tagging": 0.2,
    "rating": 0.2,
    "attaching": 0.4,
    "joining": 0.5,
    "migrating": 0.05,
    "analysing": 1.5,
    "retraining": 1.0,
    "importing": 0.5,
    "exporting": 1.2,
}
"""About a round of each kind of work, or more."""
EDITS_FIRST = "editing", "tagging", "rating", "attaching"
PATIENCE_S, AIMING_S = 120, 5
# Where it can, the victim starts with its imports done, which saves seconds each time.
STARTER = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
IMPORTED = [
    "harness.kills_checks",
    "lidwatch.gui.dialogs.exporting",
    "lidwatch.gui.pages.workspace",
    "lidwatch.gui.dialogs.retraining",
    "lidwatch.gui.dialogs.clips",
    "lidwatch.core.exchange.report.pdf",
    "xlsxwriter",
    "pyarrow.parquet",
]


class VictimListener:
    """The last word of each kind that the victim sent."""

    def __init__(self, victim: Any) -> None:
        self.victim, self.heard = victim, {}

    def listen(self, seconds: float = 0) -> bool:
        if news := self.victim.poll(seconds):
            kind, value = self.victim.recv()
            self.heard[kind] = value
        return news


def kill(work: str, home: Path, seed: int, aimed: bool, sabotage: str | None) -> dict[str, Any]:
    ours, theirs = STARTER.Pipe(duplex=False)
    program = STARTER.Process(target=live, args=(work, home, seed, theirs, sabotage))
    program.start()
    theirs.close()
    witness = VictimListener(ours)
    try:
        while ("planted" if sabotage else "begun") not in witness.heard:
            if not witness.listen(PATIENCE_S):
                raise TimeoutError("the window did not open")
        # Only a review's first write migrates it, so that is the one to aim at.
        at_once = sabotage or (aimed and work == "migrating")
        due = time.monotonic() + random.Random(seed).uniform(0, 0 if at_once else LATEST_S[work])
        # On a slow machine, a kill must still find an edit to lose.
        least = witness.heard["shown"][0] + (work in EDITS_FIRST and not sabotage)
        while (
            time.monotonic() < due or not witness.heard["busy"] or witness.heard["shown"][0] < least
        ):
            witness.listen(0.002)
            if "error" in witness.heard or time.monotonic() > due + PATIENCE_S:
                raise TimeoutError(f"the work did not go on: {witness.heard.get('error')}")
        due = time.monotonic() + AIMING_S
        while aimed and time.monotonic() < due and not half_written(home, work):
            witness.listen(0.0005)
    finally:
        program.kill()
        program.join()
    try:
        while witness.listen():
            pass
    except (EOFError, OSError):  # The end of what it output, perhaps in mid-word.
        pass
    return witness.heard


def trial(scenario: Scenario, work: str, seed: int, aimed: bool, sabotage: bool = False) -> Counter:
    home, began = scenario.copy_for(work), time.monotonic()
    heard = kill(work, home, seed, aimed, work if sabotage else None)
    tally = Counter(kills=1, busy=int(heard["busy"]), torn=min(len(half_written(home, work)), 1))
    tally["edits"] = heard["shown"][0] - scenario.logged[work]
    try:
        assert "error" not in heard, heard["error"]
        scenario.check(work, home, heard["shown"])
    except (AssertionError, LidwatchError) as error:
        print(f"{'Caught' if sabotage else 'LOST'}: {work}, seed {seed}: {error}", flush=True)
        tally["failed"] = 1
    shutil.rmtree(home)
    tally["ms"] = round(1000 * (time.monotonic() - began))
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--work", nargs="+", choices=LATEST_S, default=list(LATEST_S))
    parser.add_argument("--no-controls", action="store_true", help="plant no defects")
    asked, began = parser.parse_args(), time.monotonic()
    paths = str(Path(__file__).parent), os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    multiprocessing.set_forkserver_preload(IMPORTED)
    tallies = {work: Counter() for work in asked.work}
    with TemporaryDirectory() as scratch:
        scenario = Scenario(Path(scratch))
        for number in range(asked.kills):
            turn, kind = divmod(number, len(tallies))
            work, seed = list(tallies)[kind], asked.seed + number
            tallies[work].update(trial(scenario, work, seed, aimed=turn % 2 == 0))
            print(number + 1, end="\r", file=sys.stderr)
        print("| Work | Kills | In a job or an edit | In a write | Changes shown | Failed | ms |")
        for work, tally in tallies.items():
            measurements = [tally[name] for name in ("kills", "busy", "torn", "edits", "failed")]
            measurements.append(tally["ms"] // max(tally["kills"], 1))
            print("|", " | ".join(map(str, (work.capitalize(), *measurements))), "|", flush=True)
        planted = [work for work in SABOTAGE if work in tallies and not asked.no_controls]
        caught = [trial(scenario, work, 0, False, sabotage=True)["failed"] for work in planted]
    print(
        f"Planted defects caught: {sum(caught)} of {len(caught)}; {time.monotonic() - began:.0f} s"
    )
    return int(any(tally["failed"] for tally in tallies.values()) or not all(caught))


if __name__ == "__main__":
    sys.exit(main())
