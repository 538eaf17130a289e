"""Map a function over many arguments on an executor, with an optional disk cache for resuming."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from ..arrays_file import ArraysFormat, DamagedFileError
from ..errors import wrap_os_error
from ..jobs import Job, Progress
from ..shipped import lidwatch_version
from .base import Executor

CACHE_FORMAT = ArraysFormat("Lidwatch study step", version=1)


def run_parallel(
    task: str,
    function: Callable[..., Any],
    arguments: Sequence[tuple[Any, ...]],
    executor: Executor,
    cache_folder: Path | None = None,
) -> Job[list[Any]]:
    """Return `function(*each)` for each of `arguments`, in order. The first error stops them all.

    A function that takes over a second or so should be a job, so that it can be cancelled.
    With a `cache_folder`, each result must be a dict of numeric arrays. It is saved as soon as it
    arrives, and is not computed again.
    """
    total, files = len(arguments), []
    if cache_folder:
        with wrap_os_error(cache_folder, "write"):
            cache_folder.mkdir(parents=True, exist_ok=True)
        files = [_cache_file(cache_folder, function, each) for each in arguments]
    results = {n: cached for n, file in enumerate(files) if (cached := _load(file)) is not None}
    yield Progress(task, len(results), total)

    missing = [number for number in range(total) if number not in results]
    calls = [partial(function, *arguments[number]) for number in missing]
    with closing(executor.run(calls)) as updates:
        for batch in updates:
            for index, message in batch:
                if not isinstance(message, Progress):
                    number = missing[index]
                    results[number] = message.result(task)
                    if files:
                        _save(files[number], results[number])
            yield Progress(task, len(results), total)
    return [results[number] for number in range(total)]


def _cache_file(folder: Path, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Path:
    function_id = lidwatch_version(), function.__module__, function.__qualname__
    return folder / f"{joblib.hash((function_id, [joblib.hash(each) for each in arguments]))}.h5"


def _save(file: Path, result: dict[str, Any]) -> None:
    # Arrays are stored flat and by number, since HDF5 does not allow every name and shape.
    shapes = {name: np.shape(array) for name, array in result.items()}
    arrays = {str(number): np.ravel(array) for number, array in enumerate(result.values())}
    CACHE_FORMAT.write(file, arrays, shapes)


def _load(file: Path) -> dict[str, Any] | None:
    if file.exists():
        with suppress(DamagedFileError), CACHE_FORMAT.open(file) as stored:
            return {
                name: stored.read(str(number)).reshape(shape)
                for number, (name, shape) in enumerate(stored.metadata.items())
            }
    return None
