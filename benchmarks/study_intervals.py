"""How often a study's 95% intervals hold the truth, on simulated studies with planted rates.

    python benchmarks/study_intervals.py [--runs N] [--seed N]

docs/studies.md has the method and the figures.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.simulated_studies import (
    DESIGNS,
    SLEEPIEST,
    check_rates,
    check_scores,
    measure_coverage,
    simulate_study,
)


def show(name: str, shares: dict[str, float]) -> None:
    print(f"{name:20}", *(f"{what} {share:.1%} " for what, share in shares.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, runs = np.random.default_rng(options.seed), range(options.runs)
    for name, design in DESIGNS.items():
        checks = []
        for _ in runs:
            overview, expected = simulate_study(rng, design)
            first = {"sleepiest first": [overview.by_driver.ranking[0] == SLEEPIEST]}
            checks.append(check_rates(overview, expected) | first)
        show(name, measure_coverage(checks))
    for name, spread in ("drivers alike", np.inf), ("drivers differ", 4):
        show(name, measure_coverage(check_scores(rng, spread=spread) for _ in runs))


if __name__ == "__main__":
    main()
