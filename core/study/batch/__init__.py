"""Analyse many recordings at once, on local cores or on a cluster.

- `discovery`: finding the recordings under a folder.
- `request`: the options of a batch, and the outcome for each recording.
- `remaining`: skipping finished recordings, and sizing the rest.
- `runner`: `analyse_all`, behind `lidwatch analyze`.
- `failures`: recording failures for the study page to show.
- `backlog`: the window's queue of background analyses.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
