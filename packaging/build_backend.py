"""Setuptools, after unpacking Google's face models into `models/mediapipe`.

The models come from the last MediaPipe wheel that holds them. Lidwatch's own wheel then
carries them, so the installed program works offline and never imports MediaPipe.
"""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403 - the hooks that need no models

VERSION = "0.10.21"
SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
MEMBERS = (
    "mediapipe/modules/face_detection/face_detection_short_range.tflite",
    "mediapipe/modules/face_detection/face_detection_full_range_sparse.tflite",
    "mediapipe/modules/face_landmark/face_landmark.tflite",
    "mediapipe/modules/iris_landmark/iris_landmark.tflite",
    f"mediapipe-{VERSION}.dist-info/LICENSE",
)
TARGET = Path(__file__).parent.parent / "models" / "mediapipe"


def fetch_face_models() -> None:
    if all((TARGET / Path(member).name).exists() for member in MEMBERS):
        return
    with tempfile.TemporaryDirectory() as folder:
        # Always the Linux wheel: the models are the same everywhere, and one checksum serves.
        download = (
            "download --no-deps --only-binary=:all: --platform manylinux_2_28_x86_64 "
            f"--python-version 3.11 mediapipe=={VERSION}"
        )
        subprocess.run([sys.executable, "-m", "pip", *download.split(), "-d", folder], check=True)
        (wheel,) = Path(folder).glob("*.whl")
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != SHA256:
            raise RuntimeError(f"{wheel.name} does not have the expected SHA-256")
        TARGET.mkdir(exist_ok=True)
        with zipfile.ZipFile(wheel) as archive:
            for member in MEMBERS:
                (TARGET / Path(member).name).write_bytes(archive.read(member))


def build_wheel(*args: Any, **kwargs: Any) -> str:
    fetch_face_models()
    return build_meta.build_wheel(*args, **kwargs)


def build_editable(*args: Any, **kwargs: Any) -> str:
    fetch_face_models()
    return build_meta.build_editable(*args, **kwargs)
