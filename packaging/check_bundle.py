"""Put a Linux bundle through its work, with nothing on the PATH and no network.

    unshare -rn xvfb-run -a python packaging/check_bundle.py dist/lidwatch DATA OUT

This script needs the development environment, xdotool and Xvfb. The bundle sees none of them
but the display. OUT is a new folder, which keeps the results and a screenshot of the window.
"""

import csv
import socket
import subprocess
import sys
import time
from os import environ
from pathlib import Path

import av
from openpyxl import load_workbook
from PIL import ImageGrab
from pypdf import PdfReader

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.cohorts import simulate_cohort

REAL_CLIPS = 4
DRAWING_S = 8


class Bundle:
    def __init__(self, folder: Path, out: Path) -> None:
        self.folder, self.out = folder, out
        display = {name: environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in environ}
        self._place = {"cwd": out, "env": {"PATH": "", "HOME": str(out / "home"), **display}}

    def start(self, *arguments: object, **options: object) -> subprocess.Popen[str]:
        command = [self.folder / "lidwatch", *map(str, arguments)]
        return subprocess.Popen(command, text=True, **self._place, **options)

    def run(self, *arguments: object, status: int = 0) -> str:
        began = time.monotonic()
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = process.communicate()[0]
        print(f"{time.monotonic() - began:6.1f} s  lidwatch", *arguments, flush=True)
        assert process.returncode == status and "Traceback" not in output, output
        return output


def check_commands(bundle: Bundle) -> None:
    assert "version" in bundle.run("--version")
    # A list of commands imports each of them, and a list of models each classifier.
    assert "analyze" in bundle.run("--help")
    assert "ors-forest" in bundle.run("train", "--help")
    assert "adaboost" in bundle.run("models", "list")


def check_demo_and_exports(bundle: Bundle) -> None:
    bundle.run("demo", "--no-window", "--out", "demo")
    (review,) = (bundle.out / "demo").glob("*.lidwatch")
    bundle.run("export", review, "--clips", "clips", "--report", "a.pdf", "--xlsx", "a.xlsx")
    clips = list((bundle.out / "clips").glob("*.mp4"))
    events = load_workbook(bundle.out / "a.xlsx")["events"]
    cells = [cell for row in events.values for cell in row]
    assert len(clips) == cells.count("microsleep") > 0
    for clip in clips:
        with av.open(clip) as video:
            assert sum(1 for _ in video.decode(video=0)) > 1
    pages = PdfReader(bundle.out / "a.pdf").pages
    assert "PERCLOS" in pages[0].extract_text() and any(page.images for page in pages)


def check_workers(bundle: Bundle, data: Path) -> None:
    clips = sorted((data / "blinks").glob("*.avi"))[:REAL_CLIPS]
    assert len(clips) == REAL_CLIPS
    bundle.run("analyze", *clips, "--out", "real", "--jobs", 3)
    for clip in clips:
        bundle.run("export", f"real/{clip.name}.lidwatch", "--events", f"{clip.stem}.csv")
        with (bundle.out / f"{clip.stem}.csv").open(encoding="utf-8-sig") as events:
            assert any("blink" in event["kind"] for event in csv.DictReader(events))


def check_training(bundle: Bundle) -> None:
    simulate_cohort(bundle.out / "cohort", drivers=3, ratings=3)
    assert "Model: " in bundle.run("train", "ors-forest", "cohort", "--jobs", 2)
    assert "bundle leaves out" in bundle.run("train", "lstm", "cohort", status=1)


def check_window(bundle: Bundle) -> None:
    began = time.monotonic()
    process = bundle.start("demo", "--out", "demo")
    try:
        for title in "Lidwatch", "demo-":
            while not _shown(title):
                assert process.poll() is None and time.monotonic() - began < 120
                time.sleep(0.05)
            print(f"{time.monotonic() - began:6.1f} s  to a window named {title}", flush=True)
        time.sleep(DRAWING_S)
        ImageGrab.grab().save(bundle.out / "window.png")
        maps = Path(f"/proc/{process.pid}/maps").read_text(encoding="utf-8").splitlines()
        loaded = {Path(line.split(maxsplit=5)[-1]) for line in maps if ".so" in line}
        outside = sorted(file for file in loaded if not file.is_relative_to(bundle.folder))
        print("From the system:", *(file.name for file in outside))
        assert not any("python" in str(file) for file in outside)
    finally:
        process.terminate()
        process.wait()


def _shown(title: str) -> bool:
    search = ["xdotool", "search", "--onlyvisible", "--name", title]
    return subprocess.run(search, capture_output=True).returncode == 0


def main(folder: Path, data: Path, out: Path) -> None:
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this under unshare -rn"
    (out / "home").mkdir(parents=True)
    files = [file for file in folder.rglob("*") if file.is_file() and not file.is_symlink()]
    print(f"{sum(file.stat().st_size for file in files) / 1e6:.0f} MB in {len(files)} files")
    assert "NOT FOUND" not in (folder / "licences" / "CONTENTS.txt").read_text(encoding="utf-8")
    bundle = Bundle(folder, out)
    check_commands(bundle)
    check_workers(bundle, data)
    check_training(bundle)
    check_demo_and_exports(bundle)
    check_window(bundle)
    assert not [log for log in (out / "home").rglob("*.log") if log.stat().st_size]
    print("The bundle passed.")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
