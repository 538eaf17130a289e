"""Train and compare the classifiers of small eye images (patches) of Liu, Tan and Chen.

`patch_set` loads labelled patches, and `svm` and `boost` fit classifiers to them. `experiment` and
`report` repeat the published comparison; `shipped_models` rebuilds the two that Lidwatch ships.
`from_reviews` trains one on the `review_patches` of a team's drives. Both use `model_files`.
The trained classifiers run in `core.eyes.patches`.
"""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
