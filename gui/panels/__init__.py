"""The lists and forms round the video. Each follows one session, and the workspace lays them out.

- `queue` lists what needs review, and `changes` what a re-run changed. `list_tabs` holds both.
- `agreement` is for labelling blind, and for comparing two reviewers.
- `annotations` has the ratings, notes, definitions, history and the explanation of ORS.
- `notices` shows warnings and errors above the video.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
