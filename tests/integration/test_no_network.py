"""The main job opens no network socket.

Python's audit events show this everywhere. Where there is strace, so do the system calls of every
thread and child process, which covers FFmpeg, Qt, LiteRT and the other native libraries.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.listener import listener

STRACE = shutil.which("strace")
AUDIT = """
import socket, sys

def note(event, arguments):
    made = event == "socket.__new__" and arguments[1] in (socket.AF_INET, socket.AF_INET6)
    # Windows has no other way to make a pair of sockets within one process.
    if made and sys._getframe(2).f_code.co_name.endswith("socketpair"):
        return
    if made or event.startswith(("socket.getaddrinfo", "socket.gethostby")):
        with open({log!r}, "a") as log:
            print(event, arguments, file=log)

sys.addaudithook(note)
"""


def network_use(folder, *arguments):
    """What Python and what the kernel saw of a Python process with these arguments."""
    audited, traced = folder / "audited.txt", folder / "traced.txt"
    audited.touch()
    traced.touch()
    (folder / "sitecustomize.py").write_text(AUDIT.format(log=str(audited)), encoding="utf-8")
    tracing = [STRACE, "-f", "--seccomp-bpf", "-e", "trace=%network", "-o", traced]
    run = subprocess.run(
        [*(tracing if STRACE else []), sys.executable, *arguments],
        env=os.environ | {"PYTHONPATH": str(folder)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    calls = re.findall(r".*AF_(?:INET|PACKET).*", traced.read_text(encoding="utf-8"))
    return audited.read_text().splitlines(), calls


@pytest.mark.slow
def test_the_main_job_opens_no_connection(tmp_path):
    job = Path(__file__).parents[1] / "gui" / "app" / "main_job.py"
    options = "-p", "no:cacheprovider", "--basetemp", tmp_path / "job"
    assert network_use(tmp_path, "-m", "pytest", job, *options) == ([], [])


def test_a_connection_from_python_is_seen(tmp_path):
    with listener() as (address, callers):
        code = f"import socket; socket.create_connection({address!r}.split(':')).close()"
        audited, traced = network_use(tmp_path, "-c", code)
    assert callers and audited and bool(traced) == bool(STRACE)


@pytest.mark.skipif(not STRACE, reason="without strace, native libraries are not watched")
def test_a_connection_from_a_native_library_in_a_child_process_is_seen(tmp_path):
    with listener() as (address, callers):
        child = f"import av; av.open('tcp://{address}')"
        code = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
        audited, traced = network_use(tmp_path, "-c", code)
    assert callers and not audited
    assert any(f"htons({address.partition(':')[2]})" in call for call in traced)
