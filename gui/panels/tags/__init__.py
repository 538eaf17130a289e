"""A team's own kinds of event in the window.

`controller` gives each tag a command and a lane. `dialog` defines the tags for a study.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
