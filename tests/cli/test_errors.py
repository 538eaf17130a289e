import subprocess
import sys

import pytest

from lidwatch.core.utils import error_log, extras

PROGRAM = """
import faulthandler, pathlib, sys, threading
import lidwatch.cli.open, lidwatch.core.utils.error_log
from lidwatch.cli.main import main

def fail(*_, **__):
    raise ValueError("no such luck\\nand a second line")

def fail_on_a_thread(*_, **__):
    thread = threading.Thread(target=fail)
    thread.start()
    thread.join()

def crash(*_, **__):
    faulthandler._sigsegv()

lidwatch.core.utils.error_log.log_folder = lambda: pathlib.Path(sys.argv[1])
lidwatch.cli.open.run_window = globals()[sys.argv[2]]
main([])
"""


def run(logs, failure):
    command = [sys.executable, "-c", PROGRAM, logs, failure]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("failure", ["fail", "fail_on_a_thread"])
def test_an_internal_error_is_one_line_and_a_log(tmp_path, failure):
    ended = run(tmp_path, failure)
    (line,) = ended.stderr.splitlines()
    (log,) = tmp_path.glob("faults-*.log")
    assert "ValueError: no such luck" in line and str(log) in line
    for part in "Traceback", "in fail", "second line", "Python 3.", "lidwatch 0.", "av ", "numpy ":
        assert part in log.read_text(encoding="utf-8")
    if failure == "fail":
        assert ended.returncode == 1


def test_a_native_crash_leaves_a_trace(tmp_path):
    assert run(tmp_path, "crash").returncode
    assert "in crash" in (tmp_path / error_log.CRASH_LOG).read_text(encoding="utf-8")


def test_a_log_that_cannot_be_written_is_said_so(tmp_path):
    (tmp_path / "file").touch()
    (line,) = run(tmp_path / "file" / "logs", "fail").stderr.splitlines()
    assert "no such luck" in line and "No log could be written" in line


def test_a_bundle_never_sends_its_user_to_pip(monkeypatch):
    assert "pip install 'lidwatch[train]'" in extras.describe_missing("the LSTM", "torch")
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    for module in extras.EXTRAS:
        assert "pip" not in extras.describe_missing("this", module)
