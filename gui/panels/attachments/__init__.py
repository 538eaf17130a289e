"""Other cameras, vehicle signals and warnings in the window.

- `controller` attaches files, and keeps the views in step with the review.
- `side_views` and `lanes` show them.
- `panel` lists them, `aligning` moves one on the drive's clock, and `dialogs` asks for settings.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
