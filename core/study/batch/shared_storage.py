"""Check, before a batch starts, that a cluster's workers can reach its files and its models."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

from ...review import ModelStore
from ...utils import LidwatchError, wrap_os_error
from .request import BatchRequest

if TYPE_CHECKING:
    from ...utils.executors import DaskExecutor


def check_shared_storage(
    cluster: "DaskExecutor", paths: Sequence[Path], request: BatchRequest
) -> None:
    """Raise `LidwatchError` if a worker lacks an input, the output folder or a requested model."""
    inputs = [*paths, *filter(None, [request.options.video])]
    probes = {str(path): str(path) for path in inputs if path.exists()}
    model_keys = [*filter(None, [request.classifier]), *request.options.predictors]
    with ExitStack() as stack:
        if out := request.out:
            # A worker may have a folder of the same name on its own disk, so look for a new file.
            with wrap_os_error(out, "write"):
                out.mkdir(parents=True, exist_ok=True)
                probes[str(out)] = stack.enter_context(NamedTemporaryFile(dir=out, prefix=".")).name
        cluster.check_workers(_find_problem, probes, model_keys)


def _find_problem(probes: Mapping[str, str], model_keys: Sequence[str]) -> str:
    """Say what this worker lacks, if anything. `probes` maps each path to a file to look for."""
    for path, probe in probes.items():
        if not os.path.exists(probe):  # noqa: PTH110 (never raises)
            return f"cannot see {path}; it must be on shared storage, under the same path"
    for key in model_keys:
        try:
            problem = ModelStore().entry(key).error
        except LidwatchError as error:
            problem = str(error)
        if problem:
            return f"cannot use the model {problem}"
    return ""
