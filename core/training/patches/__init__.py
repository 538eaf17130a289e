"""Train and compare the classifiers of small eye images (patches) of Liu, Tan and Chen.

`patch_set` loads labelled patches, and `svm` and `boost` fit classifiers to them. `experiment` and
`report` repeat the published comparison; `shipped_models` rebuilds the two that Lidwatch ships.
The trained classifiers run in `core.eyes.patches`.
"""
