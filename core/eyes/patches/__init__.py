"""Eye-state classifiers that read 24x24 images of the eye, after Liu, Tan and Chen.

`congealing` aligns the patches, `features` describes them and `classifiers` scores them. The code
that fits them is in `training`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
