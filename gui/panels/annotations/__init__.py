"""The tabs for what a review holds besides its corrections.

They are `ratings`, `explanation`, `notes`, `definitions` and `history`. They share `base`, and
`panels` builds them and binds their commands.
"""
