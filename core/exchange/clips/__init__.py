"""Export video clips of the driver.

- `event_filter`: choose the events that become clips.
- `cutting`: plan and write clips, with a CSV index.
- `rendering` and `burn_in`: mask the face, and add a band of data under each frame.
- `file_names`: name the files so that masked and unmasked ones never share a name.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
