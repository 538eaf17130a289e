"""General-purpose building blocks. Every other package may import this one, and it imports none.

- `errors`, `error_log`: errors shown to the user, and the log of unexpected ones.
- `jobs`: long work as a generator that reports progress and can be cancelled.
- `executors`: running jobs on this thread, in other processes or on a Dask cluster.
- `files`, `untrusted`, `archive`: atomic writes, and guards for damaged or hostile files.
- `tables`: reading CSV, TSV and XLSX files.
- `arrays_file`, `model_file`, `trees`: the formats of stored results and trained models.
- `shipped`, `litert`, `extras`: the bundled models, their runtime and the optional dependencies.
- `text`, `probability`, `caching`: small helpers for formatting, numbers and cached results.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
