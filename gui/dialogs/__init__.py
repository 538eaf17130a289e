"""Dialogs that ask for options, then run one of the core's jobs. An ordinary edit never opens one.

- Getting data in: `recording` (frame rate, joining, trim, clock), `signal_table`, `importing`.
- Getting it out: `exporting` (tables and the report), `clips`.
- Models: `models` (the store), `retraining` (from corrections), `training` (on a team's drivers).
- `review_dialogs` binds the commands that open them. `unsaved_work` asks before closing.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
