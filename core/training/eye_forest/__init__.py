"""Train and evaluate the eye-state forest of Lindberg and Claesson (2021) on labelled blinks.

`experiment` is the entry point of `lidwatch train eye-forest` and `lidwatch evaluate eye-forest`.
It uses `fit` (the examples and one forest) and `cross_validation`; `report` shows the results.
"""
