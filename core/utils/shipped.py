"""Read the version and the model files of the installed Lidwatch."""

import hashlib
from functools import cache
from pathlib import Path

from ... import models
from .errors import wrap_os_error

MODELS_FOLDER = Path(models.__file__).parent


@cache
def lidwatch_version() -> str:
    """Return the installed version. Reading it takes milliseconds, and a study asks per drive."""
    from importlib.metadata import version  # Slow to import.

    return version("lidwatch")


def read_model(name: str) -> bytes:
    """Return the bytes of a shipped model, named by its path in the models folder."""
    with wrap_os_error(MODELS_FOLDER / name, "read this model, so reinstall Lidwatch"):
        return (MODELS_FOLDER / name).read_bytes()


def model_version(name: str) -> str:
    """Return a model's file name and the start of its SHA-256, as recorded in provenance."""
    return f"{Path(name).name} {hashlib.sha256(read_model(name)).hexdigest()[:12]}"
