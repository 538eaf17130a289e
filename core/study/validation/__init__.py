"""Score a vehicle's warning system against confirmed closures and against KSS ratings.

- `settings`: every number that the scoring uses.
- `kss`: tests, sensitivities and the verdict, after Regulation (EU) 2021/1341.
- `closures`: which closures were warned of, and which warnings were false.
- `results`: `Scoring` does both for a whole study, and `Validation` sums up the listed drives.
- `plots`, `tables` and `answers`: the results as plots, as columns and as sentences.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
