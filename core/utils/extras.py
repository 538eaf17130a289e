"""The packages that only some work needs, and what to tell someone who lacks one."""

import sys
from importlib.util import find_spec

from .errors import LidwatchError

EXTRAS = {
    "distributed": ("Dask", "cluster"),
    "optuna": ("Optuna", "train"),
    "skimage": ("scikit-image", "train"),
    "torch": ("PyTorch", "train"),
}


def is_installed(module: str) -> bool:
    return find_spec(module) is not None


def describe_missing(work: str, module: str) -> str:
    name, extra = EXTRAS[module]
    if getattr(sys, "frozen", False):
        return (
            f"{work} needs {name}, which the desktop bundle leaves out;"
            f" use a Lidwatch that is installed in Python with its {extra} extra"
        )
    return f"{work} needs {name}, which is not installed: pip install 'lidwatch[{extra}]'"


def require(work: str, module: str) -> None:
    if not is_installed(module):
        raise LidwatchError(describe_missing(work, module))
