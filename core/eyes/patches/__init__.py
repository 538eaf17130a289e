"""Eye-state classifiers that read 24x24 images of the eye, after Liu, Tan and Chen.

`congealing` aligns the patches, `features` describes them and `classifiers` scores them. The code
that fits them is in `training`.
"""
