"""Analyses the videos of a folder for analysis.py, through the API or the study window.

python -m harness.analysis_interfaces api|window FOLDER
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory


def through_api(folder: Path) -> None:
    from lidwatch import api

    for video in sorted(folder.glob("*.mp4")):
        api.analyse(video)


def through_window(folder: Path) -> None:
    from .features_window import User

    with TemporaryDirectory() as preferences:
        user = User(Path(preferences), trace=False)
        user.show(str(folder))
        watched = user.watch(lambda user: user.press("analyse_all"))
        user.window.close()
    print(f"longest stall {watched.stall_ms:.0f} ms")


if __name__ == "__main__":
    {"api": through_api, "window": through_window}[sys.argv[1]](Path(sys.argv[2]).resolve())
