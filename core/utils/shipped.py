"""The model files that are installed with Lidwatch."""

import hashlib
from pathlib import Path

from ... import models
from .errors import wrap_os_error

MODELS_FOLDER = Path(models.__file__).parent


def read_model(name: str) -> bytes:
    with wrap_os_error(MODELS_FOLDER / name, "read this model, so reinstall Lidwatch"):
        return (MODELS_FOLDER / name).read_bytes()


def model_version(name: str) -> str:
    """The file's name and the start of its SHA-256, as written into every origin."""
    return f"{Path(name).name} {hashlib.sha256(read_model(name)).hexdigest()[:12]}"
