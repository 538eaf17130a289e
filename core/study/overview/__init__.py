"""Answer who had microsleeps in a study, when, and how long they were.

- `figures`: `Overview`, the counts, rates and intervals of the listed drives.
- `plots`, `tables` and `answers`: the same as plots, as columns and as sentences.
- `caveats`: what was left out, and what to know before trusting the rest.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
