"""Run many calls at once: on this thread, in local processes or on a Dask cluster.

Batch analysis, training and the window all start other processes through this package. Every
executor reports progress, can be cancelled, and carries on when a worker dies.

- `base`: the `Executor` interface, the messages that it yields, and `InlineExecutor`.
- `processes`: `ProcessExecutor`, and `run_in_subprocess` for a single job.
- `cluster`: `DaskExecutor`, which needs the optional `cluster` extra.
- `factory`: `open_executor`, which picks one from the `--jobs` and `--scheduler` options.
- `parallel`: `run_parallel`, a parallel map that can cache its results on disk.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
