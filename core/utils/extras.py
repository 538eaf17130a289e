"""Check for optional dependencies, and tell the user how to install a missing one."""

import sys
from importlib.util import find_spec

from .errors import LidwatchError

EXTRAS = {
    "asammdf": ("asammdf", "vehicle"),
    "distributed": ("Dask", "cluster"),
    "gpxpy": ("gpxpy", "vehicle"),
    "optuna": ("Optuna", "train"),
    "skimage": ("scikit-image", "train"),
    "tflite": ("tflite", "train"),
    "torch": ("PyTorch", "train"),
}
"""For each optional module: its display name, and the pip extra that installs it."""


def is_installed(module: str) -> bool:
    return find_spec(module) is not None


def describe_missing(work: str, module: str) -> str:
    """Return the message that `work`, such as "a scheduler", needs a missing module."""
    name, extra = EXTRAS[module]
    if getattr(sys, "frozen", False):
        return (
            f"{work} needs {name}, which the desktop bundle leaves out;"
            f" use a Lidwatch that is installed in Python with its {extra} extra"
        )
    return f"{work} needs {name}, which is not installed: pip install 'lidwatch[{extra}]'"


def require(work: str, module: str) -> None:
    """Raise `LidwatchError` unless the optional module that `work` needs is installed."""
    if not is_installed(module):
        raise LidwatchError(describe_missing(work, module))
