import subprocess
import sys
from pathlib import Path

import pytest

KILLS = Path(__file__).parents[2] / "benchmarks" / "kills.py"


@pytest.mark.slow
def test_a_kill_in_each_kind_of_work_loses_nothing_and_planted_defects_are_caught():
    command = [sys.executable, KILLS, "--kills", "10"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout + run.stderr
    causes = "was shown is missing", "an import is half there", "is not whole"
    for caught in *causes, "its parts' work", "half migrated":
        assert caught in run.stdout
