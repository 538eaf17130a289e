"""Read and write the review folder, on behalf of `Review` and the analysis.

- `folder`: finds, creates and locks a recording's review folder.
- `database`, `log`, `edit_format`: review.sqlite, its append-only log, and the edits in that log.
- `results`: the signals and eye states, and the backup that a re-run leaves.
- `footage`, `trusted_hosts`: check that a recording is unchanged, and safe to look for.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
