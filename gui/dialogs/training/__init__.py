"""Train a model of sleepiness or impairment on a team's own drivers, from the window.

`dialog` puts together the list of `drives` and the `form` of options. `runner` runs the core's
experiment in another process.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
